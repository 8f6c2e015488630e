package locate

import (
	"slices"
	"testing"

	"github.com/sextant/sextant/internal/workspace/git"
)

func TestEachSignalDecidesBetweenEquals(t *testing.T) {
	paths := []string{"m/north/alpha.sql", "m/south/beta.sql", "m/east/gamma.sql"}
	for _, c := range []struct {
		name, task string
		changes    []git.Change
		edit       func(d []Definition)
	}{
		{name: "its name", task: "mend the betas"},
		{name: "its folder", task: "mend the south"},
		{name: "a column in words", task: "round the shipping fees", edit: func(d []Definition) { d[1].Columns = []string{"shipping_fee"} }},
		{name: "a rarer identifier", task: "x", edit: func(d []Definition) { d[0].Identifiers, d[1].Identifiers = []int{30}, []int{2} }},
		{name: "the search", task: "x", edit: func(d []Definition) { d[0].HybridRank, d[1].HybridRank = 2, 1 }},
		{name: "an earlier message", task: "refunds again", changes: []git.Change{{Message: "Sort rows", Paths: paths[:1]}, {Message: "Count refunds", Paths: paths[1:2]}}},
		{name: "a later commit", task: "x", changes: []git.Change{{Paths: paths[1:2]}, {Paths: paths[:1]}}},
		{name: "changing with the leader", task: "gamma", changes: []git.Change{{Paths: []string{paths[0], "gone"}}, {Paths: paths[1:]}}},
	} {
		r := NewRepository(paths, c.changes)
		d := []Definition{{Name: "alpha", Path: paths[0], Repository: r}, {Name: "beta", Path: paths[1], Repository: r}, {Name: "gamma", Path: paths[2], Repository: r}}
		if c.edit != nil {
			c.edit(d)
		}
		if scores := Scores(c.task, d); !(scores[1] > scores[0]) {
			t.Errorf("%s: got %v, want the second above the first", c.name, scores)
		}
	}
}

func TestASweepingCommitSaysNothing(t *testing.T) {
	r := NewRepository([]string{"a.sql"}, []git.Change{{Message: "Format", Paths: append(slices.Repeat([]string{"b"}, sweeping), "a.sql")}})
	if heat := r.heat("a.sql"); heat != 0 || len(Scores("format", nil)) != 0 {
		t.Errorf("the heat is %v", heat)
	}
}
