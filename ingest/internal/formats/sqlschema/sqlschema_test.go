package sqlschema_test

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

func TestPublicSchemas(t *testing.T) {
	for file, want := range map[string]struct{ tables, keys int }{
		// 71 tables less 55 partitions, and 8 views; 18 of the 37 keys are 3 of payment's, on 6 partitions.
		"pagila/pagila-schema.sql":       {24, 22},
		"chinook/Chinook_MySql.sql":      {11, 11},
		"chinook/Chinook_PostgreSql.sql": {11, 11},
		"chinook/Chinook_SqlServer.sql":  {11, 11},
		"chinook/Chinook_Sqlite.sql":     {11, 11},
		// 15 tables and 2 views; one of the 12 keys has two columns.
		"tbls-postgres/postgres.sql": {17, 13},
	} {
		t.Run(file, func(t *testing.T) {
			w, path := ingesttest.NewWorld(t), testkit.Shared(t, "data", "sql", file)
			ingesttest.WantList(t, "warnings", w.ImportPath(path).Imports[0].Warnings)
			if tables, keys := len(w.URNsOf("table")), w.CountLinks("column", "references"); tables != want.tables || keys != want.keys {
				t.Errorf("%d tables and %d key columns, want %+v", tables, keys, want)
			}
			for id := range w.All() {
				if w.Placeholder(id) {
					t.Errorf("nothing describes %s", w.Entity(id).URN)
				}
			}
			w.UnchangedBy(func() { w.ImportPath(path) })
		})
	}
}

const shopSchema = `CREATE TABLE users (id bigserial PRIMARY KEY, email text NOT NULL);
COMMENT ON COLUMN users.email IS 'Where receipts go.';
CREATE TABLE orders (id bigint, buyer bigint, payer bigint REFERENCES users, day date) PARTITION BY RANGE (day);
CREATE TABLE orders_2026 PARTITION OF orders FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
ALTER TABLE orders_2026 ADD FOREIGN KEY (buyer) REFERENCES users (id);
FROBNICATE users;
CREATE VIEW recent AS SELECT id FROM orders_2026;
`

func TestASchemaFile(t *testing.T) {
	w := ingesttest.NewWorld(t)
	r := w.ImportFiles(ingesttest.Files{"db/schema.sql": shopSchema})
	if got := r.Imports[0].Warnings; len(got) != 1 || !strings.HasPrefix(got[0], "db/schema.sql:6: ") {
		t.Errorf("warnings are %q, want one for line 6", got)
	}
	const at = "table:postgres/public."
	ingesttest.WantList(t, "tables", w.URNsOf("table"), at+"orders", at+"recent", at+"users")
	ingesttest.WantList(t, "a partition's keys", w.LinksOf("table:orders_2026"), "references "+at+"users")
	ingesttest.WantList(t, "a key column", w.LinksOf("table:orders#payer"), "references "+at+"users#id")
	ingesttest.WantList(t, "the view", w.LinksOf("table:recent"), "depends_on "+at+"orders")
	w.Has("table:users#email", "data_type", "text", "position", "2", "nullable", "false")
	if got := w.Between(w.ID("table:orders"), w.ID("table:users"))[0].Properties.List("columns"); !slices.Equal(got, []string{"buyer", "payer"}) {
		t.Errorf("the keys' columns are %q", got)
	}
	w.UnchangedBy(func() {
		w.ImportFiles(ingesttest.Files{"db/schema.sql": strings.ReplaceAll("-- Shop\n"+shopSchema, "\n", "\r")})
	})
	w.UnchangedBy(func() {
		w.ImportFiles(ingesttest.Files{"db/schema.sql": "\ufeff" + strings.ReplaceAll(shopSchema, "\n", "\r\n")})
	})

	r, err := ingest.FS(t.Context(), ingesttest.Files{"db/schema.sql": shopSchema[:150]}.FS(), "repo", ingest.Options{})
	ingesttest.Must(t, err)
	ingesttest.WantError(t, r.Imports[0].Err, "repo/db/schema.sql:3", "cut short")
}

