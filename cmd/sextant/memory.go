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
	// Sextant shares a laptop with an editor, so a large heap may grow by a third
	// between collections, not double.
	leastGCPercent = 33
	// Up to this size it may grow faster, since each collection slows the calls that meet it.
	roomyHeap     = 240 << 20
	mostGCPercent = 400
	// While a server starts, most that it allocates is the graph, and stays, so collecting would only delay it.
	starting          = 6 * time.Second
	startingGCPercent = 300

	memoryCheck = time.Second / 4
	quietBytes  = 1 << 20  // allocating less between checks is being idle
	spareBytes  = 32 << 20 // less is not worth a collection
)

// longLived is set once the process is known to be a server.
var longLived atomic.Bool

// paceCollector suits the collector to the size of the heap until ctx ends, unless GOGC is set.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	for start, tick := time.Now(), time.Tick(memoryCheck); ; {
		least := leastGCPercent
		if longLived.Load() && time.Since(start) < starting {
			least = startingGCPercent
		}
		roomy := int(100*roomyHeap/(metric("/gc/heap/live:bytes")+1)) - 100
		debug.SetGCPercent(min(mostGCPercent, max(least, roomy)))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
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
