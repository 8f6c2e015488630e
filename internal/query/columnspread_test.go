package query

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

// sketch builds a graph from lines of "source type target". Tables have complete lineage.
func sketch(lines string) (b graph.Batch) {
	seen := map[string]bool{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		f := strings.Fields(line)
		b.Edges = append(b.Edges, graph.Edge{Source: f[0], Type: f[1], Target: f[2]})
		for _, urn := range []string{f[0], f[2]} {
			if seen[urn] {
				continue
			}
			seen[urn] = true
			e := graph.Entity{URN: urn}
			e.Type, e.Name, _ = strings.Cut(urn, ":")
			if table, column, ok := strings.Cut(urn, "#"); ok {
				e.Type, e.Name = "column", column
				b.Edges = append(b.Edges, graph.Edge{Source: table, Type: "contains", Target: urn})
			} else if e.Type == "table" {
				e.Properties = `{"column_lineage":"complete"}`
			}
			b.Entities = append(b.Entities, e)
		}
	}
	return b
}

const visits = `
	table:mid depends_on table:raw
	table:visits depends_on table:mid
	table:raw#user feeds table:mid#user
	table:mid#user feeds table:visits#user
	table:raw#bot feeds table:mid#bot
	table:mid#bot feeds table:visits#user
	table:raw#bot feeds table:mid
	table:raw#day feeds table:visits#user
	table:raw#day feeds table:mid
	semantic_model:s depends_on table:visits
	semantic_model:s uses table:visits#user
	semantic_model:s uses table:visits#seconds
	metric:users depends_on semantic_model:s
	metric:users uses table:visits#user
	metric:duration depends_on semantic_model:s
	metric:duration uses table:visits#seconds
	metric:opaque depends_on semantic_model:s
	dashboard:d depends_on metric:users`

func TestColumnImpactTellsTracedFromPossible(t *testing.T) {
	e := engine(t, sketch(visits))
	for start, want := range map[string]string{
		// A metric's own edges decide; one that has none is possible.
		"table:visits#user":    "dashboard:d metric:opaque? metric:users semantic_model:s",
		"table:visits#seconds": "metric:duration metric:opaque? semantic_model:s",
		// A filter reaches every metric, also when a column got to the semantic model first.
		"table:raw#bot": "dashboard:d metric:duration? metric:opaque? metric:users semantic_model:s table:mid table:mid#bot table:visits#user table:visits?",
		"table:raw#day": "dashboard:d metric:duration? metric:opaque? metric:users semantic_model:s table:mid table:visits#user table:visits?",
	} {
		var got []string
		for _, a := range decode[struct {
			Affected []struct {
				URN      string
				Possible bool
			}
		}](t, ask(t, e, "impact", map[string]any{"urn": start, "depth": 100})).Affected {
			got = append(got, a.URN+map[bool]string{true: "?"}[a.Possible])
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s affects\n%v, want\n%s", start, got, want)
		}
	}
}

func TestFollowReachesWhatImpactDoes(t *testing.T) {
	for _, b := range []graph.Batch{sketch(visits), shop(t)} {
		e := engine(t, b)
		type list []struct{ URN string }
		urns := func(l list) (all []string) {
			for _, e := range l {
				all = append(all, e.URN)
			}
			return slices.Sorted(slices.Values(all))
		}
		for _, start := range b.Entities {
			for _, way := range []string{"downstream", "upstream"} {
				want := urns(decode[struct{ Affected list }](t, ask(t, e, "impact", map[string]any{"urn": start.URN, "direction": way, "depth": 100})).Affected)
				got := urns(decode[struct{ Entities list }](t, ask(t, e, "query_graph", map[string]any{"steps": `[{"start":"` + start.URN + `"},{"follow":"` + way + `"}]`})).Entities)
				if !slices.Equal(got, want) {
					t.Errorf("%s of %s: follow gives %v, impact %v", way, start.URN, got, want)
				}
			}
		}
	}
}

func TestAMetricComesFromItsOwnColumns(t *testing.T) {
	got := ask(t, engine(t, sketch(visits)), "impact", map[string]any{"urn": "metric:users", "direction": "upstream", "types": "column"}).Markdown()
	if !strings.Contains(got, "visits#user") || strings.Contains(got, "visits#seconds") {
		t.Errorf("got %s", got)
	}
}

func TestAPathIsTracedIfItCanBe(t *testing.T) {
	b := sketch("table:b depends_on table:a\ntable:a#x feeds table:b#x")
	b.Entities[0].Properties = `{"lineage_unknown":"another column is in doubt"}`
	got := ask(t, engine(t, b), "impact", map[string]any{"urn": "table:a#x", "to": "table:b"}).Markdown()
	if !strings.Contains(got, "`table:a#x` feeds `table:b#x`") {
		t.Errorf("got %s", got)
	}
}
