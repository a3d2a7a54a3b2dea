package replanner

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/plans"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// decodeBody decodes a stored body. It drops the decoder's error, which may quote the body.
func decodeBody[T any](raw []byte) (v T, _ error) {
	if json.Unmarshal(raw, &v) != nil {
		return v, fmt.Errorf("it is not a valid %T", v)
	}
	return v, nil
}

// proposals returns the stored proposals of an attempt. They are read once for a grant, so they are not cached.
func (r *replanner) proposals(ctx context.Context, body record.Body) ([]contracts.Proposal, error) {
	raw, err := r.ledger.Load(ctx, body)
	if err != nil {
		return nil, err
	}
	proposals, err := decodeBody[[]contracts.Proposal](raw)
	if err != nil {
		return nil, fmt.Errorf("read body %s: %w", body.Sum(), err)
	}
	return proposals, nil
}

// reasoning returns the stored explanation of a selection. Callers must not modify it.
func (r *replanner) reasoning(ctx context.Context, body record.Body) (*contracts.Reasoning, error) {
	return ledger.Parse(ctx, r.ledger, "reasoning", body, func(raw []byte) (*contracts.Reasoning, error) {
		reasoning, err := decodeBody[contracts.Reasoning](raw)
		return &reasoning, err
	})
}

// candidates returns a stored catalogue in the form that prices plans.
func (r *replanner) candidates(ctx context.Context, stored *rules.Catalogue) (*plans.Catalogue, error) {
	return ledger.Parse(ctx, r.ledger, "catalogue in "+stored.Currency, stored.Body, func(raw []byte) (*plans.Catalogue, error) {
		candidates, err := decodeBody[[]contracts.Candidate](raw)
		if err != nil {
			return nil, err
		}
		return plans.NewCatalogue(stored.Currency, candidates)
	})
}
