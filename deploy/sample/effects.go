package main

import "github.com/countersign/countersign/contracts"

// prepareEffects opens the requests that leaveEffects decides.
func (w *writer) prepareEffects() {
	filing, lineage := w.file(draft("hook", "pending")), w.challenged("pending")
	callback := w.open(contracts.OpenInput{Title: "Calls billing later", Callback: "billing"})
	w.IDs["pending draft"], w.IDs["pending draft's request"] = filing.ID, filing.ApprovalID
	w.IDs["pending lineage"], w.IDs["pending lineage's request"] = lineage.ID, lineage.Authority.ApprovalID
	w.IDs["pending callback"] = callback.ID
	w.Changing = append(w.Changing, filing.ID, filing.ApprovalID, lineage.ID, lineage.Authority.ApprovalID, callback.ID)
}

// leaveEffects runs while the delivery service, the replanner and the notifier are stopped.
// It leaves each of them work in the outbox: two decisions, a callback and a notice.
func (w *writer) leaveEffects() {
	w.reviewer = w.connect("reviewer")
	for _, name := range []string{"pending draft's request", "pending lineage's request", "pending callback"} {
		w.decide(w.IDs[name], contracts.Approve)
	}
	// The agent has used up its quota of notices, so another principal asks.
	w.IDs["pending notice"] = got(w.connect("latecomer").Open(w.ctx, contracts.OpenInput{Title: "Not announced yet"})).ID
	w.Changing = append(w.Changing, w.IDs["pending notice"])
}
