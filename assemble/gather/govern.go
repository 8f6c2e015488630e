package gather

import (
	"maps"
	"slices"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// trail is where the data that carries a tag comes from and goes.
type trail struct {
	tag     string
	sources []graph.ID // those that have the tag
	columns []graph.ID // those that get values from them, the nearest first
	// maybe are the entities that read a source's table, and whose columns are not traced.
	maybe []graph.ID
}

// findTrails follows the tags of the seeds and their columns downstream, with
// the tags that those columns inherit from upstream.
func (a *assembly) findTrails() {
	var columns []graph.ID
	sources := map[string][]graph.ID{}
	for _, seed := range a.seeds {
		if a.Type(seed) == graph.KindColumn {
			columns = append(columns, seed)
			continue
		}
		columns = append(columns, a.Columns(seed)...)
		for _, tag := range a.Marks(seed) {
			sources[tag] = append(sources[tag], seed)
		}
	}
	for _, id := range slices.Concat(a.ValueFlow(columns, graph.Upstream, false).Levels...) {
		for _, tag := range a.Marks(id) {
			sources[tag] = append(sources[tag], id)
		}
	}
	most := max(minCrowd, a.task.Budget/200)
	for _, tag := range span(slices.Sorted(maps.Keys(sources)), 0, most) {
		a.trails = append(a.trails, a.trail(tag, a.Sorted(sources[tag])))
	}
	a.crowded["tag"] = max(0, len(sources)-most)
}

func (a *assembly) trail(tag string, sources []graph.ID) trail {
	t := trail{tag: tag, sources: sources}
	tagged := a.KeepType(sources, graph.KindColumn)
	flow := a.ValueFlow(tagged, graph.Downstream, false)
	for _, level := range flow.Levels[min(1, len(flow.Levels)):] {
		t.columns = append(t.columns, a.Sorted(level)...)
	}
	t.maybe = a.UntracedReaders(slices.Concat(tagged, t.columns))
	if len(tagged) == 0 { // all that is known is that the table holds it somewhere
		for _, source := range sources {
			t.maybe = append(t.maybe, a.AnyChange(source, graph.Downstream, a.task.Depth, false).Reached...)
		}
	}
	t.maybe = a.Sorted(slices.DeleteFunc(t.maybe, func(id graph.ID) bool { return a.Type(id) == graph.KindTest }))
	return t
}

func (a *assembly) trailText(t trail, few int) string {
	text := "- " + md.Code(md.Clip(t.tag, 60)) + " is on " + a.List(t.sources, few) + "."
	if len(t.columns) > 0 {
		text += "\n  It flows into " + a.RollUp(t.columns) + ": " + a.List(t.columns, few)
	}
	if len(t.maybe) > 0 {
		text += "\n  It may reach " + md.Count(len(t.maybe), "entity") + " whose use of columns is not known: " + a.List(t.maybe, few)
	}
	return text
}
