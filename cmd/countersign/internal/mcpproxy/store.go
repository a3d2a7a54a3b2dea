package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// requestStore is what outlasts the proxy, all of it on the server.
//
// A request's key is mcp:FINGERPRINT:LANE:N. Identical calls that are under way
// together have a lane each. Within a lane N counts from 0, and moves on only when
// the request before is done with, so the last one says all there is to know.
//
// That an approval was released is on record once it is resumed. That its result
// reached the client is on record as a receipt: a finished run, with the key
// mcp-receipt:REQUEST. One without the other is an unknown outcome. Neither holds one
// of the server's slots, so calls that are never repeated cannot use them up.
type requestStore struct {
	connect func(context.Context) (*client.Client, error)
	keep    time.Duration
	client  atomic.Pointer[client.Client]
}

// joinResult is a call's request, and its lane.
type joinResult struct {
	series     int
	request    *contracts.Request
	resultLost bool // it was released, and nobody was told what came of it
}

// join returns the request that an identical call left unfinished, or opens one.
func (store *requestStore) join(ctx context.Context, fingerprint string, inUse []int, question contracts.OpenInput) (joinResult, error) {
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
		if last == nil {
			break
		}
		if unfinished, err := store.unfinished(ctx, last); err != nil || unfinished {
			return joinResult{series, last, !last.ResumedAt.IsZero()}, err
		}
	}
	question.Key = freeKey
	opened, err := retry(ctx, store, (*client.Client).Open, question)
	return joinResult{series: freeSeries, request: opened}, err
}

// last returns a lane's last request, and how many it has. The steps double and then
// halve, since a call may have been made thousands of times.
func (store *requestStore) last(ctx context.Context, key func(n int) string) (last *contracts.Request, count int, _ error) {
	for absent := -1; count != absent; {
		n := 2 * count
		if absent >= 0 {
			n = (count + absent) / 2
		}
		page, err := retry(ctx, store, (*client.Client).List, contracts.ListInput{Key: key(n)})
		if err != nil {
			return nil, 0, err
		}
		self := store.client.Load().Name() // an operator is shown everybody's
		if i := slices.IndexFunc(page.Items, func(r contracts.Request) bool { return r.Requester == self }); i >= 0 {
			last, count = &page.Items[i], n+1
		} else {
			absent = n
		}
	}
	return last, count, nil
}

// unfinished reports whether r's caller is still owed an answer.
func (store *requestStore) unfinished(ctx context.Context, r *contracts.Request) (bool, error) {
	switch {
	case !r.State.Resolved():
		return true, nil
	case r.ResumedAt.IsZero():
		return time.Since(r.ResolvedAt) < store.keep, nil // an old decision must not serve whoever calls next
	case r.State != contracts.StateApproved:
		return false, nil
	}
	ack, err := store.startAck(ctx, r.ID)
	return err == nil && ack.EndedAt.IsZero(), err
}

func (store *requestStore) startAck(ctx context.Context, id string) (*contracts.Run, error) {
	return retry(ctx, store, (*client.Client).StartRun, contracts.StartRunInput{Key: "mcp-receipt:" + id})
}

// storeAck records that the client was told what came of an approval. If it
// fails, the next identical call is told that the outcome is unknown.
func (store *requestStore) storeAck(ctx context.Context, id string) {
	ack, err := store.startAck(ctx, id)
	for errors.Is(err, client.ErrCapacityExceeded) && sleep(ctx, time.Second) {
		ack, err = store.startAck(ctx, id)
	}
	if err == nil {
		_, _ = retry(ctx, store, (*client.Client).FinishRun, contracts.FinishRunInput{
			ID: ack.ID, Outcome: contracts.RunCompleted, Reason: "the MCP client was told what came of request " + id,
		})
	}
}

// await returns a request once it is resolved.
func (store *requestStore) await(ctx context.Context, r *contracts.Request) (_ *contracts.Request, err error) {
	wait := func(c *client.Client, ctx context.Context, id string) (*contracts.Request, error) {
		return c.Wait(ctx, id, 25*time.Second)
	}
	for err == nil && !r.State.Resolved() {
		r, err = retry(ctx, store, wait, r.ID)
	}
	return r, err
}

// retry repeats a call that is safe to repeat, until the server answers it. If ctx
// ends first, the error says why the server did not.
func retry[In, Out any](ctx context.Context, store *requestStore, op func(*client.Client, context.Context, In) (*Out, error), in In) (out *Out, _ error) {
	var lastErr error
	for delay := 25 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		c, err := store.getClient(ctx)
		if err == nil {
			out, err = op(c, ctx, in)
		}
		if errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrRateLimited) {
			lastErr = err
		} else if err == nil || ctx.Err() == nil || lastErr == nil {
			return out, err
		}
		if !sleep(ctx, delay) {
			return nil, lastErr
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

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
