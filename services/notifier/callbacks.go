package notifier

import (
	"context"
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

func (n *notifier) serveCallbacks(ctx context.Context) error {
	resolutions := ledger.ConsumerConfig{Type: work.TypeCallback, Timeout: command.Timeout, MaxInFlight: 256}
	if err := ledger.Receive(ctx, n.env, resolutions, n.resolved); err != nil {
		return err
	}
	s := command.NewServer(n.env)
	command.Handle(s, contracts.NotifierListCallbacks, n.listCallbacks)
	command.Handle(s, contracts.NotifierRetryCallback, n.retryCallback, command.FreshCaller)
	command.Handle(s, contracts.NotifierAbandonCallback, n.abandonCallback, command.FreshCaller)
	return s.Listen(ctx)
}

func (n *notifier) listCallbacks(ctx context.Context, by contracts.Principal, in contracts.ListCallbacksInput) (contracts.Page[contracts.Callback], error) {
	if err := n.ledger.Sync(ctx); err != nil {
		return contracts.Page[contracts.Callback]{}, err
	}
	return rows.Page(in.Limit, in.Cursor,
		func(w rows.Window) []rows.Match { return n.index.Callbacks(by, in.Stuck, w) },
		func(request string) (contracts.Callback, bool, error) {
			c, tries, err := n.callback(ctx, request)
			if err != nil {
				return contracts.Callback{}, false, err
			}
			view, err := n.view(ctx, c, tries.Tries)
			return view, c.Stuck() || !in.Stuck, err
		})
}

func (n *notifier) retryCallback(ctx context.Context, by contracts.Principal, in contracts.IDInput) (contracts.Callback, error) {
	for {
		c, tries, err := n.callbackFor(ctx, by, in.ID)
		if err == nil && c.Pending() {
			c, err = n.attempt(ctx, c, &tries)
		}
		switch {
		case errors.Is(err, errOvertaken):
		case err != nil:
			return contracts.Callback{}, err
		case c.State == contracts.CallbackAbandoned:
			return contracts.Callback{}, c.Ended()
		default:
			return c.View(tries.Tries), nil
		}
	}
}

func (n *notifier) abandonCallback(ctx context.Context, by contracts.Principal, in contracts.EvidenceInput) (contracts.Callback, error) {
	_, tries, err := n.callbackFor(ctx, by, in.ID)
	if err != nil {
		return contracts.Callback{}, err
	}
	c, err := n.changeCallback(ctx, in.ID, func(c *rules.Callback, now time.Time) (*record.Event, error) {
		return c.Abandon(by.Name, in.Evidence, tries.Tries, now)
	})
	if err != nil {
		return contracts.Callback{}, err
	}
	return n.view(ctx, c, tries.Tries)
}

// callbackFor is like callback, but a callback that by may not see gets the same error as one that does not exist.
func (n *notifier) callbackFor(ctx context.Context, by contracts.Principal, request string) (*rules.Callback, attemptCount, error) {
	c, tries, err := n.callback(ctx, request)
	if c != nil && !by.Sees(c.Resolution.Requester, c.Resolution.Teams) {
		return nil, attemptCount{}, noCallback(request)
	}
	return c, tries, err
}

func noCallback(request string) error {
	return contracts.NotFound.Errorf("request %s has no callback to post; a request that names a callback gets one when it is resolved", request)
}

// callback reads a request's callback. If the callback is pending, it also reads its count of
// attempts.
func (n *notifier) callback(ctx context.Context, request string) (*rules.Callback, attemptCount, error) {
	rec, _, err := n.ledger.Current(ctx, rules.CallbackID(request))
	switch {
	case err != nil:
		return nil, attemptCount{}, err
	case rec.Callback == nil:
		return nil, attemptCount{}, noCallback(request)
	case !rec.Callback.Pending():
		return rec.Callback, attemptCount{}, nil
	}
	tries, err := n.attempts.read(ctx, rec.Callback)
	return rec.Callback, tries, err
}

// changeCallback applies a rule to an existing callback, and stores the result if the rule returns
// an event.
func (n *notifier) changeCallback(
	ctx context.Context, request string, rule func(*rules.Callback, time.Time) (*record.Event, error),
) (c *rules.Callback, err error) {
	id := rules.CallbackID(request)
	err = n.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, id)
		if err != nil {
			return err
		}
		c = rec.Callback
		event, err := rule(c, tx.Now())
		if event != nil {
			tx.Put(id, rec)
			tx.Emit(id, record.Effect{Event: event})
		}
		return err
	})
	if err == nil && !c.Pending() {
		n.attempts.forget(ctx, request)
	}
	return c, err
}
