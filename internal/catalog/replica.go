package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/sextant/sextant/graph/store"
)

const (
	// staleAfter is how long a replica may go without finding itself up to date before its answers say so.
	staleAfter = 3 * time.Second
	// headWait is how long the database may take to name its latest revision before it counts as away.
	headWait = 10 * time.Second
)

// ErrUnavailable matches the errors of a database that is away for now. A write
// that meets one was stored whole or not at all.
var ErrUnavailable = store.ErrUnavailable

// ErrNoSuchRevision matches the error of asking for a revision that the store has not reached.
var ErrNoSuchRevision = errors.New("there is no such revision yet")

// replica is how far a process that follows a database in the background can be
// trusted. While it has a standing, reads are answered from memory alone.
type replica struct{ standing atomic.Pointer[standing] }

type standing struct {
	confirmed time.Time // it had every write from before then
	failure   error     // of its last attempt to follow
}

func (r *replica) active() bool { return r.standing.Load() != nil }

// report records an attempt to follow that began at a time.
func (r *replica) report(began time.Time, err error) {
	if last := r.standing.Load(); err == nil {
		r.standing.Store(&standing{confirmed: began})
	} else if last != nil {
		r.standing.Store(&standing{last.confirmed, err})
	}
}

// openStore opens the store that the options name. For a database it narrows
// them to a folder of its own, since the data folder may serve other stores too.
func (o *Options) openStore(ctx context.Context) (*store.Store, error) {
	if o.shared != nil {
		return o.shared, nil
	}
	if o.Database == "" {
		path := filepath.Join(o.Dir, "sextant.db")
		// SQLite takes an empty file for a new database, but an index comes only after a store.
		if _, err := os.Stat(filepath.Join(o.Dir, "index")); err == nil {
			if file, err := os.Stat(path); err == nil && file.Size() == 0 {
				return nil, fmt.Errorf("store %s: it is damaged (the file is empty); restore a backup into an empty folder, or delete the file to start afresh", path)
			}
		}
		return store.Open(ctx, path)
	}
	s, err := store.Connect(ctx, o.Database)
	if err != nil {
		return nil, err
	}
	o.Dir = filepath.Join(o.Dir, fmt.Sprintf("db-%.6x", sha256.Sum256([]byte(s.ID()+s.String())))) // a copy of a database has its ID
	if o.Search.Embedder != nil {
		o.Search.Embedder = sharedEmbedder{o.Search.Embedder, s}
	}
	if err := os.MkdirAll(o.folder(), 0o700); err != nil {
		return nil, errors.Join(fmt.Errorf("data folder: %w", err), s.Close())
	}
	return s, nil
}

// Location names the store for people: the data folder, or the database without its login.
func (c *Catalog) Location() string {
	if c.options.Database != "" {
		return c.store.String()
	}
	return c.options.Dir
}

// Stale reports whether answers may lack writes that others have acknowledged,
// and if so from what time on. Only a replica's can: one that has lost its
// database, or is still indexing a large import.
func (c *Catalog) Stale() (since time.Time, stale bool) {
	s := c.replica.standing.Load()
	if s == nil || s.failure == nil && time.Since(s.confirmed) < staleAfter {
		return time.Time{}, false
	}
	return s.confirmed.UTC(), true
}

// Reach returns once every later read will see at least a revision.
func (c *Catalog) Reach(ctx context.Context, revision int64) error {
	if c.current.Load().Revision() >= revision {
		return nil
	}
	s, err := c.latest(ctx)
	if err == nil && s.Revision() < revision {
		// The revision may be this process's own, and about to be acknowledged.
		c.publish(c.newest())
		if s = c.current.Load(); s.Revision() < revision {
			return fmt.Errorf("%w: %d was asked for, and the latest is %d", ErrNoSuchRevision, revision, s.Revision())
		}
	}
	return err
}

func (c *Catalog) head(ctx context.Context) (store.Position, error) {
	if c.options.Database == "" {
		return c.store.Head(ctx, c.Namespace())
	}
	waiting, cancel := context.WithTimeout(ctx, headWait)
	defer cancel()
	head, err := c.store.Head(waiting, c.Namespace())
	if err != nil && ctx.Err() == nil && waiting.Err() != nil {
		err = fmt.Errorf("store %s: %w: it gave no answer in %v", c.store, ErrUnavailable, headWait)
	}
	return head, err
}

// advance takes in others' writes, and shows them once they are indexed, so
// that no search has to wait for that.
func (c *Catalog) advance(ctx context.Context) (*Snapshot, error) {
	head, err := c.head(ctx)
	if err != nil || head == c.newest().position {
		return c.current.Load(), err
	}
	c.writes.turn.Lock() // a write of our own would make the same snapshot
	defer c.writes.turn.Unlock()
	s, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	if ix := c.owner.held(); ix != nil {
		_ = ix.sync(ctx, s, nil) // the caller tries again, and reports it
	}
	c.publish(s)
	return s, nil
}
