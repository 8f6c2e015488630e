package check

import (
	"slices"

	"github.com/sextant/sextant/graph"
)

// A dbt model that is disabled here may be enabled by another variable or target. So it is
// judged as any other, but what would break it is only risky.

// staysDisabled reports whether a table is disabled in each version that has it.
func (t *tables) staysDisabled(urn string) bool {
	versions := slices.DeleteFunc([]*node{t.was.nodes[urn], t.now.nodes[urn]}, func(n *node) bool { return n == nil })
	return len(versions) > 0 && !slices.ContainsFunc(versions, func(n *node) bool { return !n.disabled() })
}

// softenDisabled lowers to risky the findings about such tables and their columns.
func (t *tables) softenDisabled(j *judge, findings []Finding) {
	for i := range findings {
		f := &findings[i]
		id := j.after.Lookup(tableOf(f.URN))
		if f.Verdict != Safe && id != graph.None && slices.ContainsFunc(j.after.Assertions(id), func(a graph.Assertion) bool { return t.staysDisabled(a.URN) }) {
			f.Verdict, f.Breaking, f.Change = Risky, false, f.Change+" (it is disabled, but a variable or a target may enable it)"
		}
	}
}
