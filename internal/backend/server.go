package backend

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/backend/internal/wire"
	"github.com/sextant/sextant/internal/workspace/config"
)

// timing holds the periods of a backend's life.
type timing struct {
	window              time.Duration // a second failure within it makes a backend DOWN
	backoff, maxBackoff time.Duration // for how long; it doubles each time
	ping                time.Duration // a backend that takes longer to answer a ping has hung
	linger              time.Duration // how long one that was only started to be listed waits for a call
	tick                time.Duration // how often Run looks for work
}

var defaultTiming = timing{
	window: time.Minute, backoff: 5 * time.Second, maxBackoff: 5 * time.Minute,
	ping: 2 * time.Second, linger: time.Minute, tick: 400 * time.Millisecond,
}

// server is one backend, for as long as the way to start it stays the same.
type server struct {
	pool    *Pool
	name    string
	entry   atomic.Pointer[config.Backend]
	secrets *secret.Set
	created time.Time
	syncing atomic.Bool // Run has a sync of it under way

	mu        sync.Mutex
	link      *link    // takes new calls
	previous  *link    // may still be stopping
	starting  *attempt // is under way
	dismissed bool
	abilities Abilities // of all who have called it

	err               error
	down              bool
	failures          int // in the present run of them
	failedAt, retryAt time.Time
	attempted         time.Time // when it was last started or listed, with any outcome
	loginSeen         time.Time // when its login had last changed, as of the last start
	listedAll         time.Time // when the last whole listing that was stored began

	fingerprint string
	known       note    // describes listing
	listing     Listing // filtered
	pins        pins    // nil until it has been listed
	pinsText    string  // that they were read from
}

// attempt is one start, which every waiting caller shares.
type attempt struct {
	done chan struct{}
	err  error
}

func (s *server) config() *config.Backend { return s.entry.Load() }

// serverFor returns old, with a new entry, if it can go on running.
func (p *Pool) serverFor(b *config.Backend, old *server) *server {
	s := old
	if old == nil || !reflect.DeepEqual(launch(*b), launch(*old.config())) {
		s = &server{pool: p, name: b.Name, secrets: secret.Of(b), created: time.Now()}
	}
	s.entry.Store(b)
	fingerprint := fingerprintOf(b, s.secrets)
	s.mu.Lock()
	if fingerprint != s.fingerprint {
		s.fingerprint, s.listing, s.attempted = fingerprint, s.listing.allowed(b), time.Time{}
	}
	s.mu.Unlock()
	if old != nil && old != s {
		old.mu.Lock()
		s.previous = old.link
		old.mu.Unlock()
	}
	return s
}

// launch is the part of an entry that cannot change without a restart.
func launch(b config.Backend) config.Backend {
	b.Description, b.File, b.Substituted = "", "", nil
	b.CallTimeout, b.StartTimeout, b.ToolTimeouts, b.AllowTools, b.DenyTools = 0, 0, nil, nil, nil
	return b
}

// purpose is why a backend is wanted.
type purpose struct {
	hooks  *Hooks // a call's; nil for a listing
	insist bool   // even if it is DOWN

	abilities Abilities // to declare, if it is started for a call
}

// acquire returns a connection, which the caller must release.
func (s *server) acquire(ctx context.Context, why purpose) (*link, error) {
	for {
		l, a, err := s.next(why)
		if l != nil || err != nil {
			return l, err
		}
		select {
		case <-a.done:
			if a.err != nil {
				return nil, a.err
			}
		case <-ctx.Done():
			return nil, s.explain(fmt.Errorf("still starting: %w", ctx.Err()))
		}
	}
}

// next returns a connection, or else what to wait for.
func (s *server) next(why purpose) (*link, *attempt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l := s.link; l != nil && l.Err() != nil {
		s.dropLocked(l, l.Err())
	}
	if why.hooks != nil {
		if l := s.link; l != nil && !l.suits(why.hooks.Abilities) {
			s.dropLocked(l, nil)
		}
		s.abilities |= why.hooks.Abilities
		why.abilities = s.abilities
	}
	switch l := s.link; {
	case s.dismissed || s.pool.ctx.Err() != nil:
		return nil, nil, s.explain(wire.ErrClosed)
	case l != nil && l.probe != nil:
		return nil, l.probe, nil
	case l != nil:
		l.users++
		l.called = l.called || why.hooks != nil
		return l, nil, nil
	case s.starting != nil:
		return nil, s.starting, nil
	case s.config().Problem != "":
		return nil, nil, failf(ErrDown, "%s", s.config().Problem)
	case s.down && !why.insist && time.Now().Before(s.retryAt):
		return nil, nil, failf(ErrDown, "backend %s is DOWN after %d failures, and will be tried again after %s UTC. The last was: %v",
			s.name, s.failures, s.retryAt.UTC().Format(time.TimeOnly), s.err)
	}
	// The start is the pool's, not the caller's, whose patience may be shorter than a download.
	s.starting = &attempt{done: make(chan struct{})}
	go s.begin(s.starting, s.previous, why)
	return nil, s.starting, nil
}

func (s *server) begin(a *attempt, previous *link, why purpose) {
	if !s.pool.spawn(func() { s.live(a, previous, why) }) {
		a.err = s.explain(wire.ErrClosed)
		close(a.done)
	}
}

func (s *server) release(l *link) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if l.users--; l.users == 0 && s.link != l {
		l.stop()
	}
}

// drop gives a connection no more calls, and closes it once those it has have
// ended. A cause counts as the backend's failure, once for each connection.
func (s *server) drop(l *link, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropLocked(l, cause)
}

func (s *server) dropLocked(l *link, cause error) {
	if s.link != l {
		return
	}
	s.link, s.previous = nil, l
	if l.users == 0 {
		l.stop()
	}
	if cause != nil && s.pool.ctx.Err() == nil {
		s.failedLocked(s.explain(cause))
	}
}

func (s *server) failedLocked(err error) {
	now, t := time.Now(), s.pool.timing
	s.pool.options.Log.Warn("backend failed", "error", err)
	if s.err = err; errors.Is(err, ErrLogin) {
		s.down = false
		return
	}
	if now.Sub(s.failedAt) > t.window && now.Sub(s.retryAt) > t.window {
		s.failures = 0
	}
	s.failures++
	s.failedAt, s.down = now, s.failures > 1
	s.retryAt = now.Add(min(t.backoff<<min(max(s.failures-2, 0), 16), t.maxBackoff))
}

// dismiss retires a server that the config no longer has.
func (s *server) dismiss() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dismissed = true; s.link != nil {
		s.dropLocked(s.link, nil)
	}
}

func (s *server) explain(err error) error { return explain(s.name, s.secrets, err) }
