package delivery

import (
	"context"
	"slices"

	"github.com/countersign/countersign/services/delivery/internal/index"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/restoring"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/sweep"
	"github.com/countersign/countersign/services/internal/work"
)

// restored is the service on a restored store, without its timers, workers, consumers and commands.
type restored struct{ d *delivery }

// OpenEraser loads the records of a restored store, so that erasures can be applied to them again. The result works
// until env stops.
func OpenEraser(ctx context.Context, env *service.Env) (_ restoring.Eraser, err error) {
	d := &delivery{env: env}
	d.index = index.New(d.policy, scheduler.New(env, nil, nil), func(string) {}, d.keyer())
	d.ledger, err = ledger.Open(ctx, env, d.index.Apply, ledger.Immutable)
	return restored{d}, err
}

func (r restored) Search(ctx context.Context, in work.Search) (work.Matches, error) {
	if err := r.d.ledger.Sync(ctx); err != nil {
		return work.Matches{}, err
	}
	return r.d.matches(ctx, in)
}

func (r restored) Erase(ctx context.Context, e work.Erasure) error { return r.d.erase(ctx, e) }

func (restored) KeysOf(request string) []string { return []string{rules.FilingID(request)} }

func (r restored) End(ctx context.Context, ids []string) ([]string, error) {
	if err := r.d.ledger.Sync(ctx); err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !r.d.index.IsOpen(id) })
	return open, sweep.All(ctx, open, func(ctx context.Context, id string) (bool, error) { return true, r.end(ctx, id) })
}

func (r restored) end(ctx context.Context, id string) error {
	t, err := r.d.locate(ctx, id)
	if err != nil {
		return err
	}
	return r.d.ledger.Update(ctx, t.lock, func(tx *transaction) error {
		s, err := r.d.load(ctx, tx, t)
		if err != nil || s.Obligation.Ended() {
			return err
		}
		stage(tx, rules.EndForErasure(s.Obligation, s.Slot, tx.Now()))
		return nil
	})
}
