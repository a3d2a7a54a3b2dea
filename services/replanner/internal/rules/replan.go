package rules

import (
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// Replan replaces a lineage's plan.
type Replan struct {
	Offer
	ID, Head, Node string
	Trigger        contracts.Trigger

	// These fields are for a change of scope. NewTask is the record of the new task, if it exists.
	TaskFingerprint string
	Requirements    *contracts.Requirements
	NewTask         *Task
	NewTaskKey      string
}

func (c Replan) apply(st *step) error {
	l, err := st.lineage(c.ID)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(l.Begun[1:], func(b Begun) bool { return b.Keyed.Key == c.Keyed.Key }); i >= 0 && c.Keyed.Key != "" {
		return l.repeat(l.Begun[1+i], c.Keyed)
	}
	if err := c.check(l); err != nil {
		return err
	}
	if c.Trigger == contracts.TriggerScopeChanged {
		err = c.changeScope(st)
	} else {
		err = c.checkTrigger(st)
	}
	if err != nil {
		return err
	}
	return st.accept(c.Offer, contracts.Choice{Trigger: c.Trigger, FailedNode: c.Node}, contracts.EventReplanned)
}

func (c Replan) check(l *Lineage) error {
	scope, newScope := l.Current.ScopeRevision, c.Trigger == contracts.TriggerScopeChanged
	switch idle := l.checkIdle(); {
	case l.State == contracts.LineageActive && c.Head != l.Head:
		const detail = "that is not the head of lineage %s, whose plan has been replaced since; read the lineage again"
		return l.refuse(contracts.Stale, detail, l.ID).WithField("head")
	case idle != nil:
		return idle
	case newScope && c.ScopeRevision <= scope:
		return l.refuse(contracts.Stale, "scope_changed needs a scope_revision above %d", scope).WithField("scope_revision")
	case !newScope && c.ScopeRevision != scope:
		const detail = "the scope_revision of lineage %s is %d; only the trigger scope_changed can change it"
		return l.refuse(contracts.Stale, detail, l.ID, scope).WithField("scope_revision")
	case len(l.Begun) >= l.MaxAttempts || len(l.Begun) > l.MaxReplans:
		const detail = "lineage %s has had %d plans, with max_attempts %d and max_replans %d; continue with this plan, or cancel the lineage"
		return l.refuse(contracts.LimitReached, detail, l.ID, len(l.Begun), l.MaxAttempts, l.MaxReplans)
	case c.Node != "" && l.step(c.Node) == nil:
		return l.refuse(contracts.WrongState, "the current plan has dispatched no node %s", c.Node).WithField("node")
	}
	return nil
}

// changeScope moves the lineage, and its account, to another task.
func (c Replan) changeScope(st *step) error {
	l := st.Lineage
	switch {
	case c.TaskFingerprint == "" || c.TaskFingerprint == l.TaskFingerprint:
		return invalid("task_fingerprint", "scope_changed needs a fingerprint that differs from the current one")
	case c.Requirements == nil:
		return invalid("requirements", "scope_changed needs new requirements; send {} if there are none")
	}
	st.releaseTask()
	l.TaskFingerprint, l.TaskKey, l.Requirements = c.TaskFingerprint, c.NewTaskKey, *c.Requirements
	return st.acquireTask(c.NewTask)
}

// checkTrigger returns an error unless the lineage's record confirms the trigger.
func (c Replan) checkTrigger(st *step) error {
	l, a := st.Lineage, &st.Lineage.Current
	switch {
	case c.TaskFingerprint != "" && c.TaskFingerprint != l.TaskFingerprint:
		return invalid("task_fingerprint", "only the trigger scope_changed can change this")
	case c.Requirements != nil && plans.Fingerprint(c.Requirements) != a.Fingerprints.Requirements:
		return invalid("requirements", "only the trigger scope_changed can change these")
	}
	confirmed := c.Node != "" && string(l.step(c.Node).Outcome) == string(c.Trigger)
	switch c.Trigger {
	case contracts.TriggerExecutionFailed, contracts.TriggerValidationFailed:
		if c.Node == "" {
			return invalid("node", "%s needs the node on which that was reported", c.Trigger)
		}
	case contracts.TriggerPermitExpired:
		permit := a.newestPermit()
		confirmed = permit != nil && !st.now.Before(permit.ExpiresAt)
	case contracts.TriggerAuthorityRefused:
		confirmed = a.Status == contracts.AuthorityRejected
	default:
		confirmed = confirmed || slices.ContainsFunc(st.staleReasons(c.Evidence), func(d staleReason) bool { return d.trigger == c.Trigger })
	}
	if !confirmed {
		return l.refuse(contracts.WrongState, "the record of lineage %s does not confirm the trigger %s", l.ID, c.Trigger).WithField("trigger")
	}
	return nil
}
