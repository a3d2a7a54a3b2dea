//go:build browser

package inbox

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func (o *office) isAt(r *contracts.Request) {
	o.Helper()
	o.until("location.pathname === %q", "/requests/"+r.ID)
}

// keepsSearch checks that the search box has a text, and that the list has the given number of rows.
func (o *office) keepsSearch(text string, rows int) {
	o.Helper()
	o.until("document.querySelector('#search')?.value === %q && document.querySelectorAll('.queue .row').length === %d", text, rows)
}

func TestTheKeysGoOnFromWhereTheReaderWasAcrossPages(t *testing.T) {
	o := newOffice(t)
	var r []*contracts.Request
	for i := range 53 {
		r = append(r, o.ask(contracts.OpenInput{Title: fmt.Sprintf("Number %d?", i)}))
	}
	step := func(key string, to int) {
		t.Helper()
		o.keys(key)
		o.isAt(r[to])
		o.sees(".row[aria-current]", r[to].Title)
	}
	o.show(r[49].ID)
	step("j", 50)
	o.sees(".more", "51 to 53 of 53")
	step("k", 49)
	o.sees(".more", "1 to 50 of 53")
	o.press("Approve")
	o.sees(".outcome", "Approved")
	step("j", 50)
	o.press("Approve")
	o.sees(".outcome", "Approved")
	step("k", 48)

	o.open("/")
	o.click(".more a", "Next page")
	o.sees(".more", "51 to 51 of 51")
	step("k", 51)
}

func TestFiltersSurviveDecisionsAndEscape(t *testing.T) {
	o := newOffice(t)
	var r []*contracts.Request
	for range 5 {
		o.ask(contracts.OpenInput{Title: "Other?"})
		r = append(r, o.ask(contracts.OpenInput{Content: json.RawMessage(`"For M\u00fcller*"`), Editable: true}))
	}
	const search = "MÜLLER*"
	o.show(r[0].ID)
	o.keys("/")
	o.fill("#search:focus", search)
	o.keys(kb.Escape)
	o.lacks("#search:focus")
	o.keepsSearch(search, 5)

	o.press("Approve")
	o.sees(".outcome", "Approved")
	o.keepsSearch(search, 4)
	o.press("Next in the queue")
	o.isAt(r[1])
	o.fill("#comment", "No")
	o.press("Reject")
	o.sees(".outcome", "Rejected")
	o.keepsSearch(search, 3)

	o.keys("j")
	o.isAt(r[2])
	o.press("Edit")
	o.fill("textarea[name=text]", "For somebody else")
	o.click("form.card button.primary", "")
	o.click("#approve", "")
	o.sees(".outcome", "Approved")
	o.keepsSearch(search, 2)

	o.keys("j")
	o.isAt(r[3])
	o.fill("#search", "müller")
	o.click("#cancel", "")
	o.fill("#reason", "Not needed")
	o.click("#confirm-cancel", "")
	o.sees(".outcome", "Cancelled")
	o.keepsSearch("müller", 1)
}

func TestAForgottenRunIsFoundAndEndedWithAReason(t *testing.T) {
	o := newOffice(t)
	run := rig.Got(o.agent.StartRun(o.Context(), contracts.StartRunInput{Session: "<b>nightly</b>", Present: contracts.PresentAll}))(o)
	approved := o.ask(contracts.OpenInput{Title: "First?", RunID: run.ID, Branch: "a"})
	o.ask(contracts.OpenInput{Title: "Second?", RunID: run.ID, Branch: "b"})
	rig.Got(o.admin.Decide(o.Context(), contracts.DecideInput{ID: approved.ID, Digest: approved.Digest, Verdict: contracts.Approve}))(o)

	o.click(".top a", "Runs")
	o.sees(".row", "agent", "<b>nightly</b>", "waiting for a person", "2 open requests")
	o.show(approved.ID)
	o.click(".ids a", run.ID)
	o.sees("h1", "Held by agent")
	o.press("End this run")
	o.sees("#end-run", "1 undecided request will be cancelled", "1 approval that it has not collected will be voided")
	o.fill("[name=reason]", "Forgotten")
	o.press("End the run")
	o.sees(".outcome", "ended as cancelled", "Forgotten")
	o.sees(".row .state", "voided", "cancelled")
	o.click(".top a", "Runs")
	o.sees("main", "There is no open run.")
	o.open("/runs?all=1&holder=Agent")
	o.sees(".row", "cancelled")
	o.open("/runs?holder=two+names")
	o.sees("main", "Held by: write one name")

	o.click(".top a", "Overview")
	o.sees("#decided", "1 cancelled or withdrawn")
	o.click("#deciders a", "admin")
	o.sees(".row", "First?")
}

func TestHistoryPutsTheLatestDecisionFirstWithItsSignersAndReason(t *testing.T) {
	o := newOffice(t)
	dana := rig.Got(o.admin.AddPrincipal(o.Context(), contracts.AddPrincipalInput{Name: "dana", Kind: contracts.Operator}))(o)
	asDana := rig.Got(client.Connect(o.Context(), o.server.HTTP, dana.Token))(o)
	t.Cleanup(asDana.Close)
	decide := func(by *client.Client, r *contracts.Request, verdict contracts.Verdict, comment string) {
		rig.Got(by.Decide(o.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: verdict, Comment: comment}))(o)
	}
	old, pair := o.ask(contracts.OpenInput{Title: "Asked first?"}), o.ask(contracts.OpenInput{Title: "Needs two?", Quorum: 2})
	decide(asDana, pair, contracts.Approve, "Checked")
	decide(o.admin, pair, contracts.Approve, "")
	o.open("/history")
	decide(o.admin, old, contracts.Reject, "<b>Too dear</b>")
	o.sees(".rows > :first-child", "Asked first?", "admin rejected", "<b>Too dear</b>")
	o.sees(".rows > :last-child", "Needs two?", "dana approved", "Checked", "admin approved")

	shows := func(title string) {
		t.Helper()
		o.click(".sift button", "Show")
		o.until("[...document.querySelectorAll('.row .title')].map(e => e.innerText).join() === %q", title)
	}
	o.fill("[name=by]", "Dana")
	shows("Needs two?")
	o.press("Clear")
	o.sees(".row", "Asked first?")
	o.fill("#search", "DEAR")
	shows("Asked first?")
}
