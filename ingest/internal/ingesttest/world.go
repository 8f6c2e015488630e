// Package ingesttest holds what the tests of ingest and of its readers share:
// a graph to import into, ways to look at it, and sample inputs.
package ingesttest

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

// World is a graph that imports are applied to, as a catalog would.
type World struct {
	*graph.Graph
	T       *testing.T
	Options ingest.Options
}

// NewWorld returns an empty graph.
func NewWorld(t *testing.T) *World { return &World{Graph: graph.New(graph.Rules{}), T: t} }

// ImportPath imports a file or a folder from disk.
func (w *World) ImportPath(path string) ingest.Result {
	w.T.Helper()
	w.Options.Graph = w.Graph
	return w.Apply(ingest.Path(w.T.Context(), path, w.Options))
}

// ImportFiles imports files as a folder.
func (w *World) ImportFiles(f Files) ingest.Result {
	w.T.Helper()
	w.Options.Graph = w.Graph
	return w.Apply(ingest.FS(w.T.Context(), f.FS(), "repo", w.Options))
}

// ImportTree imports a repository, or what has changed in it.
func (w *World) ImportTree(t ingest.Tree) ingest.Result {
	w.T.Helper()
	w.Options.Graph = w.Graph
	return w.Apply(ingest.ReadTree(w.T.Context(), t, w.Options))
}

// Push stores what a connector sent.
func (w *World) Push(p ingest.Push, err error) {
	w.T.Helper()
	Must(w.T, err)
	im, err := p(w.Graph)
	Must(w.T, err)
	w.Graph = Stored(w.Graph, im.Batch)
}

// Apply stores the result of an import, which must have no error.
func (w *World) Apply(r ingest.Result, err error) ingest.Result {
	w.T.Helper()
	Must(w.T, err)
	var batches []graph.Batch
	for _, imp := range r.Imports {
		Must(w.T, imp.Err)
		batches = append(batches, imp.Batch)
	}
	w.Graph = Stored(w.Graph, batches...)
	return r
}

// Remove takes an origin's facts away.
func (w *World) Remove(origin string) { w.Graph = Stored(w.Graph, graph.Batch{Origin: origin}) }

// Stored returns the graph after some batches, linked as a catalog would link it.
func Stored(before *graph.Graph, batches ...graph.Batch) *graph.Graph {
	g := before
	for _, b := range batches {
		g = g.With(time.Time{}, ingest.Expand(g, b)...)
	}
	return g.With(time.Time{}, ingest.Relink(before, g)...)
}

// Stream reads a text as if from standard input.
func Stream(t *testing.T, text string, o ingest.Options) (ingest.Import, error) {
	return ingest.Stream(t.Context(), strings.NewReader(text), "in", o)
}

// FaultOf returns the error of importing one file by name.
func FaultOf(t *testing.T, name, content string) error {
	t.Helper()
	r, err := ingest.Path(t.Context(), filepath.Join(Files{name: content}.Dir(t), name), ingest.Options{})
	Must(t, err)
	return r.Imports[0].Err
}

// EitherOrder imports two files of a folder by name, each way round.
func EitherOrder(t *testing.T, f Files, a, b string, check func(*World)) {
	t.Helper()
	dir := f.Dir(t)
	for _, order := range [][]string{{a, b}, {b, a}} {
		w := NewWorld(t)
		for _, name := range order {
			w.ImportPath(filepath.Join(dir, name))
		}
		check(w)
	}
}

// UnchangedBy fails the test if an import makes a revision.
func (w *World) UnchangedBy(importing func()) {
	w.T.Helper()
	before := w.Graph
	importing()
	if w.Revision() != before.Revision() {
		for id := range w.Changed(before) {
			w.T.Logf("%+v\nbecame %+v", before.Entity(id), w.Entity(id))
		}
		w.T.Fatal("the import changed the graph")
	}
}
