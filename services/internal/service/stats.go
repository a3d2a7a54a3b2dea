package service

import (
	"context"
	"time"
)

// Stats is how a probe or a scrape reads a service. Each is worked out when it is
// asked for, and is nil in a service that has no such thing. They are set while the
// service starts.
type Stats struct {
	// Store asks the leaders of the service's buckets.
	Store func(context.Context) (StoreStats, error)

	// Overdue is how long ago the earliest time on the scheduler passed.
	Overdue func() time.Duration

	// Waiting counts the pending requests, and says when the oldest was opened.
	Waiting func() (count int, oldest time.Time)

	// Deliveries counts the approved messages that have not left, and those that may have.
	Deliveries func() (unsent, unknown int)
}

// StoreStats is how a service stands with its buckets.
type StoreStats struct {
	// IndexLag and RelayLag are the age of the oldest write that this replica's index
	// has not seen, and whose effects it does not know to be in the outbox.
	IndexLag, RelayLag time.Duration

	// Closed is whether a bucket is sealed, or has reached a limit that was set on it.
	Closed bool
}
