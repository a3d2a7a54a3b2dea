package ledger

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// walk calls each with the revisions of a key that follow the given one. If the leader is contested, it counts
// all of them, and so notices an answer from the former one.
func (b *bucket) walk(ctx context.Context, key string, after uint64, each func(value) error) error {
	contested, err := b.checkLeader(ctx)
	if err != nil {
		return err
	}
	position, total := after, uint64(0)
	if contested {
		counts, err := b.revisionCounts(ctx, key)
		if err != nil {
			return err
		}
		for _, n := range counts {
			position, total = 0, total+n
		}
	}
	for found := uint64(0); ; found++ {
		stored, err := b.after(ctx, key, position)
		switch {
		case err != nil:
			return err
		case stored.revision == 0 && found < total:
			return fmt.Errorf("read bucket %s: a former leader has answered with %d of %d revisions", b.name, found, total)
		case stored.revision == 0:
			return nil
		}
		if position = stored.revision; position > after {
			if err := each(stored); err != nil {
				return err
			}
		}
	}
}

// current reads a key's newest revision, for a caller that has no index to compare it with.
func (b *bucket) current(ctx context.Context, key string) (newest value, _ error) {
	if contested, err := b.checkLeader(ctx); err != nil {
		return newest, err
	} else if !contested {
		return b.last(ctx, key)
	}
	err := b.walk(ctx, key, 0, func(stored value) error { newest = stored; return nil })
	return newest, err
}

// revisionCounts asks the leader how many revisions each subject has that matches a key.
func (b *bucket) revisionCounts(ctx context.Context, key string) (map[string]uint64, error) {
	counts, err := retryRead(ctx, func(ctx context.Context) (map[string]uint64, error) {
		// Use a new stream handle, because Info is not safe for concurrent use on the shared one.
		stream, err := b.js.Stream(ctx, "KV_"+b.name)
		if err != nil {
			return nil, err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(b.subject(key)))
		if err != nil {
			return nil, err
		} else if leaseLeft(info) <= 0 {
			return nil, jetstream.ErrNoStreamResponse
		}
		return info.State.Subjects, nil
	})
	if err != nil {
		return nil, fmt.Errorf("list bucket %s: %w", b.name, err)
	}
	return counts, nil
}
