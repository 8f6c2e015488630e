package describe

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// First returns the first n of ids in order of rank and then of URN. It sorts
// little more than it returns, which is what keeps hubs quick.
func (v View) First(ids []graph.ID, n int, rank func(graph.ID) int) []graph.ID {
	ranks := map[int][]graph.ID{}
	for _, id := range ids {
		r := rank(id)
		ranks[r] = append(ranks[r], id)
	}
	var ordered []graph.ID
	for _, r := range slices.Sorted(maps.Keys(ranks)) {
		if len(ordered) >= n {
			break
		}
		ordered = append(ordered, v.FirstByURN(ranks[r], n-len(ordered))...)
	}
	return ordered
}

// FirstByURN returns the n entities whose URNs come first, in order.
func (v View) FirstByURN(ids []graph.ID, n int) []graph.ID {
	type entry struct {
		urn string
		id  graph.ID
	}
	var best []entry
	bar := "" // once n are known, no URN past this can be among the first
	trim := func() {
		slices.SortFunc(best, func(a, b entry) int { return strings.Compare(a.urn, b.urn) })
		if len(best) >= n {
			best, bar = best[:n], best[n-1].urn
		}
	}
	for _, id := range ids {
		if urn := v.Entity(id).URN; bar == "" || urn < bar {
			if best = append(best, entry{urn, id}); len(best)/2 >= n {
				trim()
			}
		}
	}
	trim()
	first := make([]graph.ID, len(best))
	for i, e := range best {
		first[i] = e.id
	}
	return first
}

// CountTypes counts entities by type.
func (v View) CountTypes(ids []graph.ID) map[string]int {
	counts := map[string]int{}
	for start, end := 0, 0; start < len(ids); start = end { // neighbours come in runs of one type
		typ := v.Type(ids[start])
		for end < len(ids) && v.Type(ids[end]) == typ {
			end++
		}
		counts[typ] += end - start
	}
	return counts
}

// RollUp counts columns and their tables.
func (v View) RollUp(columns []graph.ID) string {
	tables := map[graph.ID]bool{}
	for _, id := range columns {
		tables[v.Parent(id)] = true
	}
	return md.Count(len(columns), "column") + " in " + md.Count(len(tables), "table")
}
