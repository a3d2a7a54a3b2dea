package main

import (
	"context"
	"runtime"
	"testing"
	"time"
)

var garbage []byte

func TestMemoryIsReturnedAfterWorkAndNotDuringIt(t *testing.T) {
	// collections returns the number of forced collections during a series of allocations, each
	// followed by a check.
	collections := func(allocations ...int) uint32 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		ctx, stop := context.WithCancel(t.Context())
		checks := make(chan time.Time)
		go func() {
			defer stop()
			for _, size := range allocations {
				garbage = make([]byte, size)
				garbage = nil
				checks <- time.Time{}
			}
		}()
		freeMemoryWhenIdle(ctx, checks)
		runtime.ReadMemStats(&after)
		return after.NumForcedGC - before.NumForcedGC
	}
	const work = minGarbageBytes
	if n := collections(work, work, 0, work, work, 0, work); n != 0 {
		t.Errorf("%d collections were forced between bursts of work", n)
	}
	if n := collections(work, work, 0, 0, 0, 0, 0, 0, 0, 0); n != 2 {
		t.Errorf("%d collections were forced at rest, and one return takes 2", n)
	}
}
