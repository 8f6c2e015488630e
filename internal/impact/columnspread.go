package impact

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

// spreader is a breadth-first walk from columns.
type spreader struct {
	columnWalk
	Reach
	starts      map[graph.ID]bool // those of several starts that lie beyond another
	depth       int
	level, next []graph.ID
	distances   map[graph.ID]int
	vias        map[graph.ID]graph.ID
	// inPart holds the jobs and semantic models that only a column has led to.
	// They are affected, but not all that comes of them is.
	inPart map[graph.ID]bool
}

func (v View) spreader(starts []graph.ID, direction graph.Direction, depth int) *spreader {
	w := &spreader{columnWalk: v.columnWalk(starts, direction), depth: depth, level: starts,
		distances: map[graph.ID]int{}, vias: map[graph.ID]graph.ID{}, inPart: map[graph.ID]bool{}}
	for _, id := range starts {
		w.distances[id] = 0
	}
	w.starts = map[graph.ID]bool{}
	w.Reach = Reach{
		v: v, Unknown: map[graph.ID]string{}, whole: map[graph.ID]bool{},
		distance: func(id graph.ID) int { return w.distances[id] },
		via:      func(id graph.ID) graph.ID { return w.vias[id] },
	}
	return w
}

// run walks to the end. With onlyTraced it crosses no gap and stops at a table.
func (w *spreader) run(onlyTraced bool) *Reach {
	for len(w.level) > 0 {
		// Known edges go first, so that a guess never hides one.
		for _, from := range w.level {
			if !onlyTraced || w.Type(from) != graph.KindTable {
				for _, to := range w.known(from) {
					w.visit(from, to, "", w.Type(from) == graph.KindColumn && w.Type(to) == graph.KindSemanticModel)
				}
			}
		}
		for _, from := range w.level {
			if !onlyTraced {
				for _, g := range w.gapsOf(from) {
					w.visit(from, g.entity, g.reason, false)
				}
			}
		}
		for _, from := range w.level {
			for _, job := range w.carriers(from) {
				w.visit(from, job, "", true)
			}
		}
		w.Reached = append(w.Reached, w.Sorted(w.next)...)
		w.level, w.next = slices.DeleteFunc(w.next, func(id graph.ID) bool { return w.inPart[id] }), nil
	}
	return &w.Reach
}

func (w *spreader) visit(from, to graph.ID, unknown string, inPart bool) {
	distance, seen := w.distances[to]
	within := w.distances[from] < w.depth
	switch {
	case seen && distance == 0:
		w.starts[to] = w.starts[to] || within
	case seen && w.inPart[to] && !inPart: // all of it is affected after all
		delete(w.inPart, to)
		if distance <= w.distances[from] { // its turn has passed
			for _, beyond := range w.known(to) {
				w.visit(from, beyond, unknown, false)
			}
		}
	case seen:
	case !within:
		w.Deeper = true
	default:
		w.distances[to], w.vias[to], w.next = w.distances[from]+1, from, append(w.next, to)
		if inPart {
			w.inPart[to] = true
		}
		if unknown != "" {
			w.Unknown[to] = unknown
		}
	}
}
