package gates_test

import (
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// bind binds the agent to a rule set that sends its plain requests to role.
func (w *world) bind(role string) {
	w.t.Helper()
	w.bindRules("rules: []\ndefaults: {role: " + role + "}")
}

// bindRules binds the agent to a rule set with the given text, or changes that rule set.
func (w *world) bindRules(source string) {
	w.t.Helper()
	admin, ctx := w.Connect(w.HTTP, "admin"), w.t.Context()
	rig.Got(admin.PutRuleSet(ctx, contracts.PutRuleSetInput{Name: "shop", Source: source}))(w.t)
	rig.Got(admin.UpdatePrincipal(ctx, contracts.UpdatePrincipalInput{Name: "agent", RuleSet: new("shop")}))(w.t)
}

func TestTheGatesOfABoundPrincipalAskTheRoleOfItsRuleSet(t *testing.T) {
	w := newWorld(t)
	w.bind("finance")
	approveAsFinance := func() {
		r := w.next()
		equal(t, "the role", r.Role, "finance")
		w.approve(r)
	}
	hook := rig.Start(t, w.hook(bash("make")))
	approveAsFinance()
	answers(t, hook.Wait(), "allow", "reviewer")

	command := rig.Start(t, w.exec())
	approveAsFinance()
	exits(t, command.Wait(), 0)

	call := w.proxy().call("refund", `{}`)
	approveAsFinance()
	call.succeeds("done")
	w.ran("job", "refund {}")
}

func TestTheGatesOfABoundPrincipalRunNothingThatNeedsAnotherRole(t *testing.T) {
	w := newWorld(t)
	w.bind("support")
	const reason = "the rule set shop sends this principal's requests to the role support"
	exits(t, rig.Run(t, w.hook(bash("terraform apply"))), 2, reason, "The call is blocked")
	exits(t, rig.Run(t, w.exec("--role", "finance")), 125, reason)
	w.proxy().call("refund", `{}`).fails(reason)
	equal(t, "requests", len(w.requests()), 0)
	w.ran()
}
