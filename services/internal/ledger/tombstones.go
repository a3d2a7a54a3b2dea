package ledger

import (
	"context"
	"fmt"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
)

// No service runs during a compaction, so the tombstones do not change while a ledger is open.

func (l *Ledger[S]) loadTombstones(ctx context.Context) error {
	index, err := retired.ReadIndex(l.meta.Compaction.Retired, func(sum string) ([]byte, error) {
		return l.Load(ctx, record.Body{SHA256: sum})
	})
	if err != nil {
		return fmt.Errorf("find the retired records: %w", err)
	}
	l.retired.Shards = index.Shards
	return nil
}

// HasRetention reports whether any compaction of the store has had a retention window.
func (l *Ledger[S]) HasRetention() bool { return !l.meta.Compaction.RetiredBefore.IsZero() }

// Retired reports whether an id has a tombstone, because a compaction has retired its record or has left it as a trace.
func (l *Ledger[S]) Retired(ctx context.Context, id string) (_ bool, err error) {
	if len(l.retired.Shards) == 0 {
		return false, nil
	}
	tombstone := retired.TombstoneOf(l.meta.Secret, id)
	sum := l.retired.ShardOf(tombstone)
	shard, cached := l.shards.get(sum)
	if !cached {
		if shard, err = l.Load(ctx, record.Body{SHA256: sum}); err != nil {
			return false, fmt.Errorf("look for a tombstone: %w", err)
		}
		l.shards.put(sum, shard, len(shard), nil)
	}
	return tombstone.In(shard), nil
}

// checkNotRetired returns a problem with the code gone if a record that does not exist has been retired. Every read
// and every creation of a record ends here, so no caller can mistake a retired id for an unused one.
func (l *Ledger[S]) checkNotRetired(ctx context.Context, id string) error {
	if gone, err := l.Retired(ctx, id); err != nil || !gone {
		return err
	}
	return contracts.Gone.Errorf("the record that this id or key named was finished, and has been retired; " +
		"what it asked for may have happened, and an audit export says who decided it")
}
