package client

import (
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
)

// Open opens a request for a person's decision, and returns without waiting. Most programs should
// use [Client.Ask], which also waits and collects the outcome.
func (c *Client) Open(ctx context.Context, in contracts.OpenInput) (*contracts.Request, error) {
	return call(ctx, c, contracts.ApprovalOpen, in, 0)
}

// Get reads a request.
func (c *Client) Get(ctx context.Context, id string) (*contracts.Request, error) {
	return c.Wait(ctx, id, 0)
}

// Wait returns a request as soon as it is resolved, or after d if it is not. d may be up to a
// minute.
func (c *Client) Wait(ctx context.Context, id string, d time.Duration) (*contracts.Request, error) {
	return call(ctx, c, contracts.ApprovalGet, contracts.GetInput{ID: id, WaitMS: d.Milliseconds()}, d)
}

// List returns a page of requests, newest first, without their large bodies.
func (c *Client) List(ctx context.Context, in contracts.ListInput) (*contracts.Page[contracts.Request], error) {
	return call(ctx, c, contracts.ApprovalList, in, 0)
}

// Decide records an operator's verdict. The input's digest must be that of the content that the
// operator saw.
func (c *Client) Decide(ctx context.Context, in contracts.DecideInput) (*contracts.Request, error) {
	return call(ctx, c, contracts.ApprovalDecide, in, 0)
}

// Cancel withdraws an unresolved request, which ends its run.
func (c *Client) Cancel(ctx context.Context, in contracts.CancelInput) (*contracts.Request, error) {
	return call(ctx, c, contracts.ApprovalCancel, in, 0)
}

// Resume collects the outcome of a resolved request. Unlike [Client.Ask], it does not return an
// error for a rejection, so check the result's Outcome before you act.
func (c *Client) Resume(ctx context.Context, in contracts.ResumeInput) (*contracts.Resumption, error) {
	return call(ctx, c, contracts.ApprovalResume, in, 0)
}

// History returns a request's events, and the versions of its content.
func (c *Client) History(ctx context.Context, id string) (*contracts.History, error) {
	return call(ctx, c, contracts.ApprovalHistory, contracts.IDInput{ID: id}, 0)
}

// Decisions returns a page of the decisions about requests, oldest first.
func (c *Client) Decisions(ctx context.Context, in contracts.DecisionsInput) (*contracts.Page[contracts.DecisionEntry], error) {
	return call(ctx, c, contracts.ApprovalDecisions, in, 0)
}

// Resolved returns a page of the resolved requests, with the most recently resolved first.
func (c *Client) Resolved(ctx context.Context, in contracts.ResolvedInput) (*contracts.Resolved, error) {
	return call(ctx, c, contracts.ApprovalResolved, in, 0)
}

// Overview returns figures about waiting times, about who decides, and about the rules that ask for approval.
func (c *Client) Overview(ctx context.Context, in contracts.OverviewInput) (*contracts.Overview, error) {
	return call(ctx, c, contracts.ApprovalOverview, in, 0)
}

// StartRun starts a run. The run counts once against the server's limit on open work, however many
// requests it has.
func (c *Client) StartRun(ctx context.Context, in contracts.StartRunInput) (*contracts.Run, error) {
	return call(ctx, c, contracts.ApprovalStartRun, in, 0)
}

// GetRun reads a run.
func (c *Client) GetRun(ctx context.Context, id string) (*contracts.Run, error) {
	return call(ctx, c, contracts.ApprovalGetRun, contracts.IDInput{ID: id}, 0)
}

// ListRuns returns a page of the runs that were created with StartRun, newest first.
func (c *Client) ListRuns(ctx context.Context, in contracts.ListRunsInput) (*contracts.Page[contracts.Run], error) {
	return call(ctx, c, contracts.ApprovalListRuns, in, 0)
}

// CheckpointRun replaces a run's checkpoint.
func (c *Client) CheckpointRun(ctx context.Context, in contracts.CheckpointInput) (*contracts.Run, error) {
	return call(ctx, c, contracts.ApprovalCheckpointRun, in, 0)
}

// FinishRun ends a run as completed or failed. The run then no longer counts against the server's
// limit.
func (c *Client) FinishRun(ctx context.Context, in contracts.FinishRunInput) (*contracts.Run, error) {
	return call(ctx, c, contracts.ApprovalFinishRun, in, 0)
}

// CancelRun ends a run as cancelled. Approvals in the run that have not been resumed can no longer
// be used.
func (c *Client) CancelRun(ctx context.Context, in contracts.CancelInput) (*contracts.Run, error) {
	return call(ctx, c, contracts.ApprovalCancelRun, in, 0)
}

// Queue returns a page of the pending requests, by priority and time left.
func (c *Client) Queue(ctx context.Context, in contracts.QueueInput) (*contracts.Queue, error) {
	return call(ctx, c, contracts.ApprovalQueue, in, 0)
}
