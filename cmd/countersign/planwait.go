package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// printPendingGates logs each pending request about a lineage's current plan, with the command that
// approves it.
func (a *app) printPendingGates(ctx context.Context, c *client.Client, l *contracts.Lineage) {
	for _, g := range l.Attempts[len(l.Attempts)-1].Gates {
		if g.State != contracts.StatePending {
			continue
		}
		r, err := c.Get(ctx, g.ApprovalID)
		if err != nil { // The request belongs to another host, or the approval service has not opened it yet.
			r = &contracts.Request{Title: "the gate " + string(g.Kind)}
		}
		a.logf("A person is asked: %s", r.Title)
		flags := a.deciderFlags(&contracts.Request{Role: r.Role, OnBehalfOf: l.Attempts[len(l.Attempts)-1].By})
		a.logf("  countersign approve%s %s", flags, g.ApprovalID)
	}
}

// reportAuthority waits for pending approvals if wait is set, logs whether the plan may run, and
// calls show. It returns an exitStatus if the plan is known not to run, and nil if the plan is
// authorized or is still waiting.
func (a *app) reportAuthority(
	ctx context.Context, c *client.Client, l *contracts.Lineage, wait bool, show func(*contracts.Lineage) error,
) (err error) {
	plan := l.Attempts[len(l.Attempts)-1].Hash
	if id := l.ID; wait && l.Authority.Status == contracts.ApprovalRequired {
		l, err = c.AwaitLineage(ctx, id)
		if err != nil {
			a.logf("Lineage %s is unaffected; run 'countersign plan show --wait %[1]s' to wait again.", id)
			return err
		} else if !l.ErasedAt.IsZero() {
			return errErased(l)
		}
	}
	sentence, status := nextStep(l), authorityStatus(l)
	// If the plan was replaced, the lineage's authority is about the new plan and not the one that
	// was waited for.
	if l.Attempts[len(l.Attempts)-1].Hash != plan {
		sentence, status = "Another plan has replaced it.", exitCancelled
	}
	a.logf("%s", sentence)
	if err := show(l); err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

// authorityStatus returns the exit status for a lineage's state and authority.
func authorityStatus(l *contracts.Lineage) int {
	switch reason := l.Authority.Reason; {
	case l.State == contracts.LineageBlocked:
		return exitUnknown
	case l.State != contracts.LineageActive || reason == string(contracts.StateCancelled):
		return exitCancelled
	case l.Authority.Status != contracts.AuthorityRejected:
		return 0
	case reason == contracts.ReasonBudgetExpired || reason == string(contracts.StateExpired):
		return exitExpired
	default:
		return exitRejected
	}
}

// nextStep returns a sentence that describes a lineage's state and what must happen next.
func nextStep(l *contracts.Lineage) string {
	switch {
	case l.State == contracts.LineageBlocked && l.Reconciliation == nil:
		return "The lineage is blocked by an unknown outcome. Its task cannot continue until you run 'countersign plan reconcile'."
	case l.Reconciliation != nil:
		return "The lineage is reconciled, and its task is free for another."
	case l.State != contracts.LineageActive:
		return "The lineage is " + string(l.State) + "."
	case l.Dispatched != "":
		return "Node " + l.Dispatched + " is dispatched, and waits for its report."
	case l.Authority.Status == contracts.ApprovalRequired:
		return "Nothing is dispatched without approval."
	case !l.Authority.DispatchAuthorized:
		return "Not authorized (" + l.Authority.Reason + "); replan, or cancel."
	}
	i := slices.IndexFunc(l.Plan.Nodes, func(n contracts.PlanNode) bool { return n.ID == l.NextNode })
	if i < 0 {
		return "Nothing in the plan follows that failure; replan, or cancel."
	}
	n := l.Plan.Nodes[i]
	return fmt.Sprintf("Authorized. The next node is %s, on %s, for %s %s.", n.ID, n.Candidate, n.Cost, l.Authority.Currency)
}
