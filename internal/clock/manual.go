package clock

import (
	"sync"
	"time"
)

// Manual is a clock that stands still until it is moved.
type Manual struct {
	mu     sync.Mutex
	now    time.Time
	alarms map[chan time.Time]time.Time
}

// NewManual returns a clock that reads start.
func NewManual(start time.Time) *Manual {
	return &Manual{now: start, alarms: map[chan time.Time]time.Time{}}
}

// Now returns the clock's time.
func (c *Manual) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.now
}

// Advance moves the clock forward by d, and fires the alarms that are then due.
func (c *Manual) Advance(d time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = c.now.Add(d)
	c.fire()
}

// Alarm fires when the clock is moved to t, or immediately if it is already there.
func (c *Manual) Alarm(t time.Time) (<-chan time.Time, func()) {
	alarm := make(chan time.Time, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.alarms[alarm] = t
	c.fire()
	return alarm, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.alarms, alarm)
	}
}

func (c *Manual) fire() {
	for alarm, at := range c.alarms {
		if !c.now.Before(at) {
			alarm <- c.now
			delete(c.alarms, alarm)
		}
	}
}
