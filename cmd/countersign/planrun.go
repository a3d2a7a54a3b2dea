package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) planPermitCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "permit ID",
		Short:             "Get a short-lived permit to dispatch a plan's next node, and print its id",
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: a.completeLineages(contracts.LineageActive),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			permit, err := c.Permit(ctx, args[0])
			if err != nil {
				return err
			}
			a.logf("The permit covers node %s until %s.", permit.Node, formatTime(permit.ExpiresAt))
			return a.printResult(permit, "%s", permit.ID)
		}),
	}
}

func (a *app) planDispatchCommand() *cobra.Command {
	var in contracts.DispatchInput
	cmd := &cobra.Command{
		Use:   "dispatch ID",
		Short: "Reserve the cost of a plan's next node, before you run that node",
		Long: `Reserve the cost of a plan's next node against the task's budget. The reservation is
permanent. The command spends the permit that --permit names, or else gets a new one.

Run the node only if the exit status is 0. If the node does not fit under the budget's
total, the status is 7 while it can be worth dispatching again, and 3 once a person has
refused a top-up. This help exits with 2, so that a script cannot mistake it for a dispatch.`,
		Example:           "  countersign plan dispatch --as host $id && ./call-model",
		Annotations:       map[string]string{gateAnnotation: "yes"},
		ValidArgsFunction: a.completeLineages(contracts.LineageActive),
		Args: func(cmd *cobra.Command, args []string) error {
			if in.Key != "" && in.Permit == "" {
				return errors.New("--key repeats the dispatch of one permit, so it needs --permit")
			}
			return argsAndNoEmptyFlags(cmd, args)
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID, in.Key = args[0], cmp.Or(in.Key, rand.Text())
			if in.Permit == "" {
				permit, err := c.Permit(ctx, in.ID)
				if err != nil {
					return err
				}
				in.Permit = permit.ID
			}
			return a.dispatch(ctx, c, in)
		}),
	}
	cmd.Flags().StringVar(&in.Permit, "permit", "", "the `id` of the permit to spend")
	cmd.Flags().StringVar(&in.Key, "key", "",
		"a random `key` with which to repeat this dispatch if its response is lost; needs --permit")
	return cmd
}

func (a *app) dispatch(ctx context.Context, c *client.Client, in contracts.DispatchInput) error {
	switch d, err := c.Dispatch(ctx, in); {
	case errors.Is(err, client.ErrUnavailable) || errors.Is(err, context.Canceled):
		a.logf("It may have been dispatched. To find out, repeat it with --permit %s --key %q", in.Permit, in.Key)
		return err
	case errors.Is(err, client.ErrOverBudget):
		return a.reportOverBudget(err)
	case err != nil:
		return err
	case d.Replayed:
		return a.printResult(d, "Node %s was dispatched under this key before, and nothing more is reserved.", d.Node)
	default:
		return a.printResult(d, "Run node %s. It reserved %s, which makes %s for the task.", d.Node, d.Reserved, d.Committed)
	}
}

// reportOverBudget prints the refusal of a dispatch that would pass its budget's total, and returns
// the exit status.
func (a *app) reportOverBudget(err error) error {
	a.printError(err)
	switch problem, _ := errors.AsType[*contracts.Problem](err); {
	case problem == nil || problem.RecordID == "":
	case problem.State != string(contracts.StatePending):
		return exitStatus(exitRejected)
	case !a.json:
		a.logf("To decide: countersign approve%s --as OPERATOR %s", a.dataFlag(), problem.RecordID)
	}
	return exitStatus(exitNoRoom)
}

var knownOutcomes = []string{"success", "execution_failed", "validation_failed", "candidate_unavailable"}

// completeIDAndOutcome completes a lineage's id as the first argument, and an outcome as the
// second.
func (a *app) completeIDAndOutcome(state contracts.LineageState, outcomes ...string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 1 {
			return outcomes, cobra.ShellCompDirectiveNoFileComp
		}
		return a.completeLineages(state)(cmd, args, prefix)
	}
}

