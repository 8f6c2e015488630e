package graph

import (
	"iter"
	"slices"
)

// Walk describes a breadth-first walk.
type Walk struct {
	From      []ID
	Direction Direction
	Depth     int
	// Step, if set, says whether the walk may go from one entity to the next.
	Step func(from, to ID) bool
}

// Reach is what a walk found.
type Reach struct {
	// Levels[d] holds the entities at distance d, in no fixed order. Levels[0]
	// holds those that the walk started from.
	Levels [][]ID
	// Deeper reports whether more lies beyond the walk's depth.
	Deeper bool

	graph    *Graph
	walk     Walk
	distance distances
}

// Walk finds what lies within w.Depth steps. It reaches a team, person or
// policy but goes on through one only if it started there. An API that it
// reached only from operations does not lead to its other operations.
func (g *Graph) Walk(w Walk) *Reach {
	r := &Reach{graph: g, walk: w, distance: distances{names: g.refs.bound(), sparse: map[ID]int32{}}}
	var level []ID
	for _, id := range w.From {
		if g.Entity(id) != nil && r.distance.get(id) == 0 {
			r.distance.set(id, 1)
			level = append(level, id)
		}
	}
	for len(level) > 0 {
		if len(r.Levels) > 0 {
			r.distance.order(level)
		}
		r.Levels = append(r.Levels, level)
		distance := len(r.Levels)
		var next []ID
		for _, from := range level {
			if !r.passable(from) {
				continue
			}
			inPart := r.reachedInPart(from)
			for to := range g.Neighbors(from, w.Direction) {
				if r.distance.get(to) != 0 || inPart && g.Type(to) == KindOperation || w.Step != nil && !w.Step(from, to) {
					continue
				}
				if distance > w.Depth {
					r.Deeper = true
					return r
				}
				r.distance.set(to, int32(distance+1))
				next = append(next, to)
			}
		}
		level = next
	}
	return r
}

func (r *Reach) passable(id ID) bool {
	switch r.graph.Type(id) {
	case "team", "person", "policy":
		return r.Distance(id) == 0
	default:
		return true
	}
}

// reachedInPart reports whether an entity is an API to which only operations led.
func (r *Reach) reachedInPart(id ID) bool {
	if r.graph.Type(id) != KindAPI || r.Distance(id) == 0 {
		return false
	}
	for from := range r.graph.Neighbors(id, r.walk.Direction.reversed()) {
		if d := r.Distance(from); d >= 0 && d < r.Distance(id) && r.graph.Type(from) != KindOperation {
			return false
		}
	}
	return true
}

// Len returns the number of entities reached, without those it started from.
func (r *Reach) Len() int {
	n := 0
	for _, level := range r.Levels[min(1, len(r.Levels)):] {
		n += len(level)
	}
	return n
}

// Distance returns the number of steps to an entity, or -1 if it was not reached.
func (r *Reach) Distance(id ID) int { return int(r.distance.get(id)) - 1 }

// Via returns the entity before id on a shortest path, the first by URN if
// there are several, or None if id was a start or was not reached.
func (r *Reach) Via(id ID) ID {
	before := r.Distance(id) - 1
	if before < 0 {
		return None
	}
	if before == 0 && len(r.Levels[0]) == 1 {
		return r.Levels[0][0] // without a pass over the edges of id, which may be a hub
	}
	via := None
	for from := range r.leadingTo(id, before) {
		if r.Distance(from) == before && r.passable(from) && (r.walk.Step == nil || r.walk.Step(from, id)) &&
			(r.graph.Type(id) != KindOperation || !r.reachedInPart(from)) && (via == None || r.graph.Compare(from, via) < 0) {
			via = from
		}
	}
	return via
}

// leadingTo yields at least those entities of a level from which an edge leads
// to id. It goes by their edges if they are fewer than its own.
func (r *Reach) leadingTo(id ID, level int) iter.Seq[ID] {
	g := r.graph
	spare := g.Degree(id)
	for i := 0; i < len(r.Levels[level]) && spare > 0; i++ {
		spare -= g.Degree(r.Levels[level][i])
	}
	return func(yield func(ID) bool) {
		if spare <= 0 {
			for from := range g.Neighbors(id, r.walk.Direction.reversed()) {
				if !yield(from) {
					return
				}
			}
			return
		}
		for _, from := range r.Levels[level] {
			for to := range g.Neighbors(from, r.walk.Direction) {
				if to == id && !yield(from) {
					return
				}
			}
		}
	}
}

// Path returns a shortest path from a start to id, both included, or nil if
// id was not reached.
func (r *Reach) Path(id ID) []ID {
	var path []ID
	for ; id != None && r.Distance(id) >= 0; id = r.Via(id) {
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}
