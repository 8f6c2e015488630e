package gateway

import (
	"sync"

	"github.com/sextant/sextant/internal/backend/activity"
)

// events takes what happened to the observer. If that falls far behind, callers
// wait for it, so nothing is dropped.
type events struct {
	observer activity.Observer // may be nil
	queue    chan func(activity.Observer)
	done     chan struct{}

	mu     sync.RWMutex
	closed bool
}

func newEvents(o activity.Observer) *events {
	e := &events{observer: o, closed: o == nil}
	if o != nil {
		e.queue, e.done = make(chan func(activity.Observer), 4096), make(chan struct{})
		go func() {
			defer close(e.done)
			for tell := range e.queue {
				tell(o)
			}
		}()
	}
	return e
}

func (e *events) add(tell func(activity.Observer)) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if !e.closed {
		e.queue <- tell
	}
}

func (e *events) hot() []string {
	if e.observer == nil {
		return nil
	}
	return e.observer.Hot()
}

func (e *events) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.closed {
		e.closed = true
		close(e.queue)
		<-e.done
	}
}
