package replanner

import (
	"context"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/index"
	"github.com/countersign/countersign/services/replanner/internal/plans"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

func (r *replanner) selectPlan(ctx context.Context, by contracts.Principal, in contracts.SelectInput) (_ contracts.Selection, err error) {
	terms := plans.Terms{Requirements: in.Requirements, Now: clock.Stamp(r.env.Clock)}
	if terms.Catalogue, err = r.catalogue(ctx, in.Catalogue); err == nil {
		terms.Policy, err = r.policy(ctx, in.Policy)
	}
	if err == nil {
		err = r.ledger.Sync(ctx) // so that calibration sees the newest reports
	}
	if err != nil {
		return contracts.Selection{}, err
	}
	result, err := plans.Select(terms, plans.Calibrate(in.Proposals, terms.Policy, r.index.Samples(seenBy(by))))
	return result.Selection, err
}

func (r *replanner) calibration(ctx context.Context, by contracts.Principal, in contracts.CalibrationInput) (page contracts.Page[contracts.Calibration], _ error) {
	policy, err := r.policy(ctx, in.Policy)
	if err != nil {
		return page, err
	}
	if err := r.ledger.Sync(ctx); err != nil {
		return page, err
	}
	return r.index.Calibration(seenBy(by), in, policy), nil
}

func seenBy(p contracts.Principal) func(record.TeamSet) bool {
	return func(teams record.TeamSet) bool { return teams.SeenBy(&p, "") }
}

// withEvidence reads the current evidence into an offer, and calibrates its proposals for a lineage of the given teams.
func (r *replanner) withEvidence(ctx context.Context, offer rules.Offer, sources rules.Sources, teams []string) (_ rules.Offer, err error) {
	if err := r.ledger.Sync(ctx); err != nil {
		return offer, err
	}
	if offer.Evidence, err = r.evidence(ctx, sources); err == nil {
		samples := r.index.Samples(func(of record.TeamSet) bool { return of.QuotableIn(record.SetOf(teams)) })
		offer.Proposals = plans.Calibrate(offer.Proposals, offer.Evidence.Policy, samples)
	}
	return offer, err
}

func (r *replanner) start(ctx context.Context, by contracts.Principal, in contracts.StartInput) (contracts.Lineage, error) {
	start := rules.Start{
		ID: r.ledger.ID(by.Name, "start", in.Key), Sources: rules.Sources{Budget: in.Budget, Catalogue: in.Catalogue, Policy: in.Policy},
		TaskFingerprint: in.TaskFingerprint, Requirements: in.Requirements, MaxAttempts: in.MaxAttempts, MaxReplans: in.MaxReplans, Teams: by.Teams,
		DataSubject: in.DataSubject,
		Offer: rules.Offer{
			By: by.Name, Keyed: rules.NewKeyed(by.Name, in.Key, in),
			Proposals: in.Proposals, ScopeRevision: in.ScopeRevision, Justification: in.Justification, References: in.Evidence,
		},
	}
	lock := rules.TaskID(in.Budget, in.TaskFingerprint)
	s, err := r.execute(ctx, r.ledger.Update, lock, start.ID, func(tx *tx, s *rules.State) (_ rules.Command, err error) {
		if s.Lineage != nil {
			return start, nil
		}
		cmd := start
		cmd.TaskKey, s.Task, err = r.task(ctx, tx, in.Budget, in.TaskFingerprint)
		if err != nil {
			return nil, err
		}
		if s.Task != nil && s.Task.Holder == start.ID {
			return nil, ledger.ErrTorn
		}
		cmd.Offer, err = r.withEvidence(ctx, start.Offer, start.Sources, by.Teams)
		return cmd, err
	})
	return r.view(ctx, s, r.concealHolder(ctx, by, err))
}

func (r *replanner) replan(ctx context.Context, by contracts.Principal, in contracts.ReplanInput) (contracts.Lineage, error) {
	offer := rules.Offer{
		By: by.Name, Keyed: rules.NewKeyed(by.Name, in.Key, in),
		Proposals: in.Proposals, ScopeRevision: in.ScopeRevision, Justification: in.Justification, References: in.Evidence,
	}
	s, err := r.onLineage(ctx, by, in.ID, func(tx *tx, s *rules.State) (_ rules.Command, err error) {
		cmd := rules.Replan{
			ID: in.ID, Head: in.Head, Node: in.Node, Trigger: in.Trigger, TaskFingerprint: in.TaskFingerprint, Requirements: in.Requirements,
		}
		cmd.Offer, err = r.withEvidence(ctx, offer, s.Lineage.Sources, s.Lineage.Teams)
		if err != nil || in.TaskFingerprint == "" {
			return cmd, err
		}
		cmd.NewTaskKey, cmd.NewTask, err = r.task(ctx, tx, s.Lineage.Budget, in.TaskFingerprint)
		if cmd.NewTask != nil && cmd.NewTask.Holder == in.ID && in.TaskFingerprint != s.Lineage.TaskFingerprint {
			return nil, ledger.ErrTorn
		}
		return cmd, err
	})
	return r.view(ctx, s, r.concealHolder(ctx, by, err))
}

// answered handles the resolution of a request for a gate or a top-up.
func (r *replanner) answered(ctx context.Context, a work.Answer) error {
	rec, found, err := r.ledger.Peek(ctx, rules.AskedID(a.ID))
	if err != nil {
		return err
	}
	if !found {
		return r.topUpAnswered(ctx, a)
	}
	_, err = r.onLineage(ctx, index.Everything, rec.Asked.LineageID, func(_ *tx, s *rules.State) (_ rules.Command, err error) {
		cmd := rules.Answered{Answer: a}
		if a.State != contracts.StateApproved || !slices.Contains(s.Lineage.Pending(), a.ID) {
			return cmd, nil
		}
		if cmd.Proposals, err = r.proposals(ctx, s.Lineage.Current.Proposals); err == nil {
			cmd.Evidence, err = r.evidence(ctx, s.Lineage.Sources)
		}
		return cmd, err
	})
	return err
}
