package approval

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
)

// inOrder is Ledger.Update for an erasure or a new legal hold. If change writes the rules.LegalHoldOrder, that write
// fails unless inForce has every legal hold that is stored before it.
func (a *approvals) inOrder(ctx context.Context, change func(tx *ledger.Tx[rules.Record], inForce []*rules.LegalHold) error) error {
	leave, err := a.ordering.Enter(ctx, rules.LegalHoldOrderID, "too many erasures and legal holds are waiting; nothing was changed, so try again")
	if err != nil {
		return err
	}
	defer leave()
	return a.ledger.Update(ctx, rules.LegalHoldOrderID, func(tx *ledger.Tx[rules.Record]) error {
		if _, _, err := tx.Get(ctx, rules.LegalHoldOrderID); err != nil {
			return err
		}
		inForce, err := a.legalHolds(ctx)
		if err != nil {
			return err
		}
		return change(tx, inForce)
	})
}

// legalHolds returns the legal holds in force.
func (a *approvals) legalHolds(ctx context.Context) (holds []*rules.LegalHold, _ error) {
	if err := a.ledger.Sync(ctx); err != nil {
		return nil, err
	}
	var ids []string
	for _, match := range a.index.LegalHolds(rows.Everything) {
		ids = append(ids, rules.LegalHoldID(match.ID))
	}
	records, err := a.readAll(ctx, ids)
	for _, rec := range records {
		if rec.LegalHold.InForce() {
			holds = append(holds, rec.LegalHold)
		}
	}
	return holds, err
}

func (a *approvals) addLegalHold(ctx context.Context, by contracts.Principal, in contracts.AddLegalHoldInput) (out contracts.LegalHold, _ error) {
	selection, err := rules.Select(in.DataSubject, in.Counterparty, in.ID)
	if err == nil && selection.Selector == contracts.SelectID {
		err = a.checkExists(ctx, by, selection.Value) // A mistyped id would protect nothing.
	}
	if err != nil {
		return out, err
	}
	err = a.inOrder(ctx, func(tx *ledger.Tx[rules.Record], inForce []*rules.LegalHold) error {
		h, isNew, err := rules.AddLegalHold(inForce, contracts.LegalHold{
			ID: a.ledger.ID(by.Name, "add_legal_hold", ""), Selector: selection.Selector, Value: selection.Value,
			Reason: in.Reason, AddedBy: by.Name, AddedAt: tx.Now(),
		})
		if err != nil {
			return err
		}
		out = h.LegalHold
		if isNew {
			tx.Put(rules.LegalHoldOrderID, rules.Record{LegalHoldOrder: &rules.LegalHoldOrder{LastID: h.ID}})
			stageLegalHold(tx, h)
		}
		return nil
	})
	return out, err
}

func stageLegalHold(tx *ledger.Tx[rules.Record], h *rules.LegalHold) {
	tx.Put(rules.LegalHoldID(h.ID), rules.Record{LegalHold: h})
	tx.Emit(rules.LegalHoldID(h.ID), h.Event())
}

func (a *approvals) releaseLegalHold(ctx context.Context, by contracts.Principal, in contracts.IDInput) (out contracts.LegalHold, _ error) {
	id := rules.LegalHoldID(in.ID)
	err := a.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		rec, found, err := tx.Get(ctx, id)
		if !found {
			const detail = "there is no legal hold %s; countersign legal-hold list shows those that are in force"
			return cmp.Or[error](err, contracts.NotFound.Errorf(detail, in.ID))
		}
		h := rec.LegalHold
		if h.InForce() {
			h = h.Released(by.Name, tx.Now())
			stageLegalHold(tx, h)
		}
		out = h.LegalHold
		return nil
	})
	return out, err
}

func (a *approvals) listLegalHolds(
	ctx context.Context, _ contracts.Principal, in contracts.ListLegalHoldsInput,
) (page contracts.Page[contracts.LegalHold], _ error) {
	if err := a.ledger.Sync(ctx); err != nil {
		return page, err
	}
	return rows.Page(in.Limit, in.Cursor, a.index.LegalHolds, func(id string) (contracts.LegalHold, bool, error) {
		rec, found, err := a.ledger.Peek(ctx, rules.LegalHoldID(id))
		if !found {
			return contracts.LegalHold{}, false, err
		}
		return rec.LegalHold.LegalHold, rec.LegalHold.InForce(), nil
	})
}
