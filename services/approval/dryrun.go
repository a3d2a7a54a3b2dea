package approval

import (
	"cmp"
	"context"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/services/approval/internal/index"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/rows"
)

// dryRunRequests is how many of a rule set's newest requests a dry run looks at.
const dryRunRequests = 500

// dryRun judges the original arguments of a rule set's recent actions under another file, in the
// order in which they were opened. The totals for up_to start at zero with the oldest of them.
func (a *approvals) dryRun(
	ctx context.Context, by contracts.Principal, name string, file *toolrules.Rules,
) (checked int, differences []contracts.Difference, _ error) {
	if err := a.ledger.Sync(ctx); err != nil {
		return 0, nil, err
	}
	allowances := map[string]*rules.Allowance{}
	recent := a.prefetch(ctx, a.index.Requests(index.Filter{By: by, ActionsOf: name}, rows.Window{Limit: dryRunRequests}))
	for _, match := range slices.Backward(recent) {
		rec, _, err := a.ledger.Peek(ctx, match.ID)
		r := rec.Request
		if err != nil {
			return 0, nil, err
		} else if r == nil || r.EscalatedFrom != "" || !r.ErasedAt.IsZero() {
			continue
		}
		title, body := r.Original()
		arguments, err := a.ledger.Load(ctx, body)
		if err != nil {
			return 0, nil, err
		}
		after := contracts.Judgement{Ruling: contracts.RulingInvalid}
		if call, problem := file.Assess(r.Action, arguments, "content"); problem == nil {
			after, allowances[r.Requester] = cmp.Or(allowances[r.Requester], &rules.Allowance{}).Replay(r, call)
		}
		checked++
		before := r.Judged.Opened
		if before.Ruling != after.Ruling || before.Role != after.Role || before.Quorum != after.Quorum || before.Team != after.Team {
			differences = append(differences, contracts.Difference{
				ID: r.ID, Requester: r.Requester, Title: title, CreatedAt: r.CreatedAt, Before: before, After: after,
			})
		}
	}
	return checked, differences, nil
}
