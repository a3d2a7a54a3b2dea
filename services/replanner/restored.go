package replanner

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/requestwait"
	"github.com/countersign/countersign/services/internal/restoring"
	"github.com/countersign/countersign/services/internal/scheduler"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/index"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// restored is the service on a restored store, without its timers, consumers and commands.
type restored struct{ r *replanner }

// OpenEraser loads the records of a restored store, so that erasures can be applied to them again. The result works
// until env stops.
func OpenEraser(ctx context.Context, env *service.Env) (_ restoring.Eraser, err error) {
	r := &replanner{env: env, requests: requestwait.New(env.JS), index: index.New(func(string) {}, scheduler.New(env, nil, nil).Set)}
	r.ledger, err = ledger.Open(ctx, env, r.index.Apply)
	env.OnStop(r.journals.writing.Wait)
	return restored{r}, err
}

func (s restored) Search(ctx context.Context, in work.Search) (work.Matches, error) {
	return s.r.searchErasable(ctx, "", in)
}

func (s restored) Erase(ctx context.Context, e work.Erasure) error { return s.r.erase(ctx, e) }

func (restored) KeysOf(string) []string { return nil }

// End also takes the ids of requests. A budget stops waiting for one that asks for a top-up, and may ask again.
func (s restored) End(ctx context.Context, ids []string) (ended []string, _ error) {
	if err := s.r.ledger.Sync(ctx); err != nil {
		return nil, err
	}
	for _, id := range ids {
		rec, _, err := s.r.ledger.Peek(ctx, id)
		switch {
		case err != nil:
		case s.r.index.Books.Asking(id) != "":
			err = s.r.topUpAnswered(ctx, work.Answer{ID: id, State: contracts.StateSuperseded})
		case rec.Lineage != nil && !rec.Lineage.Finished():
			ended, err = append(ended, id), s.end(ctx, id)
		}
		if err != nil && !errors.Is(err, contracts.Gone) {
			return nil, err
		}
	}
	return ended, nil
}

// end ends a lineage. Unlike execute, it does not wait for the approval service to withdraw the lineage's requests.
func (s restored) end(ctx context.Context, id string) error {
	return s.r.ledger.Update(ctx, id, func(tx *tx) error {
		before, err := s.r.load(ctx, tx, id)
		if err != nil {
			return err
		}
		change, err := rules.Apply(before, rules.EndForErasure{ID: id}, tx.Now())
		if err != nil {
			return err
		}
		return s.r.stage(tx, before, change)
	})
}
