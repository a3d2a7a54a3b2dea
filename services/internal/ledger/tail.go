package ledger

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// tailBytes bounds the tail. A relay that falls further behind reads the bucket itself.
	tailBytes = 16 << 20

	// An append costs several syncs. After a quiet spell promptAppends go at once; from
	// then on each lingers for more changes to share them, unless one is urgent.
	burstAppends = 4
	linger       = 250 * time.Millisecond
)

// tail is the changes that the index's follower has decoded, and the relay has not taken.
// The follower never waits for the relay.
type tail struct {
	mu          sync.Mutex
	changes     changes
	after, last uint64 // it has every change after the one revision, up to the other
	bytes       int

	grown  chan struct{}
	urgent chan struct{} // rings when there is reason not to linger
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
		if t.bytes += c.bytes; c.urgent() {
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

// await returns when there is enough to take, or false when ctx ends.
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
