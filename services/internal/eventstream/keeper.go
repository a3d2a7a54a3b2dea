// Package eventstream keeps the callers' event stream, and the consumers of their durable
// subscriptions, in working order.
//
// The stream is a mirror of the events in the outbox, and is not synced. When NATS finds damage in
// it, NATS drops the events concerned, and moves each consumer past them without an error. A Keeper
// therefore compares the stream with the outbox, and replaces a stream that lacks an event. The new
// mirror has the same sequence numbers, so each consumer can continue from its old position.
package eventstream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	// checkEvery is the pause between two checks of a running stream.
	checkEvery = 3 * time.Second

	// stopTimeout bounds the last check, which saves the positions when the service stops.
	stopTimeout = 10 * time.Second

	// positionKey names the entry of a consumer's metadata that has its position. The subscriber has
	// acknowledged every event of its filter up to that sequence number. A consumer's own record of
	// acknowledgements does not show that, because it also covers the events that NATS has skipped.
	positionKey = "countersign.position"
)

// Keeper creates, checks and rebuilds the stream and its consumers.
type Keeper struct {
	env           *service.Env
	callers       jetstream.JetStream
	subscriptions func() []Consumer

	// changing is locked for writing while the Keeper changes consumers by itself, and for reading
	// while it does so for a caller.
	changing sync.RWMutex

	// refiltering lets one call of Refilter run at a time.
	refiltering sync.Mutex

	// unfinished is set if a rebuild or a change of filters may have left consumers out.
	unfinished atomic.Bool

	// positions has the last known position of each consumer, by name, so that it outlasts the stream.
	positions sync.Map

	// The stream has been behind the outbox, at the sequence number stuckAt, for stuckFor checks in a row.
	stuckAt  uint64
	stuckFor int
}

// Start creates whatever is missing of the stream and of the subscriptions' consumers, and keeps
// checking them until env stops. callers must be in the callers' account.
func Start(ctx context.Context, env *service.Env, callers jetstream.JetStream, subscriptions func() []Consumer) (*Keeper, error) {
	k := &Keeper{env: env, callers: callers, subscriptions: subscriptions}
	if _, err := topology.EnsureEvents(ctx, env.JS, callers, env.Replicas); err != nil {
		return nil, err
	}
	if !k.clustered() {
		found, err := k.check(ctx, true)
		if err == nil && found.damage != "" {
			err = k.rebuild(ctx, found)
		}
		if err != nil {
			return nil, fmt.Errorf("check stream %s: %w", contracts.EventStream, err)
		}
	}
	err := k.createMissing(ctx)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == jetstream.JSErrCodeConsumerCreate && !k.clustered() {
		err = k.rebuild(ctx, findings{damage: err.Error()}) // The consumer's old files are in the way.
	}
	if err != nil {
		return nil, err
	}
	env.Go(k.watch)
	return k, nil
}

func (k *Keeper) clustered() bool {
	return k.callers.Conn().ConnectedClusterName() != "" || k.env.Replicas > 1
}

// watch checks the stream until ctx ends. A node of a cluster may answer from an old state, and
// another replica may be rebuilding the stream, so there two checks in a row must find damage.
func (k *Keeper) watch(ctx context.Context) {
	var previous findings
	for service.Pause(ctx, checkEvery) {
		found, err := k.check(ctx, false)
		confirmed := !k.clustered() || (previous.damage != "" && previous.created.Equal(found.created))
		previous = found
		unfinished := k.unfinished.Swap(false)
		switch {
		case err == nil && found.damage != "" && confirmed:
			previous, unfinished = findings{}, true
			err = k.rebuild(ctx, found)
		case err == nil && unfinished:
			err = k.createMissing(ctx)
		}
		if err != nil && unfinished {
			k.unfinished.Store(true)
		}
		if err != nil && ctx.Err() == nil {
			k.env.Log.WithError(err).Warn("cannot check the event stream")
		}
	}
	if !k.clustered() && k.callers.Conn().IsConnected() {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		_, _ = k.check(last, false) // The next start checks again.
	}
}

