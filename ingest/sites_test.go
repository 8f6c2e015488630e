package ingest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestSQLSaysWhereEachFactIsWritten(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"db/1_init.sql": "-- the start\nCREATE TABLE users (id int primary key);\nCREATE TABLE orders (\n  id int,\n  total int,\n  user_id int\n    REFERENCES users\n);\n" +
			"INSERT INTO orders SELECT * FROM old_orders;\nCREATE FUNCTION gone() RETURNS int AS $$ SELECT 1 $$;\n",
		"db/2_more.sql": "ALTER TABLE orders ADD COLUMN note text;\nALTER TABLE orders\n  ALTER COLUMN total TYPE numeric;\nDROP FUNCTION gone;\n" +
			"CREATE VIEW big AS\nSELECT -- not from users\n  o.id,\n  o.total * 2 AS doubled\nFROM orders o\nJOIN users u ON u.id = o.user_id;\n" +
			"CREATE OR REPLACE FUNCTION revenue() RETURNS numeric AS $$ SELECT sum(total) FROM orders $$;\n",
		"views.sql": "CREATE VIEW everything AS SELECT * FROM elsewhere;\nFROBNICATE orders;\nINSERT INTO log SELECT id FROM orders;\nINSERT INTO log VALUES (1);\n",
	}.Tree())
	w.Cites("table:orders", "db/1_init.sql:3")
	w.Cites("table:orders#id", "db/1_init.sql:4")
	w.Cites("table:orders#total", "db/2_more.sql:3")
	w.Cites("table:orders#note", "db/2_more.sql:1")
	w.Cites("table:big#doubled", "db/2_more.sql:8")
	w.CitesBetween("table:orders", "table:users", "db/1_init.sql:7")
	w.CitesBetween("table:big", "table:users", "db/2_more.sql:10")
	w.CitesBetween("table:orders#total", "table:big#doubled", "db/2_more.sql:8")
	ingesttest.WantList(t, "gaps", w.GapList(),
		"column_lineage table:everything [views.sql:1]", "statement  [views.sql:2]")
	w.CitesBetween("function:revenue", "table:orders#total", "db/2_more.sql:11")
}

func TestAQueryThatWouldFailIsMarked(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{"a.sql": "CREATE TABLE t (a int); CREATE VIEW lacks AS SELECT b FROM t; CREATE VIEW uneven AS SELECT a FROM t UNION SELECT a, a FROM t;" +
		"CREATE VIEW unsure AS SELECT * FROM other;"}.Tree())
	w.Has("table:lacks", "sql_fails", "true")
	w.Has("table:uneven", "sql_fails", "true")
	w.Has("table:unsure", "sql_fails", "")
}

func compiledProject() ingesttest.Files {
	return ingesttest.Files{
		"dbt_project.yml":    "name: shop\n",
		"models/a.sql":       "select 1 as id\r\n",
		"models/b.sql":       "{# it's from ref('a') #}\nselect\n  id as key\nfrom {{ ref('a') }}\n",
		"models/sources.yml": "sources:\n- name: other\n  tables:\n  - name: events\n- name: raw\n  tables:\n  - name: events\n    columns:\n    - name: id\n",
		"target/manifest.json": ingesttest.ManifestOf(
			ingesttest.Model("a", `"raw_code":"select 1 as id","compiled_code":"select 1 as id"`),
			ingesttest.Model("b", `"raw_code":"{# it's from ref('a') #}\nselect\n  id as key\nfrom {{ ref('a') }}",`+
				`"compiled_code":"select id as key from a","depends_on":{"nodes":["model.shop.a"]}`),
			`"source.shop.raw.events":{"resource_type":"source","package_name":"shop","source_name":"raw","name":"events","schema":"raw",`+
				`"original_file_path":"models/sources.yml","columns":{"id":{"name":"id"}}}`),
	}
}

func TestDBTPointsIntoTheProjectsOwnFiles(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(compiledProject().Tree())
	w.Cites("model.shop.b", "models/b.sql:1")
	w.Cites("model.shop.b#key", "models/b.sql:3")
	w.Cites("source.shop.raw.events", "models/sources.yml:7")
	w.Cites("source.shop.raw.events#id", "models/sources.yml:9")
	w.CitesBetween("model.shop.b", "model.shop.a", "models/b.sql:4")
	w.CitesBetween("model.shop.a#id", "model.shop.b#key", "models/b.sql:3")
	ingesttest.WantList(t, "gaps", w.GapList())
}

