package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/search"
)

type files = map[string]string

const shop = "example.com/team/shop"

// process is a catalog that answers from a folder, as a command or an editor's server does.
type process struct {
	testing.TB
	*catalog.Catalog
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func start(t testing.TB, data string, o Options) process {
	place := NewWorkplace(o)
	c := must(catalog.Open(t.Context(), catalog.Options{Dir: data, Workplace: place}))
	t.Cleanup(func() { place.Close(); c.Close() })
	return process{t, c}
}

func in(dir string) Options { return Options{Folders: []string{dir}} }

func repository(t testing.TB, content files) string {
	dir := must(RealPath(filepath.Join(t.TempDir(), "shop")))
	testkit.Commit(t, dir, "Start", content)
	testkit.Git(t, dir, "remote", "add", "origin", "https://"+shop+".git")
	return dir
}

func (p process) ingest(path string) Imported {
	s := must(p.Snapshot(p.Context()))
	read := must(Import(p.Context(), s, Request{Path: path, Options: p.OptionsFor(s, ""), DataDir: p.Folder()}))
	must(p.CommitRepositories(p.Context(), read.Updates, read.Imports...))
	return read
}

func (p process) now() *catalog.Snapshot { return must(p.Current(p.Context())) }

func columns(s *catalog.Snapshot, table string) string {
	var names []string
	for _, id := range s.Named(table) {
		for _, c := range s.Columns(id) {
			names = append(names, s.Entity(c).Name)
		}
	}
	return strings.Join(names, " ")
}

func (p process) wantColumns(table, want string) {
	p.Helper()
	if got := columns(p.now(), table); got != want {
		p.Fatalf("%s has the columns %q, want %q", table, got, want)
	}
}

func (p process) wantMentions(word, want string) {
	p.Helper()
	if got := fmt.Sprint(must(p.now().Mentions(p.Context(), word))); got != want {
		p.Fatalf("%s is named in %s, want %s", word, got, want)
	}
}

func eachWay(t *testing.T, test func(t *testing.T, follow bool)) {
	for name, follow := range map[string]bool{"looking": false, "listening": true} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, follow) })
	}
}

func TestAnswersFollowTheDisk(t *testing.T) {
	eachWay(t, func(t *testing.T, follow bool) {
		dir := repository(t, files{"schema.sql": "CREATE TABLE users (id int, email text);", "app.go": "package app\nvar _ = user.Email", ".env": "EMAIL=x"})
		p := start(t, t.TempDir(), Options{Folders: []string{dir}, Follow: follow})
		if r, imported := p.now().Checkout(); imported || r.Name != shop {
			t.Fatalf("before an import the checkout is %+v, %v", r, imported)
		}
		p.ingest(dir)
		revision := p.now().Revision()
		p.wantMentions("email", "[app.go:2 schema.sql:1]")

		testkit.WriteFiles(t, dir, files{"schema.sql": "CREATE TABLE users (id int, phone text);"})
		p.wantColumns("users", "id phone")
		testkit.WriteFiles(t, dir, files{"schema.sql": "CREATE TABLE users (id int, phone text, 'half"})
		if p.wantColumns("users", "id phone"); !slices.ContainsFunc(p.now().Gaps(), func(g graph.Gap) bool { return g.Contract && g.Sites[0].Path == "schema.sql" }) {
			t.Errorf("a half-written file is no gap: %+v", p.now().Gaps())
		}
		testkit.WriteFiles(t, dir, files{"schema.sql": "", "db/new/orders.sql": "CREATE TABLE orders (user_email text);", "app.go": "\n\nuserEmail"})
		p.wantColumns("users", "")
		p.wantMentions("email", "[]")
		p.wantMentions("user_email", "[app.go:3 db/new/orders.sql:1]")
		for text, want := range map[string]int{"orders": 1, "users": 0} {
			found := must(p.SearchIn(t.Context(), p.now(), search.Query{Text: text, Types: []string{"table"}}))
			if exact := slices.DeleteFunc(found.Hits, func(h search.Hit) bool { return !h.Exact }); len(exact) != want {
				t.Errorf("a search for %s found %+v", text, exact)
			}
		}
		testkit.WriteFiles(t, dir, files{".git/info/exclude": "db/\n"})
		p.wantColumns("orders", "")

		s := p.now()
		if r, _ := s.Checkout(); !r.Dirty || r.Branch != "main" || s.Revision() != revision || columns(s.Stored(), "users") != "id email" {
			t.Errorf("the edits were stored, or not noticed: revision %d, %+v", s.Revision(), r)
		}
	})
}

func TestEachWorktreeHasItsOwnAnswers(t *testing.T) {
	dir, data := repository(t, files{"schema.sql": "CREATE TABLE users (id int);"}), t.TempDir()
	other := filepath.Join(dir, ".claude", "worktrees", "feature")
	testkit.Git(t, dir, "worktree", "add", "--quiet", other)
	testkit.WriteFiles(t, other, files{"schema.sql": "CREATE TABLE users (id int, plan text);"})
	first, second := start(t, data, in(dir)), start(t, data, in(other))
	for _, imported := range []string{dir, other} {
		first.ingest(imported)
		first.wantColumns("users", "id")
		second.wantColumns("users", "id plan")
	}
	start(t, data, in(t.TempDir())).wantColumns("users", "id plan") // from nowhere, it is the last imported
}

