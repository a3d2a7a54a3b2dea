package replanner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// count stages the entry that adds what a lineage's change has committed to its budget's accounts. If
// mayRefuse is set, it refuses a change that would pass the budget's total, and stages the total's
// question instead.
//
// A dispatch has read the budget before this reads the journal. A total is stored together with the
// journal's first page, so a dispatch that saw a total always finds the journal.
func (r *replanner) count(ctx context.Context, tx *tx, change rules.Change, mayRefuse bool) error {
	if change.Committed.Sign() == 0 {
		return nil
	}
	l := change.State.Lineage
	charge := accounts.Charge{Principal: l.Owner, Task: l.ChargedAs(), Model: change.Candidate, At: tx.Now(), Teams: record.SetOf(l.Teams)}
	_, found, err := tx.Get(ctx, accounts.JournalID(l.Budget))
	if err != nil {
		return err
	}
	if !found {
		aside := &accounts.Page{Budget: l.Budget, Aside: fmt.Sprint(l.ID, ".", l.Revision)}
		aside.Entries = []accounts.Entry{{Committed: &accounts.Commitment{Charge: charge, Amount: change.Committed}}}
		tx.Put(aside.ID(), rules.Record{Page: aside})
		return nil
	}
	var refusal error
	err = r.changeAccounts(ctx, tx, l.Budget, false, func(c *accounts.Change) { refusal = c.Commit(charge, change.Committed, mayRefuse) })
	return cmp.Or(err, refusal)
}

// dispatchLock returns how to dispatch, and under which lock. If the lineage's budget has a journal, the
// dispatch takes its turn among the journal's other writers, instead of losing races with them.
func (r *replanner) dispatchLock(ctx context.Context, id string) (_ updater, lock string) {
	rec, _, _ := r.ledger.Peek(ctx, id) // the dispatch reads the lineage again, and reports any error
	if l := rec.Lineage; l != nil && r.index.Books.Number(l.Budget) > 0 {
		return r.updateInTurn, accounts.JournalID(l.Budget)
	}
	return r.ledger.Update, id
}

// updateInTurn is Ledger.Update for a dispatch under a journal's lock. A dispatch holds that lock for several
// reads, so a crowd of them could keep the pages of metered calls waiting past their deadline. Dispatches
// therefore queue among themselves, and a page waits for one of them at most. A refusal or a repeated dispatch
// writes nothing, so it does not join a queue.
func (r *replanner) updateInTurn(ctx context.Context, journal string, change func(*tx) error) error {
	if r.dispatches.IsTaken(journal) {
		if settled, answer := r.ledger.Rehearse(change); settled {
			return answer
		}
	}
	leave, err := r.dispatches.Enter(ctx, journal, "too many dispatches are waiting under this budget; nothing was reserved, so try again")
	if err != nil {
		return err
	}
	defer leave()
	return r.ledger.Update(ctx, journal, change)
}
