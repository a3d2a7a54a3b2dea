package systemtest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/internal/standin/provider"
)

func TestCallsPastACapJoinOneQuestionAndGoOnOnceItIsGranted(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", Role: "finance", Quorum: 2})
	w.answer(provider.Reply{Output: 4})
	w.status(w.call("a", 5), http.StatusOK)
	w.answer(provider.Reply{Output: 1})
	waiting := []<-chan modelReply{w.callAside("a", 2), w.callAside("a", 2), w.callAside("a", 2)}
	r := w.question()
	w.same([]any{r.Title, r.Origin, r.OnBehalfOf, r.Role, r.Quorum}, []any{
		"4 of 5 USD spent. The next call may cost 2. Allow 5 more?", "top_up", "agent", "finance", 2,
	})
	w.status(w.call("a", 1), http.StatusOK) // a call that fits does not wait for the question

	w.is(failure(w.reviewer.Decide(w.ctx, approval(r))), contracts.Forbidden)
	got(w.add("one", contracts.Operator, "finance").Decide(w.ctx, approval(r)))(w)
	w.same(len(w.calls()), 2)
	got(w.add("two", contracts.Operator, "finance").Decide(w.ctx, approval(r)))(w)
	for _, reply := range waiting {
		w.status(<-reply, http.StatusOK)
	}
	w.counts("8 0 0")
	w.same([]any{w.spend().ByTask[0].Cap, len(got(w.admin.List(w.ctx, contracts.ListInput{}))(w).Items)}, []any{"10", 1})
}

func TestAnApproverCanEditTheTopUpAndNothingElse(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", TopUp: "3"})
	reply := w.callAside("a", 9)
	r := w.question()
	edit := func(from, to string) (*contracts.Request, error) {
		in := approval(r)
		in.EditedContent = raw(strings.Replace(string(r.Content), from, to, 1))
		return w.reviewer.Decide(w.ctx, in)
	}
	for _, amount := range []string{`"0"`, `"0.00"`, `"-1"`, `"1,000"`, `"1e3"`, `""`, `20`} {
		w.is(failure(edit(`"top_up":"3"`, `"top_up":`+amount)), contracts.Invalid)
	}
	w.is(failure(edit(`"task":"a"`, `"task":"b"`)), contracts.Invalid)
	approved := got(edit(`"top_up":"3"`, `"top_up":"12.50"`))(w)
	w.same(approved.Title, "0 of 1 USD spent. The next call may cost 9. Allow 12.50 more?")
	w.same(approved.ComputeDigest(), approved.Digest)
	w.status(<-reply, http.StatusOK)
	w.counts("1 0 0")
	w.same(w.spend().ByTask[0].Cap, "13.5")
}

func TestAnUnansweredCallGetsA402InItsProvidersShape(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", WaitMS: new(int64(20))})
	anthropic := w.status(w.send(messagesPath, worth(2)), http.StatusPaymentRequired)
	openAI := w.status(w.send("openai/v1/chat/completions", worth(2)), http.StatusPaymentRequired)
	r := w.question()
	for _, reply := range []modelReply{anthropic, openAI} {
		w.contains(reply.message(), r.Title, w.system.Endpoints.HTTP+"/requests/"+r.ID)
		w.same([]string{reply.header.Get("X-Should-Retry"), reply.header.Get(contracts.RequestHeader)}, []string{"false", r.ID})
	}
	w.same(gjson.Get(anthropic.body, "[type,error.type]").Raw, `["error","billing_error"]`)
	w.same(gjson.Get(openAI.body, "[error.type,error.code,error.param]").Raw, `["insufficient_quota","over_budget",null]`)
	w.same(len(w.calls()), 0)

	w.restart(time.Hour)
	w.decide(r, contracts.Approve)
	w.status(w.send(messagesPath, worth(2)), http.StatusOK)
}

