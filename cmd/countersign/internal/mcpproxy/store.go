package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

// requestStore keeps the state that must survive a restart of the proxy. All of that state is on
// the Countersign server.
//
// A request's key is mcp:FINGERPRINT:SERIES:N. Identical calls that are in progress at the same
// time use different series. Within a series, N counts from 0 and increases only when the previous
// request is finished, so only the last request of a series needs to be read. A request that
// has been erased or retired keeps its number.
//
// Resuming a request records that its approval was released. An acknowledgement records that the
// result reached the client. The acknowledgement is a finished run with the key
// mcp-receipt:REQUEST. An approval that was resumed but not acknowledged has an unknown outcome.
// Neither record counts towards the server's limit on open work, so calls that are never retried
// cannot use up that limit.
type requestStore struct {
	connect func(context.Context) (*client.Client, error)
	keep    time.Duration
	client  atomic.Pointer[client.Client]

	unreachable atomic.Bool  // The latest attempt to reach the server failed.
	lastOutage  atomic.Int64 // It is the time of the latest attempt that failed, in Unix milliseconds.
}

// joinResult is the request that join found or opened for a call, and the series that it belongs
// to.
type joinResult struct {
	series     int
	request    *contracts.Request
	opened     bool // The request is new.
	resultLost bool // The approval was released, but no client received the result.
}

// join returns the request that an identical call left unfinished, or opens a new one. It skips the
// series in inUse, which other calls in this process are using. It opens nothing for a call that a person
// has just turned down.
func (store *requestStore) join(
	ctx context.Context, fingerprint string, inUse []int, call toolrules.Call, question contracts.OpenInput,
) (joinResult, error) {
	freeSeries, freeKey := -1, ""
	for series := 0; ; series++ {
		if slices.Contains(inUse, series) {
			continue
		}
		key := func(n int) string { return fmt.Sprintf("mcp:%s:%d:%d", fingerprint, series, n) }
		last, count, err := store.last(ctx, key)
		if err != nil {
			return joinResult{}, err
		}
		if freeSeries < 0 {
			freeSeries, freeKey = series, key(count)
		}
		if count == 0 {
			break
		} else if last == nil {
			continue
		}
		if unfinished, err := store.unfinished(ctx, last); err != nil {
			return joinResult{}, err
		} else if unfinished {
			whole, err := retry(ctx, store, (*client.Client).Get, last.ID) // A listed request lacks its content.
			return joinResult{series: series, request: whole, resultLost: !last.ResumedAt.IsZero()}, err
		}
	}
	earlier, err := retry(ctx, store, func(c *client.Client, ctx context.Context, call toolrules.Call) (*string, error) {
		answer, err := gate.EarlierAnswer(ctx, c, call)
		return &answer, err
	}, call)
	if err != nil {
		return joinResult{}, err
	} else if *earlier != "" {
		return joinResult{}, errors.New(*earlier)
	}
	question.Key = freeKey
	opened, err := retry(ctx, store, (*client.Client).Open, question)
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && errors.Is(err, client.ErrKeyConflict) && problem.RecordID != "" {
		// Another proxy, whose session differs, has just opened the request.
		opened, err = retry(ctx, store, (*client.Client).Get, problem.RecordID)
		return joinResult{series: freeSeries, request: opened}, err
	}
	return joinResult{series: freeSeries, request: opened, opened: true}, err
}

// last returns the last request of a series, or nil if that has been retired, and the number of requests in the
// series. It uses an exponential search, because the same call may have been made thousands of times.
func (store *requestStore) last(ctx context.Context, key func(n int) string) (last *contracts.Request, count int, _ error) {
	for absent := -1; count != absent; {
		n := 2 * count
		if absent >= 0 {
			n = (count + absent) / 2
		}
		switch page, err := retry(ctx, store, (*client.Client).List, contracts.ListInput{OwnKey: key(n)}); {
		case errors.Is(err, client.ErrGone):
			last, count = nil, n+1
		case err != nil:
			return nil, 0, err
		case len(page.Items) > 0:
			last, count = &page.Items[0], n+1
		default:
			absent = n
		}
	}
	return last, count, nil
}

