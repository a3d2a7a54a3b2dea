package main

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// A draft has two ids that look alike: the id of its obligation, and the id of its request. The
// functions in this file let a command accept either.

// findRequest returns the request with this id, or the current request of the obligation with this
// id.
func findRequest(ctx context.Context, c *client.Client, id string) (*contracts.Request, error) {
	r, err := getVerifiedRequest(ctx, c, id)
	if errors.Is(err, client.ErrNotFound) {
		o, lookupErr := c.GetObligation(ctx, id)
		if errors.Is(lookupErr, client.ErrGone) {
			return nil, lookupErr
		} else if lookupErr == nil && o.ApprovalID != "" {
			return getVerifiedRequest(ctx, c, o.ApprovalID)
		}
	}
	return r, err
}

// findObligation returns the obligation with this id, or the obligation that the request with this
// id belongs to.
func findObligation(ctx context.Context, c *client.Client, id string) (*contracts.Obligation, error) {
	o, err := c.GetObligation(ctx, id)
	if errors.Is(err, client.ErrNotFound) {
		r, lookupErr := getVerifiedRequest(ctx, c, id)
		if errors.Is(lookupErr, client.ErrGone) {
			return nil, lookupErr
		} else if lookupErr == nil {
			if draft, ok := asDraft(r.Origin, r.Content); ok {
				return c.GetObligation(ctx, draft.ObligationID)
			}
			if r.Origin == contracts.DraftOrigin && !r.ErasedAt.IsZero() {
				return nil, contracts.Gone.Errorf("%s is the request of an erased draft; see what is left of it with countersign show", id)
			}
		}
	}
	return o, err
}
