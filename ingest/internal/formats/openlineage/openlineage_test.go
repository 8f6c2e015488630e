package openlineage_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

func reading(datasets ...string) string { return `"inputs":[` + strings.Join(datasets, ",") + `]` }

func lineageFrom(table string) string {
	return `"columnLineage":{"fields":{"total":{"inputFields":[{"namespace":"postgres://db:5432","name":"shop.public.` + table + `","field":"amount"}]}}}`
}

const shopTable = "table:postgres/shop.public."

func TestPublicEvents(t *testing.T) {
	for set, want := range map[string]struct{ jobs, datasets, edges, columnEdges, skipped int }{
		"marquez-food-delivery": {13, 13, 27, 39, 0},
		// Of 14 edges, the second gather_apples no longer reads red.delicious.
		"marquez-apples": {5, 9, 13, 0, 0},
		// Jobs name 8 datasets, and a dataset event one more.
		"marquez-edge-events": {5, 9, 12, 0, 0},
		// 49 edges lead to columns, and 17 to tables.
		"hive-expected": {10, 21, 26, 66, 0},
		// 31 files name no job. The rest name 41 and a parent, and 55 datasets, of which some
		// are dropped or are one table, and 24 column edges, of which 3 lead from a column to itself.
		"spark-expected": {42, 52, 64, 21, 31},
	} {
		t.Run(set, func(t *testing.T) {
			w, dir := ingesttest.NewWorld(t), testkit.Shared(t, "data", "openlineage", set)
			r := w.ImportPath(dir)
			got := want
			got.jobs, got.datasets = len(w.URNsOf("job")), len(w.URNsOf("table"))+len(w.URNsOf("topic"))+len(w.URNsOf("dataset"))
			got.edges, got.columnEdges = w.CountLinks("job", "reads", "writes"), w.CountLinks("column", "feeds")
			got.skipped = len(slices.DeleteFunc(r.Skipped, func(s ingest.Skip) bool { return filepath.Ext(s.Path) != ".json" }))
			if got != want {
				t.Errorf("got %+v, want %+v; skipped %v", got, want, r.Skipped)
			}
			before := ingesttest.Everything(w.Graph)
			w.UnchangedBy(func() { w.ImportPath(dir) })
			if all := strings.Join(before, "\n"); !slices.Equal(before, ingesttest.Everything(w.Graph)) || strings.Contains(all, "food_delivery@") {
				t.Error("the second import changed a time, or a login was kept")
			}
		})
	}
}

func TestTheSpecificationsFacets(t *testing.T) {
	graphOf := func(name string) *ingesttest.World {
		text, err := os.ReadFile(testkit.Shared(t, "data", "openlineage", "spec-facet-examples", name))
		ingesttest.Must(t, err)
		w := ingesttest.NewWorld(t)
		w.Send(ingesttest.RunEvent(1, "COMPLETE", "j", "1", ingesttest.Writing(`{"namespace":"file","name":"/out","facets":`+string(text)+`}`)))
		return w
	}
	ingesttest.WantList(t, "columns", graphOf("SchemaDatasetFacet/1.json").ColumnNames("dataset:file:/out")[4:7], "phones", "addresses", "addresses.type")
	graphOf("SymlinksDatasetFacet/1.json").ID("table:spark/default.alter_table_test_new")
	graphOf("LifecycleStateChangeDatasetFacet/1.json").ID("dataset:file:/tmp/alter_test/alter_table_test")
	w := graphOf("ColumnLineageDatasetFacet/1.json")
	ingesttest.WantList(t, "a copy", w.LinksOf("table:snowflakeopenlineage/customers#name"), "feeds dataset:file:/out#name copied")
	ingesttest.WantList(t, "a join", w.LinksOf("table:snowflakeopenlineage/customers#id"), "feeds dataset:file:/out join")
	w = graphOf("ColumnLineageDatasetFacet/2.json")
	const people = "dataset:s3://test-bucket/iceberg_warehouse/some-database/people"
	ingesttest.WantList(t, "a sum and a filter", w.LinksOf(people+"#age"), "feeds dataset:file:/out filter", "feeds dataset:file:/out#agenextyear computed")
}