// unfinished reports whether the client that made r has yet to receive its answer.
func (store *requestStore) unfinished(ctx context.Context, r *contracts.Request) (bool, error) {
	switch {
	case !r.State.Resolved():
		return true, nil
	case withdrawn(r), r.Voided != nil && r.Voided.By == r.Requester:
		return false, nil
	case r.ResumedAt.IsZero():
		// An old decision must not be applied to a later, unrelated call, and an erased one cannot be collected.
		return r.ErasedAt.IsZero() && time.Since(r.ResolvedAt) < store.keep, nil
	case r.State != contracts.StateApproved:
		return false, nil
	}
	ack, err := store.startAck(ctx, r.ID)
	if errors.Is(err, client.ErrGone) { // A run is erased or retired only after it has ended.
		return false, nil
	}
	return err == nil && ack.EndedAt.IsZero(), err
}

// startAck starts the run that acknowledges a request, or returns that run if it exists.
func (store *requestStore) startAck(ctx context.Context, id string) (*contracts.Run, error) {
	return retry(ctx, store, (*client.Client).StartRun, contracts.StartRunInput{Key: "mcp-receipt:" + id})
}

// storeAck records that the client received the outcome of an approved call. If it fails, the next
// identical call is told that the outcome is unknown.
func (store *requestStore) storeAck(ctx context.Context, id string) {
	ack, err := store.startAck(ctx, id)
	for errors.Is(err, client.ErrCapacityExceeded) && gate.Sleep(ctx, time.Second) {
		ack, err = store.startAck(ctx, id)
	}
	if err == nil {
		_, _ = retry(ctx, store, (*client.Client).FinishRun, contracts.FinishRunInput{
			ID: ack.ID, Outcome: contracts.RunCompleted, Reason: "the MCP client was told what came of request " + id,
		})
	}
}

// await waits until a request is resolved, and returns it.
func (store *requestStore) await(ctx context.Context, r *contracts.Request) (_ *contracts.Request, err error) {
	wait := func(c *client.Client, ctx context.Context, id string) (*contracts.Request, error) {
		if store.unreachable.Load() {
			return c.Get(ctx, id) // A long wait would not show that the server is back.
		}
		return c.Wait(ctx, id, 25*time.Second)
	}
	for err == nil && !r.State.Resolved() {
		r, err = retry(ctx, store, wait, r.ID)
	}
	return r, err
}

// get reads a request, and gives up if the server does not answer within timeout.
func (store *requestStore) get(ctx context.Context, id string, timeout time.Duration) (*contracts.Request, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return retry(ctx, store, (*client.Client).Get, id)
}

// retry calls op, which must be idempotent, until the server is neither unavailable nor rate
// limiting. If ctx ends during the retries, it returns the last such error and not the context's
// error.
func retry[In, Out any](
	ctx context.Context, store *requestStore, op func(*client.Client, context.Context, In) (*Out, error), in In,
) (out *Out, _ error) {
	var lastErr error
	for delay := 25 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		c, err := store.getClient(ctx)
		if err == nil {
			out, err = op(c, ctx, in)
		}
		store.noteAttempt(err)
		if errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrRateLimited) {
			lastErr = err
		} else if err == nil || ctx.Err() == nil || lastErr == nil {
			return out, err
		}
		if !gate.Sleep(ctx, delay) {
			return nil, lastErr
		}
	}
}

func (store *requestStore) noteAttempt(err error) {
	if errors.Is(err, client.ErrUnavailable) {
		store.lastOutage.Store(time.Now().UnixMilli())
		store.unreachable.Store(true)
	} else if err == nil {
		store.unreachable.Store(false)
	}
}

// failedSince reports whether an attempt to reach the server has failed since t.
func (store *requestStore) failedSince(t time.Time) bool {
	return store.lastOutage.Load() >= t.UnixMilli()
}

// getClient returns the shared client, and connects on first use.
func (store *requestStore) getClient(ctx context.Context) (*client.Client, error) {
	if store.client.Load() == nil {
		c, err := store.connect(ctx)
		if err != nil {
			return nil, err
		}
		if !store.client.CompareAndSwap(nil, c) {
			c.Close()
		}
	}
	return store.client.Load(), nil
}

func (store *requestStore) close() {
	if c := store.client.Load(); c != nil {
		c.Close()
	}
}
