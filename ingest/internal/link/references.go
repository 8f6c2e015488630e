package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// binding is a reference with what it last meant.
type binding struct {
	reader.Reference
	URN   string `json:"urn,omitempty"`   // empty if it is optional, and nothing has the name
	Doubt string `json:"doubt,omitempty"` // why the URN is a guess
}

// bind resolves references, and reports whether any means something else now.
func bind(g *graph.Graph, repository string, bindings []binding) (changed bool) {
	for i, was := range bindings {
		bindings[i] = resolve(g, repository, was.Reference)
		changed = changed || bindings[i] != was
	}
	return changed
}

func resolve(g *graph.Graph, repository string, r reader.Reference) binding {
	if r.Role == reader.Owner {
		return binding{Reference: r, URN: naming.KnownOwner(g, r.Text)}
	}
	urn, known := naming.Resolve(g, r.Text)
	b := binding{Reference: r, URN: urn}
	if known || r.Role == reader.Subject {
		return b
	}
	holder, column, isColumn := graph.SplitColumn(urn)
	text, _, _ := strings.Cut(r.Text, "#")
	if !isColumn {
		holder, text = urn, r.Text
	}
	others := append(g.Claimants(holder), naming.Named(g, text)...)
	slices.SortFunc(others, g.Compare)
	others = slices.Compact(others)
	switch own := naming.Nearest(g, repository, others); {
	case len(others) > 1 && len(own) == 1:
		if b.URN = g.LastingName(own[0]); isColumn {
			b.URN = graph.ColumnURN(b.URN, column)
		}
	case r.Role == reader.Optional:
		b.URN = ""
	case len(others) > 1:
		b.Doubt = fmt.Sprintf("%q could be %s or %s; write the URN of one", r.Text, g.Entity(others[0]).URN, g.Entity(others[1]).URN)
	case !strings.Contains(r.Text, ":") && urn != r.Text:
		b.Doubt = fmt.Sprintf("nothing is called %q yet, so it is taken for a table until something is", r.Text)
	}
	return b
}

func doubts(bindings []binding) (warnings []string) {
	for _, b := range bindings {
		if b.Doubt != "" && b.Line > 0 {
			warnings = append(warnings, fmt.Sprintf("line %d: %s", b.Line, b.Doubt))
		}
	}
	return warnings
}

// fill puts the URNs of references in an extract, drops what holds one that
// means nothing, and makes a gap of each doubt.
func fill(x *reader.Extract, bindings []binding) {
	put := func(names ...*string) (void bool) {
		for _, name := range names {
			if i, ok := reader.Referred(*name); ok && i < len(bindings) {
				*name = bindings[i].URN
				void = void || *name == ""
			}
		}
		return void
	}
	x.Entities = filled(x.Entities, func(e *graph.Entity) bool { return put(&e.URN) })
	x.Edges = filled(x.Edges, func(e *graph.Edge) bool { return put(&e.Source, &e.Target) })
	x.Documents = filled(x.Documents, func(d *graph.Document) bool { return put(&d.Entity) })
	x.Sites = filled(x.Sites, func(l *graph.Located) bool { return put(&l.Subject, &l.Target) })
	for _, b := range bindings {
		if b.Doubt == "" {
			continue
		}
		gap := graph.Gap{Code: graph.GapUnresolved, Name: b.Text, Subject: b.URN, Message: b.Doubt}
		if len(x.Sites) > 0 {
			gap.Sites = []graph.Site{{Path: x.Sites[0].Path, Line: max(1, b.Line), Repository: x.Sites[0].Repository}}
		}
		x.Gaps = append(x.Gaps, gap)
	}
}

// filled changes each record in place, and drops those that turn out void.
func filled[T any](records []T, put func(*T) (void bool)) []T {
	kept := records[:0]
	for _, r := range records {
		if !put(&r) {
			kept = append(kept, r)
		}
	}
	return kept
}
