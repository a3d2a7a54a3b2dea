package main

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// A draft has two ids, its obligation's and its request's, and they look alike.
// So a command takes either.

// findRequest reads a request, or the current request of an obligation.
func findRequest(ctx context.Context, c *client.Client, id string) (*contracts.Request, error) {
	r, err := getVerifiedRequest(ctx, c, id)
	if errors.Is(err, client.ErrNotFound) {
		if o, lookupErr := c.GetObligation(ctx, id); lookupErr == nil && o.ApprovalID != "" {
			return getVerifiedRequest(ctx, c, o.ApprovalID)
		}
	}
	return r, err
}

// findObligation reads an obligation, or the one that a request is about.
func findObligation(ctx context.Context, c *client.Client, id string) (*contracts.Obligation, error) {
	o, err := c.GetObligation(ctx, id)
	if errors.Is(err, client.ErrNotFound) {
		if r, lookupErr := getVerifiedRequest(ctx, c, id); lookupErr == nil {
			if draft, ok := asDraft(r.Origin, r.Content); ok {
				return c.GetObligation(ctx, draft.ObligationID)
			}
		}
	}
	return o, err
}
