package orm_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
)

// tableFacts lists each column, whether it may be null, and the table that it refers to.
func tableFacts(w *ingesttest.World) (facts []string) {
	for table := range w.OfType(graph.KindTable) {
		for _, id := range w.Columns(table) {
			if w.Placeholder(id) {
				continue
			}
			c := w.Entity(id)
			name := w.Entity(table).Name + "." + c.Name
			facts = append(facts, name+map[bool]string{true: " required", false: " null"}[c.Properties.Get(graph.KeyNullable) == "false"])
			for _, l := range w.Links(table) {
				if l.Type == graph.EdgeReferences && l.Outgoing && slices.Contains(l.Properties.List(graph.KeyColumns), c.Name) {
					facts = append(facts, name+" refers to "+impact.LastName(w.Entity(l.Other).Name))
				}
			}
		}
	}
	return ingesttest.Tidied(facts)
}

func TestModelsAgreeWithDjangoAndSQLAlchemy(t *testing.T) {
	for _, name := range []string{"django", "sqlalchemy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := ingesttest.FactsFrom(t, "testdata/orm_facts.py", ingesttest.Project(t, name).Dir(t))
			for _, f := range []ingesttest.Files{ingesttest.Project(t, name), ingesttest.Project(t, name).AsSaved()} {
				w := ingesttest.NewWorld(t)
				w.ImportTree(f.Tree())
				if diff := cmp.Diff(want, tableFacts(w)); diff != "" || len(want) < 20 {
					t.Errorf("of %d facts: %s", len(want), diff)
				}
				ingesttest.WantList(t, "gaps", w.GapList())
				w.UnchangedBy(func() { w.ImportTree(f.Tree()) })
			}
		})
	}
}

func TestASchemaAgreesWithPrismaAndJoinsItsMigrations(t *testing.T) {
	t.Parallel()
	f := ingesttest.Project(t, "prisma")
	dir := f.Dir(t)
	sql, err := exec.CommandContext(t.Context(), testkit.Program(t, "node"), "testdata/prisma_sql.mjs", testkit.Node(t, "@prisma", "schema-engine-wasm"),
		filepath.Join(dir, "prisma", "schema.prisma"), filepath.Join(dir, "prisma", "models", "posts.prisma")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, sql)
	}
	both := ingesttest.Files{"prisma/migrations/1_init/migration.sql": string(sql), "prisma/migrations/migration_lock.toml": `provider = "postgresql"`}
	generated := ingesttest.NewWorld(t)
	generated.ImportTree(both.Tree())
	want := tableFacts(generated)
	maps.Copy(both, f)
	for _, f := range []ingesttest.Files{f, f.AsSaved(), both} {
		w := ingesttest.NewWorld(t)
		w.ImportTree(f.Tree())
		if diff := cmp.Diff(want, tableFacts(w)); diff != "" || w.Counts().Types[graph.KindTable] != 6 {
			t.Errorf("%v: %s", w.Counts().Types, diff)
		}
		w.Has("table:users#role", "values", `["READER","writer"]`, "has_default", "true")
		w.Has("table:users#name", "data_type", "varchar(80)")
		if got := w.Entity(w.ID("table:users")).Description; got != "Someone who can sign in." {
			t.Errorf("the description is %q", got)
		}
	}
}

func TestRailsSchema(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.RailsApp.Tree())
	ingesttest.WantList(t, "facts", tableFacts(w), "old_categories.created_at required", "old_categories.name null", "old_categories.updated_at required",
		"people.id required", "people.name required", "people.type null", "stories.category_id null", "stories.id required", "stories.score null",
		"stories.title null", "stories.writer_id null", "stories.writer_id refers to people", "words.body null")
	w.Has("table:people", "models", `["Person","Editor"]`)
	w.Has("table:old_categories", "models", `["Category"]`)
	w.Has("table:stories#score", "data_type", "decimal(8,2)")
	w.Cites("table:stories#title", "db/schema.rb:8")
}

func TestDrizzleSchema(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.DrizzleApp.Tree())
	ingesttest.WantList(t, "facts", tableFacts(w), "blog_posts.author_id null", "blog_posts.author_id refers to users", "blog_posts.created_at required",
		"blog_posts.heading required", "blog_posts.id required", "blog_posts.parent_id null", "blog_posts.parent_id refers to blog_posts",
		"log.post required", "log.seen null", "users.title null", "users.user_id required")
	w.Has("table:postgres/public.blog_posts#heading", "data_type", "varchar(80)", "fields", `["title"]`)
	w.CitesBetween("table:blog_posts#author_id", "table:users#user_id", "src/db/schema.ts:8")
	w.ID("table:postgres/audit.log")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement dynamic [src/db/schema.ts:14]")
}

