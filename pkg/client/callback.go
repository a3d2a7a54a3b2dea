package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

// ListCallbacks returns a page of callbacks, newest first.
func (c *Client) ListCallbacks(ctx context.Context, in contracts.ListCallbacksInput) (*contracts.Page[contracts.Callback], error) {
	return call(ctx, c, contracts.NotifierListCallbacks, in, 0)
}

// RetryCallback posts a request's pending callback immediately. It does not return an error if the
// endpoint refuses the callback. The result is then still pending, and its LastError gives the
// reason.
func (c *Client) RetryCallback(ctx context.Context, id string) (*contracts.Callback, error) {
	return call(ctx, c, contracts.NotifierRetryCallback, contracts.IDInput{ID: id}, 0)
}

// AbandonCallback stops the retries of a request's callback.
func (c *Client) AbandonCallback(ctx context.Context, in contracts.EvidenceInput) (*contracts.Callback, error) {
	return call(ctx, c, contracts.NotifierAbandonCallback, in, 0)
}
