package replanner

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

func (r *replanner) read(ctx context.Context, by contracts.Principal, id string) (rules.State, error) {
	return r.onLineage(ctx, by, id, just(rules.Get{ID: id}))
}

func (r *replanner) get(ctx context.Context, by contracts.Principal, in contracts.GetInput) (contracts.Lineage, error) {
	var s rules.State
	err := r.commands.Await(ctx, in.ID, in.WaitMS, func() (_ bool, err error) {
		s, err = r.read(ctx, by, in.ID)
		return err == nil && s.Lineage.Settled(), err
	})
	return r.view(ctx, s, err)
}

func (r *replanner) history(ctx context.Context, by contracts.Principal, in contracts.IDInput) (history contracts.History, err error) {
	if _, err = r.read(ctx, by, in.ID); err == nil {
		history.Items, err = r.ledger.Events(ctx, in.ID)
	}
	return history, err
}

func (r *replanner) list(ctx context.Context, by contracts.Principal, in contracts.ListLineagesInput) (page contracts.Page[contracts.Lineage], _ error) {
	if err := r.ledger.Sync(ctx); err != nil {
		return page, err
	}
	find := func(w rows.Window) []rows.Match { return r.index.Lineages(by, in, w) }
	return rows.Page(in.Limit, in.Cursor, find, func(id string) (contracts.Lineage, bool, error) {
		rec, found, err := r.ledger.Peek(ctx, id)
		if !found {
			return contracts.Lineage{}, false, err
		}
		l := rec.Lineage
		return l.View(), cmp.Or(in.State, l.State) == l.State && (l.Unreconciled() || !in.Unreconciled), nil
	})
}

func (r *replanner) explain(ctx context.Context, by contracts.Principal, in contracts.IDInput) (x contracts.Explanation, _ error) {
	s, err := r.read(ctx, by, in.ID)
	if err != nil {
		return x, err
	}
	for _, begun := range s.Lineage.Begun {
		reasoning, err := r.reasoning(ctx, begun.Reasoning)
		if err != nil {
			return x, err
		}
		x.Reasons = append(x.Reasons, *reasoning)
	}
	x.Lineage, x.Entries, err = r.fullView(ctx, s)
	return x, err
}

// view converts the result of a command to its answer.
func (r *replanner) view(ctx context.Context, s rules.State, err error) (view contracts.Lineage, _ error) {
	if err == nil {
		view, _, err = r.fullView(ctx, s)
	}
	return view, err
}

// fullView returns a lineage with its plan and its attempts, and the chain entries that the
// attempts were read from.
func (r *replanner) fullView(ctx context.Context, s rules.State) (view contracts.Lineage, entries []json.RawMessage, err error) {
	for _, body := range s.Lineage.Entries() {
		entry, err := r.ledger.Load(ctx, body)
		if err != nil {
			return view, nil, err
		}
		entries = append(entries, entry)
	}
	view = s.Lineage.View()
	view.Plan, view.Held = s.Plan, s.Held
	if !s.Lineage.Erased() {
		view.Attempts, err = s.Lineage.Attempts(entries)
	}
	return view, entries, err
}
