package inbox

import "github.com/countersign/countersign/contracts"

// Timed reports whether a timed approval of the draft may be coming. A vote or an edit prevents one.
func (r requestView) Timed() bool {
	untouched := len(r.Votes) == 0 && r.EditedBy == ""
	return untouched && (r.Obligation == nil || (!r.Obligation.AutoSendAfter.IsZero() && r.Obligation.AutoSendHeld == ""))
}

// TimerPath returns the path to which the script posts, to stop the draft's timed approval.
func (r requestView) TimerPath() string {
	return "/obligations/" + r.Draft.ObligationID + "/stop-timer"
}

// stopTimer stops a draft's timed approval. The script calls it as soon as a person begins to edit, cancel or
// comment on the draft.
func (v *visit) stopTimer() error {
	_, err := call(v, contracts.DeliveryStopTimer, contracts.IDInput{ID: v.id()})
	return v.redirect("/obligations/"+v.id(), err)
}
