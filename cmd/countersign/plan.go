package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) planCommand() *cobra.Command {
	return parentCommand("plan", "Choose plans, run them under a budget, and explain them",
		a.planSelectCommand(), a.planStartCommand(), a.planReplanCommand(),
		a.planPermitCommand(), a.planDispatchCommand(), a.planReportCommand(), a.planCancelCommand(), a.planReconcileCommand(),
		a.planListCommand(), a.planShowCommand(), a.planExplainCommand(), a.planVerifyCommand(), a.planCalibrationCommand())
}

func (a *app) planListCommand() *cobra.Command {
	var in contracts.ListLineagesInput
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List lineages, newest first",
		Example: "  countersign plan list --as admin --unreconciled",
		Args:    exactly(0),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListLineages(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "lineages", "ID STATE AUTHORITY BUDGET RESERVED UPDATED TASK", func(l contracts.Lineage) []string {
				authority := l.Authority
				reserved := string(authority.Committed + "/" + authority.Budget)
				return []string{l.ID, lineageState(&l), string(authority.Status), l.Budget, reserved, formatRelative(l.UpdatedAt), l.TaskFingerprint}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.State), "state", "", "those in this `state`, such as active")
	flags.StringVar(&in.Budget, "budget", "", "those under the budget of this `name`")
	flags.BoolVar(&in.Unreconciled, "unreconciled", false, "those that an unknown outcome blocks, and that hold their task")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state", "active", "completed", "cancelled", "blocked")
	return cmd
}

func lineageState(l *contracts.Lineage) string {
	if l.Reconciliation != nil {
		return string(l.State) + " (reconciled)"
	}
	return string(l.State)
}

func (a *app) planCalibrationCommand() *cobra.Command {
	var in contracts.CalibrationInput
	cmd := &cobra.Command{
		Use:   "calibration",
		Short: "Show the p95 of reported usage and latency",
		Args:  exactly(0),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.Calibration(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "reports", "CANDIDATE WORKLOAD SAMPLES UNKNOWN UNMETERED ENOUGH LATENCY USAGE", func(m contracts.Calibration) []string {
				return []string{
					m.Candidate, m.Workload, strconv.Itoa(m.Samples), strconv.Itoa(m.Unknown), strconv.Itoa(m.Unmetered),
					map[bool]string{false: "no", true: "yes"}[m.Enough], formatLatency(m.LatencyMS), formatUsage(m.Usage),
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Candidate, "candidate", "", "for the candidate with this `id`")
	flags.StringVar(&in.Workload, "workload", "", "for the workload of this `name`")
	flags.StringVar(&in.Policy, "policy", "", "by the calibration settings of the policy of this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

// completeLineages offers the ids of the newest lineages in a state, or in any.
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
