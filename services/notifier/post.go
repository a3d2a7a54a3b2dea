package notifier

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/webhook"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// postTimeout leaves retry_callback the time to store the outcome, and answer.
const postTimeout = command.Timeout - 2*time.Second

// resolved takes a resolution from the approval service.
func (n *notifier) resolved(ctx context.Context, r work.Resolution) error {
	return n.create(ctx, rules.CallbackID(r.ID), rules.Record{Callback: rules.NewCallback(r, clock.Stamp(n.env.Clock))})
}

// postIfDue is the tick of a callback, on each replica.
func (n *notifier) postIfDue(ctx context.Context, request string) error {
	c, tries, err := n.callback(ctx, request)
	if err == nil && c.Pending() && !n.env.Clock.Now().Before(c.Due(tries.Tries)) {
		c, err = n.attempt(ctx, c, &tries)
	}
	if errors.Is(err, errOvertaken) {
		return nil // it is still on the scheduler, and the next tick reads the new count
	} else if err == nil {
		n.index.Schedule(c, tries.Tries)
	}
	return err
}

// attempt counts an attempt and makes it, and returns the callback as it then stands.
func (n *notifier) attempt(ctx context.Context, c *rules.Callback, tries *count) (*rules.Callback, error) {
	request := c.Resolution.ID
	tries.Tries = tries.Begin(clock.Stamp(n.env.Clock))
	if err := n.tally.swap(ctx, request, tries); err != nil {
		return nil, err
	}
	// A count that was absent may have been forgotten, by a replica that ended the callback.
	if rec, _, err := n.ledger.Current(ctx, rules.CallbackID(request)); err != nil {
		return nil, err
	} else if !rec.Callback.Pending() {
		n.tally.forget(ctx, request)
		return rec.Callback, nil
	}
	result := n.post(ctx, c)
	taken := result.Outcome == transport.Delivered
	if !taken && errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err() // the service is stopping, which says nothing of the endpoint
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), command.Timeout)
	defer cancel()
	if !taken && result.Evidence != tries.LastError {
		n.env.Log.WithField("record", request).WithField("callback", c.Resolution.Callback).WithField("cause", result.Evidence).
			Warn("a callback was not taken; it is posted again every 30 seconds")
		tries.LastError = result.Evidence
		if err := n.tally.swap(ctx, request, tries); err != nil && !errors.Is(err, errOvertaken) {
			return nil, err
		}
	}
	return n.changeCallback(ctx, request, func(c *rules.Callback, _ time.Time) (*record.Event, error) {
		return c.Tried(tries.Tries, taken), nil
	})
}

func (n *notifier) post(ctx context.Context, c *rules.Callback) transport.Result {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	r := c.Resolution
	endpoint := n.Platforms.Callbacks[r.Callback]
	if endpoint == nil {
		return transport.NotSent.Because(fmt.Errorf("the configuration has no callback named %s", r.Callback))
	}
	session, err := endpoint.Dial(ctx)
	if err != nil {
		return transport.NotSent.Because(err)
	}
	defer session.Close()
	return session.Post(ctx, rules.CallbackID(r.ID), webhook.Event{Type: c.Type(), Timestamp: r.ResolvedAt, Data: r})
}
