package dbt_test

import (
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

const tableA, tableB = "table:postgres/db.prod.a", "table:postgres/db.prod.b"

func TestNodesThatAreOneTableAreOneRecord(t *testing.T) {
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(
			ingesttest.Node("seed", "a", `"original_file_path":"seeds\\a.csv","tags":["x"]`),
			ingesttest.Node("source", "raw", `"identifier":"A","relation_name":"db.prod.A","description":"Raw.","tags":["y"]`,
				`"columns":{"Id":{"description":"Key."},"gone":{}}`),
			ingesttest.Model("b", ingesttest.DependsOn("source.shop.raw", "seed.shop.a", "model.other.c"))),
		"catalog.json": ingesttest.CatalogOf("seed.shop.a", "ZIP", "ID"),
	})
	a := w.Entity(w.ID(tableA))
	ingesttest.WantList(t, "aliases", a.Aliases, "seed.shop.a", "seeds/a.csv", "source.shop.raw")
	ingesttest.WantList(t, "descriptions", []string{a.Description, w.Entity(w.ID("seeds/a.csv#id")).Description}, "Raw.", "Key.")
	w.Has(tableA, "resource_type", "seed", "tags", `["x","y"]`, "relation", "db.prod.a")
	ingesttest.WantList(t, "columns", w.ColumnNames(tableA), "ZIP", "Id", "gone")
	w.Has(tableA+"#gone", "in_warehouse", "false", "position", "")
	ingesttest.WantList(t, "edges", ingesttest.EdgesFrom(r, tableB), "depends_on model.other.c", "depends_on "+tableA)
}

func TestATestIsAttachedToItsTableAndColumn(t *testing.T) {
	const relationship = `"column_name":"b_id","test_metadata":{"name":"relationships","kwargs":{"field":"id","model":"{{ get_where_subquery(ref('a')) }}"}}`
	both := ingesttest.DependsOn("model.shop.b", "model.shop.a")
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a"), ingesttest.Model("b"),
		ingesttest.Node("test", "relationships_a_b_id__id__ref_b___with_many_more_arguments", relationship, both),
		ingesttest.Node("test", "totals_agree", `"raw_code":"select 1"`, both),
		ingesttest.Node("unit_test", "rounds", `"model":"b"`, both),
		ingesttest.Node("test", "rounds", ingesttest.DependsOn("model.shop.a")),
	)})
	ingesttest.WantList(t, "generic", ingesttest.EdgesFrom(r, "test:shop.relationships_a_b_id"),
		"depends_on "+tableB, "tests "+tableA, "tests "+tableA+"#b_id", "uses "+tableB+"#id")
	w.Has("test:shop.relationships_a_b_id", "test_type", "relationships", "column", "b_id")
	ingesttest.WantList(t, "singular", ingesttest.EdgesFrom(r, "test:shop.totals_agree"), "tests "+tableA, "tests "+tableB)
	unit := w.Entity(w.ID("unit_test.shop.rounds"))
	ingesttest.WantList(t, "unit", ingesttest.EdgesFrom(r, unit.URN), "depends_on "+tableA, "tests "+tableB)
	if unit.Type != "test" || w.ID("test.shop.rounds") == w.ID("unit_test.shop.rounds") {
		t.Errorf("a unit test that shares a data test's name became %+v", unit)
	}
}

func TestOwners(t *testing.T) {
	for declared, want := range map[string]string{
		`"group":"data_eng"`:                                     "team:data-eng",
		`"meta":{"owner":"Data Eng"}`:                            "team:data-eng",
		`"meta":{"owner":"plumbers@example.com"}`:                "team:data-eng",
		`"config":{"meta":{"owner":"Finance"}}`:                  "team:finance",
		`"meta":{"owners":["@on_call"]}`:                         "person:on-call",
		`"meta":{"owner":"@example/billing"}`:                    "team:billing",
		`"meta":{"owner":"team:Duty Officers"}`:                  "team:duty-officers",
		`"meta":{"owner":"analytics@example.com"}`:               "team:analytics",
		`"owner":{"name":"Duty Officer","email":"DO@a.example"}`: "person:do@a.example",
	} {
		w := ingesttest.NewWorld(t)
		r := w.ImportFiles(ingesttest.Files{"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", declared), ingesttest.Node("group", "data_eng", `"owner":{"email":["plumbers@example.com"]}`))})
		ingesttest.WantList(t, declared, ingesttest.EdgesFrom(r, tableA), "owned_by "+want)
		w.ID(want)
	}
}

