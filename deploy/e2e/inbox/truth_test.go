//go:build browser

package inbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

// vote decides the current content of a request. If edit is not empty, it replaces that content.
func (o *office) vote(by *client.Client, id string, verdict contracts.Verdict, comment, edit string) {
	o.Helper()
	in := contracts.DecideInput{ID: id, Digest: o.request(id).Digest, Verdict: verdict, Comment: comment}
	if edit != "" {
		in.EditedContent = json.RawMessage(edit)
	}
	rig.Got(by.Decide(o.Context(), in))(o)
}

// marks waits until the page marks just these words as added since an earlier draft.
func (b *tab) marks(added string) {
	b.Helper()
	b.until("[...document.querySelectorAll('.since ins')].map(e => e.innerText).join() === %s", quote(added))
}

// hasShown waits until the browser remembers that it has shown the draft.
func (b *tab) hasShown(f *contracts.Filing) {
	b.Helper()
	b.until(`localStorage.getItem("seen admin")?.includes('"shown":"%s')`, f.ApprovalID)
}

func (b *tab) usesNoAPIWords() {
	b.Helper()
	b.same(b.eval(`document.querySelector("main").innerText.match(/coordinate|challenge|obligation|epoch|lineage|\b[a-z]+_[a-z]+/i)`), "null")
}

func TestAnEscalatedRequestShowsEarlierEditsAndVoidedVotes(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	o.giveRoles("admin", "manager")
	reviewer := o.as("reviewer")

	r := o.ask(contracts.OpenInput{Editable: true, Quorum: 2, Content: json.RawMessage(`{"amount":100}`)})
	o.vote(o.admin, r.ID, contracts.Approve, "100 is fair", "")
	o.vote(reviewer, r.ID, contracts.Approve, "", `{"amount":5e3}`)
	o.show(r.ID)
	o.sees(".vote-again", "Your approval no longer counts", "reviewer edited", "vote again")
	o.sees(".former", "admin", "100 is fair")
	o.sees(".timeline", "Gave an approval that no longer counts · admin", "Approved, towards the quorum · reviewer")
	o.sees(".content", "5e3 = 5000")
	o.hides(".timeline", "towards the quorum · admin")

	// The deadline runs by the server's real clock, so the request is opened again if the edit came too late.
	for timeoutMS := int64(500); ; timeoutMS *= 2 {
		r = o.ask(contracts.OpenInput{
			Editable: true, Quorum: 2, Content: json.RawMessage(`{"amount":100}`), TimeoutMS: timeoutMS,
			Escalate: []contracts.Escalation{{Role: "board", TimeoutMS: 1}, {Role: "manager"}},
		})
		edit := json.RawMessage(`{"amount":900}`)
		_, err := reviewer.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", Comment: "More", EditedContent: edit})
		if !errors.Is(err, client.ErrExpired) {
			rig.Must(t, err)
			break
		}
	}
	for range 2 {
		r = o.request(rig.Got(o.admin.Wait(t.Context(), r.ID, time.Minute))(t).EscalatedTo)
	}
	o.show(r.ID)
	o.sees("#record header", "Asked by agent", "edited by reviewer")
	o.sees(".edits", "Edited by reviewer, before it was escalated")
	o.sees("del", "100")
	o.sees("ins", "900")
	o.sees(".former", "More", "escalated afterwards")
	o.sees(".timeline", "Edited · reviewer", "Escalated to the role manager")
	o.usesNoAPIWords()
	shown := rig.Run(t, o.server.As("admin", "show", r.ID)).Stdout
	o.same(strings.Contains(shown, "agent asked for\n  | -   \"amount\": 100\n  | +   \"amount\": 900\n"), true)
}

