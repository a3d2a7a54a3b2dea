package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const authorityHelp = `It prints the lineage's id. The exit status is 3 if no proposal qualifies. With --wait it
is 0 if the plan may run, 3 if a person rejected it or its evidence changed, 4 if the
request or the budget expired, and 5 if the lineage has ended or has another plan.`

func startAndReplanFlags(in *input[planFile], wait *bool) {
	in.flag("justification", "a `line` for whoever is asked")
	in.flag("evidence", "a `reference` to a record of your own; may be repeated")
	in.flag("key", "with the same `key`, the same command changes nothing")
	in.cmd.Flags().BoolVar(wait, "wait", false, "if a person is asked, wait for the answer")
}

func (a *app) planStartCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:     "start FILE --budget NAME --task FINGERPRINT",
		Short:   "Choose a plan for a step of a task, and open its lineage",
		Long:    "Choose a plan for a step of a task, and open its lineage.\n\n" + authorityHelp + "\n\n" + planFileHelp,
		Example: "  id=$(countersign plan start --as host plans.yaml --budget demo --task report-42)",
		Args:    exactly(1),
	}
	in := &input[planFile]{cmd: cmd}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		f, err := a.readPlans(in, args[0])
		if err != nil {
			return err
		} else if f.Budget == "" || f.TaskFingerprint == "" {
			return errors.New("give --budget and --task, or budget and task_fingerprint in the file")
		}
		start := f.StartInput
		start.ScopeRevision, start.Requirements = *cmp.Or(f.ScopeRevision, new(int64)), f.requirements()
		l, err := c.StartLineage(ctx, start)
		return a.printAcceptedPlan(ctx, c, l, in.locate(err), wait)
	})
	a.selectionFlags(in)
	in.flag("task:task_fingerprint", "the task's `fingerprint`; with the budget, it names the account")
	in.flag("scope-revision", "the `number` of the task's scope (default 0)")
	in.flag("max-attempts", "the `number` of plans at most, with this one (default 8)")
	in.flag("max-replans", "the `number` of replans at most (default 4)")
	startAndReplanFlags(in, &wait)
	return cmd
}

func (a *app) planReplanCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "replan ID FILE",
		Short: "Replace a lineage's plan, under the same account",
		Long: `Replace a lineage's plan, under the same account. FILE is as for 'plan start'.

What you leave out is read from the lineage as it stands: its head, its scope revision
(one more for scope_changed), and the trigger and node of a reported failure or of a
refusal. So without --head this replaces whatever plan the lineage has now. Where
others may replan it too, pass the head that you last saw.

` + authorityHelp,
		Example: `  countersign plan replan --as host $id recovery.yaml --justification "The small model timed out"
  countersign plan replan --as host $id plans.yaml --trigger stale_evidence --head $head`,
		Args:              exactly(2),
		ValidArgsFunction: fileAfter(a.completeLineages(contracts.LineageActive)),
	}
	in := &input[planFile]{cmd: cmd}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		f, err := a.readPlans(in, args[1])
		if err != nil {
			return err
		}
		l, err := c.GetLineage(ctx, args[0])
		if err != nil {
			return err
		}
		replan, err := f.replan(l)
		if err == nil {
			l, err = c.Replan(ctx, replan)
		}
		return a.printAcceptedPlan(ctx, c, l, in.locate(err), wait)
	})
	in.flag("trigger", "the `reason` for another plan, which the record must bear out")
	in.flag("node", "after a failure: the `id` of the node that failed")
	in.flag("head", "refuse unless the lineage's head is this `hash`")
	in.flag("scope-revision", "the `number` of the task's scope")
	in.flag("task:task_fingerprint", "for scope_changed: the new `fingerprint`")
	startAndReplanFlags(in, &wait)
	completeWith(cmd, "trigger", "execution_failed", "validation_failed", "candidate_unavailable", "stale_evidence",
		"policy_changed", "scope_changed", "permit_expired", "authority_refused")
	return cmd
}