func TestNumberedQueriesAreNotMigrationsAndTemplatesAreNotRead(t *testing.T) {
	r := ingesttest.NewWorld(t).ImportFiles(ingesttest.Files{
		"schema.sql":           shopSchema,
		"models/01_orders.sql": "{{ config(post_hook='create table x (a int)') }}\nselect 1",
		"macros/audit.sql":     "{% macro audit() %}\ncreate table audit (a int);\n{% endmacro %}",
		"queries/01_top.sql":   "-- then create table top (…)\nselect * from orders",
		"queries/02_play.sql":  "create temp table t (a int);\ncreate table scratch as select * from orders;",
	})
	ingesttest.WantList(t, "origins", ingesttest.Origins(r), "repo/queries/01_top.sql", "repo/queries/02_play.sql", "repo/schema.sql")
}

func TestMigrationsGiveTheFinalSchema(t *testing.T) {
	const (
		create = "CREATE TABLE users (id serial, mail text);\nCREATE TABLE old (id int);\n"
		rename = "ALTER TABLE users RENAME mail TO address;\nDROP TABLE old;\n"
		again  = "ALTER TABLE users RENAME address TO email;\n"
		undo   = "DROP TABLE users;\n"
	)
	for tool, migrations := range map[string]ingesttest.Files{
		"flyway":      {"db/V1__a.sql": create, "db/V1_2__b.sql": rename, "db/V10__c.sql": again, "db/U10__c.sql": undo},
		"migrate":     {"db/1_a.up.sql": create, "db/1_a.down.sql": undo, "db/9_b.up.sql": rename, "db/10_c.up.sql": again},
		"goose":       {"db/001_a.sql": "-- +goose Up\n" + create + "-- +goose Down\n" + undo, "db/002_b.sql": rename + again},
		"prisma":      {"db/20260101_a/migration.sql": create, "db/20260102_b/migration.sql": rename + again},
		"named down":  {"db/V1__a.sql": create, "db/V2__thumbs_down.sql": rename, "db/V3__rollback.sql": again},
		"paired":      {"db/1-a-up.sql": create, "db/1-a-down.sql": undo, "db/2-slim-down.sql": rename + again},
		"subfolders":  {"db/2.0/V2__b.sql": rename + again, "db/1.0/V1__a.sql": create},
		"baseline":    {"db/V1__gone.sql": "CREATE TABLE gone (id int);", "db/B2__a.sql": create, "db/V3__b.sql": rename + again},
		"placeholder": {"db/V1__a.sql": strings.ReplaceAll(create, "TABLE ", "TABLE ${schema}."), "db/V2__b.sql": rename + again},
		"template":    {"db/1_a.up.sql": strings.ReplaceAll(create, "TABLE ", `TABLE {{ index .Options "Namespace" }}.`), "db/2_b.up.sql": strings.ReplaceAll(rename+again, "TABLE ", `TABLE "{{.Schema}}".`)},
		"releases":    {"db/0.9/00__a.sql": create, "db/0.10/00__b.sql": rename, "db/0.10/01__c.sql": again},
		"dbmate":      {"db/1_a.sql": "-- migrate:up\n" + create + "-- migrate:down\n" + undo + "-- migrate:up\n" + rename + again + "-- migrate:down\n" + undo},
		"node":        {"db/1_a.sql": "-- Up Migration\n" + create + "-- Down Migration\n" + undo, "db/2_b.sql": "-- Up\n-- down to one name\n" + rename + again + "-- Down\r\n" + undo},
		"mybatis":     {"db/1_a.sql": create + rename + again + "-- //@UNDO\n" + undo},
		"atlas":       {"db/1_a.sql": create, "db/2_b.sql": "-- atlas:txtar\n-- checks.sql --\nSELECT ok();\n-- migration.sql --\n" + rename + again + "-- down.sql --\n" + undo},
		"liquibase":   {"db/1-a.sql": "--liquibase formatted sql\n--changeset a:1\n" + create + rename + "--changeset a:2\nCREATE INDEX i ON users (id)\n--changeset a:3\n" + again},
		"old diesel":  {"db/20160815133237_a/up.sql": create, "db/2018-01-05-120000_b/up.sql": rename + again},
		"sqitch":      {"db/sqitch.plan": "%project=p\nusers 2026\naddress [users] 2026\n", "db/deploy/users.sql": create, "db/deploy/address.sql": rename + again, "db/revert/users.sql": "ALTER TABLE users ADD x int;"},
		"diesel":      {"db/2026-01-01-000000_a/up.sql": create + rename + again, "db/2026-01-01-000000_a/down.sql": undo},
	} {
		t.Run(tool, func(t *testing.T) {
			w, dir := ingesttest.NewWorld(t), migrations.Dir(t)
			r := w.ImportPath(dir)
			ingesttest.WantList(t, "origins", ingesttest.Origins(r), filepath.Join(dir, "db"))
			ingesttest.WantList(t, "tables", w.URNsOf("table"), "table:postgres/public.users")
			ingesttest.WantList(t, "columns", w.ColumnNames("table:users"), "id", "email")
			if len(r.Skipped) > 0 {
				t.Errorf("skipped %v", r.Skipped)
			}
			w.UnchangedBy(func() { w.ImportPath(filepath.Join(dir, "db")) })
		})
	}
}

