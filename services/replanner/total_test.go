package replanner

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
)

func TestACrowdOfDispatchesIsServedOneAtATimeOrRefusedEarly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var queue turns
		var crowd sync.WaitGroup
		var inside, served, refused atomic.Int64
		start := time.Now()
		for range 100 {
			crowd.Go(func() {
				leave, err := queue.enter(t.Context(), "tight")
				if p, ok := errors.AsType[*contracts.Problem](err); ok && p.Code == contracts.Unavailable {
					refused.Add(1)
					return
				}
				defer leave()
				if inside.Add(1) > 1 {
					t.Error("two dispatches have the turn")
				}
				time.Sleep(time.Second)
				inside.Add(-1)
				served.Add(1)
			})
		}
		synctest.Wait()
		if _, err := queue.enter(t.Context(), "other"); err != nil || time.Since(start) > 0 {
			t.Errorf("another budget had to wait: %v", err)
		}
		crowd.Wait()
		if served.Load() != 3 || refused.Load() != 97 || time.Since(start) >= command.Timeout {
			t.Errorf("%d were served and %d refused, in %v", served.Load(), refused.Load(), time.Since(start))
		}
	})
}
