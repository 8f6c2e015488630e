package datause_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/impact"
)

// marked lists, as "path:line table.column", what the comments say that each line uses. A "?" marks a use that is only possible.
func marked(f ingesttest.Files) (uses []string) {
	for name, text := range f {
		for i, line := range strings.Split(text, "\n") {
			if _, comment, ok := strings.Cut(line, " uses "); ok {
				for column := range strings.FieldsSeq(comment) {
					uses = append(uses, fmt.Sprintf("%s:%d %s", name, i+1, column))
				}
			}
		}
	}
	return ingesttest.Tidied(uses)
}

// columnUses lists the uses of columns by some files, as marked does.
func columnUses(w *ingesttest.World, among ingesttest.Files) (uses []string) {
	for file := range w.OfType(graph.KindFile) {
		for _, l := range w.Links(file) {
			if w.Type(l.Other) != graph.KindColumn || among[w.Entity(file).Name] == "" {
				continue
			}
			name := w.Entity(w.Parent(l.Other)).Name + "." + w.Entity(l.Other).Name
			if l.Inferred() {
				name += "?"
			}
			for _, site := range w.SitesBetween(file, l.Other) {
				uses = append(uses, site.String()+" "+name)
			}
		}
	}
	return ingesttest.Tidied(uses)
}

var twoTables = ingesttest.Files{"schema.sql": "create table users (id int, name text, email text); create table orders (id int, user_id int, total int, name text, state text);"}

func codeCases(t testing.TB) map[string][2]ingesttest.Files {
	backticks := strings.NewReplacer("´", "`").Replace
	return map[string][2]ingesttest.Files{
		"SQL": {twoTables, {
			"a.go": backticks(`package a
const columns = "total"
func f() {
	run(´SELECT u.name, -- uses users.name
		total -- uses orders.total
		FROM users u JOIN orders o ON o.user_id = u.id´) // uses orders.user_id users.id
	run("SELECT " + columns + " FROM orders " + // uses orders.total
		"WHERE id = $1") // uses orders.id
	run(fmt.Sprintf("UPDATE users SET email = $%d %s", n, rest)) // uses users.email
	where += " AND o.name = $2" // uses orders.name
	where += " AND state = $3" // uses orders.state?
	say("Select name from users")
	run("SELECT name FROM elsewhere")
}`),
			"b.py": `def f(extra):
    """select email from users"""
    run(f"insert into orders (total) values (%(total)s) {extra}")  # uses orders.total
    run("select name from users, orders")  # uses users.name? orders.name?
`,
			"c.ts": backticks(`q(´select ${column}, email from users ${join} -- uses users.email
  where id = {{id::uuid}} ${on ? ´and users.name is null´ : ''} limit ${n}´) // uses users.id users.name
`),
			"D.java": "class D { String q = \"\"\"\n  DELETE FROM orders\n  WHERE state = ? -- uses orders.state\n  \"\"\"; }\n",
			"e.rb":   "run <<~SQL\n  SELECT o.total ((( -- uses orders.total\n  FROM orders AS o\nSQL\n",
			// None of these runs in production.
			"a_test.go": `const q = "SELECT name FROM users"`, "migrations/1.py": `q = "SELECT name FROM users"`, "z.go": "// Code generated. DO NOT EDIT.\nconst q = \"SELECT name FROM users\"",
		}},
		"Django": {ingesttest.Project(t, "django"), {"shelf/views.py": `from shelf.models import Author, Book, Loan
from shelf import models

class BookForm(Form):
    class Meta:
        model = Book
        fields = ["title"]  # uses shelf_book.title

def view(request, page):
    book = get_object_or_404(Book, pk=1)  # uses shelf_book.id
    print(page.title, request.name)
    print(f"{book.title}")  # uses shelf_book.title
    for loan in Loan.objects.overdue().filter(
        Q(note__isnull=True) | Q(book__author__name="A"),  # uses shelf_loan.note shelf_loan.book_id shelf_book.author_id writers.full_name
    ).order_by("-created"):  # uses shelf_loan.created
        loan.reader.email  # uses shelf_loan.who members_reader.email
    models.Author.objects.create(name=page.title)  # uses writers.full_name
    book.loan_set.values("note")  # uses shelf_loan.note
    book = page.load()

def other(first: Author, old_book):
    page.rows.filter(renews__isnull=True)  # uses shelf_loan.renews_id?
    first.note = old_book.created  # uses writers.note shelf_book.created
`}},
		"SQLAlchemy": {ingesttest.Project(t, "sqlalchemy"), {"api.py": `from store.models import Order, Hero, order_tags
def f(session):
    row = session.scalars(select(Order).where(Order.total > 1)).first()  # uses orders.total_cents
    row.maker.kind  # uses staff.type
    session.query(Hero).filter_by(story="")  # uses heroes.biography
    Hero(team_id=order_tags.c.tag)  # uses heroes.team_id order_tags.tag
`}},
		"Prisma": {ingesttest.Project(t, "prisma"), {"src/posts.ts": `import { Prisma, type Post, type User } from "@prisma/client";
export async function f(title: string, page) {
  const found = await prisma.post.findMany({
    where: { OR: [{ title }, { author: { name: { contains: page.name } } }] }, // uses Post.title users.name
    orderBy: sorted({ id: 1 }),
  });
  found.map((p) => p.editedAt); // uses Post.edited_at
  const where: Prisma.UserWhereInput = { role: "READER" }; // uses users.role
  const { voter } = await tx.vote.findUnique({ where: { postId_voter: { postId } } }); // uses Vote.voter Vote.postId
  stripe.post.create({ title });
}
export function g(mine: Post, user) {
  return mine.authorId + user.id; // uses Post.author_id users.user_id?
}
`}},
		"Drizzle": {ingesttest.DrizzleApp, {"src/feed.ts": `import { posts } from "@/db/schema";
import * as schema from "@/db/schema";
export async function f(session) {
  const [one] = await db.select().from(posts).where(eq(posts.title, session.posts.title)); // uses blog_posts.heading
  await db.insert(schema.users).values({ title: one.createdAt }); // uses users.title blog_posts.created_at
  await db.query.posts.findMany({ columns: { authorId: true } }); // uses blog_posts.author_id
}
`}},
		"Rails": {ingesttest.RailsApp, {"app/controllers/c.rb": `class C < ApplicationController
  def show(page)
    @top = Story.good.where(writer: 1).first # uses stories.writer_id
    page.title + params.name
    current_person.stories.each do |s|
      s.score # uses stories.score
    end
    Story.joins(:writer).where(people: {name: "a"}).pluck(:title) # uses people.name stories.title stories.writer_id
  end

  def edit
    @top.score_changed? # uses stories.score
    @top.title = Old::Category.find_by(name: 1) # uses stories.title old_categories.name
  end
end
`}},
	}
}

