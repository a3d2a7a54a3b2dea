package systemtest

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/services/internal/work"
)

func (w *metering) listed(state contracts.CallState) []contracts.ModelCall {
	w.Helper()
	return got(w.admin.ListCalls(w.ctx, contracts.ListCallsInput{Name: "team", State: state}))(w).Items
}

func TestADepositIsStoredBeforeTheProviderGetsTheCall(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	finish := w.stall(2)
	reply := w.callAside("a", 7)
	w.awaitCalls(1)
	call := w.listed(contracts.CallInFlight)[0]
	w.same([]any{call.ID, call.Deposit, call.Task, call.Provider}, []any{w.calls()[0].Header.Get("X-Client-Request-Id"), "7", "a", "anthropic"})
	w.counts("0 7 0")
	finish <- true
	w.same(w.status(<-reply, http.StatusOK).header.Get(contracts.CallHeader), call.ID)
	w.counts("2 0 0")
	w.same(len(w.listed("")), 0)
}

func TestTheTaskIsTheHeaderOrTheSessionOrTheDay(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1", WaitMS: noWait})
	const session = "X-Claude-Code-Session-Id"
	w.status(w.send(messagesPath, worth(1), contracts.TaskHeader, "named", session, "s"), http.StatusOK)
	w.status(w.send(messagesPath, worth(1), session, "s"), http.StatusOK)
	w.status(w.send(messagesPath, worth(1)), http.StatusOK)
	w.status(w.send(messagesPath, worth(1)), http.StatusPaymentRequired)
	w.status(w.call("two words", 1), http.StatusBadRequest)
	w.status(w.call(w.tokens["agent"], 1), http.StatusBadRequest)

	other := got(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "other", Kind: contracts.Agent, Budget: "team"}))(w)
	w.status(w.send(messagesPath, worth(1), "X-Api-Key", other.Token, contracts.TaskHeader, "named"), http.StatusOK)
	w.counts("4 0 0")
	var tasks []string
	for _, task := range w.spend().ByTask {
		tasks = append(tasks, task.Principal+":"+task.Task)
	}
	w.same(tasks, []string{"agent:2030-01-01", "agent:named", "agent:s", "other:named"})
	w.same(fmt.Sprint(w.spend().ByModel, w.spend().ByDay), "[{m {4 0 0 0 4}}] [{2030-01-01 {4 0 0 0 4}}]")
	w.same(len(got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team", Limit: 2}))(w).ByTask), 2)
	w.same(got(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team", Period: "2029-12"}))(w).Spent, "0")
	w.is(failure(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "team", Period: "2030-02-30"})), contracts.Invalid)
	w.is(failure(w.admin.Spend(w.ctx, contracts.SpendInput{Name: "absent"})), contracts.NotFound)
	w.is(failure(w.agent.Spend(w.ctx, contracts.SpendInput{Name: "team"})), contracts.Forbidden)
}

func TestACallThatDoesNotFitBesideTheDepositsWaitsForThem(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10", WaitMS: noWait})
	finish := w.stall(1)
	replies := []<-chan modelReply{w.callAside("a", 4), w.callAside("a", 4), w.callAside("a", 4), w.callAside("a", 4)}
	w.awaitCalls(2)
	w.counts("0 8 0")
	finish <- true
	w.awaitCalls(3)
	w.counts("1 8 0")
	for range 3 {
		finish <- true
	}
	for _, reply := range replies {
		w.status(<-reply, http.StatusOK)
	}
	w.counts("4 0 0")
	w.same(len(w.pending()), 0)
}

func TestRacingCallsOnTwoReplicasNeverPassTheTotal(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "100", Total: monthly("25"), WaitMS: noWait})
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"replanner", "models"}
	urls := []string{w.url(messagesPath), w.start(cfg).Endpoints.HTTP + "/models/" + messagesPath}
	statuses := make([]int, 60)
	var calling sync.WaitGroup
	for i := range statuses {
		calling.Go(func() {
			statuses[i] = w.sendTo(w.ctx, urls[i%2], worth(3), contracts.TaskHeader, fmt.Sprint(i%7)).status
		})
	}
	calling.Wait()
	count := map[int]int{}
	for _, status := range statuses {
		count[status]++
	}
	w.same(count, map[int]int{200: 23, 402: 37}) // the 24th call could have passed the total
	w.counts("23 0 0")
	w.same([]int{len(w.calls()), len(w.spend().Requests)}, []int{23, 1})
}

