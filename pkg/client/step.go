package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// A Step's Run function wraps one of these errors when it knows how a node failed. Any other error
// is an unknown outcome, which means that the node may have taken effect.
var (
	ErrExecutionFailed      = errors.New("execution failed")
	ErrValidationFailed     = errors.New("validation failed")
	ErrCandidateUnavailable = errors.New("candidate unavailable")
)

// ErrOutcomeUnknown is RunStep's error when Run returned an error that it did not classify. The
// task is then blocked until a host or an operator reconciles the lineage.
var ErrOutcomeUnknown = errors.New("the outcome is unknown")

// ErrNoProposal is RunStep's error when Propose returns no proposal that can be tried.
var ErrNoProposal = errors.New("there is no proposal to try")

// Task identifies the account that a step is charged to. All steps that run for the same Task share
// its budget.
type Task struct {
	Budget      string // required
	Fingerprint string // required: identifies the work, and stays the same after a restart

	Catalogue, Policy string // by default, those that the budget names
	ScopeRevision     int64

	// DataSubject optionally names the person whom the task is about, so that an admin can erase its lineages.
	DataSubject string
}

// Step is one piece of a task's work.
type Step struct {
	// Propose returns the proposals to select from. setback is nil for the step's initial plan, and
	// afterwards says why another is needed. To give up, return no proposals. Required.
	Propose func(ctx context.Context, setback *Setback) ([]contracts.Proposal, error)

	// Run runs one node, without retrying, and returns its usage as far as that is known. It should
	// also return the usage of a call that failed. Required.
	Run func(ctx context.Context, node contracts.PlanNode) (contracts.Usage, error)

	// OnWait, if set, is called when the lineage starts to wait for a person.
	OnWait func(*contracts.Lineage)

	// OnTopUp, if set, is called when a node does not fit under the budget's total, and starts to wait
	// for a person to decide the request with this id.
	OnTopUp func(requestID string)

	// These fields have the same meaning as in contracts.StartInput.
	Requirements  contracts.Requirements
	Justification string
	MaxAttempts   int
	MaxReplans    *int

	// Key is an idempotency key. With it, a program that has crashed continues the same lineage,
	// provided that Propose returns the same initial proposals. A step that has completed is not
	// run again. Neither is a step that was blocked or cancelled, which includes the cancellation
	// of ctx. To run such a step again, use a new Key.
	Key string
}

// Setback says why a step needs another plan.
type Setback struct {
	Trigger contracts.Trigger
	Node    string // after a failure: the node that failed
	Err     error  // Run's error, or the server's refusal
	Lineage *contracts.Lineage
}

// RunStep runs one lineage from start to finish. For each node it gets a permit, dispatches the
// node, calls Run and reports the outcome. If the plan cannot continue, it asks Propose for
// another, and if a plan needs a person's approval, it waits. It also waits while a node does not fit
// under the budget's total, until there is room, or a top-up is refused or expires. It keeps
// working through restarts of the server.
//
// The error is nil if, and only if, the lineage completed. Otherwise it matches
// [ErrOutcomeUnknown], [ErrNotApproved], [ErrNoProposal], [ErrCancelled], a refusal such as
// [ErrLimitReached], or the error of ctx or Propose. In that case RunStep has ended the lineage, if
// it had started one. It never submits a plan again that a person has refused.
func (c *Client) RunStep(ctx context.Context, task Task, step Step) (*contracts.Lineage, error) {
	if step.Propose == nil || step.Run == nil {
		return nil, errors.New("a Step needs Propose and Run")
	}
	r := &stepper{Client: c, Step: step}
	if err := r.start(ctx, task); err != nil {
		return nil, err
	}
	var err error
	for err == nil && r.lineage.State == contracts.LineageActive {
		if err = ctx.Err(); err == nil {
			err = r.advance(ctx)
		}
	}
	err = r.finish(ctx, err)
	return r.lineage, err
}

// stepper is the state of one call of RunStep.
type stepper struct {
	*Client
	Step

	lineage *contracts.Lineage
	failure error  // the error of the last node that was run
	topUp   string // the request that OnTopUp was last called for
}

// update makes a call that is safe to repeat, and keeps the lineage that it returns.
func (r *stepper) update(ctx context.Context, attempt func() (*contracts.Lineage, error)) error {
	l, err := retry(ctx, func(error) {}, attempt)
	if err == nil {
		r.lineage = l
	}
	return err
}

func (r *stepper) reload(ctx context.Context) error {
	return r.update(ctx, func() (*contracts.Lineage, error) { return r.GetLineage(ctx, r.lineage.ID) })
}

func (r *stepper) start(ctx context.Context, task Task) error {
	proposals, err := r.Propose(ctx, nil)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	} else if len(proposals) == 0 {
		return ErrNoProposal
	}
	in := contracts.StartInput{
		Budget: task.Budget, TaskFingerprint: task.Fingerprint, ScopeRevision: task.ScopeRevision, Catalogue: task.Catalogue, Policy: task.Policy,
		Proposals: proposals, Requirements: r.Requirements, Justification: r.Justification, DataSubject: task.DataSubject,
		MaxAttempts: r.MaxAttempts, MaxReplans: r.MaxReplans, Key: cmp.Or(r.Key, rand.Text()),
	}
	finishing, release := outlive(ctx)
	defer release()
	return r.update(ctx, func() (*contracts.Lineage, error) { return r.StartLineage(finishing, in) })
}

