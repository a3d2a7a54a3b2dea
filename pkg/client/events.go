package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
)

// Watch returns the events that match filter, from now on. See contracts.EventSubject for the form
// of a filter. It includes the events of teams that the principal may see. The sequence ends when ctx is cancelled, or with an error.
//
// Over NATS, Watch misses events while it is disconnected or has fallen too far behind. Over HTTP,
// it continues where it left off, and ends with [ErrGone] if the server has meanwhile retired events that
// it has not read. To miss nothing across restarts of your own program, use
// [Client.Subscribe] and [Client.Consume].
func (c *Client) Watch(ctx context.Context, filter string) (iter.Seq2[contracts.Event, error], error) {
	subject, err := contracts.EventSubject(c.self, filter)
	if err != nil {
		return nil, err
	}
	events, err := c.transport.watch(ctx, c, subject)
	if err != nil {
		return nil, unanswered(ctx, err)
	}
	return events, nil
}

// Subscribe creates a durable subscription, unless the client's principal already has it. A new
// subscription starts at the oldest event that matches filter.
func (c *Client) Subscribe(ctx context.Context, name, filter string) (*contracts.Subscription, error) {
	return call(ctx, c, contracts.IdentitySubscribe, contracts.SubscribeInput{Name: name, Filter: filter}, 0)
}

// Unsubscribe removes a durable subscription, and its position.
func (c *Client) Unsubscribe(ctx context.Context, name string) error {
	_, err := call(ctx, c, contracts.IdentityUnsubscribe, contracts.NameInput{Name: name}, 0)
	return err
}

// Consume calls handle for each event of a subscription, one at a time, until ctx is cancelled or
// handle returns an error. It returns that error. The client must be connected over NATS.
//
// An event is acknowledged when handle returns nil. It is delivered again if handle fails or takes
// more than 30 seconds, and possibly after a crash of either side, so use its ID to recognize a
// repeat. If several processes consume one subscription, each event goes to one of them.
func (c *Client) Consume(ctx context.Context, s *contracts.Subscription, handle func(contracts.Event) error) error {
	t, ok := c.transport.(*natsTransport)
	if !ok {
		return errors.New("a durable subscription is read over NATS; connect to the server's nats:// URL")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.ended, func() { cancel(context.Cause(t.ended)) })()

	// A connection's permissions are fixed when it logs in, so a new subscription
	// needs a new one.
	own, err := retry(ctx, func(error) {}, func() (*natsTransport, error) { return t.another(ctx) })
	if err != nil {
		return err
	}
	defer own.close()
	defer context.AfterFunc(own.ended, func() { cancel(context.Cause(own.ended)) })()
	err = own.consume(ctx, s, handle)
	for errors.Is(err, errConsumerGone) && c.awaitConsumer(ctx, own, s) {
		err = own.consume(ctx, s, handle)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case own.conn.IsClosed(): // the reader can learn of this before own.ended does
		return closedBy(own.conn.LastError())
	default:
		return err
	}
}

// errConsumerGone marks an error that means that a subscription's consumer does not exist.
var errConsumerGone = errors.New("check that it still exists")

// awaitConsumer waits for the server to create a subscription's consumer again, as it does when it
// rebuilds a damaged stream. It reports false if the subscription has ended.
func (c *Client) awaitConsumer(ctx context.Context, t *natsTransport, s *contracts.Subscription) bool {
	js, err := jetstream.New(t.conn)
	if err != nil {
		return false
	}
	_, err = retry(ctx, func(error) {}, func() (jetstream.Consumer, error) {
		self, err := c.Whoami(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(self.Subscriptions, func(own contracts.Subscription) bool { return own.Consumer == s.Consumer }) {
			return nil, errConsumerGone
		}
		consumer, err := js.Consumer(ctx, s.Stream, s.Consumer)
		if err != nil {
			return nil, unanswered(ctx, err)
		}
		return consumer, nil
	})
	return err == nil
}

func (t *natsTransport) consume(ctx context.Context, s *contracts.Subscription, handle func(contracts.Event) error) error {
	js, err := jetstream.New(t.conn)
	if err != nil {
		return err
	}
	consumer, err := js.Consumer(ctx, s.Stream, s.Consumer)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("open subscription %s: %w; %w", s.Name, err, errConsumerGone)
	} else if err != nil {
		return fmt.Errorf("open subscription %s: %w; check that it still exists", s.Name, err)
	}
	for ctx.Err() == nil {
		msg, err := retry(ctx, func(error) {}, func() (jetstream.Msg, error) { return t.pull(ctx, consumer) })
		if errors.Is(err, jetstream.ErrConsumerDeleted) {
			return fmt.Errorf("read subscription %s: %w; %w", s.Name, err, errConsumerGone)
		} else if err != nil {
			return fmt.Errorf("read subscription %s: %w", s.Name, err)
		}
		// If an acknowledgement is lost, the event is delivered again, as documented.
		if event, ok := parseEvent(msg.Data()); !ok {
			return fmt.Errorf("read subscription %s: a message is not an event", s.Name)
		} else if err := handle(event); err != nil {
			_ = msg.Nak()
			return err
		}
		_ = msg.Ack()
	}
	return ctx.Err()
}

// pull waits for a consumer's next message, for as long as the current connection lasts.
//
// It makes one pull request for each message, and does not use the iterator of nats.go. With a
// limit of one message, that iterator stalls for 30 seconds if a message arrives before it has
// recorded its own request as sent.
func (t *natsTransport) pull(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	// The request's expiry must not be taken from the caller's deadline.
	pulling, cancel := context.WithCancel(t.currentLink())
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	for {
		switch msg, err := consumer.Next(jetstream.FetchContext(pulling)); {
		case err == nil, errors.Is(err, jetstream.ErrConsumerDeleted), errors.Is(err, jetstream.ErrBadRequest):
			return msg, err
		case !errors.Is(err, nats.ErrTimeout):
			return nil, unanswered(ctx, err)
		}
	}
}

// parseEvent decodes an event, and reports false if data is not one. A live subject may carry a
// reply that another caller directed there.
func parseEvent(data []byte) (event contracts.Event, ok bool) {
	ok = json.Unmarshal(data, &event) == nil && event.SpecVersion != "" && event.ID != ""
	return event, ok
}
