package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// runNext gets a permit for the plan's next node, dispatches the node and runs it.
func (r *stepper) runNext(ctx context.Context) error {
	l := r.lineage
	permit, err := retry(ctx, func(error) {}, func() (*contracts.Permit, error) { return r.Permit(ctx, l.ID) })
	if err != nil {
		return r.unlessMovedOn(ctx, err)
	}
	// The permit is for the lineage's current plan, so make sure that this is still the plan whose
	// node Run will get.
	if err := r.reload(ctx); err != nil || r.lineage.Head != l.Head || r.lineage.NextNode != permit.Node {
		return err
	}
	in := contracts.DispatchInput{ID: l.ID, Permit: permit.ID, Key: rand.Text()}
	err = r.dispatch(ctx, in)
	switch problem, refused := errors.AsType[*contracts.Problem](err); {
	case errors.Is(err, ErrExpired):
		return nil // nothing else is wrong, so try again with a new permit
	case refused && problem.Trigger != "":
		return r.replan(ctx, Setback{Trigger: problem.Trigger, Err: err})
	case err != nil:
		return r.unlessMovedOn(ctx, err)
	}
	i := slices.IndexFunc(l.Plan.Nodes, func(n contracts.PlanNode) bool { return n.ID == permit.Node })
	return r.run(ctx, l.Plan.Nodes[i], permit.ID)
}

// dispatch dispatches a node, and tries again while the node waits for room under its budget's total.
func (r *stepper) dispatch(ctx context.Context, in contracts.DispatchInput) error {
	finishing, release := outlive(ctx)
	defer release()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		_, err := retry(finishing, func(error) {}, func() (*contracts.Dispatch, error) { return r.Dispatch(finishing, in) })
		switch problem, _ := errors.AsType[*contracts.Problem](err); {
		case problem == nil || problem.Code != contracts.OverBudget:
			return err
		case problem.RecordID == "": // the deposits of metered calls in flight take up the room
		case problem.State != string(contracts.StatePending):
			return fmt.Errorf("%w: %w", ErrNotApproved, err)
		default:
			if err := r.awaitTopUp(ctx, problem.RecordID); err != nil {
				return err
			}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// awaitTopUp waits until a request for a top-up is resolved. It returns at once if the request cannot
// be read, because it has not arrived yet or belongs to another principal.
func (r *stepper) awaitTopUp(ctx context.Context, id string) error {
	if r.OnTopUp != nil && r.topUp != id {
		r.topUp = id
		r.OnTopUp(id)
	}
	for {
		request, err := retry(ctx, func(error) {}, func() (*contracts.Request, error) { return r.Wait(ctx, id, waitAtATime) })
		switch {
		case errors.Is(err, ErrNotFound):
			return nil
		case err != nil:
			return err
		case request.State == contracts.StateExpired:
			return fmt.Errorf("%w: the top-up in request %s was %w before its deadline", ErrOverBudget, id, ErrNotApproved)
		case request.State.Resolved():
			return nil
		}
	}
}

// run calls Run for a dispatched node, and reports the outcome even if Run panics.
func (r *stepper) run(ctx context.Context, node contracts.PlanNode, permit string) (err error) {
	in := contracts.ReportInput{ID: r.lineage.ID, Node: node.ID, Permit: permit, Outcome: contracts.OutcomeUnknown}
	defer func() { err = r.reportNode(ctx, in) }()
	began := time.Now()
	in.Usage, r.failure = r.Run(ctx, node)
	in.Outcome, in.LatencyMS = classify(r.failure), new(time.Since(began).Milliseconds())
	return nil
}

func (r *stepper) reportNode(ctx context.Context, in contracts.ReportInput) error {
	ctx, release := outlive(ctx)
	defer release()
	report := func() (*contracts.Lineage, error) { return r.Report(ctx, in) }
	err := r.update(ctx, report)
	if errors.Is(err, ErrInvalid) { // usage that cannot be priced must not count as free
		r.failure = fmt.Errorf("the usage of node %s was refused: %w", in.Node, err)
		in.Outcome, in.Usage = contracts.OutcomeUnknown, contracts.Usage{}
		err = r.update(ctx, report)
	}
	return r.unlessMovedOn(ctx, err)
}

func classify(err error) contracts.Outcome {
	switch {
	case err == nil:
		return contracts.OutcomeSuccess
	case errors.Is(err, ErrOutcomeUnknown): // from a nested step, whatever else it wraps
		return contracts.OutcomeUnknown
	case errors.Is(err, ErrCandidateUnavailable):
		return contracts.OutcomeCandidateUnavailable
	case errors.Is(err, ErrExecutionFailed):
		return contracts.OutcomeExecutionFailed
	case errors.Is(err, ErrValidationFailed):
		return contracts.OutcomeValidationFailed
	default:
		return contracts.OutcomeUnknown
	}
}
