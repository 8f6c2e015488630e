package graph

import (
	"maps"
	"slices"
)

// Counts are the sizes of the merged graph.
type Counts struct {
	Entities, Edges, Documents int // Entities leaves out placeholders
	Placeholders               int
	Types                      map[string]int
}

// Counts returns the sizes of the graph.
func (g *Graph) Counts() Counts { return g.counts }

// recount takes the base's counts, and corrects them for the entities that differ,
// which it also files under their types.
func (e *Editor) recount() {
	c := counter{Counts: e.base.counts, types: make([]int, len(e.g.types))}
	typed := make([][]uint32, len(e.g.types))
	for id := range e.g.Changed(e.base) {
		c.add(e.base, id, -1)
		c.add(e.g, id, +1)
		if r := e.g.refs.get(id); r.entity == id && r != e.base.refs.get(id) {
			typed[r.typ] = append(typed[r.typ], uint32(id))
		}
	}
	e.g.names.addTyped(typed)
	c.Types = map[string]int{}
	maps.Copy(c.Types, e.base.counts.Types)
	for number, n := range c.types {
		typ := e.g.types[number]
		if c.Types[typ] += n; c.Types[typ] == 0 {
			delete(c.Types, typ)
		}
	}
	e.g.counts = c.Counts
}

type counter struct {
	Counts
	types []int    // by number
	edges []uint64 // scratch
}

func (c *counter) add(g *Graph, id ID, sign int) {
	if g.entityOf(id) != id {
		return
	}
	if g.Placeholder(id) {
		c.Placeholders += sign
	} else {
		c.Entities += sign
		c.types[g.refs.get(id).typ] += sign
	}
	c.Documents += sign * len(g.Documents(id))
	c.edges = c.edges[:0]
	for s := range g.members(id) {
		for _, l := range s.out {
			if other, ok := g.across(id, s, l); ok {
				c.edges = append(c.edges, uint64(other)<<32|uint64(g.fact(l).typeNumber))
			}
		}
	}
	slices.Sort(c.edges)
	c.Edges += sign * len(slices.Compact(c.edges))
}
