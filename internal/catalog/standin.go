package catalog

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sextant/sextant/search"
)

const withoutOwner = "The process that holds the search index does not answer; it may be stopped. This search used keywords only."

// standIn is a keyword index in memory, for while the owner of the real one is stopped.
type standIn struct {
	until atomic.Int64 // Unix nanoseconds

	mu    sync.Mutex
	index *index
}

// answerAlone answers a request without the owner.
func (c *Catalog) answerAlone(ctx context.Context, r request, progress func(done, total int)) (reply, error) {
	switch {
	case r.Verify:
		return reply{}, fmt.Errorf("%w; resume or end the sextant process that has %s open", errOwnerStopped, c.Folder())
	case r.Search == nil && r.Passages == nil: // the owner indexes what it has missed when it wakes
		return reply{}, nil
	}
	ix, err := c.standIn.open(c.options.Search)
	if err != nil {
		return reply{}, err
	}
	out, err := c.answer(ctx, ix, r, progress)
	if r.Search != nil && c.options.Search.Embedder != nil && r.Search.Mode != "keyword" {
		out.Results.Degraded = withoutOwner
	}
	return out, err
}

func (s *standIn) open(o search.Options) (*index, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil {
		o.Embedder, o.Vectors = nil, nil
		opened, err := search.Open("", o)
		if err != nil {
			return nil, err
		}
		s.index = &index{Index: opened, syncing: make(chan struct{}, 1)}
	}
	return s.index, nil
}

func (s *standIn) close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index != nil {
		err, s.index = s.index.Close(), nil
	}
	return err
}
