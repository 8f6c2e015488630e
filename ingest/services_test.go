package ingest_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

var updateServices = flag.Bool("update-services", false, "rewrite the graphs in testdata/services")

// serviceProject returns an archive, and its files without the last, which is the graph that they give.
func serviceProject(t testing.TB, name string) (*txtar.Archive, files) {
	archive, err := txtar.ParseFile(name)
	must(t, err)
	project := files{}
	for _, f := range archive.Files[:len(archive.Files)-1] {
		project[f.Name] = string(f.Data)
	}
	return archive, project
}

func serviceArchives(t testing.TB) []string {
	names, err := filepath.Glob("testdata/services/*.txtar")
	must(t, err)
	return names
}

// listing writes each entity with its sites and its edges, and then the gaps.
func (w *world) listing() string {
	var b strings.Builder
	for _, id := range slices.SortedFunc(w.All(), w.Compare) {
		e := w.Entity(id)
		fmt.Fprint(&b, e.URN, " ", texts(w.Sites(id)))
		for _, key := range []string{graph.KeyFolders, graph.KeyHosts, graph.KeyRole, graph.KeyHandler, graph.KeyFields} {
			if value := e.Properties.Get(key); value != "" {
				fmt.Fprint(&b, " ", key, "=", value)
			}
		}
		var edges []string
		for _, l := range w.Links(id) {
			if l.Outgoing && l.Type != graph.EdgeContains {
				edges = append(edges, strings.TrimSpace(fmt.Sprint(l.Type, " ", w.Entity(l.Other).URN, " ", texts(w.SitesBetween(id, l.Other)), " ", l.Properties)))
			}
		}
		slices.Sort(edges)
		b.WriteString(strings.Join(append([]string{""}, edges...), "\n    ") + "\n")
	}
	for _, gap := range w.gaps() {
		if !strings.HasPrefix(gap, string(graph.GapUnreadKind)) {
			b.WriteString("gap " + gap + "\n")
		}
	}
	return b.String()
}

func TestServicesAndTheirAPIs(t *testing.T) {
	for _, name := range serviceArchives(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, project := serviceProject(t, name)
			w, want := newWorld(t), &archive.Files[len(archive.Files)-1]
			result := w.importTree(project.tree())
			if *updateServices {
				want.Data = []byte(w.listing())
				must(t, os.WriteFile(name, txtar.Format(archive), 0o600))
			} else if diff := cmp.Diff(string(want.Data), w.listing()); diff != "" {
				t.Error(diff)
			}
			if stored := fmt.Sprintf("%+v", result); strings.Contains(stored, "hunter2") {
				t.Error("the value of a variable was kept")
			}
			w.unchangedBy(func() { w.importTree(project.tree()) })

			for file, text := range project {
				project[file] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			saved := newWorld(t)
			saved.importTree(project.tree())
			if diff := cmp.Diff(w.listing(), saved.listing()); diff != "" {
				t.Errorf("as Windows saves the files:\n%s", diff)
			}
		})
	}
}

// Each file is deleted and brought back, and each time only what depends on it is read.
func TestServicesFollowEditsAsAFreshImportWould(t *testing.T) {
	for _, name := range serviceArchives(t) {
		archive, project := serviceProject(t, name)
		w := newWorld(t)
		w.importTree(project.tree())
		for _, f := range archive.Files[:len(archive.Files)-1] {
			if slices.Contains([]string{"Dockerfile", "package.json", "go.mod", "pyproject.toml"}, filepath.Base(f.Name)) {
				continue // only their being there counts, which is looked at when another file changes
			}
			for _, present := range []bool{false, true} {
				if delete(project, f.Name); present {
					project[f.Name] = string(f.Data)
				}
				tree, fresh := project.tree(), newWorld(t)
				fresh.importTree(tree)
				tree.Changed = []string{f.Name}
				w.importTree(tree)
				if diff := cmp.Diff(fresh.listing(), w.listing()); diff != "" {
					t.Errorf("%s, with %s present: %v\n%s", name, f.Name, present, diff)
					w = fresh
				}
			}
		}
	}
}

func TestCallersFindAnAPIOfAnotherRepositoryInEitherOrder(t *testing.T) {
	server := files{"pay.proto": "package pay;\nservice Till { rpc Charge(A) returns (A); }\nmessage A {}\n"}.tree()
	client := files{"app.py": "import grpc\nstub = pay_pb2_grpc.TillStub(channel)\nstub.Charge(a)\n"}.tree()
	server.Repository = "git:example.com/server"
	for _, order := range [][]ingest.Tree{{server, client}, {client, server}} {
		w := newWorld(t)
		w.importTree(order[0])
		w.importTree(order[1])
		w.between("file:app.py", "Charge", "app.py:3")
	}
}

func TestRoutesOfTwoRepositoriesStayApart(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"a", "b"} {
		tree := files{"app.py": "from flask import Flask\napp = Flask('x')\n@app.get('/health')\ndef health(): pass\n"}.tree()
		tree.Repository = "git:example.com/" + name
		w.importTree(tree)
	}
	if found := w.Named("GET /health"); len(found) != 2 {
		t.Errorf("%d routes, want 2", len(found))
	}
}

func FuzzServices(f *testing.F) {
	for _, name := range serviceArchives(f) {
		archive, _ := serviceProject(f, name)
		for _, file := range archive.Files[:len(archive.Files)-1] {
			for _, end := range []int{len(file.Data), len(file.Data) / 2, len(file.Data) * 2 / 3} {
				f.Add(file.Name, string(file.Data[:end]))
			}
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		if !filepath.IsLocal(name) || filepath.Clean(name) != name || name == "." {
			return
		}
		project := files{name: text}
		if chart, _, isTemplate := strings.Cut(name, "/templates/"); isTemplate {
			project[chart+"/Chart.yaml"] = "name: c"
		}
		result, _ := ingest.ReadTree(t.Context(), project.tree(), ingest.Options{})
		for _, imp := range result.Imports {
			if imp.Unread != nil && strings.Contains(imp.Unread.Error(), "fault in Sextant") {
				t.Error(imp.Unread)
			}
		}
	})
}
