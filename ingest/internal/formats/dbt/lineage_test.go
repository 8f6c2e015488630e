package dbt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

// reference reads a columns.tsv: the URNs of the models to judge, and their edges.
func reference(w *ingesttest.World, path string) (judged, edges map[string]bool) {
	data, err := os.ReadFile(path)
	ingesttest.Must(w.T, err)
	judged, edges = map[string]bool{}, map[string]bool{}
	urn := func(id string) string { return w.Entity(w.ID(id)).URN }
	for line := range strings.Lines(string(data)) {
		if f := strings.Split(strings.TrimSpace(line), "\t"); f[0] == "# judged" {
			judged[urn(f[1])] = true
		} else if len(f) == 4 {
			edges[graph.ColumnURN(urn(f[0]), f[1])+" > "+graph.ColumnURN(urn(f[2]), f[3])] = true
		}
	}
	return judged, edges
}

// columnEdges returns the edges that lead to the columns of some tables.
func columnEdges(r ingest.Result, tables map[string]bool) map[string]bool {
	edges := map[string]bool{}
	for _, e := range r.Imports[0].Batch.Edges {
		if table, _, ok := strings.Cut(e.Target, "#"); ok && e.Type == "feeds" && tables[table] {
			edges[e.Source+" > "+e.Target] = true
		}
	}
	return edges
}

// share returns how much of a is in b, and logs some of the rest.
func share(t *testing.T, what string, a, b map[string]bool) float64 {
	var rest []string
	for edge := range a {
		if !b[edge] {
			rest = append(rest, edge)
		}
	}
	slices.Sort(rest)
	for _, edge := range rest[:min(len(rest), 5)] {
		t.Log(what, edge)
	}
	return 1 - float64(len(rest))/float64(len(a))
}

func TestColumnLineageMatchesTheReference(t *testing.T) {
	eachPublicProject(t, "columns.tsv", func(t *testing.T, w *ingesttest.World, dir, path string) {
		r := w.ImportPath(dir)
		judged, want := reference(w, path)
		got := columnEdges(r, judged)
		precision, recall := share(t, "extra", got, want), share(t, "missed", want, got)
		t.Logf("%d edges: precision %.4f, recall %.4f", len(want), precision, recall)
		if !(precision >= 0.995 && recall >= 0.995) {
			t.Error("want at least 0.995 of both")
		}
		for urn := range judged {
			w.Has(urn, "lineage_unknown", "", "column_lineage", "complete")
		}

		// Without the catalog less is known, and documented columns are taken to exist.
		manifest, err := os.ReadFile(filepath.Join(dir, "manifest.json"))
		ingesttest.Must(t, err)
		got = columnEdges(ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{"manifest.json": string(manifest)}), judged)
		precision, recall = share(t, "extra", got, want), share(t, "unknown", want, got)
		t.Logf("without catalog.json: precision %.4f, recall %.4f", precision, recall)
		if !(precision >= 0.96 && recall >= 0.8) {
			t.Error("want a precision of 0.96 and a recall of 0.8")
		}
	})
}

func compiled(name, sql string, more ...string) string {
	return ingesttest.Node("model", name, append(more, fmt.Sprintf(`"raw_code":%q,"compiled_code":%[1]q`, sql))...)
}

// feeds lists a result's lineage as "source > target properties", without the tables' common prefix.
func feeds(r ingest.Result) (edges []string) {
	for _, e := range r.Imports[0].Batch.Edges {
		if e.Type == "feeds" {
			line := fmt.Sprint(e.Source, " > ", e.Target, " ", e.Properties.Get("transform"), " ", e.Properties.Get("expression"))
			edges = append(edges, strings.TrimSpace(strings.ReplaceAll(line, "table:postgres/db.prod.", "")))
		}
	}
	slices.Sort(edges)
	return edges
}

func TestColumnsAreInferredWithoutACatalog(t *testing.T) {
	w := ingesttest.NewWorld(t)
	project := ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Node("source", "raw"),
		compiled("b", "select * from db.prod.raw", ingesttest.DependsOn("source.shop.raw")),
		compiled("a", "select id as k, cents / 100 as amount, at from prod.b where paid and at > (select max(at) from db.prod.a)", ingesttest.DependsOn("model.shop.b")),
		compiled("c", "select * from db.prod.a", ingesttest.DependsOn("model.shop.a")))}
	r := w.ImportFiles(project)
	ingesttest.WantList(t, "lineage", feeds(r),
		"a#amount > c#amount copied", "a#at > c#at copied", "a#k > c#k copied",
		"b#at > a#at copied", "b#cents > a#amount computed cents / 100", "b#id > a#k renamed", "b#paid > a filter",
		"raw#at > b#at copied", "raw#cents > b#cents copied", "raw#id > b#id copied", "raw#paid > b#paid copied")
	ingesttest.WantList(t, "a model's columns", w.ColumnNames("model.shop.c"), "k", "amount", "at")
	ingesttest.WantList(t, "a source's columns", w.ColumnNames("source.shop.raw"), "at", "cents", "id", "paid")
	w.Has(tableA, "column_lineage", "complete")
	w.Has(tableB, "lineage_unknown", "the columns of db.prod.raw are not known")
	w.UnchangedBy(func() { w.ImportFiles(project) })
}