func TestAnOlderManifestIsWarnedOf(t *testing.T) {
	at := func(time string) ingesttest.Files {
		return ingesttest.Files{"manifest.json": strings.Replace(ingesttest.ManifestOf(ingesttest.Model("a", "")), `"project_name"`, `"generated_at":"`+time+`","project_name"`, 1)}
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(at("2026-12-01T00:00:00Z").Tree())
	warnings := w.ImportTree(at("2026-01-01T00:00:00Z").Tree()).Imports[0].Warnings
	if !slices.ContainsFunc(warnings, func(text string) bool { return strings.Contains(text, "replaces one of 2026-12-01") }) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestOtherReadersSayWhereEachFactIsWritten(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"openapi.yaml": "openapi: 3.0.0\ninfo: {title: Shop}\npaths:\n  /carts:\n    get:\n      operationId: listCarts\n      requestBody: {$ref: absent.yaml}\n" +
			"components:\n  schemas:\n    Cart:\n      type: object\n",
		"catalog-info.yaml":         "# ours\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: checkout}\nspec:\n  dependsOn:\n  - payments\n",
		"things.yaml":               "entities:\n- urn: dashboard:sales\n  reads: nowhere\n",
		"more.jsonl":                "\n" + `{"kind":"entity","urn":"job:load"}` + "\n" + `{"kind":"edge","source_urn":"job:load","target_urn":"dashboard:sales","type":"feeds"}`,
		".mcp.json":                 "{\"mcpServers\": {\n\"db\": {\"command\": \"db-mcp\"}}}",
		".claude/skills/x/SKILL.md": "---\nname: x\n---\nFirst mcp__db__query.\n\nThen mcp__db__query again.\n",
		"docs/a.md":                 "# A\n\nText.",
	}.Tree())
	w.Cites("operation:shop/listCarts", "openapi.yaml:5")
	w.Cites("schema:shop/Cart", "openapi.yaml:10")
	w.Cites("service:checkout", "catalog-info.yaml:2")
	w.CitesBetween("service:checkout", "service:payments", "catalog-info.yaml:7")
	w.Cites("dashboard:sales", "things.yaml:2")
	w.CitesBetween("dashboard:sales", "table:nowhere", "things.yaml:3")
	w.Cites("job:load", "more.jsonl:2")
	w.CitesBetween("job:load", "dashboard:sales", "more.jsonl:3")
	w.Cites("backend:db", ".mcp.json:2")
	w.CitesBetween("skill:x", "tool:db:query", ".claude/skills/x/SKILL.md:4", ".claude/skills/x/SKILL.md:6")
	w.Cites("document:docs/a.md", "docs/a.md:1")
	ingesttest.WantList(t, "gaps", w.GapList(), "unresolved  [openapi.yaml:7]", "unresolved nowheretable:nowhere [things.yaml:3]")
}

func TestWhatPeopleWroteOutranksDBTAndAnUnknownSourceDoesNot(t *testing.T) {
	w := ingesttest.NewWorld(t)
	project := ingesttest.Files{
		"manifest.json": ingesttest.ManifestOf(ingesttest.Model("a", `"description":"by dbt"`), ingesttest.Model("b", `"description":"by dbt"`)),
		"crawl.jsonl":   `{"kind":"entity","urn":"model.shop.a","source":"crawler","description":"by a crawler"}`,
		"ours.yaml":     "entities:\n- {urn: 'table:postgres/db.prod.b', source: finance-sheet, description: by hand}\n",
	}
	w.ImportTree(project.Tree())
	ingesttest.WantList(t, "descriptions", []string{w.Entity(w.ID("model.shop.a")).Description, w.Entity(w.ID("model.shop.b")).Description}, "by dbt", "by hand")
}

func TestAHashDoesNotAlwaysMeanAColumn(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{"a.jsonl": `{"kind":"edge","source_urn":"document:runbook.md#restart","target_urn":"table:orders#id","type":"documents"}`}.Tree())
	ingesttest.WantList(t, "types", []string{w.Type(w.Lookup("document:runbook.md#restart")), w.Type(w.Lookup("table:orders#id"))}, "document", "column")
}
