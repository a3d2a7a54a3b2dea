package compaction

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/work"
)

// outboxCopy copies the outbox from its first message that is still wanted. Each later message keeps its sequence
// number, so an empty message takes the place of one that is left out.
type outboxCopy struct {
	from, to Store
	source   jetstream.Stream // nil if there is no outbox, as after a restore
	into     *ledger.Importer
	next     uint64 // the next message to copy
	wanted   uint64 // the messages before this one are left out
	last     uint64 // the last message that is known to exist

	dropped  map[[sha256.Size]byte]bool // the hashes of the work messages of erased and removed records
	subjects map[string]string          // the new subjects of events, by their ids
	handled  map[string]uint64          // for a subject of work messages, the last that all its consumers have handled
}

func openOutbox(ctx context.Context, from, to Store) (*outboxCopy, error) {
	o := &outboxCopy{from: from, to: to, dropped: map[[sha256.Size]byte]bool{}, subjects: map[string]string{}}
	if err := o.extend(ctx); err != nil || o.source == nil {
		return o, err
	}
	o.next = max(o.source.CachedInfo().State.FirstSeq, 1)
	return o, nil
}

// extend finds the present end of the outbox.
func (o *outboxCopy) extend(ctx context.Context) error {
	stream, err := o.from.Env.JS.Stream(ctx, topology.Outbox)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return fmt.Errorf("open the outbox: %w", err)
	}
	o.source, o.last = stream, stream.CachedInfo().State.LastSeq
	return nil
}

// drop leaves out the work messages of a write, other than those that outlast it, even if nobody has handled them.
func (o *outboxCopy) drop(messages []record.Work, outlasts func(record.Effect) bool) {
	for _, message := range messages {
		if !outlasts(record.Effect{Work: &message}) {
			o.dropped[sha256.Sum256(message.Body)] = true
		}
	}
}

// outlastsRetirement reports whether an effect is kept when its record is removed. No later erasure can reach what is
// kept, and a notice may never be taken. An answer is always taken, and a budget that stays may be waiting for it.
func outlastsRetirement(e record.Effect) bool {
	return outlastsErasure(e) || e.Work.Type == work.TypeAnswer
}

// keep undoes drop for the messages of a new write, which may have the same bytes as a dropped one.
func (o *outboxCopy) keep(messages []record.Work) {
	for _, message := range messages {
		delete(o.dropped, sha256.Sum256(message.Body))
	}
}

// checkOwed returns ErrOvertaken if a consumer needs a message that trim has left out. A subscription that was
// created after trim does, because it starts at the oldest event.
func (o *outboxCopy) checkOwed(ctx context.Context) error {
	if o.source == nil || o.wanted <= o.source.CachedInfo().State.FirstSeq {
		return nil
	}
	consumers, err := findConsumers(ctx, o.from)
	if err != nil {
		return err
	}
	_, rest := consumers.split()
	owed, _, err := firstOwed(ctx, o.source, rest)
	if owed > 0 && owed < o.wanted {
		return ErrOvertaken
	}
	return err
}

// trim leaves out the messages before the first event of the retention window. If a consumer has not acknowledged an
// earlier message that it still needs, trim stops there, and returns the consumer's name. The copy starts right after the
// last event that is left out, so that its first number tells a reader whether it has missed any.
func (o *outboxCopy) trim(ctx context.Context, now, before time.Time) (heldBackBy string, _ error) {
	if o.source == nil {
		return "", nil
	}
	consumers, err := findConsumers(ctx, o.from)
	if err != nil {
		return "", err
	}
	o.handled = consumers.handledWork()
	if before.IsZero() {
		return "", nil
	}
	announcers, rest := consumers.split()
	owed, consumer, err := firstOwed(ctx, o.source, rest)
	if err != nil {
		return "", err
	}
	unannounced, announcer, err := firstOwed(ctx, o.source, announcers)
	if err != nil {
		return "", err
	}
	found := errors.New("found the first message to keep")
	start := o.next
	err = o.read(ctx, func(msg jetstream.Msg) error {
		switch {
		case isEvent(msg) && !timeOf(msg).Before(before):
			return found
		case o.next == owed:
			heldBackBy = consumer
			return found
		case unannounced > 0 && o.next >= unannounced && now.Sub(timeOf(msg)) <= work.MaxNoticeAge:
			heldBackBy = announcer
			return found
		case isEvent(msg):
			start = o.next + 1
		}
		return nil
	})
	o.next, o.wanted = start, o.next
	if errors.Is(err, found) {
		err = nil
	}
	return heldBackBy, err
}

