// Package loop notices a model that keeps making one call and getting one
// result. A run of such calls ends when the result differs, when the model
// pauses, or when it changes something else, so polling a job is no loop.
package loop

import (
	"slices"
	"sync"
	"time"
)

const (
	// WarnAt is the call of a run that first draws a warning.
	WarnAt = 3
	// RefuseAt is the call of a run that is first refused.
	RefuseAt = 5
	// Pause is the wait that ends a run.
	Pause = 10 * time.Second

	window = 20
)

// Guard watches one client's calls, which it knows by a hash of tool and
// arguments. The zero value is ready, and it is safe for concurrent use.
type Guard struct {
	mu     sync.Mutex
	recent []entry // the oldest first
}

type entry struct {
	call, result uint64
	ended        time.Time
	run          int // its place in its run; 0 once a write has ended that
}

// Refuses reports whether a call must not be made.
func (g *Guard) Refuses(call uint64) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	last := g.last(call)
	return last != nil && last.run >= RefuseAt-1 && time.Since(last.ended) < Pause
}

// Record notes the result of a call, and returns how many in a row have had it.
func (g *Guard) Record(call, result uint64, started time.Time, wrote bool) (run int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	last := g.last(call)
	repeats := last != nil && last.result == result
	switch {
	case !repeats || started.Sub(last.ended) >= Pause:
		run = 1
	case started.Before(last.ended): // sent together, before the result could be known
		run = max(1, last.run)
	default:
		run = last.run + 1
	}
	// A write that is itself a repeat changes nothing, or two calls could take turns for ever.
	if wrote && !repeats {
		for i := range g.recent {
			g.recent[i].run = 0
		}
	}
	if len(g.recent) == window {
		g.recent = slices.Delete(g.recent, 0, 1)
	}
	g.recent = append(g.recent, entry{call, result, time.Now(), run})
	return run
}

func (g *Guard) last(call uint64) *entry {
	for i := range slices.Backward(g.recent) {
		if g.recent[i].call == call {
			return &g.recent[i]
		}
	}
	return nil
}
