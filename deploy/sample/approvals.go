package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

func (w *writer) storePrincipals() {
	for _, in := range []contracts.AddPrincipalInput{
		{Name: "reviewer", Kind: contracts.Operator, Roles: []string{"manager"}, Email: "reviewer@example.com", SlackUser: "U0REVIEWER"},
		{Name: "rotated", Kind: contracts.Host, Platforms: []string{"bot"}},
		{Name: "revoked", Kind: contracts.Agent},
		{Name: "latecomer", Kind: contracts.Agent},
	} {
		w.Tokens[in.Name] = got(w.admin.AddPrincipal(w.ctx, in)).Token
	}
	w.reviewer = w.connect("reviewer")
	w.Tokens["rotated-before"] = w.Tokens["rotated"]
	w.Tokens["rotated"] = got(w.admin.RotateToken(w.ctx, "rotated")).Token
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "latecomer", CapacityPercent: new(25)}))
	got(w.admin.RevokePrincipal(w.ctx, "revoked"))
	got(w.agent.Subscribe(w.ctx, "expiries", "approval.expired"))

	spent := got(w.reviewer.LoginLink(w.ctx, contracts.LoginLinkInput{}))
	w.IDs["login cookie"] = w.call("reviewer", "POST /v1/logins", fmt.Sprintf(`{"code":%q}`, spent.Code))["cookie"].(string)
	w.IDs["login code"] = got(w.reviewer.LoginLink(w.ctx, contracts.LoginLinkInput{})).Code
}

func raw(text string) json.RawMessage { return json.RawMessage(text) }

func (w *writer) open(in contracts.OpenInput) *contracts.Request { return got(w.agent.Open(w.ctx, in)) }

// decide votes as the reviewer on a request's current content.
func (w *writer) decide(id string, verdict contracts.Verdict) {
	digest := got(w.reviewer.Get(w.ctx, id)).Digest
	got(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: id, Digest: digest, Verdict: verdict, Comment: "As discussed."}))
}

func (w *writer) storeRequests() {
	resumed := w.open(contracts.OpenInput{Title: "Edited, approved and resumed", Content: raw(`{"amount":100}`), Editable: true, Priority: "P1"})
	got(w.reviewer.Decide(w.ctx, contracts.DecideInput{ID: resumed.ID, Digest: resumed.Digest, Verdict: contracts.Approve, EditedContent: raw(`{"amount":90}`)}))
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: resumed.ID, Key: "first"}))
	w.IDs["resumed request"] = resumed.ID

	w.decide(w.open(contracts.OpenInput{Title: "Rejected", OnBehalfOf: "admin"}).ID, contracts.Reject)
	w.decide(w.open(contracts.OpenInput{Title: "Sent back", Kind: contracts.KindReview}).ID, contracts.RequestChanges)
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: w.open(contracts.OpenInput{Title: "Cancelled"}).ID, Reason: "No longer needed"}))
	got(w.agent.Wait(w.ctx, w.open(contracts.OpenInput{Title: "Expired", TimeoutMS: 1, OnExpired: raw(`"else"`)}).ID, time.Minute))

	escalated := w.open(contracts.OpenInput{Title: "Escalated", TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "manager", TimeoutMS: day}}})
	w.IDs["escalated request"] = got(w.agent.Wait(w.ctx, escalated.ID, time.Minute)).EscalatedTo
	w.IDs["expiring request"] = w.open(contracts.OpenInput{Title: "Expiring", TimeoutMS: day, RemindAfterMS: day / 2}).ID

	// The content is long enough to be stored apart from its request.
	keyed := w.open(contracts.OpenInput{Title: "Keyed", Key: "once", Quorum: 2, Content: raw(`"` + strings.Repeat("long ", 1000) + `"`)})
	w.decide(keyed.ID, contracts.Approve)
	w.IDs["keyed request"] = keyed.ID
}

const day = 24 * 60 * 60 * 1000 // in milliseconds

func (w *writer) storeRuns() {
	start := func(in contracts.StartRunInput) string { return got(w.agent.StartRun(w.ctx, in)).ID }
	got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: start(contracts.StartRunInput{}), Outcome: contracts.RunCompleted}))
	got(w.agent.FinishRun(w.ctx, contracts.FinishRunInput{ID: start(contracts.StartRunInput{}), Outcome: contracts.RunFailed, Reason: "A tool failed"}))
	got(w.agent.CancelRun(w.ctx, contracts.CancelInput{ID: start(contracts.StartRunInput{Present: contracts.PresentAll})}))
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: start(contracts.StartRunInput{}), Checkpoint: raw(`1`), Interrupted: true}))
	w.open(contracts.OpenInput{Title: "Awaited", RunID: start(contracts.StartRunInput{})})
	got(w.agent.Wait(w.ctx, w.open(contracts.OpenInput{Title: "Ends its run", RunID: start(contracts.StartRunInput{}), TimeoutMS: 1}).ID, time.Minute))

	run := start(contracts.StartRunInput{Key: "run", Session: "chat", Present: contracts.PresentOne})
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run, Checkpoint: raw(`{"step":2}`)}))
	first := w.open(contracts.OpenInput{Title: "First branch", RunID: run, Branch: "a", Content: raw(`{"n":1.50}`), Continuation: raw(`"next"`)})
	second := w.open(contracts.OpenInput{Title: "Second branch", RunID: run, Branch: "b"})
	w.decide(first.ID, contracts.Approve)
	w.IDs["open run"], w.IDs["approved branch"], w.IDs["queued branch"] = run, first.ID, second.ID
}

func (w *writer) storeCallbacks() {
	attempted := func(callback string) string {
		id := w.open(contracts.OpenInput{Title: "Calls " + callback, Callback: callback}).ID
		w.decide(id, contracts.Approve)
		await(func() bool {
			return slices.ContainsFunc(got(w.admin.ListCallbacks(w.ctx, contracts.ListCallbacksInput{})).Items, func(c contracts.Callback) bool {
				return c.ID == id && (c.State == contracts.CallbackDelivered || c.LastError != "")
			})
		})
		return id
	}
	attempted("billing")
	got(w.admin.AbandonCallback(w.ctx, contracts.EvidenceInput{ID: attempted("broken"), Evidence: "Booked by hand"}))
	w.IDs["stuck callback"] = attempted("broken")
	w.Changing = append(w.Changing, w.IDs["stuck callback"])
}
