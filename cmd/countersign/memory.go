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
	idleChecksNeeded  = 3        // quiet checks in a row; NATS lets go of a block's cache after 10 seconds
	maxIdleBytes      = 4 << 20  // a check is quiet if less was allocated since the one before
	minGarbageBytes   = 32 << 20 // what it must have allocated, beyond its live heap, for a collection to pay
)

// freeMemoryWhenIdle gives the system back what a burst of work left behind, until ctx ends.
// Go collects by allocation, so a quiet server would hold that for minutes.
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
		if idleChecks++; allocated-atLastCheck >= maxIdleBytes {
			idleChecks = 0
		}
		if idleChecks >= idleChecksNeeded && allocated-atLastFree > live+minGarbageBytes {
			runtime.GC() // NATS pools its block buffers, and a pool takes two collections to empty
			debug.FreeOSMemory()
			atLastFree = allocated
		}
		atLastCheck = allocated
	}
}
