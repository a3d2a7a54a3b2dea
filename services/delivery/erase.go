package delivery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/sweep"
	"github.com/countersign/countersign/services/internal/work"
)

const (
	// erasedAtOnce is how many obligations one step of an erasure covers.
	erasedAtOnce = 256

	// erasureTimeout limits one attempt at an erasure's work message. The next continues with what is left.
	erasureTimeout = 10 * time.Minute
)

type (
	transaction = ledger.Tx[rules.Record]
	set         = map[string]bool
)

func (d *delivery) serveErasures(ctx context.Context) error {
	command.HandlePrivate(d.commands, work.DeliverySearch, d.search)
	command.HandlePrivate(d.commands, work.DeliveryErase, func(ctx context.Context, _ string, e work.Erasure) (struct{}, error) {
		return struct{}{}, d.erase(ctx, e)
	})
	return ledger.Receive(ctx, d.env, ledger.ConsumerConfig{Type: work.TypeErasure, Timeout: erasureTimeout, MaxInFlight: 64}, d.erase)
}

// erase carries out an erasure. If an obligation has not ended, erase does the rest and then fails, so that the work
// message comes again until somebody has ended that obligation.
func (d *delivery) erase(ctx context.Context, e work.Erasure) (unfinished error) {
	if err := d.ledger.Sync(ctx); err != nil {
		return err
	}
	counterparties := d.counterpartiesByKeyedID()
	for ids := range slices.Chunk(e.IDs, erasedAtOnce) {
		batch := erasing{delivery: d, order: e, obligations: set{}, slots: set{}, uploads: set{}, platforms: set{}}
		d.ledger.Prefetch(ctx, len(ids), func(i int) string { return ids[i] })
		for _, id := range ids {
			rec, _, err := d.ledger.Peek(ctx, id)
			switch o := rec.Obligation; {
			case err != nil:
			case counterparties[id] != "":
				err = d.eraseCounterparty(ctx, counterparties[id], e)
			case o != nil && !o.Ended():
				unfinished = contracts.WrongState.Errorf("obligation %s cannot be erased yet: %s", id, o.HowToEnd()).WithRecord(id, string(o.State))
			case o != nil && !o.IsErased():
				err = batch.add(ctx, o)
			}
			if unlessGone(err) != nil {
				return err
			}
		}
		if err := batch.run(ctx); err != nil {
			return fmt.Errorf("erase obligations: %w", err)
		}
	}
	return unfinished
}

func (d *delivery) eraseCounterparty(ctx context.Context, id string, e work.Erasure) error {
	return d.rewrite(ctx, id, func(_ *transaction, rec rules.Record) (rules.Record, bool) {
		c := rec.Counterparty
		recordedSince := c != nil && (rec.LastErasure == e.ID || (c.Revision == 1 && c.UpdatedAt.After(e.At)))
		rec.LastErasure = e.ID
		return rules.Erase(rec, e.At), c != nil && !recordedSince
	})
}

// rewrite replaces a record, if it exists, with the result of change, if that reports true.
func (d *delivery) rewrite(ctx context.Context, id string, change func(*transaction, rules.Record) (rules.Record, bool)) error {
	return d.ledger.Update(ctx, id, func(tx *transaction) error {
		rec, found, err := tx.Get(ctx, id)
		if !found {
			return err
		}
		if rec, changed := change(tx, rec); changed {
			tx.Put(id, rec)
		}
		return nil
	})
}

// erasing is one step of an erasure. Each set has the keys of records.
type erasing struct {
	*delivery
	order work.Erasure

	obligations, slots, uploads, platforms set
	filings                                []string
}

// add adds an obligation that has ended, together with the records that may have its content.
func (b *erasing) add(ctx context.Context, o *rules.Obligation) error {
	b.obligations[o.ID] = true
	if !o.IsSignal() {
		b.slots[o.SlotID] = true
	}
	if o.Snapshot != nil {
		b.platforms[rules.HealthID(o.Destination.Platform)] = true
	}
	filings, err := b.filingsOf(ctx, o)
	if err != nil {
		return err
	}
	for _, f := range filings {
		b.filings = append(b.filings, rules.FilingID(f.ApprovalID))
		for _, id := range f.Uploads {
			if err := b.addUpload(ctx, id); err != nil {
				return err
			}
		}
	}
	return nil
}

