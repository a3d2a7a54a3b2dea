package ledger

import (
	"sync"
	"time"
)

const (
	// generationBytes bounds the cache at twice this size, counted as the records are stored.
	generationBytes = 4 << 20

	// A cache that holds more than restingBytes is emptied when nothing has been put for restAfter.
	// What a burst of work left behind then goes, and what a quiet inbox shows stays.
	restingBytes = 512 << 10
	restAfter    = 10 * time.Second
)

// known is a revision of a record as the cache keeps it: as it is stored, or decoded.
type known[S any] struct {
	value
	decoded *opened[S]
	size    int
}

// opened is what a reader wants of a revision.
type opened[S any] struct {
	state S
	held  bool
}

func asStored[S any](v value) known[S] { return known[S]{value: v, size: len(v.data)} }

// cache keeps the newest known revision of recently used records. When the
// young generation is full it becomes the old one, and the old one is dropped.
type cache[S any] struct {
	mu         sync.Mutex
	young, old map[string]known[S]
	youngBytes int
	rest       *time.Timer
}

func (c *cache[S]) get(id string) (known[S], bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lookup(id)
}

func (c *cache[S]) lookup(id string) (known[S], bool) {
	if k, ok := c.young[id]; ok {
		return k, true
	}
	k, ok := c.old[id]
	return k, ok
}

// put keeps k, unless a later revision is known, or the same one decoded. It returns what is kept.
func (c *cache[S]) put(id string, k known[S]) known[S] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if was, ok := c.lookup(id); ok && (was.revision > k.revision || (was.revision == k.revision && was.decoded != nil)) {
		return was
	}
	if c.youngBytes += k.size - c.young[id].size; c.young == nil || c.youngBytes > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[string]known[S]{}, k.size
	}
	if c.young[id] = k; c.old != nil || c.youngBytes > restingBytes {
		if c.rest == nil {
			c.rest = time.AfterFunc(restAfter, c.empty)
		}
		c.rest.Reset(restAfter)
	}
	return k
}

func (c *cache[S]) empty() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.youngBytes = nil, nil, 0
}
