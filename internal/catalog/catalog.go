// Package catalog joins the store, the live graph and the search index of one
// data folder, and is the one path by which anything is written to them.
//
// Several processes may open one folder. Each reads and writes the store itself
// and keeps its own live graph, which it brings up to date before every read.
// The index has one owner, whom the others ask over a local socket.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/access"
	"github.com/sextant/sextant/search"
)

// pastGraphs is how many earlier versions are kept at hand for questions about the past.
const pastGraphs = 4

// Options configure a catalog.
type Options struct {
	Dir    string // the data folder, created if missing
	Rules  graph.Rules
	Search search.Options // the catalog supplies Vectors
	Import ingest.Options // the catalog supplies Origin and Graph
	// Retention is how long history is kept. Zero keeps it for ever.
	Retention time.Duration
	Log       *slog.Logger
	// Namespace is which of the store's graphs to hold, by default [access.DefaultNamespace].
	Namespace string

	shared *store.Store // another catalog's, which that one closes
}

// Catalog is an open data folder. It is safe for concurrent use.
type Catalog struct {
	options Options
	store   *store.Store

	current atomic.Pointer[Snapshot]
	// indexing is a write of this process that is on disk but not yet
	// acknowledged. Readers keep to the snapshot before it rather than wait.
	indexing  atomic.Pointer[Snapshot]
	following sync.Mutex
	writes    writeQueue
	owner     ownership
	past      *lru.Cache[int64, *graph.Graph] // by revision
}

// Snapshot is one whole revision, which never changes.
type Snapshot struct {
	*graph.Graph
	position store.Position
	origins  map[string]Origin
}

// Open opens a data folder. It reads no facts until they are asked for.
func Open(ctx context.Context, o Options) (*Catalog, error) {
	if o.Log == nil {
		o.Log = slog.New(slog.DiscardHandler)
	}
	o.Namespace = cmp.Or(o.Namespace, access.DefaultNamespace)
	if err := access.CheckNamespace(o.Namespace); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.folder(), 0o700); err != nil {
		return nil, fmt.Errorf("data folder: %w", err)
	}
	s, err := o.openStore(ctx)
	if err != nil {
		return nil, err
	}
	o.Search.Vectors = s
	if o.Search.Log == nil {
		o.Search.Log = o.Log
	}
	c := &Catalog{options: o, store: s}
	c.past, _ = lru.New[int64, *graph.Graph](pastGraphs) // fails only for a size under 1
	c.current.Store(&Snapshot{Graph: graph.New(o.Rules)})
	return c, nil
}

func (o Options) openStore(ctx context.Context) (*store.Store, error) {
	if o.shared != nil {
		return o.shared, nil
	}
	return store.Open(ctx, filepath.Join(o.Dir, "sextant.db"))
}

// Close releases the folder. Calls that are under way, [Catalog.Run] among them, must have returned.
func (c *Catalog) Close() error {
	if c.options.shared != nil {
		return c.owner.release()
	}
	return errors.Join(c.owner.release(), c.store.Close())
}

// Snapshot returns the graph with every write that any process has acknowledged.
func (c *Catalog) Snapshot(ctx context.Context) (*Snapshot, error) {
	head, err := c.store.Head(ctx, c.Namespace())
	if err != nil {
		return nil, err
	}
	// In this order, so that a write acknowledged between the two loads is not missed.
	indexing, current := c.indexing.Load(), c.current.Load()
	if head == current.position || indexing != nil && head == indexing.position {
		return current, nil
	}
	c.following.Lock()
	defer c.following.Unlock()
	current = c.newest()
	err = c.store.View(ctx, c.Namespace(), func(tx *store.Tx) error {
		current, err = current.caughtUp(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.publish(current)
	return current, nil
}

// Graph returns the graph of [Catalog.Snapshot].
func (c *Catalog) Graph(ctx context.Context) (*graph.Graph, error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return s.Graph, nil
}

// newest returns the latest snapshot that this process has, published or not.
func (c *Catalog) newest() *Snapshot {
	indexing, current := c.indexing.Load(), c.current.Load()
	if indexing != nil && indexing.after(current) {
		return indexing
	}
	return current
}

func (c *Catalog) publish(s *Snapshot) {
	for {
		current := c.current.Load()
		if !s.after(current) || c.current.CompareAndSwap(current, s) {
			return
		}
	}
}

func (s *Snapshot) after(other *Snapshot) bool {
	return s.position.Revision > other.position.Revision || s.position.State > other.position.State
}

func (s *Snapshot) caughtUp(tx *store.Tx) (*Snapshot, error) {
	if tx.Head() == s.position {
		return s, nil
	}
	d, from := s.edit(), s.position
	if from.Revision < tx.Oldest() { // the way from here is forgotten
		for _, origin := range s.Origins() {
			d.Apply(graph.Change{Removed: s.Asserted(origin)})
		}
		from.Revision = 0
	}
	if err := tx.Replay(from, d); err != nil {
		return nil, err
	}
	return d.done(tx.Head()), nil
}

// draft is the next snapshot in the making.
type draft struct {
	*graph.Editor
	origins map[string]Origin
	shared  bool // origins is still the earlier snapshot's
}

func (s *Snapshot) edit() *draft { return &draft{s.Edit(), s.origins, true} }

// SetState takes the states that describe origins for itself, and passes on the rest.
func (d *draft) SetState(s graph.State) {
	if s.URN != originSubject {
		d.Editor.SetState(s)
		return
	}
	if d.shared {
		own := make(map[string]Origin, len(d.origins)+1)
		maps.Copy(own, d.origins)
		d.origins, d.shared = own, false
	}
	if origin, ok := decodeOrigin(s); ok {
		d.origins[s.Key] = origin
	} else {
		delete(d.origins, s.Key)
	}
}

func (d *draft) done(p store.Position) *Snapshot {
	return &Snapshot{Graph: d.Done(p.Revision), position: p, origins: d.origins}
}
