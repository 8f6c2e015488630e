package ingest_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

const shop = "git:example.com/team/shop"

// tree returns the files as a repository that ignores its target folders.
func (f files) tree(changed ...string) ingest.Tree {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return strings.Contains(name, "target/") })
	return ingest.Tree{Repository: shop, FS: f.fs(), Files: names, Changed: changed}
}

func (w *world) importTree(t ingest.Tree) ingest.Result {
	w.t.Helper()
	w.options.Graph = w.Graph
	return w.apply(ingest.ReadTree(w.t.Context(), t, w.options))
}

// gaps lists the gaps as "code name-or-subject sites".
func (w *world) gaps() (all []string) {
	for _, g := range w.Gaps() {
		all = append(all, fmt.Sprint(g.Code, " ", g.Name, graph.PlainName(g.Subject), " ", g.Sites))
	}
	slices.Sort(all)
	return all
}

func (w *world) at(name string, want ...string) {
	w.t.Helper()
	wantList(w.t, "the sites of "+name, texts(w.Sites(w.id(name))), want...)
}

func (w *world) between(a, b string, want ...string) {
	w.t.Helper()
	wantList(w.t, "the sites between "+a+" and "+b, texts(w.SitesBetween(w.Lookup(a), w.Lookup(b))), want...)
}

func texts(sites []graph.Site) (all []string) {
	for _, s := range sites {
		all = append(all, s.String())
	}
	return all
}

// versions are the texts that each file of a repository may have.
var versions = map[string][]string{
	"schema.sql":                 {"CREATE TABLE public.orders (id serial);", "\nCREATE TABLE public.orders (id serial, total int);", "CREATE TABLE public.carts (id serial);"},
	"db/001_a.sql":               {"CREATE TABLE public.users (id serial);"},
	"db/002_b.sql":               {"CREATE TABLE public.plans (id serial);", "CREATE TABLE public.plans (id serial, price int);"},
	"db/003_c/migration.sql":     {"CREATE TABLE public.seats (id serial);"},
	"edges.csv":                  {written["edges.csv"]},
	"things.yaml":                {written["things.yaml"]},
	"docs/late.md":               {written["mentions.md"], written["front.md"], written["loose.md"]},
	"CODEOWNERS":                 {written["CODEOWNERS"], "/db/ @acme/storage\n"},
	".github/CODEOWNERS":         {"* @acme/hub\n"},
	"catalog-info.yaml":          {written["catalog-info.yaml"]},
	"api/openapi.yaml":           {"openapi: 3.0.0\ninfo: {title: Shop}\npaths: {}\ncomponents:\n  schemas:\n    Cart: {$ref: cart.yaml}\n"},
	"api/cart.yaml":              {"properties: {id: {type: string}}\n", "properties: {total: {type: number}}\n"},
	"api/shop.proto":             {`syntax = "proto3";`},
	"app/jobs.py":                {"import os\n", "q = 'select id from orders'\n"},
	".mcp.json":                  {`{"mcpServers":{"db":{"command":"postgres-mcp"}}}`},
	"CLAUDE.md":                  {"Use mcp__db__query.", "Text.\n\nUse db:run_query on public.orders."},
	"dbt/dbt_project.yml":        {"name: shop\n"},
	"dbt/dbt_packages/p/a.jsonl": {oneEntity},
	"dbt/models/a.sql":           {"select 1 as id", "select 2 as id"},
	"dbt/models/b.sql":           {"select * from {{ ref('a') }}"},
	"dbt/target/manifest.json":   {manifestOf(model("a", `"raw_code":"select 1 as id"`))},
}

func TestAnySeriesOfEditsGivesWhatAFreshImportGives(t *testing.T) {
	names := slices.Sorted(maps.Keys(versions))
	state := func(w *world) map[string]bool {
		facts := withDocuments(w.Graph)
		for _, origin := range ingest.Origins(w.Graph) {
			facts["origin "+origin] = true
			for l := range w.SitesOf(origin) {
				facts[fmt.Sprint("site ", l.Subject, l.Target, l.Site)] = true
			}
		}
		for _, gap := range w.gaps() {
			facts[gap] = true
		}
		return facts
	}
	graphtest.Check(t, func(rt *rapid.T) {
		repository, edited := files{}, newWorld(t)
		edited.importTree(repository.tree())
		for range rapid.IntRange(1, 5).Draw(rt, "steps") {
			changed := rapid.SliceOfN(rapid.SampledFrom(names), 1, 8).Draw(rt, "changed")
			for _, name := range changed {
				if i := rapid.IntRange(0, len(versions[name])).Draw(rt, name); i < len(versions[name]) {
					repository[name] = versions[name][i]
				} else {
					delete(repository, name)
				}
			}
			edited.importTree(repository.tree(changed...))
		}
		fresh := newWorld(t)
		fresh.importTree(repository.tree())
		if diff := cmp.Diff(state(fresh), state(edited)); diff != "" {
			rt.Fatalf("-fresh +edited:\n%s", diff)
		}
	})
}

