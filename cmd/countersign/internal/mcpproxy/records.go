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

// records is what outlasts the proxy, all of it on the server.
//
// A request's key is mcp:FINGERPRINT:LANE:N. Identical calls that are under way
// together have a lane each. Within a lane N counts from 0, and moves on only when
// the request before is done with, so the last one says all there is to know.
//
// That an approval was released is on record once it is resumed. That its result
// reached the client is on record as a receipt: a finished run, with the key
// mcp-receipt:REQUEST. One without the other is an unknown outcome. Neither holds one
// of the server's slots, so calls that are never repeated cannot use them up.
type records struct {
	connect func(context.Context) (*client.Client, error)
	keep    time.Duration
	client  atomic.Pointer[client.Client]
}

// place is a call's request, and its lane.
type place struct {
	lane    int
	request *contracts.Request
	lost    bool // it was released, and nobody was told what came of it
}

// join returns the request that an identical call left unfinished, or opens one.
func (rs *records) join(ctx context.Context, fingerprint string, inUse []int, question contracts.OpenInput) (place, error) {
	freeLane, freeKey := -1, ""
	for lane := 0; ; lane++ {
		if slices.Contains(inUse, lane) {
			continue
		}
		key := func(n int) string { return fmt.Sprintf("mcp:%s:%d:%d", fingerprint, lane, n) }
		last, count, err := rs.last(ctx, key)
		if err != nil {
			return place{}, err
		}
		if freeLane < 0 {
			freeLane, freeKey = lane, key(count)
		}
		if last == nil {
			break
		}
		if unfinished, err := rs.unfinished(ctx, last); err != nil || unfinished {
			return place{lane, last, !last.ResumedAt.IsZero()}, err
		}
	}
	question.Key = freeKey
	opened, err := persist(ctx, rs, (*client.Client).Open, question)
	return place{lane: freeLane, request: opened}, err
}

// last returns a lane's last request, and how many it has. The steps double and then
// halve, since a call may have been made thousands of times.
func (rs *records) last(ctx context.Context, key func(n int) string) (last *contracts.Request, count int, _ error) {
	for absent := -1; count != absent; {
		n := 2 * count
		if absent >= 0 {
			n = (count + absent) / 2
		}
		page, err := persist(ctx, rs, (*client.Client).List, contracts.ListInput{Key: key(n)})
		if err != nil {
			return nil, 0, err
		}
		self := rs.client.Load().Name() // an operator is shown everybody's
		if i := slices.IndexFunc(page.Items, func(r contracts.Request) bool { return r.Requester == self }); i >= 0 {
			last, count = &page.Items[i], n+1
		} else {
			absent = n
		}
	}
	return last, count, nil
}

// unfinished reports whether r's caller is still owed an answer.
func (rs *records) unfinished(ctx context.Context, r *contracts.Request) (bool, error) {
	switch {
	case !r.State.Resolved():
		return true, nil
	case r.ResumedAt.IsZero():
		return time.Since(r.ResolvedAt) < rs.keep, nil // an old decision must not serve whoever calls next
	case r.State != contracts.StateApproved:
		return false, nil
	}
	receipt, err := rs.startReceipt(ctx, r.ID)
	return err == nil && receipt.EndedAt.IsZero(), err
}

func (rs *records) startReceipt(ctx context.Context, id string) (*contracts.Run, error) {
	return persist(ctx, rs, (*client.Client).StartRun, contracts.StartRunInput{Key: "mcp-receipt:" + id})
}

// storeReceipt records that the client was told what came of an approval. If it
// fails, the next identical call is told that the outcome is unknown.
func (rs *records) storeReceipt(ctx context.Context, id string) {
	receipt, err := rs.startReceipt(ctx, id)
	for errors.Is(err, client.ErrCapacityExceeded) && pause(ctx, time.Second) {
		receipt, err = rs.startReceipt(ctx, id)
	}
	if err == nil {
		_, _ = persist(ctx, rs, (*client.Client).FinishRun, contracts.FinishRunInput{
			ID: receipt.ID, Outcome: contracts.RunCompleted, Reason: "the MCP client was told what came of request " + id,
		})
	}
}

// await returns a request once it is resolved.
func (rs *records) await(ctx context.Context, r *contracts.Request) (_ *contracts.Request, err error) {
	wait := func(c *client.Client, ctx context.Context, id string) (*contracts.Request, error) {
		return c.Wait(ctx, id, 25*time.Second)
	}
	for err == nil && !r.State.Resolved() {
		r, err = persist(ctx, rs, wait, r.ID)
	}
	return r, err
}

// persist repeats a call that is safe to repeat, until the server answers it. If ctx
// ends first, the error says why the server did not.
func persist[In, Out any](ctx context.Context, rs *records, op func(*client.Client, context.Context, In) (*Out, error), in In) (out *Out, _ error) {
	var failed error
	for delay := 25 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		c, err := rs.connected(ctx)
		if err == nil {
			out, err = op(c, ctx, in)
		}
		if errors.Is(err, client.ErrUnavailable) || errors.Is(err, client.ErrRateLimited) {
			failed = err
		} else if err == nil || ctx.Err() == nil || failed == nil {
			return out, err
		}
		if !pause(ctx, delay) {
			return nil, failed
		}
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (rs *records) connected(ctx context.Context) (*client.Client, error) {
	if rs.client.Load() == nil {
		c, err := rs.connect(ctx)
		if err != nil {
			return nil, err
		}
		if !rs.client.CompareAndSwap(nil, c) {
			c.Close()
		}
	}
	return rs.client.Load(), nil
}

func (rs *records) close() {
	if c := rs.client.Load(); c != nil {
		c.Close()
	}
}
