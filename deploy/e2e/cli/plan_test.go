package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// newPlanWorld has the budget demo of 10 USD, and candidates that cost 1 a request.
func newPlanWorld(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.feed("admin", `
currency: USD
candidates:
  - {id: small, prices: {request: {amount: 1}}, tools: shell}
  - {id: large, prices: {request: {amount: 1}}}`, "catalogue", "set", "models", "-").exits(0)
	w.run("admin", "budget", "set", "demo", "--amount", "10", "--currency", "USD", "--catalogue", "models").exits(0)
	return w
}

// feed runs a command with text on its standard input.
func (w *world) feed(name, text string, args ...string) result {
	w.t.Helper()
	return run(w.t, withInput(w.As(name, args...), text))
}

// proposal returns an item of proposals, with one node. more is further fields of that node.
func proposal(id, candidate, cost string, more ...string) string {
	return fmt.Sprintf(`
  - id: %s
    root: call
    nodes:
      - id: call
        role: primary
        candidate: %s
        usage: {request: %s}
        outcomes: [{code: success, probability: 0.8}, {code: execution_failed, probability: "0.2"}]
        %s`, id, candidate, cost, strings.Join(more, "\n        "))
}

func costing(cost string, more ...string) string {
	return "proposals:" + proposal("costs-"+cost, "small", cost, more...)
}

// begin starts a lineage of the task under demo, and returns its id.
func (w *world) begin(task, plans string) string {
	w.t.Helper()
	return strings.TrimSpace(w.feed("host", plans, "plan", "start", "-", "--budget", "demo", "--task", task).exits(0).Stdout)
}

// failed returns a lineage whose first plan has reserved 6, and failed.
func (w *world) failed(task string) string {
	w.t.Helper()
	id := w.begin(task, costing("6"))
	w.run("host", "plan", "dispatch", id).exits(0).prints("Run node call. It reserved 6")
	w.run("host", "plan", "report", id, "execution_failed").exits(0).prints("6 of 10 USD reserved", "replan, or cancel")
	return id
}

func (w *world) lineage(id string) *contracts.Lineage {
	w.t.Helper()
	return rig.Got(w.admin.GetLineage(w.t.Context(), id))(w.t)
}

func TestARecoveryAsksForExactlyWhatItLacks(t *testing.T) {
	w := newPlanWorld(t)
	id := w.failed("report")
	const question = "6 of 10 USD reserved. The new plan needs 5, at worst 5. Allow up to 1 more?"
	plans := costing("5") + proposal("dearer", "large", "7") + proposal("absent", "tiny", "1")
	replanned := w.feed("host", plans, "plan", "replan", id, "-", "--justification", "It timed out\u202e").exits(0).printsOnly(id + "\n")
	challenge := w.lineage(id).Authority.ApprovalID
	replanned.says(question, "countersign approve --data "+w.Data+" --as admin "+challenge)
	w.run("host", "plan", "dispatch", id).exits(1).printsOnly("").says("is waiting for a person")

	asked := w.feed("admin", "y\n", "approve", challenge).exits(0).
		prints("Question      "+question, w.lineage(id).Head, "Host says     It timed out", "is approved")
	hasRows(t, asked.Stdout, "path_increment max(0, S + M - B) 1", "5 1 small call (primary)")
	if strings.Contains(asked.Stdout, "\u202e") {
		t.Error("the host's text can reorder the screen")
	}
	w.run("host", "plan", "show", id, "--wait").exits(0).says("The next node is call, on small, for 5 USD")
	d := decode[contracts.Dispatch](t, w.run("host", "plan", "dispatch", id, "--json").exits(0).Stdout)
	equal(t, "the dispatch", d, contracts.Dispatch{Node: "call", Reserved: "5", Committed: "11"})
	w.run("host", "plan", "report", id, "success", "--usage", "request=4", "--latency", "2.5s").exits(0).prints("11 of 10 USD", "completed")

	explained := w.run("admin", "plan", "explain", id).exits(0).prints("== Attempt 2 ==", "costs-5 has the lowest expected cost")
	hasRows(t, explained.Stdout,
		"call small 6 execution_failed - - -", "call small 5 success 4 2.5s request=4",
		"dearer 7 7 - expected", "absent candidate_missing the catalogue has no tiny",
		"committed S 0", "committed S 6", "maximum_total S + M 11", "challenge "+challenge+" approved admin")
	w.run("admin", "plan", "show", id, "--history").exits(0).prints("replanner.granted")
	same(t, "lineages", w.run("admin", "plan", "list", "--state", "completed").exits(0).column(4), "11/10")
	hasRows(t, w.run("admin", "plan", "calibration").exits(0).Stdout, "small - 1 0 1 no 2.5s request=4")
	w.feed("host", costing("1"), "plan", "replan", id, "-").exits(1).says("never reopens")
}