func TestADraftIsComparedWithTheLastThatThePersonSaw(t *testing.T) {
	o := newOffice(t)
	file := func(amount int, day string) *contracts.Filing {
		return o.file("customer", fmt.Sprintf("We refund %d EUR, and you get it on %s.", amount, day))
	}
	file(840, "Monday")
	file(8400, "Monday")
	third := file(8400, "Friday")
	o.show(third.ApprovalID)
	o.sees(".since", "Changes since draft 1, the first")
	o.marks("8400,Friday")
	o.hasShown(third)

	// The first draft says 840 too, so only the browser's memory reveals this change.
	for range 4 {
		file(840, "Friday")
	}
	eighth := file(840, "Sunday")
	for range 2 {
		o.show(eighth.ApprovalID)
		o.sees(".since", "Changes since draft 3, the last that you saw")
		o.marks("840,Sunday")
		o.hasShown(eighth)
	}
	o.sees(".timeline", "Drafts 5 to 8 filed")
	o.click("a", "Compare with the first draft")
	o.marks("Sunday")

	o.vote(o.admin, eighth.ApprovalID, contracts.RequestChanges, "Say sorry", "")
	o.settled(eighth.ID)
	file(1, "Sunday")
	tenth := file(840, "Sunday")
	o.show(eighth.ApprovalID)
	o.sees(".outcome", "Changes requested", "Say sorry")
	o.hides("#record", "Stale")
	o.eval("localStorage.removeItem('seen admin')")
	o.show(tenth.ApprovalID)
	o.sees(".sent-back", "admin asked for changes", "Say sorry", "The text has not changed since")
	o.sees(".since", "Changes since draft 8, the last on which you acted", "The text is the same")
	o.usesNoAPIWords()
	o.hasShown(tenth)

	rig.Got(o.agent.Cancel(t.Context(), contracts.CancelInput{ID: tenth.ApprovalID}))(t)
	o.settled(tenth.ID)
	o.show(file(8400, "Sunday").ApprovalID)
	o.sees(".since", "Changes since an earlier message to this recipient")
	o.marks("8400")
}

func TestAChangeInALongRequestIsOneClickAway(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	filler := strings.Repeat(`A line that stays.\n`, 150)
	r := o.ask(contracts.OpenInput{Editable: true, Quorum: 2, Content: json.RawMessage(`"` + filler + "ten " + filler + `EUR"`)})
	o.vote(o.as("reviewer"), r.ID, contracts.Approve, "", `"`+filler+"ninety "+filler+`USD"`)
	o.show(r.ID)
	isOnScreen := func(added string) {
		o.Helper()
		o.until("(e => e.innerText === %s && e.getBoundingClientRect().top > 0 && e.getBoundingClientRect().bottom < innerHeight)"+
			"(document.querySelector('.current + ins'))", quote(added))
	}
	o.sees(".jump", "2 changes")
	o.press("Go to the changes")
	isOnScreen("ninety")
	o.keys("\r")
	isOnScreen("USD")
	o.sees(".jump", "Change 2 of 2")
	o.click(".jump button", "Previous")
	isOnScreen("ninety")
}

func TestAPlanIsGrantedOnlyIfItCanRun(t *testing.T) {
	o := newOffice(t)
	o.setBudget("12")
	l := o.plan("refused", "", "publish")
	o.vote(o.admin, l.Authority.ApprovalID, contracts.Approve, "", "")
	o.show(l.Authority.ApprovalID)
	o.sees(".outcome", "the plan still waits", "The request about side effects")
	o.vote(o.admin, l.Authority.Gates[0].ApprovalID, contracts.Reject, "No", "")
	o.sees(".outcome", "the plan cannot run", "rejected")
	o.hides("#record", "Granted", "granted")
	o.usesNoAPIWords()
	o.click(".outcome a", "See the task")
	o.sees("main", "its plan may not run")
	o.usesNoAPIWords()

	l = o.plan("stale", "")
	o.vote(o.admin, l.Authority.ApprovalID, contracts.Approve, "", "")
	o.show(l.Authority.ApprovalID)
	o.sees(".outcome", "Granted")
	o.setBudget("1")
	o.sees(".outcome", "the plan is stale", "the budget has changed")

	start := func(cost contracts.Decimal) *contracts.Lineage {
		try := client.Try{Candidate: "small", Usage: contracts.Usage{Request: cost}, Success: "0.004"}
		plan := client.InOrder("p", try, client.Try{Candidate: "large", Usage: contracts.Usage{Request: "0"}})
		in := contracts.StartInput{Budget: "team", TaskFingerprint: "over", Proposals: []contracts.Proposal{plan}}
		return rig.Got(o.host.StartLineage(t.Context(), in))(o)
	}
	l = start("4.95")
	o.show(l.Authority.ApprovalID)
	o.sees(".tree", "over 99% likely")
	o.press("Allow 3.95 USD more")
	o.sees(".outcome", "Granted")
	permit := rig.Got(o.host.Permit(t.Context(), l.ID))(t)
	rig.Got(o.host.Dispatch(t.Context(), contracts.DispatchInput{ID: l.ID, Permit: permit.ID, Key: "k"}))(t)
	rig.Got(o.host.Report(t.Context(), contracts.ReportInput{ID: l.ID, Node: l.NextNode, Outcome: contracts.OutcomeSuccess}))(t)
	o.show(start("0.5").Authority.ApprovalID)
	o.sees("h1", "Allow up to 0.5 more, which makes 4.45 over the budget?")
	o.sees("#approve", "Allow 0.5 USD more")
	o.setBudget("2")
	o.sees(".stale-plan", "An approval would authorize nothing")
}

