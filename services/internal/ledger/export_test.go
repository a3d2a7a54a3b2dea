package ledger

import (
	"runtime"
	"testing"
	"time"
)

// EmptyCache forgets every record, as enough traffic on others would.
func (l *Ledger[S]) EmptyCache() { l.cache.empty() }

// AssumeReplicas makes the writer treat its bucket as one on a cluster.
func (l *Ledger[S]) AssumeReplicas() { l.records.replicated = true }

const TailBytes, WindowSize = tailBytes, windowSize

// AwaitCallers returns when n callers want the record.
func (r *Reader[S]) AwaitCallers(id string, n int) {
	for users := 0; users < n; runtime.Gosched() {
		r.reads.mu.Lock()
		users = r.reads.named[id].users
		r.reads.mu.Unlock()
	}
}

// Unread counts the values that are kept for the follower.
func (l *Ledger[S]) Unread() int {
	l.ownWrites.mu.Lock()
	defer l.ownWrites.mu.Unlock()
	return len(l.ownWrites.values)
}

// SetStallLimit changes how long Sync waits without progress, for a test that runs by itself.
func SetStallLimit(t *testing.T, limit time.Duration) {
	usual := stallLimit
	stallLimit = limit
	t.Cleanup(func() { stallLimit = usual })
}
