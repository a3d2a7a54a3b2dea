package identity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/identity/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
)

// subscribe creates the consumer before it stores the subscription, so that every stored
// subscription has a consumer.
func (id *identity) subscribe(ctx context.Context, by contracts.Principal, in contracts.SubscribeInput) (contracts.Subscription, error) {
	s, err := rules.NewSubscription(by, in)
	if err != nil {
		return s, err
	}
	_, err = id.change(ctx, by.Name, by.Name, func(p *record.Principal) (contracts.EventType, error) {
		event, err := rules.Subscribe(s)(p)
		if err == nil {
			err = id.ensureConsumer(ctx, s)
		}
		if err != nil {
			return "", err
		}
		return event, nil
	})
	return s, err
}

// unsubscribe deletes the consumer inside the update. Otherwise a concurrent subscribe could create
// a consumer that no record refers to.
func (id *identity) unsubscribe(ctx context.Context, by contracts.Principal, in contracts.NameInput) (s contracts.Subscription, err error) {
	_, err = id.change(ctx, by.Name, by.Name, func(p *record.Principal) (_ contracts.EventType, err error) {
		if s, err = rules.Find(p.Principal, in.Name); err == nil {
			err = id.dropConsumers(ctx, s)
		}
		if err != nil {
			return "", err
		}
		return rules.Unsubscribe(s)(p)
	})
	return s, err
}

// restoreConsumers creates the callers' event stream, and the consumer of each subscription, if
// they are missing. Both can be rebuilt from the private account.
func (id *identity) restoreConsumers(ctx context.Context) error {
	if _, err := topology.EnsureEvents(ctx, id.Callers, id.env.Replicas); err != nil {
		return err
	}
	for _, p := range id.all() {
		if !p.RevokedAt.IsZero() {
			continue
		}
		for _, s := range p.Subscriptions {
			if err := id.ensureConsumer(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (id *identity) ensureConsumer(ctx context.Context, s contracts.Subscription) error {
	_, err := id.Callers.CreateOrUpdateConsumer(ctx, s.Stream, jetstream.ConsumerConfig{
		Durable: s.Consumer, FilterSubject: s.Filter,
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: 30 * time.Second,
	})
	switch {
	case errors.Is(err, jetstream.ErrMaximumConsumersLimit):
		return contracts.CapacityExceeded.Errorf("the event stream has as many consumers as NATS allows; unsubscribe those that are unused")
	case err != nil:
		return fmt.Errorf("create consumer %s: %w", s.Consumer, err)
	}
	return nil
}

func (id *identity) dropConsumers(ctx context.Context, subscriptions ...contracts.Subscription) error {
	for _, s := range subscriptions {
		if err := id.Callers.DeleteConsumer(ctx, s.Stream, s.Consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return fmt.Errorf("delete consumer %s: %w", s.Consumer, err)
		}
	}
	return nil
}
