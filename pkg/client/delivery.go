package client

import (
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
)

// File files a draft for a person's approval. It replaces any open draft to the same counterparty
// on the same channel. Nothing is sent until the draft is approved.
func (c *Client) File(ctx context.Context, in contracts.FileInput) (*contracts.Filing, error) {
	return call(ctx, c, contracts.DeliveryFile, in, 0)
}

// Signal records an inbound item that waits for an answer.
func (c *Client) Signal(ctx context.Context, in contracts.SignalInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliverySignal, in, 0)
}

// GetObligation reads an obligation.
func (c *Client) GetObligation(ctx context.Context, id string) (*contracts.Obligation, error) {
	return c.WaitObligation(ctx, id, 0)
}

// WaitObligation returns an obligation as soon as it is settled, or after d if it is not. d may be
// up to a minute. An obligation is settled when it is sent, rejected, closed, unknown or sent back
// for changes.
func (c *Client) WaitObligation(ctx context.Context, id string, d time.Duration) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryGet, contracts.GetInput{ID: id, WaitMS: d.Milliseconds()}, d)
}

// AwaitObligation waits, through server restarts, until an obligation is sent, rejected, closed,
// unknown or sent back for changes. It returns a nil error in all of these cases, so check the
// obligation.
func (c *Client) AwaitObligation(ctx context.Context, id string) (*contracts.Obligation, error) {
	for {
		o, err := retry(ctx, func(error) {}, func() (*contracts.Obligation, error) { return c.WaitObligation(ctx, id, waitAtATime) })
		if err != nil || o.Settled() {
			return o, err
		}
	}
}

// ListObligations returns a page of obligations, newest first, without their text.
func (c *Client) ListObligations(ctx context.Context, in contracts.ListObligationsInput) (*contracts.Page[contracts.Obligation], error) {
	return call(ctx, c, contracts.DeliveryList, in, 0)
}

// ObligationHistory returns an obligation's events.
func (c *Client) ObligationHistory(ctx context.Context, id string) (*contracts.History, error) {
	return call(ctx, c, contracts.DeliveryHistory, contracts.IDInput{ID: id}, 0)
}

// RevokeObligation closes an obligation whose sending has not begun.
func (c *Client) RevokeObligation(ctx context.Context, in contracts.EvidenceInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryRevoke, in, 0)
}

// ReconcileObligation records that an unknown delivery did arrive.
func (c *Client) ReconcileObligation(ctx context.Context, in contracts.ReconcileInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryReconcile, in, 0)
}

// AbandonObligation gives up on an unknown delivery, and frees its slot.
func (c *Client) AbandonObligation(ctx context.Context, in contracts.EvidenceInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryAbandon, in, 0)
}

// FileAgain files a copy of a message that was closed without being sent, or was abandoned.
// The draft has the original filer's name, and needs a new approval.
func (c *Client) FileAgain(ctx context.Context, id string) (*contracts.Filing, error) {
	return call(ctx, c, contracts.DeliveryFileAgain, contracts.IDInput{ID: id}, 0)
}

// SendAgain files a copy as FileAgain does, and approves it in the caller's name. The copy stays
// drafted if it needs more approvals, or if it has a new warning.
func (c *Client) SendAgain(ctx context.Context, in contracts.SendAgainInput) (*contracts.Filing, error) {
	return call(ctx, c, contracts.DeliverySendAgain, in, 0)
}

// ListPlatforms returns the configured platforms, and says whether each is sending.
func (c *Client) ListPlatforms(ctx context.Context, in contracts.ListPlatformsInput) (*contracts.Page[contracts.PlatformStatus], error) {
	return call(ctx, c, contracts.DeliveryListPlatforms, in, 0)
}

// ResumePlatform makes a platform that is resting or stopped try one message now.
func (c *Client) ResumePlatform(ctx context.Context, name string) (*contracts.PlatformStatus, error) {
	return call(ctx, c, contracts.DeliveryResumePlatform, contracts.PlatformInput{Name: name}, 0)
}

// DismissObligation records that an approved message that was not sent needs no more attention.
func (c *Client) DismissObligation(ctx context.Context, id string) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryDismiss, contracts.IDInput{ID: id}, 0)
}

// StopTimer makes a waiting draft, and any that replaces it, need a person's approval in place of a timed one.
func (c *Client) StopTimer(ctx context.Context, id string) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryStopTimer, contracts.IDInput{ID: id}, 0)
}

// Latency reports the time from signals to their drafts, decisions and deliveries.
func (c *Client) Latency(ctx context.Context, in contracts.LatencyInput) (*contracts.LatencyReport, error) {
	return call(ctx, c, contracts.DeliveryLatency, in, 0)
}

// PutCounterparty stores a counterparty, replacing its whole record.
func (c *Client) PutCounterparty(ctx context.Context, in contracts.PutCounterpartyInput) (*contracts.Counterparty, error) {
	return call(ctx, c, contracts.DeliveryPutCounterparty, in, 0)
}

// GetCounterparty reads a recorded counterparty.
func (c *Client) GetCounterparty(ctx context.Context, name string) (*contracts.Counterparty, error) {
	return call(ctx, c, contracts.DeliveryGetCounterparty, contracts.GetCounterpartyInput{Name: name}, 0)
}

// ListCounterparties returns a page of the recorded counterparties, without their facts.
func (c *Client) ListCounterparties(ctx context.Context, in contracts.ListCounterpartiesInput) (*contracts.Page[contracts.Counterparty], error) {
	return call(ctx, c, contracts.DeliveryListCounterparties, in, 0)
}
