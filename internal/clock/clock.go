// Package clock provides the time that the rules see, so that tests can control it.
package clock

import "time"

// Clock tells the time, and wakes its caller at a given time. Tests use one that they move by hand.
// Network timeouts and retries do not use it.
type Clock interface {
	Now() time.Time

	// Alarm returns a channel that receives at about the time t, and a function that releases the
	// alarm. The alarm may fire early, so the caller must check Now again.
	Alarm(t time.Time) (fired <-chan time.Time, stop func())
}

// System is the machine's clock.
type System struct{}

// Now returns the machine's time.
func (System) Now() time.Time { return time.Now() }

// Alarm fires after one second at the latest, because a Go timer does not count the time for which
// the machine was asleep, and does not notice when the machine's clock is set.
func (System) Alarm(t time.Time) (<-chan time.Time, func()) {
	timer := time.NewTimer(min(time.Until(t), time.Second))
	return timer.C, func() { timer.Stop() }
}

// Stamp returns c's time in the form in which records store it: in UTC, truncated to the
// millisecond.
func Stamp(c Clock) time.Time { return c.Now().UTC().Truncate(time.Millisecond) }
