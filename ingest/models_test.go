package ingest_test

import (
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
)

func project(t testing.TB, name string) files {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "code", name+".txtar"))
	must(t, err)
	all := files{}
	for _, f := range archive.Files {
		all[f.Name] = string(f.Data)
	}
	return all
}

// tableFacts lists each column, whether it may be null, and the table that it refers to.
func (w *world) tableFacts() (facts []string) {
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
	return tidied(facts)
}

// asSaved returns files as an editor on Windows may save them.
func (f files) asSaved() files {
	saved := files{}
	for name, text := range f {
		saved[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	return saved
}

func TestModelsAgreeWithDjangoAndSQLAlchemy(t *testing.T) {
	for _, name := range []string{"django", "sqlalchemy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want := factsFrom(t, filepath.Join("code", "orm_facts.py"), project(t, name).dir(t))
			for _, f := range []files{project(t, name), project(t, name).asSaved()} {
				w := newWorld(t)
				w.importTree(f.tree())
				if diff := cmp.Diff(want, w.tableFacts()); diff != "" || len(want) < 20 {
					t.Errorf("of %d facts: %s", len(want), diff)
				}
				wantList(t, "gaps", w.gaps())
				w.unchangedBy(func() { w.importTree(f.tree()) })
			}
		})
	}
}

func TestASchemaAgreesWithPrismaAndJoinsItsMigrations(t *testing.T) {
	t.Parallel()
	f := project(t, "prisma")
	dir := f.dir(t)
	sql, err := exec.CommandContext(t.Context(), testkit.Program(t, "node"), filepath.Join("testdata", "code", "prisma_sql.mjs"), testkit.Node(t, "@prisma", "schema-engine-wasm"),
		filepath.Join(dir, "prisma", "schema.prisma"), filepath.Join(dir, "prisma", "models", "posts.prisma")).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, sql)
	}
	both := files{"prisma/migrations/1_init/migration.sql": string(sql), "prisma/migrations/migration_lock.toml": `provider = "postgresql"`}
	generated := newWorld(t)
	generated.importTree(both.tree())
	want := generated.tableFacts()
	maps.Copy(both, f)
	for _, f := range []files{f, f.asSaved(), both} {
		w := newWorld(t)
		w.importTree(f.tree())
		if diff := cmp.Diff(want, w.tableFacts()); diff != "" || w.Counts().Types[graph.KindTable] != 6 {
			t.Errorf("%v: %s", w.Counts().Types, diff)
		}
		w.has("table:users#role", "values", `["READER","writer"]`, "has_default", "true")
		w.has("table:users#name", "data_type", "varchar(80)")
		if got := w.Entity(w.id("table:users")).Description; got != "Someone who can sign in." {
			t.Errorf("the description is %q", got)
		}
	}
}

var railsApp = files{
	"db/schema.rb": `ActiveRecord::Schema[8.0].define(version: 2026_01_01) do
  create_table "people", force: :cascade do |t|
    t.string "name", limit: 40, null: false
    t.string "type"
    t.index ["name"], unique: true
  end
  create_table "stories", id: :uuid, default: -> { "gen_random_uuid()" } do |t|
    t.string "title"
    t.decimal "score", precision: 8, scale: 2
    t.bigint "writer_id"
    t.references "category"
  end
  create_table "old_categories", id: false do |t|
    t.text "name", array: true
    t.timestamps
  end
  create_virtual_table "words", "fts5", ["body", "content=''"]
  add_foreign_key "stories", "people", column: "writer_id"
end
`,
	"app/models/person.rb":   "class Person < ApplicationRecord\n  has_many :stories, -> { order(:id) }\n  validates :name, presence: true\nend\nclass Editor < Person\nend\n",
	"app/models/category.rb": "module Old\n  class Category < ApplicationRecord\n    self.table_name = \"old_categories\"\n  end\nend\n",
	"app/models/story.rb": `class Story < ApplicationRecord
  belongs_to :writer, class_name: "Person"
  scope :good, -> { where("score > ?", 1).order(title: :desc) }
  def label(score)
    "#{title} by #{writer.name}: #{score}"
  end
end
`,
}

func TestRailsSchema(t *testing.T) {
	w := newWorld(t)
	w.importTree(railsApp.tree())
	wantList(t, "facts", w.tableFacts(), "old_categories.created_at required", "old_categories.name null", "old_categories.updated_at required",
		"people.id required", "people.name required", "people.type null", "stories.category_id null", "stories.id required", "stories.score null",
		"stories.title null", "stories.writer_id null", "stories.writer_id refers to people", "words.body null")
	w.has("table:people", "models", `["Person","Editor"]`)
	w.has("table:old_categories", "models", `["Category"]`)
	w.has("table:stories#score", "data_type", "decimal(8,2)")
	w.at("table:stories#title", "db/schema.rb:8")
}

