package ledger

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAtRestTheCacheDropsABurstAndKeepsALittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache[int]
		after := func(quiet time.Duration, id string, size int) (kept bool) {
			c.put(id, 1, size, nil)
			time.Sleep(quiet)
			_, kept = c.get(id)
			return kept
		}
		if !after(time.Hour, "little", restingBytes) || !after(restAfter-1, "more", 1) || !after(restAfter-1, "still busy", 1) {
			t.Fatal("a small cache, or a busy one, was emptied")
		}
		if after(restAfter+1, "last", 1) {
			t.Fatal("a large cache was kept at rest")
		}
	})
}
