package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

// newMeteredWorld starts a server whose agent is under the budget team. Each output token costs a cent, and
// a call uses 300 of them, unless its task is named cut, which makes its response break off.
func newMeteredWorld(t *testing.T) *world {
	t.Helper()
	standin := httptest.NewServer(provider.Handler("", func(call provider.Call) provider.Reply {
		return provider.Reply{Text: "Done.", Output: 300, Pause: func() bool { return !strings.Contains(string(call.Body), "cut") }}
	}))
	t.Cleanup(standin.Close)
	w := newWorld(t, "--config", rig.File(t, "config.yaml", fmt.Sprintf("providers: {anthropic: {api: anthropic, url: %q}}", standin.URL)))
	w.feed("admin", "{currency: USD, candidates: [{id: large, prices: {input_token: {amount: 0}, output_token: {amount: 0.01}}}]}",
		"catalogue", "set", "models", "-").exits(0)
	w.run("admin", strings.Fields("budget set team --catalogue models --currency USD --amount 5 --total 200/month")...).exits(0)
	w.run("admin", strings.Fields("principal update agent --budget team")...).exits(0)
	return w
}

// callModel makes a metered call whose deposit is 4 USD, and returns its status.
func (w *world) callModel(task string) int {
	body := fmt.Sprintf(`{"model": "large", "max_tokens": 400, "stream": true, "messages": [{"role": "user", "content": %q}]}`, task)
	request, _ := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.HTTP+"/models/anthropic/v1/messages", strings.NewReader(body))
	request.Header = http.Header{"X-Api-Key": {w.Token("agent")}, contracts.TaskHeader: {task}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // The call that is cut fails here.
	return response.StatusCode
}

// awaitSpend waits until the budget team has no call in flight, and has spent the given amount.
func (w *world) awaitSpend(spent contracts.Decimal) {
	w.t.Helper()
	rig.Eventually(w.t, "the calls are counted", func() bool {
		s := rig.Got(w.admin.Spend(w.t.Context(), contracts.SpendInput{Name: "team"}))(w.t)
		return s.Spent == spent && s.InFlight == "0"
	})
}

// pendingTopUp waits for the one request that is pending.
func (w *world) pendingTopUp() (r contracts.Request) {
	w.t.Helper()
	rig.Eventually(w.t, "a top-up is asked for", func() bool {
		for _, r = range w.requests() {
			if r.State == contracts.StatePending {
				return true
			}
		}
		return false
	})
	return r
}

func TestAnApproverEditsATopUpAndTheCallGoesOn(t *testing.T) {
	w := newMeteredWorld(t)
	equal(t, "the first call", w.callModel("report"), http.StatusOK)
	w.awaitSpend("3")
	status := make(chan int)
	go func() { status <- w.callModel("report") }()
	id := w.pendingTopUp().ID

	w.run("admin", "list").exits(0).prints("3 of 5 USD spent. The next call may cost 4. Allow 5 more?")
	hasRows(t, w.run("admin", "show", id).exits(0).Stdout, "Task report", "Named by agent, in its own words", "Raises the cap of this task",
		"Spent 3 USD", "Next call at most 4 USD", "Needed 2 USD more, for that call to fit", "Top-up 5 USD")
	w.run("admin", "budget", "show", "team").exits(0).prints("request " + id + " asks for a top-up")
	w.run("admin", "approve", id, "--top-up", "2,5").exits(2).says("a comma")
	w.feed("admin", "y\n", "approve", id, "--top-up", "0").exits(1).says("more than 0")
	w.run("admin", "approve", w.open(contracts.OpenInput{}).ID, "--top-up", "1").exits(1).says("is not one")
	w.feed("admin", "y\n", "approve", id, "--top-up", "2.50").exits(0).prints("allow 2.5 USD more instead", "is approved").says("Allow 2.5 more?")
	equal(t, "the second call", <-status, http.StatusOK)

	w.awaitSpend("6")
	hasRows(t, w.run("host", "budget", "show", "team").exits(0).Stdout,
		"Spent 6 USD", "Remaining 194 of 200 USD", "6 0 0 2 7.5 agent report", "6 0 0 2 agent", "6 0 0 2 large")
	hasRows(t, w.run("host", "budget", "show", "team", "--period", "2020-01").exits(0).Stdout, "Period 2020-01", "Spent 0 USD")
	shown := w.run("host", "budget", "show", "team", "--json").exits(0).Stdout
	equal(t, "the amount", decode[contracts.Budget](t, shown).Amount, "5")
	equal(t, "the spending", decode[struct{ Spend contracts.Spend }](t, shown).Spend.Spent, "6")
	w.feed("admin", shown, "budget", "set", "team", "-").exits(0).prints("Revision      1,")
}

