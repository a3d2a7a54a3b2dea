package rules

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
)

// Erased reports whether l has been erased.
func (l *Lineage) Erased() bool { return !l.ErasedAt.IsZero() }

func (l *Lineage) gone() error {
	return l.refuse(contracts.Gone, "lineage %s was %s, and has been erased; start a new lineage with a new key", l.ID, l.State)
}

// Subjects returns the lineage's data subject, if it has one.
func (l *Lineage) Subjects() []forget.Subject {
	if l.DataSubject == "" {
		return nil
	}
	return []forget.Subject{forget.DataSubject(l.DataSubject)}
}

// ChargedAs returns the name of the lineage's task in its budget's journal. A journal cannot be erased, so it does
// not get the fingerprint of a task that is known to be about a person.
func (l *Lineage) ChargedAs() string {
	if l.DataSubject != "" {
		return "lineage:" + l.ID
	}
	return l.TaskFingerprint
}

// HowToFinish tells an admin how to end a lineage so that it can be erased. It returns "" for a finished one.
func (l *Lineage) HowToFinish() string {
	switch {
	case l.Finished():
		return ""
	case l.Unreconciled():
		return "it has an unknown outcome; reconcile it with countersign plan reconcile " + l.ID + " OUTCOME --evidence TEXT"
	default:
		return "it is active; let its host complete it, or cancel it with countersign plan cancel " + l.ID
	}
}

// Erase erases a finished lineage. The records of its spent permits keep a hash of their keys, which no call can
// read, until a compaction passes them through [Record.Erased].
type Erase struct {
	ID, By string
	At     time.Time
}

func (c Erase) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil {
		return err
	}
	if !l.Finished() {
		return l.refuse(contracts.WrongState, "lineage %s cannot be erased yet, because %s", l.ID, l.HowToFinish())
	}
	st.Lineage, st.Plan = l.erased(c.At), nil
	st.emit(contracts.EventLineageErased, c.By)
	return nil
}

// EndForErasure cancels a restored lineage that is known to have finished after the backup, in a way that is not known.
// The outcome of a dispatched node stays unknown, and its reservation stays in the account. The lineage gives up its
// task, as it did when it finished.
type EndForErasure struct{ ID string }

func (c EndForErasure) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil || l.Finished() {
		return err
	}
	if s := l.running(); s != nil {
		s.Outcome, s.ReportedIn = contracts.OutcomeUnknown, st.touch().Revision
	}
	st.end(contracts.LineageCancelled, "")
	return nil
}

// Erased returns any revision of a lineage or of a spent permit without what an erasure removes. It returns other
// records as they are.
func (r Record) Erased(at time.Time) Record {
	switch {
	case r.Lineage != nil:
		return Record{Lineage: r.Lineage.erased(at)}
	case r.Spent != nil:
		return Record{Spent: &Spent{Permit: r.Spent.Permit, LineageID: r.Spent.LineageID, Answer: r.Spent.Answer, ErasedAt: at}}
	default:
		return r
	}
}

// erased lists what an erasure keeps, so that a new field is erased unless it is added here. Of the names that the
// host chose, it keeps those of the plan and its nodes, which the events have too, and those of the workloads, without
// which calibration would file the steps' reports under the wrong work.
func (l *Lineage) erased(at time.Time) *Lineage {
	a := &l.Current
	kept := &Lineage{
		ID: l.ID, Owner: l.Owner, State: l.State, Revision: l.Revision, CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt, ErasedAt: at,
		Teams: l.Teams, TaskKey: l.TaskID(), Sources: l.Sources, MaxAttempts: l.MaxAttempts, MaxReplans: l.MaxReplans,
		Account: l.Account, Head: l.Head,
		Current: Attempt{
			By: a.By, Arithmetic: a.Arithmetic, Limit: a.Limit, Ceiling: a.Ceiling, Status: a.Status, Reason: a.Reason, Steps: a.Steps,
			Choice: contracts.Choice{
				PlanID: a.PlanID, Expected: a.Expected, Maximum: a.Maximum, Trigger: a.Trigger,
				ScopeRevision: a.ScopeRevision, BudgetRevision: a.BudgetRevision,
			},
		},
	}
	for _, g := range a.Gates {
		kept.Current.Gates = append(kept.Current.Gates, Gate{Gate: g.Gate, Digest: g.Digest})
	}
	if c := l.Cancellation; c != nil {
		kept.Cancellation = &contracts.Cancellation{By: c.By}
	}
	if r := l.Reconciliation; r != nil {
		kept.Reconciliation = &contracts.Reconciliation{Outcome: r.Outcome, Usage: r.Usage, By: r.By, At: r.At}
	}
	return kept
}
