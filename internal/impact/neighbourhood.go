package impact

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

// Neighbourhood is what lies around some entities: their lineage each way, and
// all that can be reached by any edges.
type Neighbourhood struct {
	Up, Down, All *graph.Reach
}

// Around walks from some entities. It enters columns and tests only if they are
// asked for, or from a start that is one. If hub is set, a walk that mixes
// directions does not go on through an entity for which it is true.
func (v View) Around(from []graph.ID, depth int, asked []string, hub func(graph.ID) bool) Neighbourhood {
	step := func(from, to graph.ID) bool {
		typ := v.Type(to)
		return !IsPart(typ) || slices.Contains(asked, typ) || typ == graph.KindColumn && IsPart(v.Type(from))
	}
	ofData := slices.ContainsFunc(from, v.IsData)
	mixed := func(from, to graph.ID) bool { // tables are not related by having one backend on top of them all
		return step(from, to) && (!ofData || !v.Serves(from) || !v.IsData(to))
	}
	if step := mixed; hub != nil {
		last, passable := graph.None, false // a walk tries all of one entity's edges in a row
		mixed = func(a, b graph.ID) bool {
			if a != last {
				last, passable = a, !hub(a) || slices.Contains(from, a)
			}
			return passable && step(a, b)
		}
	}
	return Neighbourhood{
		Up:   v.Walk(graph.Walk{From: from, Direction: graph.Upstream, Depth: depth, Step: step}),
		Down: v.Walk(graph.Walk{From: from, Direction: graph.Downstream, Depth: depth, Step: step}),
		All:  v.Walk(graph.Walk{From: from, Direction: graph.AnyWay, Depth: depth, Step: mixed}),
	}
}

// Place says where an entity lies: up or down the lineage, by the shorter way
// if it is both, or else sideways. The walk that it returns found it there.
func (n Neighbourhood) Place(id graph.ID) (graph.Direction, *graph.Reach) {
	up, down := n.Up.Distance(id), n.Down.Distance(id)
	switch {
	case up >= 0 && (down < 0 || up <= down):
		return graph.Upstream, n.Up
	case down >= 0:
		return graph.Downstream, n.Down
	default:
		return graph.Sideways, n.All
	}
}
