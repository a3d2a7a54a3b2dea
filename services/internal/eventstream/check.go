package eventstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

// findings is the result of one check.
type findings struct {
	damage  string    // what is wrong with the stream, or "" if nothing is
	foreign bool      // the stream mirrors an earlier outbox, so its sequence numbers mean nothing
	created time.Time // when the stream was created
}

// check compares the stream with the outbox, and advances the position of each consumer.
//
// Counting the events reveals the losses that NATS knows of. It does not know of damage in a block
// that it has not read since it started, and it does not count an event with a wrong checksum as
// lost. check therefore also reads the events that each consumer has passed, and its next one.
func (k *Keeper) check(ctx context.Context, starting bool) (found findings, _ error) {
	stream, err := k.callers.Stream(ctx, contracts.EventStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return findings{damage: "it is missing"}, nil
	} else if err != nil {
		return found, err
	}
	outbox, err := k.env.JS.Stream(ctx, topology.Outbox)
	if errors.Is(err, jetstream.ErrStreamNotFound) { // There is nothing to rebuild from.
		return found, nil
	} else if err != nil {
		return found, err
	}
	c := comparison{stream: stream, outbox: outbox, state: stream.CachedInfo().State}
	found.created = stream.CachedInfo().Created
	if c.foreign() {
		found.damage, found.foreign = "it is a copy of an outbox that has been replaced", true
		return found, nil
	}
	consumers, err := ListConsumers(ctx, stream)
	if err != nil {
		return found, err
	}
	for _, consumer := range consumers {
		damage, err := k.checkConsumer(ctx, c, consumer, starting)
		if err != nil {
			return findings{}, err
		}
		found.damage = cmp.Or(found.damage, damage)
	}
	if found.damage == "" {
		found.damage, err = c.count(ctx)
	}
	if found.damage == "" && err == nil && k.stuck(ctx, c) {
		found.damage = fmt.Sprintf("it has stopped copying after event %d", c.state.LastSeq)
	}
	return found, err
}

// stuck reports whether the mirror has, for several checks, claimed to be up to date although the
// outbox has a later event. That happens when NATS cuts a damaged last block while it runs.
func (k *Keeper) stuck(ctx context.Context, c comparison) bool {
	const checks, recently = 3, 2 * time.Second // An idle mirror gets a heartbeat every second.
	mirror := c.stream.CachedInfo().Mirror
	behind := mirror != nil && mirror.Lag == 0 && mirror.Active >= 0 && mirror.Active < recently
	if behind {
		_, err := c.outbox.GetMsg(ctx, c.state.LastSeq+1, matching(""))
		behind = err == nil
	}
	if !behind || c.state.LastSeq != k.stuckAt {
		k.stuckAt, k.stuckFor = c.state.LastSeq, 0
	}
	if behind {
		k.stuckFor++
	}
	return k.stuckFor >= checks
}

// ListConsumers returns the durable consumers of a stream.
func ListConsumers(ctx context.Context, stream jetstream.Stream) (durable []*jetstream.ConsumerInfo, _ error) {
	list := stream.ListConsumers(ctx)
	for consumer := range list.Info() {
		if consumer.Config.Durable != "" {
			durable = append(durable, consumer)
		}
	}
	return durable, errors.Join(list.Err(), ctx.Err())
}

// Passed returns the sequence number up to which NATS says that a consumer has acknowledged its messages.
func Passed(consumer *jetstream.ConsumerInfo) uint64 {
	if consumer.NumAckPending == 0 {
		return consumer.Delivered.Stream
	}
	return consumer.AckFloor.Stream
}

// positionOf returns a consumer's saved position, advanced over the events that it has acknowledged since. It stops
// before an event that the stream lacks, and describes that damage.
func (c comparison) positionOf(ctx context.Context, consumer *jetstream.ConsumerInfo, starting bool) (position uint64, damage string, _ error) {
	passed := Passed(consumer)
	position, unknown := strconv.ParseUint(consumer.Config.Metadata[positionKey], 10, 64)
	if unknown != nil { // An earlier release created the consumer.
		position = passed
	}
	if passed <= position && consumer.NumWaiting == 0 && consumer.NumAckPending == 0 && !starting {
		return position, "", nil
	}
	missing, err := c.firstMissingOf(ctx, consumerOf(consumer.Config).subjects(), position, passed)
	if missing > 0 {
		return max(position, min(passed, missing-1)), fmt.Sprintf("it lacks event %d, or cannot read it", missing), nil
	}
	return max(position, min(passed, c.state.LastSeq)), "", err
}

