package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) planCommand() *cobra.Command {
	cmd := parentCommand("plan", "Choose plans for model and tool calls, and run them under a budget",
		a.planSelectCommand(), a.planStartCommand(), a.planReplanCommand(),
		a.planPermitCommand(), a.planDispatchCommand(), a.planReportCommand(), a.planCancelCommand(), a.planReconcileCommand(),
		a.planListCommand(), a.planShowCommand(), a.planExplainCommand(), a.planVerifyCommand(), a.planCalibrationCommand())
	cmd.Long = `Choose plans for model and tool calls, and run them under a budget.

A proposal is one way to do a piece of work. It is a tree of nodes, and each node is one
call to a model or tool. The proposal that is selected becomes the plan. A lineage records
all the plans that were tried for the work, and the ID in these commands is a lineage's id.

Use 'plan start' to open a lineage. For each node, use 'plan dispatch', make the call
yourself, and use 'plan report'. If the plan fails, replace it with 'plan replan'. A person
is asked if a plan could exceed its budget, or if a policy requires approval.`
	return cmd
}

func (a *app) planListCommand() *cobra.Command {
	var in contracts.ListLineagesInput
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List lineages, which record the plans tried for a piece of work",
		Example: "  countersign plan list --as admin --unreconciled",
		Args:    argsAndNoEmptyFlags,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListLineages(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "lineages", "ID STATE AUTHORITY BUDGET RESERVED UPDATED TASK", func(l contracts.Lineage) []string {
				authority := l.Authority
				reserved := string(authority.Committed + "/" + authority.Budget)
				return []string{
					l.ID, lineageState(&l), string(authority.Status), l.Budget, reserved, formatRelative(l.UpdatedAt), l.TaskFingerprint,
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.State), "state", "", "list only lineages in this `state`, such as active")
	flags.StringVar(&in.Budget, "budget", "", "list only lineages under the budget with this `name`")
	flags.BoolVar(&in.Unreconciled, "unreconciled", false,
		"list only lineages that are blocked by an unknown outcome and need 'plan reconcile'")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state", "active", "completed", "cancelled", "blocked")
	return cmd
}

func lineageState(l *contracts.Lineage) string {
	if !l.ErasedAt.IsZero() {
		return string(l.State) + " (erased)"
	} else if l.Reconciliation != nil {
		return string(l.State) + " (reconciled)"
	}
	return string(l.State)
}

func (a *app) planCalibrationCommand() *cobra.Command {
	var in contracts.CalibrationInput
	cmd := &cobra.Command{
		Use:   "calibration",
		Short: "Show the 95th percentile of reported usage and latency for each model and tool",
		Args:  argsAndNoEmptyFlags,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.Calibration(ctx, in)
			if err != nil {
				return err
			}
			const heading = "CANDIDATE WORKLOAD SAMPLES UNKNOWN UNMETERED ENOUGH LATENCY USAGE"
			return printPage(a, page, "reports", heading, func(m contracts.Calibration) []string {
				return []string{
					m.Candidate, m.Workload, strconv.Itoa(m.Samples), strconv.Itoa(m.Unknown), strconv.Itoa(m.Unmetered),
					map[bool]string{false: "no", true: "yes"}[m.Enough], formatLatency(m.LatencyMS), formatUsage(m.Usage),
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Candidate, "candidate", "", "show only the model or tool with this `id`")
	flags.StringVar(&in.Workload, "workload", "", "show only the workload with this `name`")
	flags.StringVar(&in.Policy, "policy", "", "use the calibration settings of the policy with this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

// completeLineages completes the ids of the newest lineages in a state, or in any state if it is
// empty.
func (a *app) completeLineages(state contracts.LineageState) cobra.CompletionFunc {
	return a.completeIDs(func(ctx context.Context, c *client.Client) (ids []cobra.Completion, err error) {
		page, err := c.ListLineages(ctx, contracts.ListLineagesInput{State: state})
		for i := 0; err == nil && i < len(page.Items); i++ {
			l := page.Items[i]
			ids = append(ids, cobra.CompletionWithDesc(l.ID, string(l.State)+", under "+l.Budget))
		}
		return ids, err
	})
}
