package builtin

import (
	"sync/atomic"
	"time"
)

const (
	// slice is how long a bulk worker runs before it gives way.
	slice = 500 * time.Microsecond
	// linger is how long one core stays free after a query has its vector, for
	// the search that follows.
	linger = 20 * time.Millisecond
	// longestWait keeps a steady stream of queries from stopping bulk work.
	longestWait = 20 * time.Millisecond
)

// priority makes bulk workers give way to queries.
type priority struct {
	epoch   time.Time
	running atomic.Int32
	freeTo  atomic.Int64 // when the last query stops lingering, since epoch
}

func newPriority() *priority { return &priority{epoch: time.Now()} }

func (p *priority) begin() { p.running.Add(1) }

func (p *priority) end() {
	p.freeTo.Store(int64(time.Since(p.epoch) + linger))
	p.running.Add(-1)
}

// pauser returns the function that one worker calls as it goes. A spare worker
// also stays away while a query lingers.
func (p *priority) pauser(spare bool, yield func()) func() {
	due := time.Since(p.epoch) + slice
	wanted := func() bool { return p.running.Load() > 0 || spare && int64(time.Since(p.epoch)) < p.freeTo.Load() }
	return func() {
		start := time.Since(p.epoch)
		if start < due {
			return
		}
		yield()
		for wanted() && time.Since(p.epoch)-start < longestWait {
			time.Sleep(time.Millisecond)
		}
		due = time.Since(p.epoch) + slice
	}
}