// checkConsumer advances a consumer's position, and saves it.
func (k *Keeper) checkConsumer(ctx context.Context, c comparison, consumer *jetstream.ConsumerInfo, starting bool) (damage string, _ error) {
	position, damage, err := c.positionOf(ctx, consumer, starting)
	if err != nil {
		return "", err
	}
	passed, subjects := Passed(consumer), consumerOf(consumer.Config).subjects()
	saved, unknown := strconv.ParseUint(consumer.Config.Metadata[positionKey], 10, 64)
	// NATS moves a consumer back if a crash has cost the stream its end, or the consumer its state.
	var fellBack bool
	if starting && passed < saved {
		fellBack = slices.ContainsFunc(subjects, func(subject string) bool {
			next, err := c.outbox.GetMsg(ctx, passed+1, matching(subject))
			return err == nil && next.Sequence <= saved
		})
	}
	if position == saved && unknown == nil && !fellBack {
		k.positions.Store(consumer.Name, position)
		return damage, nil
	}
	return damage, k.savePosition(ctx, consumer, position, fellBack)
}

// savePosition stores a consumer's position, unless the consumer has been deleted or replaced since
// it was listed. If move is true, it also makes the consumer continue from that position.
func (k *Keeper) savePosition(ctx context.Context, listed *jetstream.ConsumerInfo, position uint64, move bool) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	current, err := k.callers.Consumer(ctx, contracts.EventStream, listed.Name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || (err == nil && !current.CachedInfo().Created.Equal(listed.Created)) {
		return nil
	} else if err != nil {
		return err
	}
	k.positions.Store(listed.Name, position)
	cfg := current.CachedInfo().Config
	if move {
		if err := k.drop(ctx, listed.Name); err != nil {
			return err
		}
		return k.ensure(ctx, consumerOf(cfg), position)
	}
	cfg.Metadata = map[string]string{positionKey: strconv.FormatUint(position, 10)}
	if _, err := k.callers.UpdateConsumer(ctx, contracts.EventStream, cfg); !errors.Is(err, jetstream.ErrConsumerDoesNotExist) {
		return err
	}
	return nil
}

// comparison compares the stream with the outbox, as far as the stream had been copied at one moment.
type comparison struct {
	stream, outbox jetstream.Stream
	state          jetstream.StreamState // the stream's state at that moment
}

// foreign reports whether the stream has an event from before the outbox's first message. A mirror
// keeps the time at which the outbox stored each event.
func (c comparison) foreign() bool {
	source := c.outbox.CachedInfo().State
	return c.state.Msgs > 0 && source.Msgs > 0 && source.FirstSeq == 1 &&
		c.state.FirstTime.Unix() > 0 && c.state.FirstTime.Before(source.FirstTime)
}

// count describes the damage if the stream has fewer events than the same part of the outbox.
func (c comparison) count(ctx context.Context) (damage string, _ error) {
	info, err := c.outbox.Info(ctx, jetstream.WithSubjectFilter(topology.Events))
	if err != nil {
		return "", err
	}
	var total uint64
	for _, events := range info.State.Subjects {
		total += events
	}
	if total <= c.state.Msgs {
		return "", nil
	}
	// The events that are still to be copied are counted last, so that new ones cannot look like a loss.
	counter, err := c.outbox.CreateConsumer(ctx, temporaryConsumer(topology.Events, c.state.LastSeq))
	if err != nil {
		return "", err
	}
	_ = c.outbox.DeleteConsumer(ctx, counter.CachedInfo().Name) // It also expires by itself.
	if accounted := c.state.Msgs + counter.CachedInfo().NumPending; accounted < total {
		return fmt.Sprintf("it lacks %d events", total-accounted), nil
	}
	return "", nil
}

// firstMissingOf returns the lowest result of firstMissing for any of the filters, or 0.
func (c comparison) firstMissingOf(ctx context.Context, filters []string, after, through uint64) (first uint64, _ error) {
	for _, filter := range filters {
		missing, err := c.firstMissing(ctx, filter, after, through)
		if err != nil {
			return 0, err
		}
		if missing > 0 {
			first = min(cmp.Or(first, missing), missing)
		}
	}
	return first, nil
}

// firstMissing returns the sequence number of the first event of the filter that the outbox has and
// the stream cannot deliver, or 0. It looks at the events from after+1 to through, and at the next one.
func (c comparison) firstMissing(ctx context.Context, filter string, after, through uint64) (uint64, error) {
	next := matching(filter)
	for compared := 1; after < c.state.LastSeq; compared++ {
		if end := min(through, c.state.LastSeq-1); compared%skimAfter == 0 && after+skimAfter < end {
			after = c.skim(ctx, filter, after, end)
		}
		want, err := c.outbox.GetMsg(ctx, after+1, next)
		if errors.Is(err, jetstream.ErrMsgNotFound) || (err == nil && want.Sequence > c.state.LastSeq) {
			break
		} else if err != nil {
			return 0, err
		}
		// Search as a consumer does, because damage to another event can block the way to this one.
		have, err := c.stream.GetMsg(ctx, after+1, next)
		if errors.Is(err, jetstream.ErrMsgNotFound) || (err == nil && have.Sequence > want.Sequence) {
			return want.Sequence, nil
		} else if err != nil {
			return 0, err
		}
		after = want.Sequence
		if after > through {
			break
		}
	}
	return 0, nil
}

// matching makes GetMsg return the first event of the filter at or after the given sequence number.
func matching(filter string) jetstream.GetMsgOpt {
	return jetstream.WithGetMsgSubject(cmp.Or(filter, topology.Events))
}
