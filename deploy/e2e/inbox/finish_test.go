//go:build browser && axe

package inbox

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

// notPages are the GET routes of the inbox that answer with something other than a page.
var notPages = []string{
	"/static/{file}", "/static/{version}/{file}", "/news", "/live", "/history/decisions.csv", "/requests/{id}/attachments/{index}",
}

// audit checks pages, and notes which routes they came from.
type audit struct {
	metered
	scripts   string
	routes    *http.ServeMux
	unvisited map[string]bool
}

// newAudit reads the routes from the inbox's source, so that a new page cannot be forgotten.
func newAudit(o metered) *audit {
	a := &audit{metered: o, routes: http.NewServeMux(), unvisited: map[string]bool{}}
	for _, file := range []string{"axe/node_modules/axe-core/axe.min.js", "axe/finish.js"} {
		a.scripts += string(rig.Got(os.ReadFile(file))(o)) + "\n"
	}
	source := string(rig.Got(os.ReadFile("../../../services/gateway/internal/inbox/inbox.go"))(o))
	for _, route := range regexp.MustCompile(`"GET (/[^"]*)"`).FindAllStringSubmatch(source, -1) {
		a.routes.Handle(route[1], http.NotFoundHandler())
		a.unvisited[route[1]] = true
	}
	for _, route := range notPages {
		o.same([]any{route, a.unvisited[route]}, []any{route, true})
		delete(a.unvisited, route)
	}
	return a
}

// visit opens each path, and checks the page that it leads to.
func (a *audit) visit(paths ...string) {
	a.Helper()
	for _, path := range paths {
		_, route := a.routes.Handler(httptest.NewRequestWithContext(a.Context(), http.MethodGet, path, nil))
		delete(a.unvisited, route)
		a.open(path)
		a.lacks(".page-problem")
		a.check()
	}
}

// check checks the current page with all its folds open: on a desk in light colours, and on a phone in dark ones.
func (a *audit) check() {
	a.Helper()
	a.until(atRest)
	rig.Got(chromedp.Run(a.ctx, chromedp.Evaluate[bool]("{"+a.scripts+"} true")))(a)
	a.eval("document.querySelectorAll('details').forEach(fold => fold.open = true)")
	a.display(390, "dark")
	a.expectNone("violations", "smallTargets", "sidewaysScrolling", "brokenAmounts")
	a.display(320, "dark")
	a.expectNone("smallTargets", "sidewaysScrolling", "brokenAmounts")
	a.display(1280, "light")
	a.expectNone("violations", "sidewaysScrolling", "apiWords")
}

func (a *audit) display(width int64, scheme string) {
	a.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	rig.Got(chromedp.Call(a.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))(a)
	a.do(chromedp.EmulateViewport(width, 900))
	// A button is faint while it ignores clicks.
	a.until("innerWidth === %d && %s", width, atRest)
}

// expectNone runs checks from finish.js, and reports each fault that they find.
func (a *audit) expectNone(checks ...string) {
	a.Helper()
	for _, check := range checks {
		a.eval("window.found = undefined, Promise.resolve().then(finish.%s).catch(e => [String(e)]).then(all => window.found = all)", check)
		a.until("window.found")
		var faults []string
		rig.Must(a, json.Unmarshal([]byte(a.eval("JSON.stringify([...new Set(found)])")), &faults))
		for _, fault := range faults {
			a.Errorf("%s: %s", a.eval("`${document.body.className} at ${innerWidth} px`"), fault)
		}
	}
}

func TestEveryPageIsAccessibleAndFitsAPhone(t *testing.T) {
	o := newMetered(t, contracts.PutBudgetInput{Amount: "1234567.89", Total: monthly("98765432.10")})
	a := newAudit(o)
	a.visit(o.fillBudget()...)
	a.visit(o.fillMessages()...)
	a.visit(o.fillRequests()...)
	a.visit("/", "/?q=nothing", "/attention", "/attention?list=unsent", "/history", "/overview", "/runs", "/owners/agent", "/grants", "/people")

	// These pages are answers to forms, or have no route.
	a.press("Make a sign-in link")
	a.sees("main", "Copy")
	a.check()
	a.open("/?q=refund")
	a.click(".row", "Refund 400")
	a.press("Edit")
	a.fill("#text", refundOf(300))
	a.press("Check the changes")
	a.sees("h2", "Your changes")
	a.check()
	a.open("/requests/nothing")
	a.sees(".page-problem", "Back")
	a.check()
	link := o.link("admin")
	a.press("Sign out")
	a.sees("h1", "Sign in")
	a.visit("/login", link[len(o.base):])

	if len(a.unvisited) > 0 {
		t.Errorf("visit these routes too, or add them to notPages: %v", slices.Sorted(maps.Keys(a.unvisited)))
	}
}