func TestOneCallAtATimeMayOvershoot(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", Overshoot: contracts.OvershootOneCall, WaitMS: noWait})
	finish := w.stall(3)
	first := w.callAside("a", 100)
	w.awaitCalls(1)
	second, small := w.callAside("b", 100), w.callAside("c", 3) // the bound is for the budget, and not for each task
	w.awaitCalls(2)
	w.counts("0 103 0")
	for range 4 {
		finish <- true
	}
	for _, reply := range []<-chan modelReply{first, second, small} {
		w.status(<-reply, http.StatusOK)
	}
	w.status(w.call("a", 100), http.StatusOK)
	w.contains(w.status(w.call("a", 1), http.StatusPaymentRequired).message(), "6 of 5 USD spent")
	several := w.send("openai/v1/chat/completions", `{"model":"m","max_tokens":1,"n":6}`, contracts.TaskHeader, "d")
	w.contains(w.status(several, http.StatusPaymentRequired).message(), "0 of 5 USD spent. The next call may cost 6.")
}

func TestTheBudgetLowersACallsOutputLimit(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "100", MaxOutputTokens: 7})
	w.status(w.call("a", 128_000), http.StatusOK)
	w.status(w.call("a", 3), http.StatusOK)
	w.status(w.send("openai/v1/chat/completions", `{"model":"m"}`), http.StatusOK)
	w.status(w.send("openai/v1/responses", `{"model":"m","max_output_tokens":500}`), http.StatusOK)
	var limits []string
	for _, c := range w.calls() {
		limits = append(limits, gjson.GetBytes(c.Body, "[max_tokens,max_completion_tokens,max_output_tokens]").Raw)
	}
	w.same(limits, []string{"[7]", "[3]", "[7]", "[7]"})
}

func TestCostAboveADepositIsCountedInFullAndShown(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", WaitMS: noWait})
	w.answer(provider.Reply{Output: 9})
	w.status(w.call("a", 2), http.StatusOK)
	w.counts("9 0 0")
	w.same([]any{w.spend().AboveDeposit, w.spend().ByTask[0].AboveDeposit}, []any{"7", "7"})
	w.status(w.call("a", 1), http.StatusPaymentRequired)
}

func TestACallKeepsThePricesThatItBeganWith(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5"})
	finish := w.stall(2)
	reply := w.callAside("a", 5)
	w.awaitCalls(1)
	w.setModels(contracts.Candidate{ID: "other"})
	finish <- true
	w.status(<-reply, http.StatusOK)
	w.counts("2 0 0")
	w.contains(w.status(w.call("a", 1), http.StatusForbidden).message(), `"m" has no price`)
}

func TestACallThatTheProviderRefusesOrNeverGetsCostsNothing(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5"})
	for _, status := range []int{400, 403, 429, 500, 503, 529} {
		const body = `{"type":"error","error":{"type":"overloaded_error","message":"Busy"}}`
		w.answer(provider.Reply{Instead: standin.Reply(status, body, "Retry-After", "7")})
		reply := w.status(w.call("a", 5), status)
		w.same([]string{reply.body, reply.header.Get("Retry-After")}, []string{body, "7"})
	}
	w.same(len(w.calls()), 6) // none was repeated
	w.upstream.Close()
	w.restart(0) // so that no connection to the provider is left
	w.contains(w.status(w.call("a", 5), http.StatusBadGateway).message(), "cost nothing")
	w.counts("0 0 0")
	w.same([]any{w.spend().Calls, w.spend().Tasks}, []any{0, 0})
}

func TestACallWhoseUsageNeverArrivesStaysCountedAndBlocksNothingElse(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "100", WaitMS: noWait})
	finish := w.stall(1)
	finish <- false
	if cut := w.call("a", 1); cut.err == nil {
		t.Fatalf("a stream that was cut ended cleanly: %s", cut.body)
	}
	w.counts("0 0 1")

	ctx, hangUp := context.WithCancel(w.ctx)
	defer hangUp()
	response, err := w.begin(ctx, w.url(messagesPath), worth(2), contracts.TaskHeader, "a")
	w.must(err)
	defer response.Body.Close()
	w.contains(got(bufio.NewReader(response.Body).ReadString('\n'))(w), "message_start") // the stream is not buffered
	hangUp()
	w.counts("0 0 3")

	for i, instead := range []http.HandlerFunc{standin.Drop, standin.Reply(504, "{}"), standin.Reply(200, `{"usage":null}`)} {
		w.answer(provider.Reply{Instead: instead})
		w.call("a", 10)
		w.counts(fmt.Sprint("0 0 ", 13+10*i))
	}
	w.same(len(w.calls()), 5)
	w.answer(provider.Reply{Output: 1})
	w.status(w.call("a", 67), http.StatusOK)
	w.counts("1 0 33")
	w.contains(w.status(w.call("a", 67), http.StatusPaymentRequired).message(), "34 of 100 USD spent. Of that, 33 is unknown.")
}

