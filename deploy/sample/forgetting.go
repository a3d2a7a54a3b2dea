package main

import (
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// retireARequest leaves a tombstone and a retired decision. It retires whatever is finished, so it is the first step.
func (w *writer) retireARequest() {
	r := w.open(contracts.OpenInput{Title: "Retired", Key: "retired"})
	got(w.admin.Decide(w.ctx, contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Reject}))
	w.IDs["retired request"] = r.ID
	await(func() bool { // A record stays until its events are published.
		w.stop()
		must(w.command("compact", "--older-than", "1ms").Run())
		w.serve()
		_, err := w.admin.Get(w.ctx, r.ID)
		return errors.Is(err, client.ErrGone)
	})
}

// storeErasures leaves an erased request whose content is still on the disk, and a request under a legal hold.
func (w *writer) storeErasures() {
	for _, name := range []string{"erased", "exempt"} {
		id := w.open(contracts.OpenInput{Title: "About a person", Key: name, DataSubject: name + "@example.com"}).ID
		w.decide(id, contracts.Reject)
		w.IDs[name+" request"] = id
	}
	got(w.admin.Erase(w.ctx, contracts.EraseInput{DataSubject: "erased@example.com"}))
	got(w.admin.AddLegalHold(w.ctx, contracts.AddLegalHoldInput{DataSubject: "exempt@example.com", Reason: "A dispute"}))
}
