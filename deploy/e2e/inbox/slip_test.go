//go:build browser

package inbox

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestTypingNeverApproves(t *testing.T) {
	o := newOffice(t)
	r := o.ask(contracts.OpenInput{Kind: "review"})
	o.show(r.ID)
	o.sees("#approve", "Approve")
	o.eval(countForms)
	o.keys("a b\r")
	o.keys("ab\r")
	o.same(o.eval("sent"), 0)
	o.keys("rToo much\t\r")
	o.sees(".outcome", "Rejected", "Too much")

	o.show(o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`"Pay 10"`)}).ID)
	o.press("Edit")
	o.fill("#text", "Pay 8")
	o.press("Check the changes")
	o.sees("ins", "8")
	o.keys("rNot yet\t\r")
	o.holds("#text", "Pay 8")
}

func TestOpeningTheEditorStopsTheTimer(t *testing.T) {
	o := newOffice(t)
	file := func(text string) *contracts.Filing {
		to := contracts.Destination{Platform: "hook", Channel: "customer"}
		in := contracts.FileInput{Counterparty: "customer", Destination: to, Text: text, AutoSendAfter: time.Now().Add(time.Hour)}
		return rig.Got(o.agent.File(t.Context(), in))(t)
	}
	f := file("We refund 9000 EUR.")
	o.show(f.ApprovalID)
	o.sees("#record", "approved and sent by itself")
	o.keys("e")
	o.sees("#timer", "Its timer is stopped")
	o.same(rig.Got(o.agent.GetObligation(t.Context(), f.ID))(t).AutoSendHeld, "admin stopped its timer")
	o.press("Discard")
	o.sees("#record", "admin stopped its timer")
	o.show(file("We refund 9000 EUR today.").ApprovalID)
	o.sees("#record", "a person has objected")
}

func TestAButtonThatHasMovedOrChangedIgnoresTheClickThatWasOnItsWay(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Quorum: 2})
	o.show(r.ID)
	o.sees("#approve", "Add my approval")
	o.fill("#comment", "Half a thought")
	o.until(atRest)
	pace := func(rate float64) {
		rig.Got(chromedp.Call(o.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate}))(t)
	}
	rig.Got(chromedp.Call(o.ctx, animation.Enable, struct{}{}))(t)
	pace(0) // so that the page stays in the moment after the change
	rig.Got(o.as("reviewer").Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve"}))(t)
	o.until("document.querySelector('#approve').innerText === 'Approve'")
	o.same(o.eval("[document.activeElement.id, document.activeElement.value]"), "comment,Half a thought")
	o.eval(countForms)
	o.clickAtOnce("#approve", "Approve")
	o.clickAtOnce("#reject", "Reject")
	o.same(o.eval("sent"), 0)
	pace(1)
	o.click("#approve", "Approve")
	o.sees(".outcome", "Approved", "Half a thought")
}

func TestAnOpenPageDoesNotLendAnOutcomeToTheVersionThatItShows(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`"Pay 10"`)})
	o.show(r.ID)
	edit := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", EditedContent: json.RawMessage(`"Pay 99"`)}
	rig.Got(o.as("reviewer").Decide(t.Context(), edit))(t)
	o.sees("#changed", "reviewer edited it, and the edited version is now approved", "the earlier version, which releases nothing")
	o.lacks(".outcome")
}

func TestAnOpenFormDoesNotFreezeThePageAroundIt(t *testing.T) {
	o := newOffice(t)
	f := rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "customer", Destination: contracts.Destination{Platform: "bot", Channel: "customer"}, Text: "Hello",
	}))(t)
	o.show(f.ApprovalID)
	o.press("Approve and send")
	o.press("Stop it")
	o.fill("[name=evidence]", "wrong cus")
	claim := rig.Got(o.admin.Claim(t.Context(), contracts.ClaimInput{ID: f.ID, Key: "mine"}))(t)
	o.sees(".timeline", "Picked up for sending")
	o.same(o.eval("document.activeElement.value"), "wrong cus")

	token := contracts.TokenInput{ID: f.ID, Token: claim.Token}
	rig.Got(o.admin.Begin(t.Context(), token))(t)
	rig.Got(o.admin.Complete(t.Context(), contracts.CompleteInput{ID: f.ID, Token: claim.Token, Coordinate: "1"}))(t)
	o.sees(".outcome h2", "Sent")
	o.lacks("[name=evidence]")
}
