package replanner

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

// maxUnknownBudgets limits the budgets that listUnknown returns, so that they fit in one reply.
const maxUnknownBudgets = 500

func (r *replanner) getGrant(ctx context.Context, _ string, in work.GrantInput) (grant work.Grant, err error) {
	_, err = r.readBook(ctx, in.Budget, func(b *accounts.Book, _ accounts.Terms) { grant = b.Grant(in.RequestID) })
	return grant, err
}

func (r *replanner) listUnknown(ctx context.Context, name string, _ struct{}) (page contracts.Page[work.UnknownCalls], _ error) {
	by, err := r.directory.Recent(ctx, name)
	if err := cmp.Or(err, r.ledger.Sync(ctx)); err != nil {
		return page, err
	}
	all := r.index.Books.Unknown(by)
	page.Items = all[:min(len(all), maxUnknownBudgets)]
	return page, nil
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
