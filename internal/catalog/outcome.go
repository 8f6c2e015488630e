package catalog

import "github.com/sextant/sextant/graph"

// Outcome says what one import did.
type Outcome struct {
	Origin    string `json:"origin"`
	Revision  int64  `json:"revision"` // the graph's, afterwards
	Entities  Tally  `json:"entities"`
	Edges     Tally  `json:"edges"`
	Documents Tally  `json:"documents"`
}

// Tally counts records of one kind.
type Tally struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally {
	return Tally{t.Added + u.Added, t.Changed + u.Changed, t.Removed + u.Removed}
}

// Unchanged reports whether the import said only what was known.
func (o Outcome) Unchanged() bool {
	return o.Entities == Tally{} && o.Edges == Tally{} && o.Documents == Tally{}
}

func outcomeOf(origin string, revision int64, c graph.Change) Outcome {
	return Outcome{
		Origin:   origin,
		Revision: revision,
		Entities: tally(c, func(f graph.Facts) []graph.Entity { return f.Entities },
			func(e graph.Entity) [3]string { return [3]string{e.URN} }),
		Edges: tally(c, func(f graph.Facts) []graph.Edge { return f.Edges },
			func(e graph.Edge) [3]string { return [3]string{e.Source, e.Target, e.Type} }),
		Documents: tally(c, func(f graph.Facts) []graph.Document { return f.Documents },
			func(d graph.Document) [3]string { return [3]string{d.Entity, d.SourceID, d.Title} }),
	}
}

func tally[T any](c graph.Change, records func(graph.Facts) []T, key func(T) [3]string) (t Tally) {
	removed := map[[3]string]int{}
	for _, f := range c.Removed {
		for _, r := range records(f) {
			removed[key(r)]++
			t.Removed++
		}
	}
	for _, f := range c.Added {
		for _, r := range records(f) {
			if k := key(r); removed[k] > 0 {
				removed[k]--
				t.Removed--
				t.Changed++
			} else {
				t.Added++
			}
		}
	}
	return t
}