func TestMigrationsAtTheTopOfARepository(t *testing.T) {
	tree := ingesttest.Files{"1_a.sql": "CREATE TABLE users (id serial);", "2_b.go": "package migrations"}
	r, err := ingest.ReadTree(t.Context(), ingest.Tree{FS: tree.FS(), Repository: "repo", Files: []string{"1_a.sql", "2_b.go"}}, ingest.Options{})
	ingesttest.Must(t, err)
	ingesttest.WantList(t, "origins", ingesttest.Origins(r), "repo/", "repo")
	if gaps := r.Imports[0].Batch.Gaps; len(gaps) != 1 || gaps[0].Sites[0].Path != "2_b.go" {
		t.Errorf("the gaps are %v, want one for the migration in Go", gaps)
	}
}

func TestSQLThatIsNotUTF8(t *testing.T) {
	r, err := ingest.FS(t.Context(), ingesttest.Files{
		"a.sql": "CREATE TABLE a (id int);\nCREATE TABLE b (pr\xe9nom text);",
		"b.sql": "CREATE TABLE c (id int) ENGINE=InnoDB;\nINSERT INTO `c` VALUES (_binary '\xff\xfe');\n",
	}.FS(), "repo", ingest.Options{})
	ingesttest.Must(t, err)
	ingesttest.WantError(t, r.Imports[0].Err, "repo/a.sql:2", "UTF-8")
	ingesttest.Must(t, r.Imports[1].Err)
}

func TestSQLRoutinesAndFieldsAreEntities(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportFiles(ingesttest.Files{"a/schema.sql": `CREATE TABLE t (id serial, a int); CREATE TABLE log (x int);
		CREATE FUNCTION note() RETURNS trigger AS $$ BEGIN INSERT INTO log (x) VALUES (NEW.a); RETURN NEW; END $$ LANGUAGE plpgsql;
		CREATE TRIGGER noted AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note();`,
		"b/schema.sql": "CREATE TABLE `p.d.trips` (id INT64, rider STRUCT<zip STRING, age INT64>); CREATE VIEW `p.d.zips` AS SELECT rider.zip FROM `p.d.trips`;"})
	const at = "table:postgres/public."
	ingesttest.WantList(t, "the function", w.LinksOf("function:postgres/public.note"), "uses "+at+"log", "uses "+at+"log#x", "writes "+at+"log")
	ingesttest.WantList(t, "the trigger", w.LinksOf("trigger:postgres/public.t.noted"), "calls function:postgres/public.note", "reads "+at+"t", "reads "+at+"t#a")
	ingesttest.WantList(t, "a field", w.LinksOf("table:trips#rider.zip"), "feeds table:bigquery/p.d.zips#zip renamed")
}

// repeated yields text n times without holding it.
func repeated(text string, n int) io.Reader {
	parts := make([]io.Reader, n/1000)
	block := strings.Repeat(text, 1000)
	for i := range parts {
		parts[i] = strings.NewReader(block)
	}
	return io.MultiReader(parts...)
}

