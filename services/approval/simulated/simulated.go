// Package simulated is the approval service's actor in the simulation. It runs the service's rules,
// and plays the people who decide. Only tests use it.
package simulated

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/simulation"
	"github.com/countersign/countersign/services/internal/work"
)

type actor struct {
	*simulation.World
	store   simulation.Store[rules.Record]
	started time.Time

	ids      []string
	resolved map[string]contracts.State
}

// New returns the actor.
func New(w *simulation.World) simulation.Actor {
	return &actor{World: w, store: simulation.NewStore[rules.Record](w), started: w.Now, resolved: map[string]contracts.State{}}
}

// apply runs cmd on a service's request, which is its own run.
func (a *actor) apply(id string, cmd rules.Command) (rules.Request, error) {
	rec, s := a.store.Get(id), rules.State{Requests: map[string]rules.Request{}}
	s.Run = rec.Run
	if rec.Request != nil {
		s.Requests[id] = *rec.Request
	} else {
		a.ids = append(a.ids, id)
	}
	change, refusal := rules.Apply(s, cmd, a.Now)
	a.store.Put(change.Records(), change.Bodies)
	for _, e := range change.Effects {
		a.Emit(e.Effect)
	}
	r := change.State.Requests[id]
	if was, ok := a.resolved[id]; ok && was != r.State {
		a.Fatalf("request %s was %s, and is %s", id, was, r.State)
	} else if r.State.Resolved() {
		a.resolved[id] = r.State
	}
	return r, refusal
}

func (a *actor) Act() {
	id := a.Recent(a.ids)
	if pending := a.Waiting(); len(pending) > 0 && a.IntN(4) > 0 {
		id = simulation.Pick(a.World, pending...)
	}
	switch move := a.IntN(24); {
	case id == "" || move > 15: // people are slower than programs
	case move == 0:
		_, _ = a.apply(id, rules.Cancel{By: simulation.Operator, CancelInput: contracts.CancelInput{ID: id}})
	case move == 1:
		a.decide(id, contracts.Reject, false)
	case move == 2:
		a.decide(id, contracts.RequestChanges, false)
	case move < 9:
		a.decide(id, contracts.Approve, move < 5)
	default:
		_, _ = a.apply(id, rules.Tick{})
	}
}

func (a *actor) decide(id string, verdict contracts.Verdict, edit bool) {
	before := a.store.Get(id).Request
	meant := a.store.Load(before.Content)
	cmd := rules.Decide{By: simulation.Operator, Content: meant, DecideInput: contracts.DecideInput{
		ID: id, Verdict: verdict, Digest: before.Digest, Nonce: a.NewID(),
	}}
	if edit && before.Editable {
		draft := simulation.Decode[contracts.DraftContent](a.World, meant)
		draft.Text += ", edited"
		meant, _ = json.Marshal(draft) // it was decoded from JSON
		cmd.EditedContent = meant
	}
	if _, err := a.apply(id, cmd); err != nil || before.State.Resolved() {
		return
	}
	if !before.Deadline.IsZero() && !a.Now.Before(before.Deadline) {
		a.Fatalf("request %s took a verdict at %v, with the deadline %v", id, a.Now, before.Deadline)
	}
	if verdict == contracts.Approve {
		a.Signed[id] = simulation.Signature{Content: meant}
	}
}

func (a *actor) Receive(body []byte) {
	q := simulation.Decode[work.Question](a.World, body)
	_, was := a.resolved[q.ID]
	r, err := a.apply(q.ID, rules.Ask{Question: q, Started: a.started})
	a.Must(err)
	if !was && r.State == contracts.StateApproved {
		a.Signed[q.ID] = simulation.Signature{Content: q.Content, Timed: true}
	}
}

func (a *actor) Waiting() []string {
	return slices.DeleteFunc(slices.Clone(a.ids), func(id string) bool { return a.resolved[id] != "" })
}

func (a *actor) Finish() bool {
	waiting := a.Waiting()
	for _, id := range waiting {
		a.decide(id, contracts.Approve, false)
	}
	return len(waiting) > 0
}
