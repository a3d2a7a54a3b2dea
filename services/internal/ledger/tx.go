package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/traces"
)

// ErrTorn is what an update's function returns when the records that it read do
// not belong together. The update starts again, reading from the leader.
var ErrTorn = errors.New("records changed while they were read")

// Tx is one attempt at a change.
type Tx[S State] struct {
	ledger *Ledger[S]
	fresh  bool // read from the leader alone
	cached bool // a read was served from the cache

	presumed string // a record that is taken to be absent

	now     time.Time
	read    map[string]uint64
	held    map[string]bool
	puts    []staged[S]
	effects map[string][]effect
	emitted int
	bodies  []record.Body
	undo    func()

	restating bool
}

type staged[S State] struct {
	id    string
	state S
}

// Update runs change, and stores what it put in one atomic write that holds if
// none of those records changed since it read them. Otherwise it runs change
// again. What change put is stored even if it returns an error, and Update then
// returns that error: so a refusal can rest on a write, as "expired" does.
//
// An answer that wrote nothing is never based on the cache. If Update fails for
// a reason of its own, the write may have happened.
//
// Updates with the same lock take turns in this process. That spares retries;
// safety does not depend on it.
func (l *Ledger[S]) Update(ctx context.Context, lock string, change func(*Tx[S]) error) error {
	turn := l.locks.join(lock)
	defer l.locks.leave(lock)
	if err := turn.lock(ctx); err != nil {
		return err
	}
	defer turn.unlock()
	for attempt := 0; ; attempt++ {
		tx := &Tx[S]{ledger: l, fresh: attempt > 0, read: map[string]uint64{}}
		answer := change(tx)
		switch {
		case errors.Is(answer, ErrTorn):
		case len(tx.puts) == 0 && tx.cached:
		case len(tx.puts) == 0:
			return answer
		default:
			err := tx.commit(ctx)
			if err == nil {
				return answer
			}
			if tx.undo != nil {
				tx.undo()
			}
			if !errors.Is(err, errConflict) {
				return err
			}
		}
		if attempt > 1 && !service.Pause(ctx, retryPause) {
			return fmt.Errorf("update %s: %w", lock, ctx.Err())
		}
	}
}

// Get returns the record's state, and whether it exists.
func (tx *Tx[S]) Get(ctx context.Context, id string) (state S, found bool, err error) {
	k, hit := tx.ledger.cached(id)
	if !tx.fresh && (hit || id == tx.presumed) {
		tx.cached = true
	} else if k, err = tx.ledger.fetch(ctx, id); err != nil {
		return state, false, err
	}
	if tx.read[id] = k.revision; k.revision == 0 {
		return state, false, nil
	}
	o, err := tx.ledger.open(id, k)
	if o.held {
		if tx.held == nil {
			tx.held = map[string]bool{}
		}
		tx.held[id] = true
	}
	return o.state, err == nil, err
}

// Creating says that the change is likely to create a record. If the index has not seen
// it, Get presumes that it is absent, which the write then proves. A change that does
// not put it runs again.
func (tx *Tx[S]) Creating(id string) {
	if !tx.fresh && tx.ledger.latest.revision(id) == 0 {
		tx.presumed = id
	}
}

// Now is the time of the change, fixed at the first call. Call it after the
// reads, so that it is as close to the write as it can be.
func (tx *Tx[S]) Now() time.Time {
	if tx.now.IsZero() {
		tx.now = clock.Stamp(tx.ledger.env.Clock)
	}
	return tx.now
}

// Put stages a record's new state, once for each record. A record that the
// transaction has not read must not exist yet.
func (tx *Tx[S]) Put(id string, state S) { tx.puts = append(tx.puts, staged[S]{id, state}) }

// Emit stages an effect, to be kept with a record that is put. Effects are
// published in the order of these calls.
func (tx *Tx[S]) Emit(id string, e record.Effect) {
	if tx.effects == nil {
		tx.effects = map[string][]effect{}
	}
	tx.effects[id] = append(tx.effects[id], effect{N: tx.emitted, Effect: e})
	tx.emitted++
}

// Attach stages bodies that the staged records name.
func (tx *Tx[S]) Attach(bodies ...record.Body) { tx.bodies = append(tx.bodies, bodies...) }

// OnAbort sets what to do if the staged records are not known to be stored.
func (tx *Tx[S]) OnAbort(undo func()) { tx.undo = undo }

func (tx *Tx[S]) commit(ctx context.Context) (err error) {
	l := tx.ledger
	if tx.presumed != "" && !slices.ContainsFunc(tx.puts, func(p staged[S]) bool { return p.id == tx.presumed }) {
		return errConflict
	}
	w, trace := &write{op: randomID()}, traces.Parent(ctx)
	// A state that names a new large body holds its bytes, which the cache must not keep.
	reusable := slices.Contains(l.options, Immutable) && !slices.ContainsFunc(tx.bodies, func(b record.Body) bool { return b.Unstored() != nil })
	defer func() {
		for i := 0; i < len(w.puts) && err != nil; i++ {
			l.ownWrites.forget(tx.puts[i].id, w.puts[i].data)
		}
	}()
	for _, p := range tx.puts {
		// State that would stop the next start must never reach the disk.
		if err := p.state.Validate(); err != nil {
			return fmt.Errorf("refuse to store record %s: %w", p.id, err)
		}
		e := envelope[S]{Format: format, Op: w.op, At: tx.Now(), State: p.state, Held: tx.held[p.id], Restated: tx.restating, Effects: tx.effects[p.id], Trace: trace}
		data, err := json.Marshal(&e)
		if err != nil {
			return fmt.Errorf("encode record %s: %w", p.id, err)
		}
		if reusable {
			l.ownWrites.keep(p.id, e, data)
		}
		w.puts = append(w.puts, put{key: recordPrefix + p.id, expected: tx.read[p.id], data: data})
	}
	if err := l.storeBodies(ctx, tx.bodies); err != nil {
		return err
	}
	first, err := l.writer.commit(ctx, w)
	if err != nil {
		return err
	}
	for i, p := range tx.puts {
		stored := value{first + uint64(i), w.puts[i].data}
		l.remember(p.id, cachedRevision[S]{value: stored}, len(stored.data))
	}
	return nil
}
