package backend

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// link is one connection to a backend: for a program, one process.
type link struct {
	*wire.Session
	peer    wire.Peer
	told    Abilities // what the backend takes its client to have
	ctx     context.Context
	stop    context.CancelFunc // has it closed
	gone    chan struct{}      // it has been
	changed chan struct{}      // the backend says that a list has changed
	listing chan struct{}      // a lock that can be given up on
	roots   roots

	announced atomic.Int64             // changes to its tools
	tools     atomic.Pointer[ownTools] // set before it takes a call

	// These belong to the server's lock.
	users  int
	called bool     // it has been used for more than listing
	probe  *attempt // is finding out whether it has hung
}

func newLink(ctx context.Context) *link {
	l := &link{told: allAbilities, gone: make(chan struct{}), changed: make(chan struct{}, 1), listing: make(chan struct{}, 1)}
	l.ctx, l.stop = context.WithCancel(ctx)
	return l
}

func (l *link) handler(secrets *secret.Set) wire.Handler {
	return wire.Handler{Asked: l.asked, Redact: secrets.Message, Notified: l.notified}
}

func (l *link) notified(method string) {
	if method == "notifications/tools/list_changed" {
		l.announced.Add(1)
	}
	if strings.HasSuffix(method, "/list_changed") {
		select {
		case l.changed <- struct{}{}:
		default:
		}
	}
}

func (l *link) close() {
	if l.stop(); l.Session != nil {
		l.Close()
	}
	close(l.gone)
}

// live is a connection's whole life.
func (s *server) live(a *attempt, previous *link, why purpose) {
	if previous != nil && previous.ctx.Err() != nil {
		<-previous.gone // it may hold a port or a lock file
	}
	l, loginSeen := newLink(s.pool.ctx), s.login().Modified()
	defer l.close()
	l.roots.from, l.roots.stale = why.hooks, true
	if why.hooks != nil {
		l.told, l.called = why.abilities, true
	}
	err := connect(l.ctx, l, s.config(), s.secrets, s.pool.options)
	if err == nil {
		// The tools come before any call, so that none is made on an old list's word.
		if _, err = s.refresh(l.ctx, l, why.hooks == nil); errors.Is(err, errNotStored) {
			s.pool.options.Log.Error("storing a backend's tools", "backend", s.name, "error", err)
			err = nil
		}
	}
	if err != nil {
		a.err = s.explain(fmt.Errorf("could not start: %w", err))
		s.storeFailure(a.err)
	}

	s.mu.Lock()
	s.starting, s.previous, s.attempted, s.loginSeen = nil, l, time.Now(), loginSeen
	running := err == nil && !s.dismissed
	if running {
		s.link, s.previous, s.err, s.down = l, nil, nil, false
	} else if l.stop(); err != nil && s.pool.ctx.Err() == nil {
		s.failedLocked(a.err)
	}
	s.mu.Unlock()
	close(a.done)

	if running {
		if c := l.peer.Capabilities; why.hooks != nil && (c.Resources != nil || c.Prompts != nil) {
			l.notified("/list_changed")
		}
		s.tend(l)
	}
}

// tend follows a backend's lists until its connection ends.
func (s *server) tend(l *link) {
	const shortest = 50 * time.Millisecond
	var (
		linger  = time.After(s.pool.timing.linger)
		changed = l.changed
		rested  <-chan time.Time
		rest    = shortest // grows while a backend announces changes that are none
	)
	for {
		select {
		case <-changed:
			differs, err := s.refresh(l.ctx, l, true)
			_ = s.listed(l, err) // Statuses has it
			if rest = min(2*rest, time.Minute); differs {
				rest = shortest
			}
			changed, rested = nil, time.After(rest)
		case <-rested:
			if changed = l.changed; len(changed) == 0 {
				rest = shortest
			}
		case <-linger:
			s.mu.Lock()
			if !l.called {
				s.dropLocked(l, nil)
			}
			s.mu.Unlock()
		case <-l.Done():
			s.drop(l, l.Err())
			return
		case <-l.ctx.Done():
			return
		}
	}
}

// troubled draws the consequences of a request's failure for its connection.
func (s *server) troubled(l *link, err error) {
	switch {
	case l.Err() != nil:
		s.drop(l, l.Err())
	case errors.Is(err, ErrLogin):
		s.drop(l, err)
	case errors.Is(err, wire.ErrStale): // if the backend is at fault, the next start will say how
		s.drop(l, nil)
	case errors.Is(err, ErrTimeout):
		s.suspect(l)
	}
}

// suspect tells a slow call from a hung backend, with a ping. New calls wait for the verdict.
func (s *server) suspect(l *link) {
	probe := &attempt{done: make(chan struct{})}
	s.mu.Lock()
	if l.probe != nil || s.link != l {
		s.mu.Unlock()
		return
	}
	l.probe = probe
	s.mu.Unlock()
	judge := func() {
		// Any answer will do, even "no such method".
		_, err := l.Call(l.ctx, wire.Request{Method: "ping", Timeout: s.pool.timing.ping})
		s.mu.Lock()
		defer s.mu.Unlock()
		if errors.Is(err, ErrTimeout) {
			s.dropLocked(l, fmt.Errorf("it hung: a request timed out, and a ping got %w%s", err, l.Output()))
		}
		l.probe = nil
		close(probe.done)
	}
	if !s.pool.spawn(judge) {
		judge()
	}
}
