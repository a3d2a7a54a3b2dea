package client

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/countersign/countersign/contracts"
)

// Redeem checks a proof with the server, and uses it up. If the error is nil, perform the action
// once, with the Content of the result. Set in.Action to the action that you are about to perform.
//
// If in.Key is empty, Redeem generates a key. It repeats the call with that key until the server
// answers or ctx ends, so a lost answer does not lose the approval. If another call has redeemed the
// proof, the error is [ErrAlreadyRedeemed].
func (c *Client) Redeem(ctx context.Context, in contracts.RedeemInput) (*contracts.Redemption, error) {
	in.Key = cmp.Or(in.Key, rand.Text())
	return retry(ctx, func(error) {}, func() (*contracts.Redemption, error) {
		return call(ctx, c, contracts.ApprovalRedeem, in, 0)
	})
}

// ProofKeys returns the public keys that verify proofs, for use with the package proof.
func (c *Client) ProofKeys(ctx context.Context) (*contracts.ProofKeys, error) {
	return call(ctx, c, contracts.ApprovalProofKeys, struct{}{}, 0)
}

// RotateProofKey makes the server sign proofs with a new key. It needs an admin's token.
func (c *Client) RotateProofKey(ctx context.Context, in contracts.RotateProofKeyInput) (*contracts.ProofKeys, error) {
	return call(ctx, c, contracts.ApprovalRotateProofKey, in, 0)
}
