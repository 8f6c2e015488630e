package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/server/access"
)

// ImportOptions returns the options with which to read files for this catalog.
func (c *Catalog) ImportOptions(ctx context.Context, origin string) (ingest.Options, error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return ingest.Options{}, err
	}
	return c.OptionsFor(s, origin), nil
}

// OptionsFor returns the options with which to read files against a snapshot.
func (c *Catalog) OptionsFor(s *Snapshot, origin string) ingest.Options {
	o := c.options.Import
	o.Origin, o.Graph = origin, s.Graph
	return o
}

// Try returns what committing imports would do, and the snapshot that would
// come of it. Nothing is stored.
func (s *Snapshot) Try(imports ...ingest.Import) (*Snapshot, []Outcome) {
	t := trial{s.position}
	next, outcomes, _ := s.store(&t, time.Now(), imports) // a trial cannot fail
	next, _ = next.relink(&t, time.Now(), s)
	return next, outcomes
}

// ReadEvents reads OpenLineage events for this catalog, without waiting for its graph.
func (c *Catalog) ReadEvents(src io.Reader, name string) (ingest.Events, error) {
	return ingest.ReadEvents(src, name, c.options.Import)
}

// Commit stores imports, all or none, each that changes anything as a revision
// of its own. When it returns they are on disk, and visible to the next walk or
// keyword search of any process. An import that failed to read fails the commit.
func (c *Catalog) Commit(ctx context.Context, imports ...ingest.Import) ([]Outcome, error) {
	return c.CommitAt(ctx, time.Time{}, imports...)
}

// CommitAt is [Catalog.Commit] for revisions that are dated at some other time than now.
func (c *Catalog) CommitAt(ctx context.Context, at time.Time, imports ...ingest.Import) ([]Outcome, error) {
	return c.write(ctx, &write{at: at, plan: func(*Snapshot) ([]ingest.Import, error) { return imports, nil }})
}

// CommitRepositories is [Catalog.Commit] that also records the repositories which the imports were read from.
func (c *Catalog) CommitRepositories(ctx context.Context, updates []RepositoryUpdate, imports ...ingest.Import) ([]Outcome, error) {
	return c.write(ctx, &write{updates: updates, plan: func(*Snapshot) ([]ingest.Import, error) { return imports, nil }})
}

// Update commits what plan makes of the latest graph, with no other write in
// between. It is for writes that depend on what is there, such as counters.
func (c *Catalog) Update(ctx context.Context, plan func(*Snapshot) ([]ingest.Import, error)) ([]Outcome, error) {
	return c.write(ctx, &write{plan: plan})
}

type write struct {
	who     *access.Identity
	at      time.Time
	plan    func(*Snapshot) ([]ingest.Import, error)
	updates []RepositoryUpdate

	done     bool
	outcomes []Outcome
	err      error
}

// writeQueue lets the writes that arrive during one transaction share the
// next, and with it one flush to disk and one update of the index.
type writeQueue struct {
	turn    sync.Mutex
	mu      sync.Mutex
	waiting []*write
}

func (c *Catalog) write(ctx context.Context, w *write) ([]Outcome, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w.who = access.From(ctx)
	q := &c.writes
	q.mu.Lock()
	q.waiting = append(q.waiting, w)
	q.mu.Unlock()

	q.turn.Lock()
	defer q.turn.Unlock()
	if !w.done {
		q.mu.Lock()
		group := q.waiting
		q.waiting = nil
		q.mu.Unlock()
		// One caller's giving up must not fail the others.
		c.commitGroup(context.WithoutCancel(ctx), group)
	}
	if w.err != nil {
		return nil, w.err
	}
	return w.outcomes, nil
}

func (c *Catalog) commitGroup(ctx context.Context, group []*write) {
	var err error
	defer func() {
		if cause := recover(); cause != nil { // the transaction is undone, and the server goes on
			c.options.Log.Error("a write failed", "panic", cause, "stack", string(debug.Stack()))
			err = errors.New("the write met a fault in Sextant, and nothing was written; the log has the cause")
		}
		for _, w := range group {
			w.done, w.err = true, cmp.Or(w.err, err)
		}
	}()
	if err = c.commit(ctx, group); errors.Is(err, ErrUnavailable) {
		err = fmt.Errorf("%w; the write was stored whole or not at all, so send it again shortly", err)
	}
}

func (c *Catalog) commit(ctx context.Context, group []*write) error {
	s, err := c.latest(ctx) // catch up before other processes are kept waiting
	if err != nil {
		return err
	}
	err = c.store.Update(ctx, c.Namespace(), func(tx *store.Tx) (err error) {
		if s, err = c.caughtUp(c.current.Load(), tx); err != nil {
			return err
		}
		c.publish(s)
		before := s
		for _, w := range group {
			if s, err = w.apply(ctx, tx, s); err != nil {
				return err
			}
		}
		if s, err = s.relink(tx, group[len(group)-1].time(), before); err != nil {
			return err
		}
		return c.tidy(tx, s)
	})
	if err != nil {
		return err
	}
	c.indexing.Store(s)
	defer c.indexing.Store(nil)
	if index := c.owner.held(); index != nil {
		// The write stands. If indexing failed, the next search tries again and reports it.
		if err := index.sync(ctx, s, nil); err != nil {
			c.options.Log.Error("updating the search index", "error", err)
		}
	}
	c.publish(s)
	return nil
}

// apply adds one write to a transaction. An error of the write's own is kept
// with it, and leaves the transaction good for the others.
func (w *write) apply(ctx context.Context, tx *store.Tx, s *Snapshot) (*Snapshot, error) {
	imports, err := w.plan(s)
	for _, im := range imports {
		err = errors.Join(err, im.Err, mayWrite(w.who, im.Batch.Origin))
	}
	for _, u := range w.updates {
		err = errors.Join(err, u.check(s))
	}
	if w.err = err; err != nil {
		return s, nil //nolint:nilerr // reported to the write's own caller
	}
	for _, u := range w.updates {
		state, err := s.putRepository(tx, u)
		if err != nil {
			return nil, err
		}
		if s, err = s.record(tx, graph.Stamp{}, graph.Change{}, []graph.State{state}); err != nil {
			return nil, err
		}
	}
	s, w.outcomes, err = s.store(tx, w.time(), imports)
	for _, outcome := range w.outcomes {
		if err := audit(ctx, tx, w.who, outcome); err != nil {
			return nil, err
		}
	}
	return s, err
}

func (w *write) time() time.Time { return cmp.Or(w.at, time.Now()).UTC().Truncate(time.Millisecond) }
