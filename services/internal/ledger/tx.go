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

// ErrTorn is the error that an update's function returns when the records that it read are
// inconsistent with each other. The update then starts again, and reads from the leader.
var ErrTorn = errors.New("records changed while they were read")

// Tx is one attempt at a change.
type Tx[S State] struct {
	ledger *Ledger[S]
	fresh  bool // read from the leader, and never from the cache
	cached bool // a read was served from the cache

	presumed string // the id of a record that is assumed not to exist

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

// Update calls change, and stores the records that it staged with Put in one atomic write. If any
// of those records has changed since change read it, the write fails and Update calls change again.
//
// The staged records are stored even if change returns an error, and Update then returns that
// error. A rule can therefore both write and refuse, as when a late decision stores the expiry and
// is refused as expired.
//
// If change stages nothing, its result is never based on the cache. If Update fails with an error
// that did not come from change, the write may or may not have happened.
//
// Within this process, updates with the same lock run one at a time. That avoids retries, but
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

// Rehearse calls change once on the leader's records, without a lock, and stores nothing. If change staged
// nothing, settled is true, and the error is what Update would have returned.
func (l *Ledger[S]) Rehearse(change func(*Tx[S]) error) (settled bool, _ error) {
	tx := &Tx[S]{ledger: l, fresh: true, read: map[string]uint64{}}
	answer := change(tx)
	if tx.undo != nil {
		tx.undo()
	}
	return len(tx.puts) == 0 && !errors.Is(answer, ErrTorn), answer
}

// Get returns the record's state, and whether it exists. It fails with the code gone for a retired record.
func (tx *Tx[S]) Get(ctx context.Context, id string) (state S, found bool, err error) {
	k, hit := tx.ledger.cached(id)
	if !tx.fresh && (hit || id == tx.presumed) {
		tx.cached = true
	} else if k, err = tx.ledger.fetch(ctx, id); err != nil {
		return state, false, err
	}
	tx.read[id] = k.revision
	if k.revision == 0 {
		return state, false, tx.ledger.checkNotRetired(ctx, id)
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

// Creating declares that the change will probably create the record. If the index has not seen the
// record, Get then assumes that it does not exist and skips the read, and the write's
// compare-and-swap confirms the assumption. If the change does not put the record after all, it is
// run again.
func (tx *Tx[S]) Creating(id string) {
	if !tx.fresh && tx.ledger.latest.revision(id) == 0 {
		tx.presumed = id
	}
}

// Now returns the time of the change, which is fixed by the first call. Call it after the reads, so
// that the time is as close to the write as possible.
func (tx *Tx[S]) Now() time.Time {
	if tx.now.IsZero() {
		tx.now = clock.Stamp(tx.ledger.env.Clock)
	}
	return tx.now
}

// Backdate sets the time of the change, and so of its events. It is for a restore that stores a lost change again.
func (tx *Tx[S]) Backdate(at time.Time) { tx.now = at }

// Put stages a record's new state. Call it at most once for each record. If the transaction has not
// read the record, the record must not exist yet.
func (tx *Tx[S]) Put(id string, state S) { tx.puts = append(tx.puts, staged[S]{id, state}) }

// Emit stages an effect, which is stored with the record id. That record must also be staged with
// Put. Effects are published in the order of the calls to Emit.
func (tx *Tx[S]) Emit(id string, e record.Effect) {
	if tx.effects == nil {
		tx.effects = map[string][]effect{}
	}
	tx.effects[id] = append(tx.effects[id], effect{N: tx.emitted, Effect: e})
	tx.emitted++
}

// Attach stages the bodies that the staged records refer to.
func (tx *Tx[S]) Attach(bodies ...record.Body) { tx.bodies = append(tx.bodies, bodies...) }

// OnAbort sets a function that is called if the write fails or its outcome is unknown.
func (tx *Tx[S]) OnAbort(undo func()) { tx.undo = undo }

func (tx *Tx[S]) commit(ctx context.Context) (err error) {
	l := tx.ledger
	if tx.presumed != "" && !slices.ContainsFunc(tx.puts, func(p staged[S]) bool { return p.id == tx.presumed }) {
		return errConflict
	}
	w, trace := &write{op: randomID()}, traces.Parent(ctx)
	// A state that refers to a new large body also contains the body's bytes, so it must not be
	// cached.
	hasNewBody := slices.ContainsFunc(tx.bodies, func(b record.Body) bool { return b.Unstored() != nil })
	reusable := slices.Contains(l.options, Immutable) && !hasNewBody
	defer func() {
		for i := 0; i < len(w.puts) && err != nil; i++ {
			l.ownWrites.forget(tx.puts[i].id, w.puts[i].data)
		}
	}()
	for _, p := range tx.puts {
		// The rule may not have read the record, or may have ignored the answer.
		if tx.read[p.id] == 0 {
			if err := l.checkNotRetired(ctx, p.id); err != nil {
				return err
			}
		}
		// An invalid state would stop the next start, so it must never be written.
		if err := p.state.Validate(); err != nil {
			return fmt.Errorf("refuse to store record %s: %w", p.id, err)
		}
		e := envelope[S]{
			Format: format, Op: w.op, At: tx.Now(), State: p.state,
			Held: tx.held[p.id], Restated: tx.restating, Effects: tx.effects[p.id], Trace: trace,
		}
		data, err := json.Marshal(&e)
		if err != nil {
			return fmt.Errorf("encode record %s: %w", p.id, err)
		}
		if reusable {
			l.ownWrites.keep(p.id, e, data)
		}
		w.puts = append(w.puts, put{key: recordPrefix + p.id, expected: tx.read[p.id], data: data})
	}
	bodyBytes, err := l.storeBodies(ctx, tx.bodies)
	if err != nil {
		return err
	}
	first, err := l.writer.commit(ctx, w)
	if err != nil {
		return err
	}
	tx.charge(ctx, w, bodyBytes)
	for i, p := range tx.puts {
		stored := value{first + uint64(i), w.puts[i].data}
		l.remember(p.id, cachedRevision[S]{value: stored}, len(stored.data))
	}
	return nil
}