func isEvent(msg jetstream.Msg) bool { return strings.HasPrefix(msg.Subject(), contracts.EventPrefix) }

// timeOf returns the time of an event or a notice, and otherwise the zero time. A copy has new times of storage.
func timeOf(msg jetstream.Msg) time.Time {
	switch {
	case isEvent(msg):
		return gjson.GetBytes(msg.Data(), "time").Time()
	case msg.Subject() == noticeSubject:
		return gjson.GetBytes(msg.Data(), "at").Time()
	default:
		return time.Time{}
	}
}

// read passes each message from next to last to each, and moves next past every message for which that succeeds.
func (o *outboxCopy) read(ctx context.Context, each func(jetstream.Msg) error) error {
	if o.next > o.last {
		return nil
	}
	consumer, err := o.source.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: o.next, InactiveThreshold: time.Minute, MaxResetAttempts: 3,
	})
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	messages, err := consumer.Messages()
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	defer messages.Stop()
	for ; o.next <= o.last; o.next++ {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return fmt.Errorf("read the outbox: %w", err)
		}
		if metadata, err := msg.Metadata(); err != nil || metadata.Sequence.Stream != o.next {
			return fmt.Errorf("the outbox lacks message %d; start the server once, which repairs it", o.next)
		}
		if err := each(msg); err != nil {
			return err
		}
	}
	return nil
}

// copy copies the messages up to last.
func (o *outboxCopy) copy(ctx context.Context) (err error) {
	if o.source == nil {
		return nil
	}
	if o.into == nil {
		cfg := topology.OutboxConfig(o.to.Env.JS, o.to.Env.Replicas)
		cfg.FirstSeq, cfg.RePublish = o.next, nil // Live subscribers must not get the events again.
		if _, err := topology.Ensure(ctx, o.to.Env.JS, cfg); err != nil {
			return err
		}
		o.into = ledger.NewStreamImporter(o.to.Env.JS, topology.Outbox, o.next-1)
		if _, err := topology.EnsureEvents(ctx, o.to.Env.JS, o.to.Callers, o.to.Env.Replicas); err != nil {
			return err
		}
	}
	err = o.read(ctx, func(msg jetstream.Msg) error {
		copied, err := o.replace(msg)
		if err != nil {
			return err
		}
		return o.into.AddMessages(ctx, copied)
	})
	if err != nil {
		return err
	}
	return o.into.Flush(ctx)
}

func (o *outboxCopy) replace(msg jetstream.Msg) (*nats.Msg, error) {
	copied := &nats.Msg{Subject: msg.Subject(), Data: msg.Data(), Header: maps.Clone(msg.Headers())}
	maps.DeleteFunc(copied.Header, func(name string, _ []string) bool { return strings.HasPrefix(name, "Nats-") })
	switch {
	case isEvent(msg) && len(o.subjects) > 0:
		if subject := o.subjects[gjson.GetBytes(copied.Data, "id").Str]; subject != "" {
			var event contracts.Event
			err := json.Unmarshal(copied.Data, &event)
			if err == nil {
				event.Subject = subject
				copied.Data, err = json.Marshal(event)
			}
			return copied, err
		}
	case isEvent(msg):
	case !strings.HasPrefix(copied.Subject, topology.WorkPrefix), o.next < o.wanted, o.next <= o.handled[copied.Subject],
		o.dropped[sha256.Sum256(copied.Data)]:
		return &nats.Msg{Subject: topology.Skipped}, nil
	}
	return copied, nil
}

// finish appends the relays' positions, and creates the consumers at theirs.
func (o *outboxCopy) finish(ctx context.Context, positions map[string]uint64) error {
	if o.source == nil {
		return nil
	}
	for _, service := range slices.Sorted(maps.Keys(positions)) {
		position := &nats.Msg{Subject: topology.RelayPrefix + service, Data: strconv.AppendUint(nil, positions[service], 10)}
		if err := o.into.AddMessages(ctx, position); err != nil {
			return err
		}
	}
	if err := o.into.Flush(ctx); err != nil {
		return err
	}
	copied, err := o.to.Env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return fmt.Errorf("open the new outbox: %w", err)
	}
	cfg := copied.CachedInfo().Config
	cfg.RePublish = topology.OutboxConfig(o.to.Env.JS, cfg.Replicas).RePublish
	if _, err := o.to.Env.JS.UpdateStream(ctx, cfg); err != nil {
		return fmt.Errorf("turn on the live events: %w", err)
	}
	consumers, err := findConsumers(ctx, o.from)
	if err != nil {
		return err
	}
	return consumers.create(ctx, o.to)
}
