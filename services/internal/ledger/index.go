package ledger

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/services/internal/service"
)

// Entry is one revision of a record, as a service's index gets it.
type Entry[S any] struct {
	ID       string
	Revision uint64 // its place in the bucket, the same on every replica
	Born     uint64 // in the record's first entry, the revision that made it; otherwise 0
	State    S

	Held     bool
	Restated bool // State is that of the revision before

	Trace string // the traceparent of what follows from the change, if it was traced

	op string
}

// feed is what an index wants of the follower.
type feed[S any] struct {
	apply      func([]Entry[S])
	after      uint64 // the index has the revisions up to this one
	newestOnly bool   // the replay may leave out a revision that another of its window replaces
}

// decodeChunk is how many records one goroutine decodes.
const decodeChunk = 256

// startFollowing feeds the index and the relay, and returns when the index has caught up.
func (l *Ledger[S]) startFollowing(ctx context.Context, f feed[S]) error {
	starting, failed := context.WithCancelCause(ctx)
	defer failed(nil)
	l.progress.advance(f.after)
	l.env.Go(func(ctx context.Context) {
		var window newest[revision]
		var windowEnd uint64
		err := l.records.follow(ctx, l.env, f.after, func(records []revision, last uint64) error {
			if f.newestOnly && last <= l.records.lastAtOpen {
				for _, r := range records {
					window.put(r.key, r, revision.replacedBy)
					windowEnd = r.revision
				}
				records = nil
				if last < l.records.lastAtOpen && !endsWindow(l.progress.current(), last) {
					return nil
				}
			}
			if len(window.values) > 0 {
				if err := l.applyWrites(window.values, windowEnd, f.apply); err != nil {
					return err
				}
				window = newest[revision]{}
			}
			return l.applyWrites(records, last, f.apply)
		})
		if err != nil {
			failed(err)
			l.env.Fail(err)
		}
	})
	if err := l.Sync(starting); err != nil {
		if starting.Err() != nil {
			return context.Cause(starting)
		}
		return err
	}
	return nil
}

// applyWrites hands on the records of the writes up to revision last.
func (l *Ledger[S]) applyWrites(records []revision, last uint64, apply func([]Entry[S])) error {
	decoded, err := l.decodeAll(records)
	if err != nil {
		return err
	}
	entries, changes := make([]Entry[S], len(records)), changes(nil)
	for i, r := range records {
		e := &decoded[i]
		l.ownWrites.forget(r.id(), r.data)
		entries[i] = Entry[S]{ID: r.id(), Revision: r.revision, State: e.State, Held: e.Held, Restated: e.Restated, Trace: e.Trace, op: e.Op}
		if l.latest.add(r.id(), r.revision) {
			entries[i].Born = r.earliest
		}
		l.holds.set(r.id(), e.Held)
		changes.add(e.change(r.value))
	}
	if last > l.records.lastAtOpen {
		l.relay.tail.push(changes, last)
	}
	apply(entries)
	l.progress.advance(last)
	service.Notify(l.written)
	return nil
}

// decodeAll spreads many records over the cores.
func (l *Ledger[S]) decodeAll(records []revision) ([]envelope[S], error) {
	decoded := make([]envelope[S], len(records))
	decodeFrom := func(from int) (err error) {
		for i := from; i < min(from+decodeChunk, len(records)) && err == nil; i++ {
			decoded[i], err = l.decode(records[i].id(), records[i].value)
		}
		return err
	}
	var others errgroup.Group
	for from := decodeChunk; from < len(records); from += decodeChunk {
		others.Go(func() error { return decodeFrom(from) })
	}
	return decoded, cmp.Or(decodeFrom(0), others.Wait())
}

// Sync returns when the index has seen every write that was acknowledged, by any
// replica, before the call.
func (l *Ledger[S]) Sync(ctx context.Context) error {
	last, err := l.records.lastRevision(ctx)
	if err != nil {
		return err
	}
	for moved := l.progress.changed(last); moved != nil; moved = l.progress.changed(last) {
		select {
		case <-moved:
		case <-ctx.Done():
			return fmt.Errorf("catch up with bucket %s: %w", l.records.name, ctx.Err())
		}
	}
	return nil
}

// progress is how far the index has followed the bucket.
type progress struct {
	mu      sync.Mutex
	applied uint64
	wanted  uint64        // the lowest revision that somebody waits for
	moved   chan struct{} // closed on reaching it; nil while nobody waits
}

func (p *progress) advance(revision uint64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.applied = revision
	if p.moved != nil && revision >= p.wanted {
		close(p.moved)
		p.moved = nil
	}
}

func (p *progress) current() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.applied
}

// changed returns nil if revision is applied, and otherwise a channel that is
// closed when it may be.
func (p *progress) changed(revision uint64) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.applied >= revision {
		return nil
	}
	if p.moved == nil {
		p.moved, p.wanted = make(chan struct{}), revision
	}
	p.wanted = min(p.wanted, revision)
	return p.moved
}