func (a *app) planReportCommand() *cobra.Command {
	var in contracts.ReportInput
	var latency millis
	cmd := &cobra.Command{
		Use:   "report ID OUTCOME",
		Short: "Record how a dispatched node ended",
		Long: "Record how a dispatched node ended. OUTCOME is one of these:\n\n  " + joinCommas(knownOutcomes) + `

If you cannot tell whether the node had its effect, use outcome_unknown. That blocks the
lineage, and its task cannot continue until someone runs 'plan reconcile'.`,
		Example:           "  countersign plan report --as host $id success --usage input_token=11800,output_token=1450 --latency 2.5s",
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: a.completeIDAndOutcome(contracts.LineageActive, append(knownOutcomes, "outcome_unknown")...),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID, in.Outcome = args[0], contracts.Outcome(args[1])
			if latency > 0 {
				in.LatencyMS = new(int64(latency))
			}
			if in.Node == "" {
				step, err := lastStep(ctx, c, in.ID)
				if err != nil {
					return err
				}
				in.Node, in.Permit = step.Node, cmp.Or(in.Permit, step.Permit)
			}
			return a.printLineageSummary(c.Report(ctx, in))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Node, "node", "", "the node's `id` (default the node that the current plan dispatched last)")
	flags.StringVar(&in.Permit, "permit", "", "fail unless the node was dispatched with the permit that has this `id`")
	flags.Var(&latency, "latency", "how long the node took, such as 2.5s")
	usageFlag(cmd, &in.Usage, "what the node actually used")
	return cmd
}

func lastStep(ctx context.Context, c *client.Client, id string) (step contracts.Step, _ error) {
	l, err := c.GetLineage(ctx, id)
	if err != nil {
		return step, err
	} else if !l.ErasedAt.IsZero() {
		return step, errErased(l)
	}
	steps := l.Attempts[len(l.Attempts)-1].Steps
	if len(steps) == 0 {
		problem := contracts.WrongState.Errorf("the current plan has dispatched nothing to report")
		return step, problem.WithRecord(l.ID, string(l.State))
	}
	return steps[len(steps)-1], nil
}

func (a *app) planCancelCommand() *cobra.Command {
	var in contracts.CancelLineageInput
	cmd := &cobra.Command{
		Use:   "cancel ID",
		Short: "Cancel a lineage; what it reserved still counts against the budget",
		Long: `Cancel a lineage. What it reserved still counts against the task's budget.

If a node was dispatched and has not been reported, its outcome is unknown. The lineage
is then blocked, and its task cannot continue until someone runs 'plan reconcile'.`,
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeLineages(contracts.LineageActive),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID = args[0]
			return a.printLineageSummary(c.CancelLineage(ctx, in))
		}),
	}
	cmd.Flags().StringVar(&in.Reason, "reason", "", "`text` to record about why the lineage was cancelled")
	return cmd
}

func (a *app) planReconcileCommand() *cobra.Command {
	var in contracts.ReconcileLineageInput
	cmd := &cobra.Command{
		Use:               "reconcile ID OUTCOME --evidence TEXT",
		Short:             "Record the real result of a node whose outcome is unknown, to unblock its task",
		Example:           `  countersign plan reconcile --as admin $id execution_failed --evidence "The provider's log has no such call"`,
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: a.completeIDAndOutcome(contracts.LineageBlocked, knownOutcomes...),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID, in.Outcome = args[0], contracts.Outcome(args[1])
			return a.printLineageSummary(c.ReconcileLineage(ctx, in))
		}),
	}
	cmd.Flags().StringVar(&in.Evidence, "evidence", "", "`text` to record about how you found out the result")
	usageFlag(cmd, &in.Usage, "what the node actually used")
	cobra.CheckErr(cmd.MarkFlagRequired("evidence"))
	return cmd
}

func (a *app) printLineageSummary(l *contracts.Lineage, err error) error {
	if err != nil {
		return err
	}
	authority := l.Authority
	return a.printResult(l, "%s of %s %s reserved. %s", authority.Committed, authority.Budget, authority.Currency, nextStep(l))
}
