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
	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit/graphtest"
)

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
	"dbt/dbt_packages/p/a.jsonl": {ingesttest.OneEntity},
	"dbt/models/a.sql":           {"select 1 as id", "select 2 as id"},
	"dbt/models/b.sql":           {"select * from {{ ref('a') }}"},
	"dbt/target/manifest.json":   {ingesttest.ManifestOf(ingesttest.Model("a", `"raw_code":"select 1 as id"`))},
}

func TestAnySeriesOfEditsGivesWhatAFreshImportGives(t *testing.T) {
	names := slices.Sorted(maps.Keys(versions))
	state := func(w *ingesttest.World) map[string]bool {
		facts := withDocuments(w.Graph)
		for _, origin := range ingest.Origins(w.Graph) {
			facts["origin "+origin] = true
			for l := range w.SitesOf(origin) {
				facts[fmt.Sprint("site ", l.Subject, l.Target, l.Site)] = true
			}
		}
		for _, gap := range w.GapList() {
			facts[gap] = true
		}
		return facts
	}
	graphtest.Check(t, func(rt *rapid.T) {
		repository, edited := ingesttest.Files{}, ingesttest.NewWorld(t)
		edited.ImportTree(repository.Tree())
		for range rapid.IntRange(1, 5).Draw(rt, "steps") {
			changed := rapid.SliceOfN(rapid.SampledFrom(names), 1, 8).Draw(rt, "changed")
			for _, name := range changed {
				if i := rapid.IntRange(0, len(versions[name])).Draw(rt, name); i < len(versions[name]) {
					repository[name] = versions[name][i]
				} else {
					delete(repository, name)
				}
			}
			edited.ImportTree(repository.Tree(changed...))
		}
		fresh := ingesttest.NewWorld(t)
		fresh.ImportTree(repository.Tree())
		if diff := cmp.Diff(state(fresh), state(edited)); diff != "" {
			rt.Fatalf("-fresh +edited:\n%s", diff)
		}
	})
}

func TestOnlyWhatDependsOnAChangeIsRead(t *testing.T) {
	repository := ingesttest.Files{}
	for name, texts := range versions {
		repository[name] = texts[0]
	}
	w := ingesttest.NewWorld(t)
	ingesttest.WantList(t, "outside", slices.DeleteFunc(w.ImportTree(repository.Tree()).Outside, func(name string) bool { return !strings.Contains(name, "target/") }),
		"dbt/target/catalog.json", "dbt/target/manifest.json", "dbt/target/run_results.json", "dbt/target/sources.json")
	w.UnchangedBy(func() { w.ImportTree(repository.Tree()) })
	ingesttest.WantList(t, "after files were saved unchanged", ingesttest.Origins(w.ImportTree(repository.Tree("schema.sql", "app/jobs.py"))))
	for name, want := range map[string]string{
		"schema.sql": ingesttest.Shop + "/schema.sql", "db/002_b.sql": ingesttest.Shop + "/db", "api/cart.yaml": ingesttest.Shop + "/api/openapi.yaml", "dbt/models/a.sql": "dbt:shop", "app/jobs.py": ingesttest.Shop + "/app/jobs.py#queries",
	} {
		repository[name] = versions[name][1]
		ingesttest.WantList(t, "after "+name, ingesttest.Origins(w.ImportTree(repository.Tree(name))), want)
	}
	if name, paths := ingest.Inputs(w.Graph, ingesttest.Shop+"/api/openapi.yaml"); name != ingesttest.Shop || !slices.Equal(paths, []string{"api/openapi.yaml", "api/cart.yaml"}) {
		t.Errorf("the inputs are %q in %s", paths, name)
	}
	w.ID("rule:shop/CLAUDE.md")
	ingesttest.WantList(t, "the owners of a file", ingest.Owners(w.Graph, "example.com/team/shop", "app/jobs.py"), "team:hub")
}

func TestAHalfWrittenFileKeepsItsFactsAndIsAGap(t *testing.T) {
	whole := ingesttest.Files{
		"schema.sql": "CREATE TABLE orders (id int);", "db/1_a.sql": "CREATE TABLE a (id int);", "db/2_b.sql": "CREATE TABLE b (id int);",
		"api.json": `{"openapi":"3.0.0","info":{"title":"Orders"},"paths":{}}`, "target/manifest.json": ingesttest.ManifestOf(ingesttest.Model("m", "")), "dbt_project.yml": "name: shop",
		"models/sources.yml": "sources: [{name: raw, tables: [{name: carts}]}]",
	}
	for name, half := range map[string]string{
		"schema.sql": "CREATE TABLE orders (id", "db/2_b.sql": "CREATE TABLE b (", "db/1_a.sql": "", "api.json": `{"open`, "target/manifest.json": `{"metad`,
		"models/sources.yml": `sources: "raw`,
	} {
		for _, changed := range [][]string{nil, {name}} {
			w, broken := ingesttest.NewWorld(t), maps.Clone(whole)
			w.ImportTree(whole.Tree())
			before := w.GapList()
			broken[name] = half
			if half != "" { // an empty migration is a whole one
				w.UnchangedBy(func() { w.ImportTree(broken.Tree(changed...)) })
				if want := "unread_file  [" + name + ":1]"; !slices.Contains(w.GapList(), want) {
					t.Errorf("the gaps are %q, want %q", w.GapList(), want)
				}
			} else {
				w.ImportTree(broken.Tree(changed...))
				w.ID("table:b")
			}
			w.ImportTree(whole.Tree(changed...))
			ingesttest.WantList(t, "the gaps once "+name+" is whole", w.GapList(), before...)
			w.ID("table:a")
		}
	}
}

