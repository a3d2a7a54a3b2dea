package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

// Claim claims an approved message of an external platform. Most hosts should use [Client.Deliver],
// which makes this call and the ones that follow it.
func (c *Client) Claim(ctx context.Context, in contracts.ClaimInput) (*contracts.ClaimToken, error) {
	return call(ctx, c, contracts.DeliveryClaim, in, 0)
}

// Begin returns the message to send. The server returns it only once. If Begin returns any error,
// do not send anything.
func (c *Client) Begin(ctx context.Context, in contracts.TokenInput) (*contracts.Outbound, error) {
	return call(ctx, c, contracts.DeliveryBegin, in, 0)
}

// CancelClaim gives up a claim before Begin. This uses up the approval.
func (c *Client) CancelClaim(ctx context.Context, in contracts.TokenInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryCancelClaim, in, 0)
}

// Complete stores the receipt of a message that was delivered.
func (c *Client) Complete(ctx context.Context, in contracts.CompleteInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryComplete, in, 0)
}

// MarkFailed records that the message was certainly not sent. This uses up the approval.
func (c *Client) MarkFailed(ctx context.Context, in contracts.MarkFailedInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryMarkFailed, in, 0)
}

// MarkUnknown records that the message may or may not have been sent.
func (c *Client) MarkUnknown(ctx context.Context, in contracts.MarkUnknownInput) (*contracts.Obligation, error) {
	return call(ctx, c, contracts.DeliveryMarkUnknown, in, 0)
}