func TestDDLInStrings(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"feeds/store.go": "package feeds\nvar steps = []string{\n`CREATE TABLE feeds (\n id int,\n url text)`,\n\"ALTER TABLE feeds \" +\n \"RENAME COLUMN url TO link\",\n" +
			"fmt.Sprintf(`CREATE TABLE %s (a int)`, name)}\nfunc reset() { run(`DROP TABLE feeds`) }\n",
		"feeds/store_test.go": "package feeds\nconst sample = `CREATE TABLE sample (a int)`",
		"help.py":             "def f():\n    \"\"\"CREATE TABLE example (a int)\"\"\"\n    print('Cannot CREATE TABLE here')\n",
		"migrations/9-a.ts":   "class A {\n  async up(q) {\n    await q.query(`CREATE TABLE notes (id int, old text)`)\n  }\n  async down(q) {\n    await q.query(`DROP TABLE notes`)\n  }\n}\n",
		"migrations/10-b.ts":  "export const up = (q) => q('ALTER TABLE notes DROP COLUMN old; CREATE TABLE pins (id int)')\nexport function down(q) {\n  q('DROP TABLE pins')\n}\n",
	}.Tree())
	ingesttest.WantList(t, "facts", tableFacts(w), "feeds.id null", "feeds.link null", "notes.id null", "pins.id null")
	w.Cites("table:feeds#id", "feeds/store.go:4")
	w.Cites("table:pins", "migrations/10-b.ts:1")
	ingesttest.WantList(t, "gaps", w.GapList())
}

func TestSourceThatCannotBeLexedIsAGapAndLosesNothing(t *testing.T) {
	f, w := ingesttest.Project(t, "django"), ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	f["shelf/models/loans.py"] += "    due = models.DateField(\n"
	f["report.go"] = "package p\nvar q = `SELECT title FROM shelf_book`\nvar s = \"open\n"
	f["a.prisma"] = "model A {\n"
	f["db/schema.rb"] = "ActiveRecord::Schema.define do\n  create_table \"a\" do |t|\n"
	w.ImportTree(f.Tree())
	ingesttest.WantList(t, "gaps", w.GapList(), "statement Go [report.go:3]", "statement Python [shelf/models/loans.py:10]",
		"unread_file  [a.prisma:1]", "unread_file  [db/schema.rb:2]", "unread_file  [shelf/models/loans.py:10]")
	w.ID("table:shelf_loan#who")
	w.CitesBetween("file:report.go", "table:shelf_book#title", "report.go:2")
}

func TestDrizzleColumnsThatHelpersMake(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"columns.ts": "import { varchar } from 'drizzle-orm/pg-core'\nexport function short(name: string, length = 20) {\n  return varchar(name, { length })\n}\n",
		"schema.ts": `import { integer, pgEnum, pgTable, text } from "drizzle-orm/pg-core";
import { money } from "@acme/columns";
import { short } from "./columns";
function created(name = "created") {
  return integer(name, { mode: "timestamp" }).notNull();
}
function computed(name: string) {
  const full = name + "_at";
  return integer(full);
}
const key = () => short("uid", 36).primaryKey();
const plain = (name?: string) => text(name);
const role = pgEnum("role", ["a"]);
export const users = pgTable("users", {
  id: key(), dbCreated: created(), saved: created("last_saved"), nick: short("alias").notNull(), note: plain(), kind: role("sort"),
  seen: computed("seen"),
  price: money("usd"),
  other: text(nameOf(1)),
});
export const posts = pgTable("posts", { by: text().references(() => users.id) });
`}.Tree())
	ingesttest.WantList(t, "facts", tableFacts(w), "posts.by null", "posts.by refers to users",
		"users.alias required", "users.created required", "users.last_saved required", "users.note null", "users.sort null", "users.uid required")
	w.Has("table:users#uid", "data_type", "varchar(36)")
	w.Has("table:users#created", "data_type", "integer", "fields", `["dbCreated"]`)
	w.CitesBetween("table:posts#by", "table:users#uid", "schema.ts:20")
	ingesttest.WantList(t, "gaps", w.GapList(), "statement users [schema.ts:16]", "statement users [schema.ts:17]", "statement users [schema.ts:18]")
}

func TestAProjectsOwnSQLAlchemyTypes(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"kinds.py": `from sqlalchemy.types import CHAR, DateTime, Numeric, String, TypeDecorator
class Naive(TypeDecorator):
    impl = DateTime
class Trimmed(TypeDecorator):
    impl = String
class Code(Trimmed): ...
class GUID(TypeDecorator):
    impl = CHAR
    def load_dialect_impl(self, dialect): ...
Money = Numeric(10, 2)
`,
		"models.py": `from sqlalchemy import Column
from pgvector.sqlalchemy import Vector
from kinds import *
class Item(Base):
    __tablename__ = "items"
    id = Column(GUID, primary_key=True)
    made = Column(Naive)
    code = Column(Code(8))
    price = Column(Money)
    near = Column(Vector(3))
`}.Tree())
	for column, want := range map[string][2]string{"id": {"", "GUID"}, "made": {"timestamp"}, "code": {"varchar(8)"}, "price": {"numeric(10,2)"}, "near": {"", "Vector"}} {
		w.Has("table:items#"+column, "data_type", want[0], "type_in_code", want[1])
	}
}
