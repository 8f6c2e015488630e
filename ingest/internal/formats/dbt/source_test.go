package dbt_test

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
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

func bakery(t testing.TB) ingesttest.Files {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "bakery.txtar"))
	ingesttest.Must(t, err)
	project := ingesttest.Files{}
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
	dir := project.Dir(t)
	fromSource := ingesttest.NewWorld(t).ImportPath(dir)
	ingesttest.Must(t, os.CopyFS(filepath.Join(dir, "dbt_packages", "kitchen"), os.DirFS(filepath.Join(dir, "kitchen")))) // as `dbt deps` would
	cmd := exec.Command(dbt, "compile", "--quiet", "--no-use-colors")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HOME="+t.TempDir())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	manifest, err := os.ReadFile(filepath.Join(dir, "target", "manifest.json"))
	ingesttest.Must(t, err)
	fromManifest := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{"target/manifest.json": string(manifest), "seeds/prices.csv": project["seeds/prices.csv"]})

	// Of a manifest, disabled models and the macros of packages are not read.
	onlyInSource := func(e graph.Entity) bool {
		return e.Properties.Get(graph.KeyDisabled) != "" || strings.HasPrefix(e.URN, "macro:kitchen.") ||
			strings.Contains(e.URN, "margins") // the test of a disabled model
	}
	want := dbtFacts(fromManifest, onlyInSource)
	for name, got := range map[string]ingest.Result{"the source": fromSource, "both": ingesttest.NewWorld(t).ImportPath(dir)} {
		if diff := cmp.Diff(want, dbtFacts(got, onlyInSource)); diff != "" || len(want) < 500 {
			t.Errorf("of %d facts, -manifest +%s:\n%s", len(want), name, diff)
		}
	}
}

func shopWith(more ingesttest.Files) ingesttest.Files {
	project := ingesttest.Files{
		"dbt_project.yml": "name: shop\nprofile: shop\n",
		"profiles.yml":    "shop: {target: dev, outputs: {dev: {type: postgres, dbname: db, schema: mine}, prod: {type: postgres, dbname: db, schema: prod}}}",
		"models/a.sql":    "select id, kind, amount from raw.events",
	}
	maps.Copy(project, more)
	return project
}

func sourcesOf(w *ingesttest.World, column string) (sources []string) {
	for _, facts := range w.Asserted("dbt:shop") {
		for _, e := range facts.Edges {
			if e.Type == graph.EdgeFeeds && w.Lookup(e.Target) == w.ID(column) {
				sources = append(sources, e.Source[strings.LastIndexAny(e.Source, "./")+1:])
			}
		}
	}
	slices.Sort(sources)
	return sources
}

func TestDbtUtilsNeedNotBeInstalled(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(shopWith(ingesttest.Files{
		"models/b.sql":       "select {{ dbt_utils.star(ref('a'), except=['KIND'], prefix='a_') }}, {{ dbt_utils.generate_surrogate_key(['id', 'kind']) }} as key from {{ ref('a') }}",
		"models/both.sql":    "{{ dbt_utils.union_relations([ref('a'), ref('b')], exclude=['a_amount']) }}",
		"models/long.sql":    "{{ dbt_utils.unpivot(ref('a'), exclude=['id'], remove=['kind']) }}",
		"models/wide.sql":    "select id, {{ dbt_utils.pivot('kind', ['x', 'y z'], then_value='amount', quote_identifiers=false) }} from {{ ref('a') }} {{ dbt_utils.group_by(1) }}",
		"models/one.sql":     "{{ dbt_utils.deduplicate(ref('a'), 'id', 'amount desc') }}",
		"models/dates.sql":   "{{ dbt_utils.date_spine('day', \"'2026-01-01'\", \"'\" ~ run_started_at.date() ~ \"'\") }}",
		"models/checked.yml": "models: [{name: a, columns: [{name: id, tests: [{dbt_expectations.expect_column_values_to_be_between: {row_condition: kind = 1}}]}]}]",
	}))
	ingesttest.WantList(t, "gaps", w.GapList())
	ingesttest.WantList(t, "star", w.ColumnNames("model.shop.b"), "a_id", "a_amount", "key")
	ingesttest.WantList(t, "key", sourcesOf(w, "model.shop.b#key"), "a#id", "a#kind")
	ingesttest.WantList(t, "union", w.ColumnNames("model.shop.both"), "_dbt_source_relation", "id", "kind", "amount", "a_id", "key")
	ingesttest.WantList(t, "unpivot", sourcesOf(w, "model.shop.long#value"), "a#amount")
	ingesttest.WantList(t, "pivot", sourcesOf(w, "model.shop.wide#y_z"), "a#amount", "a#kind")
	ingesttest.WantList(t, "deduplicate", w.ColumnNames("model.shop.one"), "id", "kind", "amount")
	ingesttest.WantList(t, "spine", w.ColumnNames("model.shop.dates"), "date_day")
}

