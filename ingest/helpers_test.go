package ingest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// files maps names to contents.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

// dir writes the files to a new folder.
func (f files) dir(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "repo")
	must(t, os.CopyFS(dir, f.fs()))
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error is %v, want one with %q", err, part)
		}
	}
}

func wantList(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

// world is a graph that imports are applied to, as a catalog would.
type world struct {
	*graph.Graph
	t       *testing.T
	options ingest.Options
}

func newWorld(t *testing.T) *world { return &world{Graph: graph.New(graph.Rules{}), t: t} }

func (w *world) importPath(path string) ingest.Result {
	w.t.Helper()
	w.options.Graph = w.Graph
	return w.apply(ingest.Path(w.t.Context(), path, w.options))
}

func (w *world) importFiles(f files) ingest.Result {
	w.t.Helper()
	w.options.Graph = w.Graph
	return w.apply(ingest.FS(w.t.Context(), f.fs(), "repo", w.options))
}

func (w *world) apply(r ingest.Result, err error) ingest.Result {
	w.t.Helper()
	must(w.t, err)
	var batches []graph.Batch
	for _, imp := range r.Imports {
		must(w.t, imp.Err)
		batches = append(batches, imp.Batch)
	}
	w.Graph = stored(w.Graph, batches...)
	return r
}

func (w *world) remove(origin string) { w.Graph = stored(w.Graph, graph.Batch{Origin: origin}) }

func stored(before *graph.Graph, batches ...graph.Batch) *graph.Graph {
	g := before
	for _, b := range batches {
		g = g.With(time.Time{}, ingest.Expand(g, b)...)
	}
	return g.With(time.Time{}, ingest.Relink(before, g)...)
}

// unchangedBy fails the test if an import makes a revision.
func (w *world) unchangedBy(importing func()) {
	w.t.Helper()
	before := w.Graph
	importing()
	if w.Revision() != before.Revision() {
		for id := range w.Changed(before) {
			w.t.Logf("%+v\nbecame %+v", before.Entity(id), w.Entity(id))
		}
		w.t.Fatal("the import changed the graph")
	}
}

func (w *world) id(name string) graph.ID {
	w.t.Helper()
	id := w.Lookup(name)
	if id == graph.None || w.Placeholder(id) {
		w.t.Fatalf("no entity %s", name)
	}
	return id
}

// has checks an entity's properties, given as keys and values.
func (w *world) has(name string, pairs ...string) {
	w.t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		if got := w.Entity(w.id(name)).Properties.Get(pair[0]); got != pair[1] {
			w.t.Errorf("%s has %s %q, want %q", name, pair[0], got, pair[1])
		}
	}
}

func (w *world) columns(table string) (names []string) {
	w.t.Helper()
	for _, id := range w.Columns(w.id(table)) {
		names = append(names, w.Entity(id).Name)
	}
	return names
}

// edgesFrom lists as "type target", in order, the edges that leave a URN, other than to its columns.
func edgesFrom(r ingest.Result, urn string) (edges []string) {
	for _, imp := range r.Imports {
		for _, e := range imp.Batch.Edges {
			if e.Source == urn && e.Type != "contains" {
				edges = append(edges, e.Type+" "+e.Target)
			}
		}
	}
	slices.Sort(edges)
	return edges
}

func origins(r ingest.Result) (all []string) {
	for _, imp := range r.Imports {
		all = append(all, imp.Batch.Origin)
	}
	return all
}
