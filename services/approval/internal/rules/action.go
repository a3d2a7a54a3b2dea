package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/services/internal/record"
)

// Assessed is what the current revision of a rule set says about the arguments of an action. The
// service computes it for a command that needs it, and loads the requester's Allowance into the State
// if it has any Limits.
type Assessed struct {
	RuleSet  string
	Revision int64
	assessment.Assessment

	// Problem says why the arguments cannot be judged, for example because they do not fit the schema.
	Problem *contracts.Problem
}

// Judged records how a rule set judged an action. It is never modified, because an escalated request
// shares it.
type Judged struct {
	// Opened is the judgement of the original arguments, for a dry run to compare with.
	Opened contracts.Judgement `json:"opened"`

	// Role and Quorum are what the rules asked of people for the current arguments, before any
	// escalation. Step counts the escalations since then.
	Role   string `json:"role,omitzero"`
	Quorum int    `json:"quorum,omitzero"`
	Step   int    `json:"step,omitzero"`

	// AskedQuorum is the quorum that the caller gave. Shortened is true if it gave a shorter timeout.
	AskedQuorum int  `json:"asked_quorum,omitzero"`
	Shortened   bool `json:"shortened,omitzero"`

	// Meters lists the meters of the requester's Allowance that count this request.
	Meters []string `json:"meters,omitzero"`
}

// settledByRule reports whether a rule or a grant allowed or denied r, so that nobody was asked.
func (r *Request) settledByRule() bool { return r.Action != "" && r.Quorum == 0 }

// judge returns the judgement of a call that is opened at the time now. If rules with up_to allow it,
// judge also returns their limits.
func (a *Allowance) judge(call assessment.Assessment, now time.Time) (contracts.Judgement, []assessment.Limit) {
	if limits := a.admitting(call, now); len(limits) > 0 {
		return contracts.Judgement{Ruling: contracts.RulingAllow, Line: limits[0].Rule.Line, Team: call.Team}, limits
	}
	return call.Judgement, nil
}

// Replay judges the call that opened r, as if it were made again at the same time. It returns the
// judgement, and the allowance after the call.
func (a *Allowance) Replay(r *Request, call assessment.Assessment) (contracts.Judgement, *Allowance) {
	judgement, limits := a.judge(call, r.CreatedAt)
	if len(limits) > 0 && r.Judged.AskedQuorum == 0 {
		a, _ = a.charged(call, limits, r.CreatedAt)
	}
	return judgement, a
}

func invalidField(field, format string, args ...any) *contracts.Problem {
	return contracts.Invalid.Errorf(field+": "+format, args...).WithField(field)
}

// checkActionInput refuses the fields that only the rule set may choose for an action.
func (c Open) checkActionInput() *contracts.Problem {
	const chosen = "the rule set chooses this for an action; leave the field out"
	switch {
	case c.Title != "":
		return invalidField("title", chosen)
	case c.Role != "":
		return invalidField("role", chosen)
	case len(c.Escalate) > 0:
		return invalidField("escalate", chosen)
	case c.Callback != "":
		return invalidField("callback", "an action cannot have a callback; wait for the request, or follow its events")
	case c.Assessed.Problem != nil:
		return c.Assessed.Problem
	case c.Editable && !c.Assessed.Editable:
		return invalidField("editable", "the rule set does not let approvers edit %s; leave the field out", c.Action)
	}
	return nil
}

