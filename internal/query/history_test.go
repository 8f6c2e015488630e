package query

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// edited returns a batch with replacements made in the JSON of its records.
func edited(t *testing.T, b graph.Batch, pairs ...string) graph.Batch {
	t.Helper()
	data, err := json.Marshal(b)
	if err != nil {
		t.Fatal(err)
	}
	var next graph.Batch
	if err := json.Unmarshal([]byte(strings.NewReplacer(pairs...).Replace(string(data))), &next); err != nil {
		t.Fatal(err)
	}
	return next
}

func TestHistoryAnswers(t *testing.T) {
	renamed := edited(t, shop(t), `payments#amount"`, `payments#cents"`, `"name":"amount"`, `"name":"cents"`, `"data_type":"text","position":4`, `"data_type":"int","position":4`)
	broken := edited(t, renamed, `where state = 'paid'","status":"success"`, `where state = 1","status":"error","status_message":"column \"amount\" does not exist"`,
		"Delete the later copy.", "Keep the later copy.", `"source_urn":"job:load_payments","target_urn":"team:payments"`, `"source_urn":"job:load_payments","target_urn":"team:analytics"`)
	tools := func(schema string) graph.Batch {
		return graph.Batch{Origin: "backend", Records: graph.Records{Entities: []graph.Entity{{URN: "tool:db:query", Properties: graph.Properties(`{"input_schema":` + schema + `}`)}}}}
	}
	golden(t, "testdata/history.txtar", engine(t, shop(t), renamed, broken,
		tools(`{"properties":{"sql":{},"limit":{}}}`), tools(`{"properties":{"query":{},"limit":{}},"required":["query"]}`)))
}

func TestHistoryOutlivesARevertedMove(t *testing.T) {
	in := func(schema, description string, aliases ...string) graph.Batch {
		return graph.Batch{Origin: "o", Records: graph.Records{Entities: []graph.Entity{
			{URN: "table:" + schema + ".t", Type: "table", Name: "t", Description: description, Aliases: aliases}}}}
	}
	e := engine(t, in("prod", "one"), in("dev", "one", "table:prod.t"), in("dev", "two", "table:prod.t"), in("prod", "one"))
	if got := ask(t, e, "what_changed", map[string]any{"urn": "t"}).Markdown(); !strings.Contains(got, "from `one` to `two`") || strings.Contains(got, "removed") {
		t.Errorf("got %s", got)
	}
}

func TestAnEntityThatAnotherOriginDescribesIsNotSaidToComeOrGo(t *testing.T) {
	from := func(origin string, urns ...string) graph.Batch {
		b := graph.Batch{Origin: origin}
		for _, urn := range urns {
			b.Entities = append(b.Entities, graph.Entity{URN: urn, Type: "table", Name: strings.TrimPrefix(urn, "table:")})
		}
		return b
	}
	e := engine(t, from("dbt", "table:a", "table:b"), from("copy", "table:a"), from("db", "table:b", "table:c", "table:d"), from("copy"), from("db", "table:d"))
	var got []string
	for _, c := range decode[struct{ Changes []map[string]any }](t, ask(t, e, "what_changed", map[string]any{})).Changes {
		got = append(got, fmt.Sprint(c["urn"], " ", c["kind"], ": ", c["change"]))
	}
	want := []string{
		"table:b removal: no longer described by `db`, though `dbt` describes it", "table:c removal: removed",
		"table:a other change: no longer described by `copy`, though `dbt` describes it",
		"table:b addition: now described by `db` too", "table:c addition: added", "table:d addition: added",
		"table:a addition: now described by `copy` too", "table:a addition: added", "table:b addition: added",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestADroppedColumnPointsToThePast(t *testing.T) {
	was, now := sketch("table:a#x feeds table:b#x\ntable:a#y feeds table:b#y\ntable:b depends_on table:a"), sketch("table:a#y feeds table:b#y\ntable:b depends_on table:a")
	was.Origin, now.Origin = "o", "o"
	_, err := engine(t, was, now).Ask(t.Context(), question("impact"), map[string]any{"urn": "table:a#x"})
	if err == nil || !strings.Contains(err.Error(), "as_of") {
		t.Errorf("got %v", err)
	}
}

func TestAsOfEqualsTheAnswerOfTheTime(t *testing.T) {
	for seed := range uint64(4) {
		r, e := rand.New(rand.NewPCG(seed, 7)), engine(t)
		name := func() string {
			return []string{"table:pg/db.s.t", "table:s.t", "job:j", "table:pg/db.s.t0#c"}[r.IntN(4)] + fmt.Sprint(r.IntN(3))
		}
		answers := func(asOf any) (all []string) {
			for _, urn := range []string{"table:pg/db.s.t0", "table:s.t1", "job:j2", "table:pg/db.s.t0#c1"} {
				for _, tool := range []string{"get_context", "impact"} {
					a, err := e.Ask(t.Context(), question(tool), map[string]any{"urn": urn, "as_of": asOf})
					if err != nil {
						all = append(all, err.(*Error).Code) //nolint:errorlint // any other error should panic
						continue
					}
					body, _ := json.Marshal(a)
					lines := slices.DeleteFunc(strings.Split(a.Markdown(), "\n"), func(line string) bool { return strings.HasPrefix(line, "As of") })
					all = append(all, string(body), strings.Join(lines, "\n"))
				}
			}
			return all
		}
		then := map[int64][]string{}
		for range 25 {
			b := graph.Batch{Origin: fmt.Sprint("o", r.IntN(3)), Partial: r.IntN(3) == 0}
			for range 1 + r.IntN(5) {
				b.Entities = append(b.Entities, graph.Entity{URN: name(), Description: fmt.Sprint("v", r.IntN(3))})
				b.Edges = append(b.Edges, graph.Edge{Source: name(), Target: name(), Type: []string{"feeds", "reads"}[r.IntN(2)]})
				b.Documents = append(b.Documents, graph.Document{Entity: name(), Title: fmt.Sprint(r.IntN(3))})
			}
			outcomes, err := e.catalog.Commit(t.Context(), ingest.Import{Batch: b})
			if err != nil {
				t.Fatal(err)
			}
			then[outcomes[0].Revision] = answers(nil)
		}
		for _, i := range r.Perm(len(then)) {
			if got := answers(i + 1); !slices.Equal(got, then[int64(i+1)]) {
				t.Fatalf("seed %d, revision %d:\ngot  %q\nwant %q", seed, i+1, got, then[int64(i+1)])
			}
		}
	}
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"90m": "2026-03-02T10:30:00Z", "7d": "2026-02-23T12:00:00Z", "2 Days ago": "2026-02-28T12:00:00Z", "yesterday": "2026-03-01T00:00:00Z",
		"2026-03-01": "2026-03-01T00:00:00Z", "2026-03-01 09:30 UTC": "2026-03-01T09:30:00Z", "2026-03-01t09:30:05 02:00": "2026-03-01T07:30:05Z",
		"01/03/2026": "", "soon": "",
	} {
		if got, ok := ParseTime(text, noon); ok != (want != "") || ok && got.UTC().Format(time.RFC3339) != want {
			t.Errorf("%s: got %v, %v; want %s", text, got, ok, want)
		}
	}
}
