package backend

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	// idleFactor is how much more rarely a backend is polled if that means starting it.
	idleFactor = 12
	// maxRecoveries is how often in a row a failed backend is started with no call asking for it.
	maxRecoveries = 6
)

// Run does the background work of a server until ctx ends or the pool closes. It
// lists new and changed backends, polls, restarts those that are DOWN once
// their back-off has passed, follows what other processes store, and reloads the config.
func (p *Pool) Run(ctx context.Context) {
	var (
		watch     = watch{loaded: p.Config().Stamp}
		lastError string
		nested    = os.Getenv(childVariable) != ""
	)
	for tick := time.Tick(p.timing.tick); ; {
		p.reload(&watch)
		r, err := p.follow(ctx)
		if err != nil && ctx.Err() == nil && err.Error() != lastError {
			lastError = err.Error()
			p.options.Log.Error("reading the backends' tools", "error", err)
		}
		if err == nil && r.config.AutoSync && !nested {
			for _, s := range r.servers {
				if s.due(r.config) && s.syncing.CompareAndSwap(false, true) {
					p.spawn(func() {
						defer s.syncing.Store(false)
						_ = s.sync(p.ctx, false) // Statuses has the error
					})
				}
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return
		case <-p.ctx.Done():
			return
		}
	}
}

// due reports whether a backend should be listed now.
func (s *server) due(c *config.Config) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	interval := time.Duration(c.SyncInterval) * time.Second
	if s.config().Problem != "" || s.starting != nil {
		return false
	}
	if s.attempted.IsZero() {
		stale := s.known.Error != "" || time.Since(s.known.Checked) > time.Hour
		if !s.currentLocked() || c.SyncOnStartup == nil && stale || c.SyncOnStartup != nil && *c.SyncOnStartup {
			return true
		}
	}
	switch {
	case errors.Is(s.err, ErrLogin):
		return !s.login().Modified().Equal(s.loginSeen)
	case s.link != nil && s.link.users > 0: // a backend that does one thing at a time would seem to hang
		return false
	case s.link == nil && s.err != nil && (s.down || !s.currentLocked()) && s.failures <= maxRecoveries:
		return time.Now().After(s.retryAt)
	case s.link == nil:
		interval *= idleFactor
	}
	return interval > 0 && min(time.Since(s.created), time.Since(s.attempted), time.Since(s.known.Checked)) > interval
}

// watch remembers the state of the config's files.
type watch struct{ loaded, seen string }

// reload takes up a config whose files have changed and then held still for a
// tick, since a file that is half written may look like one with no backends.
func (p *Pool) reload(w *watch) {
	if p.options.Reload == nil {
		return
	}
	current := p.Config()
	stamp := current.StampNow()
	settled := stamp == w.seen
	if w.seen = stamp; stamp == w.loaded || !settled {
		return
	}
	w.loaded = stamp
	next, err := p.options.Reload()
	switch log := p.options.Log; {
	case err != nil:
		log.Error("the config has changed but cannot be read, so the earlier one stays in force", "error", err)
	case next.Untrusted != "" && next.Untrusted == current.File:
		log.Warn("the config has changed; the earlier one stays in force until you run `sextant config trust`", "file", current.File)
	default:
		for _, warning := range next.Warnings {
			log.Warn(warning)
		}
		w.loaded = next.Stamp
		p.Configure(next)
	}
}