// judge fills in the terms of an action. It returns the limits to charge if the request is opened.
// A caller that gives a quorum is asking for people, so no rule allows its call without them.
func (c Open) judge(st *step, t *Terms) ([]assessment.Limit, *contracts.Problem) {
	if problem := c.checkActionInput(); problem != nil {
		return nil, problem
	}
	call := c.Assessed
	judgement, limits := st.allowance.judge(call.Assessment, st.now)
	t.Title, t.RuleSet, t.RuleSetRevision, t.Rule = call.Title, call.RuleSet, call.Revision, new(call.Rule)
	t.Judged = &Judged{Opened: judgement, AskedQuorum: c.Quorum}
	if len(call.DataSubjects) > 0 {
		t.setDataSubjects(call.DataSubjects)
	}
	if c.Action == contracts.ToolCallAction {
		t.Frame, t.Place, t.Grantable = record.Sum([]byte(call.Frame)), call.Place, call.Grantable
		c.TimeoutMS = min(c.TimeoutMS, call.Terms.TimeoutMS) // The gate cannot know of each rule that the server applies.
	}
	if at := st.grantFor(call.Grantable, t.Teams); at >= 0 && c.Quorum == 0 {
		g := st.allowance.Grants[at]
		t.Quorum, t.TimeoutMS, t.Editable, t.Grantable, t.GrantID, t.Rule = 0, 0, false, nil, g.ID, g.rule(call.Rule)
		t.Granters = g.Granters
		return nil, nil
	}
	if judgement.Ruling == contracts.RulingDeny || judgement.Ruling == contracts.RulingAllow && c.Quorum == 0 {
		t.Quorum, t.TimeoutMS, t.Editable = 0, 0, false
		if len(limits) > 0 {
			t.Rule = new(limits[0].Rule)
		}
		return limits, nil
	}

	need := call.Terms
	switch {
	case c.Quorum != 0 && c.Quorum < need.Quorum:
		return nil, invalidField("quorum", "the rule set needs %d people for this; ask for as many or more, or leave the field out", need.Quorum)
	case c.TimeoutMS > need.TimeoutMS:
		return nil, invalidField("timeout_ms", "the rule set allows %d ms for this; ask for less, or leave the field out", need.TimeoutMS)
	case judgement.Ruling == contracts.RulingAllow:
		t.Rule.Line, t.Rule.Text, t.Rule.Reason = 0, "the requester asked for approval of a call that the rules allow", ""
	}
	t.Editable, t.TimeoutMS = call.Editable, cmp.Or(c.TimeoutMS, need.TimeoutMS)
	t.Judged.Shortened = t.TimeoutMS < need.TimeoutMS
	t.require(need)
	return nil, nil
}

// require makes the request need the approvers in need. If it has already escalated, and need has the
// same role and the same step, it stays at that step.
func (t *Terms) require(need assessment.Terms) {
	judged := *t.Judged
	if !t.isAtStepOf(need) {
		t.Role, judged.Step = need.Role, 0
	}
	t.Quorum, t.Escalate = max(need.Quorum, judged.AskedQuorum), need.Escalate[judged.Step:]
	if judged.Shortened { // Otherwise a caller could reach the last step's role in a millisecond.
		t.Escalate = nil
	}
	judged.Role, judged.Quorum = need.Role, need.Quorum
	t.Judged = &judged
}

// hasRoleOf reports whether the request's approvers have a role that need accepts.
func (t *Terms) hasRoleOf(need assessment.Terms) bool {
	return need.Role == "" || need.Role == t.Role || t.isAtStepOf(need)
}

// isAtStepOf reports whether the request has escalated to a role that need would also escalate to.
func (t *Terms) isAtStepOf(need assessment.Terms) bool {
	step := t.Judged.Step
	return step > 0 && step <= len(need.Escalate) && need.Role == t.Judged.Role && need.Escalate[step-1].Role == t.Role
}

// settle resolves a new request that a rule has allowed or denied.
func (st *step) settle(r *Request, call assessment.Assessment, limits []assessment.Limit) {
	if r.Judged.Opened.Ruling == contracts.RulingDeny {
		st.resolve(r, contracts.StateDenied, "", nil)
		st.close(r)
		if st.run.Standalone {
			st.endRun(contracts.RunCompleted, r, "", "")
		}
		return
	}
	if r.GrantID != "" {
		st.useGrant(r)
	}
	if len(limits) > 0 {
		r.Judged.Meters = st.charge(call, limits)
		shortest := slices.MinFunc(limits, func(a, b assessment.Limit) int { return cmp.Compare(a.Per, b.Per) })
		r.ResumeBy = st.now.Add(shortest.Per)
	}
	st.resolve(r, contracts.StateApproved, "", nil)
}

func (st *step) charge(call assessment.Assessment, limits []assessment.Limit) (meters []string) {
	st.allowance, meters = st.allowance.charged(call, limits, st.now)
	st.change.Charged = true
	return meters
}

// denial returns the error for a call that rule denies.
func denial(r *Request, rule contracts.Rule) *contracts.Problem {
	reason := cmp.Or(rule.Reason, rule.Text)
	if rule.Line == 0 {
		return refuse(contracts.Denied, r, "%s (rule set %s)", reason, r.RuleSet)
	}
	return refuse(contracts.Denied, r, "%s (rule set %s, line %d)", reason, r.RuleSet, rule.Line)
}
