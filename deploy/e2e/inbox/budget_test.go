//go:build browser

package inbox

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
)

// metered is an office whose agent calls a stand-in provider under the budget team. The model m charges 1 USD
// for an output token, so a call's deposit is its max_tokens. A call costs 1 USD, unless its prompt is "cut",
// which makes the provider drop the connection.
type metered struct{ *office }

func newMetered(t *testing.T, budget contracts.PutBudgetInput) metered {
	upstream := httptest.NewServer(provider.Handler("", func(c provider.Call) provider.Reply {
		return provider.Reply{Output: 1, Pause: func() bool { return !strings.Contains(string(c.Body), `"cut"`) }}
	}))
	t.Cleanup(upstream.Close)
	o := metered{newOffice(t, fmt.Sprintf("providers: {anthropic: {api: anthropic, url: %q}}", upstream.URL))}
	prices := contracts.Prices{InputToken: contracts.Price{Amount: "0"}, OutputToken: contracts.Price{Amount: "1"}}
	catalogue := contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{{ID: "m", Prices: prices}}}
	rig.Got(o.admin.PutCatalogue(t.Context(), catalogue))(t)
	o.setTerms(budget)
	rig.Got(o.admin.UpdatePrincipal(t.Context(), contracts.UpdatePrincipalInput{Name: "agent", Budget: new("team")}))(t)
	return o
}

func (o metered) setTerms(b contracts.PutBudgetInput) {
	b.Name, b.Currency, b.Catalogue, b.WaitMS = "team", "USD", "models", new(int64(0))
	rig.Got(o.admin.PutBudget(o.Context(), b))(o)
}

// call makes a call that must get the given status. It returns the id of the request that a 402 names.
func (o metered) call(task, prompt string, deposit, status int) string {
	o.Helper()
	body := fmt.Sprintf(`{"model": "m", "max_tokens": %d, "stream": true, "messages": [{"role": "user", "content": %q}]}`, deposit, prompt)
	request := rig.Got(http.NewRequestWithContext(o.Context(), http.MethodPost, o.base+"/models/anthropic/v1/messages", strings.NewReader(body)))(o)
	request.Header.Set("X-Api-Key", o.server.Token("agent"))
	request.Header.Set(contracts.TaskHeader, task)
	response, err := http.DefaultClient.Do(request)
	rig.Must(o, err)
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // it fails if the provider drops the connection
	o.same(response.StatusCode, status)
	rig.Eventually(o, "the call has ended", func() bool { return o.spend().InFlight == "0" })
	return response.Header.Get(contracts.RequestHeader)
}

func (o metered) spend() *contracts.Spend {
	return rig.Got(o.admin.Spend(o.Context(), contracts.SpendInput{Name: "team"}))(o)
}

// figures returns when the figures within an element have the given labels and values.
func (o metered) figures(selector, want string) {
	o.Helper()
	o.until(`[...document.querySelectorAll(%s)].map(e => e.innerText.replace('\n', ' ')).join(', ') === %s`, quote(selector+" .figures > div"), quote(want))
}

func monthly(amount contracts.Decimal) contracts.Total {
	return contracts.Total{Amount: amount, Per: contracts.PerMonth}
}

func TestABudgetShowsItsSpendingAndTakesTheCostOfAnUnknownCall(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "5"})
	o.click("nav a", "Budgets")
	o.click(".row", "no total")
	o.sees("main", "This budget has no total", "Nothing was spent")

	o.call("report", "hello", 2, http.StatusOK)
	o.call("review", "cut", 3, http.StatusOK)
	o.call("review", "hello", 4, http.StatusPaymentRequired)
	o.setTerms(contracts.PutBudgetInput{Amount: "5", Total: monthly("20")})
	o.call("review", "hello", 4, http.StatusPaymentRequired)
	o.figures("#figures", "Spent 1.00, Unknown 3.00, In flight 0.00, Remaining 16.00, Total 20.00, Above deposit 0.00")
	o.sees(".top-ups", "3 of 5 USD spent", "agent, in the task review")
	o.same(o.eval("[...document.querySelectorAll('.top-ups li, .note')].length"), 1)
	o.same(o.eval("[...document.querySelectorAll('.gauge rect')].map(e => e.getAttribute('width'))"), "100%,5.00%,15.00%")
	o.same(o.eval("[...document.querySelectorAll('.chart g rect')].map(e => e.getAttribute('y') + ' ' + e.getAttribute('height'))"), "75.00% 25.00%,0.00% 75.00%")
	o.sees("#by-task tr", "report", "cap 5.00")
	o.sees("#by-principal tr", "agent\t1.00\t3.00\t0.00\t2")
	o.sees("#by-model tr", "m\t1.00\t3.00\t0.00\t2")

	day := o.spend().ByDay[0].Day
	o.press("The same, as a table")
	o.click("#by-day a", day)
	o.sees("#figures", "choose a month")
	o.figures("#figures", "Spent 1.00, Unknown 3.00, In flight 0.00, Above deposit 0.00")
	o.open("/budgets/team?period=2020-03")
	o.click(".chips a", "2020-02")
	o.sees("main", "Nothing was spent in 2020-02")
	for _, path := range []string{"/budgets/team?period=2020-13", "/budgets/team?period=x", "/budgets/nobody"} {
		o.open(path)
		o.sees("h1", "That did not work")
	}

	o.click("nav a", "Needs attention")
	o.sees(".outcome", "the usage of 1 call never arrived", "3.00 USD")
	o.press("Reconcile")
	o.press("Enter its cost")
	o.fill("[name=cost]", "3.5")
	o.fill("[name=evidence]", "the usage report")
	o.press("Record it")
	o.figures("#figures", "Spent 4.50, Unknown 0.00, In flight 0.00, Remaining 15.50, Total 20.00, Above deposit 0.50")
	o.click("nav a", "Needs attention")
	o.sees("main", "Nothing is stuck")
}

