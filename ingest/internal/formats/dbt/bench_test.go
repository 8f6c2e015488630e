package dbt_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

var dbtFolder = flag.String("dbt", "", "a dbt project for BenchmarkDbtSource and BenchmarkDbtEdit, besides the generated ones")

// generatedProject has chains of ten models, each of 20 columns, with a macro, YAML and tests.
func generatedProject(models int) fstest.MapFS {
	f := ingesttest.Files{"dbt_project.yml": "name: big", "macros/clean.sql": "{% macro clean(c) %}nullif(trim({{ c }}), ''){% endmacro %}"}
	for i := range models {
		from := fmt.Sprintf("{{ ref('m%d') }}", i-1)
		if i%10 == 0 {
			from = fmt.Sprintf("raw.t%d", i)
		}
		f[fmt.Sprintf("models/%d/m%d.sql", i/10, i)] = "with base as (select * from " + from + ")\nselect {{ clean('c0') }} as c0\n" +
			"{% for n in range(1, 20) %}, c{{ n }}{% endfor %}\nfrom base where c1 > 0\n"
		f[fmt.Sprintf("models/%d/m%d.yml", i/10, i)] = fmt.Sprintf("models: [{name: m%d, description: Step %[1]d., columns: [{name: c0, data_tests: [not_null]}]}]", i)
	}
	return f.FS()
}

func eachDbtProject(b *testing.B, run func(b *testing.B, fsys fstest.MapFS, t ingest.Tree)) {
	projects := map[string]fstest.MapFS{"models=300": generatedProject(300), "models=3000": generatedProject(3000)}
	if *dbtFolder != "" {
		given, disk := fstest.MapFS{}, os.DirFS(*dbtFolder)
		ingesttest.Must(b, fs.WalkDir(disk, ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && d.Type().IsRegular() && slices.Contains([]string{".sql", ".yml", ".yaml", ".csv", ".md"}, path.Ext(name)) {
				given[name] = &fstest.MapFile{}
				given[name].Data, err = fs.ReadFile(disk, name)
			}
			return err
		}))
		projects["given"] = given
	}
	for _, name := range []string{"models=300", "models=3000", "given"} {
		if fsys := projects[name]; fsys != nil {
			b.Run(name, func(b *testing.B) {
				dir := b.TempDir()
				ingesttest.Must(b, os.CopyFS(dir, fsys))
				t := ingest.Tree{Repository: "git:example.com/" + name, FS: os.DirFS(dir), Dir: dir}
				for file := range fsys {
					t.Files = append(t.Files, file)
				}
				slices.Sort(t.Files)
				run(b, fsys, t)
			})
		}
	}
}

func readInto(b *testing.B, g *graph.Graph, t ingest.Tree) *graph.Graph {
	result, err := ingest.ReadTree(b.Context(), t, ingest.Options{Graph: g})
	ingesttest.Must(b, err)
	for _, imp := range result.Imports {
		ingesttest.Must(b, imp.Unread)
		g = ingesttest.Stored(g, imp.Batch)
	}
	return g
}

// BenchmarkDbtSource reads a project that the process has never seen into a graph, with column lineage.
func BenchmarkDbtSource(b *testing.B) {
	clones := 0
	eachDbtProject(b, func(b *testing.B, _ fstest.MapFS, t ingest.Tree) {
		for b.Loop() {
			clones++
			t.Repository = fmt.Sprint("git:example.com/clone", clones)
			readInto(b, graph.New(graph.Rules{}), t)
		}
	})
}

// BenchmarkDbtEdit changes one model, and brings the graph up to date as a running server does.
func BenchmarkDbtEdit(b *testing.B) {
	eachDbtProject(b, func(b *testing.B, fsys fstest.MapFS, t ingest.Tree) {
		g := readInto(b, graph.New(graph.Rules{}), t)
		name := t.Files[slices.IndexFunc(t.Files, func(name string) bool { return strings.HasPrefix(name, "models/") && path.Ext(name) == ".sql" })]
		t.Changed = []string{name}
		for i := 0; b.Loop(); i++ {
			ingesttest.Must(b, os.WriteFile(path.Join(t.Dir, name), fmt.Appendf(nil, "select *, %d as edited from (\n%s\n) as was", i, fsys[name].Data), 0o600))
			if readInto(b, g, t).Revision() == g.Revision() {
				b.Fatal("the edit changed nothing")
			}
		}
	})
}
