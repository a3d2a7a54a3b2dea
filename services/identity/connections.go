package identity

import (
	"context"
	"sync"
	"time"
)

const (
	// maxConnections limits one principal's NATS connections. A server accepts 65,536 in all.
	maxConnections = 1024

	recountEvery = time.Second
)

// connectionCount is an upper bound on the number of one principal's connections. It is the number
// at the last real count, plus the logins that this replica has admitted since.
type connectionCount struct {
	mu      sync.Mutex
	size    int
	counted time.Time
}

// admitConnection counts one more connection for the named principal, and reports false if it has
// too many. It asks NATS for the real number only when the upper bound has reached the limit.
func (id *identity) admitConnection(ctx context.Context, name string) (bool, error) {
	known, _ := id.connectionCounts.LoadOrStore(name, &connectionCount{})
	c := known.(*connectionCount)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size >= maxConnections && time.Since(c.counted) >= recountEvery {
		open, err := id.connections(ctx, name)
		c.counted = time.Now()
		if err != nil {
			return false, err
		}
		c.size = len(open)
		if c.size >= maxConnections {
			id.env.Log.WithField("principal", name).Warn("refusing logins: the principal has too many NATS connections")
		}
	}
	if c.size >= maxConnections {
		return false, nil
	}
	c.size++
	return true, nil
}