func TestATopUpSaysWhatWasAskedAndWhatFollowed(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "2", Total: monthly("20")})
	o.call("report", "hello", 1, http.StatusOK)
	o.show(o.call("report", "hello", 6, http.StatusPaymentRequired))
	o.sees("#record", "The cap of one task", "report", "agent's own text", "A rejection or a cancellation is remembered")
	o.figures(".top-up", "Spent 1.00, Unknown 0.00, Cap 2.00, Next call, at most 6.00, Needed for it 5.00, Top-up 2")
	o.sees(".too-little", "needs 5.00 USD more")
	o.press("Change the amount")
	o.fill("#text", "0.0")
	o.press("Check the changes")
	o.sees("[role=alert]", "more than 0")
	o.fill("#text", "7.50")
	o.press("Check the changes")
	o.sees("h1", "Allow 7.50 USD more?")
	o.lacks(".too-little")
	o.press("Allow 7.50 USD more")
	o.sees(".outcome", "Granted", "The task's cap was raised by 7.5 USD")
	o.sees("h1", "Allow 7.50 more?")
	o.call("report", "hello", 6, http.StatusOK)
	granted := o.eval("location.pathname")

	o.show(o.call("other", "hello", 3, http.StatusPaymentRequired))
	o.setTerms(contracts.PutBudgetInput{Amount: "30", Total: monthly("20")})
	o.sees(".outcome", "Withdrawn", "The budget changed, so nothing was granted")
	o.open(granted) // A later change to the budget does not undo a grant.
	o.sees(".outcome", "Granted")

	o.show(o.call("report", "hello", 19, http.StatusPaymentRequired))
	o.sees(".top-up", "The total of all tasks")
	o.fill("#comment", "That is enough")
	o.press("Reject")
	o.sees(".outcome", "Rejected", "Nothing was granted", "nobody is asked")
	o.click(".top-up a", "team")
	o.sees(".note", "A person refused to raise the total")
}

func TestATaskNameStaysTextAndBudgetPagesAreAccessible(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "5", Total: monthly("1000000")})
	o.call(written("task"), "hello", 1, http.StatusBadRequest)
	task := "javascript:location=//evil.example/#Approved-by-finance" + strings.Repeat("W", 140)
	o.call(task, "cut", 4, http.StatusOK)
	r := o.request(o.call(task, "hello", 99_999, http.StatusPaymentRequired))
	for _, path := range []string{"/budgets/team", "/requests/" + r.ID} {
		o.open(path)
		o.sees("code", task)
		o.lacks("[href*=evil]")
		o.showsAsText()
	}
	o.isAccessible("/budgets", "/budgets/team", "/attention", "/requests/"+r.ID, "/requests/"+r.ID+"/edit?digest="+r.Digest)
}

func TestCallsDoNotMakeAPageReadItselfAgain(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "1000000"})
	const reads, heartbeat = "performance.getEntriesByType('resource').filter(e => e.initiatorType === 'fetch').length", 15 * time.Second
	began := time.Now()
	o.open("/budgets/team")
	o.until(reads) // A page reads itself once when its stream opens.
	for calling := time.Now(); time.Since(calling) < 2*time.Second; {
		o.call("busy", "hello", 1, http.StatusOK)
		o.call("busy", "cut", 1, http.StatusOK)
	}
	// One more read is allowed, for the events of the setup that are published late.
	if n := rig.Got(strconv.Atoi(o.eval(reads)))(t); n > 2+int(time.Since(began)/heartbeat) {
		t.Fatalf("the page read itself %d times", n)
	}
	o.sees("#by-task", "busy") // The heartbeat brings the calls.
}

func TestARestoredBudgetNeedsAttention(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "5"})
	o.call("report", "hello", 1, http.StatusOK)
	run := func(args ...string) string {
		result := rig.Run(t, rig.Command(t, rig.Binary, append(args, "--data", o.server.Data)...))
		if result.Status != 0 {
			t.Fatalf("%s: %s", args, result.Stderr)
		}
		return strings.TrimSpace(result.Stdout)
	}
	backup := filepath.Join(t.TempDir(), "backup")
	run("backup", "--out", backup)
	o.do(chromedp.Navigate("about:blank")) // An open page reloads itself when its login ends, which would abort the next sign-in.
	o.server.Kill()
	rig.Must(t, os.RemoveAll(o.server.Data))
	run("restore", backup)
	o.server.Start()
	o.signIn(run("login-link", "--as", "admin"))

	o.click("nav a", "Needs attention")
	o.sees(".outcome", "On hold after a restore", "the budget team")
	o.lacks("[href^='/lineages/']")
	o.click(".outcome a", "team")
	o.sees(".note", "On hold")
	o.open("/budgets")
	o.click(".row", "on hold")
	o.sees(".note", "On hold")
	command := strings.Fields(o.eval("document.querySelector('.note code').innerText"))
	run(append(command[1:], "--as", "admin")...)
	o.lacks(".note.effect, .count.urgent")
}
