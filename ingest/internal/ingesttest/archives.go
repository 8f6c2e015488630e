package ingesttest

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
)

var update = flag.Bool("update", false, "rewrite the graphs in testdata")

// archived returns an archive, and its files without the last, which is the graph that they give.
func archived(t testing.TB, name string) (*txtar.Archive, Files) {
	archive, err := txtar.ParseFile(name)
	Must(t, err)
	project := Files{}
	for _, f := range archive.Files[:len(archive.Files)-1] {
		project[f.Name] = string(f.Data)
	}
	return archive, project
}

func archiveNames(t testing.TB) []string {
	names, err := filepath.Glob("testdata/*.txtar")
	if Must(t, err); len(names) == 0 {
		t.Fatal("testdata has no archive")
	}
	return names
}

// outline writes each entity with its sites and its edges, and then the gaps.
func (w *World) outline() string {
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
	for _, gap := range w.GapList() {
		if !strings.HasPrefix(gap, string(graph.GapUnreadKind)) {
			b.WriteString("gap " + gap + "\n")
		}
	}
	return b.String()
}

// CheckArchives holds each project in testdata to the graph that ends its archive, also as Windows saves its files.
func CheckArchives(t *testing.T) {
	for _, name := range archiveNames(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, project := archived(t, name)
			w, want := NewWorld(t), &archive.Files[len(archive.Files)-1]
			result := w.ImportTree(project.Tree())
			if *update {
				want.Data = []byte(w.outline())
				Must(t, os.WriteFile(name, txtar.Format(archive), 0o600))
			} else if diff := cmp.Diff(string(want.Data), w.outline()); diff != "" {
				t.Error(diff)
			}
			if stored := fmt.Sprintf("%+v", result); strings.Contains(stored, "hunter2") {
				t.Error("the value of a variable was kept")
			}
			w.UnchangedBy(func() { w.ImportTree(project.Tree()) })

			for file, text := range project {
				project[file] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
			}
			saved := NewWorld(t)
			saved.ImportTree(project.Tree())
			if diff := cmp.Diff(w.outline(), saved.outline()); diff != "" {
				t.Errorf("as Windows saves the files:\n%s", diff)
			}
		})
	}
}

// CheckEdits deletes each file of each project in testdata and brings it back. Each time, reading
// only what depends on it must give what a fresh import does.
func CheckEdits(t *testing.T) {
	for _, name := range archiveNames(t) {
		archive, project := archived(t, name)
		w := NewWorld(t)
		w.ImportTree(project.Tree())
		for _, f := range archive.Files[:len(archive.Files)-1] {
			if slices.Contains([]string{"Dockerfile", "package.json", "go.mod", "pyproject.toml"}, filepath.Base(f.Name)) {
				continue // only their being there counts, which is looked at when another file changes
			}
			for _, present := range []bool{false, true} {
				if delete(project, f.Name); present {
					project[f.Name] = string(f.Data)
				}
				tree, fresh := project.Tree(), NewWorld(t)
				fresh.ImportTree(tree)
				tree.Changed = []string{f.Name}
				w.ImportTree(tree)
				if diff := cmp.Diff(fresh.outline(), w.outline()); diff != "" {
					t.Errorf("%s, with %s present: %v\n%s", name, f.Name, present, diff)
					w = fresh
				}
			}
		}
	}
}