func TestWhatOnlyAWarehouseKnowsIsAGapThatKeepsTheRest(t *testing.T) {
	t.Setenv("SHOP_COLUMN", "hunter2")
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(shopWith(ingesttest.Files{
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
	ingesttest.WantList(t, "gaps", w.GapList(),
		"column_lineage dbt_utils.get_column_values"+table+"wide [models/wide.sql:2]",
		"column_lineage other.only_recent"+table+"clause [models/clause.sql:3]",
		"column_lineage other.report"+table+"whole [models/whole.sql:1]",
		"column_lineage "+table+"loop [models/loop.sql:1]",
		"column_lineage "+table+"typo [models/typo.sql:2]",
		"column_lineage the environment variable SHOP_COLUMN"+table+"env [models/env.sql:1]",
		"statement  [models/bad.yml:2]")
	for _, name := range []string{"wide", "clause", "whole", "env", "loop", "typo", "time"} {
		ingesttest.WantList(t, name, ingesttest.EdgesFrom(r, table+name), "depends_on "+table+"a")
	}
	for _, name := range []string{"wide", "clause", "env"} {
		ingesttest.WantList(t, name, w.ColumnNames(table+name), "id")
		ingesttest.WantList(t, name, sourcesOf(w, table+name+"#id"), "a#id")
	}
	if strings.Contains(fmt.Sprint(r.Imports[0].Batch), "hunter2") {
		t.Error("the environment was read")
	}
}

func TestBothRunsOfAnIncrementalModelCount(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(shopWith(ingesttest.Files{"models/b.sql": "{{ config(materialized='incremental') }} select {{ 'amount' if is_incremental() else 'id' }} as n from {{ ref('a') }}"}))
	ingesttest.WantList(t, "inputs", sourcesOf(w, "model.shop.b#n"), "a#amount", "a#id")
}

func TestMacrosAndDisabledModelsHaveSites(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(bakery(t).Tree())
	w.Cites("macro:bakery.sums", "macros/units.sql:2")
	w.CitesBetween("model.bakery.flour_use", "macro:bakery.sums", "sql/marts/flour_use.sql:3")
	w.CitesBetween("macro:bakery.sums", "macro:bakery.grams", "macros/units.sql:4")
	w.CitesBetween("model.bakery.flour_use", "table:duckdb/bakery.outside.recalls", "sql/marts/flour_use.sql:4")
	w.CitesBetween("model.bakery.margins", "seed.bakery.prices", "sql/marts/costs/margins.sql:1")
	w.Has("model.bakery.margins", "disabled", "true")
	w.Has("model.kitchen.oven_use", "path", "kitchen/models/oven_use.sql")
	if w.Asserts("dbt:kitchen") {
		t.Error("a local package was also read by itself")
	}
}

func TestInstalledPackagesAreReadThoughGitIgnoresThem(t *testing.T) {
	tree := shopWith(ingesttest.Files{
		"models/b.sql":                         "select {{ tools.twice('id') }} as n from {{ ref('theirs') }}",
		"dbt_packages/tools/dbt_project.yml":   "name: tools",
		"dbt_packages/tools/macros/twice.sql":  "{% macro twice(c) %}2 * {{ c }}{% endmacro %}",
		"dbt_packages/tools/models/theirs.sql": "select 1 as id",
	}).Tree()
	tree.Files = slices.DeleteFunc(tree.Files, func(name string) bool { return strings.HasPrefix(name, "dbt_packages/") })
	w := ingesttest.NewWorld(t)
	w.ImportTree(tree)
	ingesttest.WantList(t, "inputs", sourcesOf(w, "model.shop.b#n"), "theirs#id")
}

func TestRefsCrossProjects(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"core/dbt_project.yml": "name: core", "core/models/a.sql": "select 1 as id",
		"shop/dbt_project.yml": "name: shop", "shop/models/a.sql": "select id as n\nfrom {{ ref('core', 'a') }}",
	}.Tree())
	w.CitesBetween("model.shop.a", "model.core.a", "shop/models/a.sql:2")
	w.CitesBetween("model.core.a#id", "model.shop.a#n", "shop/models/a.sql:1")
	ingesttest.WantList(t, "gaps", w.GapList())
}

func TestArtifactsAddToTheSourceInEitherOrder(t *testing.T) {
	const query = "select {{ run_query('x') }} from {{ ref('a') }}"
	source := ingesttest.Files{"dbt_project.yml": "name: shop", "models/a.sql": "select 1 as id", "models/b.sql": query, "models/new.sql": "select 2 as id"}
	artifacts := ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", `"raw_code":"select 1 as id","compiled_code":"select 1 as id"`),
			ingesttest.Model("b", fmt.Sprintf(`"raw_code":%q,"compiled_code":"select id from db.prod.a"`, query), ingesttest.DependsOn("model.shop.a"))),
		"catalog.json": ingesttest.CatalogOf("model.shop.a", "id"), "run_results.json": resultsOf("run", 1, "model.shop.a error"),
	}
	for _, order := range [][]ingesttest.Files{{source, artifacts, source}, {artifacts, source}} {
		w := ingesttest.NewWorld(t)
		for _, f := range order {
			w.ImportFiles(f)
		}
		w.Has("table:postgres/db.prod.a", "status", "error")
		w.Has("table:postgres/db.prod.a#id", "data_type", "text")
		w.Has("table:postgres/db.prod.new", "relation", "db.prod.new")
	}

	t.Setenv("DBT_TARGET_PATH", "build")
	for name, text := range artifacts {
		source["build/"+name] = text
	}
	w := ingesttest.NewWorld(t)
	w.ImportFiles(source)
	ingesttest.WantList(t, "with the manifest's SQL", sourcesOf(w, "model.shop.b#id"), "a#id")
	source["models/b.sql"] += " where true"
	w.ImportFiles(source)
	ingesttest.WantList(t, "after an edit", w.GapList(), "column_lineage run_querytable:postgres/db.prod.b [models/b.sql:1]")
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
			r, err := ingest.FS(t.Context(), project.FS(), folder, ingest.Options{})
			ingesttest.Must(t, err)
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
		r, _ := ingest.FS(t.Context(), changed.FS(), "repo", ingest.Options{})
		for _, imp := range r.Imports {
			if imp.Err != nil && strings.Contains(imp.Err.Error(), "a fault in Sextant") {
				t.Fatal(imp.Err)
			}
		}
	})
}

func TestAGapSaysWhenItsLineIsOfTheCompiledSQL(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"dbt_project.yml": "name: shop\n", "models/wide.sql": "{{ config(\n  materialized='table'\n) }}\nselect * from spread(1)"})
	const want = "the lineage of wide is incomplete: in its compiled SQL, the columns of spread(…) on line 2 are not known"
	if gaps := w.Gaps(); len(gaps) != 1 || gaps[0].Message != want {
		t.Errorf("the gaps are %+v, want one that says %s", gaps, want)
	}
}
