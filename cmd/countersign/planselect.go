package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const planFileHelp = `FILE is a YAML or JSON file of proposals, or - for standard input. A flag overrides the
file's field of the same name. For example:

  proposals:
    - id: small-only
      root: first
      nodes:
        - id: first
          role: primary
          candidate: small
          usage: {input_token: 12000, output_token: 2000}
          outcomes:
            - {code: success, probability: 0.8}
            - {code: execution_failed, probability: 0.2}
  requirements: {min_context_tokens: 16000}`

// planFile is the input of "plan select", "plan start" and "plan replan", so that one file works
// for all three. Its pointer fields distinguish an omitted value from zero.
type planFile struct {
	contracts.StartInput
	ScopeRevision *int64                  `json:"scope_revision" minimum:"0"`
	Requirements  *contracts.Requirements `json:"requirements"`

	Head    string            `json:"head" minLength:"1"`
	Trigger contracts.Trigger `json:"trigger" enum:"execution_failed,validation_failed,candidate_unavailable,stale_evidence,policy_changed,scope_changed,permit_expired,authority_refused"`
	Node    string            `json:"node" format:"ref"`
}

func (f *planFile) requirements() contracts.Requirements {
	return *cmp.Or(f.Requirements, &contracts.Requirements{})
}

func (a *app) readPlans(in *input[planFile], path string) (*planFile, error) {
	f := new(planFile)
	if err := in.readFile(path, a.in, f); err != nil {
		return nil, err
	}
	in.applyFlags(f)
	if len(f.Proposals) == 0 {
		return nil, fmt.Errorf("%s has no proposals; see '%s --help'", fileName(path), in.cmd.CommandPath())
	}
	return f, nil
}

func (a *app) selectionFlags(in *input[planFile]) {
	in.flag("budget", "the `name` of the budget")
	in.flag("catalogue", "the `name` of the catalogue of prices (default the one that the budget names)")
	in.flag("policy", "the `name` of the policy (default the one that the budget names)")
	complete := func(cmd *cobra.Command, _ []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.completeBudgets()(cmd, nil, prefix)
	}
	cobra.CheckErr(in.cmd.RegisterFlagCompletionFunc("budget", complete))
}

func (a *app) planSelectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select FILE",
		Short: "Price proposals and show which would be chosen, without storing anything",
		Long: `Price proposals, and show which one would be chosen. This stores nothing and authorizes
nothing, and it ignores the budget's amount. The exit status is 3 if no proposal
qualifies.

` + planFileHelp,
		Example: "  countersign plan select --as agent plans.yaml --catalogue models",
		Args:    argsAndNoEmptyFlags,
	}
	in := &input[planFile]{cmd: cmd}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		f, err := a.readPlans(in, args[0])
		if err != nil {
			return err
		}
		selection, err := selectAmong(ctx, c, f)
		if err != nil {
			return in.locate(err)
		}
		if a.json {
			err = writeJSON(a.out, selection)
		} else {
			view := newDetailView(a.out)
			view.field("Selected", cmp.Or(selection.Selected, "nothing: no proposal qualifies"))
			describeSelection(view, *selection)
			err = view.print(a.out)
		}
		if err == nil && selection.Selected == "" {
			return exitStatus(exitRejected)
		}
		return err
	})
	a.selectionFlags(in)
	return cmd
}

// selectAmong selects one of the file's proposals. If the file names a budget, it uses that
// budget's catalogue and policy as defaults, as "plan start" would.
func selectAmong(ctx context.Context, c *client.Client, f *planFile) (*contracts.Selection, error) {
	in := contracts.SelectInput{Catalogue: f.Catalogue, Policy: f.Policy, Proposals: f.Proposals, Requirements: f.requirements()}
	if f.Budget != "" && (in.Catalogue == "" || in.Policy == "") {
		switch b, err := c.GetBudget(ctx, f.Budget); {
		case err == nil:
			in.Catalogue, in.Policy = cmp.Or(in.Catalogue, b.Catalogue), cmp.Or(in.Policy, b.Policy)
		case !errors.Is(err, client.ErrForbidden): // An agent cannot read budgets, and must name the catalogue itself.
			return nil, err
		}
	}
	if in.Catalogue == "" {
		return nil, errors.New("name the catalogue, with --catalogue or in the file")
	}
	return c.Select(ctx, in)
}

func describeSelection(view *detailView, selection contracts.Selection) {
	var rows [][]string
	for _, r := range selection.Ranked {
		rows = append(rows, []string{r.ID, string(r.Expected), string(r.Maximum), formatLatency(r.LatencyMS), r.LostOn})
	}
	view.table("Qualified, best first, in "+selection.Currency, "PROPOSAL EXPECTED MAXIMUM LATENCY LOST_ON", rows)
	describeRejections(view, selection.Rejected)
}

func describeRejections(view *detailView, rejected []contracts.Rejection) {
	var rows [][]string
	for _, r := range rejected {
		for i, code := range r.Codes {
			var reason string
			if i < len(r.Reasons) {
				reason = r.Reasons[i]
			}
			rows = append(rows, []string{r.ID, code, reason})
		}
	}
	view.table("Rejected", "PROPOSAL CODE REASON", rows)
}