func TestEventsAndAManifestGiveEachTableOnce(t *testing.T) {
	dir := testkit.Shared(t, "data", "dbt", "openlineage-postgres-pair")
	var graphs [][]string
	manifest := filepath.Join(dir, "manifest.json")
	for _, order := range [][]string{{manifest, filepath.Join(dir, "result.json")}, {filepath.Join(dir, "result.json"), manifest}, {dir}} {
		w := ingesttest.NewWorld(t)
		for _, path := range order {
			w.ImportPath(path)
		}
		if tables := w.URNsOf("table"); len(tables) != 8 || len(w.URNsOf("job")) > 1 {
			t.Errorf("tables are %q and jobs %q; want 5 models, 3 seeds, and no job for a model", tables, w.URNsOf("job"))
		}
		if got := w.Assertions(w.ID("postgres://POSTGRES_HOST:1234/postgres.public.orders")); len(got) != 2 {
			t.Errorf("orders has %d sources, want 2", len(got))
		}
		graphs = append(graphs, w.URNsOf("table"))
	}
	ingesttest.WantList(t, "in the other order", graphs[1], graphs[0]...)
}

func TestAJobFollowsItsRuns(t *testing.T) {
	const job = "job:air/load"
	w := ingesttest.NewWorld(t)
	run := func(minute int, end, input string) {
		id := fmt.Sprint(minute)
		w.Send(ingesttest.RunEvent(minute, "START", "load", id, reading(ingesttest.PG(input)), ingesttest.Writing(ingesttest.PG("totals", lineageFrom(input)))))
		w.Send(ingesttest.RunEvent(minute+1, end, "load", id))
	}
	run(0, "COMPLETE", "orders")
	w.UnchangedBy(func() { run(2, "COMPLETE", "orders") })
	w.Has(job, "status", "success")

	run(4, "FAIL", "sales")
	w.Send(ingesttest.RunEvent(6, "START", "load", "6"))
	w.Has(job, "status", "failed", "status_message", "disk full; password=REDACTED")
	ingesttest.WantList(t, "after a failure", w.LinksOf(job), "reads "+shopTable+"orders", "reads "+shopTable+"sales", "writes "+shopTable+"totals")
	ingesttest.WantList(t, "times", []string{w.State(w.ID(job), "last_run"), w.State(w.ID(job), "last_success")}, "2026-01-05T00:05:00Z", "2026-01-05T00:03:00Z")

	run(8, "COMPLETE", "sales")
	w.Has(job, "status", "success", "status_message", "")
	ingesttest.WantList(t, "after a success", w.LinksOf(job), "reads "+shopTable+"sales", "writes "+shopTable+"totals")
	if w.Lookup(shopTable+"orders#amount") != graph.None || strings.Contains(fmt.Sprint(ingesttest.Everything(w.Graph)), "hunter") {
		t.Errorf("old lineage or a password remains: %q", ingesttest.Everything(w.Graph))
	}

	w.Remove("openlineage")
	run(0, "COMPLETE", "orders")
	ingesttest.WantList(t, "after removing the origin", w.LinksOf(job), "reads "+shopTable+"orders", "writes "+shopTable+"totals")
}

func TestRunsDoNotGrowTheState(t *testing.T) {
	w, sizes := ingesttest.NewWorld(t), map[int]int{}
	for i := range 200 {
		day := time.Date(2026, 1, 5, 0, 2*i, 0, 0, time.UTC).Format(time.RFC3339)
		start := ingesttest.RunEvent(2*i, "START", "load", fmt.Sprint(i), reading(fmt.Sprintf(`{"namespace":"s3://lake","name":"clicks/hour=%d/0.parquet"}`, i)), ingesttest.Writing(ingesttest.PG("clicks")))
		start = strings.Replace(start, `"name":"load"`, `"name":"load","facets":{"sql":{"query":"select 1 where at < '`+day+`'"}}`, 1)
		writes := ingest.Expand(w.Graph, ingesttest.BatchOf(t, "", w.Options, start, ingesttest.RunEvent(2*i+1, "COMPLETE", "load", fmt.Sprint(i))))
		w.Graph, sizes[i] = w.With(time.Time{}, writes...), len(fmt.Sprint(writes[0].States))
	}
	if w.Revision() != 1 || sizes[199] != sizes[99] {
		t.Errorf("%d revisions, and a run's state went from %d to %d bytes", w.Revision(), sizes[99], sizes[199])
	}
}

