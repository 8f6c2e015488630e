package ingest

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
)

// todos is a reader as a contributor would add one. It shares SQL files, and refers to tables by name.
var todos = reader.Format{
	Name: "todo", Version: 1, Rank: graph.RankWritten, Shares: true,
	Recognize: func(_ string, head []byte) bool { return strings.Contains(string(head), "-- TODO ") },
	Read: func(in *reader.Input) (x reader.Extract, _ error) {
		text, err := io.ReadAll(in)
		for i, line := range strings.Split(string(text), "\n") {
			if name, ok := strings.CutPrefix(line, "-- TODO "); ok {
				table := x.Refer(reader.Reference{Text: name, Line: i + 1})
				x.Entities = append(x.Entities, graph.Entity{URN: "task:" + name, Name: "to do", Source: "todo", Description: "see https://me:hunter2@example.com"})
				x.Edges = append(x.Edges, graph.Edge{Source: "task:" + name, Target: table, Type: graph.EdgeUses})
				x.Locate("task:"+name, table, "", i+1)
			}
		}
		return x, err
	},
}

func TestANewReaderIsOneLine(t *testing.T) {
	defer func(was []*reader.Format) { formats = was }(formats)
	formats = append(slices.Clone(formats), &todos)

	g := graph.New(graph.Rules{})
	read := func(changed []string, files fstest.MapFS) {
		names, _ := files.Glob("*")
		r, err := ReadTree(t.Context(), Tree{Repository: "git:shop", FS: files, Files: names, Changed: changed}, Options{Graph: g})
		if err != nil {
			t.Fatal(err)
		}
		before := g
		for _, imp := range r.Imports {
			g = g.With(time.Time{}, Expand(g, imp.Batch)...)
		}
		g = g.With(time.Time{}, Relink(before, g)...)
	}
	files := fstest.MapFS{"a.sql": {Data: []byte("CREATE TABLE a (id int);\n-- TODO billing\n")}}
	read(nil, files)
	if got := g.Origins(); !slices.Equal(got, []string{"git:shop/a.sql", "git:shop/a.sql#todo"}) {
		t.Errorf("the origins are %q, want one for each reader", got)
	}
	if gaps := g.Gaps(); len(gaps) != 1 || gaps[0].Code != graph.GapUnresolved {
		t.Errorf("the gaps are %+v, want the unresolved name", gaps)
	}
	task := g.Lookup("task:billing")
	if got := g.Entity(task).Description; strings.Contains(got, "hunter2") {
		t.Errorf("the description is %q", got)
	}

	files["b.jsonl"] = &fstest.MapFile{Data: []byte(`{"kind":"entity","urn":"service:billing","name":"billing"}`)}
	read([]string{"b.jsonl"}, files)
	if got := g.SitesBetween(task, g.Lookup("service:billing")); len(got) != 1 || got[0].String() != "a.sql:2" || len(g.Gaps()) > 0 {
		t.Errorf("the reference is at %v with gaps %v, want it resolved at a.sql:2", got, g.Gaps())
	}

	files["a.sql"].Data = []byte("CREATE TABLE a (id int);\n")
	read([]string{"a.sql"}, files)
	if g.Lookup("task:billing") != graph.None || g.Lookup("table:a") == graph.None {
		t.Errorf("the origins are %q, want only the task's gone", g.Origins())
	}
}