// addUpload adds an upload, and the shorter ones that its owner made on the way to it.
func (b *erasing) addUpload(ctx context.Context, id string) error {
	whole, found, err := b.ledger.Peek(ctx, rules.UploadKey(id))
	if !found {
		return err
	}
	for _, id := range b.index.UploadsLike(whole.Upload) {
		rec, _, err := b.ledger.Peek(ctx, rules.UploadKey(id))
		if err != nil {
			return err
		}
		if parts := rec.Upload.Parts; len(parts) <= len(whole.Upload.Parts) && slices.Equal(parts, whole.Upload.Parts[:len(parts)]) {
			b.uploads[rules.UploadKey(id)] = true
		}
	}
	return nil
}

// run erases each record before the one that leads to it, so that a repeat finds whatever a crash has left.
func (b *erasing) run(ctx context.Context) error {
	type stage struct {
		ids   []string
		erase func(context.Context, string) error
	}
	keys := func(s set) []string { return slices.Collect(maps.Keys(s)) }
	slots, uploads := stage{keys(b.slots), b.eraseSlot}, stage{keys(b.uploads), b.eraseUpload}
	for _, s := range []stage{
		{keys(b.platforms), b.eraseOnce}, slots, uploads, {b.filings, b.eraseOnce}, {keys(b.obligations), b.eraseObligation},
		slots, uploads, // A concurrent erasure may have covered their other obligations.
	} {
		if len(s.ids) == 0 {
			continue
		}
		err := sweep.All(ctx, s.ids, func(ctx context.Context, id string) (bool, error) { return true, s.erase(ctx, id) })
		if err != nil {
			return err
		}
		if err := b.ledger.Sync(ctx); err != nil {
			return err
		}
	}
	return nil
}

// eraseOnce erases a record, unless its newest revision is erased.
func (b *erasing) eraseOnce(ctx context.Context, id string) error {
	return b.rewrite(ctx, id, func(_ *transaction, rec rules.Record) (rules.Record, bool) {
		return rules.Erase(rec, b.order.At), rules.Describe(id, &rec).ErasedAt.IsZero()
	})
}

func (b *erasing) eraseObligation(ctx context.Context, id string) error {
	return b.rewrite(ctx, id, func(tx *transaction, rec rules.Record) (rules.Record, bool) {
		if rec.Obligation.IsErased() {
			return rec, false
		}
		erased := rules.Erase(rec, b.order.At)
		erased.Obligation.Version++
		erased.Obligation.Remembered = b.keyer().Remember(rec.Obligation, b.index.ObjectionsIn(id), tx.Now())
		tx.Emit(id, b.policy.ErasedEvent(erased.Obligation, b.order.ID, b.order.By))
		return erased, true
	})
}

// eraseSlot erases a slot that no other obligation has. Every filing writes its slot, so one that the index has not
// seen after the slot was read makes this write fail.
func (b *erasing) eraseSlot(ctx context.Context, id string) error {
	return b.ledger.Update(ctx, id, func(tx *transaction) error {
		rec, found, err := tx.Get(ctx, id)
		if !found || !rec.Slot.ErasedAt.IsZero() {
			return err
		}
		if err := b.ledger.Sync(ctx); err != nil || b.index.InUse(id, b.obligations) {
			return err
		}
		if rec.Slot.Abandoned {
			standIn := b.keyer().StandIn(rec.Slot)
			if _, _, err := tx.Get(ctx, standIn.ID); err != nil {
				return err
			}
			tx.Put(standIn.ID, rules.Record{Slot: standIn})
		}
		tx.Put(id, rules.Erase(rec, b.order.At))
		return nil
	})
}

// eraseUpload erases an upload that no other obligation has. A filing does not write the uploads that it names, so
// each side checks the other after its own write, and at least one of them takes the upload back.
func (b *erasing) eraseUpload(ctx context.Context, key string) error {
	if !b.index.InUse(key, b.obligations) {
		if err := b.eraseOnce(ctx, key); err != nil {
			return err
		}
	}
	if err := b.ledger.Sync(ctx); err != nil || !b.index.InUse(key, b.obligations) {
		return err
	}
	return b.keepUpload(ctx, key)
}

// keepUpload undoes the erasure of an upload that a draft has just attached.
func (d *delivery) keepUpload(ctx context.Context, key string) error {
	return d.rewrite(ctx, key, func(_ *transaction, rec rules.Record) (rules.Record, bool) {
		kept := *rec.Upload
		kept.ErasedAt = time.Time{}
		return rules.Record{Upload: &kept}, rec.Upload.Usable() == nil
	})
}
