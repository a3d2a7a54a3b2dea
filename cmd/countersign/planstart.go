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

const authorityHelp = `The command prints the lineage's id. The exit status is 3 if no proposal qualifies. With
--wait, it is 0 if the plan may run, 3 if a person rejected the plan or its prices,
policy or other inputs changed, 4 if the request or the budget expired, 5 if the lineage
has ended or the plan was replaced, and 6 if an unknown outcome has blocked the lineage.`

func startAndReplanFlags(in *input[planFile], wait *bool) {
	in.flag("justification", "one `line` that explains the plan to the approver, if approval is needed")
	in.flag("evidence", "a `reference` to a supporting record of your own; may be repeated")
	in.flag("key", "an idempotency `key`; repeating the command with it changes nothing")
	in.cmd.Flags().BoolVar(wait, "wait", false, "if the plan needs approval, wait for the decision")
}

func (a *app) planStartCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "start FILE --budget NAME --task FINGERPRINT",
		Short: "Choose a plan from a file of proposals, and open a lineage for it",
		Long: `Choose a plan from a file of proposals, and open a lineage, which records this plan and any
that replace it. The plan's costs count against what the task may spend under the budget.

` + authorityHelp + "\n\n" + planFileHelp,
		Example: "  id=$(countersign plan start --as host plans.yaml --budget demo --task report-42)",
		Args:    argsAndNoEmptyFlags,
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
	in.flag("task:task_fingerprint", "a `string` that identifies the task; lineages with the same budget and task share one limit")
	in.flag("scope-revision", "your version `number` for the task's scope (default 0)")
	in.flag("data-subject", "the `name` of the person whom the task is about, by which an admin can erase the lineage")
	in.flag("max-attempts", "the maximum `number` of plans in the lineage, including this one (default 8)")
	in.flag("max-replans", "the maximum `number` of times that the plan may be replaced (default 4)")
	startAndReplanFlags(in, &wait)
	return cmd
}

