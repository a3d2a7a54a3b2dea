package rules

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// checkEdit returns a problem if the rule set does not accept an edit of an action's arguments.
func checkEdit(r *Request, call Assessed) *contracts.Problem {
	switch {
	case call.Problem != nil:
		return call.Problem.WithRecord(r.ID, string(r.State))
	case r.Frame != "" && r.Frame != record.Sum([]byte(call.Frame)):
		return invalidField("edited_content", "only the arguments of a tool call can be edited; send the rest back unchanged").WithRecord(r.ID, string(r.State))
	case call.Ruling == contracts.RulingDeny:
		return denial(r, call.Rule).WithField("edited_content")
	case call.Ruling == contracts.RulingAsk && !r.sentTo(call.Team):
		const detail = "edited_content: the rules send these arguments to the team %s, and a request never changes its teams; " +
			"reject it, so that its requester can ask again"
		return refuse(contracts.Forbidden, r, detail, call.Team).WithField("edited_content")
	}
	return nil
}

// followEdit gives r the title and the terms of its edited arguments. If the rules would allow them,
// r keeps its terms, because a person is already deciding. The deadline never changes.
//
// If only rules with up_to would allow them, and r's terms fall short of those that apply without
// these rules, the edit relies on the allowance and counts against it. Otherwise a junior approver
// could release the same room again and again.
func (st *step) followEdit(r *Request, call Assessed) {
	r.Title, r.RuleSetRevision = call.Title, call.Revision
	r.Grantable = nil // The gate has not seen the new arguments.
	r.setDataSubjects(slices.Concat(call.DataSubjects, r.dataSubjects()))
	judgement, limits := st.allowance.judge(call.Assessment, st.now)
	if judgement.Ruling == contracts.RulingAsk {
		r.FirstRule, r.Rule = cmp.Or(r.FirstRule, r.Rule), new(call.Rule)
		r.require(call.Terms)
		return
	}
	if len(limits) > 0 && (!r.hasRoleOf(call.Terms) || r.Quorum < call.Terms.Quorum) {
		st.charge(call.Assessment, limits)
	}
	judged := *r.Judged
	judged.Role, judged.Quorum, judged.Step = call.Role, call.Quorum, 0
	r.Judged = &judged
}
