package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) planExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain ID",
		Short: "Show why each of a lineage's plans was chosen, and what happened to it",
		Long: `Show each plan of a lineage: why it was chosen, its tree of nodes, how its cost compared
with the budget, and what happened when it ran.

With --json, the output includes the lineage's hash chain, which 'plan verify' can check
without a server.`,
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeLineages(""),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			x, err := c.Explain(ctx, args[0])
			if err != nil {
				return err
			} else if a.json {
				return writeJSON(a.out, x)
			}
			view := newDetailView(a.out)
			describeLineage(view, &x.Lineage)
			// Marshal cannot fail, because the requirements were decoded from JSON.
			if requirements, _ := json.Marshal(x.Requirements); string(requirements) != "{}" {
				view.field("Requirements", string(requirements))
			}
			for i := range min(len(x.Attempts), len(x.Reasons)) {
				fmt.Fprintf(&view.text, "\n== Attempt %d ==\n", i+1)
				describeAttempt(view, x.Attempts[i], x.Reasons[i])
			}
			return view.print(a.out)
		}),
	}
}

func describeAttempt(view *detailView, a contracts.Attempt, r contracts.Reasoning) {
	view.field("Accepted", "by "+a.By+", "+formatTime(a.At))
	view.field("Hash", a.Hash)
	describeTrigger(view, a.Choice)
	view.field("Voided", joinCommas(a.VoidedPermits))
	view.field("Plan", a.PlanID)
	view.field("Why", r.Why)
	if len(r.Selection.Ranked)+len(r.Selection.Rejected) > 1 {
		describeSelection(view, r.Selection)
	}
	describePlan(view, r.Plan, r.Arithmetic.Currency)
	describeArithmetic(view, r.Arithmetic, a.Choice)
	describeGatesAndSteps(view, a)
}

func describeTrigger(view *detailView, c contracts.Choice) {
	view.field("Trigger", string(c.Trigger))
	view.field("Failed node", c.FailedNode)
	view.field("Evidence", joinCommas(c.Evidence))
}

func describeArithmetic(view *detailView, figures contracts.Arithmetic, c contracts.Choice) {
	view.table("Arithmetic when the plan was accepted, in "+figures.Currency, "FIGURE FORMULA AMOUNT", [][]string{
		{"budget", "B", string(figures.Budget)},
		{"committed", "S", string(figures.Committed)},
		{"remaining", "max(0, B - S)", string(figures.Remaining)},
		{"expected", "E", string(c.Expected)},
		{"maximum", "M", string(c.Maximum)},
		{"expected_total", "S + E", string(figures.ExpectedTotal)},
		{"maximum_total", "S + M", string(figures.MaximumTotal)},
		{"expected_increment", "max(0, S + E - B)", string(figures.ExpectedIncrement)},
		{"path_increment", "max(0, S + M - B)", string(figures.PathIncrement)},
	})
}
