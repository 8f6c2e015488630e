package catalog

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/sextant/sextant/search"
)

// followEvery is how often a long-lived process looks for others' writes to
// index, and for an owner that has gone. A replica is told of writes
// sooner, unless a notification is lost.
const followEvery = 400 * time.Millisecond

// ownership is this process's claim on the folder's index.
type ownership struct {
	mu     sync.Mutex
	lock   *flock.Flock
	socket *socket
	index  atomic.Pointer[index]
}

// index is the search index, with the revision that it reflects.
type index struct {
	*search.Index
	stamp     string                   // the store and the rules
	purgeFile string                   // names the latest purge that it has heeded
	syncing   chan struct{}            // a lock that can be given up on
	synced    atomic.Pointer[Snapshot] // nil until the first sync
	teaching  sync.Mutex               // guards taught
	taught    int64                    // the edition of the lessons that it has
}

func (o *ownership) held() *index { return o.index.Load() }

// own returns the index, taking it over if no other process has it, or else nil.
func (c *Catalog) own() (*index, error) {
	o := &c.owner
	if ix := o.held(); ix != nil {
		return ix, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if ix := o.held(); ix != nil {
		return ix, nil
	}
	lock := flock.New(filepath.Join(c.Folder(), "owner.lock"))
	if got, err := lock.TryLock(); err != nil || !got {
		return nil, err
	}
	opened, err := search.Open(filepath.Join(c.Folder(), "index", c.Namespace()), c.options.Search)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	ix := &index{Index: opened, purgeFile: filepath.Join(c.Folder(), "purged"), stamp: fmt.Sprint(c.store.ID(), c.options.Rules), syncing: make(chan struct{}, 1)}
	socket, err := listen(c.Folder(), func(ctx context.Context, r request) (reply, error) { return c.answer(ctx, ix, r, nil) })
	if err != nil {
		return nil, errors.Join(err, opened.Close(), lock.Close())
	}
	o.lock, o.socket = lock, socket
	o.index.Store(ix)
	return ix, nil
}

func (o *ownership) release() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	ix := o.index.Swap(nil)
	if ix == nil {
		return nil
	}
	return errors.Join(o.socket.close(), ix.Close(), o.lock.Close())
}

// sync brings the index at least as far as a snapshot.
func (ix *index) sync(ctx context.Context, s *Snapshot, progress func(done, total int)) error {
	if ix.covers(s) {
		return nil
	}
	select {
	case ix.syncing <- struct{}{}:
		defer func() { <-ix.syncing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if ix.covers(s) {
		return nil
	}
	if err := ix.forgetPurged(s); err != nil {
		return err
	}
	if err := ix.Sync(ctx, s.Graph, fmt.Sprint(ix.stamp, " ", s.Revision(), " ", s.position.Mark), progress); err != nil {
		return err
	}
	ix.synced.Store(s)
	return nil
}

func (ix *index) covers(s *Snapshot) bool {
	at := ix.synced.Load()
	return at != nil && (at.era > s.era || at.era == s.era && at.Revision() >= s.Revision() && (at.position.State >= s.position.State || at.StateOf(purgeSubject, purgeKey) == s.StateOf(purgeSubject, purgeKey)))
}

// Run does the background work of a long-lived process until ctx ends. It
// takes over the index as soon as no other process has it, then indexes what
// others write and computes vectors.
func (c *Catalog) Run(ctx context.Context) {
	var embedding sync.WaitGroup
	defer embedding.Wait()
	defer c.replica.standing.Store(nil)
	var (
		started   bool
		lastError string
	)
	for tick := time.Tick(followEvery); ; {
		changed := c.store.Changed(c.Namespace()) // before looking, so that no write falls between
		ix, err := c.follow(ctx)
		if err != nil && ctx.Err() == nil && err.Error() != lastError {
			lastError = err.Error()
			c.options.Log.Error("following the store", "error", err)
		} else if err == nil && lastError != "" {
			lastError = ""
			c.options.Log.Info("following the store again")
		}
		if err == nil && ix != nil && !started {
			started = true
			embedding.Go(func() { ix.Run(ctx) })
			embedding.Go(func() { c.collect(ctx) })
		}
		select {
		case <-tick:
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (c *Catalog) follow(ctx context.Context) (*index, error) {
	var (
		opening  sync.WaitGroup
		ix       *index
		indexErr error
	)
	opening.Go(func() { ix, indexErr = c.own() }) // while the graph loads
	began, next := time.Now(), c.latest
	if c.replica.active() {
		next = c.advance
	}
	s, err := next(ctx)
	opening.Wait()
	if err == nil && ix != nil {
		indexErr = errors.Join(ix.sync(ctx, s, nil), c.teach(ctx, ix))
	}
	// Not before the first indexing, during which nothing follows but the reads themselves.
	if c.options.Database != "" && (c.replica.active() || time.Since(began) < staleAfter) {
		c.replica.report(began, err)
	}
	return ix, errors.Join(err, indexErr)
}
