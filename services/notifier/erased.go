package notifier

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

// An erasure does not tell the notifier. Instead, the notifier looks at the request or the obligation just before it
// posts or shows any words about it, and a compaction erases the notifier's own records.

const wasForgotten = "what it is about has been erased or retired"

// isForgotten reports whether the service that r reads has erased or retired a record.
func isForgotten(ctx context.Context, r *ledger.Reader[work.ErasureStatus], id string) (bool, error) {
	status, found, err := r.Get(ctx, id)
	if err != nil && !errors.Is(err, ledger.ErrHeld) {
		return false, err
	}
	return !found || status.Erased(), nil
}

// quotesForgotten reports whether a notice would quote a request or an obligation that has been erased or retired.
// The notice that a platform has stopped quotes none.
func (n *notifier) quotesForgotten(ctx context.Context, s loadedNews) (bool, error) {
	switch {
	case s.request != nil:
		return isForgotten(ctx, n.requestErasures, s.RequestID)
	case s.ObligationID != "" && s.Kind != contracts.NoticeStopped:
		return isForgotten(ctx, n.obligationErasures, s.ObligationID)
	default:
		return false, nil
	}
}

// view returns a callback as operators see it.
func (n *notifier) view(ctx context.Context, c *rules.Callback, tries rules.Tries) (contracts.Callback, error) {
	if c.Abandonment == nil {
		return c.View(tries), nil
	}
	forgotten, err := isForgotten(ctx, n.requestErasures, c.Resolution.ID)
	if err != nil {
		return contracts.Callback{}, err
	} else if forgotten {
		c = c.Erased()
	}
	return c.View(tries), nil
}
