package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) planShowCommand() *cobra.Command {
	var history, wait bool
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a lineage, with its current plan and how much of the budget is reserved",
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeLineages(""),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if history {
				return a.showHistory(c.LineageHistory(ctx, args[0]))
			}
			l, err := c.GetLineage(ctx, args[0])
			switch {
			case err != nil:
				return err
			case wait && !l.ErasedAt.IsZero():
				return errErased(l)
			case wait:
				a.printPendingGates(ctx, c, l)
				return a.reportAuthority(ctx, c, l, true, a.printLineage)
			}
			return a.printLineage(l)
		}),
	}
	cmd.Flags().BoolVar(&history, "history", false, "show the lineage's history of events instead")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for any pending approvals, and exit with 0 if the plan may then run")
	cmd.MarkFlagsMutuallyExclusive("history", "wait")
	return cmd
}

func (a *app) printLineage(l *contracts.Lineage) error {
	if a.json {
		return writeJSON(a.out, l)
	}
	view := newDetailView(a.out)
	describeLineage(view, l)
	if !l.ErasedAt.IsZero() {
		return view.print(a.out)
	}
	view.field("Plan", fmt.Sprintf("%s: expected %s, at worst %s", l.Plan.ID, l.Plan.Expected, l.Plan.Maximum))
	describePlan(view, *l.Plan, l.Authority.Currency)
	describeGatesAndSteps(view, l.Attempts[len(l.Attempts)-1])
	return view.print(a.out)
}

// errErased returns the refusal of a command that needs the plan of an erased lineage.
func errErased(l *contracts.Lineage) error {
	const detail = "lineage %s was %s, and has been erased; start a new lineage with a new key"
	return contracts.Gone.Errorf(detail, l.ID, l.State).WithRecord(l.ID, string(l.State))
}

func describeLineage(view *detailView, l *contracts.Lineage) {
	authority := l.Authority
	view.field("Lineage", l.ID)
	view.field("State", lineageState(l))
	view.field("Teams", strings.Join(l.Teams, ", "))
	view.holdNotice(l.Held)
	if l.ErasedAt.IsZero() {
		view.field("Task", fmt.Sprintf("%s, scope revision %d", l.TaskFingerprint, l.ScopeRevision))
	} else {
		view.field("Erased", formatTime(l.ErasedAt)+"; its task, plans and reasons are gone")
	}
	view.field("About", l.DataSubject)
	view.field("Budget", fmt.Sprintf("%s: %s of %s %s reserved, and %s left",
		l.Budget, authority.Committed, authority.Budget, authority.Currency, authority.Remaining))
	view.field("Catalogue", l.Catalogue)
	view.field("Policy", l.Policy)
	view.field("Started", "by "+l.Owner+", "+formatTime(l.CreatedAt))
	if len(l.Attempts) > 0 {
		view.field("Attempts", fmt.Sprintf("%d, of at most %d", len(l.Attempts), min(l.MaxAttempts, l.MaxReplans+1)))
	}
	view.field("Head", l.Head)
	view.field("Authority", string(authority.Status))
	view.field("  Reason", authority.Reason)
	if c := l.Cancellation; c != nil {
		view.field("Cancelled by", c.By)
		view.field("  Reason", c.Reason)
	}
	if r := l.Reconciliation; r != nil {
		view.field("Reconciled", fmt.Sprintf("as %s by %s, %s", r.Outcome, r.By, formatTime(r.At)))
		view.field("  Evidence", r.Evidence)
		view.field("  Usage", formatUsage(r.Usage))
	}
	if l.State == contracts.LineageActive || (l.State == contracts.LineageBlocked && l.Reconciliation == nil) {
		view.field("Next", nextStep(l))
	}
}

// describeGatesAndSteps adds the approvals that an attempt asked for, and the nodes that it
// dispatched.
func describeGatesAndSteps(view *detailView, a contracts.Attempt) {
	var gates, steps [][]string
	for _, g := range a.Gates {
		gates = append(gates, []string{string(g.Kind), g.ApprovalID, string(g.State), joinCommas(g.Signers)})
	}
	for _, step := range a.Steps {
		steps = append(steps, []string{
			step.Node, step.Candidate, string(step.Reserved), string(step.Outcome),
			string(step.Actual), formatLatency(step.LatencyMS), formatUsage(step.Usage),
		})
	}
	view.table("Asked of people", "GATE REQUEST STATE SIGNERS", gates)
	view.table("Dispatched", "NODE CANDIDATE RESERVED OUTCOME ACTUAL LATENCY USAGE", steps)
}
