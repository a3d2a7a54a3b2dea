package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

var holds = map[contracts.HoldKind]struct {
	list    contracts.Op[contracts.ListHeldInput, contracts.Page[contracts.Hold]]
	confirm contracts.Op[contracts.ConfirmInput, contracts.Hold]
}{
	contracts.HeldPrincipals: {contracts.IdentityHeld, contracts.IdentityConfirm},
	contracts.HeldRequests:   {contracts.ApprovalHeld, contracts.ApprovalConfirm},
	contracts.HeldDrafts:     {contracts.DeliveryHeld, contracts.DeliveryConfirm},
	contracts.HeldLineages:   {contracts.ReplannerHeld, contracts.ReplannerConfirm},
}

func noSuchHolds() error {
	return contracts.Invalid.Errorf("the kinds of hold are principals, requests, drafts and lineages")
}

// ListHeld returns a page of what a restore has put on hold.
func (c *Client) ListHeld(ctx context.Context, kind contracts.HoldKind, in contracts.ListHeldInput) (*contracts.Page[contracts.Hold], error) {
	if ops, known := holds[kind]; known {
		return call(ctx, c, ops.list, in, 0)
	}
	return nil, noSuchHolds()
}

// Confirm ends the hold on a record, so that it can be used again after a restore.
func (c *Client) Confirm(ctx context.Context, kind contracts.HoldKind, id string) (*contracts.Hold, error) {
	if ops, known := holds[kind]; known {
		return call(ctx, c, ops.confirm, contracts.ConfirmInput{ID: id}, 0)
	}
	return nil, noSuchHolds()
}
