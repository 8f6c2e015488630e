package backend

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// Synced is the outcome of listing one backend.
type Synced struct {
	Name string `json:"name"`
	// Tools is how many it has now. One that failed keeps those it had.
	Tools   int      `json:"tools"`
	Added   []string `json:"added,omitempty"`
	Changed []string `json:"changed,omitempty"`
	Removed []string `json:"removed,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// Sync asks the named backends, or all, what they offer, and stores it. It starts
// them if need be, DOWN or not. A backend's failure is in its own outcome.
// Without names, it also removes the backends of config files that no longer exist.
func (p *Pool) Sync(ctx context.Context, names ...string) ([]Synced, error) {
	r, err := p.follow(ctx)
	if err != nil {
		return nil, err
	}
	var servers []*server
	for _, name := range names {
		s, err := p.server(name)
		if err != nil {
			return nil, err
		}
		servers = append(servers, s)
	}
	if len(names) == 0 {
		servers = r.servers
		if err := p.claim(ctx, true); err != nil {
			return nil, err
		}
	}
	outcomes := make([]Synced, len(servers))
	var all sync.WaitGroup
	for i, s := range servers {
		all.Go(func() {
			before, _ := s.remembered()
			err := s.sync(ctx, true)
			after, _ := s.remembered()
			if outcomes[i] = compare(s.name, before, after); err != nil {
				outcomes[i].Error = err.Error()
			}
		})
	}
	all.Wait()
	return outcomes, ctx.Err()
}

func compare(name string, before, after Listing) Synced {
	outcome := Synced{Name: name, Tools: len(after.Tools)}
	for _, t := range after.Tools {
		if was, ok := before.Tool(t.Name); !ok {
			outcome.Added = append(outcome.Added, t.Name)
		} else if _, drifted := (pins{t.Name: was}).driftOf(name, t); drifted {
			outcome.Changed = append(outcome.Changed, t.Name)
		}
	}
	for _, t := range before.Tools {
		if _, ok := after.Tool(t.Name); !ok {
			outcome.Removed = append(outcome.Removed, t.Name)
		}
	}
	return outcome
}

// Ready waits until every backend whose entry is new or has changed has been
// listed, or has failed. Call it before answering from the tool lists, with a
// short deadline: when ctx ends the listing goes on, and [Status.Listed] says
// which are missing. Usually, and without auto_sync, it returns at once.
func (p *Pool) Ready(ctx context.Context) error {
	r, err := p.follow(ctx)
	if err != nil || !r.config.AutoSync {
		return err
	}
	var all sync.WaitGroup
	for _, s := range r.servers {
		s.mu.Lock()
		if !s.currentLocked() && s.attempted.IsZero() {
			all.Go(func() { _ = s.sync(ctx, false) }) // Statuses has the error
		}
		s.mu.Unlock()
	}
	all.Wait()
	return ctx.Err()
}

// sync lists all that a backend offers.
func (s *server) sync(ctx context.Context, insist bool) error {
	asked := time.Now()
	select {
	case s.pool.slots <- struct{}{}:
		defer func() { <-s.pool.slots }()
	case <-ctx.Done():
		return s.explain(ctx.Err())
	}
	for again := true; ; again = false {
		l, err := s.acquire(ctx, purpose{insist: insist})
		if err != nil {
			return err
		}
		s.mu.Lock()
		done := s.listedAll.After(asked) // by starting it
		s.mu.Unlock()
		if !done {
			_, err = s.refresh(ctx, l, true)
		}
		shown := s.listed(l, err)
		s.release(l)
		if !again || !errors.Is(err, wire.ErrStale) || ctx.Err() != nil {
			return shown
		}
	}
}

// listed notes how listing a running backend went, and returns the error fit to show.
func (s *server) listed(l *link, err error) error {
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	if err != nil {
		if !interrupted {
			s.troubled(l, err)
		}
		err = s.explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == l && !interrupted {
		s.err, s.attempted = err, time.Now()
	}
	return err
}
