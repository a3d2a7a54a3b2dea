package mcpproxy

import (
	"context"
	"sync"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
)

const (
	progressInterval = 5 * time.Second

	// progressStep is tiny because progress must increase, and the tool may report its own with the same token later.
	progressStep = 1.0 / (1 << 20)
)

// reportWaiting tells the client that a call waits for a decision on r, immediately and then at intervals. It does
// nothing unless the client asked for progress. No notification is sent after stop has returned.
func (p *proxy) reportWaiting(ctx context.Context, c *call, r *contracts.Request) (stop func()) {
	token := member(c.params.Meta, "progressToken")
	if kind := token.Kind(); r.State.Resolved() || kind != '"' && kind != '0' {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for waiting := ctx.Err() == nil; waiting; waiting = gate.Sleep(ctx, progressInterval) {
			text := "Countersign is waiting for a person to approve this call. " + p.HowToDecide(r)
			if p.store.unreachable.Load() {
				text = "The Countersign server cannot be reached. This call is waiting for it to return."
			}
			_ = p.downstream.write(&message{Method: "notifications/progress", Params: encode(map[string]any{
				"progressToken": token, "progress": float64(c.reports) * progressStep, "message": text,
			})})
			c.reports++
		}
	})
	return func() {
		cancel()
		reporter.Wait()
	}
}
