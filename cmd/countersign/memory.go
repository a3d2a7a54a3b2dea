package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	idleCheckInterval = 4 * time.Second
	// idleChecksNeeded is the number of consecutive idle checks after which memory is freed. NATS
	// drops a block's cache after 10 seconds, so together they must take longer than that.
	idleChecksNeeded = 3
	// maxIdleBytes is the allocation between two checks below which the process counts as idle.
	maxIdleBytes = 4 << 20
	// minGarbageBytes is how much more than its live heap the process must have allocated for a
	// forced collection to be worthwhile.
	minGarbageBytes = 32 << 20

	// ballastBytes is the size of the ballast.
	ballastBytes = 48 << 20
)

// ballast is never touched, so it takes no memory. The collector counts it as live, and so lets that much more garbage
// build up between two collections. A busy server has a small heap, and would otherwise collect several times a second.
var ballast []byte

// freeMemoryWhenIdle returns unused memory to the operating system after each burst of work, until
// ctx ends. Go's garbage collector is triggered by allocation, so an idle server would otherwise
// keep that memory for minutes.
func freeMemoryWhenIdle(ctx context.Context, checks <-chan time.Time) {
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var atLastCheck, atLastFree uint64
	for idleChecks := 0; ; {
		select {
		case <-checks:
		case <-ctx.Done():
			return
		}
		metrics.Read(heap)
		allocated, live := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		live -= min(live, uint64(len(ballast)))
		idleChecks++
		if allocated-atLastCheck >= maxIdleBytes {
			idleChecks = 0
		}
		if idleChecks >= idleChecksNeeded && allocated-atLastFree > live+minGarbageBytes {
			// NATS keeps its block buffers in a sync.Pool, which takes two collections to empty.
			runtime.GC()
			debug.FreeOSMemory()
			atLastFree = allocated
		}
		atLastCheck = allocated
	}
}
