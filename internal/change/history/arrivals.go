package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/md"
)

// wentFromSQL reports whether a column has left its model's SQL while its documentation keeps it in the graph.
func wentFromSQL(was, now *graph.Entity) bool {
	return now.Properties.Get(graph.KeyInSQL) == "false" && was.Properties.Get(graph.KeyInSQL) != "false"
}

// inputs lists the columns that feed each column.
func (d *describer) inputs(edges []graph.Edge) map[string][]string {
	inputs := map[string][]string{}
	for _, e := range edges {
		if e.Type == graph.EdgeFeeds && tableOf(e.Target) != e.Target {
			target := d.now(e.Target)
			inputs[target] = append(inputs[target], d.now(e.Source))
		}
	}
	return inputs
}

func isColumn(e *graph.Entity) bool {
	return e.Type == graph.KindColumn || e.Type == "" && tableOf(e.URN) != e.URN
}

// arrivals words what came and went.
func (d *describer) arrivals(removed, added []*graph.Entity, oldInputs, newInputs map[string][]string) {
	withTable := func(e *graph.Entity) bool { return tableOf(e.URN) != e.URN && d.whole[tableOf(e.URN)] }
	added, removed = slices.DeleteFunc(added, withTable), slices.DeleteFunc(removed, withTable)
	successors, told := Successors(removed, added, oldInputs, newInputs)
	for _, e := range removed {
		text := "column removed"
		if d.documented[e.URN] {
			text += " from the SQL, though still documented,"
		}
		if next := successors[e]; next != nil {
			text += " and " + columnName(next) + " added in its place, so probably renamed"
		} else if !isColumn(e) {
			d.entries = append(d.entries, Entry{URN: e.URN, Kind: Removal, Text: "removed", Whole: true})
			continue
		}
		d.add(e.URN, Removal, strings.TrimSuffix(text, ","))
	}
	for _, e := range added {
		switch {
		case told[e]:
		case e.Type == graph.KindColumn:
			d.add(e.URN, Addition, strings.TrimSpace("column added "+md.Brief(e.Properties.Get(graph.KeyDataType), 60)))
		default:
			d.entries = append(d.entries, Entry{URN: e.URN, Kind: Arrival, Text: "added", Whole: true})
		}
	}
}

// Successors pairs a column that went with one that came and is most likely
// it, renamed: the only one made from the same columns or, failing that, the
// one of its type at its position.
func Successors(removed, added []*graph.Entity, oldInputs, newInputs map[string][]string) (next map[*graph.Entity]*graph.Entity, taken map[*graph.Entity]bool) {
	next, taken = map[*graph.Entity]*graph.Entity{}, map[*graph.Entity]bool{}
	byInputs := func(e *graph.Entity, inputs map[string][]string) string {
		return strings.Join(slices.Sorted(slices.Values(inputs[e.URN])), "\x00")
	}
	byPlace := func(e *graph.Entity, _ map[string][]string) string {
		if position := e.Properties.Get(graph.KeyPosition); position != "" {
			return position + " " + strings.ToLower(e.Properties.Get(graph.KeyDataType))
		}
		return ""
	}
	for _, trait := range []func(*graph.Entity, map[string][]string) string{byInputs, byPlace} {
		group := func(columns []*graph.Entity, inputs map[string][]string) map[[2]string][]*graph.Entity {
			groups := map[[2]string][]*graph.Entity{}
			for _, e := range columns {
				if key := [2]string{tableOf(e.URN), trait(e, inputs)}; isColumn(e) && key[1] != "" && next[e] == nil && !taken[e] {
					groups[key] = append(groups[key], e)
				}
			}
			return groups
		}
		came := group(added, newInputs)
		for key, went := range group(removed, oldInputs) {
			if len(went) == 1 && len(came[key]) == 1 {
				next[went[0]], taken[came[key][0]] = came[key][0], true
			}
		}
	}
	return next, taken
}

func columnName(e *graph.Entity) string {
	_, name, _ := strings.Cut(e.URN, "#")
	return md.Code(cmp.Or(e.Name, name))
}
