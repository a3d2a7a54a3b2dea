package approval

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/work"
)

// tryVerdicts applies the rule for a decision to the caller's approval and rejection, and stores neither.
func (a *approvals) tryVerdicts(ctx context.Context, name string, in contracts.IDInput) (refusals work.Refusals, _ error) {
	by, err := a.directory.Current(ctx, name)
	if err != nil {
		return refusals, err
	}
	out, err := a.onRequest(ctx, in.ID, rules.Get{By: by, ID: in.ID})
	if err != nil {
		return refusals, err
	}
	try := func(verdict contracts.Verdict) string {
		cmd := rules.Decide{By: by, DecideInput: contracts.DecideInput{ID: in.ID, Verdict: verdict, Digest: out.Requests[in.ID].Digest}}
		state := out.State
		state.Held = out.held
		_, err := rules.Apply(state, cmd, a.env.Clock.Now())
		if problem, refused := errors.AsType[*contracts.Problem](err); refused {
			return problem.Detail
		}
		if out.held && releases(cmd) {
			return "nobody can approve this until an admin ends its hold"
		}
		return ""
	}
	return work.Refusals{Approve: try(contracts.Approve), Reject: try(contracts.Reject)}, nil
}

// reviewed returns those of the given requests on which a person has acted, and which the caller may see.
func (a *approvals) reviewed(ctx context.Context, name string, ids []string) (reviews []work.Review, _ error) {
	by, err := a.directory.Recent(ctx, name)
	if err == nil {
		err = a.ledger.Sync(ctx)
	}
	if err != nil {
		return nil, err
	}
	a.ledger.Prefetch(ctx, len(ids), func(i int) string { return ids[i] })
	for _, id := range ids {
		rec, _, err := a.ledger.Peek(ctx, id)
		if err != nil && !errors.Is(err, contracts.Gone) {
			return nil, err
		}
		if r := rec.Request; r != nil && len(r.Reviewers()) > 0 && rules.MaySee(by, r.Owner(), r.Teams) {
			reviews = append(reviews, work.Review{ID: id, State: r.State, People: r.Reviewers()})
		}
	}
	return reviews, nil
}