func TestAFileThatIsNamedStillFails(t *testing.T) {
	tree := ingesttest.Files{"CHANGELOG.md": strings.Repeat("- a change\n", 300_000), "a.sql": "\nCREATE TABLE a (id", "b.jsonl": ingesttest.OneEntity}.Tree()
	w := ingesttest.NewWorld(t)
	w.ImportTree(tree)
	ingesttest.WantList(t, "gaps", w.GapList(), "unread_file  [CHANGELOG.md:1]", "unread_file  [a.sql:2]")

	tree.Under, tree.Dir = []string{"a.sql"}, "repo"
	r, err := ingest.ReadTree(t.Context(), tree, ingest.Options{})
	ingesttest.Must(t, err)
	if len(r.Imports) != 1 {
		t.Fatalf("read %q, want only what was named", ingesttest.Origins(r))
	}
	ingesttest.WantError(t, r.Imports[0].Err, "a.sql:2: ")
}

func TestWhatBecomesIgnoredIsRemoved(t *testing.T) {
	tree := ingesttest.Files{"a/x.jsonl": ingesttest.OneEntity, "b/y.sql": "CREATE TABLE y (id int);", "b/z.tf": ""}.Tree()
	w := ingesttest.NewWorld(t)
	w.ImportTree(tree)
	tree.Files, tree.Under = nil, []string{"b"}
	w.ImportTree(tree)
	ingesttest.WantList(t, "origins", ingest.Origins(w.Graph), ingesttest.Shop+"/a/x.jsonl")
	ingesttest.WantList(t, "gaps", w.GapList())
}

func TestUnreadFilesAreNamedByKind(t *testing.T) {
	repository := ingesttest.Files{
		"main.tf": "", "a.proto": "", "q/query.sql": "SELECT 1", "q/daily.sql": "{{ header }}\nCREATE VIEW {{ name }} AS SELECT 1", "definitions/a.sqlx": "", "logo.png": "\x89PNG",
		"app/Order.java": "import jakarta.persistence.*;\n@Entity\nclass A {}", "compose.yaml": "services: {}", "k8s/a.yaml": "apiVersion: v1\nkind: Service\n",
		"dbt/dbt_project.yml": "name: shop\nmodel-paths: [src]\n", "dbt/src/a.sql": "select 1", "dbt/src/a.yml": "version: 2", "node_modules/a.js": "",
	}
	for i := range 30 {
		repository[fmt.Sprintf("src/%02d.rs", i)] = "mod a;"
	}
	w := ingesttest.NewWorld(t)
	w.ImportTree(repository.Tree())
	var got []string
	for _, g := range w.Gaps() {
		got = append(got, fmt.Sprint(g.Name, " ", g.Count(), " ", g.Contract))
	}
	ingesttest.WantList(t, "kinds", got, "Dataform 1 true", "JPA entity 1 true",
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
	tree := ingest.Tree{Repository: ingesttest.Shop, FS: fsys, Files: slices.Sorted(maps.Keys(fsys))}
	read := func(g *graph.Graph) *graph.Graph {
		r, err := ingest.ReadTree(b.Context(), tree, ingest.Options{Graph: g})
		ingesttest.Must(b, err)
		var batches []graph.Batch
		for _, imp := range r.Imports {
			batches = append(batches, imp.Batch)
		}
		return ingesttest.Stored(g, batches...)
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
	w := ingesttest.NewWorld(t)
	for _, name := range []string{"shop", "blog"} {
		tree := ingesttest.Files{
			"schema.sql": "CREATE TABLE public.user_accounts (id serial);", "README.md": "# " + name + "\n\nText.",
			name + ".md": "See user_accounts.", name + "-front.md": "---\nabout: user_accounts\n---\nText.",
			"edges.csv": "from,type,to\njob:" + name + ",reads,user_accounts\njob:" + name + ",uses,user_accounts#id\n",
		}.Tree()
		tree.Repository = "git:" + name
		w.ImportTree(tree)
	}
	for _, name := range []string{"shop", "blog"} {
		table := w.ID("table:postgres/public.user_accounts@repo:" + name)
		var documents []string
		for _, d := range w.Documents(table) {
			documents = append(documents, d.SourceID)
		}
		slices.Sort(documents)
		ingesttest.WantList(t, "the documents of "+name, documents, name+"-front.md", name+".md")
		ingesttest.WantList(t, "what its job reads", w.Targets("job:"+name, "reads"), w.Entity(table).URN)
		ingesttest.WantList(t, "what its job uses", w.Targets("job:"+name, "uses"), w.Entity(w.Column(table, "id")).URN)
		w.ID("document:README.md@repo:" + name)
	}
	ingesttest.WantList(t, "gaps", w.GapList())
}
