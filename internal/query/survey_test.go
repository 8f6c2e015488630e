package query

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

func TestAMendedSurveyIsAFreshOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	name := func() string { return fmt.Sprint("x:", random.IntN(12)) }
	g := must(engine(t, hub()).catalog.Graph(t.Context())) // which makes each change a small one
	var mended survey
	for round := range 300 {
		b := graph.Batch{Origin: pick("a", "b", "c")}
		for range random.IntN(4) {
			e := graph.Entity{URN: name(), Type: pick("table", "test", "column", "team"), Source: pick("dbt", "sql"),
				Properties: graph.Properties(pick("", `{"status":"error"}`, `{"status":"skipped"}`))}
			if random.IntN(5) == 0 {
				e.Aliases = []string{name()}
			}
			b.Entities = append(b.Entities, e)
			b.Edges = append(b.Edges, graph.Edge{Source: name(), Target: name(), Type: pick("tests", "tests", "feeds", "contains")})
		}
		g = g.With(noon, b)
		var fresh survey
		fresh.follow(g)
		if mended.follow(g); !reflect.DeepEqual(mended.classes, fresh.classes) {
			t.Fatalf("they differ in round %d, after %+v", round, b)
		}
	}
}

func TestTheOverviewFollowsWrites(t *testing.T) {
	e := engine(t, hub())
	before := must(e.Overview(t.Context()))
	must(e.catalog.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: "run", Records: graph.Records{
		Entities: []graph.Entity{{URN: "job:nightly", Type: "job", Source: "cron", Properties: `{"status":"failed"}`}}}}}))
	after := must(e.Overview(t.Context()))
	if after.Troubled != before.Troubled+1 || after.Sources["cron"] != 1 || after.Central[0].URN != "table:hub" {
		t.Errorf("%d were in trouble, and now the overview is %+v", before.Troubled, after)
	}
	if found := must(e.Search(t.Context(), map[string]any{"source": "CRON"})); found.Total != 1 || found.Hits[0].Condition != "FAILING" {
		t.Errorf("that source has %+v", found)
	}
}

func TestThePageCountsAVastImportWithoutReadingIt(t *testing.T) {
	e := engine(t, hub())
	h := must(show(t.Context(), e, questionOf("changes").Params, nil, func(c *call) (*History, error) { return c.pageOfHistory(10, 100) }))
	if h.Total != 1 || !strings.HasPrefix(h.Changes[0].Text, "imported ") || e.digests.size != 0 {
		t.Errorf("the history is %+v, and %d entries were read", h, e.digests.size)
	}
	if h = must(e.History(t.Context(), nil, 10)); h.Total < 600 {
		t.Errorf("an import of usual size gives %d changes", h.Total)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