func TestOnlyWhatDependsOnAChangeIsRead(t *testing.T) {
	repository := files{}
	for name, texts := range versions {
		repository[name] = texts[0]
	}
	w := newWorld(t)
	wantList(t, "outside", slices.DeleteFunc(w.importTree(repository.tree()).Outside, func(name string) bool { return !strings.Contains(name, "target/") }),
		"dbt/target/catalog.json", "dbt/target/manifest.json", "dbt/target/run_results.json", "dbt/target/sources.json")
	w.unchangedBy(func() { w.importTree(repository.tree()) })
	wantList(t, "after files were saved unchanged", origins(w.importTree(repository.tree("schema.sql", "app/jobs.py"))))
	for name, want := range map[string]string{
		"schema.sql": shop + "/schema.sql", "db/002_b.sql": shop + "/db", "api/cart.yaml": shop + "/api/openapi.yaml", "dbt/models/a.sql": "dbt:shop", "app/jobs.py": shop + "/app/jobs.py#queries",
	} {
		repository[name] = versions[name][1]
		wantList(t, "after "+name, origins(w.importTree(repository.tree(name))), want)
	}
	if name, paths := ingest.Inputs(w.Graph, shop+"/api/openapi.yaml"); name != shop || !slices.Equal(paths, []string{"api/openapi.yaml", "api/cart.yaml"}) {
		t.Errorf("the inputs are %q in %s", paths, name)
	}
	w.id("rule:shop/CLAUDE.md")
	wantList(t, "the owners of a file", ingest.Owners(w.Graph, "example.com/team/shop", "app/jobs.py"), "team:hub")
}

func TestAHalfWrittenFileKeepsItsFactsAndIsAGap(t *testing.T) {
	whole := files{
		"schema.sql": "CREATE TABLE orders (id int);", "db/1_a.sql": "CREATE TABLE a (id int);", "db/2_b.sql": "CREATE TABLE b (id int);",
		"api.json": `{"openapi":"3.0.0","info":{"title":"Orders"},"paths":{}}`, "target/manifest.json": manifestOf(model("m", "")), "dbt_project.yml": "name: shop",
		"models/sources.yml": "sources: [{name: raw, tables: [{name: carts}]}]",
	}
	for name, half := range map[string]string{
		"schema.sql": "CREATE TABLE orders (id", "db/2_b.sql": "CREATE TABLE b (", "db/1_a.sql": "", "api.json": `{"open`, "target/manifest.json": `{"metad`,
		"models/sources.yml": `sources: "raw`,
	} {
		for _, changed := range [][]string{nil, {name}} {
			w, broken := newWorld(t), maps.Clone(whole)
			w.importTree(whole.tree())
			before := w.gaps()
			broken[name] = half
			if half != "" { // an empty migration is a whole one
				w.unchangedBy(func() { w.importTree(broken.tree(changed...)) })
				if want := "unread_file  [" + name + ":1]"; !slices.Contains(w.gaps(), want) {
					t.Errorf("the gaps are %q, want %q", w.gaps(), want)
				}
			} else {
				w.importTree(broken.tree(changed...))
				w.id("table:b")
			}
			w.importTree(whole.tree(changed...))
			wantList(t, "the gaps once "+name+" is whole", w.gaps(), before...)
			w.id("table:a")
		}
	}
}

func TestAFileThatIsNamedStillFails(t *testing.T) {
	tree := files{"CHANGELOG.md": strings.Repeat("- a change\n", 300_000), "a.sql": "\nCREATE TABLE a (id", "b.jsonl": oneEntity}.tree()
	w := newWorld(t)
	w.importTree(tree)
	wantList(t, "gaps", w.gaps(), "unread_file  [CHANGELOG.md:1]", "unread_file  [a.sql:2]")

	tree.Under, tree.Dir = []string{"a.sql"}, "repo"
	r, err := ingest.ReadTree(t.Context(), tree, ingest.Options{})
	must(t, err)
	if len(r.Imports) != 1 {
		t.Fatalf("read %q, want only what was named", origins(r))
	}
	wantError(t, r.Imports[0].Err, "a.sql:2: ")
}

func TestWhatBecomesIgnoredIsRemoved(t *testing.T) {
	tree := files{"a/x.jsonl": oneEntity, "b/y.sql": "CREATE TABLE y (id int);", "b/z.tf": ""}.tree()
	w := newWorld(t)
	w.importTree(tree)
	tree.Files, tree.Under = nil, []string{"b"}
	w.importTree(tree)
	wantList(t, "origins", ingest.Origins(w.Graph), shop+"/a/x.jsonl")
	wantList(t, "gaps", w.gaps())
}

