package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	// followUpPause is how long the relay waits after the outbox refuses an append.
	followUpPause = 30 * time.Second

	// yieldPause is how long the relay waits before it reads its position again, after it lost a
	// race with another replica or got no answer.
	yieldPause = 200 * time.Millisecond
)

// relay appends the effects that are stored in a bucket to the outbox, in order and without
// duplicates.
//
// Each append is an atomic batch whose last message is the relay's new position, written with a
// compare-and-swap on the old position. An effect is therefore in the outbox if and only if the
// position has passed it, whichever replica made the append. JetStream's deduplication window is
// not needed.
type relay struct {
	env     *service.Env
	records *bucket
	outbox  jetstream.Stream
	tail    *tail

	position uint64        // the bucket's revision up to which effects are in the outbox
	marker   uint64        // the outbox's sequence number of the message that stores position
	done     atomic.Uint64 // at least position; the revisions between the two have no effects
}

func newRelay(ctx context.Context, env *service.Env, records *bucket) (*relay, error) {
	outbox, err := topology.EnsureOutbox(ctx, env.JS, env.Replicas)
	if err != nil {
		return nil, err
	}
	r := &relay{env: env, records: records, outbox: outbox, tail: newTail(records.lastAtOpen)}
	if err := r.readPosition(ctx); err != nil {
		return nil, err
	}
	last, err := records.lastRevision(ctx)
	if err != nil {
		return nil, err
	}
	if last < r.position {
		return nil, fmt.Errorf("bucket %s ends at revision %d, but events up to revision %d were published; %s",
			records.name, last, r.position, restoreAdvice)
	}
	r.done.Store(r.position)
	return r, nil
}

func (r *relay) readPosition(ctx context.Context) error {
	position, marker, err := storedPosition(ctx, r.outbox, r.env.Name)
	// A deposed leader may return an older position, which is safe to ignore.
	if marker > r.marker {
		r.position, r.marker = position, marker
	}
	return err
}

func storedPosition(ctx context.Context, outbox jetstream.Stream, service string) (position, marker uint64, _ error) {
	msg, err := outbox.GetLastMsgForSubject(ctx, topology.RelayPrefix+service)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, 0, nil
	}
	if err == nil {
		position, err = strconv.ParseUint(string(msg.Data), 10, 64)
	}
	if err != nil {
		return 0, 0, fmt.Errorf("read the relay's position: %w", err)
	}
	return position, msg.Sequence, nil
}

// RelayPosition returns the revision of a service's bucket up to which its effects are in the outbox.
func RelayPosition(ctx context.Context, js jetstream.JetStream, service string) (uint64, error) {
	outbox, err := js.Stream(ctx, topology.Outbox)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("read the relay's position: %w", err)
	}
	position, _, err := storedPosition(ctx, outbox, service)
	return position, err
}

func (r *relay) run(ctx context.Context) {
	for {
		changes, after, last := r.tail.take()
		err := r.catchUp(ctx, after)
		if err == nil {
			err = r.forward(ctx, changes, last)
		}
		if err != nil {
			r.env.Fail(err)
			return
		}
		if !r.tail.await(ctx) {
			return
		}
	}
}

// catchUp publishes the changes that are not in the tail by reading them from the bucket. That is
// needed at the start, and after the relay has fallen behind.
func (r *relay) catchUp(ctx context.Context, until uint64) error {
	var pending changes
	return r.records.followUntil(ctx, r.env, r.done.Load(), until, func(records []revision, last uint64) error {
		for _, rec := range records {
			e, err := decodeEnvelope[struct{}](rec.data)
			if err != nil {
				return r.records.damaged(rec.id(), rec.revision, err)
			}
			pending.add(e.change(rec.value))
		}
		if last < until && pending.batchLen() == len(pending) {
			return nil
		}
		err := r.forward(ctx, pending, last)
		pending = nil
		return err
	})
}

// forward appends the effects of the changes up to revision last to the outbox. It retries until it
// succeeds or ctx ends.
func (r *relay) forward(ctx context.Context, pending changes, last uint64) error {
	for ctx.Err() == nil {
		for len(pending) > 0 && pending[0].last <= r.position {
			pending = pending[1:]
		}
		if len(pending) == 0 {
			r.done.Store(max(r.done.Load(), r.position, last))
			break
		}
		if err := r.append(ctx, pending[:pending.batchLen()]); err != nil {
			return err
		}
	}
	return nil
}

// append makes one attempt to append the changes. If the attempt fails, append reads the position
// again, because this or another replica may have moved it.
func (r *relay) append(ctx context.Context, pending changes) error {
	var msgs []*nats.Msg
	for _, c := range pending {
		own, err := c.messages(r.env.Name)
		if err != nil {
			return err
		}
		msgs = append(msgs, own...)
	}
	position, began := pending[len(pending)-1].last, r.env.Clock.Now()
	msgs = append(msgs, swap(topology.RelayPrefix+r.env.Name, r.marker, strconv.AppendUint(nil, position, 10)))

	marker, err := publish(ctx, r.env.JS, msgs)
	switch {
	case err == nil:
		r.position, r.marker = position, marker
		r.done.Store(position)
		return nil
	case isRefusal(err) && !isConflict(err):
		r.env.Log.WithError(err).Error("cannot publish events; the records are stored, and the relay tries again in 30 seconds")
		r.env.PauseUntil(ctx, began.Add(followUpPause))
	default:
		service.Pause(ctx, yieldPause)
	}
	if err := r.readPosition(ctx); err != nil && ctx.Err() == nil {
		r.env.Log.WithError(err).Warn("cannot publish events yet")
	}
	return nil
}
