package ingest_test

import (
	"slices"
	"strings"
	"testing"
)

func TestSQLSaysWhereEachFactIsWritten(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{
		"db/1_init.sql": "-- the start\nCREATE TABLE users (id int primary key);\nCREATE TABLE orders (\n  id int,\n  total int,\n  user_id int\n    REFERENCES users\n);\n" +
			"INSERT INTO orders SELECT * FROM old_orders;\nCREATE FUNCTION gone() RETURNS int AS $$ SELECT 1 $$;\n",
		"db/2_more.sql": "ALTER TABLE orders ADD COLUMN note text;\nALTER TABLE orders\n  ALTER COLUMN total TYPE numeric;\nDROP FUNCTION gone;\n" +
			"CREATE VIEW big AS\nSELECT -- not from users\n  o.id,\n  o.total * 2 AS doubled\nFROM orders o\nJOIN users u ON u.id = o.user_id;\n" +
			"CREATE OR REPLACE FUNCTION revenue() RETURNS numeric AS $$ SELECT sum(total) FROM orders $$;\n",
		"views.sql": "CREATE VIEW everything AS SELECT * FROM elsewhere;\nFROBNICATE orders;\nINSERT INTO log SELECT id FROM orders;\nINSERT INTO log VALUES (1);\n",
	}.tree())
	w.at("table:orders", "db/1_init.sql:3")
	w.at("table:orders#id", "db/1_init.sql:4")
	w.at("table:orders#total", "db/2_more.sql:3")
	w.at("table:orders#note", "db/2_more.sql:1")
	w.at("table:big#doubled", "db/2_more.sql:8")
	w.between("table:orders", "table:users", "db/1_init.sql:7")
	w.between("table:big", "table:users", "db/2_more.sql:10")
	w.between("table:orders#total", "table:big#doubled", "db/2_more.sql:8")
	wantList(t, "gaps", w.gaps(),
		"column_lineage table:everything [views.sql:1]", "statement  [views.sql:2]")
	w.between("function:revenue", "table:orders#total", "db/2_more.sql:11")
}

func TestAQueryThatWouldFailIsMarked(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{"a.sql": "CREATE TABLE t (a int); CREATE VIEW lacks AS SELECT b FROM t; CREATE VIEW uneven AS SELECT a FROM t UNION SELECT a, a FROM t;" +
		"CREATE VIEW unsure AS SELECT * FROM other;"}.tree())
	w.has("table:lacks", "sql_fails", "true")
	w.has("table:uneven", "sql_fails", "true")
	w.has("table:unsure", "sql_fails", "")
}

func compiledProject() files {
	return files{
		"dbt_project.yml":    "name: shop\n",
		"models/a.sql":       "select 1 as id\r\n",
		"models/b.sql":       "{# it's from ref('a') #}\nselect\n  id as key\nfrom {{ ref('a') }}\n",
		"models/sources.yml": "sources:\n- name: other\n  tables:\n  - name: events\n- name: raw\n  tables:\n  - name: events\n    columns:\n    - name: id\n",
		"target/manifest.json": manifestOf(
			model("a", `"raw_code":"select 1 as id","compiled_code":"select 1 as id"`),
			model("b", `"raw_code":"{# it's from ref('a') #}\nselect\n  id as key\nfrom {{ ref('a') }}",`+
				`"compiled_code":"select id as key from a","depends_on":{"nodes":["model.shop.a"]}`),
			`"source.shop.raw.events":{"resource_type":"source","package_name":"shop","source_name":"raw","name":"events","schema":"raw",`+
				`"original_file_path":"models/sources.yml","columns":{"id":{"name":"id"}}}`),
	}
}

func TestDBTPointsIntoTheProjectsOwnFiles(t *testing.T) {
	w := newWorld(t)
	w.importTree(compiledProject().tree())
	w.at("model.shop.b", "models/b.sql:1")
	w.at("model.shop.b#key", "models/b.sql:3")
	w.at("source.shop.raw.events", "models/sources.yml:7")
	w.at("source.shop.raw.events#id", "models/sources.yml:9")
	w.between("model.shop.b", "model.shop.a", "models/b.sql:4")
	w.between("model.shop.a#id", "model.shop.b#key", "models/b.sql:3")
	wantList(t, "gaps", w.gaps())
}