// replan returns the call that replaces l's plan. What f leaves out comes from the
// attempt that f's head names, so that a call with a key is the same when it is repeated.
func (f *planFile) replan(l *contracts.Lineage) (in contracts.ReplanInput, _ error) {
	if f.Key != "" && f.Head == "" {
		return in, errors.New("a key needs --head: the lineage's own head would differ on each run")
	}
	in = contracts.ReplanInput{
		ID: l.ID, Head: cmp.Or(f.Head, l.Head), Trigger: f.Trigger, Node: f.Node, Proposals: f.Proposals,
		TaskFingerprint: f.TaskFingerprint, Requirements: f.Requirements, Justification: f.Justification, Evidence: f.Evidence, Key: f.Key,
	}
	i := slices.IndexFunc(l.Attempts, func(a contracts.Attempt) bool { return a.Hash == in.Head })
	switch {
	case l.State != contracts.LineageActive && (i < 0 || i == len(l.Attempts)-1):
		return in, contracts.WrongState.Errorf("lineage %s is %s, and never reopens", l.ID, l.State).WithRecord(l.ID, string(l.State))
	case i < 0:
		return in, contracts.Stale.Errorf("that is not the head of lineage %s; read it again", l.ID).WithField("head").WithRecord(l.ID, string(l.State))
	}
	failure, node := lastFailure(l.Attempts[i])
	if in.Trigger = cmp.Or(in.Trigger, impliedTrigger(l, i), failure); in.Trigger == "" {
		return in, errors.New("the plan has not failed or been refused; say why it must go, with --trigger")
	}
	if in.ScopeRevision = l.Attempts[i].ScopeRevision; in.Trigger == contracts.TriggerScopeChanged {
		in.ScopeRevision++
	} else if in.Trigger == failure {
		in.Node = cmp.Or(in.Node, node)
	}
	in.ScopeRevision = *cmp.Or(f.ScopeRevision, &in.ScopeRevision)
	return in, f.checkFixedFields(l)
}

// lastFailure returns the outcome of an attempt's last step, if that is a failure.
func lastFailure(a contracts.Attempt) (_ contracts.Trigger, node string) {
	if n := len(a.Steps); n > 0 && a.Steps[n-1].Outcome != contracts.OutcomeSuccess {
		return contracts.Trigger(a.Steps[n-1].Outcome), a.Steps[n-1].Node
	}
	return "", ""
}

// impliedTrigger returns the trigger that replaced an attempt, or that its authority calls for.
func impliedTrigger(l *contracts.Lineage, attempt int) contracts.Trigger {
	switch {
	case attempt < len(l.Attempts)-1:
		return l.Attempts[attempt+1].Trigger
	case l.Authority.Reason == contracts.ReasonStaleEvidence:
		return contracts.TriggerStaleEvidence
	case l.Authority.Status == contracts.AuthorityRejected:
		return contracts.TriggerAuthorityRefused
	default:
		return ""
	}
}

// checkFixedFields refuses a field of a start that a replan would silently not follow.
func (f *planFile) checkFixedFields(l *contracts.Lineage) error {
	for _, field := range []struct{ name, written, fixed string }{
		{"budget", f.Budget, l.Budget}, {"catalogue", f.Catalogue, l.Catalogue}, {"policy", f.Policy, l.Policy},
		{"max_attempts", formatNonZero(f.MaxAttempts), fmt.Sprint(l.MaxAttempts)},
		{"max_replans", fmt.Sprint(*cmp.Or(f.MaxReplans, &l.MaxReplans)), fmt.Sprint(l.MaxReplans)},
	} {
		if field.written != "" && field.written != field.fixed {
			return contracts.Invalid.Errorf("%s: the lineage's is %s, and a replan cannot change it", field.name, cmp.Or(field.fixed, "not set")).WithField(field.name)
		}
	}
	return nil
}

// printAcceptedPlan prints the answer to a start or a replan.
func (a *app) printAcceptedPlan(ctx context.Context, c *client.Client, l *contracts.Lineage, err error, wait bool) error {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.NoQualifiedPlan {
		return a.reportNoPlan(problem)
	} else if err != nil {
		return err
	}
	authority := l.Authority
	a.logf("Plan %s: expected %s, at worst %s. %s of %s %s reserved.", l.Plan.ID, l.Plan.Expected, l.Plan.Maximum, authority.Committed, authority.Budget, authority.Currency)
	a.printPendingGates(ctx, c, l)
	return a.reportAuthority(ctx, c, l, wait, func(l *contracts.Lineage) error { return a.printResult(l, "%s", l.ID) })
}

func (a *app) reportNoPlan(problem *contracts.Problem) error {
	if a.json {
		a.printError(problem)
		return exitStatus(exitRejected)
	}
	view := newDetailView(a.errOut)
	view.text.WriteString("No proposal qualifies, and nothing changed.\n")
	describeRejections(view, problem.Rejected)
	return cmp.Or[error](view.print(a.errOut), exitStatus(exitRejected))
}
