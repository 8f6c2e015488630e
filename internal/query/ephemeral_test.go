package query

import (
	"fmt"
	"slices"
	"testing"

	"github.com/sextant/sextant/graph"
)

func TestColumnImpactLooksThroughEphemeralModels(t *testing.T) {
	var b graph.Batch
	for name, properties := range map[string]map[string]any{
		"raw": nil, "inlined": {"materialized": "ephemeral", "lineage_unknown": "it selects *"},
		"mart": {"column_lineage": "complete"}, "script": {"lineage_unknown": "it is a Python model"},
	} {
		table := "table:" + name
		b.Entities = append(b.Entities, graph.Entity{URN: table, Type: "table", Name: name, Properties: graph.NewProperties(properties)},
			graph.Entity{URN: table + "#a", Type: "column", Name: "a"})
		b.Edges = append(b.Edges, graph.Edge{Source: table, Target: table + "#a", Type: "contains"})
	}
	for _, e := range [][3]string{
		{"inlined", "depends_on", "raw"}, {"mart", "depends_on", "inlined"}, {"script", "depends_on", "inlined"},
		{"raw#a", "feeds", "inlined#a"}, {"raw#a", "feeds", "mart#a"},
	} {
		b.Edges = append(b.Edges, graph.Edge{Source: "table:" + e[0], Type: e[1], Target: "table:" + e[2]})
	}
	e := engine(t, b)
	for start, want := range map[string]string{
		"table:raw#a":     "[table:inlined false table:inlined#a false table:mart false table:mart#a false table:script true]",
		"table:inlined#a": "[table:mart true table:script true]",
	} {
		var got []string
		for _, a := range decode[struct {
			Affected []struct {
				URN     string
				Unknown string `json:"lineage_unknown"`
			}
		}](t, ask(t, e, "impact", map[string]any{"urn": start})).Affected {
			got = append(got, fmt.Sprint(a.URN, " ", a.Unknown != ""))
		}
		if slices.Sort(got); fmt.Sprint(got) != want {
			t.Errorf("%s affects %v, want %s", start, got, want)
		}
	}
}