// hasRows checks that output has each row, whatever the widths of its columns.
func hasRows(t *testing.T, output string, rows ...string) {
	t.Helper()
	var squeezed strings.Builder
	for line := range strings.Lines(output) {
		fmt.Fprintf(&squeezed, "\n%s\n", strings.Join(strings.Fields(strings.TrimPrefix(line, "  | ")), " "))
	}
	for _, row := range rows {
		if !strings.Contains(squeezed.String(), "\n"+row+"\n") {
			t.Errorf("the row %q is not in\n%s", row, output)
		}
	}
}

func TestAWaitEndsWithTheAnswerToItsOwnPlan(t *testing.T) {
	w := newPlanWorld(t)
	for name, c := range map[string]struct {
		answer func(w *world, l *contracts.Lineage)
		status int
		says   string
	}{
		"approved": {func(w *world, l *contracts.Lineage) { w.approve(l.Authority.ApprovalID) }, 0, "Authorized."},
		"rejected": {func(w *world, l *contracts.Lineage) {
			w.decide(l.Authority.ApprovalID, contracts.DecideInput{Verdict: contracts.Reject})
		}, 3, "Not authorized (rejected)"},
		"cancelled": {func(w *world, l *contracts.Lineage) { w.run("admin", "plan", "cancel", l.ID).exits(0) }, 5, "is cancelled"},
		"replaced": {func(w *world, l *contracts.Lineage) {
			w.feed("host", costing("1")+"\nrequirements: {}", "plan", "replan", l.ID, "-", "--trigger", "scope_changed", "--task", "other").exits(0)
		}, 5, "Another plan has replaced it"},
	} {
		w.step(name, func(t *testing.T, w *world) {
			p := start(t, withInput(w.As("host", "plan", "start", "-", "--budget", "demo", "--task", name, "--wait"), costing("11")))
			p.Await("countersign approve")
			l := rig.Got(w.admin.ListLineages(t.Context(), contracts.ListLineagesInput{Limit: 1}))(t).Items[0]
			c.answer(w, &l)
			p.wait().exits(c.status).printsOnly(l.ID+"\n").says("Allow up to 1 more?", c.says)
		})
	}
	w.run("admin", "budget", "set", "demo", "--valid-until", "2020-01-01").exits(0)
	w.feed("host", costing("1"), "plan", "start", "-", "--budget", "demo", "--task", "late").exits(4).says("budget_expired")
}

func TestEachGateIsAnnouncedAndShown(t *testing.T) {
	w := newPlanWorld(t)
	w.run("admin", "policy", "set", "careful", "--approve-tool", "shell").exits(0)
	w.run("admin", "budget", "set", "demo", "--policy", "careful").exits(0)
	started := w.feed("host", costing("1", "tools: shell", "side_effects: [refund, email]"), "plan", "start", "-", "--budget", "demo", "--task", "t", "--json").exits(0)
	l := decode[contracts.Lineage](t, started.Stdout)
	tools, effects := l.Authority.Gates[0].ApprovalID, l.Authority.Gates[1].ApprovalID
	started.says("uses the tools shell", tools, "side effects email, refund", effects)
	w.run("admin", "show", effects).exits(0).prints("  To allow    email\n  To allow    refund\n")

	w.decide(tools, contracts.DecideInput{Verdict: contracts.Reject})
	w.run("host", "plan", "show", l.ID, "--wait").exits(3)
	w.feed("host", costing("2"), "plan", "replan", l.ID, "-").exits(0).says("Authorized.")
	equal(t, "the trigger", w.lineage(l.ID).Attempts[1].Trigger, contracts.TriggerAuthorityRefused)
}