var dumpStyles = map[string]struct{ head, row, tail string }{
	"copy":     {"CREATE TABLE a (id serial);\nCOPY a (id) FROM stdin;\n", "1\tit's; CREATE TABLE no (x int); and some more text to fill the row\n", "\\.\n"},
	"inserts":  {"CREATE TABLE a (id serial);\n", "INSERT INTO a VALUES (1, 'it''s \\', E'\\'', ');\nCREATE TABLE no (x int);');\n", ""},
	"mysql":    {"CREATE TABLE a (id int) ENGINE=InnoDB;\n", "INSERT INTO `a` VALUES (1,'it\\'s; )'),\n(2,'CREATE TABLE no (x int);');\n", ""},
	"no stops": {"CREATE TABLE [dbo].[a] (id int)\nGO\n", "INSERT [dbo].[a] ([id]) VALUES (1, N'some text; to fill the row')\r\n", "GO\n"},
}

func TestADumpsRowsArePassedOver(t *testing.T) {
	const rows = 80_000
	for name, d := range dumpStyles {
		t.Run(name, func(t *testing.T) {
			src := io.MultiReader(strings.NewReader(d.head), repeated(d.row, rows), strings.NewReader(d.tail+"FROBNICATE;\nCREATE TABLE z (id int);\n"))
			imp, err := ingest.Stream(t.Context(), src, "dump", ingest.Options{})
			ingesttest.Must(t, err)
			line := strings.Count(d.head+d.tail, "\n") + rows*strings.Count(d.row, "\n") + 1
			if len(imp.Warnings) != 1 || !strings.Contains(imp.Warnings[0], fmt.Sprintf(":%d:", line)) {
				t.Errorf("warnings are %.300q, want one for line %d", imp.Warnings, line)
			}
			var tables []string
			for _, e := range imp.Batch.Entities {
				if e.Type == "table" {
					tables = append(tables, e.Name)
				}
			}
			ingesttest.WantList(t, "tables", tables, "a", "z")
		})
	}
	_, err := ingest.Stream(t.Context(), strings.NewReader(dumpStyles["copy"].head+"1\n2"), "dump", ingest.Options{})
	ingesttest.WantError(t, err, "dump:2", "cut short")
}

func BenchmarkDump(b *testing.B) {
	const rows = 3_000_000
	for name, d := range dumpStyles {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(rows * len(d.row)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := ingest.Stream(b.Context(), io.MultiReader(strings.NewReader(d.head), repeated(d.row, rows), strings.NewReader(d.tail)), "dump", ingest.Options{})
				ingesttest.Must(b, err)
			}
		})
	}
}

func FuzzSQL(f *testing.F) {
	f.Add(shopSchema)
	for _, d := range dumpStyles {
		f.Add(d.head + d.row + d.tail)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, _ := ingest.FS(t.Context(), ingesttest.Files{"a.sql": text}.FS(), "repo", ingest.Options{})
		for _, imp := range r.Imports {
			if slices.ContainsFunc(imp.Batch.Entities, func(e graph.Entity) bool { return !strings.HasPrefix(e.URN, "table:") }) && imp.Format == "sql" {
				t.Errorf("got %+v", imp.Batch.Entities)
			}
		}
	})
}

func TestAWholeSchemaStandsInForTheReleasesBesideIt(t *testing.T) {
	f := ingesttest.Files{
		"db/LATEST.sql":       "CREATE TABLE users (id serial, email text);",
		"db/0.9/00__old.sql":  "CREATE TABLE old (id int);",
		"db/0.10/01__key.sql": "ALTER TABLE users ADD COLUMN id int;\nALTER TABLE users DROP COLUMN uid, ALTER COLUMN id SET NOT NULL;",
		"db/0.10/00__new.sql": "ALTER TABLE users RENAME mail TO email;\nDROP TABLE old;",
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	ingesttest.WantList(t, "tables", w.URNsOf("table"), "table:postgres/public.users")
	ingesttest.WantList(t, "gaps", w.GapList())

	f["db/0.11/00__drop.sql"] = "ALTER TABLE users DROP COLUMN email;"
	w.ImportTree(f.Tree("db/0.11/00__drop.sql"))
	ingesttest.WantList(t, "columns", w.ColumnNames("table:users"), "id")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement  [db/LATEST.sql:1]")
}
