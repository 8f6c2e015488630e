package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A server shares a laptop with an editor, so its heap may grow by half
	// between collections, not double.
	serverGCPercent = 50
	// While the graph loads, nearly all that is allocated stays, so collecting would only delay it.
	loadingGCPercent = 400
	memoryCheck      = time.Second
	quietBytes       = 2 << 20  // allocating less between checks is being idle
	spareBytes       = 32 << 20 // less is not worth a collection
)

// keepMemoryLow gives back what an import or an index build needed as soon as
// the process is idle, which the runtime would take minutes to do.
func keepMemoryLow(ctx context.Context) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(loadingGCPercent)
		defer time.AfterFunc(memoryCheck/2, func() { debug.SetGCPercent(serverGCPercent) }).Stop()
	}
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastCheck, atLastRelease uint64
	for tick := time.Tick(memoryCheck); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atLastCheck < quietBytes && allocated-atLastRelease > spareBytes {
			debug.FreeOSMemory()
			atLastRelease = allocated
		}
		atLastCheck = allocated
	}
}
