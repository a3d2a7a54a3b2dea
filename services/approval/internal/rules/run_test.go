package rules_test

import (
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
)

func TestBranchesArePresentedOneAtATime(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentOne)
	branch := func(name string) string {
		return w.open(contracts.OpenInput{RunID: run, Branch: name, TimeoutMS: minuteMS, Continuation: raw(`"` + name + `"`), OnExpired: raw(`0`)})
	}
	a, b, c, again := branch("a"), branch("b"), branch("c"), branch("a")
	w.same(w.newEvents(), "run_started requested run_paused queued queued queued")
	w.same(w.request(b).Deadline.IsZero(), true)
	w.refused(w.approve(reviewer, b), contracts.WrongState)

	w.must(w.approve(reviewer, a))
	w.pass(time.Hour)
	w.tick(run)
	w.states("approved queued queued queued", a, b, c, again)
	w.same(w.run(run).State(), contracts.RunRunning)

	w.same(w.resume(a), `approved continuation="a"`)
	w.same(w.request(b).Deadline, w.now.Add(time.Minute))
	w.same(w.run(run).State(), contracts.RunAwaitingHuman)

	w.must(w.decide(reviewer, b, contracts.Reject)) // ends its branch, and no more
	w.same(w.resume(b), "rejected")
	w.pass(time.Minute)
	w.tick(run)
	w.states("approved rejected expired pending", a, b, c, again)
	_, err := w.tryResume(agent, again, "key")
	w.refused(err, contracts.NotResolved)
}

func TestPresentAllReleasesEachBranchByItself(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentAll)
	a, b := w.open(contracts.OpenInput{RunID: run}), w.open(contracts.OpenInput{RunID: run})
	w.states("pending pending", a, b)
	w.must(w.approve(reviewer, b))
	w.same(w.resume(b), "approved")
	w.states("pending approved", a, b)
}

func TestARunThatEndsCancelsItsOtherRequests(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(w *world, run, queued string) error
		want contracts.RunState
	}{
		"cancel":     {func(w *world, _, queued string) error { return w.cancel(agent, queued) }, contracts.RunCancelled},
		"cancel_run": {func(w *world, run, _ string) error { return w.cancelRun(reviewer, run) }, contracts.RunCancelled},
		"finish_run": {func(w *world, run, _ string) error { return w.finish(run, contracts.RunCompleted) }, contracts.RunCompleted},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			run := w.startRun(contracts.PresentOne)
			pending, queued := w.open(contracts.OpenInput{RunID: run}), w.open(contracts.OpenInput{RunID: run})
			w.newEvents()
			w.must(c.end(w, run, queued))
			w.must(c.end(w, run, queued))
			w.states("cancelled cancelled", pending, queued)
			w.same(w.newEvents(), "cancelled cancelled run_ended")
			w.same([]any{w.run(run).State(), w.run(run).UsesCapacity()}, []any{c.want, false})

			_, err := w.tryOpen(agent, contracts.OpenInput{RunID: run})
			w.same(w.refused(err, contracts.WrongState).State, c.want)
			w.refused(w.finish(run, contracts.RunFailed), contracts.WrongState)
		})
	}
}

func TestCheckpoints(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentOne)
	save := func(by contracts.Principal, revision int64, checkpoint string, interrupted bool) error {
		return w.apply(rules.Checkpoint{By: by, CheckpointInput: contracts.CheckpointInput{
			ID: run, Revision: revision, Checkpoint: raw(checkpoint), Interrupted: interrupted,
		}}, run)
	}
	w.must(save(agent, 0, `"one"`, true))
	w.same(w.run(run).State(), contracts.RunInterrupted)
	w.same(w.run(run).UsesCapacity(), true)
	id := w.open(contracts.OpenInput{RunID: run})
	w.must(save(agent, 0, `"one"`, true)) // a repeat
	w.same(w.run(run).State(), contracts.RunAwaitingHuman)
	w.refused(save(agent, 0, `"other"`, false), contracts.Stale)
	w.refused(save(agent, 2, `"other"`, false), contracts.Stale)
	w.refused(save(admin, 1, `"other"`, false), contracts.Forbidden)

	w.must(w.approve(reviewer, id))
	w.same(w.resume(id), `approved checkpoint="one"`)
	w.must(save(agent, 1, `"two"`, false))
	w.same(w.resume(id), `approved checkpoint="one"`) // the same key, the same answer
}

func TestALoneRequestIsARunOfItsOwn(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{})
	w.same([]any{w.request(id).RunID, w.run(id).State(), len(w.records)}, []any{id, contracts.RunAwaitingHuman, 1})

	// It holds one slot, so it takes no other request.
	_, err := w.tryOpen(agent, contracts.OpenInput{RunID: id})
	w.same(w.refused(err, contracts.WrongState).Field, "run_id")
}

func TestARunHas64OpenBranchesAtMost(t *testing.T) {
	w := newWorld(t)
	in := contracts.OpenInput{RunID: w.startRun(contracts.PresentOne)}
	first := w.open(in)
	for range 63 {
		w.open(in)
	}
	_, err := w.tryOpen(agent, in)
	w.refused(err, contracts.LimitReached)
	w.must(w.approve(reviewer, first))
	w.resume(first)
	w.open(in)
}

func TestHumanEventsNameTheirAuthority(t *testing.T) {
	w := newWorld(t)
	id := w.open(contracts.OpenInput{Quorum: 2, RemindAfterMS: minuteMS})
	w.must(w.approve(reviewer, id))
	w.must(w.decide(treasurer, id, contracts.Reject))
	w.resume(id)
	var refs []string
	for _, e := range w.events {
		w.same([]any{e.Data.AuthorityRef, e.Data.Owner}, []any{id, "agent"})
		refs = append(refs, e.Data.RelatedRef)
	}
	w.same(w.newEvents(), "requested run_paused voted rejected resumed run_ended")
	w.same(refs, "[decision:pending decision:pending decision:pending decision:rejected decision:rejected decision:rejected]")
	w.same(w.events[0].Data.RemindAt, w.now.Add(time.Minute))
}
