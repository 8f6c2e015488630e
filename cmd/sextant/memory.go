package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A server shares a laptop with an editor, so its heap may grow by a third
	// between collections, not double.
	serverGCPercent = 33
	// Up to this size it may grow faster, since each collection slows the calls that meet it.
	roomyHeap = 240 << 20
	// While the graph loads, nearly all that is allocated stays, so collecting would only delay it.
	loadingGCPercent = 400
	memoryCheck      = time.Second / 2
	quietBytes       = 1 << 20  // allocating less between checks is being idle
	spareBytes       = 32 << 20 // less is not worth a collection
)

// keepMemoryLow gives back what an import or an index build needed as soon as
// the process is idle, which the runtime would take minutes to do.
func keepMemoryLow(ctx context.Context) {
	tuning := os.Getenv("GOGC") == ""
	if tuning {
		debug.SetGCPercent(loadingGCPercent)
	}
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var atLastCheck, atLastRelease uint64
	for tick := time.Tick(memoryCheck); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(sample)
		if tuning {
			debug.SetGCPercent(min(loadingGCPercent, max(serverGCPercent, int(100*roomyHeap/(sample[1].Value.Uint64()+1))-100)))
		}
		allocated := sample[0].Value.Uint64()
		if allocated-atLastCheck < quietBytes && allocated-atLastRelease > spareBytes {
			debug.FreeOSMemory()
			atLastRelease = allocated
		}
		atLastCheck = allocated
	}
}
