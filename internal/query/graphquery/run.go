package graphquery

import (
	"context"
	"fmt"
	"slices"

	cayley "github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/query/path"

	"github.com/sextant/sextant/graph"
)

// Result is what a query found.
type Result struct {
	Entities []graph.ID // distinct, in no fixed order
	// Emptied describes the step that left nothing, if one did.
	Emptied string
	// Idle describes the steps that take away a set which is empty, as a misspelling makes it.
	Idle []string
}

// Resolve finds the entity that a query names.
type Resolve func(name string) (graph.ID, error)

// FollowColumns lists what lies within some steps of any of some columns.
type FollowColumns func(columns []graph.ID, direction graph.Direction, depth int) []graph.ID

// Run runs a query until ctx ends.
func (q Query) Run(ctx context.Context, g *graph.Graph, resolve Resolve, columns FollowColumns) (Result, error) {
	r := runner{ctx: ctx, g: g, store: g.QuadStore(), resolve: resolve, columns: columns}
	return r.run(q.steps)
}

type runner struct {
	ctx     context.Context
	g       *graph.Graph
	store   cayley.QuadStore
	resolve Resolve
	columns FollowColumns
}

// run finds each step's set before it plans the next. That keeps a path's
// results from multiplying, and shows which step lost them.
func (r *runner) run(steps []step) (found Result, err error) {
	if len(steps) == 0 || steps[0].op != "start" {
		found.Entities = slices.Collect(r.g.All())
	}
	for _, s := range steps {
		had, name := len(found.Entities), fmt.Sprintf("step %d (%s)", s.number, s.op)
		other, err := r.operand(s)
		if err != nil {
			return Result{}, err
		}
		if found.Entities, err = r.apply(s, found.Entities, other.Entities); err != nil {
			return Result{}, err
		}
		for _, idle := range other.Idle {
			found.Idle = append(found.Idle, idle+" inside "+name)
		}
		switch {
		case len(found.Entities) > 0:
			found.Emptied = ""
			if (s.op == "lacks" || s.op == "except") && len(other.Entities) == 0 {
				found.Idle = append(found.Idle, name)
			}
		case had > 0 && s.op == "intersect" && other.Emptied != "":
			found.Emptied = other.Emptied + " inside " + name
		case had > 0:
			found.Emptied = name
		}
	}
	return found, r.ctx.Err()
}

// operand finds the set that a step combines with the entities so far, if it has one.
func (r *runner) operand(s step) (Result, error) {
	switch s.op {
	case "intersect", "except", "union":
		return r.run(s.sub)
	case "lacks":
		having, err := r.having(slices.Collect(r.g.All()), s)
		return Result{Entities: having}, err
	default:
		return Result{}, r.ctx.Err()
	}
}

func (r *runner) apply(s step, set, other []graph.ID) ([]graph.ID, error) {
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
	case "union":
		return append(sift(other, set, false), set...), nil
	default:
		return sift(set, other, s.op == "intersect"), nil
	}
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

// lineage follows change as impact does, so by what edges mean and not by their arrows.
func (r *runner) lineage(set []graph.ID, s step) []graph.ID {
	forth, back := graph.Downstream, graph.Upstream
	if s.key == "upstream" {
		forth, back = back, forth
	}
	columns := slices.DeleteFunc(slices.Clone(set), func(id graph.ID) bool { return r.g.Type(id) != graph.KindColumn })
	set = sift(set, columns, false)
	enters := func(_, to graph.ID) bool { return r.g.Type(to) != graph.KindColumn }
	reach := r.g.Walk(graph.Walk{From: set, Direction: forth, Depth: s.depth, Step: enters})
	var found []graph.ID
	for distance, level := range reach.Levels {
		if distance > 0 {
			found = append(found, level...)
		}
	}
	for _, id := range set { // one start may lie beyond another
		for other := range r.g.Neighbors(id, back) {
			if d := reach.Distance(other); d >= 0 && d < s.depth {
				found = append(found, id)
				break
			}
		}
	}
	return append(sift(r.columns(columns, forth, s.depth), found, false), found...)
}

// sift returns the members of set that are, or are not, in other.
func sift(set, other []graph.ID, in bool) []graph.ID {
	members := make(map[graph.ID]bool, len(other))
	for _, id := range other {
		members[id] = true
	}
	return slices.DeleteFunc(slices.Clone(set), func(id graph.ID) bool { return members[id] != in })
}
