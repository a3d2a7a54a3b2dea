package main

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

// draft returns a draft whose counterparty, channel and text are all name.
func draft(platform, name string) contracts.FileInput {
	return contracts.FileInput{Counterparty: name, Destination: contracts.Destination{Platform: platform, Channel: name}, Text: name}
}

func (w *writer) file(in contracts.FileInput) *contracts.Filing {
	filing := got(w.agent.File(w.ctx, in))
	w.awaitRequest(filing.ApprovalID)
	return filing
}

// awaitRequest returns when the approval service has a request that another service has opened.
func (w *writer) awaitRequest(id string) {
	await(func() bool {
		must(w.ctx.Err())
		_, err := w.admin.Get(w.ctx, id)
		return err == nil
	})
}

// decided files a draft, and returns its id once the delivery service has stored the verdict.
func (w *writer) decided(in contracts.FileInput, verdict contracts.Verdict) string {
	filing := w.file(in)
	w.decide(filing.ApprovalID, verdict)
	await(func() bool { return got(w.admin.GetObligation(w.ctx, filing.ID)).Decision != nil })
	return filing.ID
}

// claimed returns the claim on an approved message of the external platform.
func (w *writer) claimed(name string) contracts.TokenInput {
	id := w.decided(draft("bot", name), contracts.Approve)
	return contracts.TokenInput{ID: id, Token: got(w.host.Claim(w.ctx, contracts.ClaimInput{ID: id, Key: name})).Token}
}

func (w *writer) begun(name string) contracts.TokenInput {
	claim := w.claimed(name)
	got(w.host.Begin(w.ctx, claim))
	return claim
}

func (w *writer) unknown(name string) string {
	claim := w.begun(name)
	return got(w.host.MarkUnknown(w.ctx, contracts.MarkUnknownInput{ID: claim.ID, Token: claim.Token, Evidence: "No answer"})).ID
}

func (w *writer) failed(name string) string {
	claim := w.begun(name)
	return got(w.host.MarkFailed(w.ctx, contracts.MarkFailedInput{ID: claim.ID, Token: claim.Token, Evidence: "Refused"})).ID
}

func (w *writer) signal(name string) string {
	in := contracts.SignalInput{Counterparty: name, Destination: draft("hook", name).Destination, Summary: "Asks for a quote", Key: name}
	return got(w.agent.Signal(w.ctx, in)).ID
}

func (w *writer) storeFinishedDrafts() {
	got(w.host.PutCounterparty(w.ctx, contracts.PutCounterpartyInput{
		Name: "Signed", Contract: contracts.Contract{Status: contracts.ContractSigned, Evidence: "Contract 7"},
		Facts:        []contracts.Fact{{At: time.Now().UTC().Truncate(time.Second), Text: "Prefers French"}},
		Destinations: []contracts.Destination{{Platform: "hook", Channel: "Signed"}},
	}))

	reply := draft("hook", "answered")
	reply.SignalObligationID, reply.Subject, reply.Summary, reply.Context = w.signal("answered"), "Devis", "A quote", "Asked twice"
	request := got(w.reviewer.Get(w.ctx, w.file(reply).ApprovalID))
	var content contracts.DraftContent
	must(json.Unmarshal(request.Content, &content))
	content.Text = "Chère cliente <&>"
	edit := contracts.DecideInput{ID: request.ID, Digest: request.Digest, Verdict: contracts.Approve, EditedContent: got(json.Marshal(content))}
	got(w.reviewer.Decide(w.ctx, edit))
	got(w.admin.AwaitObligation(w.ctx, content.ObligationID))

	got(w.admin.AwaitObligation(w.ctx, w.decided(draft("local", "local"), contracts.Approve)))
	overriding := draft("hook", "Signed")
	overriding.ForceDespiteSignedContract = true
	w.decided(overriding, contracts.Reject)
	got(w.admin.RevokeObligation(w.ctx, contracts.EvidenceInput{ID: w.decided(draft("bot", "revoked"), contracts.Approve), Evidence: "Wrong price"}))
	got(w.host.CancelClaim(w.ctx, w.claimed("cancelled")))
	got(w.admin.DismissObligation(w.ctx, w.failed("dismissed")))
	got(w.admin.ReconcileObligation(w.ctx, contracts.ReconcileInput{ID: w.unknown("reconciled"), Coordinate: "message-1", Evidence: "Seen"}))
	got(w.admin.AbandonObligation(w.ctx, contracts.EvidenceInput{ID: w.unknown("abandoned"), Evidence: "Not found"}))

	withdrawn := w.file(draft("bot", "withdrawn"))
	got(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: withdrawn.ApprovalID, Reason: "No longer needed"}))
	got(w.admin.AwaitObligation(w.ctx, withdrawn.ID))
	late := draft("bot", "late")
	late.SendBy = time.Now().Add(3 * time.Second)
	got(w.admin.AwaitObligation(w.ctx, w.decided(late, contracts.Approve)))
}

func (w *writer) storeOpenDrafts() {
	w.IDs["open signal"] = w.signal("unanswered")
	w.IDs["returned draft"] = w.decided(draft("hook", "returned"), contracts.RequestChanges)
	w.IDs["approved draft"] = w.decided(draft("bot", "approved"), contracts.Approve)
	w.IDs["unknown draft"] = w.unknown("unknown")
	w.IDs["failed draft"] = w.failed("failed")

	refiled := draft("hook", "refiled")
	w.file(refiled)
	refiled.Text, refiled.Key = strings.Repeat("long ", 300), "refiled"
	w.IDs["refiled draft"] = w.file(refiled).ID

	timed := draft("hook", "timed")
	timed.AutoSendAfter, timed.SendBy = time.Now().Add(time.Hour), time.Now().Add(48*time.Hour)
	w.IDs["timed draft"] = w.file(timed).ID

	claimed, begun := w.claimed("claimed"), w.begun("begun")
	w.IDs["claimed draft"], w.IDs["claimed token"] = claimed.ID, claimed.Token
	w.IDs["begun draft"], w.IDs["begun token"] = begun.ID, begun.Token
}