func TestNewSQLOutranksAStaleCatalog(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(compiled("a", "select 1 as id, 2 as new", `"columns":{"old":{}}`),
			compiled("b", "select id, old from db.prod.a", ingesttest.DependsOn("model.shop.a")),
			ingesttest.Node("test", "t", `"column_name":"old","test_metadata":{"name":"unique"}`, ingesttest.DependsOn("model.shop.a"))),
		"catalog.json": ingesttest.CatalogOf("model.shop.a", "id", "old", "older"),
	})
	ingesttest.WantList(t, "columns", w.ColumnNames(tableA), "id", "old", "new")
	w.Has(tableA+"#old", "in_sql", "false")
	missing := `["` + tableA + `#old"]`
	w.Has(tableB, "missing_columns", missing, "lineage_unknown", "line 1 names the column old, which db.prod.a does not have")
	w.Has("test.shop.t", "missing_columns", missing)
}

func TestUnknownLineageHasItsReason(t *testing.T) {
	w := ingesttest.NewWorld(t)
	a, b := compiled("a", "select 1 as id"), compiled("b", "select id from db.prod.a", ingesttest.DependsOn("model.shop.a"))
	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(a, b, compiled("py", "import x", `"language":"python"`), compiled("bad", "select\n  a b c"))})
	w.Has("model.shop.py", "lineage_unknown", "it is a Python model")
	w.Has("model.shop.bad", "lineage_unknown", `its compiled SQL could not be read: line 2, column 7: found "c", wanted the end of the query`)

	// dbt parse leaves out the compiled SQL, here also in another schema.
	parsed := strings.NewReplacer("compiled_code", "unused", `"schema":"prod"`, `"schema":"dev"`).Replace(ingesttest.ManifestOf(a, b, compiled("bad", "select 2")))
	r := w.ImportFiles(ingesttest.Files{"manifest.json": parsed})
	ingesttest.WantList(t, "lineage", feeds(r), "table:postgres/db.dev.a#id > table:postgres/db.dev.b#id copied")
	if got := fmt.Sprint(r.Imports[0].Warnings); !strings.Contains(got, "unknown for 1 of the models") {
		t.Errorf("warned of %s", got)
	}
}

func TestTestsReadOnlyTheirColumns(t *testing.T) {
	w, onA := ingesttest.NewWorld(t), ingesttest.DependsOn("model.shop.a")
	r := w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(compiled("a", "select 1 x, 2 y, 3 z"),
		ingesttest.Node("test", "singular", `"compiled_code":"select * from db.prod.a where x < 0;"`, onA),
		ingesttest.Node("test", "generic", `"column_name":"y","test_metadata":{"name":"not_null"},"config":{"where":"z > 0"}`, onA),
		ingesttest.Node("test", "custom", `"column_name":"y","test_metadata":{"name":"is_even"}`, onA),
		ingesttest.Node("unit_test", "unit", `"model":"a","expect":{"rows":[{"z":3}]}`, onA))})
	for test, want := range map[string][]string{
		"singular": {"uses " + tableA + "#x"}, "generic": {"tests " + tableA + "#y", "uses " + tableA + "#z"}, "unit": {"tests " + tableA + "#z"},
	} {
		ingesttest.WantList(t, test, ingesttest.EdgesFrom(r, "test:shop."+test)[1:], want...)
		w.Has("test:shop."+test, "column_lineage", "complete")
	}
	w.Has("test:shop.custom", "column_lineage", "")
}

func TestViewsHaveColumnLineage(t *testing.T) {
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{"schema.sql": `\c db
SET search_path = prod;
CREATE TABLE a (id serial, cents int, paid bool);
CREATE VIEW b (k, amount) AS SELECT id, cents / 100 FROM a WHERE paid;`})
	ingesttest.WantList(t, "lineage", feeds(r), "a#cents > b#amount computed cents / 100", "a#id > b#k renamed", "a#paid > b filter")
	w.Has(tableB, "column_lineage", "complete")
}
