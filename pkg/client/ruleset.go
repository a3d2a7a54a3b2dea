package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

// PutRuleSet stores a rules file as the next revision of a rule set. It needs an admin's token.
func (c *Client) PutRuleSet(ctx context.Context, in contracts.PutRuleSetInput) (*contracts.RuleSetUpdate, error) {
	return call(ctx, c, contracts.ApprovalPutRuleSet, in, 0)
}

// GetRuleSet reads a rule set, with its text and its actions.
func (c *Client) GetRuleSet(ctx context.Context, in contracts.GetRuleSetInput) (*contracts.RuleSet, error) {
	return call(ctx, c, contracts.ApprovalGetRuleSet, in, 0)
}

// ListRuleSets returns a page of the rule sets, sorted by name.
func (c *Client) ListRuleSets(ctx context.Context, in contracts.ListRuleSetsInput) (*contracts.Page[contracts.RuleSet], error) {
	return call(ctx, c, contracts.ApprovalListRuleSets, in, 0)
}

// ListGrants returns a page of the grants that are in force, newest first.
func (c *Client) ListGrants(ctx context.Context, in contracts.ListGrantsInput) (*contracts.Page[contracts.Grant], error) {
	return call(ctx, c, contracts.ApprovalListGrants, in, 0)
}

// RevokeGrant ends a grant.
func (c *Client) RevokeGrant(ctx context.Context, id string) (*contracts.Grant, error) {
	return call(ctx, c, contracts.ApprovalRevokeGrant, contracts.IDInput{ID: id}, 0)
}
