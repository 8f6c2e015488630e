package ingest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/testkit"
)

func bakery(t testing.TB) files {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "bakery.txtar"))
	must(t, err)
	project := files{}
	for _, f := range archive.Files {
		project[f.Name] = string(f.Data)
	}
	return project
}

// dbtFacts lists a project's records, other than those of some entities, and without the SQL that was compiled.
func dbtFacts(r ingest.Result, leftOut func(graph.Entity) bool) (facts []string) {
	b, gone := r.Imports[slices.IndexFunc(r.Imports, func(imp ingest.Import) bool { return imp.Format == "dbt" })].Batch, map[string]bool{}
	kept := func(urn string) bool { table, _, _ := strings.Cut(urn, "#"); return !gone[table] }
	for _, e := range b.Entities {
		if gone[e.URN] = leftOut(e); !kept(e.URN) {
			continue
		}
		facts = append(facts, fmt.Sprint(e.URN, " is ", e.Type, " ", e.Name, " ", e.Description))
		for _, alias := range e.Aliases {
			if !strings.Contains(alias, "/") {
				facts = append(facts, e.URN+" alias "+alias)
			}
		}
		for key, value := range e.Properties.All() {
			if key != graph.KeyCompiledSQL && (key != graph.KeyPath || e.Properties.Get("package") == "") {
				facts = append(facts, e.URN+" "+key+" "+value)
			}
		}
	}
	for _, e := range b.Edges {
		if kept(e.Source) && kept(e.Target) {
			facts = append(facts, e.Source+" "+e.Type+" "+e.Target+" "+e.Properties.Get(graph.KeyTransform))
		}
	}
	slices.Sort(facts)
	return facts
}

func TestSourceGivesTheGraphThatDbtCompileGives(t *testing.T) {
	dbt, project := testkit.Python(t, "dbt"), bakery(t)
	dir := project.dir(t)
	fromSource := newWorld(t).importPath(dir)
	must(t, os.CopyFS(filepath.Join(dir, "dbt_packages", "kitchen"), os.DirFS(filepath.Join(dir, "kitchen")))) // as `dbt deps` would
	cmd := exec.Command(dbt, "compile", "--quiet", "--no-use-colors")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	manifest, err := os.ReadFile(filepath.Join(dir, "target", "manifest.json"))
	must(t, err)
	fromManifest := newWorld(t).importFiles(files{"target/manifest.json": string(manifest), "seeds/prices.csv": project["seeds/prices.csv"]})

	// Of a manifest, disabled models and the macros of packages are not read.
	onlyInSource := func(e graph.Entity) bool {
		return e.Properties.Get(graph.KeyDisabled) != "" || strings.HasPrefix(e.URN, "macro:kitchen.") ||
			strings.Contains(e.URN, "margins") // the test of a disabled model
	}
	want := dbtFacts(fromManifest, onlyInSource)
	for name, got := range map[string]ingest.Result{"the source": fromSource, "both": newWorld(t).importPath(dir)} {
		if diff := cmp.Diff(want, dbtFacts(got, onlyInSource)); diff != "" || len(want) < 500 {
			t.Errorf("of %d facts, -manifest +%s:\n%s", len(want), name, diff)
		}
	}
}

func shopWith(more files) files {
	project := files{
		"dbt_project.yml": "name: shop\nprofile: shop\n",
		"profiles.yml":    "shop: {target: dev, outputs: {dev: {type: postgres, dbname: db, schema: mine}, prod: {type: postgres, dbname: db, schema: prod}}}",
		"models/a.sql":    "select id, kind, amount from raw.events",
	}
	maps.Copy(project, more)
	return project
}

func (w *world) feeds(column string) (sources []string) {
	for _, facts := range w.Asserted("dbt:shop") {
		for _, e := range facts.Edges {
			if e.Type == graph.EdgeFeeds && w.Lookup(e.Target) == w.id(column) {
				sources = append(sources, e.Source[strings.LastIndexAny(e.Source, "./")+1:])
			}
		}
	}
	slices.Sort(sources)
	return sources
}

