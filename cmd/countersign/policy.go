package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const setCommandHelp = `FILE, or - for standard input, is YAML or JSON with the API's fields, and replaces what
is set. Without one, flags change what is set and keep the rest, unless there is --replace.`

func (a *app) policyCommand() *cobra.Command {
	return parentCommand("policy", "Set how plans are chosen, and which need a person whatever they cost", a.policySetCommand(), a.policyShowCommand())
}

func (a *app) policySetCommand() *cobra.Command {
	var permitTTL millis
	cmd := &cobra.Command{
		Use:               "set NAME [FILE]",
		Short:             "Set a policy",
		Long:              "Set a policy. A flag for a list adds to it, and may be repeated.\n\n" + setCommandHelp,
		Example:           "  countersign policy set --as admin careful --tie-breaker lower_maximum --approve-tool shell",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: fileAfter(cobra.NoFileCompletions),
	}
	in := &input[contracts.Policy]{cmd: cmd}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		p, err := in.startFrom(ctx, a, args, c.GetPolicy)
		if err != nil {
			return err
		}
		if p.Name = args[0]; permitTTL > 0 {
			p.PermitTTLMS = int64(permitTTL)
		}
		in.applyFlags(p)
		if p, err = c.PutPolicy(ctx, p.PutPolicyInput); err != nil {
			return in.locate(err)
		}
		return a.printPolicy(p)
	})
	in.flag("tie-breaker:tie_breakers", "between equal expected costs, apply this `rule`")
	in.flag("deny:denied_candidates", "reject a plan that uses this `candidate`")
	in.flag("approve-tool:approve_tools", "ask a person about a plan that uses this `tool`")
	in.flag("approve-privacy", "ask a person about a plan with a candidate in this privacy `class`")
	in.flag("calibration-min-samples", "the `number` of reports that a calibrated figure needs (default 20)")
	in.flag("calibration-window", "the `number` of the newest reports that count (default 1000)")
	cmd.Flags().Var(&permitTTL, "permit-ttl", "how long a permit lasts (default 60s)")
	cmd.Flags().Bool("replace", false, "drop what is set, and keep these flags alone")
	completeWith(cmd, "tie-breaker", "lower_maximum", "lower_latency", "fewer_nodes", "prefer_local", "higher_effort")
	return cmd
}

// startFrom returns what the flags of 'set NAME [FILE]' change: the file, or what is
// set. So raising a budget's amount does not drop the role that guards it.
func (in *input[T]) startFrom(ctx context.Context, a *app, args []string, get func(context.Context, string) (*T, error)) (*T, error) {
	v := new(T)
	if len(args) > 1 {
		return v, in.readFile(args[1], a.in, v)
	}
	if replace, _ := in.cmd.Flags().GetBool("replace"); replace {
		return v, nil
	}
	existing, err := get(ctx, args[0])
	if errors.Is(err, client.ErrNotFound) {
		return v, nil
	}
	return existing, err
}

func (a *app) policyShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Show a policy",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			p, err := c.GetPolicy(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printPolicy(p)
		}),
	}
}

func (a *app) printPolicy(p *contracts.Policy) error {
	if a.json {
		return writeJSON(a.out, p)
	}
	view := newDetailView(a.out)
	view.field("Policy", p.Name)
	view.field("Tie-breakers", joinCommas(p.TieBreakers))
	view.field("Denies", joinCommas(p.DeniedCandidates))
	view.field("Gated tools", joinCommas(p.ApproveTools))
	view.field("Gated privacy", joinCommas(p.ApprovePrivacy))
	if p.PermitTTLMS > 0 {
		view.field("Permits last", (time.Duration(p.PermitTTLMS) * time.Millisecond).String())
	}
	view.field("Min samples", formatNonZero(p.CalibrationMinSamples))
	view.field("Window", formatNonZero(p.CalibrationWindow))
	describeChange(view, p.Change)
	return view.print(a.out)
}
