package dbt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestStatusOutlivesFilesThatSayNothingOfIt(t *testing.T) {
	w := ingesttest.NewWorld(t)
	manifest := ingesttest.ManifestOf(ingesttest.Model("a"), ingesttest.Model("b"))
	after := func(results string) {
		w.ImportFiles(ingesttest.Files{"manifest.json": manifest, "run_results.json": results})
	}

	after(resultsOf("build", 2, "model.shop.a error no such column", "model.shop.b success OK in 2s"))
	w.Has(tableA, "status", "error", "status_message", "no such column")
	w.Has(tableB, "status", "success", "status_message", "")
	w.UnchangedBy(func() {
		after(resultsOf("generate", 3, "model.shop.a success"))
		after(resultsOf("compile", 3, "model.shop.a success"))
		w.ImportFiles(ingesttest.Files{"manifest.json": manifest})
		after(resultsOf("run", 4, "model.shop.b success OK in 3s"))
		after(resultsOf("run", 1, "model.shop.a success", "model.shop.b error older"))
		after(resultsOf("run", 3, "model.shop.b error newer than the first, older than the last"))
	})
	times := func(urn string) []string {
		return []string{w.State(w.ID(urn), "last_run"), w.State(w.ID(urn), "last_success")}
	}
	ingesttest.WantList(t, "times of a", times(tableA), atHour(2), "")
	ingesttest.WantList(t, "times of b", times(tableB), atHour(4), atHour(4))

	after(resultsOf("retry", 5, "model.shop.a success", "model.shop.b skipped Skipped"))
	w.Has(tableA, "status", "success", "status_message", "")
	w.Has(tableB, "status", "skipped", "status_message", "")
	ingesttest.WantList(t, "times of a skipped node", times(tableB), atHour(5), atHour(4))
}

func TestFreshnessIsWordedTheSameWhileNothingChanges(t *testing.T) {
	const criteria = `{"warn_after":{"count":1,"period":"hour"},"error_after":{"count":2,"period":"day"}}`
	w := ingesttest.NewWorld(t)
	manifest := ingesttest.ManifestOf(ingesttest.Node("source", "a", `"freshness":`+criteria))
	check := func(hour int, fields string) {
		w.ImportFiles(ingesttest.Files{"manifest.json": manifest, "sources.json": ingesttest.Artifact("sources/v3", atHour(hour),
			`"results":[{"unique_id":"source.shop.a","criteria":`+criteria+","+fields+"}]")})
	}
	const stale = `"status":"warn","max_loaded_at":"2026-01-01T01:00:00.5+01:00"`
	check(2, stale)
	w.Has(tableA, "freshness", "warn", "freshness_message", "Stale: the latest row is from 2026-01-01T00:00:00Z (warn after 1 hour, error after 2 days)")
	w.UnchangedBy(func() {
		check(3, stale)
		check(1, `"status":"pass","max_loaded_at":"2026-01-01T00:30:00Z"`)
		w.ImportFiles(ingesttest.Files{"manifest.json": manifest})
	})
	ingesttest.WantList(t, "times", []string{w.State(w.ID(tableA), "last_loaded"), w.State(w.ID(tableA), "freshness_checked")}, atHour(0), atHour(3))

	check(4, `"status":"runtime error","error":"no such table"`)
	w.Has(tableA, "freshness", "error", "freshness_message", "no such table")
	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Node("source", "a"))})
	w.Has(tableA, "freshness", "", "freshness_message", "")
}

func TestUnchangedModelsKeepCompiledSQLAndColumns(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", `"compiled_code":"select 1 z, 2 id"`)), "catalog.json": ingesttest.CatalogOf("model.shop.a", "z", "id")})
	w.UnchangedBy(func() { w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a"))}) })
	w.Has(tableA, "compiled_sql", "select 1 z, 2 id")
	ingesttest.WantList(t, "columns", w.ColumnNames(tableA), "z", "id")

	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", `"raw_code":"select 2"`))})
	w.Has(tableA, "compiled_sql", "")
	ingesttest.WantList(t, "columns of a changed model", w.ColumnNames(tableA))
}

func TestANodeIsFollowedBetweenSchemas(t *testing.T) {
	w := ingesttest.NewWorld(t)
	in := func(schema string, others ...string) {
		w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(append(others, ingesttest.Model("a", `"schema":"`+schema+`"`))...)})
	}
	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a")), "run_results.json": resultsOf("run", 1, "model.shop.a error broken")})
	in("dev")
	w.Has(tableA, "relation", "db.dev.a", "status", "error")
	w.UnchangedBy(func() { in("dev") })

	in("dev", ingesttest.Node("source", "s", `"identifier":"a"`))
	if w.ID(tableA) != w.ID("source.shop.s") || w.ID(tableA) == w.ID("model.shop.a") {
		t.Errorf("a former URN was kept although another node has it: %+v", w.Entity(w.ID("model.shop.a")))
	}
	for i := range 20 {
		in(fmt.Sprint("pr_", i))
	}
	w.Has("table:postgres/db.pr_18.a", "relation", "db.pr_19.a")
	if aliases := w.Entity(w.ID("model.shop.a")).Aliases; len(aliases) > 6 {
		t.Errorf("aliases grow without bound: %q", aliases)
	}
}

func TestDevelopmentSchemasMapToProduction(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.Options.Schemas = map[string]string{"DEV": "prod", "sandbox.dev": "db.prod"}
	w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", `"schema":"dev"`), ingesttest.Model("b", `"database":"sandbox","schema":"dev"`))})
	w.Has(tableA, "relation", "db.prod.a")
	w.Has(tableB, "relation", "db.prod.b")
}

func TestReplacingANamesakeIsWarnedOf(t *testing.T) {
	w := ingesttest.NewWorld(t)
	warnings := func(names string) string {
		var models []string
		for name := range strings.FieldsSeq(names) {
			models = append(models, ingesttest.Model(name))
		}
		return strings.Join(w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(models...)}).Imports[0].Warnings, "\n")
	}
	if got := warnings("a b c d e") + warnings("a b c f g"); strings.Contains(got, "--origin") {
		t.Errorf("one project got the warnings %q", got)
	}
	if got := warnings("a x y z"); !strings.Contains(got, "4 of the 5 tables") || !strings.Contains(got, "--origin") {
		t.Errorf("got the warnings %q", got)
	}
}

func TestEmptyManifestBesideACatalogIsAnError(t *testing.T) {
	r, err := ingest.FS(t.Context(), ingesttest.Files{"manifest.json": "", "catalog.json": ingesttest.CatalogOf("model.shop.a", "id")}.FS(), "repo", ingest.Options{})
	ingesttest.Must(t, err)
	if len(r.Imports) != 1 {
		t.Fatalf("got %+v", r)
	}
	ingesttest.WantError(t, r.Imports[0].Err, "manifest.json", "truncated")
}
