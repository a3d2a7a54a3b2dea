package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

// Erase erases the records about a person or a counterparty, or the record that has an id. It needs an admin's token.
// One call erases a limited number of records, so repeat it until the result's Remaining is 0.
func (c *Client) Erase(ctx context.Context, in contracts.EraseInput) (*contracts.Erasure, error) {
	return call(ctx, c, contracts.ApprovalErase, in, 0)
}

// ListErasures returns a page of the erasures that have been made, newest first.
func (c *Client) ListErasures(ctx context.Context, in contracts.ListErasuresInput) (*contracts.Page[contracts.Erasure], error) {
	return call(ctx, c, contracts.ApprovalListErasures, in, 0)
}

// AddLegalHold exempts records from erasure and from retirement. It needs an admin's token.
func (c *Client) AddLegalHold(ctx context.Context, in contracts.AddLegalHoldInput) (*contracts.LegalHold, error) {
	return call(ctx, c, contracts.ApprovalAddLegalHold, in, 0)
}

// ListLegalHolds returns a page of the legal holds that are in force, newest first.
func (c *Client) ListLegalHolds(ctx context.Context, in contracts.ListLegalHoldsInput) (*contracts.Page[contracts.LegalHold], error) {
	return call(ctx, c, contracts.ApprovalListLegalHolds, in, 0)
}

// ReleaseLegalHold ends a legal hold.
func (c *Client) ReleaseLegalHold(ctx context.Context, id string) (*contracts.LegalHold, error) {
	return call(ctx, c, contracts.ApprovalReleaseLegalHold, contracts.IDInput{ID: id}, 0)
}