// advance does the one thing that an active lineage needs next.
func (r *stepper) advance(ctx context.Context) error {
	switch l := r.lineage; {
	case l.Dispatched != "":
		return contracts.WrongState.Errorf("another process dispatched node %s of lineage %s; if it has died, cancel the lineage and reconcile it",
			l.Dispatched, l.ID).WithRecord(l.ID, string(l.State))
	case l.Authority.Status == contracts.ApprovalRequired:
		if r.OnWait != nil {
			r.OnWait(l)
		}
		return r.update(ctx, func() (*contracts.Lineage, error) { return r.AwaitLineage(ctx, l.ID) })
	case !l.Authority.DispatchAuthorized:
		return r.afterRefusal(ctx)
	case l.NextNode == "":
		steps := l.Attempts[len(l.Attempts)-1].Steps
		last := steps[len(steps)-1]
		return r.replan(ctx, Setback{Trigger: contracts.Trigger(last.Outcome), Node: last.Node, Err: r.failure})
	default:
		return r.runNext(ctx)
	}
}

func (r *stepper) afterRefusal(ctx context.Context) error {
	reason := r.lineage.Authority.Reason
	switch reason {
	case contracts.ReasonBudgetExpired:
		return fmt.Errorf("%w: the budget %s is past its valid_until", ErrNotApproved, r.lineage.Budget)
	case contracts.ReasonStaleEvidence:
		return r.replan(ctx, Setback{Trigger: contracts.TriggerStaleEvidence, Err: ErrStale})
	}
	refusal := fmt.Errorf("plan %s was %w: %w", r.lineage.Plan.ID, ErrNotApproved, cmp.Or(outcomeErrors[contracts.State(reason)], errors.New(reason)))
	return r.replan(ctx, Setback{Trigger: contracts.TriggerAuthorityRefused, Err: refusal})
}

func (r *stepper) replan(ctx context.Context, setback Setback) error {
	l := r.lineage
	setback.Lineage = l
	proposals, err := r.Propose(ctx, &setback)
	if err != nil {
		return err
	}
	proposals = slices.DeleteFunc(slices.Clone(proposals), func(p contracts.Proposal) bool { return wasRefused(l, p.ID) })
	if len(proposals) == 0 {
		return errors.Join(ErrNoProposal, setback.Err)
	}
	in := contracts.ReplanInput{
		ID: l.ID, Head: l.Head, Trigger: setback.Trigger, Node: setback.Node, ScopeRevision: l.ScopeRevision,
		Proposals: proposals, Justification: r.Justification, Key: rand.Text(),
	}
	err = r.update(ctx, func() (*contracts.Lineage, error) { return r.Replan(ctx, in) })
	if err = r.unlessMovedOn(ctx, err); err != nil {
		return errors.Join(err, setback.Err)
	}
	return nil
}

// wasRefused reports whether people were asked about a plan with that id, and did not approve it.
// It uses the lineage's record, so it also works after this process has restarted.
func wasRefused(l *contracts.Lineage, planID string) bool {
	refusal := func(g contracts.Gate) bool {
		notRefused := []contracts.State{contracts.StatePending, contracts.StateApproved, contracts.StateSuperseded, contracts.GateStale}
		return !slices.Contains(notRefused, g.State)
	}
	return slices.ContainsFunc(l.Attempts, func(a contracts.Attempt) bool {
		return a.PlanID == planID && slices.ContainsFunc(a.Gates, refusal)
	})
}

// unlessMovedOn returns err, or nil if err is a refusal that was caused by somebody else changing
// the lineage.
func (r *stepper) unlessMovedOn(ctx context.Context, err error) error {
	was := r.lineage
	if (errors.Is(err, ErrStale) || errors.Is(err, ErrWrongState)) && r.reload(ctx) == nil {
		if l := r.lineage; l.Head != was.Head || l.NextNode != was.NextNode {
			return nil
		}
	}
	return err
}

// finish cancels the lineage if an error has left it active, and returns RunStep's error.
func (r *stepper) finish(ctx context.Context, err error) error {
	ctx, release := outlive(ctx)
	defer release()
	if l := r.lineage; l.State == contracts.LineageActive && l.Dispatched == "" {
		in := contracts.CancelLineageInput{ID: l.ID, Reason: "its runner stopped"}
		if failed := r.update(ctx, func() (*contracts.Lineage, error) { return r.CancelLineage(ctx, in) }); failed != nil {
			err = errors.Join(err, fmt.Errorf("cancel lineage %s, which blocks its task: %w", l.ID, failed))
		}
	}
	switch l := r.lineage; {
	case l.Reconciliation != nil:
		return fmt.Errorf("%w to this step: lineage %s has been reconciled as %s; to run the step again, give it another Key",
			ErrOutcomeUnknown, l.ID, l.Reconciliation.Outcome)
	case l.State == contracts.LineageBlocked:
		return errors.Join(fmt.Errorf("%w; reconcile lineage %s", ErrOutcomeUnknown, l.ID), cmp.Or(err, r.failure))
	case l.State == contracts.LineageCancelled && err == nil:
		return fmt.Errorf("lineage %s was %w", l.ID, ErrCancelled)
	default:
		return err
	}
}
