package client

import (
	"context"

	"github.com/countersign/countersign/contracts"
)

// PutCatalogue stores a catalogue, replacing any with the same name. The result does not include
// the candidates.
func (c *Client) PutCatalogue(ctx context.Context, in contracts.PutCatalogueInput) (*contracts.Catalogue, error) {
	return call(ctx, c, contracts.ReplannerPutCatalogue, in, 0)
}

// GetCatalogue reads a catalogue.
func (c *Client) GetCatalogue(ctx context.Context, name string) (*contracts.Catalogue, error) {
	return call(ctx, c, contracts.ReplannerGetCatalogue, contracts.NameInput{Name: name}, 0)
}

// PutPolicy stores a policy, replacing any with the same name.
func (c *Client) PutPolicy(ctx context.Context, in contracts.PutPolicyInput) (*contracts.Policy, error) {
	return call(ctx, c, contracts.ReplannerPutPolicy, in, 0)
}

// GetPolicy reads a policy.
func (c *Client) GetPolicy(ctx context.Context, name string) (*contracts.Policy, error) {
	return call(ctx, c, contracts.ReplannerGetPolicy, contracts.NameInput{Name: name}, 0)
}

// PutBudget stores a budget, replacing any with the same name. The budget's tasks keep their
// accounts.
func (c *Client) PutBudget(ctx context.Context, in contracts.PutBudgetInput) (*contracts.Budget, error) {
	return call(ctx, c, contracts.ReplannerPutBudget, in, 0)
}

// GetBudget reads a budget.
func (c *Client) GetBudget(ctx context.Context, name string) (*contracts.Budget, error) {
	return call(ctx, c, contracts.ReplannerGetBudget, contracts.NameInput{Name: name}, 0)
}

// ListBudgets returns a page of budgets, newest first.
func (c *Client) ListBudgets(ctx context.Context, in contracts.ListBudgetsInput) (*contracts.Page[contracts.Budget], error) {
	return call(ctx, c, contracts.ReplannerListBudgets, in, 0)
}

// Spend returns what was spent under a budget in one day or month.
func (c *Client) Spend(ctx context.Context, in contracts.SpendInput) (*contracts.Spend, error) {
	return call(ctx, c, contracts.ReplannerSpend, in, 0)
}

// ListCalls returns a page of a budget's metered calls that are in flight, unknown or reconciled.
func (c *Client) ListCalls(ctx context.Context, in contracts.ListCallsInput) (*contracts.Page[contracts.ModelCall], error) {
	return call(ctx, c, contracts.ReplannerListCalls, in, 0)
}

// ReconcileCall records what a metered call with unknown usage really cost.
func (c *Client) ReconcileCall(ctx context.Context, in contracts.ReconcileCallInput) (*contracts.ModelCall, error) {
	return call(ctx, c, contracts.ReplannerReconcileCall, in, 0)
}

// Select prices proposals and selects among them, without storing or authorizing anything. If no
// proposal qualifies, the error is nil and the result's Selected is empty.
func (c *Client) Select(ctx context.Context, in contracts.SelectInput) (*contracts.Selection, error) {
	return call(ctx, c, contracts.ReplannerSelect, in, 0)
}

// Calibration returns a page of the 95th percentiles of reported usage, by candidate and workload.
func (c *Client) Calibration(ctx context.Context, in contracts.CalibrationInput) (*contracts.Page[contracts.Calibration], error) {
	return call(ctx, c, contracts.ReplannerCalibration, in, 0)
}
