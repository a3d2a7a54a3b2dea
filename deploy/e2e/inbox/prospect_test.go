//go:build browser

package inbox

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// These tests check that a page stops predicting something once that can no longer happen.

// fileTimed files a draft that its timer would approve in an hour.
func (o *office) fileTimed(counterparty string) *contracts.Filing {
	o.Helper()
	to := contracts.Destination{Platform: "hook", Channel: counterparty}
	in := contracts.FileInput{Counterparty: counterparty, Destination: to, Text: "We refund 9000 EUR.", AutoSendAfter: time.Now().Add(time.Hour)}
	return rig.Got(o.agent.File(o.Context(), in))(o)
}

// omits returns when the page's main part does not show text.
func (b *tab) omits(text string) {
	b.Helper()
	b.until("!document.querySelector('main').innerText.includes(%s)", quote(text))
}

func TestAStoppedTimerCountsDownNowhere(t *testing.T) {
	o := newOffice(t)
	f := o.fileTimed("customer")
	o.show(f.ApprovalID)
	o.sees("#record", "sent by itself")
	o.sees(".row", "left")
	rig.Got(o.admin.StopTimer(t.Context(), f.ID))(t)
	o.sees("#record", "admin stopped its timer")
	o.omits("sent by itself")
	o.lacks(".row time.left")
}

func TestBeginningToObjectStopsTheTimer(t *testing.T) {
	o := newOffice(t)
	held := func(f *contracts.Filing) string {
		return rig.Got(o.agent.GetObligation(t.Context(), f.ID))(t).AutoSendHeld
	}
	o.show(o.fileTimed("commented").ApprovalID)
	o.fill("#comment", "Wrong")
	o.sees("#record", "admin stopped its timer")
	o.holds("#comment", "Wrong")

	cancelled := o.fileTimed("cancelled")
	o.open("/requests/" + cancelled.ApprovalID + "/cancel")
	o.sees("#timer", "Its timer is stopped")
	o.same(held(cancelled), "admin stopped its timer")
	o.vote(o.admin, cancelled.ApprovalID, contracts.Approve, "", "")
	o.sees("#changed", "It is now sent")
	o.omits("nothing is sent")

	included, dropped := o.fileTimed("included"), o.fileTimed("dropped")
	o.open("/review?id=" + included.ApprovalID + "&id=" + dropped.ApprovalID)
	o.click("#request-"+dropped.ApprovalID+" .choice", "Include")
	o.fill("#comment", "Wrong")
	o.sees("#request-"+included.ApprovalID, "admin stopped its timer")
	o.same(held(dropped), "")
}

func TestThePageForCancellingFollowsItsRequest(t *testing.T) {
	o := newOffice(t)
	run := rig.Got(o.agent.StartRun(t.Context(), contracts.StartRunInput{Present: "all"}))(t)
	approve := func(r *contracts.Request) {
		rig.Got(o.admin.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve"}))(t)
	}
	r, other := o.ask(contracts.OpenInput{RunID: run.ID}), o.ask(contracts.OpenInput{RunID: run.ID})
	approve(other)
	o.open("/requests/" + r.ID + "/cancel")
	o.sees(".ending", "1 approval is voided")
	rig.Got(o.agent.Resume(t.Context(), contracts.ResumeInput{ID: other.ID, Key: "mine"}))(t)
	o.sees(".ending", "No other request ends with it")

	approve(r)
	o.sees("#changed", "It is now approved")
	o.omits("ends unapproved")
	o.until("document.querySelector('#confirm-cancel:disabled')")
}

func TestAnEditTakesTheStateAndTheVotesFromAnOpenPage(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Editable: true, Quorum: 2, Content: json.RawMessage(`"Pay 10"`)})
	o.show(r.ID)
	o.press("Add my approval")
	claims := []string{"pending", "1 of 2 approvals", "it waits for others"}
	o.sees("#record", claims...)
	edit := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", EditedContent: json.RawMessage(`"Pay 99"`)}
	rig.Got(o.as("reviewer").Decide(t.Context(), edit))(t)
	o.sees("#changed", "reviewer edited it")
	for _, claim := range claims {
		o.omits(claim)
	}
	o.sees(".row", "edited by reviewer")
}

func TestTheQueueMarksTheRequestsOfARevokedAgent(t *testing.T) {
	o := newOffice(t)
	o.ask(contracts.OpenInput{})
	o.file("customer", "Hello")
	o.open("/")
	o.lacks(".row .state")
	rig.Run(t, o.server.As("admin", "principal", "revoke", "agent"))
	o.until("[...document.querySelectorAll('.row')].filter(e => e.innerText.includes('asker revoked')).length === 2")
}
