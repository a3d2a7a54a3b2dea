package systemtest

import (
	"testing"

	"github.com/countersign/countersign/contracts"
)

func warningCodes(r *contracts.Request) (codes []contracts.RequestWarningCode) {
	for _, warning := range r.Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func (w *world) needingAttention() (titles []string) {
	w.Helper()
	for _, r := range got(w.admin.Queue(w.ctx, contracts.QueueInput{Attention: true}))(w).Items {
		titles = append(titles, r.Title)
	}
	return titles
}

func TestARequestThatNobodyCanApproveHasAWarning(t *testing.T) {
	w := newWorld(t)
	w.add("treasurer", contracts.Operator, "finance")
	w.add("bot", contracts.Agent, "finance")
	for _, c := range []struct {
		in   contracts.OpenInput
		want string
	}{
		{contracts.OpenInput{Title: "anyone"}, "[]"},
		{contracts.OpenInput{Title: "finance", Role: "finance", OnBehalfOf: "reviewer"}, "[]"},
		{contracts.OpenInput{Title: "misspelt", Role: "finanse"}, "[unheld_role]"},
		{contracts.OpenInput{Title: "two", Role: "finance", Quorum: 2}, "[unreachable_quorum]"},
		{contracts.OpenInput{Title: "own", Role: "finance", OnBehalfOf: "treasurer"}, "[unreachable_quorum]"},
		{contracts.OpenInput{Title: "stranger", OnBehalfOf: "nobody"}, "[unknown_on_behalf_of]"},
		{contracts.OpenInput{Title: "later", Escalate: []contracts.Escalation{{Role: "leed"}}}, "[unheld_role]"},
	} {
		w.same(warningCodes(w.open(c.in)), c.want)
	}
	w.same(w.needingAttention(), "[misspelt two own]")

	w.add("controller", contracts.Operator, "finance")
	w.same(w.needingAttention(), "[misspelt]")
	w.same(warningCodes(w.open(contracts.OpenInput{Title: "again", Role: "finance", Quorum: 2})), "[]")

	got(w.admin.RevokePrincipal(w.ctx, "controller"))(w)
	w.same(w.needingAttention(), "[misspelt two own again]")
}
