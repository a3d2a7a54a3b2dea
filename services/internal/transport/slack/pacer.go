package slack

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"
)

// everyChannel is the key of a delay that applies to all channels.
const everyChannel = "*"

// pacer spaces calls so that they stay within Slack's rate limits. Its zero value is ready for use.
type pacer struct {
	mu   sync.Mutex
	next map[string]time.Time // the earliest time of the next call, by channel
}

// wait returns when a call to channel is allowed, and delays the next call by pace. It fails
// immediately if ctx would end first.
func (t *pacer) wait(ctx context.Context, channel string, pace time.Duration) error {
	for { // another call may go first, or get a Retry-After, while this one waits
		left := t.take(channel, pace)
		if left <= 0 {
			return nil
		}
		if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < left {
			return fmt.Errorf("wait for Slack's rate limit: the next call is allowed in %v", left.Round(time.Millisecond))
		}
		select {
		case <-time.After(left):
		case <-ctx.Done():
			return fmt.Errorf("wait for Slack's rate limit: %w", ctx.Err())
		}
	}
}

// take reserves a call to channel if one is allowed now. Otherwise it returns how long to wait.
func (t *pacer) take(channel string, pace time.Duration) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	left := max(time.Until(t.next[channel]), time.Until(t.next[everyChannel]))
	if left <= 0 {
		t.delayLocked(channel, pace)
	}
	return left
}

// delay postpones the next call to channel until at least d from now.
func (t *pacer) delay(channel string, d time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delayLocked(channel, d)
}

func (t *pacer) delayLocked(channel string, d time.Duration) {
	now := time.Now()
	maps.DeleteFunc(t.next, func(_ string, turn time.Time) bool { return !turn.After(now) })
	if t.next == nil {
		t.next = map[string]time.Time{}
	}
	if turn := now.Add(d); turn.After(t.next[channel]) {
		t.next[channel] = turn
	}
}
