// Package rules contains the logic of the approval service as one pure function, [Apply]. It reads
// no clock, generates no random numbers and does no I/O. A request moves through these states:
//
//	queued -> pending -> approved, rejected, changes_requested -> resume
//	                  -> expired   -> escalation, else on_expired, else the run ends
//	                  -> cancelled -> the run ends
//
// A request for an action can also be approved or denied by a rule as it is opened.
//
// Every request belongs to a run, and a standalone request has a run of its own. A command sees one
// run together with its open requests. Every change also writes the run, so the run's
// compare-and-swap serializes all changes within it.
package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// State is everything that a command can read or change: a run, each of its open requests, and the
// request that the command names. Run is nil if the run does not exist yet.
type State struct {
	Run      *Run
	Requests map[string]Request

	// Allowance is the requester's, if the command has an Assessed with any Limits, or is about a grant.
	// Otherwise it is nil. Standing is set in the second case.
	Allowance *Allowance
	Standing  Standing

	// DefaultIdleMS is the idle timeout of a run that has none of its own, or 0 for no timeout. Held is
	// true if the run is on hold after a restore.
	DefaultIdleMS int64
	Held          bool

	// VoidedVoters has the voters on these requests whose votes no longer count, each with the admin who
	// voided them.
	VoidedVoters map[string]string
}

// Command is an action by a caller, a timer or another service.
type Command interface {
	// apply must change nothing if it returns an error, except to record that refusal.
	apply(*step) error
}

// Change is the result of a command.
type Change struct {
	State State

	// Changed reports whether there is anything to store. If so, the run must be stored, and so
	// must the requests whose ids are in Requests, and the allowance if Charged is true.
	Changed  bool
	Charged  bool
	Requests []string
	Bodies   []record.Body
	Effects  []Effect
}

// Effect is a record.Effect, with the id of the request or run in whose history it belongs.
type Effect struct {
	Of string
	record.Effect
}

// Apply runs cmd on s at the time now. It does not modify s.
//
// Overdue requests and an idle run expire before the command runs, whether or not a timer has fired, and
// voided votes are removed. A refusal may therefore come with a change, which the caller must store before
// it returns the refusal.
func Apply(s State, cmd Command, now time.Time) (Change, error) {
	st := begin(s, now)
	st.expireDue()
	if !s.Held {
		st.expireIdle(s.DefaultIdleMS)
	}
	st.voidVotes(s.VoidedVoters)
	refusal := cmd.apply(st)
	return st.finish(), refusal
}

// step is a change in progress, which works on a copy of the state. The copy shares its slices with
// the original, so a rule must replace a slice and never write to it.
type step struct {
	now       time.Time
	run       *Run
	requests  map[string]*Request
	open      []*Request // the run's open requests, in order
	allowance *Allowance
	standing  Standing
	change    Change
}

func begin(s State, now time.Time) *step {
	st := &step{now: now, allowance: s.Allowance, standing: s.Standing, requests: make(map[string]*Request, len(s.Requests)+1)}
	for id, r := range s.Requests {
		st.requests[id] = &r
	}
	if s.Run != nil {
		st.run = new(*s.Run)
		for _, o := range st.run.Open {
			st.open = append(st.open, st.requests[o.ID])
		}
	}
	return st
}

func (st *step) finish() Change {
	for _, id := range st.change.Requests {
		st.requests[id].Version++
	}
	if st.change.Changed {
		st.run.Version++
		st.run.Open = st.openRequests()
		st.run.markActive(st.now)
	}
	st.change.State = State{Run: st.run, Allowance: st.allowance, Requests: make(map[string]Request, len(st.requests))}
	for id, r := range st.requests {
		st.change.State.Requests[id] = *r
	}
	return st.change
}

func (st *step) openRequests() (open []OpenRequest) {
	for _, r := range st.open {
		open = append(open, OpenRequest{ID: r.ID, Version: r.Version, Branch: r.Branch, State: r.State, Teams: r.Teams})
	}
	return open
}

// touch marks r, and with it the run, as changed.
func (st *step) touch(r *Request) {
	st.change.Changed = true
	if !slices.Contains(st.change.Requests, r.ID) {
		st.change.Requests = append(st.change.Requests, r.ID)
	}
}

// keep arranges for a new body to be stored with the change, and returns it.
func (st *step) keep(b record.Body) record.Body {
	st.change.Bodies = append(st.change.Bodies, b)
	return b
}

// with returns a copy of list with item appended. It does not modify list.
func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// without returns a copy of names that lacks name, or nil if nothing is left. It does not modify names.
func without(names []string, name string) (rest []string) {
	for _, other := range names {
		if other != name {
			rest = append(rest, other)
		}
	}
	return rest
}

func refuse(code contracts.Code, r *Request, format string, args ...any) *contracts.Problem {
	return code.Errorf(format, args...).WithRecord(r.ID, string(r.State))
}

func (st *step) refuseRun(code contracts.Code, format string, args ...any) *contracts.Problem {
	return code.Errorf(format, args...).WithRecord(st.run.ID, string(st.runState()))
}

// runState returns the run's state, including the changes that have been made so far.
func (st *step) runState() contracts.RunState {
	run := *st.run
	run.Open = st.openRequests()
	return run.State()
}
