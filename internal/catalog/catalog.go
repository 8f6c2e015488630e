// Package catalog joins the store, the live graph and the search index of one
// data folder, and is the one path by which anything is written to them.
//
// Several processes may open one folder. Each reads and writes the store itself
// and keeps its own live graph, which it brings up to date before every read.
// The index has one owner, whom the others ask over a local socket.
//
// With a database for a store, the folder holds only the index, and processes on
// any number of machines are replicas. One that runs follows the database in the
// background, and so reads without asking it.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/words"
	"github.com/sextant/sextant/search"
)

// pastGraphs is how many earlier versions are kept at hand for questions about the past.
const pastGraphs = 4

// Options configure a catalog.
type Options struct {
	Dir string // the data folder, created if missing
	// Database is the URL of a PostgreSQL store, to use in place of the folder's own.
	Database string
	Rules    graph.Rules
	Search   search.Options // the catalog supplies Vectors
	Import   ingest.Options // the catalog supplies Origin and Graph
	// Retention is how long history is kept. Zero keeps it for ever.
	Retention time.Duration
	Log       *slog.Logger
	// Namespace is which of the store's graphs to hold, by default [access.DefaultNamespace].
	Namespace string
	// Workplace, if set, has [Catalog.Current] answer from a checkout.
	Workplace Workplace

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
	standIn   standIn
	replica   replica
	past      *lru.Cache[int64, *Snapshot] // by revision
}

// Snapshot is one whole revision, which never changes.
type Snapshot struct {
	*graph.Graph
	position store.Position
	era      int        // counts the times that the graph had to be read afresh
	files    *fileStore // nil in a mirror
	work     *overlay   // nil if it is just what is stored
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
	c.past, _ = lru.New[int64, *Snapshot](pastGraphs) // fails only for a size under 1
	files := &fileStore{store: s, namespace: o.Namespace}
	files.lists, _ = lru.New[int64, []words.File](listsKept)
	c.current.Store(&Snapshot{Graph: graph.New(o.Rules), files: files})
	return c, nil
}

// Close releases the folder. Calls that are under way, [Catalog.Run] among them, must have returned.
func (c *Catalog) Close() error {
	if c.options.shared != nil {
		return errors.Join(c.owner.release(), c.standIn.close())
	}
	return errors.Join(c.owner.release(), c.standIn.close(), c.store.Close())
}

// Snapshot returns the graph with every write that any process has
// acknowledged. On a running replica, others' writes show a moment later: see
// [Catalog.Reach] and [Catalog.Stale].
func (c *Catalog) Snapshot(ctx context.Context) (*Snapshot, error) {
	if c.replica.active() {
		return c.current.Load(), nil
	}
	return c.latest(ctx)
}

// latest asks the store whether there is anything new, and takes it in.
func (c *Catalog) latest(ctx context.Context) (*Snapshot, error) {
	head, err := c.head(ctx)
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
	if current, err = c.read(ctx); err != nil {
		return nil, err
	}
	c.publish(current)
	return current, nil
}

// read makes a snapshot of the store's head, and does not publish it.
func (c *Catalog) read(ctx context.Context) (s *Snapshot, err error) {
	s = c.newest() // before the view begins, which would otherwise seem to have gone back
	err = c.store.View(ctx, c.Namespace(), func(tx *store.Tx) error {
		s, err = c.caughtUp(s, tx)
		return err
	})
	return s, err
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
	if s.era != other.era {
		return s.era > other.era
	}
	return s.position.Revision > other.position.Revision || s.position.State > other.position.State
}

func (c *Catalog) caughtUp(s *Snapshot, tx *store.Tx) (*Snapshot, error) {
	if tx.Head() == s.position {
		return s, nil
	}
	if continues, err := tx.Continues(s.position); err != nil {
		return nil, err
	} else if !continues {
		if s.Revision() > 0 {
			c.options.Log.Warn("reading the graph afresh: the store was set back in time, or has forgotten the way from here",
				"had", s.Revision(), "store", tx.Head().Revision)
		}
		s = &Snapshot{Graph: graph.New(c.options.Rules), era: s.era + 1, files: s.files}
	}
	d := s.edit()
	if err := tx.Replay(s.position, d); err != nil {
		return nil, err
	}
	return d.done(tx.Head()), nil
}

// draft is the next snapshot in the making.
type draft struct {
	*graph.Editor
	era   int
	files *fileStore
}

func (s *Snapshot) edit() *draft { return &draft{s.Edit(), s.era, s.files} }

// SetState files what describes an origin under that origin, so that writing one copies no other's.
func (d *draft) SetState(s graph.State) {
	if s.URN == originSubject {
		s = graph.StateFor(s.Key, originKey, s.Value)
	}
	d.Editor.SetState(s)
}

func (d *draft) done(p store.Position) *Snapshot {
	return &Snapshot{Graph: d.Done(p.Revision), position: p, era: d.era, files: d.files}
}
