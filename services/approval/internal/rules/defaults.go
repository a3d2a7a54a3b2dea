package rules

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// bindDefaults applies the defaults of the caller's rule set to a request that is not an action.
func (c Open) bindDefaults(t *Terms) *contracts.Problem {
	if c.Assessed.Problem != nil {
		return c.Assessed.Problem
	}
	need := c.Assessed.Terms
	const detail = "the rule set %s sends this principal's requests to the role %s; name that role, or none"
	otherRole := func(role string) bool { return need.Role != "" && role != "" && role != need.Role }
	switch {
	case otherRole(c.Role):
		return invalidField("role", detail, c.Assessed.RuleSet, need.Role)
	case otherRole(t.Role):
		return invalidField("callback", "this callback needs the role %s, but the rule set %s needs %s", t.Role, c.Assessed.RuleSet, need.Role)
	case slices.ContainsFunc(t.Escalate, func(next contracts.Escalation) bool { return otherRole(next.Role) }):
		return invalidField("escalate", detail, c.Assessed.RuleSet, need.Role)
	}
	t.Role, t.Quorum = cmp.Or(need.Role, t.Role), max(t.Quorum, need.Quorum)
	t.RuleSet, t.RuleSetRevision = c.Assessed.RuleSet, c.Assessed.Revision
	return nil
}
