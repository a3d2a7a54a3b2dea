package embedded

import (
	"time"

	"github.com/countersign/countersign/internal/clock"
)

// Clock is a clock that stands still until it is moved. The server uses it for deadlines and
// timestamps. Network timeouts, and the time for which a call waits, still use real time.
type Clock struct{ manual *clock.Manual }

// NewClock returns a clock that reads start.
func NewClock(start time.Time) *Clock { return &Clock{clock.NewManual(start)} }

// Now returns the clock's time.
func (c *Clock) Now() time.Time { return c.manual.Now() }

// Advance moves the clock forward by d. Every later call sees the requests whose deadlines have
// passed as expired. Their events are published shortly afterwards.
func (c *Clock) Advance(d time.Duration) { c.manual.Advance(d) }