func TestAnUnknownCallIsListedAndReconciled(t *testing.T) {
	w := newMeteredWorld(t)
	w.callModel("cut")
	w.awaitSpend("0")
	hasRows(t, w.run("admin", "budget", "show", "team").exits(0).Stdout, "Unknown 4 USD", "Remaining 196 of 200 USD")
	id := w.run("admin", "budget", "calls", "team", "--state", "unknown").exits(0).column(0)[0]
	w.run("admin", "budget", "reconcile", "team", id, "--evidence", "the report").exits(2).says("cost")
	w.run("admin", "budget", "reconcile", "team", id, "--cost", "0.1234", "--evidence", "the report").exits(0).prints("0.1234 USD, in place of its deposit of 4")
	same(t, "states", w.run("admin", "budget", "calls", "team").exits(0).column(1), "reconciled")
	hasRows(t, w.run("admin", "budget", "show", "team").exits(0).Stdout, "Spent 0.13 USD", "Unknown 0 USD", "Remaining 199.87 of 200 USD")
}

func TestARestoreNamesTheBudgetsOnHold(t *testing.T) {
	w := newMeteredWorld(t)
	w.Signal(os.Interrupt)
	w.Wait()
	file := filepath.Join(t.TempDir(), "backup")
	run(t, bare(t, "backup", "--data", w.Data, "--out", file)).exits(0)
	if err := os.RemoveAll(w.Data); err != nil {
		t.Fatal(err)
	}
	restored := run(t, bare(t, "restore", file, "--data", w.Data)).exits(0).prints("lineages    1, including 1 budget", "budget team")
	id := idForm.FindString(restored.Stdout)
	w.Start()
	w.run("admin", "budget", "show", "team").exits(0).prints("held confirm lineages " + id)
	w.run("admin", "held", "confirm", "lineages", id).exits(0).prints("budget team")
	w.run("admin", "held", "list", "lineages").exits(0).says("No holds")
}

func TestADispatchPastTheTotalSaysWhetherToTryAgain(t *testing.T) {
	w := newPlanWorld(t)
	w.run("admin", "budget", "set", "demo", "--total", "1/month").exits(0)
	start := func(task, cost string) string {
		plans := "proposals:" + proposal("p", "small", cost)
		return strings.TrimSpace(w.feed("host", plans, "plan", "start", "-", "--budget", "demo", "--task", task).exits(0).Stdout)
	}
	first, second := start("first", "8"), start("second", "9")
	refused := w.run("host", "plan", "dispatch", first).exits(7)
	id := w.pendingTopUp().ID
	refused.says("over_budget", "--as OPERATOR "+id)
	w.run("admin", "show", id).exits(0).prints("which all tasks share")
	w.approve(id)
	rig.Eventually(t, "the node is dispatched", func() bool { return w.run("host", "plan", "dispatch", first).Status == 0 })

	w.run("host", "plan", "dispatch", second).exits(7)
	w.decide(w.pendingTopUp().ID, contracts.DecideInput{Verdict: contracts.Reject})
	rig.Eventually(t, "the refusal is final", func() bool { return w.run("host", "plan", "dispatch", second).Status == 3 })
}

func TestTheManualsCatalogueLoadsAsWritten(t *testing.T) {
	w := newWorld(t)
	manual := rig.Got(os.ReadFile("../../../docs/models.md"))(t)
	file := regexp.MustCompile("(?s)```yaml\n(currency: .*?)```").FindSubmatch(manual)[1]
	w.feed("admin", string(file), "catalogue", "set", "models", "-").exits(0)
	hasRows(t, w.run("agent", "catalogue", "show", "models", "large").exits(0).Stdout, "Price 10 USD for 1000000 cache_write_1h_token",
		"Multiplier 1.1 in the mode us", "Max output 128000", "200000 - 10/1M 37.5/1M - -")
	shown := w.run("agent", "catalogue", "show", "models", "--json").exits(0).Stdout
	w.feed("admin", shown, "catalogue", "set", "models", "-").exits(0).prints("at revision 1")
	w.feed("admin", strings.Replace(string(file), "1.1", "1,1", 1), "catalogue", "set", "models", "-").exits(1).says("multipliers.us", "a comma")

	usage := "input_token=0,output_token=0,cache_write_token=1_000_000,cache_write_1h_token=100_000"
	w.run("admin", "budget", "set", "b", "--catalogue", "models", "--candidate", "large", "--usage", usage).exits(0).
		prints("7.25 USD", "cache_write_token=1000000,cache_write_1h_token=100000")
}