var drizzleApp = files{
	"drizzle.config.ts": `export default { casing: "snake_case" }`,
	"src/db/schema.ts": `import { pgSchema, pgTable, pgTableCreator, foreignKey, primaryKey, serial, text, timestamp } from "drizzle-orm/pg-core";
import { users } from "./users";
const stamps = { createdAt: timestamp().defaultNow().notNull() };
const prefixed = pgTableCreator((name) => ` + "`blog_${name}`" + `);
export const posts = prefixed("posts", (t) => ({
  id: t.serial().primaryKey(),
  title: t.varchar("heading", { length: 80 }).$type<Title>().notNull(),
  authorId: t.integer().references(() => users.id),
  parentId: t.integer(),
  ...stamps,
}), (t) => [foreignKey({ columns: [t.parentId], foreignColumns: [t.id] })]);
const audit = pgSchema("audit");
export const log = audit.table("log", { post: text(), seen: text() }, (t) => [primaryKey({ columns: [t.post] })]);
export const dynamic = pgTable(nameOf(1), { a: text() });
`,
	"src/db/users.ts": "import * as pg from 'drizzle-orm/pg-core'\nexport const users = pg.pgTable('users', {\n  id: pg.serial('user_id').primaryKey(),\n  title: pg.text(),\n})\n",
}

func TestDrizzleSchema(t *testing.T) {
	w := newWorld(t)
	w.importTree(drizzleApp.tree())
	wantList(t, "facts", w.tableFacts(), "blog_posts.author_id null", "blog_posts.author_id refers to users", "blog_posts.created_at required",
		"blog_posts.heading required", "blog_posts.id required", "blog_posts.parent_id null", "blog_posts.parent_id refers to blog_posts",
		"log.post required", "log.seen null", "users.title null", "users.user_id required")
	w.has("table:postgres/public.blog_posts#heading", "data_type", "varchar(80)", "fields", `["title"]`)
	w.between("table:blog_posts#author_id", "table:users#user_id", "src/db/schema.ts:8")
	w.id("table:postgres/audit.log")
	wantList(t, "gaps", w.gaps(), "statement dynamic [src/db/schema.ts:14]")
}

func TestDDLInStrings(t *testing.T) {
	w := newWorld(t)
	w.importTree(files{
		"feeds/store.go": "package feeds\nvar steps = []string{\n`CREATE TABLE feeds (\n id int,\n url text)`,\n\"ALTER TABLE feeds \" +\n \"RENAME COLUMN url TO link\",\n" +
			"fmt.Sprintf(`CREATE TABLE %s (a int)`, name)}\nfunc reset() { run(`DROP TABLE feeds`) }\n",
		"feeds/store_test.go": "package feeds\nconst sample = `CREATE TABLE sample (a int)`",
		"help.py":             "def f():\n    \"\"\"CREATE TABLE example (a int)\"\"\"\n    print('Cannot CREATE TABLE here')\n",
		"migrations/9-a.ts":   "class A {\n  async up(q) {\n    await q.query(`CREATE TABLE notes (id int, old text)`)\n  }\n  async down(q) {\n    await q.query(`DROP TABLE notes`)\n  }\n}\n",
		"migrations/10-b.ts":  "export const up = (q) => q('ALTER TABLE notes DROP COLUMN old; CREATE TABLE pins (id int)')\nexport function down(q) {\n  q('DROP TABLE pins')\n}\n",
	}.tree())
	wantList(t, "facts", w.tableFacts(), "feeds.id null", "feeds.link null", "notes.id null", "pins.id null")
	w.at("table:feeds#id", "feeds/store.go:4")
	w.at("table:pins", "migrations/10-b.ts:1")
	wantList(t, "gaps", w.gaps())
}

func TestSourceThatCannotBeLexedIsAGapAndLosesNothing(t *testing.T) {
	f, w := project(t, "django"), newWorld(t)
	w.importTree(f.tree())
	f["shelf/models/loans.py"] += "    due = models.DateField(\n"
	f["report.go"] = "package p\nvar q = `SELECT title FROM shelf_book`\nvar s = \"open\n"
	f["a.prisma"] = "model A {\n"
	f["db/schema.rb"] = "ActiveRecord::Schema.define do\n  create_table \"a\" do |t|\n"
	w.importTree(f.tree())
	wantList(t, "gaps", w.gaps(), "statement Go [report.go:3]", "statement Python [shelf/models/loans.py:10]",
		"unread_file  [a.prisma:1]", "unread_file  [db/schema.rb:2]", "unread_file  [shelf/models/loans.py:10]")
	w.id("table:shelf_loan#who")
	w.between("file:report.go", "table:shelf_book#title", "report.go:2")
}