func TestCodeUsesColumnsWhicheverIsImportedFirst(t *testing.T) {
	for name, c := range codeCases(t) {
		t.Run(name, func(t *testing.T) {
			schema, code, all := c[0], c[1], maps.Clone(c[0])
			maps.Copy(all, code)
			for _, first := range []ingesttest.Files{all, schema, code} {
				w := ingesttest.NewWorld(t)
				w.ImportTree(first.Tree())
				later := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { _, had := first[name]; return had })
				w.ImportTree(all.Tree(later...))
				if diff := cmp.Diff(marked(code), columnUses(w, code)); diff != "" {
					t.Fatalf("with %d files first: %s", len(first), diff)
				}
				w.UnchangedBy(func() { w.ImportTree(all.AsSaved().Tree()) })
				if w.ImportTree(code.Tree(slices.Collect(maps.Keys(schema))...)); w.Counts().Types[graph.KindFile]+w.Counts().Types[graph.KindColumn] > 0 {
					t.Errorf("without the schema there are %v", w.Counts().Types)
				}
			}
		})
	}
}

func TestAModelsOwnMethodsUseItsFields(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.RailsApp.Tree())
	ingesttest.WantList(t, "uses", columnUses(w, ingesttest.RailsApp), "app/models/person.rb:3 people.name", "app/models/story.rb:2 stories.writer_id", "app/models/story.rb:3 stories.score",
		"app/models/story.rb:3 stories.title", "app/models/story.rb:5 people.name", "app/models/story.rb:5 stories.title", "app/models/story.rb:5 stories.writer_id")
}

func TestAColumnLeadsToItsFilesTheirServiceAndItsCallers(t *testing.T) {
	w := ingesttest.NewWorld(t)
	w.ImportTree(ingesttest.Files{
		"orders/schema.sql": twoTables["schema.sql"], "billing/schema.sql": "create table orders (total int);",
		"orders/sum.go": `const q = "SELECT total FROM orders"`, "orders/all.go": `const q = "SELECT * FROM orders"`, "orders/ids.go": `const q = "SELECT id FROM orders"`,
		"billing/sum.go": `const q = "SELECT total FROM orders"`, "tools/sum.go": `const q = "SELECT total FROM orders WHERE secret = 'hunter2'"`,
		"services.jsonl": `{"kind":"entity","urn":"service:orders","type":"service","name":"orders","properties":{"folders":["orders"]}}
{"kind":"edge","source_urn":"service:web","target_urn":"service:orders","type":"calls"}`,
	}.Tree())
	column := w.Column(w.LookupFrom(ingesttest.Shop+"/orders/schema.sql", "table:orders"), "total")
	users, _ := impact.Following(w.Graph, column, impact.ColumnUsers(w.Graph, column, nil), 5)
	var got []string
	for _, u := range users {
		got = append(got, w.Entity(u.ID).URN+" "+string(u.Reliance))
	}
	ingesttest.WantList(t, "users", got, "file:orders/sum.go direct", "file:orders/all.go possible", "file:tools/sum.go possible", "service:orders indirect", "service:web indirect")
	for _, kept := range w.StatesOf(graph.StateFor(ingesttest.Shop+"/tools/sum.go#queries", "", "").URN) {
		if strings.Contains(kept, "hunter2") || strings.Contains(kept, "SELECT") {
			t.Errorf("source is stored: %s", kept)
		}
	}
}

