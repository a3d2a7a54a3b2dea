package rules

import (
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// Report records how a dispatched node ended. Repeating the same report changes nothing.
type Report struct {
	By string
	contracts.ReportInput
}

func (c Report) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil {
		return err
	}
	s := l.step(c.Node)
	switch {
	case s == nil:
		return l.refuse(contracts.WrongState, "the current plan has dispatched no node %s", c.Node).WithField("node")
	case c.Permit != "" && c.Permit != s.Permit:
		return l.refuse(contracts.Stale, "node %s of the current plan was dispatched on another permit", c.Node).WithField("permit")
	case s.Outcome == c.Outcome && s.Usage == c.Usage && string(encode(s.LatencyMS)) == string(encode(c.LatencyMS)):
		return nil
	case l.Unreconciled():
		return l.refuse(contracts.WrongState, "lineage %s is blocked by an unknown outcome; reconcile it", l.ID)
	case s.Outcome != "":
		return l.refuse(contracts.WrongState, "node %s was reported as %s, and a report never changes", c.Node, s.Outcome)
	}
	return c.record(st, s)
}

func (c Report) record(st *step, s *Step) error {
	l, n := st.touch(), st.node(s.Node)
	actual, err := plans.Actual(c.Usage, n.Prices)
	if err != nil {
		return err
	}
	st.commit(n, actual.Excess(plans.Cost(n)))
	s.Outcome, s.Usage, s.LatencyMS, s.ReportedIn = c.Outcome, c.Usage, c.LatencyMS, l.Revision
	if c.Usage != (contracts.Usage{}) {
		s.Actual = actual.Decimal()
	}
	if i := slices.IndexFunc(n.Outcomes, func(o contracts.NodeOutcome) bool { return o.Code == c.Outcome }); i >= 0 {
		l.Current.Next = n.Outcomes[i].Next
	}
	data := st.emit(contracts.EventReported, c.By)
	data.Node, data.Outcome, data.Amount = s.Node, string(s.Outcome), s.Actual
	switch {
	case c.Outcome == contracts.OutcomeUnknown:
		st.end(contracts.LineageBlocked, c.By)
	case c.Outcome == contracts.OutcomeSuccess && l.Current.Next == "":
		st.end(contracts.LineageCompleted, c.By)
	}
	return nil
}

var endings = map[contracts.LineageState]contracts.EventType{
	contracts.LineageCompleted: contracts.EventLineageCompleted,
	contracts.LineageCancelled: contracts.EventLineageCancelled,
	contracts.LineageBlocked:   contracts.EventLineageBlocked,
}

// end ends the lineage, and appends the final entry to its chain. The limits on attempts do not
// apply to that entry.
func (st *step) end(state contracts.LineageState, by string) {
	l := st.Lineage
	st.withdraw()
	if l.Current.Status == contracts.ApprovalRequired {
		l.Current.Status, l.Current.Reason = contracts.AuthorityRejected, string(contracts.StateSuperseded)
	}
	l.State, l.End = state, st.appendEntry(contracts.Entry{By: by, End: state})
	if state == contracts.LineageBlocked {
		st.putTask(Task{Holder: l.ID, Blocked: true})
	} else {
		st.releaseTask()
	}
	st.emit(endings[state], by)
}

// Cancel ends a lineage. Its reservations stay in the account.
type Cancel struct {
	By string
	contracts.CancelLineageInput
}

func (c Cancel) apply(st *step) error {
	l, err := st.lineage(c.ID)
	switch {
	case err != nil || l.Cancellation != nil:
		return err
	case l.State != contracts.LineageActive:
		return l.checkIdle()
	}
	l.Cancellation = &contracts.Cancellation{By: c.By, Reason: text.Line(c.Reason)}
	if s := l.running(); s != nil {
		s.Outcome, s.ReportedIn = contracts.OutcomeUnknown, st.touch().Revision
		st.end(contracts.LineageBlocked, c.By)
	} else {
		st.end(contracts.LineageCancelled, c.By)
	}
	return nil
}

// Reconcile records how a node with an unknown outcome really ended. The lineage stays blocked, but
// its task may then start another.
type Reconcile struct {
	By string
	contracts.ReconcileLineageInput
}

func (c Reconcile) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil {
		return err
	}
	switch was := l.Reconciliation; {
	case text.Line(c.Evidence) == "":
		return invalid("evidence", "say where the outcome was found")
	case l.State != contracts.LineageBlocked:
		return l.refuse(contracts.WrongState, "lineage %s is %s, and has no unknown outcome", l.ID, l.State)
	case was != nil && was.Outcome == c.Outcome && was.Usage == c.Usage:
		return nil
	case was != nil:
		return l.refuse(contracts.WrongState, "%s has reconciled lineage %s as %s, and that never changes", was.By, l.ID, was.Outcome)
	}
	s := l.Current.Steps[len(l.Current.Steps)-1]
	n := st.node(s.Node)
	actual, err := plans.Actual(c.Usage, n.Prices)
	if err != nil {
		return err
	}
	reported, _ := plans.Actual(s.Usage, n.Prices) // the usage was validated when it was reported
	st.commit(n, actual.Excess(exact.Max(plans.Cost(n), reported)))
	l.Reconciliation = &contracts.Reconciliation{Outcome: c.Outcome, Evidence: text.Line(c.Evidence), Usage: c.Usage, By: c.By, At: st.now}
	st.releaseTask()
	data := st.emit(contracts.EventLineageReconciled, c.By)
	data.Node, data.Outcome = s.Node, string(c.Outcome)
	return nil
}
