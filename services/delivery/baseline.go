package delivery

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/crm"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
)

// askCRM returns what the CRM knows about each recipient, if one is configured. A failure does not stop
// the filing, but is recorded in the result.
func (d *delivery) askCRM(ctx context.Context, in contracts.FileInput) rules.Baseline {
	if d.CRM == nil {
		return rules.Baseline{}
	}
	copies := rules.Copies(in)
	answers := make([]rules.Baseline, len(copies))
	var asking sync.WaitGroup
	for i, to := range copies {
		asking.Go(func() { answers[i] = d.askAbout(ctx, in.Counterparty, to) })
	}
	b := d.askAbout(ctx, in.Counterparty, in.Destination)
	asking.Wait()
	for i, answer := range answers {
		b.AddCopy(copies[i].Channel, answer.Known...)
		b.Unavailable = b.Unavailable || answer.Unavailable
	}
	return b
}

// askAbout returns what the CRM knows about a name and a destination.
func (d *delivery) askAbout(ctx context.Context, name string, to contracts.Destination) (b rules.Baseline) {
	known, err := crm.Ask(ctx, *d.CRM, name, to)
	for _, said := range known {
		// If part of the answer is invalid, keep the name and the contract, so that a bad fact
		// cannot hide a contract.
		c, unreadable := d.policy.CleanCounterparty(said)
		if unreadable != nil {
			err = fmt.Errorf("its answer is not valid: %w", unreadable)
			minimal := contracts.PutCounterpartyInput{Name: said.Name, Contract: contracts.Contract{Status: said.Contract.Status}}
			c, unreadable = d.policy.CleanCounterparty(minimal)
		}
		if unreadable == nil {
			b.Known = append(b.Known, c)
		}
	}
	b.Unavailable = err != nil
	if b.Unavailable {
		d.env.Log.WithError(err).Warn("cannot check the baseline; the draft gets a warning")
	}
	return b
}

// addRecorded adds to b the recorded counterparties that match a filing's name or one of its recipients.
func (d *delivery) addRecorded(ctx context.Context, b *rules.Baseline, in contracts.FileInput) error {
	for i, to := range append([]contracts.Destination{in.Destination}, rules.Copies(in)...) {
		for _, id := range d.index.Matching(in.Counterparty, to) {
			switch rec, err := d.counterparty(ctx, id); {
			case rec.ErasedCounterparty != nil:
			case rec.Counterparty == nil:
				return cmp.Or(err, fmt.Errorf("counterparty %s cannot be read yet", id))
			case i == 0:
				b.Known = append(b.Known, *rec.Counterparty)
			default:
				b.AddCopy(to.Channel, *rec.Counterparty)
			}
		}
	}
	return nil
}

// counterparty returns the record of a counterparty, which is empty if there is none. It reads from the leader, because another
// replica may have just recorded a contract that must refuse the draft.
func (d *delivery) counterparty(ctx context.Context, id string) (rec rules.Record, err error) {
	err = d.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) (err error) {
		rec, _, err = tx.Get(ctx, id)
		return err
	})
	if err != nil {
		return rules.Record{}, err
	}
	return rec, nil
}

func (d *delivery) putCounterparty(ctx context.Context, by contracts.Principal, in contracts.PutCounterpartyInput) (out contracts.Counterparty, err error) {
	wanted, err := d.policy.CleanCounterparty(in)
	if err != nil {
		return out, err
	}
	id := rules.CounterpartyID(wanted.Name)
	err = d.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, id)
		if err != nil {
			return err
		}
		out = contracts.Counterparty{}
		if rec.Counterparty != nil {
			out = withRevision(*rec.Counterparty)
		}
		if rules.SameCounterparty(out, wanted) {
			return nil
		}
		if err := record.CheckRevision(in.IfRevision, out.Revision); err != nil {
			return err
		}
		wanted.Revision, wanted.UpdatedBy, wanted.UpdatedAt = out.Revision+1, by.Name, tx.Now()
		out = wanted
		tx.Put(id, rules.Record{Counterparty: &out, LastErasure: rec.LastErasure})
		tx.Emit(id, rules.Recorded(out))
		return nil
	})
	return out, err
}

func (d *delivery) getCounterparty(ctx context.Context, _ contracts.Principal, in contracts.GetCounterpartyInput) (out contracts.Counterparty, err error) {
	switch rec, err := d.counterparty(ctx, rules.CounterpartyID(in.Name)); {
	case err != nil:
		return out, err
	case rec.Counterparty == nil:
		return out, contracts.NotFound.Errorf("no counterparty of that name is recorded")
	default:
		return withRevision(*rec.Counterparty), nil
	}
}

func (d *delivery) listCounterparties(ctx context.Context, _ contracts.Principal, in contracts.ListCounterpartiesInput) (contracts.Page[contracts.Counterparty], error) {
	if err := d.ledger.Sync(ctx); err != nil {
		return contracts.Page[contracts.Counterparty]{}, err
	}
	return rows.Page(in.Limit, in.Cursor, d.index.Counterparties, func(id string) (c contracts.Counterparty, _ bool, _ error) {
		rec, _, err := d.ledger.Peek(ctx, id)
		found := rec.Counterparty != nil
		if found {
			c = withRevision(*rec.Counterparty)
			c.Facts = nil
		}
		return c, found, err
	})
}

// withRevision gives the revision 1 to a record from a release that stored none.
func withRevision(stored contracts.Counterparty) contracts.Counterparty {
	stored.Revision = max(stored.Revision, 1)
	return stored
}
