package ledger

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// A restore puts each unfinished record on hold, by writing a revision that changes nothing else.
// Every later revision keeps the hold until Confirm ends it. Each service decides which of its
// operations a hold blocks.

// holdSet contains the ids of the records that are on hold, as of the last write that was indexed.
type holdSet struct {
	mu  sync.Mutex
	ids map[string]struct{}
}

func (h *holdSet) set(id string, held bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if held {
		h.ids[id] = struct{}{}
	} else {
		delete(h.ids, id)
	}
}

// Held returns the sorted ids of the records that are on hold. Call Sync first for a current
// answer.
func (l *Ledger[S]) Held() []string {
	l.holds.mu.Lock()
	defer l.holds.mu.Unlock()
	return slices.Sorted(maps.Keys(l.holds.ids))
}

// IsHeld reports whether a record is on hold. Call Sync first for a current answer.
func (l *Ledger[S]) IsHeld(id string) bool {
	l.holds.mu.Lock()
	defer l.holds.mu.Unlock()
	_, held := l.holds.ids[id]
	return held
}

// Held reports whether a record that tx has read is on hold.
func (tx *Tx[S]) Held(id string) bool { return tx.held[id] }

// Confirm ends a record's hold, if it has one, and returns its state. If the state has a method Confirmed,
// the record is replaced by that method's result.
func (l *Ledger[S]) Confirm(ctx context.Context, id string, event record.Event) (state S, err error) {
	err = l.Update(ctx, id, func(tx *Tx[S]) (err error) {
		var found bool
		state, found, err = tx.Get(ctx, id)
		if err == nil && !found {
			return contracts.NotFound.Errorf("there is no such record; find its id with countersign held list")
		}
		if tx.held[id] {
			tx.held[id], tx.restating = false, true
			if timed, ok := any(state).(interface{ Confirmed(time.Time) S }); ok {
				state, tx.restating = timed.Confirmed(tx.Now()), false
			}
			tx.Put(id, state)
			tx.Emit(id, record.Effect{Event: &event})
		}
		return err
	})
	return state, err
}

// OnHold returns the error for a call that is blocked by a hold.
func OnHold(id, state string) error {
	const detail = "%s was restored from a backup or salvaged, and may have changed since; " +
		"it is on hold until an admin confirms it with countersign held"
	return contracts.WrongState.Errorf(detail, id).WithRecord(id, state)
}
