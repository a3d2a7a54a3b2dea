package approval

import (
	"context"
	"encoding/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
)

// This file gives each command the judgement of a rule set that its rule needs.

// assess judges the arguments of an action. An error in them names the given field. principal is the
// requester, who is not bound to a rule set if set is empty.
func (set ruleSet) assess(principal, action string, arguments json.RawMessage, field string) rules.Assessed {
	if set.RuleSet == nil {
		const detail = "action: %s is not bound to a rule set, so it has no actions; an admin can bind it with " +
			"countersign principal update --ruleset"
		return rules.Assessed{Problem: contracts.Invalid.Errorf(detail, principal).WithField("action")}
	}
	out := rules.Assessed{RuleSet: set.Name, Revision: set.Revision}
	out.Assessment, out.Problem = set.Assess(action, arguments, field)
	out.Rule.RuleSet, out.Rule.Revision = set.Name, set.Revision
	for i := range out.Limits {
		out.Limits[i].Rule.RuleSet, out.Limits[i].Rule.Revision = set.Name, set.Revision
	}
	return out
}

// assessOpen returns what the caller's rule set says about a new request.
func (a *approvals) assessOpen(ctx context.Context, by contracts.Principal, in contracts.OpenInput) (out rules.Assessed, _ error) {
	set, err := a.ruleSet(ctx, by.RuleSet)
	switch {
	case err != nil:
		return out, err
	case set.RuleSet == nil && by.RuleSet != "": // A backup can contain a binding that is newer than its rule sets.
		const detail = "%s is bound to the rule set %s, which does not exist; an admin must store it"
		out.Problem = contracts.WrongState.Errorf(detail, by.Name, by.RuleSet)
	case in.Action != "":
		out = set.assess(by.Name, in.Action, in.Content, "content")
	case set.RuleSet != nil:
		out.RuleSet, out.Revision, out.Terms = set.Name, set.Revision, set.Defaults()
	}
	return out, nil
}

// assessEdit judges an edit of r under the current revision of r's rule set.
func (a *approvals) assessEdit(ctx context.Context, r *rules.Request, edited json.RawMessage) (rules.Assessed, error) {
	set, err := a.ruleSet(ctx, r.RuleSet)
	if err != nil {
		return rules.Assessed{}, err
	}
	return set.assess(r.Requester, r.Action, edited, "edited_content"), nil
}

// assessResume returns what the requester's current rule set says about the approved action r. It
// judges the arguments only if another revision judged them last.
func (a *approvals) assessResume(ctx context.Context, by contracts.Principal, r *rules.Request) (out rules.Assessed, _ error) {
	set, err := a.ruleSet(ctx, by.RuleSet)
	if err != nil {
		return out, err
	}
	if set.RuleSet != nil && !r.MustJudgeAgain(set.Name, set.Revision) {
		action, _ := set.Action(r.Action)
		out.RuleSet, out.Revision, out.ProofTTLMS = set.Name, set.Revision, action.ProofTTLMS
		return out, nil
	}
	arguments, err := a.ledger.Load(ctx, r.Content)
	return set.assess(by.Name, r.Action, arguments, "content"), err
}
