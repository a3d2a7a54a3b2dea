// Package rules contains the logic of the replanner service as pure functions. It reads no clock,
// generates no random numbers and does no I/O. A lineage goes through these steps:
//
//	start -> permit -> dispatch -> report -> completed
//	  ^        ^---- next node ----'|'---> blocked, by an unknown outcome
//	  '------------ replan ----------'
//
// While a lineage is active, or blocked and not yet reconciled, its task's account is stored in the
// lineage. A dispatch therefore changes one record, and two dispatches can never both spend the
// same remaining budget.
package rules

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// State is everything that a command can read or change. A field is nil if there is no such record.
type State struct {
	Lineage *Lineage
	Plan    *contracts.Plan // the lineage's current plan, which is shared and immutable
	Held    bool            // the lineage is on hold, which the service enforces
	Task    *Task           // the lineage's task, or the task that a start names
}

// Evidence is the current budget, catalogue and policy.
type Evidence struct {
	Budget    Budget
	Catalogue *plans.Catalogue
	Policy    contracts.PutPolicyInput
}

// Command is an action by a caller or by the approval service.
type Command interface{ apply(*step) error }

// Change is the result of a command.
type Change struct {
	State   State
	Records []Record // to store
	Bodies  []record.Body
	Effects []record.Effect // to store with the lineage

	// Committed is what the command added to the task's account, which also counts towards the budget's
	// total. Candidate is the candidate on which it was spent.
	Committed exact.Number
	Candidate string
}

// Apply runs cmd on s at the time now. It does not modify s. A refusal comes with no change.
func Apply(s State, cmd Command, now time.Time) (Change, error) {
	st := &step{State: s, now: now}
	if s.Lineage != nil {
		if _, reads := cmd.(Get); !reads && s.Lineage.Erased() {
			return Change{State: s}, s.Lineage.gone()
		}
		st.Lineage = s.Lineage.clone()
	}
	if err := cmd.apply(st); err != nil || !st.changed {
		return Change{State: s}, err
	}
	st.change.State, st.change.Records = st.State, append(st.change.Records, Record{Lineage: st.Lineage})
	return st.change, nil
}

// step is a change in progress, which works on a copy of the lineage.
type step struct {
	State
	now     time.Time
	changed bool
	change  Change
}

// touch marks the lineage as changed, and advances its revision once for each change.
func (st *step) touch() *Lineage {
	l := st.Lineage
	if !st.changed {
		st.changed, l.Revision, l.UpdatedAt = true, l.Revision+1, st.now
	}
	return l
}

func (st *step) put(r Record) { st.change.Records = append(st.change.Records, r) }

// keep arranges for JSON to be stored with the change, and returns its body.
func (st *step) keep(raw []byte) record.Body {
	body := record.NewBody(raw)
	st.change.Bodies = append(st.change.Bodies, body)
	return body
}

// emit adds an event that describes the lineage's current state.
func (st *step) emit(event contracts.EventType, by string) *contracts.EventData {
	l := st.touch()
	e := &record.Event{Type: event, Subject: l.ID, Data: contracts.EventData{
		Owner: l.Owner, By: by, State: string(l.State), Revision: l.Revision, Head: l.Head, Budget: l.Budget, PlanID: l.Current.PlanID,
		Authority: string(l.Current.Status), Currency: l.Current.Arithmetic.Currency, Committed: l.Account.Total().Decimal(), Teams: l.Teams,
	}}
	st.change.Effects = append(st.change.Effects, record.Effect{Event: e})
	return &e.Data
}

// lineage returns the command's lineage. The service has checked that the caller may see it.
func (st *step) lineage(id string) (*Lineage, error) {
	if st.Lineage == nil {
		return nil, NoLineage(id)
	}
	return st.Lineage, nil
}

// NoLineage returns the error for a call on a lineage that does not exist.
func NoLineage(id string) error {
	return contracts.NotFound.Errorf("there is no lineage %s; check the id", id)
}

// checkIdle returns an error unless the lineage is active and has no unreported dispatch.
func (l *Lineage) checkIdle() error {
	if l.State != contracts.LineageActive {
		return l.refuse(contracts.WrongState, "lineage %s is %s, and never reopens", l.ID, l.State)
	}
	if s := l.running(); s != nil {
		return l.refuse(contracts.WrongState, "node %s is dispatched; report it, as outcome_unknown if you cannot tell how it ended", s.Node)
	}
	return nil
}

func (l *Lineage) refuse(code contracts.Code, format string, args ...any) *contracts.Problem {
	return code.Errorf(format, args...).WithRecord(l.ID, string(l.State))
}

func invalid(field, format string, args ...any) *contracts.Problem {
	return contracts.Invalid.Errorf(field+": "+format, args...).WithField(field)
}

// encode returns v as JSON. The text in v must have been decoded from JSON, so that encoding cannot
// fail.
func encode(v any) []byte {
	data, _ := json.Marshal(v, json.Deterministic(true))
	return data
}

// Get reads a lineage.
type Get struct{ ID string }

func (c Get) apply(st *step) error {
	_, err := st.lineage(c.ID)
	return err
}
