package catalog

import (
	"context"
	"time"

	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/search"
)

// The latest lessons that are kept: of one entity, so that a popular one cannot
// crowd out the rest, and in all.
const (
	lessonsEach = 32
	maxLessons  = 4000
)

// Count adds to counters, which make no revision.
func (c *Catalog) Count(ctx context.Context, counters []ledger.Counter) error {
	return ledger.Of(c.store).Count(ctx, c.Namespace(), counters)
}

// Counters returns what every process has counted of a kind since a time.
func (c *Catalog) Counters(ctx context.Context, kind string, since time.Time) ([]ledger.Counter, error) {
	return ledger.Of(c.store).Counters(ctx, c.Namespace(), kind, since)
}

// TrimCounters drops what was counted of a kind before a time, and all but the latest keep rows.
func (c *Catalog) TrimCounters(ctx context.Context, kind string, before time.Time, keep int) error {
	return ledger.Of(c.store).TrimCounters(ctx, c.Namespace(), kind, before, keep)
}

// Learn adds lessons, which every process's next search heeds (another
// replica's, in a moment), and forgets those from before a time. It makes no revision.
func (c *Catalog) Learn(ctx context.Context, lessons []search.Lesson, forgetBefore time.Time) error {
	stored, now := make([]ledger.Lesson, len(lessons)), time.Now()
	for i, l := range lessons {
		stored[i] = ledger.Lesson{URN: l.URN, Query: l.Query, Hash: l.Hash(), Latest: now}
	}
	err := ledger.Of(c.store).PutLessons(ctx, c.Namespace(), stored, forgetBefore, lessonsEach, maxLessons)
	if ix := c.owner.held(); err == nil && ix != nil && c.replica.active() {
		return c.teach(ctx, ix)
	}
	return err
}

// Lessons returns how many lessons there are.
func (c *Catalog) Lessons(ctx context.Context) (int, error) {
	lessons, _, err := ledger.Of(c.store).Lessons(ctx, c.Namespace(), 0)
	return len(lessons), err
}

// Revision returns the latest revision, without reading any facts.
func (c *Catalog) Revision(ctx context.Context) (int64, error) {
	head, err := c.store.Head(ctx, c.Namespace())
	return head.Revision, err
}

// teach gives the index the store's lessons, if they have changed.
func (c *Catalog) teach(ctx context.Context, ix *index) error {
	ix.teaching.Lock()
	defer ix.teaching.Unlock()
	stored, edition, err := ledger.Of(c.store).Lessons(ctx, c.Namespace(), ix.taught)
	if err != nil || edition == ix.taught {
		return err
	}
	lessons := make([]search.Lesson, len(stored))
	for i, l := range stored {
		lessons[i] = search.Lesson{URN: l.URN, Query: l.Query}
	}
	if err := ix.Teach(ctx, lessons); err != nil {
		return err
	}
	ix.taught = edition
	return nil
}
