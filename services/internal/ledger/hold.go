package ledger

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// A restore puts each unfinished record on hold, by a revision that changes nothing
// else. Every later revision carries the hold on, until Confirm. What a hold bars
// is for the service to say.

// holdSet is the ids of the records that are on hold, as far as the index has come.
type holdSet struct {
	mu  sync.Mutex
	ids map[string]struct{}
}

func (h *holdSet) set(id string, held bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(h.ids, id); held {
		h.ids[id] = struct{}{}
	}
}

// Held returns the ids of the records that are on hold, in order. Call Sync first.
func (l *Ledger[S]) Held() []string {
	l.holds.mu.Lock()
	defer l.holds.mu.Unlock()
	return slices.Sorted(maps.Keys(l.holds.ids))
}

// Held reports whether a record that tx has read is on hold.
func (tx *Tx[S]) Held(id string) bool { return tx.held[id] }

// Confirm ends a record's hold, if it has one, and returns its state.
func (l *Ledger[S]) Confirm(ctx context.Context, id string, event record.Event) (state S, err error) {
	err = l.Update(ctx, id, func(tx *Tx[S]) (err error) {
		var found bool
		if state, found, err = tx.Get(ctx, id); err == nil && !found {
			return contracts.NotFound.Errorf("there is no such record; list what is held for its id")
		}
		if tx.held[id] {
			tx.held[id], tx.restating = false, true
			tx.Put(id, state)
			tx.Emit(id, record.Effect{Event: &event})
		}
		return err
	})
	return state, err
}

// OnHold is the refusal of a call that a hold bars.
func OnHold(id, state string) error {
	return contracts.WrongState.Errorf("%s was restored from a backup, and may have moved on since; it is on hold until an admin confirms it with countersign held", id).
		WithRecord(id, state)
}
