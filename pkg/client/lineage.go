package client

import (
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
)

// StartLineage selects a plan for one step of a task, and opens its lineage. Most hosts should use
// [Client.RunStep], which makes this call and the ones that follow it.
func (c *Client) StartLineage(ctx context.Context, in contracts.StartInput) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerStart, in, 0)
}

// Permit gets a permit for a lineage's next node.
func (c *Client) Permit(ctx context.Context, id string) (*contracts.Permit, error) {
	return call(ctx, c, contracts.ReplannerPermit, contracts.IDInput{ID: id}, 0)
}

// Dispatch uses up a permit and reserves its node's cost. Run the node if, and only if, the error
// is nil.
func (c *Client) Dispatch(ctx context.Context, in contracts.DispatchInput) (*contracts.Dispatch, error) {
	return call(ctx, c, contracts.ReplannerDispatch, in, 0)
}

// Report records how a dispatched node ended.
func (c *Client) Report(ctx context.Context, in contracts.ReportInput) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerReport, in, 0)
}

// Replan replaces a lineage's plan.
func (c *Client) Replan(ctx context.Context, in contracts.ReplanInput) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerReplan, in, 0)
}

// ReconcileLineage records how a node with an unknown outcome really ended. The task can then start
// another lineage.
func (c *Client) ReconcileLineage(ctx context.Context, in contracts.ReconcileLineageInput) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerReconcile, in, 0)
}

// CancelLineage ends a lineage. If a node has been dispatched and not reported, the lineage is
// blocked instead, and must be reconciled.
func (c *Client) CancelLineage(ctx context.Context, in contracts.CancelLineageInput) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerCancel, in, 0)
}

// GetLineage reads a lineage.
func (c *Client) GetLineage(ctx context.Context, id string) (*contracts.Lineage, error) {
	return c.WaitLineage(ctx, id, 0)
}

// WaitLineage returns a lineage as soon as it is not waiting for a person, or after d if it still
// is. d may be up to a minute.
func (c *Client) WaitLineage(ctx context.Context, id string, d time.Duration) (*contracts.Lineage, error) {
	return call(ctx, c, contracts.ReplannerGet, contracts.GetInput{ID: id, WaitMS: d.Milliseconds()}, d)
}

// AwaitLineage waits, through server restarts, until a lineage is no longer waiting for a person.
// It returns a nil error even if the plan was rejected, so check the lineage's Authority.
func (c *Client) AwaitLineage(ctx context.Context, id string) (*contracts.Lineage, error) {
	for {
		l, err := retry(ctx, func(error) {}, func() (*contracts.Lineage, error) { return c.WaitLineage(ctx, id, waitAtATime) })
		if err != nil || l.Authority.Status != contracts.ApprovalRequired {
			return l, err
		}
	}
}

// ListLineages returns a page of lineages, newest first, without their plans and attempts.
func (c *Client) ListLineages(ctx context.Context, in contracts.ListLineagesInput) (*contracts.Page[contracts.Lineage], error) {
	return call(ctx, c, contracts.ReplannerList, in, 0)
}

// LineageHistory returns a lineage's events.
func (c *Client) LineageHistory(ctx context.Context, id string) (*contracts.History, error) {
	return call(ctx, c, contracts.ReplannerHistory, contracts.IDInput{ID: id}, 0)
}

// Explain returns a lineage with the reasons for each plan, and its hash chain.
func (c *Client) Explain(ctx context.Context, id string) (*contracts.Explanation, error) {
	return call(ctx, c, contracts.ReplannerExplain, contracts.IDInput{ID: id}, 0)
}