func TestAnOlderManifestIsWarnedOf(t *testing.T) {
	at := func(time string) files {
		return files{"manifest.json": strings.Replace(manifestOf(model("a", "")), `"project_name"`, `"generated_at":"`+time+`","project_name"`, 1)}
	}
	w := newWorld(t)
	w.importTree(at("2026-12-01T00:00:00Z").tree())
	warnings := w.importTree(at("2026-01-01T00:00:00Z").tree()).Imports[0].Warnings
	if !slices.ContainsFunc(warnings, func(text string) bool { return strings.Contains(text, "replaces one of 2026-12-01") }) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestOtherReadersSayWhereEachFactIsWritten(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{
		"openapi.yaml": "openapi: 3.0.0\ninfo: {title: Shop}\npaths:\n  /carts:\n    get:\n      operationId: listCarts\n      requestBody: {$ref: absent.yaml}\n" +
			"components:\n  schemas:\n    Cart:\n      type: object\n",
		"catalog-info.yaml":         "# ours\napiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: checkout}\nspec:\n  dependsOn:\n  - payments\n",
		"things.yaml":               "entities:\n- urn: dashboard:sales\n  reads: nowhere\n",
		"more.jsonl":                "\n" + `{"kind":"entity","urn":"job:load"}` + "\n" + `{"kind":"edge","source_urn":"job:load","target_urn":"dashboard:sales","type":"feeds"}`,
		".mcp.json":                 "{\"mcpServers\": {\n\"db\": {\"command\": \"db-mcp\"}}}",
		".claude/skills/x/SKILL.md": "---\nname: x\n---\nFirst mcp__db__query.\n\nThen mcp__db__query again.\n",
		"docs/a.md":                 "# A\n\nText.",
	}.tree())
	w.at("operation:shop/listCarts", "openapi.yaml:5")
	w.at("schema:shop/Cart", "openapi.yaml:10")
	w.at("service:checkout", "catalog-info.yaml:2")
	w.between("service:checkout", "service:payments", "catalog-info.yaml:7")
	w.at("dashboard:sales", "things.yaml:2")
	w.between("dashboard:sales", "table:nowhere", "things.yaml:3")
	w.at("job:load", "more.jsonl:2")
	w.between("job:load", "dashboard:sales", "more.jsonl:3")
	w.at("backend:db", ".mcp.json:2")
	w.between("skill:x", "tool:db:query", ".claude/skills/x/SKILL.md:4", ".claude/skills/x/SKILL.md:6")
	w.at("document:docs/a.md", "docs/a.md:1")
	wantList(t, "gaps", w.gaps(), "unresolved  [openapi.yaml:7]", "unresolved nowheretable:nowhere [things.yaml:3]")
}

func TestWhatPeopleWroteOutranksDBTAndAnUnknownSourceDoesNot(t *testing.T) {
	w := newWorld(t)
	project := files{
		"manifest.json": manifestOf(model("a", `"description":"by dbt"`), model("b", `"description":"by dbt"`)),
		"crawl.jsonl":   `{"kind":"entity","urn":"model.shop.a","source":"crawler","description":"by a crawler"}`,
		"ours.yaml":     "entities:\n- {urn: 'table:postgres/db.prod.b', source: finance-sheet, description: by hand}\n",
	}
	w.importTree(project.tree())
	wantList(t, "descriptions", []string{w.Entity(w.id("model.shop.a")).Description, w.Entity(w.id("model.shop.b")).Description}, "by dbt", "by hand")
}

func TestAHashDoesNotAlwaysMeanAColumn(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{"a.jsonl": `{"kind":"edge","source_urn":"document:runbook.md#restart","target_urn":"table:orders#id","type":"documents"}`}.tree())
	wantList(t, "types", []string{w.Type(w.Lookup("document:runbook.md#restart")), w.Type(w.Lookup("table:orders#id"))}, "document", "column")
}
