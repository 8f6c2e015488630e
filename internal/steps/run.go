package steps

import (
	"context"
	"fmt"
	"slices"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"

	"github.com/sextant/sextant/graph"
)

// Result is what a query found.
type Result struct {
	Entities []graph.ID // distinct, in no fixed order
	// Emptied describes the step that left nothing, if one did.
	Emptied string
}

// Run runs a query until ctx ends. It uses resolve to find the entities that the query names.
func (q Query) Run(ctx context.Context, g *graph.Graph, resolve func(name string) (graph.ID, error)) (Result, error) {
	r := runner{ctx: ctx, g: g, store: g.QuadStore(), resolve: resolve}
	ids, err := r.run(q.steps)
	if len(ids) > 0 {
		r.emptied = ""
	}
	return Result{ids, r.emptied}, err
}

type runner struct {
	ctx     context.Context
	g       *graph.Graph
	store   cayley.QuadStore
	resolve func(string) (graph.ID, error)
	emptied string
}

// run finds each step's set before it plans the next. That keeps a path's
// results from multiplying, and shows which step lost them.
func (r *runner) run(steps []step) (set []graph.ID, err error) {
	if len(steps) == 0 || steps[0].op != "start" {
		set = slices.Collect(r.g.All())
	}
	for i, s := range steps {
		had := len(set) > 0
		if set, err = r.apply(s, set); err != nil {
			return nil, err
		}
		if had && len(set) == 0 && r.emptied == "" {
			r.emptied = fmt.Sprintf("step %d (%s)", i+1, s.op)
		}
	}
	return set, nil
}

func (r *runner) apply(s step, set []graph.ID) ([]graph.ID, error) {
	switch s.op {
	case "start":
		if s.words == nil {
			return slices.Collect(r.g.All()), nil
		}
		return r.named(s.words)
	case "out", "in":
		return r.collect(hop(r.from(set), s.op, s.words))
	case "follow":
		if s.key == "downstream" || s.key == "upstream" {
			return r.lineage(set, s), r.ctx.Err()
		}
		return r.collect(r.from(set).FollowRecursive(hop(path.StartMorphism(), s.key, s.words), s.depth, nil))
	case "type":
		return r.having(set, step{key: "type", words: s.words})
	case "has":
		return r.having(set, s)
	case "lacks":
		having, err := r.having(set, s)
		return sift(set, having, false), err
	}
	other, err := r.run(s.sub)
	if s.op == "union" {
		return append(sift(other, set, false), set...), err
	}
	return sift(set, other, s.op == "intersect"), err
}

func (r *runner) named(names []string) ([]graph.ID, error) {
	var ids []graph.ID
	for _, name := range names {
		id, err := r.resolve(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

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

// lineage follows change as impact does, so by what edges mean and not by their arrows.
func (r *runner) lineage(set []graph.ID, s step) []graph.ID {
	forth, back := graph.Downstream, graph.Upstream
	if s.key == "upstream" {
		forth, back = back, forth
	}
	enters := func(from, to graph.ID) bool { return r.g.Type(to) != "column" || r.g.Type(from) == "column" }
	reach := r.g.Walk(graph.Walk{From: set, Direction: forth, Depth: s.depth, Step: enters})
	var found []graph.ID
	for distance, level := range reach.Levels {
		if distance > 0 {
			found = append(found, level...)
		}
	}
	for _, id := range set { // one start may lie beyond another
		for other := range r.g.Neighbors(id, back) {
			if d := reach.Distance(other); d >= 0 && d < s.depth && enters(other, id) {
				found = append(found, id)
				break
			}
		}
	}
	return found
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

// sift returns the members of set that are, or are not, in other.
func sift(set, other []graph.ID, in bool) []graph.ID {
	members := make(map[graph.ID]bool, len(other))
	for _, id := range other {
		members[id] = true
	}
	return slices.DeleteFunc(slices.Clone(set), func(id graph.ID) bool { return members[id] != in })
}
