package service

import (
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
)

// Stats has the functions through which readiness checks and metrics read a service's state. A
// function is nil if it does not apply to the service. They are set while the service starts.
type Stats struct {
	// Store reads the state of the service's buckets from their leaders.
	Store func(context.Context) (StoreStats, error)

	// Overdue returns how long the scheduler's earliest timer has been overdue.
	Overdue func() time.Duration

	// Waiting returns the number of pending requests, and when the oldest was opened.
	Waiting func() (count int, oldest time.Time)

	// Deliveries returns the number of approved messages that are unsent, and the number whose
	// delivery is unknown.
	Deliveries func() (unsent, unknown int)

	// Sending returns the number of sends that have begun and have no outcome yet, including those of external workers.
	Sending func() int

	// Platforms returns the status of each platform.
	Platforms func() []contracts.PlatformStatus

	// Budgets returns what has been spent under each budget in its current period.
	Budgets func() []contracts.Spend

	// NodeStores asks the nodes of an external NATS server how full they are.
	NodeStores func(context.Context) []NodeStore
}

// NodeStore describes the store of one NATS node. The node refuses writes when Used reaches Limit. Both are in bytes.
type NodeStore struct {
	Node        string
	Used, Limit int64
}

// NearlyFull reports whether the node has used 80% of its limit.
func (n NodeStore) NearlyFull() bool { return n.Used >= n.Limit/5*4 }

// StoreStats describes the state of a service's buckets.
type StoreStats struct {
	// IndexLag is the age of the oldest write that this replica's index has not seen. RelayLag is
	// the age of the oldest write whose effects are not known to be in the outbox.
	IndexLag, RelayLag time.Duration

	// Closed is true if a bucket is sealed, or has reached a limit that was set on it.
	Closed bool
}
