package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/search/internal/postings"
)

// version changes whenever an entity would be indexed differently.
const version = "5"

var errClosed = errors.New("the search index is closed")

// Index searches one graph. It is safe for concurrent use, but only one Index
// may have a folder open at a time.
type Index struct {
	opts     Options
	weights  weights
	dir      string
	vectors  *vectors // nil if they are off
	outlines outlines
	lessons  lessons

	closing context.Context // ends when Close is called
	stop    context.CancelFunc

	writing sync.Mutex // held by Sync, and guards the next three
	store   *postings.Store
	stamp   string
	inStep  bool // the store holds just what the view shows

	mu   sync.RWMutex
	view *view
}

// Open opens the index in dir, or makes one in memory if dir is "". Files that
// are missing, damaged or of another version are rebuilt by the first Sync,
// and nothing is found before it.
func Open(dir string, o Options) (*Index, error) {
	if o.Fusion = cmp.Or(o.Fusion, "score"); o.Fusion != "score" && o.Fusion != "rrf" {
		return nil, fmt.Errorf(`fusion is %q, but must be "score" or "rrf"`, o.Fusion)
	}
	o.MinConfidence = cmp.Or(o.MinConfidence, new(defaultMinConfidence))
	o.ExactMatchConfidence = clamp(cmp.Or(o.ExactMatchConfidence, 1))
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))

	x := &Index{opts: o, weights: tuned, dir: dir, view: newView(graph.New(graph.Rules{}))}
	var err error
	x.store, err = postings.Open(x.path("keywords"), version, o.Log)
	if err != nil {
		return nil, fmt.Errorf("opening the search index in %s: %w", dir, err)
	}
	x.closing, x.stop = context.WithCancel(context.Background())
	if o.Embedder != nil {
		x.vectors = openVectors(x.path("vectors"), o)
	}
	return x, nil
}

// Close stops Run and Embed, and saves what they have done.
func (x *Index) Close() error {
	x.stop()
	x.writing.Lock()
	defer x.writing.Unlock()
	if x.store == nil {
		return nil
	}
	if x.vectors != nil {
		x.vectors.close()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	err := errors.Join(x.view.close(), x.store.Close())
	x.view, x.store = newView(x.view.graph), nil
	return err
}

// Erase deletes the index's files, with all that deleted entities have left in them. The next Sync fills it again.
func (x *Index) Erase() (err error) {
	x.writing.Lock()
	defer x.writing.Unlock()
	if x.store == nil {
		return errClosed
	}
	if s := x.vectors; s != nil {
		<-s.loaded
		s.turn <- struct{}{}
		defer func() { <-s.turn }()
		s.index.Store(nil)
		s.unsaved = 0
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.vectors != nil {
		x.vectors.restart(newView(x.view.graph), nil)
	}
	err = errors.Join(x.view.close(), x.store.Close(), os.RemoveAll(x.path("keywords")), os.RemoveAll(x.path("vectors")))
	x.view, x.inStep = newView(x.view.graph), false
	store, openErr := postings.Open(x.path("keywords"), version, x.opts.Log)
	x.store = store
	return errors.Join(err, openErr)
}

func (x *Index) path(name string) string {
	if x.dir == "" {
		return ""
	}
	return filepath.Join(x.dir, name)
}

// untilClosed returns a context that also ends when the index is closed.
func (x *Index) untilClosed(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	release := context.AfterFunc(x.closing, cancel)
	return ctx, func() { release(); cancel() }
}

func clamp(share float64) float64 { return max(0, min(1, share)) }
