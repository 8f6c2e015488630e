package query

import (
	"context"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
)

var lineageParams = []Param{
	urnParam,
	{Name: "depth", Kind: Integer, Default: 2, most: impact.MaxDepth, least: 1},
	{Name: "direction", Default: "both", Enum: []string{"both", "downstream", "upstream"}},
	{Name: "expand", Kind: List}, // the keys of what to show beyond the depth
	asOfParam,
}

// Lineage is the part of a graph that a picture shows.
type Lineage struct {
	Nodes []Node // the first is the entity in focus
	Edges []Flow
	// Column is the name of the column that is traced, if one is.
	Column string
	// Full is set if the picture stops short for want of room.
	Full  bool
	Notes []string
}

// Node is an entity or, if it has a Count, a group of them. A group of mixed types has no Type.
type Node struct {
	Card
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

// Lineage finds what a picture of an entity shows. It takes urn, depth,
// direction (which may be both), expand and as_of. Given a column it shows its
// table, and follows the column as impact does, past the depth if need be.
func (e *Engine) Lineage(ctx context.Context, args map[string]any) (*Lineage, error) {
	return show(ctx, e, lineageParams, args, func(c *call) (*Lineage, error) {
		id, err := c.resolve(c.args.text("urn"))
		if err != nil {
			return nil, err
		}
		s := &drawing{call: c, index: map[graph.ID]int{}, ways: map[graph.ID]graph.Direction{},
			folded: map[side]bool{}, asked: map[string]int{}}
		for _, key := range c.args.list("expand") {
			s.asked[key]++
		}
		for _, d := range []graph.Direction{graph.Upstream, graph.Downstream} {
			if way := c.args.text("direction"); way == "both" || way == directionWords[d] {
				s.directions = append(s.directions, d)
			}
		}
		if table := c.Parent(id); c.Type(id) == graph.KindColumn && table != graph.None {
			s.trace, s.Column, id = c.traceOf(id, s.directions), c.Entity(id).Name, table
		}
		s.grow(id)
		s.join()
		s.Notes = c.notes
		return &s.Lineage, nil
	})
}
