package systemtest

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/pkg/client"
)

// markedStart has the text "marked" in every field that an erasure removes.
func markedStart() contracts.StartInput {
	in := starting("marked-task", append(costing("first", "6"), costing("marked-loser", "7")...))
	in.DataSubject, in.Justification, in.Evidence, in.Key = "marked person", "marked justification", []string{"marked-reference"}, "marked key"
	in.Requirements.ForbiddenTools = []string{"marked-tool"}
	node := &in.Proposals[0].Nodes[0]
	node.Checks, node.SideEffects, node.Workload = []string{"marked-check"}, []string{"marked-effect"}, "refunds"
	return in
}

// blockedMarkedLineage returns a lineage that has had two plans, each with a request and a dispatch, and has reserved 11.
// It also returns its first request, and its last dispatch.
func (w *planning) blockedMarkedLineage() (l *contracts.Lineage, request string, spent contracts.DispatchInput) {
	l = got(w.host.StartLineage(w.ctx, markedStart()))(w)
	request = w.approve(got(w.reviewer.Get(w.ctx, l.Authority.Gates[0].ApprovalID))(w)).ID
	in := recovery(w.run(w.settled(l), contracts.OutcomeExecutionFailed, "6"), "5")
	in.Justification, in.Evidence, in.Key = "marked excuse", []string{"marked-log"}, "marked replan"
	l = got(w.host.Replan(w.ctx, in))(w)
	w.approve(w.challenge(l))
	spent = w.dispatching(w.settled(l))
	spent.Key = "marked dispatch"
	got(w.host.Dispatch(w.ctx, spent))(w)
	return got(w.host.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: l.ID, Reason: "marked reason"}))(w), request, spent
}

func (w *planning) reconcileMarked(l *contracts.Lineage) {
	in := contracts.ReconcileLineageInput{ID: l.ID, Outcome: contracts.OutcomeSuccess, Evidence: "marked evidence"}
	got(w.host.ReconcileLineage(w.ctx, in))(w)
}

func TestAnErasedLineageShowsNoTextAndKeepsItsAccount(t *testing.T) {
	w := newPlanning(t)
	l, request, spent := w.blockedMarkedLineage()
	person := contracts.EraseInput{DataSubject: "Marked  Person"}
	w.contains(w.is(failure(w.admin.Erase(w.ctx, person)), client.ErrWrongState).Detail, "plan reconcile "+l.ID)
	w.reconcileMarked(l)
	w.same(len(got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: request, DryRun: true}))(w).Records), 3)
	w.same(len(got(w.admin.Erase(w.ctx, person))(w).Records), 3)
	w.same(len(got(w.admin.Erase(w.ctx, person))(w).Records), 0)

	for range 2 {
		x, v := got(w.host.Explain(w.ctx, l.ID))(w), w.signedIn("reviewer")
		w.same([]any{x.State, x.Head, x.Authority.Committed, x.ErasedAt.IsZero()}, []any{"blocked", l.Head, "11", false})
		w.is(x.Verify(), client.ErrGone)
		page := v.visit("GET /lineages/" + l.ID)
		page.expect(http.StatusOK, "An erased task", "Erased")
		answers := got(json.Marshal([]any{
			x, got(w.host.LineageHistory(w.ctx, l.ID))(w), got(w.host.ListLineages(w.ctx, contracts.ListLineagesInput{}))(w),
			got(w.admin.Get(w.ctx, request))(w), w.challenge(l), got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team"}))(w),
		}))(w)
		w.lacks(string(answers)+page.body+v.visit("GET /budgets/team").body+v.visit("GET /requests/"+request).body, "marked")

		w.is(failure(w.host.StartLineage(w.ctx, markedStart())), client.ErrGone)
		w.is(failure(w.host.Dispatch(w.ctx, spent)), client.ErrGone)
		w.is(failure(w.host.Replan(w.ctx, recovery(l, "1"))), client.ErrGone)
		w.same(got(w.host.Calibration(w.ctx, contracts.CalibrationInput{Workload: "refunds"}))(w).Items[0].Samples, 1)
		w.restart(0)
	}
	w.same(w.begin("marked-task", "1").Authority.Committed, "11")
}

func TestErasingATopUpLeavesWhatItGranted(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", WaitMS: noWait})
	w.status(w.call("a", 7), http.StatusPaymentRequired)
	r := w.question()
	w.is(failure(w.admin.Erase(w.ctx, contracts.EraseInput{ID: r.ID})), client.ErrWrongState)
	w.decide(r, contracts.Approve)
	w.same(len(got(w.admin.Erase(w.ctx, contracts.EraseInput{ID: r.ID}))(w).Records), 1)
	w.answer(provider.Reply{Output: 7})
	w.status(w.call("a", 7), http.StatusOK)
	w.counts("7 0 0")
	w.signedIn("reviewer").visit("GET /budgets/team").expect(http.StatusOK)
}
