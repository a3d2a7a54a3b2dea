package ledger

import (
	"sync"
	"time"
)

const (
	// generationBytes is the size of one generation, so a cache holds twice as much at
	// most. Values are counted by the size of their stored form.
	generationBytes = 4 << 20

	// A cache that is larger than restingBytes is emptied when nothing has been put in it
	// for restAfter. This frees what a burst of work left behind, and keeps the few records
	// that a quiet inbox shows.
	restingBytes = 512 << 10
	restAfter    = 10 * time.Second
)

// cache is a map of bounded size that keeps the values which were put most recently.
// When the young generation is full it becomes the old one, and the old one is dropped.
// The zero cache is empty and ready to use.
type cache[V any] struct {
	mu         sync.Mutex
	young, old map[string]sized[V]
	youngBytes int
	rest       *time.Timer
}

type sized[V any] struct {
	value V
	bytes int
}

func (c *cache[V]) get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.lookup(key)
	return entry.value, ok
}

func (c *cache[V]) lookup(key string) (sized[V], bool) {
	if entry, ok := c.young[key]; ok {
		return entry, true
	}
	entry, ok := c.old[key]
	return entry, ok
}

// put stores value under key, and returns the value that the cache then has. If the key already has
// a value and keep returns true for it, that value stays. keep may be nil.
func (c *cache[V]) put(key string, value V, bytes int, keep func(existing V) bool) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	if existing, ok := c.lookup(key); ok && keep != nil && keep(existing.value) {
		return existing.value
	}
	c.youngBytes += bytes - c.young[key].bytes
	if c.young == nil || c.youngBytes > generationBytes {
		c.old, c.young, c.youngBytes = c.young, map[string]sized[V]{}, bytes
	}
	c.young[key] = sized[V]{value, bytes}
	if c.old != nil || c.youngBytes > restingBytes {
		if c.rest == nil {
			c.rest = time.AfterFunc(restAfter, c.empty)
		}
		c.rest.Reset(restAfter)
	}
	return value
}

func (c *cache[V]) empty() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.youngBytes = nil, nil, 0
}
