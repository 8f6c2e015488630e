package picture

import (
	"context"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/query"
)

// Lineage is the part of a graph that a picture shows.
type Lineage struct {
	// Title is set for a map, which has no focus. Otherwise the first node is the entity in focus.
	Title string
	Nodes []Node
	Edges []Flow
	// Column is the name of the column that is traced, if one is.
	Column string
	// Full is set if the picture stops short for want of room.
	Full  bool
	Notes []string
}

// Node is an entity or, if it has a Count, a group of them. A group of mixed types has no Type.
type Node struct {
	describe.Card
	Count, Troubled int
	// Key names the node in every picture. A group's, given as expand, opens it further.
	Key string
	// Upstream and Downstream tell of its neighbours that are not drawn.
	Upstream, Downstream Beyond
	Light                Light
	Columns              []string // those that a traced column leads to, or comes from
}

// Beyond counts neighbours that are not drawn, which its Key shows if given as expand.
type Beyond struct {
	Count int
	Key   string
}

// Light says how something bears on the column that is traced.
type Light int

// The lights, the faintest first.
const (
	Unlit    Light = iota
	Possible       // counted with a whole table
	Traced
)

// Flow joins two nodes, by their indexes, the way that change travels.
type Flow struct {
	From, To             int
	FromColumn, ToColumn string
	Label                string // the edge's type, or how a column is derived
	Light                Light
	Inferred             bool
}

// Of finds what a picture of an entity shows, given the arguments of [query.Engine.Look]. Given a
// column it shows its table, and follows the column as impact does, past the depth if need be.
func Of(ctx context.Context, e *query.Engine, args map[string]any) (*Lineage, error) {
	scene, err := e.Look(ctx, args)
	if err != nil {
		return nil, err
	}
	s := &drawing{View: scene.View, depth: scene.Depth, index: map[graph.ID]int{}, ways: map[graph.ID]graph.Direction{},
		folded: map[side]bool{}, asked: map[string]int{}}
	for _, key := range scene.Expand {
		s.asked[key]++
	}
	for _, d := range []graph.Direction{graph.Upstream, graph.Downstream} {
		if scene.Direction == "both" || scene.Direction == describe.Directions[d] {
			s.directions = append(s.directions, d)
		}
	}
	id := scene.Subject
	if table := s.Whole(id); table != id {
		s.trace, s.Column, id = traceOf(s.View, id, s.directions), s.Entity(id).Name, table
	}
	s.grow(id)
	s.join()
	s.Notes = scene.Notes
	return &s.Lineage, nil
}
