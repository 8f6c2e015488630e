package ingest

import (
	"cmp"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// enqueue notes a file as one to read.
func (r *run) enqueue(e entry) {
	r.firstSight(e.name)
	r.queue = append(r.queue, e)
	r.expect(e.name)
}

// firstSight reports whether the run has yet to deal with a file, which it then has.
func (r *run) firstSight(name string) bool {
	if r.queued == nil {
		r.queued = map[string]bool{}
	}
	first := !r.queued[name]
	r.queued[name] = true
	return first
}

// claim is [reader.Input.Claim].
func (r *run) claim(name, file string) string {
	if r.claims == nil {
		r.claims = map[string]string{}
	}
	r.claims[name] = cmp.Or(r.claims[name], file)
	return r.claims[name]
}

// include is [reader.Input.Include].
func (r *run) include(name, as string) {
	if !r.firstSight(name) {
		return
	}
	head, err := r.head(name)
	if errors.Is(err, fs.ErrNotExist) {
		if origin := r.origin(entry{name: name}, ""); r.gave(origin) {
			shown, _ := r.locate(name)
			r.result.Imports = append(r.result.Imports, Import{Batch: graph.Batch{Origin: origin}, Format: as, Path: shown})
		}
		return
	}
	f := r.recognize(name, head)
	if f == nil {
		f = firstFormat(func(f *reader.Format) bool { return f.Name == as })
	}
	if f != nil {
		r.enqueue(entry{name: name, format: f})
	}
}

// readQueue reads the queued files, and those that they include. What keep
// adds to the result is known to the late formats.
func (r *run) readQueue(keep func(entry, Import)) error {
	for i := 0; i < len(r.queue) && r.ctx.Err() == nil; i++ {
		if e := r.queue[i]; !e.format.Late {
			keep(e, r.readFile(e, r.stored))
		}
	}
	known, applied := r.stored, 0
	for _, f := range formats {
		if !f.Late {
			continue
		}
		known, applied = proposed(known, r.result.Imports[applied:]), len(r.result.Imports)
		seen := known
		if f.Mutual {
			var drafts []Import
			r.readEach(f, known, func(e entry, imp Import) {
				drafts = append(drafts, imp)
				r.expect(e.name)
			})
			seen = proposed(known, drafts)
		}
		r.readEach(f, seen, keep)
	}
	return r.ctx.Err()
}

func (r *run) readEach(f *reader.Format, known func() *graph.Graph, keep func(entry, Import)) {
	for _, e := range r.queue {
		if e.format == f && r.ctx.Err() == nil {
			keep(e, r.readFile(e, known))
		}
	}
}

// proposed returns a function that builds, if it is ever called, a graph with the good ones of some imports.
func proposed(base func() *graph.Graph, imports []Import) func() *graph.Graph {
	return sync.OnceValue(func() *graph.Graph {
		g := base()
		for _, imp := range imports {
			if imp.Err == nil {
				g = g.With(time.Time{}, Expand(g, imp.Batch)...)
			}
		}
		return g
	})
}