func TestDbtUtilsNeedNotBeInstalled(t *testing.T) {
	w := newWorld(t)
	w.importFiles(shopWith(files{
		"models/b.sql":       "select {{ dbt_utils.star(ref('a'), except=['KIND'], prefix='a_') }}, {{ dbt_utils.generate_surrogate_key(['id', 'kind']) }} as key from {{ ref('a') }}",
		"models/both.sql":    "{{ dbt_utils.union_relations([ref('a'), ref('b')], exclude=['a_amount']) }}",
		"models/long.sql":    "{{ dbt_utils.unpivot(ref('a'), exclude=['id'], remove=['kind']) }}",
		"models/wide.sql":    "select id, {{ dbt_utils.pivot('kind', ['x', 'y z'], then_value='amount', quote_identifiers=false) }} from {{ ref('a') }} {{ dbt_utils.group_by(1) }}",
		"models/one.sql":     "{{ dbt_utils.deduplicate(ref('a'), 'id', 'amount desc') }}",
		"models/dates.sql":   "{{ dbt_utils.date_spine('day', \"'2026-01-01'\", \"'\" ~ run_started_at.date() ~ \"'\") }}",
		"models/checked.yml": "models: [{name: a, columns: [{name: id, tests: [{dbt_expectations.expect_column_values_to_be_between: {row_condition: kind = 1}}]}]}]",
	}))
	wantList(t, "gaps", w.gaps())
	wantList(t, "star", w.columns("model.shop.b"), "a_id", "a_amount", "key")
	wantList(t, "key", w.feeds("model.shop.b#key"), "a#id", "a#kind")
	wantList(t, "union", w.columns("model.shop.both"), "_dbt_source_relation", "id", "kind", "amount", "a_id", "key")
	wantList(t, "unpivot", w.feeds("model.shop.long#value"), "a#amount")
	wantList(t, "pivot", w.feeds("model.shop.wide#y_z"), "a#amount", "a#kind")
	wantList(t, "deduplicate", w.columns("model.shop.one"), "id", "kind", "amount")
	wantList(t, "spine", w.columns("model.shop.dates"), "date_day")
}

func TestWhatOnlyAWarehouseKnowsIsAGapThatKeepsTheRest(t *testing.T) {
	t.Setenv("SHOP_COLUMN", "hunter2")
	w := newWorld(t)
	r := w.importFiles(shopWith(files{
		"models/wide.sql":   "select id,\n{{ dbt_utils.pivot('kind', dbt_utils.get_column_values(ref('a'), 'kind')) }}\nfrom {{ ref('a') }}",
		"models/clause.sql": "select id from {{ ref('a') }} x\n\n{{ other.only_recent() }}",
		"models/whole.sql":  "{{ other.report(ref('a')) }}",
		"models/env.sql":    "select id, {{ env_var('SHOP_COLUMN') }} from {{ ref('a') }}",
		"models/loop.sql":   "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }} {{ ref('a') }}",
		"models/typo.sql":   "select 1 from {{ ref('a') }}\n{% if %}",
		"models/time.sql":   "select id from {{ ref('a') }} where id > {{ run_started_at.year }} and kind = '{{ run_query('x')[0] }}'",
		"models/bad.yml":    "models:\n- name: [",
	}))
	const table = "table:postgres/db.prod."
	wantList(t, "gaps", w.gaps(),
		"column_lineage dbt_utils.get_column_values"+table+"wide [models/wide.sql:2]",
		"column_lineage other.only_recent"+table+"clause [models/clause.sql:3]",
		"column_lineage other.report"+table+"whole [models/whole.sql:1]",
		"column_lineage "+table+"loop [models/loop.sql:1]",
		"column_lineage "+table+"typo [models/typo.sql:2]",
		"column_lineage the environment variable SHOP_COLUMN"+table+"env [models/env.sql:1]",
		"statement  [models/bad.yml:2]")
	for _, name := range []string{"wide", "clause", "whole", "env", "loop", "typo", "time"} {
		wantList(t, name, edgesFrom(r, table+name), "depends_on "+table+"a")
	}
	for _, name := range []string{"wide", "clause", "env"} {
		wantList(t, name, w.columns(table+name), "id")
		wantList(t, name, w.feeds(table+name+"#id"), "a#id")
	}
	if strings.Contains(fmt.Sprint(r.Imports[0].Batch), "hunter2") {
		t.Error("the environment was read")
	}
}

func TestBothRunsOfAnIncrementalModelCount(t *testing.T) {
	w := newWorld(t)
	w.importFiles(shopWith(files{"models/b.sql": "{{ config(materialized='incremental') }} select {{ 'amount' if is_incremental() else 'id' }} as n from {{ ref('a') }}"}))
	wantList(t, "inputs", w.feeds("model.shop.b#n"), "a#amount", "a#id")
}

func TestMacrosAndDisabledModelsHaveSites(t *testing.T) {
	w := newWorld(t)
	w.importTree(bakery(t).tree())
	w.at("macro:bakery.sums", "macros/units.sql:2")
	w.between("model.bakery.flour_use", "macro:bakery.sums", "sql/marts/flour_use.sql:3")
	w.between("macro:bakery.sums", "macro:bakery.grams", "macros/units.sql:4")
	w.between("model.bakery.flour_use", "table:duckdb/bakery.outside.recalls", "sql/marts/flour_use.sql:4")
	w.between("model.bakery.margins", "seed.bakery.prices", "sql/marts/costs/margins.sql:1")
	w.has("model.bakery.margins", "disabled", "true")
	w.has("model.kitchen.oven_use", "path", "kitchen/models/oven_use.sql")
	if w.Asserts("dbt:kitchen") {
		t.Error("a local package was also read by itself")
	}
}

