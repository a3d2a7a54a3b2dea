package replanner

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

func (r *replanner) getGrant(ctx context.Context, _ string, in work.GrantInput) (grant work.Grant, err error) {
	_, err = r.readBook(ctx, in.Budget, func(b *accounts.Book, _ accounts.Terms) { grant = b.Grant(in.RequestID) })
	return grant, err
}

func (r *replanner) listUnknown(ctx context.Context, name string, w work.Window) (page work.Counted[work.UnknownCalls], _ error) {
	by, err := r.directory.Recent(ctx, name)
	if err := cmp.Or(err, r.ledger.Sync(ctx)); err != nil {
		return page, err
	}
	return work.PageOf(r.index.Books.Unknown(by), w, func(u work.UnknownCalls) string { return u.Budget }), nil
}

func (r *replanner) listHeldBudgets(ctx context.Context, _ string, w work.Window) (page work.Counted[work.HeldBudget], _ error) {
	if err := r.ledger.Sync(ctx); err != nil {
		return page, err
	}
	var held []work.HeldBudget
	for _, budget := range r.index.Books.Names() {
		if id := accounts.JournalID(budget); r.ledger.IsHeld(id) {
			held = append(held, work.HeldBudget{Budget: budget, HoldID: id})
		}
	}
	return work.PageOf(held, w, func(h work.HeldBudget) string { return h.Budget }), nil
}

func (r *replanner) stalePlan(ctx context.Context, name string, in contracts.IDInput) ([]string, error) {
	by, err := r.directory.Recent(ctx, name)
	if err != nil {
		return nil, err
	}
	s, err := r.read(ctx, by, in.ID)
	if err != nil || s.Lineage.State != contracts.LineageActive {
		return nil, err
	}
	evidence, err := r.evidence(ctx, s.Lineage.Sources)
	if err != nil {
		return nil, err
	}
	return s.StaleCauses(evidence, r.env.Clock.Now()), nil
}