func TestDatasetsComeAndGo(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Send(ingesttest.RunEvent(0, "COMPLETE", "a", "1", ingesttest.Writing(ingesttest.PG("old", `"schema":{"fields":[{"name":"id"},{"name":"x"}]}`, `"documentation":{"description":"Old."}`), ingesttest.PG("tmp"))),
		ingesttest.RunEvent(1, "COMPLETE", "b", "2", reading(ingesttest.PG("old", `"schema":{"fields":[{"name":"id"}]}`, `"documentation":{"_deleted":true}`,
			`"dataQualityAssertions":{"assertions":[{"assertion":"unique","column":"ID","success":false}]}`, `"dataQualityMetrics":{"rowCount":7}`,
			`"ownership":{"owners":[{"name":"team:Data Platform"},{"name":"user:jdoe"}]}`))))
	ingesttest.WantList(t, "the writer's columns", w.ColumnNames("table:old"), "id", "x")
	ingesttest.WantList(t, "owners", w.LinksOf("table:old"), "owned_by person:jdoe", "owned_by team:data-platform")
	test := w.URNsOf("test")[0]
	w.Has(test, "status", "fail", "test_type", "unique")
	ingesttest.WantList(t, "the test", w.LinksOf(test), "tests "+shopTable+"old", "tests "+shopTable+"old#id")
	ingesttest.WantList(t, "description and rows", []string{w.Entity(w.ID("table:old")).Description, w.State(w.ID("table:old"), "rows")}, "", "7")

	w.Send(ingesttest.RunEvent(2, "COMPLETE", "c", "3", ingesttest.Writing(ingesttest.PG("tmp", `"lifecycleStateChange":{"lifecycleStateChange":"DROP"}`),
		ingesttest.PG("new", `"lifecycleStateChange":{"lifecycleStateChange":"RENAME","previousIdentifier":`+ingesttest.PG("old")+`}`))))
	ingesttest.WantList(t, "tables", w.URNsOf("table"), shopTable+"new")
	ingesttest.WantList(t, "the old name's reader", w.LinksOf("job:air/b"), "reads "+shopTable+"new")
	w.Send(ingesttest.RunEvent(3, "COMPLETE", "a", "4", ingesttest.Writing(ingesttest.PG("old"))))
	ingesttest.WantList(t, "once the old name is written again", w.URNsOf("table"), shopTable+"new", shopTable+"old")
}

func TestDatasetNames(t *testing.T) {
	for _, c := range [][3]string{
		{"postgresql://u:p%40ss@h:5432/shop?password=hunter", "public.Orders", "table:postgres/shop.public.Orders"},
		{"jdbc:sqlserver://h:1433;user=u;password=hunter@2", "Shop.dbo.Orders", "table:sqlserver/shop.dbo.orders"},
		{"oracle:thin:u/hunter@h:1521", "svc.hr.staff", "table:oracle/svc.hr.staff"},
		{"snowflake://org-acct", "DB.RAW.ORDERS", "table:snowflake/db.raw.orders"},
		{"bigquery", `example\\.com:p.d.t`, "table:bigquery/example%2Ecom:p.d.t"},
		{"arn:aws:glue:eu-west-1:1", "table/raw/orders", "table:glue/raw.orders"},
		{"kafka://broker:9092", "orders.v1", "topic:orders.v1"},
		{"abfss://box@acct.dfs.core.windows.net", "/a/2026-01-05/x.csv", "dataset:abfss://box@acct.dfs.core.windows.net/a/x.csv"},
		{"postgres://staging:5432", "shop.public.orders", "table:staging/shop.public.orders"},
		{"kafka://staging:9092", "orders", "topic:staging/orders"},
		{"warehouse", "public.orders", "table:redshift/dw.public.orders"},
	} {
		w := ingesttest.NewWorld(t)
		w.Options.Namespaces = map[string]string{"postgres://staging:*": "staging", "kafka://staging*": "staging", "Warehouse": "redshift://h/dw"}
		w.Send(ingesttest.RunEvent(0, "START", "j", "1", reading(`{"namespace":"`+c[0]+`","name":"`+c[1]+`"}`)))
		ingesttest.WantList(t, c[0], w.LinksOf("job:air/j"), "reads "+c[2])
		if all := fmt.Sprint(ingesttest.Everything(w.Graph)); strings.Contains(all, "hunter") {
			t.Errorf("the password is in %s", all)
		}
	}
}

func TestInstancesOfSQLServerStayApart(t *testing.T) {
	w := ingesttest.NewWorld(t)
	for i, space := range []string{"jdbc:sqlserver://h;instanceName=prod", `mssql://h\\prod`, "sqlserver://h/prod", "jdbc:sqlserver://h;user=u;instanceName=test"} {
		w.Send(ingesttest.RunEvent(i, "START", fmt.Sprint("j", i), "1", reading(`{"namespace":"`+space+`","name":"shop.dbo.orders"}`)))
	}
	for i, same := range []bool{true, true, true, false} {
		if got := w.LinksOf(fmt.Sprint("job:air/j", i)); slices.Equal(got, w.LinksOf("job:air/j0")) != same {
			t.Errorf("job %d reads %v, and the first %v", i, got, w.LinksOf("job:air/j0"))
		}
	}
}

