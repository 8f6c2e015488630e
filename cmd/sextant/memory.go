package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	// Between collections a large heap may grow by a third in a server, which shares a laptop
	// with an editor, and by half in a command, which soon gives it all back. Either way that
	// is at most mostSlack, but at least a fifth.
	mostSlack, leastGCPercent = 448 << 20, 20
	// Up to this size it may grow faster, since each collection slows the calls that meet it.
	roomyHeap     = 240 << 20
	mostGCPercent = 400
	// settling is how long after its graph is loaded a server is still reading the index.
	settling = 3 * time.Second

	memoryCheck = time.Second / 4
	quietBytes  = 1 << 20  // allocating less between checks is being idle
	spareBytes  = 32 << 20 // less is not worth a collection
)

// phase says what the process is doing, which decides how eagerly it collects garbage.
var phase atomic.Int32

const (
	commanding = iota
	starting   // most that a server now allocates is the graph, and stays, so collecting would only delay it
	running
)

// paceCollector suits the collector to the size of the heap until ctx ends, unless GOGC is set.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	// What a command has once needed it may use again, at no cost to its peak.
	reached := uint64(roomyHeap)
	for tick := time.Tick(memoryCheck); ; {
		live := metric("/gc/heap/live:bytes") + 1
		least, room := leastGCPercent, max(roomyHeap, live+min(live/3, mostSlack))
		switch phase.Load() {
		case commanding:
			reached = max(reached, live+min(live/2, mostSlack))
			room = reached
		case starting:
			least = mostGCPercent
		}
		debug.SetGCPercent(min(mostGCPercent, max(least, int(100*room/live)-100)))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// settle ends a server's starting phase once its graph and index have had time to load.
func (w *workspace) settle(ctx context.Context) {
	_, _ = w.Graph(ctx) // whoever needs it reports a failure
	time.AfterFunc(settling, func() { phase.Store(running) })
}

// keepMemoryLow gives back what an import or an index build needed as soon as
// the process is idle, which the runtime would take minutes to do.
func keepMemoryLow(ctx context.Context) {
	var atLastCheck, atLastRelease uint64
	for tick := time.Tick(2 * memoryCheck); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		allocated := metric("/gc/heap/allocs:bytes")
		if allocated-atLastCheck < quietBytes && allocated-atLastRelease > spareBytes {
			debug.FreeOSMemory()
			atLastRelease = allocated
		}
		atLastCheck = allocated
	}
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
