// Package requestwait lets a service that has asked the approval service something
// hold its own answer until people can see the question.
package requestwait

import (
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
)

// timeout is how long Await waits. If the approval service is away, it will catch up.
const timeout = 2 * time.Second

// Waiter reads the approval service's bucket.
type Waiter struct {
	reader *ledger.Reader[work.RequestStatus]
}

// New returns a reader. The approval service need not have started yet.
func New(js jetstream.JetStream) Waiter {
	return Waiter{ledger.NewReader[work.RequestStatus](js, "approval")}
}

// Await returns once the asked requests exist and the withdrawn ones are resolved,
// or after two seconds. An empty id stands for none.
func (r Waiter) Await(ctx context.Context, asked, withdrawn []string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	await := func(id string, resolved bool) {
		for pause := time.Millisecond; id != "" && service.Pause(ctx, pause); pause = min(pause*3/2, 100*time.Millisecond) {
			if status, found, _ := r.reader.Get(ctx, id); found && (!resolved || status.Request.State.Resolved()) {
				return
			}
		}
	}
	for _, id := range asked {
		await(id, false)
	}
	for _, id := range withdrawn {
		await(id, true)
	}
}