func TestBadEventsAreNamedByLine(t *testing.T) {
	good := ingesttest.RunEvent(0, "START", "j", "1")
	for text, want := range map[string]string{
		good + good[:60]:                              "e.json:2: the JSON is incomplete",
		"[\n" + good + "," + good:                     "the JSON is incomplete",
		"[\n" + good + ",{\n\"a\": 1,\n}]":            "e.json:5: invalid JSON",
		"[" + good + "]\n[]":                          "want one array",
		good + `{"a":"` + strings.Repeat("x", 33<<20): "e.json:2: an event is over 32 MB",
	} {
		r, err := ingest.FS(t.Context(), ingesttest.Files{"e.json": text}.FS(), "repo", ingest.Options{})
		ingesttest.Must(t, err)
		ingesttest.WantError(t, r.Imports[0].Err, want)
	}
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{"e.json": good + "\n" + `{"job":{}}`})
	ingesttest.WantList(t, "warnings", r.Imports[0].Warnings, "line 3: the event has no job.name or dataset.name")
}

func drawEvent(t *rapid.T) string {
	datasets := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		if rapid.IntRange(0, 5).Draw(t, "path") == 0 {
			return `{"namespace":"file","name":"/w/a"` + rapid.SampledFrom([]string{"", `,"facets":{"symlinks":{"identifiers":[` + ingesttest.PG("a") + `]}}`}).Draw(t, "link") + `}`
		}
		return ingesttest.PG(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "table"), rapid.SliceOfN(rapid.SampledFrom([]string{
			`"schema":{"fields":[{"name":"id"}]}`, `"schema":{"fields":[{"name":"amount","type":"int"},{"name":"total"}]}`, `"schema":{"_deleted":true}`,
			lineageFrom("a"), lineageFrom("b"), `"ownership":{"owners":[{"name":"team:x"}]}`, `"ownership":{"owners":[{"name":"team:y"}]}`,
			`"lifecycleStateChange":{"lifecycleStateChange":"DROP"}`, `"lifecycleStateChange":{"lifecycleStateChange":"RENAME","previousIdentifier":` + ingesttest.PG("c") + `}`,
			`"dataQualityMetrics":{"rowCount":1}`, `"dataQualityMetrics":{"rowCount":2}`,
			`"dataQualityAssertions":{"assertions":[{"assertion":"unique","success":true}]}`, `"dataQualityAssertions":{"assertions":[{"assertion":"unique","success":false}]}`,
		}), 0, 2).Draw(t, "facets")...)
	}), 0, 2)
	return ingesttest.RunEvent(rapid.IntRange(0, 40).Draw(t, "minute"), rapid.SampledFrom([]string{"START", "RUNNING", "COMPLETE", "FAIL", "ABORT", ""}).Draw(t, "type"),
		rapid.SampledFrom([]string{"j", "j", "k"}).Draw(t, "job"), fmt.Sprint(rapid.IntRange(0, 30).Draw(t, "run")),
		reading(datasets.Draw(t, "inputs")...), ingesttest.Writing(datasets.Draw(t, "outputs")...))
}

func TestOrderAndRepetitionDoNotMatter(t *testing.T) {
	graphtest.Check(t, func(t *rapid.T) {
		fold := func(requests ...string) []string {
			g := graph.New(graph.Rules{})
			for _, text := range requests {
				events, err := ingest.ReadEvents(strings.NewReader(text), "body", ingest.Options{})
				if err != nil || len(events.Refused) > 0 {
					t.Fatal(err, events.Refused)
				}
				g = ingesttest.Stored(g, events.Import.Batch)
			}
			return ingesttest.Everything(g)
		}
		n := rapid.SampledFrom([]int{2, 4, 8, 16, 90}).Draw(t, "events") // 90 are more than a job remembers
		events := rapid.SliceOfN(rapid.Custom(drawEvent), n, n).Draw(t, "list")
		shuffled := rapid.Permutation(slices.Concat(events, events[:n/3])).Draw(t, "order")
		if diff := cmp.Diff(fold(strings.Join(events, "")), fold(shuffled...)); diff != "" {
			t.Fatalf("-as one file +one by one:\n%s", diff)
		}
	})
}

