package catalog

import (
	"context"
	"errors"
	"time"

	"github.com/sextant/sextant/search"
)

const (
	// takeoverWait bounds the wait for an owner that has the lock but is not listening.
	takeoverWait = 5 * time.Second
	// shunFor is how long an owner that was found stopped is not asked again.
	shunFor = 15 * time.Second
)

// request is a question for the index, which is first brought up to date. An
// empty one asks for the size of the backlog.
type request struct {
	Search   *search.Query
	Passages *passagesRequest
	Verify   bool
	AtLeast  int64 // the revision that another process, which asks, has seen
}

type passagesRequest struct {
	Text string
	URNs []string
}

type reply struct {
	Results  search.Results
	Passages []search.Passage
	Pending  int
}

// Search searches the latest graph.
func (c *Catalog) Search(ctx context.Context, q search.Query) (search.Results, error) {
	r, err := c.ask(ctx, request{Search: &q}, nil)
	return r.Results, err
}

// Passages ranks the passages of some entities' documents against a text.
func (c *Catalog) Passages(ctx context.Context, text string, urns []string) ([]search.Passage, error) {
	r, err := c.ask(ctx, request{Passages: &passagesRequest{text, urns}}, nil)
	return r.Passages, err
}

// Index returns once keyword search reflects every write. It reports progress
// if this process does the work.
func (c *Catalog) Index(ctx context.Context, progress func(done, total int)) error {
	_, err := c.ask(ctx, request{}, progress)
	return err
}

// CheckIndex holds the keyword and vector indexes against the store, and reports the first difference.
func (c *Catalog) CheckIndex(ctx context.Context, progress func(done, total int)) error {
	_, err := c.ask(ctx, request{Verify: true}, progress)
	return err
}

// Embed computes missing vectors until there are none or ctx ends. It returns
// at once if another process owns the index, since that one is at it already.
func (c *Catalog) Embed(ctx context.Context, progress func(done, total int)) error {
	if err := c.Index(ctx, progress); err != nil {
		return err
	}
	if ix := c.owner.held(); ix != nil {
		return ix.Embed(ctx, progress)
	}
	return nil
}

// ask puts a request to the index, wherever it is. Every request is safe to
// repeat, so one that loses its owner is put to the next, which may be us.
func (c *Catalog) ask(ctx context.Context, r request, progress func(done, total int)) (reply, error) {
	for waited, pause := time.Duration(0), 20*time.Millisecond; ; waited += pause {
		ix, err := c.own()
		if err != nil {
			return reply{}, err
		}
		if ix != nil {
			return c.answer(ctx, ix, r, progress)
		}
		if time.Now().UnixNano() < c.standIn.until.Load() {
			return c.answerAlone(ctx, r, progress)
		}
		r.AtLeast = c.current.Load().Revision()
		out, err := askOwner(ctx, c.Folder(), r)
		if errors.Is(err, errOwnerStopped) || errors.Is(err, errNoOwner) && waited > takeoverWait {
			c.standIn.until.Store(time.Now().Add(shunFor).UnixNano())
			continue
		} else if !errors.Is(err, errNoOwner) {
			return out, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return reply{}, ctx.Err()
		}
	}
}

func (c *Catalog) answer(ctx context.Context, ix *index, r request, progress func(done, total int)) (out reply, err error) {
	if err := c.Reach(ctx, r.AtLeast); err != nil && !errors.Is(err, ErrNoSuchRevision) {
		return out, err
	}
	s, err := c.Snapshot(ctx)
	if err != nil {
		return out, err
	}
	if err := ix.sync(ctx, s, progress); err != nil {
		return out, err
	}
	if !c.replica.active() { // which learns as it follows
		if err := c.teach(ctx, ix); err != nil {
			return out, err
		}
	}
	switch {
	case r.Search != nil:
		out.Results, err = ix.Search(ctx, *r.Search)
	case r.Passages != nil:
		out.Passages, err = ix.Passages(ctx, r.Passages.Text, r.Passages.URNs)
	case r.Verify:
		err = ix.Verify(ctx)
	default:
		out.Pending = ix.Pending()
	}
	return out, err
}
