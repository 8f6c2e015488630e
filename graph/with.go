package graph

import "time"

// With returns the graph as it would be after the batches, each of which that
// changes anything being a revision made at the given time. Nothing is stored.
func (g *Graph) With(now time.Time, batches ...Batch) *Graph {
	for _, b := range batches {
		change, states := g.Plan(b, now)
		revision := g.revision
		if !change.Empty() {
			revision++
		}
		e := g.Edit()
		e.Apply(change)
		for _, s := range states {
			e.SetState(s)
		}
		g = e.Done(revision)
	}
	return g
}
