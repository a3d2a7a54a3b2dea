package rules_test

import (
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

var everyBody = contracts.OpenInput{TimeoutMS: minuteMS, Content: raw(`"c"`), Continuation: raw(`"k"`), OnExpired: raw(`"e"`)}

func TestResumeReleasesForAnApprovalAlone(t *testing.T) {
	for want, resolve := range map[string]func(w *world, id string){
		`approved content="c" continuation="k"`: func(w *world, id string) { w.must(w.approve(reviewer, id)) },
		`rejected`:                              func(w *world, id string) { w.must(w.decide(reviewer, id, contracts.Reject)) },
		`cancelled`:                             func(w *world, id string) { w.must(w.cancel(reviewer, id)) },
		`expired on_expired="e"`:                func(w *world, _ string) { w.pass(time.Minute) },
	} {
		w := newWorld(t)
		id := w.open(everyBody)
		resolve(w, id)
		w.same(w.resume(id), want)
	}
}

func TestTheOutcomeGoesToOneKey(t *testing.T) {
	w := newWorld(t)
	id := w.open(everyBody)
	_, err := w.tryResume(agent, id, "too early")
	w.refused(err, contracts.NotResolved)
	w.must(w.approve(reviewer, id))
	_, err = w.tryResume(admin, id, "not the requester")
	w.refused(err, contracts.Forbidden)
	w.newEvents()

	first := w.resume(id)
	w.pass(time.Hour)
	w.same(w.resume(id), first)
	_, err = w.tryResume(agent, id, "another")
	w.refused(err, contracts.AlreadyResumed)
	w.same(w.newEvents(), "resumed run_ended")
}

func TestACancelledRunReleasesNothing(t *testing.T) {
	t.Run("a standalone approval that was not yet resumed", func(t *testing.T) {
		w := newWorld(t)
		id := w.open(everyBody)
		w.must(w.approve(reviewer, id))
		w.must(w.cancelRun(reviewer, id))
		out, err := w.tryResume(agent, id, "key")
		w.must(err)
		w.same([]any{out.Decision == nil, out.Signers}, []any{true, []string{}})
		w.same(w.resume(id), "cancelled")
		w.states("approved", id) // what happened is not undone
	})
	t.Run("a replay, and a fallback", func(t *testing.T) {
		w := newWorld(t)
		in := everyBody
		in.RunID = w.startRun(contracts.PresentAll)
		taken, lapsed := w.open(in), w.open(in)
		w.must(w.approve(reviewer, taken))
		w.same(w.resume(taken), `approved content="c" continuation="k"`)
		w.pass(time.Minute)
		w.must(w.cancelRun(agent, in.RunID))
		w.same(w.resume(taken), "cancelled")
		w.same(w.resume(lapsed), "expired")
	})
}

func TestARunThatEndedOtherwiseHonoursWhatWasTaken(t *testing.T) {
	w := newWorld(t)
	in := everyBody
	in.RunID = w.startRun(contracts.PresentAll)
	taken, left := w.open(in), w.open(in)
	w.must(w.approve(reviewer, taken))
	w.must(w.approve(reviewer, left))
	first := w.resume(taken)
	w.must(w.finish(in.RunID, contracts.RunFailed))
	w.same(w.resume(taken), first)
	w.same(w.resume(left), "cancelled")
}