// rebuild replaces the stream with a new mirror, and creates its consumers again at their positions.
func (k *Keeper) rebuild(ctx context.Context, found findings) error {
	// The positions are in memory alone until the consumers exist again, so a stop waits for this.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	k.env.Log.WithField("stream", contracts.EventStream).WithField("damage", found.damage).
		Warn("the event stream is damaged; rebuilding it from the outbox, and durable subscriptions will get every event that they have not acknowledged")
	k.changing.Lock()
	defer k.changing.Unlock()
	// A consumer may be so new that its subscription is not stored yet.
	subscriptions := k.subscriptions()
	stored := subscriptions
	if stream, err := k.callers.Stream(ctx, contracts.EventStream); err == nil {
		consumers, err := ListConsumers(ctx, stream)
		if err != nil {
			return err
		}
		for _, c := range consumers {
			if !slices.ContainsFunc(stored, func(s Consumer) bool { return s.Name == c.Name }) {
				subscriptions = append(subscriptions, consumerOf(c.Config))
			}
		}
	}
	k.stuckFor = 0
	if found.foreign {
		k.positions.Clear()
	}
	if err := k.callers.DeleteStream(ctx, contracts.EventStream); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return fmt.Errorf("delete the damaged stream: %w", err)
	}
	if _, err := topology.EnsureEvents(ctx, k.env.JS, k.callers, k.env.Replicas); err != nil {
		return err
	}
	for _, s := range subscriptions {
		if err := k.ensure(ctx, s, k.position(s.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) createMissing(ctx context.Context) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	for _, s := range k.subscriptions() {
		if err := k.ensure(ctx, s, k.position(s.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) position(consumer string) uint64 {
	stored, _ := k.positions.Load(consumer)
	position, _ := stored.(uint64)
	return position
}

// Subscribe creates a subscription's consumer, at the oldest event, unless the consumer exists.
func (k *Keeper) Subscribe(ctx context.Context, s Consumer) error {
	k.changing.RLock()
	defer k.changing.RUnlock()
	return k.ensure(ctx, s, 0)
}

// Unsubscribe deletes the consumers of the subscriptions, if they exist.
func (k *Keeper) Unsubscribe(ctx context.Context, subscriptions ...contracts.Subscription) error {
	k.changing.RLock()
	defer k.changing.RUnlock()
	for _, s := range subscriptions {
		if err := k.drop(ctx, s.Consumer); err != nil {
			return err
		}
		k.positions.Delete(s.Consumer)
	}
	return nil
}

// ensure creates a subscription's consumer, which starts after position, unless the consumer exists.
func (k *Keeper) ensure(ctx context.Context, s Consumer, position uint64) error {
	existing, err := k.callers.Consumer(ctx, contracts.EventStream, s.Name)
	switch {
	case err == nil && consumerOf(existing.CachedInfo().Config).Filter == s.Filter:
		return nil // Refilter looks after the filters for teams.
	case err == nil: // It was left by a subscription that was never stored.
		if err := k.drop(ctx, s.Name); err != nil {
			return err
		}
	case !errors.Is(err, jetstream.ErrConsumerNotFound):
		return fmt.Errorf("open consumer %s: %w", s.Name, err)
	}
	_, err = k.callers.CreateOrUpdateConsumer(ctx, contracts.EventStream, s.config(position))
	switch {
	case errors.Is(err, jetstream.ErrMaximumConsumersLimit):
		return contracts.CapacityExceeded.Errorf("the event stream has as many consumers as NATS allows; unsubscribe those that are unused")
	case err != nil:
		return fmt.Errorf("create consumer %s: %w", s.Name, err)
	}
	k.positions.Store(s.Name, position)
	return nil
}

// config returns the settings of a consumer that starts after position.
func (c Consumer) config(position uint64) jetstream.ConsumerConfig {
	cfg := jetstream.ConsumerConfig{
		Durable: c.Name, AckPolicy: jetstream.AckExplicitPolicy, AckWait: 30 * time.Second,
		Metadata: map[string]string{positionKey: strconv.FormatUint(position, 10)},
	}
	c.setFilters(&cfg)
	if position > 0 {
		cfg.DeliverPolicy, cfg.OptStartSeq = jetstream.DeliverByStartSequencePolicy, position+1
	}
	return cfg
}

func (k *Keeper) drop(ctx context.Context, consumer string) error {
	if err := k.callers.DeleteConsumer(ctx, contracts.EventStream, consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return fmt.Errorf("delete consumer %s: %w", consumer, err)
	}
	return nil
}