func TestInstalledPackagesAreReadThoughGitIgnoresThem(t *testing.T) {
	tree := shopWith(files{
		"models/b.sql":                         "select {{ tools.twice('id') }} as n from {{ ref('theirs') }}",
		"dbt_packages/tools/dbt_project.yml":   "name: tools",
		"dbt_packages/tools/macros/twice.sql":  "{% macro twice(c) %}2 * {{ c }}{% endmacro %}",
		"dbt_packages/tools/models/theirs.sql": "select 1 as id",
	}).tree()
	tree.Files = slices.DeleteFunc(tree.Files, func(name string) bool { return strings.HasPrefix(name, "dbt_packages/") })
	w := newWorld(t)
	w.importTree(tree)
	wantList(t, "inputs", w.feeds("model.shop.b#n"), "theirs#id")
}

func TestRefsCrossProjects(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{
		"core/dbt_project.yml": "name: core", "core/models/a.sql": "select 1 as id",
		"shop/dbt_project.yml": "name: shop", "shop/models/a.sql": "select id as n\nfrom {{ ref('core', 'a') }}",
	}.tree())
	w.between("model.shop.a", "model.core.a", "shop/models/a.sql:2")
	w.between("model.core.a#id", "model.shop.a#n", "shop/models/a.sql:1")
	wantList(t, "gaps", w.gaps())
}

func TestArtifactsAddToTheSourceInEitherOrder(t *testing.T) {
	const query = "select {{ run_query('x') }} from {{ ref('a') }}"
	source := files{"dbt_project.yml": "name: shop", "models/a.sql": "select 1 as id", "models/b.sql": query, "models/new.sql": "select 2 as id"}
	artifacts := files{
		"manifest.json": manifestOf(model("a", `"raw_code":"select 1 as id","compiled_code":"select 1 as id"`),
			model("b", fmt.Sprintf(`"raw_code":%q,"compiled_code":"select id from db.prod.a"`, query), dependsOn("model.shop.a"))),
		"catalog.json": catalogOf("model.shop.a", "id"), "run_results.json": resultsOf("run", 1, "model.shop.a error"),
	}
	for _, order := range [][]files{{source, artifacts, source}, {artifacts, source}} {
		w := newWorld(t)
		for _, f := range order {
			w.importFiles(f)
		}
		w.has("table:postgres/db.prod.a", "status", "error")
		w.has("table:postgres/db.prod.a#id", "data_type", "text")
		w.has("table:postgres/db.prod.new", "relation", "db.prod.new")
	}

	t.Setenv("DBT_TARGET_PATH", "build")
	for name, text := range artifacts {
		source["build/"+name] = text
	}
	w := newWorld(t)
	w.importFiles(source)
	wantList(t, "with the manifest's SQL", w.feeds("model.shop.b#id"), "a#id")
	source["models/b.sql"] += " where true"
	w.importFiles(source)
	wantList(t, "after an edit", w.gaps(), "column_lineage run_querytable:postgres/db.prod.b [models/b.sql:1]")
}

func TestWhatIsKeptBetweenReadingsChangesNothing(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), bakery(t)
	names, none := slices.Sorted(maps.Keys(all)), func(graph.Entity) bool { return false }
	for i := range 20 {
		project, name := maps.Clone(all), names[random.IntN(len(names))]
		if !strings.HasSuffix(name, "dbt_project.yml") {
			project[name] = strings.Replace(project[name], []string{"loaf", "rye", "id", "price"}[random.IntN(4)], "other", 1)
		}
		read := func(folder string) []string {
			r, err := ingest.FS(t.Context(), project.fs(), folder, ingest.Options{})
			must(t, err)
			return dbtFacts(r, none)
		}
		if diff := cmp.Diff(read(fmt.Sprint("new", i)), read("known")); diff != "" {
			t.Fatalf("after an edit to %s:\n%s", name, diff)
		}
	}
}

func FuzzDbtSource(f *testing.F) {
	project := bakery(f)
	names := slices.Sorted(maps.Keys(project))
	for i, name := range names {
		f.Add(uint8(i), project[name])
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		changed := maps.Clone(project)
		changed[names[int(which)%len(names)]] = text
		r, _ := ingest.FS(t.Context(), changed.fs(), "repo", ingest.Options{})
		for _, imp := range r.Imports {
			if imp.Err != nil && strings.Contains(imp.Err.Error(), "a fault in Sextant") {
				t.Fatal(imp.Err)
			}
		}
	})
}

func TestAGapSaysWhenItsLineIsOfTheCompiledSQL(t *testing.T) {
	w := newWorld(t)
	w.importFiles(files{"dbt_project.yml": "name: shop\n", "models/wide.sql": "{{ config(\n  materialized='table'\n) }}\nselect * from spread(1)"})
	const want = "the lineage of wide is incomplete: in its compiled SQL, the columns of spread(…) on line 2 are not known"
	if gaps := w.Gaps(); len(gaps) != 1 || gaps[0].Message != want {
		t.Errorf("the gaps are %+v, want one that says %s", gaps, want)
	}
}
