package graph

import "github.com/sextant/sextant/graph/internal/paged"

// link is one end of an edge. It holds no pointer, so that the collector need
// not read the millions that a large graph has.
type link struct {
	other ID
	bits  uint32 // the number of its edgeFact, above a Direction
}

const directionBits = 3

func newLink(other ID, fact int32, d Direction) link {
	return link{other, uint32(fact)<<directionBits | uint32(d)}
}

func (l link) direction() Direction { return Direction(l.bits & (1<<directionBits - 1)) }
func (l link) number() int          { return int(l.bits >> directionBits) }

// edgeFact is shared by the edges that differ only in their ends.
type edgeFact struct {
	typ        string
	typeNumber int32
	properties Properties
	stamp      *Stamp
}

// edgeFacts numbers the facts in use in one version, from 1, and gives a number
// out again once its last edge has gone.
type edgeFacts struct {
	facts paged.Array[*edgeFact]
	// uses counts a fact's edges. For a free number it holds the next free one.
	uses       paged.Array[int32]
	free, last int32
}

func (t *edgeFacts) fork() edgeFacts { return edgeFacts{t.facts.Fork(), t.uses.Fork(), t.free, t.last} }

func (t *edgeFacts) add(f *edgeFact) int32 {
	n := t.free
	if n == 0 {
		t.last++
		n = t.last
	} else {
		t.free = t.uses.Get(int(n))
	}
	t.facts.Set(int(n), f)
	t.uses.Set(int(n), 0)
	return n
}

func (t *edgeFacts) use(n int, by int32) {
	uses := t.uses.Get(n) + by
	if uses == 0 {
		t.facts.Set(n, nil)
		uses, t.free = t.free, int32(n)
	}
	t.uses.Set(n, uses)
}

func (g *Graph) fact(l link) *edgeFact { return g.edges.facts.Get(l.number()) }
