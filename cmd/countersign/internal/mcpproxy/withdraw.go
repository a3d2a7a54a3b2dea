package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const (
	// withdrawnReason marks the requests that a proxy cancelled. It is stored, so it must not change.
	withdrawnReason = "the MCP client stopped waiting, and did not call again"

	// withdrawTimeout is how long a withdrawal waits for the server. If it fails, the request expires instead.
	withdrawTimeout = time.Minute
)

// Withdrawal is the plan to cancel a pending request if no call comes back for it.
//
// A call may come back through another proxy, so proxies take turns at being responsible for a request. The proxy
// that opens it has turn 0. A proxy that joins it ends the current turn, which it records as a finished run with
// the key mcp-turn:REQUEST:TURN. Only a proxy whose turn has not ended withdraws the request.
type Withdrawal struct {
	Request string    `json:"request"`
	Turn    int       `json:"turn"`
	At      time.Time `json:"at"`
}

// withdrawn reports whether a proxy cancelled r. That is no answer to a later call, which opens a new request.
func withdrawn(r *contracts.Request) bool {
	return r.Cancellation != nil && *r.Cancellation == contracts.Cancellation{By: r.Requester, Reason: withdrawnReason}
}

// openRequests tracks the pending requests for which this proxy is responsible.
type openRequests struct {
	store *requestStore
	after time.Duration

	mu       sync.Mutex
	requests map[string]*openRequest
}

type openRequest struct {
	Withdrawal             // At is zero while a call waits.
	timer      *time.Timer // It is nil while a call waits.
}

// attend records that a call waits for a request, which this proxy has just opened or joined.
func (o *openRequests) attend(ctx context.Context, found joinResult) {
	id := found.request.ID
	known := o.forget(id)
	if found.request.State.Resolved() {
		return
	}
	entry := &openRequest{Withdrawal: Withdrawal{Request: id}}
	if known != nil {
		entry.Turn = known.Turn
	} else if !found.opened {
		entry.Turn = o.store.takeTurn(ctx, id)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.requests[id] = entry
}

// leave records that no call waits for a request any more, and schedules its withdrawal.
func (o *openRequests) leave(ctx context.Context, id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	entry := o.requests[id]
	if entry == nil || entry.timer != nil {
		return
	}
	entry.At = time.Now().Add(o.after)
	entry.timer = time.AfterFunc(o.after, func() {
		o.store.withdraw(ctx, entry.Withdrawal)
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.requests[id] == entry {
			delete(o.requests, id)
		}
	})
}

// forget stops tracking a request, and returns its entry if it had one.
func (o *openRequests) forget(id string) *openRequest {
	o.mu.Lock()
	defer o.mu.Unlock()
	entry := o.requests[id]
	if entry != nil && entry.timer != nil {
		entry.timer.Stop()
	}
	delete(o.requests, id)
	return entry
}

// handOver stops tracking all requests, and returns the withdrawals that they would need.
func (o *openRequests) handOver() (withdrawals []Withdrawal) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, entry := range o.requests {
		w := entry.Withdrawal
		if entry.timer == nil {
			w.At = time.Now().Add(o.after)
		} else {
			entry.timer.Stop()
		}
		withdrawals = append(withdrawals, w)
	}
	clear(o.requests)
	return withdrawals
}

// Withdraw carries out the withdrawals that a proxy left when it exited, each at its time. It returns earlier if
// the requests are resolved, or the server stays unreachable for withdrawTimeout.
func Withdraw(ctx context.Context, connect func(context.Context) (*client.Client, error), withdrawals []Withdrawal) {
	store := &requestStore{connect: connect}
	defer store.close()
	var all sync.WaitGroup
	for _, w := range withdrawals {
		all.Go(func() {
			for gate.Sleep(ctx, min(time.Until(w.At), withdrawTimeout)) && time.Now().Before(w.At) {
				if r, err := store.get(ctx, w.Request, withdrawTimeout); err != nil || r.State.Resolved() {
					return
				}
			}
			store.withdraw(ctx, w)
		})
	}
	all.Wait()
}

// withdraw cancels a request, unless it is resolved or another proxy has joined it.
func (store *requestStore) withdraw(ctx context.Context, w Withdrawal) {
	ctx, cancel := context.WithTimeout(ctx, withdrawTimeout)
	defer cancel()
	if r, err := store.get(ctx, w.Request, withdrawTimeout); err != nil || r.State.Resolved() {
		return
	}
	if ended, err := store.endTurn(ctx, w.Request, w.Turn); err == nil && ended {
		_, _ = retry(ctx, store, (*client.Client).Cancel, contracts.CancelInput{ID: w.Request, Reason: withdrawnReason})
	}
}

// takeTurn ends the current turn for a request, and returns the number of the next. If it fails, an earlier
// proxy may withdraw the request, and the call that waits for it then opens a new one.
func (store *requestStore) takeTurn(ctx context.Context, id string) int {
	for turn := 0; ; turn++ {
		if ended, err := store.endTurn(ctx, id, turn); err != nil || ended {
			return turn + 1
		}
	}
}

// endTurn ends a turn, and reports false if it had ended already.
func (store *requestStore) endTurn(ctx context.Context, id string, turn int) (bool, error) {
	run, err := retry(ctx, store, (*client.Client).StartRun, contracts.StartRunInput{Key: fmt.Sprintf("mcp-turn:%s:%d", id, turn)})
	if errors.Is(err, client.ErrGone) { // A run is erased or retired only after it has ended.
		return false, nil
	} else if err != nil || !run.EndedAt.IsZero() {
		return false, err
	}
	_, err = retry(ctx, store, (*client.Client).FinishRun, contracts.FinishRunInput{
		ID: run.ID, Outcome: contracts.RunCompleted, Reason: "an MCP proxy stopped being responsible for request " + id,
	})
	return err == nil, err
}