func TestARepositoryKeepsItsFactsOnceUnderAnyName(t *testing.T) {
	dir := must(RealPath(filepath.Join(t.TempDir(), "shop")))
	testkit.WriteFiles(t, dir, files{"db/schema.sql": "CREATE TABLE users (id int, old text);", "gone.sql": "CREATE TABLE gone (id int);"})
	p := start(t, t.TempDir(), Options{})
	// Store format 1 named each file by its absolute path, as Path does.
	must(p.Commit(t.Context(), must(ingest.Path(t.Context(), dir, ingest.Options{})).Imports...))
	urn := p.now().Entity(p.now().Named("users")[0]).URN
	must(p.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Records: graph.Records{Documents: []graph.Document{{Entity: urn, Title: "A note"}}}}}))
	testkit.WriteFiles(t, dir, files{"db/schema.sql": "CREATE TABLE users (id int);", "gone.sql": ""})

	link := filepath.Join(t.TempDir(), "link")
	for _, step := range []func() (path, name string){
		func() (string, string) { testkit.Git(t, dir, "init", "--quiet"); return dir, dir },
		func() (string, string) { return dir, commitPrefix + testkit.Commit(t, dir, "Start", nil)[:12] },
		func() (string, string) {
			testkit.Git(t, dir, "remote", "add", "origin", "git@example.com:team/shop")
			return dir, shop
		},
		func() (string, string) { must(0, os.Rename(dir, dir+"2")); return dir + "2", shop },
		func() (string, string) { must(0, os.Symlink(dir+"2", link)); return filepath.Join(link, "db"), shop },
	} {
		path, name := step()
		p.ingest(path)
		s := p.now().Stored()
		users, all := s.Named("users"), s.Repositories()
		if len(all) != 1 || all[0].Name != name || len(users) != 1 || len(s.Assertions(users[0])) != 1 || len(s.Documents(users[0])) != 1 ||
			columns(s, "users") != "id" || len(s.Named("gone")) > 0 {
			t.Fatalf("as %s: the repositories are %+v, and the origins %v", name, all, s.Origins())
		}
	}
}

func TestWhatGitIgnoresStaysOutUnlessNamed(t *testing.T) {
	dir := repository(t, files{".gitignore": "private.sql\nbuild/\n", "db/a.sql": "CREATE TABLE a (id int);"})
	testkit.WriteFiles(t, dir, files{"db/private.sql": "CREATE TABLE private (id int);", "build/b.sql": "CREATE TABLE b (secret_word int);"})
	p := start(t, t.TempDir(), in(dir))
	p.ingest(filepath.Join(dir, "db"))
	p.wantColumns("private", "")
	p.ingest(filepath.Join(dir, "build"))
	p.ingest(dir)
	p.wantColumns("b", "secret_word")
	p.wantMentions("secret_word", "[]")
}

func TestNewCommitsOfTheImportedBranchAreStored(t *testing.T) {
	dir := repository(t, files{"schema.sql": "CREATE TABLE users (id int);"})
	p := start(t, t.TempDir(), Options{Folders: []string{dir}, Advance: true})
	p.ingest(dir)
	testkit.Commit(t, dir, "Add a column", files{"schema.sql": "CREATE TABLE users (id int, a int);"})
	p.wantColumns("users", "id a")
	testkit.Git(t, dir, "switch", "--quiet", "--create", "feature")
	testkit.Commit(t, dir, "Add another", files{"schema.sql": "CREATE TABLE users (id int, a int, b int);"})
	p.wantColumns("users", "id a b")
	if got := columns(p.now().Stored(), "users"); got != "id a" {
		t.Errorf("the store has %q", got)
	}
}

func TestAtReadsACommitAndRunsNothing(t *testing.T) {
	dir := repository(t, files{"old/schema.sql": "CREATE TABLE users (id int, email text);", "same.md": "a\nb\n"})
	first := testkit.Git(t, dir, "rev-parse", "HEAD")
	testkit.WriteFiles(t, dir, files{"new.sql": "CREATE TABLE users (id int);", "same.md": "a\r\nb\r\n"})
	must(0, os.RemoveAll(filepath.Join(dir, "old")))
	ran, p := testkit.Tripwire(t, dir), start(t, t.TempDir(), Options{})
	now := must(Read(t.Context(), p, dir))
	base, changed, err := At(t.Context(), p, now, first)
	if err != nil || fmt.Sprint(changed) != "[new.sql old/schema.sql]" || columns(base, "users") != "id email" || columns(now, "users") != "id" {
		t.Fatalf("got %v, %v, and %q in the base", changed, err, columns(base, "users"))
	}
	if got := fmt.Sprint(must(base.Mentions(t.Context(), "email"))); got != "[old/schema.sql:1]" || ran() {
		t.Errorf("the base names it in %s; a script of the repository ran: %v", got, ran())
	}
}

