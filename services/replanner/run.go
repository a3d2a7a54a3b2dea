package replanner

import (
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

func (r *replanner) permit(ctx context.Context, by contracts.Principal, in contracts.IDInput) (contracts.Permit, error) {
	s, err := r.onLineage(ctx, by, in.ID, func(_ *tx, s *rules.State) (rules.Command, error) {
		policy, err := r.policy(ctx, s.Lineage.Policy)
		return rules.Permit{By: by.Name, ID: in.ID, Policy: policy}, err
	})
	if err != nil {
		return contracts.Permit{}, err
	}
	return s.Lineage.Permit(), nil
}

func (r *replanner) dispatch(ctx context.Context, by contracts.Principal, in contracts.DispatchInput) (contracts.Dispatch, error) {
	cmd := rules.Dispatch{By: by.Name, DispatchInput: in}
	update, lock := r.dispatchLock(ctx, in.ID)
	s, err := r.execute(ctx, update, lock, in.ID, existing(by, in.ID, func(tx *tx, s *rules.State) (rules.Command, error) {
		// Read this after the lineage, so that it includes every dispatch that the lineage shows.
		rec, _, err := tx.Get(ctx, rules.SpentID(in.Permit))
		cmd.Spent = rec.Spent
		if err == nil && cmd.Spent == nil {
			cmd.Evidence, err = r.evidence(ctx, s.Lineage.Sources)
		}
		return cmd, err
	}))
	if err != nil {
		return contracts.Dispatch{}, err
	}
	return cmd.Answer(s.Lineage), nil
}

func (r *replanner) report(ctx context.Context, by contracts.Principal, in contracts.ReportInput) (contracts.Lineage, error) {
	s, err := r.onLineage(ctx, by, in.ID, just(rules.Report{By: by.Name, ReportInput: in}))
	return r.view(ctx, s, err)
}

func (r *replanner) reconcile(ctx context.Context, by contracts.Principal, in contracts.ReconcileLineageInput) (contracts.Lineage, error) {
	s, err := r.onLineage(ctx, by, in.ID, just(rules.Reconcile{By: by.Name, ReconcileLineageInput: in}))
	return r.view(ctx, s, err)
}

func (r *replanner) cancel(ctx context.Context, by contracts.Principal, in contracts.CancelLineageInput) (contracts.Lineage, error) {
	s, err := r.onLineage(ctx, by, in.ID, just(rules.Cancel{By: by.Name, CancelLineageInput: in}))
	return r.view(ctx, s, err)
}
