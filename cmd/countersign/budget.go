package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) budgetCommand() *cobra.Command {
	return parentCommand("budget", "Manage budgets, which limit what a task may spend without approval",
		a.budgetSetCommand(), a.budgetShowCommand(), a.budgetListCommand())
}

func (a *app) budgetSetCommand() *cobra.Command {
	var usage contracts.Usage
	var validFor millis
	cmd := &cobra.Command{
		Use:   "set NAME [FILE]",
		Short: "Create or change a budget",
		Long: `Create or change a budget. Each task under the budget may spend up to its limit without
a person's approval. What a task has already reserved still counts after the budget
changes.

Give the limit with --amount and --currency. Or give --catalogue, --candidate and
--usage, and the limit is what that usage costs on that model or tool at today's prices.

` + setCommandHelp,
		Example: `  countersign budget set --as admin demo --amount 10 --currency USD --catalogue models
  countersign budget set --as admin summary --catalogue models --candidate large --usage input_token=50000,output_token=4000`,
		Args:              argsOfUsage,
		ValidArgsFunction: fileAfter(a.completeBudgets()),
	}
	in, flags := &input[contracts.Budget]{cmd: cmd}, cmd.Flags()
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		b, err := in.startFrom(ctx, a, args, c.GetBudget)
		if err != nil {
			return err
		}
		b.Name = args[0]
		switch {
		case flags.Changed("amount"):
			b.Candidate, b.Usage = "", contracts.Usage{}
		case flags.Changed("candidate") || (b.Revision > 0 && b.Candidate != ""):
			// In a stored budget, the amount is what the workload used to cost, so the server must price it again.
			b.Amount = ""
		}
		if flags.Changed("usage") {
			b.Usage = usage
		}
		if validFor > 0 {
			b.ValidUntil = time.Now().Add(time.Duration(validFor) * time.Millisecond).Truncate(time.Millisecond)
		}
		in.applyFlags(b)
		if b.Amount == "" && b.Candidate == "" {
			return errors.New("give --amount and --currency, or --catalogue, --candidate and --usage")
		}
		b, err = c.PutBudget(ctx, b.PutBudgetInput)
		if err != nil {
			return in.locate(err)
		}
		return a.printBudget(b)
	})
	in.flag("amount", "the amount that each task may spend, as a `decimal`")
	in.flag("currency", "the budget's `currency`, such as USD; it cannot be changed later")
	in.flag("candidate", "instead of --amount, set the limit to the cost of --usage on this `model` or tool")
	usageFlag(cmd, &usage, "the usage to price on --candidate")
	in.flag("catalogue", "the `name` of the catalogue that plans must use (default the host's choice)")
	in.flag("policy", "the `name` of the policy that plans must use (default the host's choice)")
	in.flag("role", "the `role` that approves overspending and other plan requests (default any operator)")
	in.flag("quorum", "the `number` of people who must approve each such request (default 1)")
	in.flag("valid-until", "the `time` at which the budget expires, such as 2030-01-31 or 2030-01-31T09:00Z")
	flags.Var(&validFor, "valid-for", "expire the budget this long from now, such as 30d")
	flags.Bool("replace", false, "discard the stored settings, and use only these flags")
	cmd.MarkFlagsMutuallyExclusive("amount", "candidate")
	cmd.MarkFlagsMutuallyExclusive("amount", "usage")
	cmd.MarkFlagsMutuallyExclusive("valid-until", "valid-for")
	return cmd
}

func (a *app) budgetShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Show a budget",
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeBudgets(),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			b, err := c.GetBudget(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printBudget(b)
		}),
	}
}

func (a *app) budgetListCommand() *cobra.Command {
	var in contracts.ListBudgetsInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List budgets, newest first",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListBudgets(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "budgets", "NAME AMOUNT CURRENCY CATALOGUE POLICY ROLE ENDS", func(b contracts.Budget) []string {
				var ends string
				if !b.ValidUntil.IsZero() {
					ends = formatRelative(b.ValidUntil)
				}
				return []string{b.Name, string(b.Amount), b.Currency, b.Catalogue, b.Policy, b.Role, ends}
			})
		}),
	}
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

func (a *app) printBudget(b *contracts.Budget) error {
	if a.json {
		return writeJSON(a.out, b)
	}
	view := newDetailView(a.out)
	view.field("Budget", b.Name)
	view.field("Amount", string(b.Amount)+" "+b.Currency+" for each task")
	if b.Candidate != "" {
		view.field("Workload", formatUsage(b.Usage)+" on "+b.Candidate)
	}
	view.field("Catalogue", b.Catalogue)
	view.field("Policy", b.Policy)
	view.field("Role", b.Role)
	if b.Quorum > 1 {
		view.field("Quorum", strconv.Itoa(b.Quorum))
	}
	view.field("Valid until", formatTime(b.ValidUntil))
	describeChange(view, b.Change)
	return view.print(a.out)
}

func (a *app) completeBudgets() cobra.CompletionFunc {
	return a.completeIDs(func(ctx context.Context, c *client.Client) (names []cobra.Completion, err error) {
		page, err := c.ListBudgets(ctx, contracts.ListBudgetsInput{})
		for i := 0; err == nil && i < len(page.Items); i++ {
			names = append(names, page.Items[i].Name)
		}
		return names, err
	})
}
