//go:build browser

package inbox

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestTheChoiceInTheQueueSurvivesSearchesAndNeverGrowsByItself(t *testing.T) {
	o := newOffice(t)
	apples, pears := o.ask(contracts.OpenInput{Title: "Apples?"}), o.ask(contracts.OpenInput{Title: "Pears?"})
	o.open("/?q=apples")
	o.click("#chosen-requests label", "Choose all")
	late := o.ask(contracts.OpenInput{Title: "More apples?"})
	o.sees(".row", "More apples?")
	o.sees("#review-chosen", "Review 1 chosen")
	o.open("/requests/" + pears.ID + "?q=pears")
	o.keys("x")
	o.press("Review 2 chosen")
	o.sees(".reviewed", "Apples?", "Pears?")
	o.lacks("#request-" + late.ID)

	o.eval(countForms)
	o.eval("document.querySelector('[name=include]').focus()")
	o.keys(kb.Enter)
	o.press("Reject all 2")
	o.same(o.eval("sent"), 0) // Enter approves nothing, and a rejection needs a reason.
	o.fill("#comment", "Out of season")
	o.press("Reject all 2")
	o.sees(".results", "You rejected it.")
	for _, r := range []*contracts.Request{apples, pears} {
		now := o.request(r.ID)
		o.same([]any{now.State, now.Decision.Comment}, "[rejected Out of season]")
	}
	o.same(o.request(late.ID).State, "pending")
	o.press("Back to the queue")
	o.until("document.querySelector('#search')?.value === 'pears' && document.querySelector('[data-chosen]').textContent === '0'")
}

func TestAReviewLeavesOutAndNamesWhatChangedWhileItWasRead(t *testing.T) {
	o := newOffice(t)
	o.server.Add("maria", contracts.Operator)
	long := json.RawMessage(`"` + strings.Repeat("word ", 2000) + `the end"`)
	plain := o.ask(contracts.OpenInput{Title: written("title"), Content: long})
	pair := o.ask(contracts.OpenInput{Title: "Needs two?", Quorum: 2})
	edited := o.ask(contracts.OpenInput{Title: "Pay?", Content: json.RawMessage(`{"amount": 10}`), Editable: true, Quorum: 2})
	dropped := o.ask(contracts.OpenInput{Title: "Not now?"})
	barred := o.ask(contracts.OpenInput{Title: "For finance?", Role: "finance"})
	message := o.file("customer", "Hello")
	o.sees(".row", "customer")
	o.click("#chosen-requests label", "Choose all")
	o.press("Review 6 chosen")
	o.sees(".reviewed", "the end", "Hello", "role finance")
	o.showsAsText("title")
	o.click("#request-"+dropped.ID+" label", "Include")
	o.sees("#approve", "Approve all 4")

	edit := contracts.DecideInput{ID: edited.ID, Digest: edited.Digest, Verdict: contracts.Approve, EditedContent: json.RawMessage(`{"amount": 9900}`)}
	rig.Got(o.as("maria").Decide(t.Context(), edit))(t)
	o.sees("#review .note", "Pay? It was edited or replaced")
	o.sees("#approve", "Approve all 3")
	o.do(chromedp.Reload())
	o.sees("#approve", "Approve all 3")
	o.same(o.eval("document.body.innerText.includes('9900')"), false)

	o.press("Approve all 3")
	for range 2 {
		o.sees(".results", "You approved it.", "it waits for others: 1 of 2 approvals", "sent")
		o.sees(".refused", "It was edited or replaced", "not among those that you included", "You may not decide it")
		o.do(chromedp.Reload())
	}
	votes := func(r *contracts.Request) int { return len(o.request(r.ID).Votes) }
	o.same([]any{votes(plain), votes(pair), votes(edited), votes(dropped), votes(barred), o.settled(message.ID).State}, "[1 1 1 0 0 sent]")
}

func TestAReviewSaysThatItDoesNotApproveAnUnfinishedEdit(t *testing.T) {
	o := newOffice(t)
	f := o.file("customer", "We refund 9000 EUR.")
	o.show(f.ApprovalID)
	o.press("Edit")
	o.fill("#text", "We refund 90 EUR.")
	o.open("/review?id=" + f.ApprovalID)
	o.sees(".reviewed .kept", "You have an unfinished edit", "We refund 90 EUR.")
}
