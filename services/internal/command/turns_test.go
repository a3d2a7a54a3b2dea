package command

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/countersign/countersign/contracts"
)

func TestACrowdOfCommandsIsServedOneAtATimeOrRefusedEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue Turns
		var crowd sync.WaitGroup
		var inside, served, refused atomic.Int64
		start := time.Now()
		for range 100 {
			crowd.Go(func() {
				leave, err := queue.Enter(t.Context(), "tight", "crowded")
				if p, ok := errors.AsType[*contracts.Problem](err); ok && p.Code == contracts.Unavailable {
					refused.Add(1)
					return
				}
				defer leave()
				if inside.Add(1) > 1 {
					t.Error("two commands have the turn")
				}
				time.Sleep(time.Second)
				inside.Add(-1)
				served.Add(1)
			})
		}
		synctest.Wait()
		if _, err := queue.Enter(t.Context(), "other", "crowded"); err != nil || time.Since(start) > 0 {
			t.Errorf("another name had to wait: %v", err)
		}
		crowd.Wait()
		if served.Load() != 3 || refused.Load() != 97 || time.Since(start) >= Timeout {
			t.Errorf("%d were served and %d refused, in %v", served.Load(), refused.Load(), time.Since(start))
		}
	})
}