func (a *app) planReplanCommand() *cobra.Command {
	var wait bool
	cmd := &cobra.Command{
		Use:   "replan ID FILE",
		Short: "Replace a lineage's plan, keeping what its task has reserved",
		Long: `Replace a lineage's plan with one that is chosen from FILE, which has the same format as
for 'plan start'. What the task has already reserved still counts against the budget.

Values that you leave out are read from the lineage: its head (the hash of its newest
entry), its scope revision (plus one for scope_changed), and the trigger and node of a
reported failure or a refusal. Without --head, the command therefore replaces whichever
plan is current. If others may replan the same lineage, pass the head that you last saw.

` + authorityHelp,
		Example: `  countersign plan replan --as host $id recovery.yaml --justification "The small model timed out"
  countersign plan replan --as host $id plans.yaml --trigger stale_evidence --head $head`,
		Args:              argsAndNoEmptyFlags,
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
	in.flag("trigger", "the `reason` for replanning, such as execution_failed; the lineage's record must support it")
	in.flag("node", "the `id` of the node that failed, if the trigger is a failure")
	in.flag("head", "fail unless the lineage's head is this `hash`")
	in.flag("scope-revision", "your version `number` for the task's scope")
	in.flag("task:task_fingerprint", "the `string` that identifies the new task, if the trigger is scope_changed")
	startAndReplanFlags(in, &wait)
	completeWith(cmd, "trigger", "execution_failed", "validation_failed", "candidate_unavailable", "stale_evidence",
		"policy_changed", "scope_changed", "permit_expired", "authority_refused")
	return cmd
}

// replan returns the input that replaces l's plan. Fields that f omits come from the attempt that
// f.Head names, so that repeating a command with a key produces the same input.
func (f *planFile) replan(l *contracts.Lineage) (in contracts.ReplanInput, _ error) {
	if f.Key != "" && f.Head == "" {
		return in, errors.New("a key needs --head, because the lineage's current head changes between runs")
	}
	in = contracts.ReplanInput{
		ID: l.ID, Head: cmp.Or(f.Head, l.Head), Trigger: f.Trigger, Node: f.Node, Proposals: f.Proposals,
		TaskFingerprint: f.TaskFingerprint, Requirements: f.Requirements,
		Justification: f.Justification, Evidence: f.Evidence, Key: f.Key,
	}
	i := slices.IndexFunc(l.Attempts, func(a contracts.Attempt) bool { return a.Hash == in.Head })
	switch {
	case !l.ErasedAt.IsZero():
		return in, errErased(l)
	case l.State != contracts.LineageActive && (i < 0 || i == len(l.Attempts)-1):
		problem := contracts.WrongState.Errorf("lineage %s is %s, and never reopens", l.ID, l.State)
		return in, problem.WithRecord(l.ID, string(l.State))
	case i < 0:
		problem := contracts.Stale.Errorf("that is not the head of lineage %s; read it again", l.ID)
		return in, problem.WithField("head").WithRecord(l.ID, string(l.State))
	}
	failure, node := lastFailure(l.Attempts[i])
	in.Trigger = cmp.Or(in.Trigger, impliedTrigger(l, i), failure)
	if in.Trigger == "" {
		return in, errors.New("the plan has not failed or been refused; give the reason for replacing it with --trigger")
	}
	in.ScopeRevision = l.Attempts[i].ScopeRevision
	switch in.Trigger {
	case contracts.TriggerScopeChanged:
		in.ScopeRevision++
	case failure:
		in.Node = cmp.Or(in.Node, node)
	}
	in.ScopeRevision = *cmp.Or(f.ScopeRevision, &in.ScopeRevision)
	return in, f.checkFixedFields(l)
}

// lastFailure returns the outcome and the node of an attempt's last step, unless that step
// succeeded.
func lastFailure(a contracts.Attempt) (_ contracts.Trigger, node string) {
	if n := len(a.Steps); n > 0 && a.Steps[n-1].Outcome != contracts.OutcomeSuccess {
		return contracts.Trigger(a.Steps[n-1].Outcome), a.Steps[n-1].Node
	}
	return "", ""
}

// impliedTrigger returns the trigger with which an attempt was replaced. For the current attempt,
// it returns the trigger that the lineage's authority implies, or "" if there is none.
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

// checkFixedFields returns an error if f gives a different value for a field that is fixed when the
// lineage starts. A replan would otherwise ignore that value silently.
func (f *planFile) checkFixedFields(l *contracts.Lineage) error {
	for _, field := range []struct{ name, written, fixed string }{
		{"budget", f.Budget, l.Budget}, {"catalogue", f.Catalogue, l.Catalogue}, {"policy", f.Policy, l.Policy},
		{"max_attempts", formatNonZero(f.MaxAttempts), fmt.Sprint(l.MaxAttempts)},
		{"max_replans", fmt.Sprint(*cmp.Or(f.MaxReplans, &l.MaxReplans)), fmt.Sprint(l.MaxReplans)},
	} {
		if field.written != "" && field.written != field.fixed {
			return contracts.Invalid.Errorf("%s: the lineage's value is %s, and a replan cannot change it",
				field.name, cmp.Or(field.fixed, "not set")).WithField(field.name)
		}
	}
	return nil
}

// printAcceptedPlan prints the result of a start or a replan, whose return values are l and err. If
// wait is set, it waits for any approvals.
func (a *app) printAcceptedPlan(ctx context.Context, c *client.Client, l *contracts.Lineage, err error, wait bool) error {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.NoQualifiedPlan {
		return a.reportNoPlan(problem)
	} else if err != nil {
		return err
	}
	authority := l.Authority
	a.logf("Plan %s: expected %s, at worst %s. %s of %s %s reserved.",
		l.Plan.ID, l.Plan.Expected, l.Plan.Maximum, authority.Committed, authority.Budget, authority.Currency)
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
