package rules_test

import (
	"fmt"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestAnEditVoidsVotesAndIsWhatIsReleased(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Editable: true, Quorum: 2, Content: raw(`{"amount":500}`)})
	asked := w.request(id).Digest
	w.must(w.approve(reviewer, id))
	w.newEvents()

	edit := contracts.DecideInput{ID: id, Verdict: contracts.Approve, Digest: asked, EditedContent: raw(`{"amount":50}`)}
	w.must(w.decideWith(treasurer, edit))
	w.must(w.decideWith(treasurer, edit)) // a repeat, though the digest has moved on
	w.states("pending", id)
	w.same(w.newEvents(), "edited voted")
	w.refused(w.decideWith(reviewer, contracts.DecideInput{ID: id, Verdict: contracts.Approve, Digest: asked}), contracts.Stale)
	w.refused(w.decideWith(reviewer, edit), contracts.Stale)

	w.must(w.approve(reviewer, id))
	w.must(w.decideWith(treasurer, edit))
	w.same(w.resume(id), `approved content={"amount":50}`)

	var history []string
	for _, v := range w.request(id).Versions() {
		history = append(history, v.By, w.load(v.Body), v.Digest)
	}
	w.same(history, []string{"agent", `{"amount":500}`, asked, "treasurer", `{"amount":50}`, w.request(id).Digest})
}

func TestAnEditThatChangesNothingVoidsNothing(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Editable: true, Quorum: 2, Content: raw(`1`)})
	w.must(w.approve(reviewer, id))
	w.must(w.edit(reviewer, id, `1`))
	w.must(w.edit(treasurer, id, `1`))
	w.same(w.newEvents(), "requested run_paused voted approved")
}

func TestEditsThatAreRefused(t *testing.T) {
	w := newWorld(t)
	fixed, editable := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{Editable: true, Quorum: 2})
	w.same(w.refused(w.edit(reviewer, fixed, `1`), contracts.Invalid).Field, "edited_content")
	w.refused(w.decideWith(reviewer, contracts.DecideInput{ID: editable, Verdict: contracts.Reject, EditedContent: raw(`1`)}), contracts.Invalid)
	w.states("pending pending", fixed, editable)

	for i := range 16 {
		w.must(w.edit(reviewer, editable, fmt.Sprint(i)))
	}
	w.refused(w.edit(reviewer, editable, `"one more"`), contracts.LimitReached)
	w.must(w.approve(treasurer, editable))
	w.same(w.resume(editable), "approved content=15")
}