func TestAnUnknownCallCanBeReconciledOnce(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5", Role: "finance", WaitMS: noWait})
	finish := w.stall(1)
	reply := w.callAside("a", 5)
	w.awaitCalls(1)
	in := contracts.ReconcileCallInput{Name: "team", ID: w.listed("")[0].ID, Cost: "0.25", Evidence: "the usage report"}
	w.is(failure(w.admin.ReconcileCall(w.ctx, in)), contracts.WrongState)
	finish <- false
	<-reply
	w.counts("0 0 5")
	w.same(w.listed(contracts.CallUnknown)[0].ProviderRequestID, "req_standin")

	for _, name := range []string{"agent", "host", "reviewer"} {
		w.is(failure(w.overHTTP(name).ReconcileCall(w.ctx, in)), contracts.Forbidden)
	}
	w.add("clerk", contracts.Operator, "finance")
	for range 2 {
		call := got(w.overHTTP("clerk").ReconcileCall(w.ctx, in))(w)
		w.same([]any{call.State, call.Cost, call.ReconciledBy}, []any{"reconciled", "0.25", "clerk"})
	}
	in.Cost = "0"
	w.is(failure(w.admin.ReconcileCall(w.ctx, in)), contracts.WrongState)
	w.restart(0)
	w.counts("0.25 0 0")
}

func TestADepositPastItsDeadlineIsUnknownUntilItsUsageArrives(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "10"})
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"replanner"}
	w.start(cfg)
	finish := w.stall(2)
	reply := w.callAside("a", 7)
	w.awaitCalls(1)
	w.clock.Advance(work.DepositLease)
	w.counts("0 0 7")
	finish <- true
	w.status(<-reply, http.StatusOK)
	w.counts("2 0 0")
}

func TestAWaitOutlastsARestartOfTheReplanner(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "1"})
	w.stop()
	w.cfg.Only = []string{"identity", "approval", "models", "gateway"}
	w.system = w.start(w.cfg)
	w.admin, w.reviewer = w.overNATS("admin"), w.overNATS("reviewer")
	w.status(w.call("a", 1), http.StatusServiceUnavailable) // without the accounts, nothing is sent

	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"replanner"}
	replanner := w.start(cfg)
	reply := w.callAside("a", 2)
	r := w.question()
	w.must(replanner.Stop())
	w.approve(r)
	w.start(cfg)
	w.status(<-reply, http.StatusOK)
	w.counts("1 0 0")
	w.same(len(w.calls()), 1)
}

func TestARestoreHoldsAMeteredBudget(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5"})
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "unused", Currency: "USD", Amount: "1", Total: monthly("9")}))(w)
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "plain", Currency: "USD", Amount: "1"}))(w)
	w.status(w.call("a", 1), http.StatusOK)
	w.counts("1 0 0")
	w.stop()
	w.restore(w.backUp())
	w.readmit()
	w.same(len(w.held(contracts.HeldLineages)), 2)
	hold := w.spend().HoldID
	w.contains(w.status(w.call("a", 1), http.StatusPaymentRequired).message(), "on hold", hold)
	w.same(len(w.calls()), 1)
	w.confirm(contracts.HeldLineages, hold)
	w.status(w.call("a", 1), http.StatusOK)
	w.restart(time.Minute)
	w.counts("2 0 0")
}

func TestNoCallerCanReachTheOperationsThatSettle(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "5"})
	finish := w.stall(3)
	reply := w.callAside("a", 5)
	w.awaitCalls(1)
	refund := fmt.Appendf(nil, `{"id":%q,"budget":"team","state":"refunded"}`, w.listed("")[0].ID)
	for _, name := range []string{"agent", "admin"} {
		conn := w.plainNATS(name)
		w.must(conn.Publish(work.Settle.Subject(name), refund))
		w.must(conn.Publish("countersign.v1.inside.replanner.settle."+name, refund))
		w.must(conn.Flush())
	}
	finish <- true
	w.status(<-reply, http.StatusOK)
	w.counts("3 0 0")
}
