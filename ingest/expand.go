package ingest

import (
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/openlineage"
)

// Expand returns what to write to g, in order and with no other write in
// between, to store the batch of an import or one that empties an origin. That
// is mostly the batch itself, but the events of all origins make one set of facts.
func Expand(g *graph.Graph, b graph.Batch) []graph.Batch {
	if !b.Partial && b.Len()+len(b.States) == 0 && !g.Asserts(b.Origin) {
		b.States = []graph.State{{URN: linkSubject, Key: b.Origin}} // there is nothing that a revert could bring back
	}
	return openlineage.Fold(g, b)
}

// Origins lists, in order, the origins that have a say in g. They are more than
// assert facts: also those of events, and rules that match nothing as yet.
func Origins(g *graph.Graph) []string {
	origins := slices.Concat(g.Origins(), openlineage.Origins(g))
	for origin, text := range g.StatesOf(linkSubject) {
		if !g.Asserts(origin) && parseLinks(text).digest == digest(nil) {
			origins = append(origins, origin)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// gave reports whether a file has been imported before.
func (r *run) gave(origin string) bool {
	return r.stored().Asserts(origin) || openlineage.HasLog(r.stored(), origin)
}
