package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"time"

	"github.com/countersign/countersign/contracts"
)

// waitAtATime is how long one get call waits. It limits how long a lost call can go unnoticed.
const waitAtATime = 25 * time.Second

// AskOption changes what Ask and Await do while they wait.
type AskOption func(*asking)

type asking struct {
	onRequest  func(*contracts.Request)
	onRetry    func(error)
	onApproval func(*contracts.Request) error
	withdraw   bool
}

// OnRequest calls f with the request once it is open, and again with each new request if it
// escalates.
func OnRequest(f func(*contracts.Request)) AskOption { return func(a *asking) { a.onRequest = f } }

// OnRetry calls f with the error of each failed attempt that is about to be retried.
func OnRetry(f func(error)) AskOption { return func(a *asking) { a.onRetry = f } }

// OnApproval calls f with an approved request before its outcome is collected. If f returns an error, the
// outcome is not collected, and Ask or Await returns that error. Use it for a check that can still stop the
// work, and then cancel the request's run, so that the approval is not recorded as used.
func OnApproval(f func(*contracts.Request) error) AskOption {
	return func(a *asking) { a.onApproval = f }
}

// WithdrawOnCancel makes Ask and Await cancel the request if ctx is cancelled while it waits, so that nobody approves
// what your program no longer wants. Cancelling a request also ends its run. The call may then take a few seconds
// to return, and its error says so if the request could not be cancelled.
func WithdrawOnCancel() AskOption { return func(a *asking) { a.withdraw = true } }

// withdrawWithin is how long a cancelled call keeps trying to withdraw its request.
const withdrawWithin = 5 * time.Second

// withdraw cancels the request that find returns, if the caller has asked for that and ctx has ended. It returns cause.
func (c *Client) withdraw(ctx context.Context, a *asking, cause error, find func(context.Context) (*contracts.Request, error)) error {
	if !a.withdraw || ctx.Err() == nil {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawWithin)
	defer cancel()
	_, err := retry(ctx, a.onRetry, func() (*contracts.Request, error) {
		r, err := find(ctx)
		for err == nil && r.EscalatedTo != "" {
			r, err = c.Get(ctx, r.EscalatedTo)
		}
		if err != nil || r.State.Resolved() {
			return r, err
		}
		return c.Cancel(ctx, contracts.CancelInput{ID: r.ID, Reason: "the asker was interrupted"})
	})
	if err != nil {
		return fmt.Errorf("%w; its request may still be open: %v", cause, err.Error())
	}
	return cause
}

func newAsking(opts []AskOption) *asking {
	a := &asking{onRequest: func(*contracts.Request) {}, onRetry: func(error) {}}
	for _, opt := range opts {
		opt(a)
	}
	return a
}

// Ask opens a request, waits for its resolution through server restarts and escalations, and
// collects the outcome.
//
// The error is nil only if the request was approved. For any other outcome, Ask returns an error
// that matches [ErrNotApproved]. It then also returns the Resumption, from which you can read the
// person's comment or the OnExpired value.
//
// If in names an action, the Resumption of an approval has a Proof for the service that performs
// it. If the caller's rule set denies the action, the error matches [ErrDenied] and [ErrNotApproved],
// and there is no Resumption.
//
// If ctx is cancelled, the request stays open, unless you pass [WithdrawOnCancel]. If you set in.Key, a later call with
// the same key continues to wait for that request, even after your program has crashed. The outcome can be
// collected once. If an earlier call has already collected it, the error is [ErrAlreadyResumed].
func (c *Client) Ask(ctx context.Context, in contracts.OpenInput, opts ...AskOption) (*contracts.Resumption, error) {
	a := newAsking(opts)
	in.Key = cmp.Or(in.Key, rand.Text())
	r, err := retry(ctx, a.onRetry, func() (*contracts.Request, error) { return c.Open(ctx, in) })
	if errors.Is(err, ErrDenied) {
		return nil, fmt.Errorf("%w: %w", ErrNotApproved, err)
	} else if err != nil { // The interrupted call may have arrived, or may yet arrive. A repeat finds the same request.
		return nil, c.withdraw(ctx, a, err, func(ctx context.Context) (*contracts.Request, error) { return c.Open(ctx, in) })
	}
	return c.await(ctx, a, r)
}

// Await is like [Client.Ask], but for a request that is already open.
func (c *Client) Await(ctx context.Context, id string, opts ...AskOption) (*contracts.Resumption, error) {
	a := newAsking(opts)
	r, err := retry(ctx, a.onRetry, func() (*contracts.Request, error) { return c.Get(ctx, id) })
	if err != nil {
		return nil, err
	}
	return c.await(ctx, a, r)
}

func (c *Client) await(ctx context.Context, a *asking, r *contracts.Request) (*contracts.Resumption, error) {
	a.onRequest(r)
	for !r.State.Resolved() || r.EscalatedTo != "" {
		id, wait := r.ID, waitAtATime
		if r.EscalatedTo != "" {
			id, wait = r.EscalatedTo, 0
		}
		next, err := retry(ctx, a.onRetry, func() (*contracts.Request, error) { return c.Wait(ctx, id, wait) })
		if err != nil {
			return nil, c.withdraw(ctx, a, err, func(ctx context.Context) (*contracts.Request, error) { return c.Get(ctx, id) })
		}
		if next.ID != r.ID {
			a.onRequest(next)
		}
		r = next
	}
	if r.State == contracts.StateApproved && a.onApproval != nil {
		if err := a.onApproval(r); err != nil {
			return nil, err
		}
	}
	take := contracts.ResumeInput{ID: r.ID, Key: rand.Text()}
	out, err := retry(ctx, a.onRetry, func() (*contracts.Resumption, error) { return c.Resume(ctx, take) })
	if err != nil {
		return nil, err
	}
	return out, outcomeError(out)
}

var outcomeErrors = map[contracts.State]error{
	contracts.StateRejected:         ErrRejected,
	contracts.StateChangesRequested: ErrChangesRequested,
	contracts.StateExpired:          ErrExpired,
	contracts.StateCancelled:        ErrCancelled,
	contracts.StateDenied:           ErrDenied,
}

func outcomeError(out *contracts.Resumption) error {
	if out.Outcome == contracts.StateApproved {
		return nil
	}
	cause := outcomeErrors[out.Outcome]
	if cause == nil {
		cause = errors.New(string(out.Outcome))
	}
	return fmt.Errorf("request %s was %w: %w", out.ID, ErrNotApproved, cause)
}

// retry repeats an idempotent call until the server gives an answer other than unavailable or
// rate_limited.
func retry[T any](ctx context.Context, onRetry func(error), attempt func() (T, error)) (T, error) {
	for pause := 25 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		out, err := attempt()
		if !errors.Is(err, ErrUnavailable) && !errors.Is(err, ErrRateLimited) {
			return out, err
		}
		onRetry(err)
		select {
		case <-time.After(pause/2 + mathrand.N(pause)):
		case <-ctx.Done():
			return out, fmt.Errorf("%w; the last attempt got: %v", ctx.Err(), err.Error())
		}
	}
}
