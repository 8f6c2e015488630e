package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
)

func TestStatusOutlivesFilesThatSayNothingOfIt(t *testing.T) {
	w := newWorld(t)
	manifest := manifestOf(model("a"), model("b"))
	after := func(results string) { w.importFiles(files{"manifest.json": manifest, "run_results.json": results}) }

	after(resultsOf("build", 2, "model.shop.a error no such column", "model.shop.b success OK in 2s"))
	w.has(tableA, "status", "error", "status_message", "no such column")
	w.has(tableB, "status", "success", "status_message", "")
	w.unchangedBy(func() {
		after(resultsOf("generate", 3, "model.shop.a success"))
		after(resultsOf("compile", 3, "model.shop.a success"))
		w.importFiles(files{"manifest.json": manifest})
		after(resultsOf("run", 4, "model.shop.b success OK in 3s"))
		after(resultsOf("run", 1, "model.shop.a success", "model.shop.b error older"))
		after(resultsOf("run", 3, "model.shop.b error newer than the first, older than the last"))
	})
	times := func(urn string) []string {
		return []string{w.State(w.id(urn), "last_run"), w.State(w.id(urn), "last_success")}
	}
	wantList(t, "times of a", times(tableA), atHour(2), "")
	wantList(t, "times of b", times(tableB), atHour(4), atHour(4))

	after(resultsOf("retry", 5, "model.shop.a success", "model.shop.b skipped Skipped"))
	w.has(tableA, "status", "success", "status_message", "")
	w.has(tableB, "status", "skipped", "status_message", "")
	wantList(t, "times of a skipped node", times(tableB), atHour(5), atHour(4))
}

func TestFreshnessIsWordedTheSameWhileNothingChanges(t *testing.T) {
	const criteria = `{"warn_after":{"count":1,"period":"hour"},"error_after":{"count":2,"period":"day"}}`
	w := newWorld(t)
	manifest := manifestOf(node("source", "a", `"freshness":`+criteria))
	check := func(hour int, fields string) {
		w.importFiles(files{"manifest.json": manifest, "sources.json": artifact("sources/v3", atHour(hour),
			`"results":[{"unique_id":"source.shop.a","criteria":`+criteria+","+fields+"}]")})
	}
	const stale = `"status":"warn","max_loaded_at":"2026-01-01T01:00:00.5+01:00"`
	check(2, stale)
	w.has(tableA, "freshness", "warn", "freshness_message", "Stale: the latest row is from 2026-01-01T00:00:00Z (warn after 1 hour, error after 2 days)")
	w.unchangedBy(func() {
		check(3, stale)
		check(1, `"status":"pass","max_loaded_at":"2026-01-01T00:30:00Z"`)
		w.importFiles(files{"manifest.json": manifest})
	})
	wantList(t, "times", []string{w.State(w.id(tableA), "last_loaded"), w.State(w.id(tableA), "freshness_checked")}, atHour(0), atHour(3))

	check(4, `"status":"runtime error","error":"no such table"`)
	w.has(tableA, "freshness", "error", "freshness_message", "no such table")
	w.importFiles(files{"manifest.json": manifestOf(node("source", "a"))})
	w.has(tableA, "freshness", "", "freshness_message", "")
}

func TestUnchangedModelsKeepCompiledSQLAndColumns(t *testing.T) {
	w := newWorld(t)
	w.importFiles(files{"manifest.json": manifestOf(model("a", `"compiled_code":"select 1 z, 2 id"`)), "catalog.json": catalogOf("model.shop.a", "z", "id")})
	w.unchangedBy(func() { w.importFiles(files{"manifest.json": manifestOf(model("a"))}) })
	w.has(tableA, "compiled_sql", "select 1 z, 2 id")
	wantList(t, "columns", w.columns(tableA), "z", "id")

	w.importFiles(files{"manifest.json": manifestOf(model("a", `"raw_code":"select 2"`))})
	w.has(tableA, "compiled_sql", "")
	wantList(t, "columns of a changed model", w.columns(tableA))
}

func TestANodeIsFollowedBetweenSchemas(t *testing.T) {
	w := newWorld(t)
	in := func(schema string, others ...string) {
		w.importFiles(files{"manifest.json": manifestOf(append(others, model("a", `"schema":"`+schema+`"`))...)})
	}
	w.importFiles(files{"manifest.json": manifestOf(model("a")), "run_results.json": resultsOf("run", 1, "model.shop.a error broken")})
	in("dev")
	w.has(tableA, "relation", "db.dev.a", "status", "error")
	w.unchangedBy(func() { in("dev") })

	in("dev", node("source", "s", `"identifier":"a"`))
	if w.id(tableA) != w.id("source.shop.s") || w.id(tableA) == w.id("model.shop.a") {
		t.Errorf("a former URN was kept although another node has it: %+v", w.Entity(w.id("model.shop.a")))
	}
	for i := range 20 {
		in(fmt.Sprint("pr_", i))
	}
	w.has("table:postgres/db.pr_18.a", "relation", "db.pr_19.a")
	if aliases := w.Entity(w.id("model.shop.a")).Aliases; len(aliases) > 6 {
		t.Errorf("aliases grow without bound: %q", aliases)
	}
}

func TestDevelopmentSchemasMapToProduction(t *testing.T) {
	w := newWorld(t)
	w.options.Schemas = map[string]string{"DEV": "prod", "sandbox.dev": "db.prod"}
	w.importFiles(files{"manifest.json": manifestOf(model("a", `"schema":"dev"`), model("b", `"database":"sandbox","schema":"dev"`))})
	w.has(tableA, "relation", "db.prod.a")
	w.has(tableB, "relation", "db.prod.b")
}

func TestReplacingANamesakeIsWarnedOf(t *testing.T) {
	w := newWorld(t)
	warnings := func(names string) string {
		var models []string
		for name := range strings.FieldsSeq(names) {
			models = append(models, model(name))
		}
		return strings.Join(w.importFiles(files{"manifest.json": manifestOf(models...)}).Imports[0].Warnings, "\n")
	}
	if got := warnings("a b c d e") + warnings("a b c f g"); strings.Contains(got, "--origin") {
		t.Errorf("one project got the warnings %q", got)
	}
	if got := warnings("a x y z"); !strings.Contains(got, "4 of the 5 tables") || !strings.Contains(got, "--origin") {
		t.Errorf("got the warnings %q", got)
	}
}

func TestEmptyManifestBesideACatalogIsAnError(t *testing.T) {
	r, err := ingest.FS(t.Context(), files{"manifest.json": "", "catalog.json": catalogOf("model.shop.a", "id")}.fs(), "repo", ingest.Options{})
	must(t, err)
	if len(r.Imports) != 1 {
		t.Fatalf("got %+v", r)
	}
	wantError(t, r.Imports[0].Err, "manifest.json", "truncated")
}