func FuzzSource(f *testing.F) {
	for _, c := range codeCases(f) {
		for _, some := range append(c[:], ingesttest.Project(f, "servers")) {
			for name, text := range some {
				f.Add(name, text)
				f.Add(name, text[:len(text)*2/3])
			}
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzD_/.") != "" || !fs.ValidPath(name) || name == "." || strings.HasPrefix(name+"/", "schema.sql/") {
			t.Skip()
		}
		result, err := ingest.ReadTree(t.Context(), ingesttest.Files{name: text, "schema.sql": twoTables["schema.sql"]}.Tree(), ingest.Options{})
		ingesttest.Must(t, err)
		for _, imp := range result.Imports {
			if imp.Unread != nil && strings.Contains(imp.Unread.Error(), "fault in Sextant") {
				t.Fatal(imp.Unread)
			}
		}
	})
}

// BenchmarkApplications imports applications of two sizes, and reports how many times the time of the smaller the larger took.
func BenchmarkApplications(b *testing.B) {
	took := map[int]time.Duration{}
	for b.Loop() {
		for _, apps := range []int{50, 500} {
			f := ingesttest.Files{}
			for i := range apps {
				f[fmt.Sprintf("app%d/models.py", i)] = fmt.Sprintf("from django.db import models\nclass Item%d(models.Model):\n    name = models.TextField()\n    size = models.IntegerField()\n", i)
				for k := range 3 {
					f[fmt.Sprintf("app%d/view%d.py", i, k)] = fmt.Sprintf("from .models import Item%d as Item\n", i) + strings.Repeat("def f():\n    return Item.objects.filter(name=1).first().size\n", 20)
					f[fmt.Sprintf("app%d/store%d.go", i, k)] = strings.Repeat(fmt.Sprintf("var q = `SELECT name FROM app%d_item%d WHERE size > $1`\n", i, i), 10)
					f[fmt.Sprintf("app%d/page%d.tsx", i, k)] = strings.Repeat("export const Page = () => <p>{text}</p>;\n", 100)
				}
			}
			tree := f.Tree()
			tree.FS = os.DirFS(f.Dir(b)) // a map's folders take time to list that grows with all its files
			start := time.Now()
			result, err := ingest.ReadTree(b.Context(), tree, ingest.Options{})
			ingesttest.Must(b, err)
			var batches []graph.Batch
			for _, imp := range result.Imports {
				batches = append(batches, imp.Batch)
			}
			if g := ingesttest.Stored(graph.New(graph.Rules{}), batches...); g.Counts().Types[graph.KindFile] != 6*apps {
				b.Fatal(g.Counts())
			}
			took[apps] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[500])/float64(took[50]), "times-for-10x")
	b.ReportMetric(took[500].Seconds()/float64(b.N), "s/5000-files")
}

func TestFieldsThatASerializerDeclares(t *testing.T) {
	code := ingesttest.Files{"app/api.py": `from .models import Task
class Old(serializers.ModelSerializer):
    state = serializers.SerializerMethodField()
    name = serializers.CharField()
    class Meta:
        model = Task
        fields = (
            "state",
            "name", # uses app_task.name
            "result", # uses app_task.message
        )
    result = serializers.CharField(source="message")
class Older(Old):
    class Meta:
        model = Task
        fields = ["state"]
class New(serializers.ModelSerializer):
    class Meta:
        model = Task
        fields = ["state"] # uses app_task.state
`}
	f := ingesttest.Files{"app/models.py": "from django.db import models\nclass Task(models.Model):\n" +
		"    state = models.TextField()\n    name = models.TextField()\n    result = models.TextField()\n    message = models.TextField()\n"}
	maps.Copy(f, code)
	w := ingesttest.NewWorld(t)
	w.ImportTree(f.Tree())
	ingesttest.WantList(t, "uses", columnUses(w, code), marked(code)...)
}