func TestReplanFillsInWhatTheRecordShowsAndNoMore(t *testing.T) {
	w := newPlanWorld(t)
	id := w.failed("t")
	first := w.lineage(id).Head
	replan := func(plans string, args ...string) result {
		return w.feed("host", plans, append([]string{"plan", "replan", id, "-"}, args...)...)
	}
	replan("budget: other\n" + costing("1")).exits(1).says("standard input:1: budget: the lineage's value is demo")
	replan("proposals:"+proposal("p", "tiny", "1")).exits(3).printsOnly("").says("nothing changed", "candidate_missing")
	replan(costing("1"), "--key", "k").exits(1).says("needs --head")
	replan(costing("1"), "--head", "").exits(2).says("--head", "empty")
	for range 2 {
		replan(costing("1"), "--key", "k", "--head", first).exits(0)
	}
	replan(costing("2"), "--head", first).exits(1).says("stale")
	replan(costing("2")).exits(1).says("--trigger")
	equal(t, "attempts", len(w.lineage(id).Attempts), 2)

	w.run("admin", "budget", "set", "demo", "--amount", "20").exits(0)
	w.run("host", "plan", "dispatch", id).exits(1).says("the budget has changed", "stale_evidence")
	replan(costing("2"), "--trigger", "stale_evidence").exits(0).says("6 of 20 USD")
}

func TestADispatchIsRepeatedUnderItsKeyAlone(t *testing.T) {
	w := newPlanWorld(t)
	id := w.begin("t", costing("6"))
	w.run("host", "plan", "report", id, "success").exits(1).says("dispatched nothing")
	permit := strings.TrimSpace(w.run("host", "plan", "permit", id).exits(0).Stdout)
	w.run("host", "plan", "dispatch", id, "--help").exits(2)
	w.run("host", "plan", "dispatch", id, "--key", "k").exits(2).says("needs --permit")
	w.run("host", "plan", "dispatch", id, "--permit", "").exits(2).says("--permit is empty")
	w.run("host", "plan", "dispatch", id, "--permit", permit, "--key", "k").exits(0).prints("Run node call")
	w.run("host", "plan", "dispatch", id, "--permit", permit, "--key", "k").exits(0).prints("nothing more is reserved")
	w.run("host", "plan", "dispatch", id, "--permit", permit).exits(1).says("another key")
	w.run("host", "plan", "dispatch", id).exits(1).says("is dispatched")
	w.run("host", "plan", "report", id, "success", "--usage", "request=1,000").exits(2).says("none in a number")
	w.run("host", "plan", "report", id, "success", "--usage", "request=1,request=2").exits(2).says("twice")
	equal(t, "committed", w.lineage(id).Authority.Committed, "6")
}

func TestAnUnknownOutcomeHoldsItsTaskUntilItIsReconciled(t *testing.T) {
	w := newPlanWorld(t)
	id := w.begin("t", costing("6"))
	w.run("host", "plan", "dispatch", id).exits(0)
	w.run("host", "plan", "report", id, "outcome_unknown").exits(0).prints("blocked", "plan reconcile")
	w.feed("host", costing("1"), "plan", "start", "-", "--budget", "demo", "--task", "t").exits(1).says("must reconcile")
	same(t, "what waits", w.run("admin", "plan", "list", "--unreconciled").exits(0).column(0), id)

	w.run("admin", "plan", "reconcile", id, "success", "--evidence", "The provider's log", "--usage", "request=7").exits(0).prints("7 of 10 USD", "free for another")
	w.run("admin", "plan", "show", id).exits(0).prints("blocked (reconciled)", "The provider's log")
	equal(t, "committed", w.lineage(w.begin("t", costing("1"))).Authority.Committed, "7")
}

func TestPlanCompletions(t *testing.T) {
	w := newPlanWorld(t)
	ended := w.begin("t", costing("1"))
	w.run("host", "plan", "cancel", ended, "--reason", "not needed").exits(0)
	active := w.begin("t", costing("1"))
	offers := func(args ...string) []string {
		r := w.withToken(w.Token("host"), append([]string{"__complete"}, args...)...).exits(0)
		offered, _, _ := strings.Cut(r.Stdout, "\n:")
		return result{Result: rig.Result{Stdout: "heading\n" + offered}}.column(0)
	}
	same(t, "what can be dispatched", offers("plan", "dispatch", ""), active)
	same(t, "what can be explained", offers("plan", "explain", ""), active, ended)
	same(t, "outcomes", offers("plan", "reconcile", "--evidence", "log", active, ""), "success", "execution_failed", "validation_failed", "candidate_unavailable")
	same(t, "budgets", offers("plan", "start", "plans.yaml", "--budget", ""), "demo")
}