func TestUnreadFilesAreNamedByKind(t *testing.T) {
	repository := files{
		"main.tf": "", "a.proto": "", "q/query.sql": "SELECT 1", "q/daily.sql": "{{ header }}\nCREATE VIEW {{ name }} AS SELECT 1", "definitions/a.sqlx": "", "logo.png": "\x89PNG",
		"app/Order.java": "import jakarta.persistence.*;\n@Entity\nclass A {}", "compose.yaml": "services: {}", "k8s/a.yaml": "apiVersion: v1\nkind: Service\n",
		"dbt/dbt_project.yml": "name: shop\nmodel-paths: [src]\n", "dbt/src/a.sql": "select 1", "dbt/src/a.yml": "version: 2", "node_modules/a.js": "",
	}
	for i := range 30 {
		repository[fmt.Sprintf("src/%02d.rs", i)] = "mod a;"
	}
	w := newWorld(t)
	w.importTree(repository.tree())
	var got []string
	for _, g := range w.Gaps() {
		got = append(got, fmt.Sprint(g.Name, " ", g.Count(), " ", g.Contract))
	}
	wantList(t, "kinds", got, "Dataform 1 true", "JPA entity 1 true",
		"Rust 30 false", "SQL query 1 true", "SQL template 1 true", "Terraform 1 true")
	for name, want := range map[string]bool{"a.proto": true, "db/schema.rb": true, "a.sql": true, "api/openapi.yaml": true, "a.go": false, "README.md": false} {
		if ingest.Defines(name) != want {
			t.Errorf("Defines(%q) is %v", name, !want)
		}
	}
}

// plainFS answers without listing a map, which fstest.MapFS does for each file that is missing.
type plainFS fstest.MapFS

func (p plainFS) Open(name string) (fs.File, error) {
	if p[name] == nil {
		return nil, fs.ErrNotExist
	}
	return fstest.MapFS{name: p[name]}.Open(name)
}

func BenchmarkOneEditAmong50000Files(b *testing.B) {
	fsys := plainFS{}
	for i := range 50_000 {
		name, text := fmt.Sprintf("src/%d/%d/f%d.go", i%50, i%1000, i), "package a"
		switch i % 25 {
		case 0:
			name, text = strings.Replace(name, ".go", ".sql", 1), fmt.Sprintf("CREATE TABLE t%d (id int, name text);", i)
		case 1:
			name, text = strings.Replace(name, ".go", ".md", 1), fmt.Sprintf("# Notes\n\nSee `t%d`.", i-1)
		}
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	tree := ingest.Tree{Repository: shop, FS: fsys, Files: slices.Sorted(maps.Keys(fsys))}
	read := func(g *graph.Graph) *graph.Graph {
		r, err := ingest.ReadTree(b.Context(), tree, ingest.Options{Graph: g})
		must(b, err)
		var batches []graph.Batch
		for _, imp := range r.Imports {
			batches = append(batches, imp.Batch)
		}
		return stored(g, batches...)
	}
	g := read(graph.New(graph.Rules{}))
	for name, text := range map[string]string{"src/0/0/f0.sql": "CREATE TABLE t0 (id int);", "src/1/1/f1.md": "Other text.", "src/2/2/f2.go": "package b"} {
		b.Run(name[strings.IndexByte(name, '.')+1:], func(b *testing.B) {
			fsys[name].Data, tree.Changed = []byte(text), []string{name}
			for b.Loop() {
				read(g)
			}
		})
	}
}

func TestANameMeansItsOwnRepositorysEntityFirst(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"shop", "blog"} {
		tree := files{
			"schema.sql": "CREATE TABLE public.user_accounts (id serial);", "README.md": "# " + name + "\n\nText.",
			name + ".md": "See user_accounts.", name + "-front.md": "---\nabout: user_accounts\n---\nText.",
			"edges.csv": "from,type,to\njob:" + name + ",reads,user_accounts\njob:" + name + ",uses,user_accounts#id\n",
		}.tree()
		tree.Repository = "git:" + name
		w.importTree(tree)
	}
	for _, name := range []string{"shop", "blog"} {
		table := w.id("table:postgres/public.user_accounts@repo:" + name)
		var documents []string
		for _, d := range w.Documents(table) {
			documents = append(documents, d.SourceID)
		}
		slices.Sort(documents)
		wantList(t, "the documents of "+name, documents, name+"-front.md", name+".md")
		wantList(t, "what its job reads", w.targets("job:"+name, "reads"), w.Entity(table).URN)
		wantList(t, "what its job uses", w.targets("job:"+name, "uses"), w.Entity(w.Column(table, "id")).URN)
		w.id("document:README.md@repo:" + name)
	}
	wantList(t, "gaps", w.gaps())
}