func TestTheSemanticLayerKeepsItsColumns(t *testing.T) {
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a"),
			ingesttest.Node("semantic_model", "s", ingesttest.DependsOn("model.shop.a"), `"defaults":{"agg_time_dimension":"day"}`,
				`"entities":[{"name":"order","type":"primary","expr":"id"}],"dimensions":[{"name":"day"},{"name":"place","expr":"zip"}]`,
				`"measures":[{"name":"m","agg":"sum","expr":"case when id > 0 then amount else 'note' end"}]`),
			ingesttest.Node("metric", "total", ingesttest.DependsOn("semantic_model.shop.s"), `"type_params":{"measure":{"name":"m"}}`,
				`"filter":{"where_filters":[{"where_sql_template":"{{ Dimension('order__place') }} = 1"}]}`),
			ingesttest.Node("metric", "inline", ingesttest.DependsOn("semantic_model.shop.s"),
				`"type_params":{"expr":"note","metric_aggregation_params":{"semantic_model":"s","agg":"count"}}`),
			ingesttest.Node("metric", "buys", ingesttest.DependsOn("semantic_model.shop.s"), `"type":"conversion","type_params":{"conversion_type_params":`+
				`{"entity":"order","base_measure":{"name":"m"},"conversion_measure":{"name":"m"},"constant_properties":[{"base_property":"place"}]}}`),
			ingesttest.Node("metric", "old", ingesttest.DependsOn("model.shop.a"), `"calculation_method":"max","expression":"amount","timestamp":"day"`),
			ingesttest.Node("exposure", "board", ingesttest.DependsOn("model.shop.a"), `"type":"dashboard","meta":{"columns":["a.ZIP"]}`)),
		"catalog.json": ingesttest.CatalogOf("model.shop.a", "id", "day", "zip", "amount", "note"),
	})
	for urn, want := range map[string]string{
		"semantic_model:shop.s": "amount day id zip", "metric:shop.total": "amount day id zip", "metric:shop.buys": "amount day id zip",
		"metric:shop.inline": "day note", "metric:shop.old": "amount day", "dashboard:shop.board": "zip",
	} {
		ingesttest.WantList(t, urn, ingesttest.EdgesFrom(r, urn)[1:], strings.Split("uses "+tableA+"#"+strings.ReplaceAll(want, " ", ",uses "+tableA+"#"), ",")...)
	}
	w.Has("metric:shop.inline", "expression", "count(note)")
	w.Has("metric:shop.old", "expression", "max(amount)")
}

func TestSecretsReachNoRecord(t *testing.T) {
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(
			ingesttest.Model("a", `"meta":{"sync":{"api_key":"hunter2"}},"description":"From postgres://u:hunter2@db"`,
				`"compiled_code":"select * from postgres_scan('host=db password=hunter2', 'a')","columns":{"c":{"meta":{"token":"hunter2"}}}`),
			ingesttest.Node("exposure", "e", `"url":"https://bi.example.com/1?token=hunter2"`)),
		"run_results.json": resultsOf("run", 1, "model.shop.a error could not connect: user=u password=hunter2"),
	})
	for _, e := range r.Imports[0].Batch.Entities {
		if strings.Contains(e.Description+string(e.Properties), "hunter2") {
			t.Errorf("%+v", e)
		}
	}
}

func TestBadArtifactsAreRefusedWithFileAndLine(t *testing.T) {
	good := ingesttest.ManifestOf(ingesttest.Model("a"), ingesttest.Model("b"))
	for _, c := range []struct{ name, content, want string }{
		{"manifest.json", good[:len(good)-9], "manifest.json:4: the file is truncated"},
		{"manifest.json", good + "\n{}", "manifest.json:5: more follows"},
		{"manifest.json", strings.Replace(good, `"name":"b"`, "\n\n\"name\":b", 1), "manifest.json:6: invalid JSON"},
		{"manifest.json", strings.Replace(good, `"model.shop.b"`, "b", 1), "manifest.json:4: invalid JSON"},
		{"manifest.json", "", "manifest.json:1: the file is truncated"},
		{"manifest.json", strings.Replace(good, `"name":"a"`, `name:"a"`, 1), "manifest.json:3: invalid JSON"},
		{"manifest.json", strings.Replace(good, `"name":"b"`, `"name":[]`, 1), `manifest.json:4: "name" is a JSON array`},
		{"manifest.json", strings.Replace(good, "v12", "v4", 1), "v4 manifest, want v7"},
		{"manifest.json", `{"name":"a web app"}`, "not a dbt manifest"},
		{"manifest.json", ingesttest.Artifact("manifest/v12", "", `"nodes":{}`), "no nodes"},
		{"catalog.json", `{"metadata":`, "catalog.json:1: the file is truncated"},
		{"catalog.json", good, "want dbt's catalog file"},
		{"run_results.json", "{\n\"results\":[{", "run_results.json:2: the file is truncated"},
		{"sources.json", "[]", `sources.json:1: found "["`},
	} {
		f := ingesttest.Files{"dbt_project.yml": "", "target/manifest.json": good}
		f["target/"+c.name] = c.content
		r, err := ingest.FS(t.Context(), f.FS(), "repo", ingest.Options{})
		ingesttest.Must(t, err)
		ingesttest.WantError(t, r.Imports[0].Err, "repo/target/"+c.name, c.want)
	}
}

func TestAManifestIsKnownByItsContent(t *testing.T) {
	metadata, nodes, _ := strings.Cut(strings.TrimSuffix(ingesttest.ManifestOf(ingesttest.Model("a", `"description":"`+strings.Repeat("x", 10_000)+`"`))[1:], "}"), ",\n")
	for name, content := range map[string]string{
		"prod.json":     "{" + metadata + "," + nodes + "}",
		"sorted.json":   `{"child_map":{},` + nodes + "," + metadata + "}",
		"manifest.json": "{" + nodes + "," + metadata + "}",
	} {
		ingesttest.WantList(t, name, ingesttest.Origins(ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{name: content})), "dbt:shop")
	}
	record := `{"kind":"entity","urn":"a","properties":{"metadata":{"dbt_schema_version":"v12"}}}`
	ingesttest.WantList(t, "a record about dbt", ingesttest.Origins(ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{"a.jsonl": record})), "repo/a.jsonl")
}
