// Package restoring defines how the approval service reaches the other services' records while a restore applies
// erasures again. No service runs at that time, so it cannot call them over NATS.
package restoring

import (
	"context"

	"github.com/countersign/countersign/services/internal/work"
)

// Eraser is a service's side of an erasure in a restored store, on which no service runs. It fires no timer, and
// sends nothing.
type Eraser interface {
	Search(context.Context, work.Search) (work.Matches, error)
	Erase(context.Context, work.Erasure) error

	// End ends whatever is unfinished among the records that have the given ids, and returns the ids of those.
	End(ctx context.Context, ids []string) (ended []string, _ error)

	// KeysOf returns the ids of the service's records by which an idempotency key leads to a request.
	KeysOf(request string) []string
}