func TestCancellingSaysWhatElseEndsAndEndsNothingMore(t *testing.T) {
	o := newOffice(t)
	run := rig.Got(o.agent.StartRun(t.Context(), contracts.StartRunInput{Present: contracts.PresentAll}))(t)
	ask := func(title string) *contracts.Request {
		return o.ask(contracts.OpenInput{Title: title, RunID: run.ID, Branch: title, DistinctFromPrevious: true})
	}
	approved := ask("Pay?")
	o.vote(o.admin, approved.ID, contracts.Approve, "", "")
	r := ask("Ship?")
	o.show(r.ID)
	o.sees(".decision", "need different people")
	o.lacks("#approve")

	ask("Invoice?")
	o.open("/requests/" + r.ID + "/cancel")
	o.sees(".ending", "The whole run of agent ends", "1 other request ends", "Invoice?", "1 approval is voided", "Pay?")
	o.fill("#reason", " ")
	o.press("Cancel it, and end the run")
	o.sees("main", "Give a reason")

	o.open("/requests/" + r.ID + "/cancel")
	ask("Notify?")
	o.fill("#reason", "Wrong customer")
	o.press("Cancel it, and end the run")
	o.sees("main", "Nothing was cancelled", "2 other requests end", "Notify?")
	o.same(o.request(r.ID).State, "pending")
	o.press("Cancel it, and end the run")
	o.sees(".outcome", "Cancelled by admin", "Wrong customer")

	o.same(rig.Got(o.resume(approved.ID))(t).Outcome, "cancelled")
	o.show(approved.ID)
	o.sees(".outcome", "Voided: nothing was released", "was told that it is cancelled")
	o.hides(".outcome", "took the outcome")
}

func TestAPageSaysWhatBecameOfItsMessageAndItsAgent(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.HangUp)
	lost := o.attempt(o.file("customer", "Hello"))
	o.show(lost.ApprovalID)
	o.sees("#record header .state", "unknown")
	found := contracts.ReconcileInput{ID: lost.ID, Coordinate: "m1", Evidence: "In the log"}
	sent := rig.Got(o.admin.ReconcileObligation(t.Context(), found))(t)
	o.sees(".receipt", "Sending was attempted", "Recorded as sent")
	o.same(o.eval("[...document.querySelectorAll('.receipt time')].map(e => Date.parse(e.dateTime))"),
		fmt.Sprint(sent.Claim.BeganAt.UnixMilli(), ",", sent.Receipt.At.UnixMilli()))
	o.sees(".timeline", "Recorded as sent · admin")
	o.usesNoAPIWords()

	r := o.ask(contracts.OpenInput{Content: json.RawMessage(`{"the amount to be refunded to the customer":123456789012345.25}`)})
	o.do(chromedp.EmulateViewport(320, 700))
	o.show(r.ID)
	o.same(o.eval("document.querySelector('.literal').offsetHeight < 30"), true)
	rig.Got(o.admin.RevokePrincipal(t.Context(), "agent"))(t)
	o.sees("#record", "asked by agent, whose access was revoked")
}
