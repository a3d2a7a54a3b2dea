package service

import "time"

// Meter counts the things that cannot be computed when metrics are scraped. Its labels must be
// constants from the code, and never text from a caller.
type Meter interface {
	// Refused counts a call that was refused before it was handled.
	Refused(operation string, err error)
	// Answered counts a command, and the time that it took.
	Answered(operation string, err error, took time.Duration)
	// Expired counts a request that was expired this long after its deadline.
	Expired(late time.Duration)
}

// NoMeter counts nothing.
type NoMeter struct{}

// Refused does nothing.
func (NoMeter) Refused(string, error) {}

// Answered does nothing.
func (NoMeter) Answered(string, error, time.Duration) {}

// Expired does nothing.
func (NoMeter) Expired(time.Duration) {}
