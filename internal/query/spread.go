package query

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

const maxDepth = 100

// spread is how far a change travels from one entity.
type spread struct {
	reached  []graph.ID // without the start
	distance func(graph.ID) int
	via      func(graph.ID) graph.ID
	deeper   bool
	// unknown gives, for each entity that is counted only because its column
	// lineage is not known, the reason.
	unknown map[graph.ID]string
	// whole holds what no chain of edges ties to the column at the start: it is
	// counted because all of some table is.
	whole map[graph.ID]bool
	// starts holds those of several starts that lie beyond another.
	starts map[graph.ID]bool
}

// spread follows a change to an entity. It enters columns only if it starts at
// one, or if they are asked for.
func (v view) spread(start graph.ID, direction graph.Direction, depth int, withColumns bool) spread {
	if v.Type(start) == graph.KindColumn {
		return v.columnSpread([]graph.ID{start}, direction, depth)
	}
	w := graph.Walk{From: []graph.ID{start}, Direction: direction, Depth: depth}
	if !withColumns {
		w.Step = func(_, to graph.ID) bool { return v.Type(to) != graph.KindColumn }
	} else if direction == graph.Upstream { // a metric has its own edges to the few that it uses
		w.Step = func(from, to graph.ID) bool {
			return v.Type(to) != graph.KindColumn || from == start || v.Type(from) != graph.KindSemanticModel
		}
	}
	if step := w.Step; direction == graph.Downstream && v.isData(start) {
		w.Step = func(from, to graph.ID) bool { return !v.writesBack(from, to) && (step == nil || step(from, to)) }
	}
	r := v.Walk(w)
	vias := map[graph.ID]graph.ID{} // many paths share a hub, whose edges are costly to go through
	return spread{reached: slices.Concat(r.Levels[1:]...), distance: r.Distance, deeper: r.Deeper, via: func(id graph.ID) graph.ID {
		via, ok := vias[id]
		if !ok {
			via = r.Via(id)
			vias[id] = via
		}
		return via
	}}
}

// between lists the entities between the start and id, in order from the start.
func (s spread) between(id graph.ID) []graph.ID {
	var path []graph.ID
	for id = s.via(id); s.distance(id) > 0; id = s.via(id) {
		path = append(path, id)
	}
	slices.Reverse(path)
	return path
}