// fillBudget spends large amounts, and returns the pages that show them.
func (o metered) fillBudget() (paths []string) {
	o.call("quarterly-report", "hello", 2, http.StatusOK)
	o.call("quarterly-report", "cut", 987654, http.StatusOK)
	topUp := o.call("quarterly-report", "hello", 876543, http.StatusPaymentRequired)

	try := client.Try{Candidate: "m", Usage: contracts.Tokens(0, 765432), Success: "0.75"}
	start := func(task string, tries ...client.Try) *contracts.Lineage {
		in := contracts.StartInput{Budget: "team", TaskFingerprint: task, Proposals: []contracts.Proposal{client.InOrder("p", tries...)}}
		return rig.Got(o.host.StartLineage(o.Context(), in))(o)
	}
	over, blocked := start("market-study", try, try), start("translation", try)
	permit := rig.Got(o.host.Permit(o.Context(), blocked.ID))(o)
	rig.Got(o.host.Dispatch(o.Context(), contracts.DispatchInput{ID: blocked.ID, Permit: permit.ID, Key: "k"}))(o)
	rig.Got(o.host.CancelLineage(o.Context(), contracts.CancelLineageInput{ID: blocked.ID, Reason: "Its host died"}))(o)
	return []string{
		"/budgets", "/budgets/team", "/requests/" + topUp, "/requests/" + over.Authority.ApprovalID, "/lineages/" + over.ID, "/lineages/" + blocked.ID,
	}
}

// fillMessages leaves messages in each state, and returns their pages.
func (o metered) fillMessages() (paths []string) {
	const text = "Hello,\n\nWe will refund 1,234.56 EUR today, to the card that you paid with."
	sent := o.attempt(o.file("orders@example.com", text))
	unknown := o.unknownDelivery("accounts@example.org", text)
	o.unknownDelivery("billing@example.org", text)
	o.hook.Behave(standin.Refuse)
	failed := o.attempt(o.file("sales@example.com", text))
	o.attempt(o.file("help@example.com", text))
	o.attempt(o.file("press@example.com", text))
	o.file("legal@example.com", "Hello")
	waiting := rig.Got(o.agent.File(o.Context(), contracts.FileInput{
		Counterparty: "legal@example.com", Destination: contracts.Destination{Platform: "hook", Channel: "legal@example.com"}, Subject: "Your invoice",
		Text: "See [your order](https://example.com/1042).", Format: contracts.FormatMarkdown, SendBy: time.Now().Add(time.Hour),
		Attachments: &[]contracts.AttachmentInput{{Name: "invoice.txt", Data: []byte("84 EUR")}},
	}))(o)
	for _, id := range []string{sent.ID, unknown, failed.ID, waiting.ID} {
		paths = append(paths, "/obligations/"+id)
	}
	return append(paths, "/obligations?id="+sent.ID+"&id="+failed.ID+".repeats")
}

// fillRequests opens requests of each kind, decides some, and returns their pages.
func (o metered) fillRequests() (paths []string) {
	run := rig.Got(o.agent.StartRun(o.Context(), contracts.StartRunInput{}))(o)
	payment := o.ask(contracts.OpenInput{
		Title: "Pay 1,234,567.89 EUR to the supplier?", Priority: "P0", Editable: true, Quorum: 2, RunID: run.ID,
		Content: json.RawMessage(`{"amount": 1234567.89, "regions": ["eu-west", "us-east"], "note": "a\u202eb"}`),
	})
	rejected := o.ask(contracts.OpenInput{Title: "Restart the database?", Callback: "billing"})
	o.vote(o.admin, rejected.ID, contracts.Reject, "Not during the sale", "")
	o.server.Add("maria", contracts.Operator, "support", "finance")
	o.vote(o.as("maria"), payment.ID, contracts.Approve, "The invoice says less", `{"amount": 1234000.5}`)
	o.ask(contracts.OpenInput{Title: "Sign the contract?", Role: "legal"})

	const toolRules = "rules:\n  - {ask: Bash, shell: {command: git push}, grantable: 2h}\n  - {ask: Edit}\n"
	o.putRules(strings.Replace(shopRules, "rules:\n", toolRules, 1))
	o.bind("shop")
	o.giveRoles("admin", "support")
	const push = `{"command": "git push origin main"}`
	refund, granted, call := o.refund(400), o.callTool("Bash", push), o.callTool("Bash", `{"command": "git push origin next"}`)
	edit := o.callTool("Edit", `{"file": "prices.go", "old_string": "const fee = 1", "new_string": "const fee = 2"}`)
	grant := contracts.GrantTerms{DurationMS: time.Hour.Milliseconds()}
	rig.Got(o.admin.Decide(o.Context(), contracts.DecideInput{ID: granted.ID, Digest: granted.Digest, Verdict: contracts.Approve, Grant: grant}))(o)

	erased := o.callTool("Edit", `{"file": "customers.csv"}`)
	o.vote(o.admin, erased.ID, contracts.Reject, "That is Ann's address", "")
	rig.Got(o.admin.Erase(o.Context(), contracts.EraseInput{ID: erased.ID}))(o)

	for _, r := range []*contracts.Request{erased, payment, rejected, refund, granted, call, edit} {
		paths = append(paths, "/requests/"+r.ID)
	}
	return append(paths, "/runs/"+run.ID, "/requests/"+payment.ID+"/cancel", "/requests/"+refund.ID+"/edit?digest="+refund.Digest,
		"/review?id="+payment.ID+"&id="+rejected.ID+"&id="+refund.ID+"&id="+call.ID, "/review/results?id="+granted.ID+"&id="+call.ID+".warned")
}
