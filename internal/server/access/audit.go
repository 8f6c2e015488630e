package access

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

const (
	saveEvery = time.Second
	trimEvery = time.Hour
	// maxWaiting bounds the events that wait in memory for a store that is down.
	maxWaiting = 100_000
)

// Audit saves the events that have no transaction of their own, calls and
// refusals, about once a second. What the store cannot take goes to the log, so
// nothing is dropped. A nil Audit records nothing.
type Audit struct {
	store     *store.Store
	retention time.Duration
	log       *slog.Logger

	saving  sync.Mutex
	mu      sync.Mutex
	waiting []ledger.Event
}

// NewAudit returns an audit that keeps events for a time or, if that is zero, for ever.
func NewAudit(s *store.Store, retention time.Duration, log *slog.Logger) *Audit {
	return &Audit{store: s, retention: retention, log: log}
}

// Record adds an event in a namespace. It never waits for the store.
func (a *Audit) Record(namespace string, e ledger.Event) {
	if a == nil {
		return
	}
	e.Namespace = namespace
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.waiting) < maxWaiting {
		a.waiting = append(a.waiting, e)
	} else {
		a.logInstead(e)
	}
}

func (a *Audit) logInstead(e ledger.Event) {
	a.log.Error("audit: not stored", "at", e.Time, "identity", e.Identity, "namespace", e.Namespace,
		"action", e.Action, "target", e.Target, "outcome", e.Outcome, "detail", e.Detail)
}

// Flush saves the events that wait. If it fails they wait on.
func (a *Audit) Flush(ctx context.Context) error {
	if a == nil {
		return nil
	}
	a.saving.Lock()
	defer a.saving.Unlock()
	a.mu.Lock()
	events := a.waiting // Record only appends
	a.mu.Unlock()
	if len(events) == 0 {
		return nil
	}
	if err := ledger.Of(a.store).Audit(ctx, events); err != nil {
		return err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.waiting = append([]ledger.Event(nil), a.waiting[len(events):]...)
	return nil
}

// Run saves events and applies the retention until ctx ends, and then saves the last.
func (a *Audit) Run(ctx context.Context) {
	defer a.finish(context.WithoutCancel(ctx))
	var (
		trimmed time.Time
		failing bool
	)
	for tick := time.Tick(saveEvery); ; {
		err := a.Flush(ctx)
		if err == nil && a.retention > 0 && time.Since(trimmed) >= trimEvery {
			trimmed, err = time.Now(), ledger.Of(a.store).TrimAudit(ctx, time.Now().Add(-a.retention))
		}
		if err != nil && !failing && ctx.Err() == nil {
			a.log.Warn("the audit cannot be saved, and waits in memory", "error", err)
		}
		failing = err != nil
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (a *Audit) finish(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*storeWait)
	defer cancel()
	if a.Flush(ctx) == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range a.waiting {
		a.logInstead(e)
	}
	a.waiting = nil
}
