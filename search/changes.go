package search

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

// maxLooseSegments is how many small segments an index in memory, where
// nothing merges them, may gather before they are written again as one.
const maxLooseSegments = 32

// planChanges lists what differs from the view's graph. It reports false if
// the two turn out not to be versions of one graph.
func (j *syncJob) planChanges() bool {
	before, after := j.view.graph, j.graph
	for id := range after.Changed(before) {
		old, now := before.Entity(id), after.Entity(id)
		if old != nil && now != nil && old.URN != now.URN || old != nil && now == nil && withURN(after, old.URN) != graph.None {
			return false
		}
		j.check = append(j.check, id)
		for _, g := range []*graph.Graph{before, after} {
			j.check = appendRelatives(j.check, g, id)
		}
	}
	j.checkAdoptions()
	loose := j.looseEntities()
	for id := range loose {
		j.check = append(j.check, id)
	}
	slices.Sort(j.check)
	j.check = slices.DeleteFunc(slices.Compact(j.check), func(id graph.ID) bool {
		if after.Entity(id) == nil && before.Entity(id) != nil {
			j.gone, j.goneIDs = append(j.gone, before.Entity(id).URN), append(j.goneIDs, id)
		}
		return after.Entity(id) == nil
	})
	j.indexed = func(id graph.ID) uint64 {
		if loose[id] {
			return 0
		}
		return j.view.row(id).content
	}
	return true
}

// appendRelatives adds the entities that a column or test may roll up under.
func appendRelatives(ids []graph.ID, g *graph.Graph, id graph.ID) []graph.ID {
	typ := g.Type(id)
	if typ != "column" && typ != "test" || g.Entity(id) == nil {
		return ids
	}
	ids = append(ids, g.Parent(id))
	for other, edge := range g.Neighbors(id, graph.Upstream) {
		if g.Type(other) != graph.KindColumn {
			ids = append(ids, other)
		} else if edge == "tests" {
			ids = append(ids, g.Parent(other))
		}
	}
	return ids
}

// checkAdoptions adds the columns and tests that have gained or lost the entity
// that they roll up under, which can happen without any change to them.
func (j *syncJob) checkAdoptions() {
	before, after := j.view.graph, j.graph
	seen := map[graph.ID]bool{}
	for i := 0; i < len(j.check); i++ {
		id := j.check[i]
		if seen[id] {
			continue
		}
		seen[id] = true
		parts := append(before.Columns(id), after.Columns(id)...)
		for other := range after.Neighbors(id, graph.Downstream) {
			if after.Type(other) == graph.KindTest {
				parts = append(parts, other)
			}
		}
		for _, part := range parts {
			if old, now := before.Parent(part), after.Parent(part); old != now {
				j.check = append(j.check, part, old, now)
			}
		}
	}
}

func (j *syncJob) looseEntities() map[graph.ID]bool {
	small := slices.DeleteFunc(slices.Clone(j.view.segments), func(s segment) bool { return len(s.entities) > 1000 })
	if j.dir != "" || len(small) <= maxLooseSegments+len(j.view.rows)/1000 {
		return nil
	}
	loose := map[graph.ID]bool{}
	for _, s := range small {
		for _, id := range s.entities {
			loose[id] = true
		}
	}
	return loose
}