func TestAServerKeepsTwoUnnamedProjectsApart(t *testing.T) {
	dir, p := t.TempDir(), start(t, t.TempDir(), Options{})
	send := func(sender, schema string) error {
		testkit.WriteFiles(t, dir, files{"schema.sql": schema})
		s := must(p.Snapshot(t.Context()))
		read, err := Import(t.Context(), s, Request{Path: dir, Options: p.OptionsFor(s, ""), Sender: sender})
		must(p.CommitRepositories(t.Context(), read.Updates, read.Imports...))
		return err
	}
	must(0, send("a", "CREATE TABLE invoices (id int);"))
	must(0, send("a", "CREATE TABLE invoices (id int, total int);"))
	for sender, schema := range map[string]string{"a": "CREATE TABLE signups (id int);", "b": "CREATE TABLE invoices (id int, total int);"} {
		if err := send(sender, schema); err == nil || !strings.Contains(err.Error(), "--origin") {
			t.Errorf("%s from %s: %v", schema, sender, err)
		}
	}
}

// describe lists all that a snapshot says, without when it was said.
func describe(p process, s *catalog.Snapshot) string {
	var lines []string
	for id := range s.All() {
		lines = append(lines, fmt.Sprint(*s.Entity(id), s.Sites(id)))
		for _, l := range s.Links(id) {
			lines = append(lines, fmt.Sprint(s.Edge(id, l)))
		}
		for _, d := range s.Documents(id) {
			lines = append(lines, fmt.Sprint(s.Entity(id).URN, *d.Document))
		}
	}
	slices.Sort(lines)
	return fmt.Sprint(strings.Join(lines, "\n"), s.Gaps(), must(s.Mentions(p.Context(), "users")), must(s.Paths(p.Context())))
}

func TestAnySequenceOfEditsGivesTheGraphOfAFreshImport(t *testing.T) {
	texts := map[string][]string{
		".sql":  {"CREATE TABLE users (id int);", "CREATE TABLE users (id int, email text);", "CREATE VIEW mailing AS SELECT email FROM users;", "CREATE TABLE orders (id int);"},
		".md":   {"# Users\n\nIf `users` is late, wait.", "# Orders\n\nRebuild `orders` and `mailing`."},
		".py":   {"print(users)", "pass"},
		"NERS":  {"* @team/core", "db/ @team/data"},
		"gnore": {"docs/", "*.py", "b.sql"},
	}
	paths := []string{"a.sql", "db/a.sql", "db/b.sql", "db/migrations/001_a.sql", "db/migrations/002_b.sql", "docs/a.md", "b.md", "app/x.py", "CODEOWNERS", ".gitignore"}
	kind := func(path string) (ending string) {
		for e := range texts {
			if strings.HasSuffix(path, e) {
				ending = e
			}
		}
		return ending
	}
	eachWay(t, func(t *testing.T, follow bool) {
		for seed := range 6 {
			steps := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 999), 3, 3), 14, 14).Example(seed)
			dir := repository(t, files{"README.md": "# Shop", "a.sql": texts[".sql"][0]})
			p := start(t, t.TempDir(), Options{Folders: []string{dir}, Follow: follow, Advance: true})
			p.ingest(dir)
			var done []string
			for _, step := range steps {
				path, other := paths[step[1]%len(paths)], paths[step[2]%len(paths)]
				full := filepath.Join(dir, path)
				switch action := step[0] % 9; {
				case action == 0:
					_ = os.Remove(full)
				case action == 1 && kind(path) == kind(other):
					must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, other)), 0o700))
					_ = os.Rename(full, filepath.Join(dir, other))
				case action == 2:
					testkit.Commit(t, dir, "Save", nil)
					branch := []string{"main", "feature"}[step[2]%2]
					if testkit.Git(t, dir, "branch", "--list", branch) == "" {
						testkit.Git(t, dir, "branch", branch)
					}
					testkit.Git(t, dir, "switch", "--quiet", "--force", branch)
				case action == 3:
					p.ingest(dir)
				default:
					choices := texts[kind(path)]
					testkit.WriteFiles(t, dir, files{path: choices[step[2]%len(choices)]})
				}
				done = append(done, fmt.Sprint(step[0]%9, " ", path, " ", other))
				got := describe(p, p.now())
				if slices.ContainsFunc(p.now().Gaps(), func(g graph.Gap) bool { return g.Code == graph.GapUnreadFile }) {
					continue // a file that cannot be read keeps facts that a fresh import never had
				}
				fresh := start(t, t.TempDir(), Options{})
				fresh.ingest(dir)
				if want := describe(fresh, fresh.now().Stored()); got != want {
					t.Fatalf("seed %d, after %q:\n%s\n\nA fresh import has:\n%s", seed, done, got, want)
				}
			}
		}
	})
}
