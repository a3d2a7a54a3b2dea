package rules_test

import (
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

func TestDeadlineIsFixedAtPresentation(t *testing.T) {
	w := newWorld(t)
	start := w.now
	byDefault := w.open(contracts.OpenInput{})
	short := w.open(contracts.OpenInput{TimeoutMS: minuteMS, Quorum: 2, Editable: true})
	w.same(w.request(byDefault).Deadline, start.Add(24*time.Hour))

	w.pass(30 * time.Second)
	w.must(w.edit(reviewer, short, `"new"`))
	w.tick(short)
	w.same(w.request(short).Deadline, start.Add(time.Minute))
}

func TestBeforeTheDeadlineACallerWinsAndAtItExpiryDoes(t *testing.T) {
	calls := map[string]func(w *world, id string) error{
		"approved":  func(w *world, id string) error { return w.approve(reviewer, id) },
		"rejected":  func(w *world, id string) error { return w.decide(reviewer, id, contracts.Reject) },
		"cancelled": func(w *world, id string) error { return w.cancel(agent, id) },
	}
	for state, call := range calls {
		t.Run(state, func(t *testing.T) {
			w := newWorld(t)
			early, late := w.open(contracts.OpenInput{TimeoutMS: minuteMS}), w.open(contracts.OpenInput{TimeoutMS: minuteMS})
			w.pass(time.Minute - time.Millisecond)
			w.must(call(w, early))
			w.newEvents()

			w.pass(time.Millisecond) // and no timer fires
			w.same(w.refused(call(w, late), contracts.Expired).State, "expired")
			w.states(state+" expired", early, late)
			w.same(w.newEvents(), "expired run_ended")

			w.must(call(w, early)) // the winner's repeat, after the deadline
			w.refused(call(w, late), contracts.Expired)
			w.tick(early)
			w.tick(late)
			w.states(state+" expired", early, late)
			w.same(w.newEvents(), "")
		})
	}
}

func TestExpiryEscalatesThenFallsBack(t *testing.T) {
	w := newWorld(t)
	first := w.open(contracts.OpenInput{
		TimeoutMS: minuteMS, Quorum: 2, Content: raw(`"pay"`), OnExpired: raw(`"hold"`),
		Escalate: []contracts.Escalation{{Role: "finance", TimeoutMS: 5 * minuteMS}, {Role: "audit"}},
	})
	w.must(w.approve(treasurer, first))
	w.newEvents()

	w.pass(time.Hour) // the server was down
	w.tick(first)
	second := w.request(w.request(first).EscalatedTo)
	w.same(w.newEvents(), "expired requested run_paused")
	w.same([]any{second.Role, second.Deadline, second.EscalatedFrom, len(second.Votes)}, []any{"finance", w.now.Add(5 * time.Minute), first, 0})
	if second.ID == first || second.Digest == w.request(first).Digest {
		t.Fatal("the escalation must have its own id and digest")
	}
	w.refused(w.approve(auditor, first), contracts.Expired)
	w.refused(w.approve(reviewer, second.ID), contracts.Forbidden)
	w.same(w.resume(first), "expired")
	w.states("pending", second.ID)

	w.pass(5 * time.Minute)
	w.tick(first)
	third := w.request(second.ID).EscalatedTo
	w.same(w.request(third).Deadline, w.now.Add(24*time.Hour))
	w.pass(24 * time.Hour)
	w.tick(first)
	w.same(w.run(first).State(), contracts.RunRunning)
	w.same(w.resume(third), `expired on_expired="hold"`)
	w.same(w.run(first).State(), contracts.RunCompleted)
}

func TestAnEscalationCanBeApproved(t *testing.T) {
	w := newWorld(t)
	first := w.open(contracts.OpenInput{TimeoutMS: minuteMS, Content: raw(`1`), Escalate: []contracts.Escalation{{Role: "finance"}}})
	w.pass(time.Minute)
	w.tick(first)
	second := w.request(first).EscalatedTo
	w.same(w.run(first).UsesCapacity(), true)
	w.must(w.approve(treasurer, second))
	w.same(w.run(first).UsesCapacity(), false)
	w.same(w.resume(second), "approved content=1")
	w.same(w.resume(first), "expired")
}

func TestExpiryWithoutAFallbackEndsTheRun(t *testing.T) {
	w := newWorld(t)
	run := w.startRun(contracts.PresentAll)
	soon := w.open(contracts.OpenInput{RunID: run, TimeoutMS: minuteMS})
	alsoDue := w.open(contracts.OpenInput{RunID: run, TimeoutMS: minuteMS, Escalate: []contracts.Escalation{{Role: "audit"}}})
	later := w.open(contracts.OpenInput{RunID: run, TimeoutMS: 2 * minuteMS})

	// No timer has fired, yet the run is over: its other request cannot be approved.
	w.pass(time.Minute)
	w.refused(w.approve(reviewer, later), contracts.AlreadyResolved)
	w.states("expired expired cancelled", soon, alsoDue, later)
	w.same(w.request(alsoDue).EscalatedTo, "")
	w.same(w.run(run).State(), contracts.RunExpired)
}
