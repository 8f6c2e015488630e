package export

import (
	"cmp"
	"io"
	"slices"
	"strings"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/quad"
	"github.com/cayleygraph/quad/nquads"

	"github.com/sextant/sextant/graph"
)

// NQuads writes the quads of [graph.Graph.QuadStore] with their lines in byte
// order. A placeholder has only its edges.
func NQuads(w io.Writer, g *graph.Graph) error {
	type subject struct {
		id   graph.ID
		text string
	}
	var subjects []subject
	for id := range g.All() {
		subjects = append(subjects, subject{id, graph.EntityIRI(g.Entity(id).URN).String()})
	}
	slices.SortFunc(subjects, func(a, b subject) int { return strings.Compare(a.text, b.text) })

	store, out := g.QuadStore(), nquads.NewWriter(w)
	for _, s := range subjects {
		quads, err := quad.ReadAll(cayley.NewResultReader(store, store.QuadIterator(quad.Subject, s.id).Iterate()))
		if err != nil {
			return err
		}
		if g.Placeholder(s.id) {
			quads = slices.DeleteFunc(quads, func(q quad.Quad) bool { _, guessed := q.Object.(quad.String); return guessed })
		}
		slices.SortFunc(quads, func(a, b quad.Quad) int {
			return cmp.Or(strings.Compare(a.Predicate.String(), b.Predicate.String()), strings.Compare(a.Object.String(), b.Object.String()))
		})
		if _, err := out.WriteQuads(quads); err != nil {
			return err
		}
	}
	return out.Close()
}
