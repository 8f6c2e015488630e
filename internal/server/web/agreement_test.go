package web

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/change/check"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/testkit"
)

// randomSchema makes three tables and some views over them, each of which copies, computes, filters or stars.
// It returns the SQL without one column of a table, which may be "".
func randomSchema(seed uint64) (schema func(without string) string, columns []string) {
	random := rand.New(rand.NewPCG(seed, 1))
	type relation struct {
		name    string
		columns []string
	}
	var relations []relation
	for i := range 3 {
		r := relation{name: fmt.Sprint("t", i)}
		for j := range 3 {
			r.columns, columns = append(r.columns, fmt.Sprintf("c%d%d", i, j)), append(columns, fmt.Sprintf("t%d#c%d%d", i, i, j))
		}
		relations = append(relations, r)
	}
	var views strings.Builder
	for i := range 9 {
		from, view := relations[random.IntN(len(relations))], relation{name: fmt.Sprint("v", i)}
		pick := func() string { return from.columns[random.IntN(len(from.columns))] }
		list, where := "*", ""
		if view.columns = from.columns; random.IntN(4) > 0 {
			view.columns = []string{fmt.Sprint("a", i), fmt.Sprint("b", i)}
			list = fmt.Sprintf("%s AS a%d, %s + 1 AS b%d", pick(), i, pick(), i)
		}
		if random.IntN(3) == 0 {
			where = " WHERE " + pick() + " > 0"
		}
		fmt.Fprintf(&views, "CREATE VIEW %s AS SELECT %s FROM %s%s;\n", view.name, list, from.name, where)
		relations = append(relations, view)
	}
	return func(without string) string {
		var tables strings.Builder
		for _, r := range relations[:3] {
			kept := slices.DeleteFunc(slices.Clone(r.columns), func(c string) bool { return r.name+"#"+c == without })
			fmt.Fprintf(&tables, "CREATE TABLE %s (%s int);\n", r.name, strings.Join(kept, " int, "))
		}
		return tables.String() + views.String()
	}, columns
}

func TestEveryWayOfAskingAgreesOnWhatAChangeReaches(t *testing.T) {
	t.Parallel()
	compared := 0
	for seed := range uint64(12) {
		schema, columns := randomSchema(seed)
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{"schema.sql": schema("")})
		file := filepath.Join(dir, "schema.sql")
		boards := graph.Batch{Origin: "boards"}
		for i := range 9 {
			boards.Edges = append(boards.Edges, graph.Edge{Source: fmt.Sprint("dashboard:d", i), Type: graph.EdgeReads, Target: fmt.Sprint("table:v", i)})
		}
		space := open(t, must(ingest.Path(t.Context(), file, ingest.Options{})).Imports[0].Batch, boards)
		e, base, visitor := space.Engine, serve(t, space, Options{}), visit(t)
		reached := func(args map[string]any, keep func(query.Affected) bool) (urns []string) {
			args["depth"] = impact.MaxDepth
			answer, _, err := query.Read[query.Impact](t.Context(), e, args)
			for _, a := range must(answer, err).Affected {
				if keep == nil || keep(a) {
					urns = append(urns, a.URN)
				}
			}
			return slices.Sorted(slices.Values(urns))
		}
		for _, column := range columns {
			table, name, _ := strings.Cut(column, "#")
			fail := func(what string, got, want []string) {
				t.Errorf("seed %d, %s: %s\n got %v\nwant %v\n%s", seed, column, what, got, want, schema(""))
			}
			anyChange, ofTable := reached(map[string]any{"urn": column}, nil), reached(map[string]any{"urn": table}, nil)
			for _, change := range []string{"remove", "rename"} {
				one := reached(map[string]any{"urn": column, "change": change}, nil)
				if !includes(anyChange, one) || !includes(ofTable, one) {
					fail("any change misses what "+change+" reaches", anyChange, one)
				}
			}
			if removed := reached(map[string]any{"urn": table, "change": "remove"}, nil); !includes(ofTable, removed) {
				fail("any change misses what removing the table reaches", ofTable, removed)
			}

			var selected struct{ Entities []struct{ URN string } }
			steps := query.Questions[slices.IndexFunc(query.Questions, func(q query.Question) bool { return q.Tool == "query_graph" })]
			must(0, json.Unmarshal(must(json.Marshal(must(e.Ask(t.Context(), steps, map[string]any{"steps": `[{"start":"` + column + `"},{"follow":"downstream"}]`})))), &selected))
			var followed, shown []string
			for _, entity := range selected.Entities {
				followed = append(followed, entity.URN)
			}
			if slices.Sort(followed); !slices.Equal(followed, anyChange) {
				fail("query_graph differs", followed, anyChange)
			}

			page := visitor.want(base+"/entity/table:"+table+"?"+url.Values{"tab": {"impact"}, "column": {name}, "depth": {"100"}, "format": {"csv"}}.Encode(), nil, 200)
			for _, row := range must(csv.NewReader(strings.NewReader(page.body)).ReadAll())[1:] {
				shown = append(shown, row[0])
			}
			if slices.Sort(shown); !slices.Equal(shown, anyChange) {
				fail("the web page differs", shown, anyChange)
			}

			testkit.WriteFiles(t, dir, map[string]string{"schema.sql": schema(column)})
			g := must(space.Catalog.Graph(t.Context()))
			var proposal check.Proposal
			must(0, proposal.Read(t.Context(), file, ingest.Options{Graph: g}))
			var broken, checked []string
			for _, f := range must(check.Judge(t.Context(), g, &proposal)).Findings {
				for _, a := range f.Affected {
					if f.URN == "table:"+column && a.Reliance != impact.Mention {
						if checked = append(checked, a.URN); a.Reliance == impact.Direct {
							broken = append(broken, a.URN)
						}
					}
				}
			}
			direct := reached(map[string]any{"urn": column, "change": "remove"}, func(a query.Affected) bool { return a.Reliance == impact.Direct })
			if slices.Sort(broken); !includes(anyChange, checked) || !includes(direct, broken) || !includes(checked, direct) {
				fail("check differs", checked, direct)
			}
			compared += len(broken)
		}
	}
	if compared < 50 {
		t.Errorf("only %d broken readers were compared", compared)
	}
}

func includes(all, some []string) bool {
	return !slices.ContainsFunc(some, func(urn string) bool { return !slices.Contains(all, urn) })
}

func TestAnyChangeReachesWhatEachDoesInTheDemo(t *testing.T) {
	t.Parallel()
	space := demo(t)
	g := must(space.Catalog.Graph(t.Context()))
	for id := range g.All() {
		for _, depth := range []int{1, 3, impact.MaxDepth} {
			v, users := impact.View{Graph: g}, impact.Users(g, id)
			if g.Type(id) == graph.KindColumn {
				users = impact.ColumnUsers(g, id, nil)
			}
			all := v.AnyChange(id, graph.Downstream, depth, false)
			for _, reached := range v.OneChange(id, users, depth).Reached {
				if !slices.Contains(all.Reached, reached) {
					t.Errorf("within %d, only the removal of %s reaches %s", depth, g.Entity(id).URN, g.Entity(reached).URN)
				}
			}
		}
	}
}