func TestTheGraphIsThatOfTheEventsThatRemain(t *testing.T) {
	dbt := strings.NewReplacer(`{"eventTime"`, `{"producer":"x/integration/dbt","eventTime"`)
	graphtest.Check(t, func(t *rapid.T) {
		pool := rapid.SliceOfN(rapid.Custom(drawEvent), 2, 60).Draw(t, "events")
		for i := range rapid.IntRange(0, 2).Draw(t, "of dbt") {
			pool[i] = dbt.Replace(pool[i])
		}
		g, logs := graph.New(graph.Rules{}), map[string][]string{}
		for range rapid.IntRange(1, 10).Draw(t, "steps") {
			origin := rapid.SampledFrom([]string{"", "a.json", "b.json", "c.json"}).Draw(t, "origin")
			if origin != "" && rapid.IntRange(0, 2).Draw(t, "delete") == 0 {
				g, logs[origin] = ingesttest.Stored(g, graph.Batch{Origin: origin}), nil
				continue
			}
			events := rapid.SliceOfN(rapid.SampledFrom(pool), 1, 40).Draw(t, "written")
			if g = ingesttest.Stored(g, ingesttest.BatchOf(t, origin, ingest.Options{}, events...)); origin == "" {
				events = append(events, logs[origin]...)
			}
			logs[origin] = events
		}
		want := graph.New(graph.Rules{})
		if all := slices.Concat(logs[""], logs["a.json"], logs["b.json"], logs["c.json"]); len(all) > 0 {
			want = ingesttest.Stored(want, ingesttest.BatchOf(t, "", ingest.Options{}, all...))
		}
		if diff := cmp.Diff(ingesttest.Everything(want), ingesttest.Everything(g)); diff != "" {
			t.Fatalf("-what remains, afresh +step by step:\n%s", diff)
		}
	})
}

func TestEventsThatGoGiveBackAnotherSourcesTime(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Graph = ingesttest.Stored(w.Graph, graph.Batch{
		Origin: "dbt:shop", Records: graph.Records{Entities: []graph.Entity{{URN: shopTable + "orders"}}},
		States: []graph.State{{URN: shopTable + "orders", Key: "last_run", Value: "2026-01-01T00:00:00Z"}},
	})
	event := strings.Replace(ingesttest.RunEvent(5, "COMPLETE", "orders", "1", ingesttest.Writing(ingesttest.PG("orders"))), "{", `{"producer":"x/integration/dbt",`, 1)
	w.ImportFiles(ingesttest.Files{"e.json": event})
	with := w.State(w.ID("table:orders"), "last_run")
	w.Remove("repo/e.json")
	ingesttest.WantList(t, "last run", []string{with, w.State(w.ID("table:orders"), "last_run")}, "2026-01-05T00:05:00Z", "2026-01-01T00:00:00Z")
}

func TestAFileOfEventsIsAnOrigin(t *testing.T) {
	w, event := ingesttest.NewWorld(t), ingesttest.RunEvent(0, "START", "j", "1")
	w.ImportFiles(ingesttest.Files{"e.json": event})
	ingesttest.WantList(t, "origins", ingest.Origins(w.Graph), "openlineage", "repo/e.json")
	for _, cut := range []string{"", event[:5]} {
		r, err := ingest.FS(t.Context(), ingesttest.Files{"e.json": cut}.FS(), "repo", ingest.Options{Graph: w.Graph})
		ingesttest.Must(t, err)
		ingesttest.WantError(t, r.Imports[0].Err, "e.json")
	}
	w.ImportFiles(ingesttest.Files{"e.json": `{"kind":"entity","urn":"job:other"}`})
	ingesttest.WantList(t, "once it holds records", w.URNsOf("job"), "job:other")
	w.ImportFiles(ingesttest.Files{"e.json": event})
	ingesttest.WantList(t, "and events again", w.URNsOf("job"), "job:air/j")
	w.Remove("openlineage")
	ingesttest.WantList(t, "origins after removing all events", ingest.Origins(w.Graph))
	w.ImportFiles(ingesttest.Files{"e.json": event})
	ingesttest.WantList(t, "imported afresh", w.URNsOf("job"), "job:air/j")
}

func FuzzEvents(f *testing.F) {
	f.Add(ingesttest.RunEvent(0, "FAIL", "j", "1", reading(ingesttest.PG("a", `"schema":{"fields":[{"name":"id"}]}`)), ingesttest.Writing(ingesttest.PG("b", lineageFrom("a")))))
	f.Add(`[{"eventTime":"2026-01-05 00:00:00","dataset":{"namespace":"file","name":"/a","facets":{"symlinks":{"identifiers":[{"name":"t"}]}}}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		events, err := ingest.ReadEvents(strings.NewReader(text), "body", ingest.Options{})
		if err != nil {
			return
		}
		g := graph.New(graph.Rules{})
		g = ingesttest.Stored(g, events.Import.Batch)
		if change, _ := g.Plan(ingest.Expand(g, events.Import.Batch)[0], time.Time{}); !change.Empty() {
			t.Errorf("the same events again gave %+v", change)
		}
	})
}
