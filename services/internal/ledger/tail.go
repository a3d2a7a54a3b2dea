package ledger

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// tailBytes limits the size of the tail. A relay that falls further behind reads the bucket
	// instead.
	tailBytes = 16 << 20

	// An append costs several disk syncs. After a quiet period, burstAppends appends are made
	// without delay. Each further append waits for up to linger, so that more changes can share it,
	// unless one of the changes is urgent.
	burstAppends = 4
	linger       = 250 * time.Millisecond
)

// tail is a queue of the changes that the follower has decoded and the relay has not taken yet.
// Adding to it never blocks, so the follower never waits for the relay.
type tail struct {
	mu          sync.Mutex
	changes     changes
	after, last uint64 // the tail has every change with a revision in (after, last]
	bytes       int

	grown  chan struct{}
	urgent chan struct{} // notified when the relay should not linger
	pace   *rate.Limiter
}

func newTail(after uint64) *tail {
	return &tail{
		after: after, last: after, grown: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		pace: rate.NewLimiter(rate.Every(linger), burstAppends),
	}
}

func (t *tail) push(more changes, last uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.changes, t.last = append(t.changes, more...), last
	for _, c := range more {
		t.bytes += c.bytes
		if c.urgent() {
			service.Notify(t.urgent)
		}
	}
	if t.changes.batchLen() < len(t.changes) {
		service.Notify(t.urgent)
	}
	if t.bytes > tailBytes {
		t.changes, t.after, t.bytes = nil, last, 0
	}
	service.Notify(t.grown)
}

func (t *tail) take() (_ changes, after, last uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken, after := t.changes, t.after
	t.changes, t.after, t.bytes = nil, t.last, 0
	return taken, after, t.last
}

// await waits until the relay should take the next changes. It returns false if ctx ends.
func (t *tail) await(ctx context.Context) bool {
	select {
	case <-t.grown:
	case <-ctx.Done():
	}
	turn := t.pace.Reserve()
	select {
	case <-t.urgent:
		turn.Cancel()
	case <-time.After(turn.Delay()):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
