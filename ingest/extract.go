package ingest

import (
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/link"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/scrub"
)

// finish is the way by which every extract becomes an import: it loses its
// secrets, gets its rank, and has its sites completed.
func (r *run) finish(imp *Import, e entry, x reader.Extract) {
	scrub.Batch(x.Batch)
	x.Repository = siteName(r.repository)
	complete := func(s *graph.Site) {
		if s.Line, s.Repository = max(1, s.Line), x.Repository; s.Path == "" {
			s.Path = e.name
		}
	}
	if e.name == "" { // a stream or a database has no lines to point at
		x.Sites = nil
	}
	if x.Origin == "" && !e.format.Contract { // no later import would take them back
		x.Gaps = nil
	}
	for i := range x.Sites {
		complete(&x.Sites[i].Site)
	}
	for i := range x.Gaps {
		if e.name == "" {
			x.Gaps[i].Sites = nil
		}
		for j := range x.Gaps[i].Sites {
			complete(&x.Gaps[i].Sites[j])
		}
	}
	if rank := e.format.Rank; rank != 0 && x.Origin != "" && slices.ContainsFunc(x.Entities, func(e graph.Entity) bool { return graph.RankOf(e.Source) != rank }) {
		x.States = append(x.States, rank.State())
	}
	if e.format.Local && r.tracked {
		x.States = append(x.States, scopeOf(r.repository, e.name))
	}
	if imp.Batch = x.Batch; link.Needed(e.format, &x) {
		imp.unlinked = &x
	}
}

// link links the run's imports, in the order of the table of formats, to the
// graph that they and some removals will leave.
func (r *run) link(removals []Import) {
	imports := r.result.Imports
	g, ready := r.stored(), slices.Concat(removals, imports)
	for _, f := range formats {
		var waiting []*Import
		var extracts []*reader.Extract
		for i := range imports {
			if imp := &imports[i]; imp.unlinked != nil && imp.Format == f.Name {
				waiting, extracts = append(waiting, imp), append(extracts, imp.unlinked)
			}
		}
		if len(waiting) == 0 || r.ctx.Err() != nil {
			continue
		}
		for _, imp := range ready {
			if imp.Err == nil && imp.unlinked == nil {
				g = g.With(time.Time{}, Expand(g, imp.Batch)...)
			}
		}
		ready = nil
		for i, linked := range link.Link(g, f, extracts) {
			imp := waiting[i]
			// States that were added while it waited stay.
			linked.Batch.States = append(linked.Batch.States, imp.Batch.States...)
			imp.Batch, imp.Warnings, imp.unlinked = linked.Batch, append(imp.Warnings, linked.Warnings...), nil
			ready = append(ready, *imp)
		}
	}
}
