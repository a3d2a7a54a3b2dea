package systemtest

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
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
		w.drain("approval-question", "replanner-answer", "replanner-erasure")
		w.host.Close()
		w.stop()
		w.compactStopped(0)
		w.restart(0)
	}
	for _, text := range []string{
		"marked", record.Sum([]byte("marked excuse")), record.Sum([]byte("host\nmarked key")), record.Sum([]byte("host\nmarked dispatch")),
		record.DeriveID("task", "team\nmarked-task"),
	} {
		w.same(w.filesWith(text), []string{})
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

// replannerCaughtUp returns when the replanner's events and work messages have all been published and handled.
func (w *world) replannerCaughtUp() {
	w.Helper()
	name := "at-" + w.clock.Now().Format("2006-01-02")
	got(w.admin.PutPolicy(w.ctx, contracts.PutPolicyInput{Name: name}))(w)
	outbox := got(w.private().Stream(w.ctx, topology.Outbox))(w)
	w.eventually("the events are published", func() bool {
		msg, err := outbox.GetLastMsgForSubject(w.ctx, contracts.EventPrefix+"replanner.policy_put.admin")
		return err == nil && strings.Contains(string(msg.Data), name)
	})
	w.drain("approval-question", "replanner-answer")
}

func TestARetiredLineageDispatchesNothingAndLeavesItsAccount(t *testing.T) {
	w := newPlanning(t)
	l, request, spent := w.blockedMarkedLineage()
	retire := func() {
		w.replannerCaughtUp()
		w.host.Close()
		w.retireAll()
		w.host = w.overNATS("host")
	}
	retire() // An unknown outcome keeps the lineage, and the lineage keeps its requests.
	w.same(w.state(request), contracts.StateApproved)
	w.same(got(w.host.Dispatch(w.ctx, spent))(w).Replayed, true)
	w.must(got(w.host.Explain(w.ctx, l.ID))(w).Verify())

	w.reconcileMarked(l)
	retire()
	w.is(failure(w.host.StartLineage(w.ctx, markedStart())), client.ErrGone)
	w.is(failure(w.host.Dispatch(w.ctx, spent)), client.ErrGone)
	w.is(failure(w.admin.Get(w.ctx, request)), client.ErrGone)
	w.same(w.filesWith("marked"), []string{})
	w.same(got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team", Period: "2030-01"}))(w).Spent, "11")
	w.same(len(got(w.host.Calibration(w.ctx, contracts.CalibrationInput{}))(w).Items), 0)
	w.contains(strings.Join(w.export(), ""), `replanner.granted","subject":"`+l.ID, `replanner.reconciled","subject":"`+l.ID)

	next := w.begin("marked-task", "1")
	w.same([]any{next.Authority.Committed, next.Authority.Status}, "[11 approval_required]")
	spent.ID = next.ID
	w.is(failure(w.host.Dispatch(w.ctx, spent)), client.ErrGone)
}

func TestRetentionLeavesABudgetsCapsAndFigures(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", WaitMS: noWait})
	for task, verdict := range map[string]contracts.Verdict{"granted": contracts.Approve, "refused": contracts.Reject} {
		w.status(w.call(task, 1), http.StatusOK)
		w.status(w.call(task, 7), http.StatusPaymentRequired)
		w.decide(w.question(), verdict)
	}
	w.counts("2 0 0")
	january := func() *contracts.Spend {
		return got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team", Period: "2030-01"}))(w)
	}
	before := january()
	for range 2 {
		w.replannerCaughtUp()
		w.retireAll()
		w.sameJSON(january(), before)
	}
	w.same(w.filesWith(`"deposited"`), []string{})

	w.restore(w.backUp()) // The hold and its end each store the last folded page again.
	w.readmit()
	w.confirm(contracts.HeldLineages, w.spend().HoldID)
	w.restart(time.Minute)
	w.sameJSON(january(), before)
	w.contains(w.status(w.call("refused", 7), http.StatusPaymentRequired).message(), "A person refused")
	w.status(w.call("granted", 9), http.StatusOK)
	w.status(w.call("granted", 9), http.StatusPaymentRequired)
}
