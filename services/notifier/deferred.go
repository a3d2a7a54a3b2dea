package notifier

import (
	"context"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// postpone stores a notice until it is due, unless it was stored before. It does nothing if
// deferred is nil.
func (n *notifier) postpone(ctx context.Context, deferred *rules.Deferred) error {
	if deferred == nil {
		return nil
	}
	return n.create(ctx, rules.DeferredID(deferred.Notice.ID), rules.Record{Deferred: deferred})
}

// create stores a record, unless there is one under its id.
func (n *notifier) create(ctx context.Context, id string, rec rules.Record) error {
	return n.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		_, known, err := tx.Get(ctx, id)
		if err == nil && !known {
			tx.Put(id, rec)
		}
		return err
	})
}

// release handles the timer of a deferred notice. One replica's write wins, and that same write
// sends the notice to the announcers.
func (n *notifier) release(ctx context.Context, notice string) error {
	id := rules.DeferredID(notice)
	return n.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, id)
		if err != nil {
			return err
		}
		if message := rec.Deferred.Release(tx.Now()); message != nil {
			tx.Put(id, rec)
			tx.Emit(id, record.Effect{Work: message})
		}
		return nil
	})
}