func TestARefusalIsRememberedUntilTheBudgetChanges(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1"})
	reply := w.callAside("a", 2)
	r := w.question()
	w.decide(r, contracts.Reject)
	w.contains(w.status(<-reply, http.StatusPaymentRequired).message(), "refused", "/requests/"+r.ID)
	w.restart(0)
	w.contains(w.status(w.call("a", 3), http.StatusPaymentRequired).message(), "refused", r.ID)
	w.same(len(w.pending()), 0)
	w.status(w.call("a", 1), http.StatusOK)

	w.setBudget(contracts.PutBudgetInput{Amount: "1", WaitMS: noWait})
	w.contains(w.status(w.call("a", 3), http.StatusPaymentRequired).message(), "is waiting for a person")
	got(w.reviewer.Cancel(w.ctx, contracts.CancelInput{ID: w.question().ID}))(w)
	w.eventually("the cancellation counts as a refusal", func() bool { return strings.Contains(w.call("a", 3).message(), "refused") })
}

func TestTheAgentCanNeitherGrantNorWithdrawItsQuestion(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", WaitMS: noWait})
	w.status(w.call("a", 2), http.StatusPaymentRequired)
	r := w.question()
	w.is(failure(w.agent.Decide(w.ctx, approval(r))), contracts.Forbidden)
	w.is(failure(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: r.ID})), contracts.Forbidden)
	w.is(failure(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: r.RunID})), contracts.Forbidden)
	w.is(failure(w.agent.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", Budget: new("")})), contracts.Forbidden)
	w.is(failure(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", Budget: new("absent")})), contracts.Invalid)
}

func TestAnExpiredQuestionIsAskedAgain(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", WaitMS: noWait})
	w.status(w.call("a", 2), http.StatusPaymentRequired)
	first := w.question()
	w.clock.Advance(24 * time.Hour)
	w.eventually("the question has expired", func() bool { return len(w.spend().Requests) == 0 })
	w.status(w.call("a", 2), http.StatusPaymentRequired)
	w.same([]any{w.state(first.ID), w.question().ID == first.ID}, []any{"expired", false})
}

func TestChangingABudgetWithdrawsItsQuestionsAndFreesItsCalls(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1"})
	reply := w.callAside("a", 2)
	r := w.question()
	w.setBudget(contracts.PutBudgetInput{Amount: "2"})
	w.status(<-reply, http.StatusOK)
	w.eventually("the request is superseded", func() bool { return w.state(r.ID) == contracts.StateSuperseded })
}

func TestAWaitingCallOfARevokedAgentIsNotSent(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1"})
	reply := w.callAside("a", 2)
	r := w.question()
	got(w.admin.RevokePrincipal(w.ctx, "agent"))(w)
	w.decide(r, contracts.Approve)
	w.status(<-reply, http.StatusUnauthorized)
	w.same(len(w.calls()), 0)
}

func TestAPrincipalHasABoundedNumberOfOpenQuestions(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", WaitMS: noWait})
	var last modelReply
	for task := range 15 {
		last = w.status(w.call(fmt.Sprint(task), 2), http.StatusPaymentRequired)
	}
	w.contains(last.message(), "Nobody was asked")
	w.same(len(w.spend().Requests), 10)
}

func TestANewTaskNameBuysNothingBeyondTheTotal(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "2", Total: contracts.Total{Amount: "3", Per: contracts.PerDay}, WaitMS: noWait})
	var statuses []int
	for task := range 6 {
		statuses = append(statuses, w.call(fmt.Sprint(task), 1).status)
	}
	w.same(statuses, []int{200, 200, 200, 402, 402, 402})
	r := w.question()
	w.same(r.Title, "Total for 2030-01-01: 3 of 3 USD spent. The next call may cost 1. Allow 2 more?")
	w.decide(r, contracts.Approve)
	w.status(w.call("0", 1), http.StatusOK)
	w.counts("4 0 0")
	w.same([]any{w.spend().Total, w.spend().Remaining}, []any{"5", "1"})

	w.clock.Advance(15 * time.Hour) // the next day has the plain total, and a task keeps its account
	w.same([]any{w.spend().Period, w.spend().Total, w.spend().Spent}, []any{"2030-01-02", "3", "0"})
	w.contains(w.status(w.call("0", 1), http.StatusPaymentRequired).message(), "2 of 2 USD spent")
	w.status(w.call("1", 1), http.StatusOK)
}

func TestLineagesAndCallsShareTheTotal(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10", WaitMS: noWait})
	w.setModels(contracts.Candidate{ID: "m", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}})
	host := w.overNATS("host")
	dispatching := func(task string, cost int64) contracts.DispatchInput {
		node := contracts.Node{
			ID: "n", Role: contracts.RolePrimary, Candidate: "m", Usage: contracts.Tokens(0, cost),
			Outcomes: []contracts.NodeOutcome{{Code: contracts.OutcomeSuccess, Probability: "1"}},
		}
		proposals := []contracts.Proposal{{ID: "p", Root: "n", Nodes: []contracts.Node{node}}}
		l := got(host.StartLineage(w.ctx, contracts.StartInput{Budget: "team", TaskFingerprint: task, Proposals: proposals}))(w)
		return contracts.DispatchInput{ID: l.ID, Permit: got(host.Permit(w.ctx, l.ID))(w).ID, Key: "k"}
	}
	early := dispatching("early", 3) // what was reserved before the total was set counts too
	got(host.Dispatch(w.ctx, early))(w)
	w.setBudget(contracts.PutBudgetInput{Amount: "10", Total: monthly("8"), WaitMS: noWait})
	got(host.Report(w.ctx, contracts.ReportInput{ID: early.ID, Node: "n", Outcome: contracts.OutcomeSuccess, Usage: contracts.Tokens(0, 4)}))(w)
	w.status(w.call("a", 4), http.StatusOK)
	w.counts("5 0 0")

	late := dispatching("late", 4)
	problem := w.is(failure(host.Dispatch(w.ctx, late)), contracts.OverBudget)
	r := got(w.admin.Get(w.ctx, problem.RecordID))(w)
	w.contains(r.Title, "5 of 8 USD spent")
	w.same(got(host.GetLineage(w.ctx, late.ID))(w).Authority.Committed, "0")
	w.same(w.status(w.call("b", 4), http.StatusPaymentRequired).header.Get(contracts.RequestHeader), r.ID)

	w.decide(r, contracts.Approve)
	got(host.Dispatch(w.ctx, late))(w)
	w.same(got(host.Dispatch(w.ctx, late))(w).Replayed, true)
	w.restart(0)
	w.counts("9 0 0")
	w.same(fmt.Sprint(w.spend().ByPrincipal), "[{host {8 0 0 0 0}} {agent {1 0 0 0 1}}]")
}

func TestANoticeGoesOutOnceAtFourFifthsOfTheTotal(t *testing.T) {
	t.Parallel()
	hook := standin.NewWebhook(t, standin.WebhookOptions{})
	more := fmt.Sprintf("platforms: {hook: {%s}}\ninternal: {platform: hook, channel: ops, verified: true}\n", hook.Platform())
	w := startMetering(t, contracts.PutBudgetInput{Amount: "100", Total: monthly("10"), WaitMS: noWait}, more)
	w.answer(provider.Reply{Output: 7})
	w.status(w.call("a", 10), http.StatusOK) // the deposit alone is no reason for a notice
	w.counts("7 0 0")
	w.answer(provider.Reply{Output: 1})
	w.status(w.call("a", 1), http.StatusOK)
	w.counts("8 0 0")
	w.restart(0)
	w.status(w.call("a", 1), http.StatusOK)
	w.counts("9 0 0")
	w.status(w.call("a", 5), http.StatusPaymentRequired)
	notices := hook.Await(2)
	w.contains(notices[0].Text, "The budget team has used 8 of its total of 10 USD for 2030-01")
	w.contains(notices[0].Raw, "/budgets/team")
	w.contains(notices[1].Text, "A request is waiting")
}
