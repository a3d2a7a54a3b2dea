package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// This file has the rules by which a restore applies an erasure again.

// StepsFor returns the steps that erase those of a run's records that an erasure has listed, and that are not erased.
func (w WholeRun) StepsFor(listed map[string]bool) (steps []ErasureStep) {
	for _, r := range w.Requests {
		step := ErasureStep{ErasureRecord: entryOf(Record{Request: r}), Trim: !listed[r.ID]}
		if !step.Trim && r.GaveGrant() {
			step.Granted = r.Requester
		}
		// Ending the run may give a request a reason, but it is never one that a person wrote.
		if r.ErasedAt.IsZero() && (!step.Trim || listed[w.Run.ID] && r.copiesRun()) {
			steps = append(steps, step)
		}
	}
	if listed[w.Run.ID] && !w.Run.Standalone && w.Run.ErasedAt.IsZero() {
		steps = append(steps, ErasureStep{ErasureRecord: entryOf(Record{Run: w.Run})})
	}
	return steps
}

// EndForErasure ends a restored run that is known to have finished after the backup, in a way that is not known. It
// changes nothing if the run has finished. Its requests get no event, answer or callback, because each would report a
// resolution that may not be the true one.
func EndForErasure(s State, now time.Time) Change {
	if s.Run.finished() {
		return Change{State: s}
	}
	const reason = "the run ended after the backup from which it was restored, and how it ended is not known"
	st := begin(s, now)
	for _, r := range st.open {
		if !r.State.Resolved() { // endRun would say that an overdue one has expired.
			st.cancel(r, "", reason)
		}
	}
	st.endRun(contracts.RunCancelled, nil, "", reason)
	st.change.Effects = slices.DeleteFunc(st.change.Effects, func(e Effect) bool {
		return e.Event == nil || e.Event.Type != contracts.EventRunEnded
	})
	return st.finish()
}
