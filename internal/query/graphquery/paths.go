package graphquery

import (
	"slices"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"

	"github.com/sextant/sextant/graph"
)

// from starts a path at a set. To cayley no nodes means all, so it always adds one that leads nowhere.
func (r *runner) from(set []graph.ID) *path.Path {
	refs := make([]cayley.Ref, len(set), len(set)+1)
	for i, id := range set {
		refs[i] = id
	}
	return path.StartPathNodes(r.store, append(refs, graph.None)...)
}

// hop follows edges of some types, or of any, one way. An owner is found whichever end declared it.
func hop(p *path.Path, way string, types []string) *path.Path {
	along := func(out bool, types ...string) *path.Path {
		via := make([]any, len(types))
		for i, t := range types {
			via[i] = graph.EdgeIRI(t)
		}
		if out {
			return p.Out(via...)
		}
		return p.In(via...)
	}
	next := along(way == "out", types...)
	for _, pair := range [][2]string{{"owned_by", "owns"}, {"owns", "owned_by"}} {
		if slices.Contains(types, pair[0]) {
			next = next.Or(along(way != "out", pair[1]))
		}
	}
	return next
}

// having keeps the entities with a field, property or outgoing edge of a name and, if any are given, of one of some values.
func (r *runner) having(set []graph.ID, s step) ([]graph.ID, error) {
	values := make([]quad.Value, len(s.words))
	for i, w := range s.words {
		values[i] = quad.String(w)
	}
	if slices.Contains([]string{"type", "name", "description", "source", "alias"}, s.key) {
		return r.matching(set, graph.FieldIRI(s.key), values)
	}
	found, err := r.matching(set, graph.PropertyIRI(s.key), values)
	if err != nil {
		return nil, err
	}
	edge := s.key
	if edge == "owner" {
		edge = "owned_by"
	}
	targets, err := r.collect(hop(r.from(set), "out", []string{edge}))
	if err != nil || len(targets) == 0 {
		return found, err
	}
	if s.words != nil {
		targets = slices.DeleteFunc(targets, func(id graph.ID) bool {
			return !slices.ContainsFunc(s.words, func(w string) bool { return r.g.Lookup(w) == id || slices.Contains(r.g.Named(w), id) })
		})
	}
	linked, err := r.collect(hop(r.from(targets), "in", []string{edge}))
	return sift(set, append(found, linked...), true), err
}

// matching asks cayley for all that match and sifts afterwards, since it tests
// membership of a fixed set one member at a time.
func (r *runner) matching(set []graph.ID, predicate quad.IRI, values []quad.Value) ([]graph.ID, error) {
	all, err := r.collect(path.StartPath(r.store).Has(predicate, values...))
	return sift(set, all, true), err
}

// collect runs a path, and returns the distinct entities that it ends at.
func (r *runner) collect(p *path.Path) (ids []graph.ID, err error) {
	it := p.BuildIteratorOn(r.ctx, r.store).Iterate()
	defer it.Close()
	seen := map[graph.ID]bool{graph.None: true}
	for r.ctx.Err() == nil && it.Next(r.ctx) {
		if id, ok := it.Result().(graph.ID); ok && !seen[id] {
			seen[id], ids = true, append(ids, id)
		}
	}
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	return ids, it.Err()
}
