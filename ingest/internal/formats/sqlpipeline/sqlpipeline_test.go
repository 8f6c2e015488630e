package sqlpipeline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

var sqlScripts = ingesttest.Files{
	"schema.sql": "CREATE TABLE lib.loans (loan_id int, due_on date, cents int);\nINSERT INTO lib.copies (id) SELECT loan_id FROM lib.loans;",
	"jobs/fines.sql": "CREATE TEMP TABLE t AS SELECT loan_id, cents / 100 AS fine FROM lib.loans;\n" +
		"CREATE TABLE lib.fines AS\nSELECT loan_id AS id, fine FROM t;",
	"jobs/merge.sql":              "MERGE INTO lib.totals t USING lib.fines f ON t.id = f.id\nWHEN MATCHED THEN UPDATE SET total = f.fine;",
	"lib/reminders/query.sql":     "{% if is_init() %}\nSELECT id FROM lib.fines\n{% else %}\nSELECT loan_id AS id FROM {{ project }}.lib.loans WHERE due_on = '{{ ds }}'\n{% endif %}",
	"lib/reminders/metadata.yaml": "description: Who is late\nowners: [ann@example.com]\nscheduling: {dag_name: nightly}\n",
	"reports/late.sql":            "SELECT due_on FROM lib.loans JOIN {{ other }} USING (loan_id)",
	"app/db/query.sql":            "-- name: Loan :one\nSELECT cents FROM lib.loans WHERE loan_id = $1;",
	"views/a.sql":                 "CREATE VIEW `{{ project }}.{{ app }}.sessions` AS SELECT 1 AS n;",
	"templates/a/b/query.sql":     "SELECT a FROM {{ app }}.b",
}

func TestSQLPipelines(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(sqlScripts.Tree())
	ingesttest.WantList(t, "the tables", w.URNsOf(graph.KindTable), "table:lib.fines", "table:lib.loans", "table:lib.reminders")
	for id := range w.All() {
		if urn := w.Entity(id).URN; strings.Contains(urn, "filled") || strings.Contains(urn, "{") {
			t.Errorf("a placeholder became the name %s", urn)
		}
	}
	ingesttest.WantList(t, "a temporary table's column", w.LinksOf("table:lib.fines#fine"), "feeds table:lib.totals#total renamed")
	for from, to := range map[string]string{"lib.loans#cents": "lib.fines#fine computed", "lib.fines#id": "lib.reminders#id copied", "lib.loans#loan_id": "lib.copies#id renamed"} {
		if links := w.LinksOf("table:" + from); !slices.Contains(links, "feeds table:"+to) {
			t.Errorf("%s does not feed %s: %v", from, to, links)
		}
	}
	ingesttest.WantList(t, "both branches", w.LinksOf("table:lib.reminders"), "depends_on table:lib.fines", "depends_on table:lib.loans", "owned_by person:ann@example.com")
	ingesttest.WantList(t, "its DAG", w.Targets("job:airflow/nightly", graph.EdgeWrites), "table:lib.reminders")
	w.CitesBetween("table:lib.loans", "table:lib.reminders", "lib/reminders/query.sql:4")
	if n := len(w.URNsOf(graph.KindQuery)); n != 2 {
		t.Errorf("%d queries, want 2", n)
	}
}

func TestARuleNamesAQuerysTableAndTheFolderItsDialect(t *testing.T) {
	f := ingesttest.Files{"marts/a.sql": "select id::int as id from raw.x", "marts/b.sql": "select f.value as v from raw.y, lateral flatten(input => y.list) f"}
	w := ingesttest.NewWorld(t)
	w.Apply(ingest.ReadTree(t.Context(), f.Tree(), ingest.Options{QueryTables: map[string]string{"marts/*.sql": "{folder}.{name}"}}))
	ingesttest.WantList(t, "the tables", w.URNsOf(graph.KindTable), "table:snowflake/marts.a", "table:snowflake/marts.b")
}

func FuzzScripts(f *testing.F) { ingesttest.FuzzFiles(f, sqlScripts) }
