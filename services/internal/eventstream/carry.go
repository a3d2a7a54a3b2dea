package eventstream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

// Export returns a configuration for each consumer of the stream, with which the consumer would continue from its
// position on a copy of the outbox.
func Export(ctx context.Context, env *service.Env, callers jetstream.JetStream) (configs []jetstream.ConsumerConfig, _ error) {
	stream, err := callers.Stream(ctx, contracts.EventStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) { // The identity service will create it, with its consumers.
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("open the event stream: %w", err)
	}
	outbox, err := env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return nil, fmt.Errorf("open the outbox: %w", err)
	}
	c := comparison{stream: stream, outbox: outbox, state: stream.CachedInfo().State}
	consumers, err := ListConsumers(ctx, stream)
	for i := 0; i < len(consumers) && err == nil && !c.foreign(); i++ {
		var position uint64
		position, _, err = c.positionOf(ctx, consumers[i], false)
		configs = append(configs, consumerOf(consumers[i].Config).config(position))
	}
	if err != nil {
		return nil, fmt.Errorf("find the positions of the subscriptions: %w", err)
	}
	return configs, nil
}

// Import waits until the stream has copied the outbox, and then creates the consumers that Export has returned.
func Import(ctx context.Context, env *service.Env, callers jetstream.JetStream, configs []jetstream.ConsumerConfig) error {
	if err := awaitCopy(ctx, env, callers); err != nil {
		return fmt.Errorf("copy the events: %w", err)
	}
	for _, cfg := range configs {
		if _, err := callers.CreateConsumer(ctx, contracts.EventStream, cfg); err != nil {
			return fmt.Errorf("create consumer %s: %w", cfg.Durable, err)
		}
	}
	return nil
}

func awaitCopy(ctx context.Context, env *service.Env, callers jetstream.JetStream) error {
	outbox, err := env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return err
	}
	var copied uint64
	for moved := time.Now(); time.Since(moved) < time.Minute && service.Pause(ctx, 5*time.Millisecond); {
		stream, err := callers.Stream(ctx, contracts.EventStream)
		if err != nil {
			return err
		}
		if last := stream.CachedInfo().State.LastSeq; last > copied {
			copied, moved = last, time.Now()
		}
		if _, err := outbox.GetMsg(ctx, copied+1, matching("")); errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return errors.Join(ctx.Err(), fmt.Errorf("the event stream has stopped at event %d", copied))
}
