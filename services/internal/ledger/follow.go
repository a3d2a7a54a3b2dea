package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/countersign/countersign/services/internal/service"
)

// revision is one stored revision of a key, as it is read when following a bucket.
type revision struct {
	key string
	value
	earliest uint64 // the oldest of the revisions that this one replaces, or its own

	// replaced has those of the revisions that this one replaces that may be milestones, oldest first.
	replaced []value
}

// id returns the record's id, or "" if the key is not a record.
func (r revision) id() string {
	if id, isRecord := strings.CutPrefix(r.key, recordPrefix); isRecord {
		return id
	}
	return ""
}

// replacedBy returns later, a newer revision of the same key, marked as replacing r.
func (r revision) replacedBy(later revision, milestones milestoneEvents) revision {
	later.earliest, later.replaced = r.earliest, r.replaced
	if milestones.mayBeIn(r.value) {
		later.replaced = append(later.replaced, r.value)
	}
	return later
}

// permanent marks an error that a retry would not fix.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// follow calls each for every write after the given revision, in order and without repeats, until
// ctx ends or each fails. A consumer may receive part of an atomic batch before the rest, so follow
// waits for the commit and passes the batch whole. The argument last is the revision at which the
// write ended.
func (b *bucket) follow(ctx context.Context, env *service.Env, after uint64, each func(records []revision, last uint64) error) error {
	for {
		err := b.consume(ctx, &after, func(batch []revision, last uint64) error {
			return each(slices.DeleteFunc(batch, func(r revision) bool { return r.id() == "" }), last)
		})
		if p, ok := errors.AsType[permanent](err); ok && ctx.Err() == nil {
			return p.error
		}
		if !service.Pause(ctx, time.Second) {
			return nil
		}
		if m, err := b.meta(ctx); err == nil && m.Compaction.Number != env.Compactions {
			return fmt.Errorf("bucket %s was compacted while this process could not be reached; start it again", b.name)
		}
		env.Log.WithError(err).WithField("bucket", b.name).Warn("lost the bucket's consumer; reading the bucket again from the last write seen")
	}
}

// followUntil is follow, but it returns after the write that reaches revision until.
func (b *bucket) followUntil(ctx context.Context, env *service.Env, after, until uint64, each func(records []revision, last uint64) error) error {
	if after >= until {
		return nil
	}
	ctx, reached := context.WithCancel(ctx)
	defer reached()
	return b.follow(ctx, env, after, func(records []revision, last uint64) error {
		err := each(records, last)
		if err == nil && last >= until {
			reached()
		}
		return err
	})
}

func (b *bucket) consume(ctx context.Context, after *uint64, each func([]revision, uint64) error) error {
	consumer, err := b.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: *after + 1,
		InactiveThreshold: time.Minute, MaxResetAttempts: 1,
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	var batch []revision
	prefix := b.subject("")
	for next := *after + 1; ; next++ {
		msg, err := messages.Next()
		if err != nil {
			return err
		}
		metadata, err := msg.Metadata()
		if err != nil {
			return err
		}
		if got := metadata.Sequence.Stream; got < next {
			return fmt.Errorf("revision %d came again", got)
		} else if got > next {
			return permanent{fmt.Errorf("bucket %s has lost revision %d; %s", b.name, next, restoreAdvice)}
		}
		r := revision{key: strings.TrimPrefix(msg.Subject(), prefix), earliest: next}
		if r.value, err = b.unpack(r.key, next, msg.Data()); err != nil {
			return permanent{err}
		}
		batch = append(batch, r)
		if h := msg.Headers(); h.Get(jetstreamext.BatchIDHeader) != "" && h.Get(jetstreamext.BatchCommitHeader) == "" {
			continue
		}
		if err := each(batch, next); err != nil {
			return permanent{err}
		}
		batch, *after = nil, next
	}
}
