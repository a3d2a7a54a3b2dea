package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// printPendingGates says what people are asked about a lineage's plan, and how they answer.
func (a *app) printPendingGates(ctx context.Context, c *client.Client, l *contracts.Lineage) {
	for _, g := range l.Attempts[len(l.Attempts)-1].Gates {
		if g.State != contracts.StatePending {
			continue
		}
		r, err := c.Get(ctx, g.ApprovalID)
		if err != nil { // it is another host's, or the approval service has yet to open it
			r = &contracts.Request{Title: "the gate " + string(g.Kind)}
		}
		a.logf("A person is asked: %s", r.Title)
		a.logf("  countersign approve%s %s", a.deciderFlags(&contracts.Request{Role: r.Role, OnBehalfOf: l.Attempts[len(l.Attempts)-1].By}), g.ApprovalID)
	}
}

// reportAuthority waits for people if it is told to, and shows the lineage. It returns nil
// unless the plan is known not to run.
func (a *app) reportAuthority(ctx context.Context, c *client.Client, l *contracts.Lineage, wait bool, show func(*contracts.Lineage) error) (err error) {
	plan := l.Attempts[len(l.Attempts)-1].Hash
	if id := l.ID; wait && l.Authority.Status == contracts.ApprovalRequired {
		if l, err = c.AwaitLineage(ctx, id); err != nil {
			a.logf("Lineage %s goes on; 'countersign plan show --wait %[1]s' waits again.", id)
			return err
		}
	}
	sentence, status := nextStep(l), authorityStatus(l)
	if l.Attempts[len(l.Attempts)-1].Hash != plan { // its authority is not the answer to what was asked
		sentence, status = "Another plan has replaced it.", exitCancelled
	}
	a.logf("%s", sentence)
	if err := show(l); err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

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

// nextStep says where a lineage stands, and what it needs.
func nextStep(l *contracts.Lineage) string {
	switch {
	case l.State == contracts.LineageBlocked && l.Reconciliation == nil:
		return "The lineage is blocked by an unknown outcome, and holds its task until 'countersign plan reconcile'."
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
