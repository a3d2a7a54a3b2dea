package ledger

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
)

// cachedRevision is a revision of a record in the cache, either in its stored form or decoded.
type cachedRevision[S any] struct {
	value
	decoded *decodedRecord[S]
}

// decodedRecord is the part of a revision that readers use.
type decodedRecord[S any] struct {
	state S
	held  bool
}

// remember caches a revision whose stored form has the given size, unless the cache has a
// later revision, or has this one decoded. It returns the revision that is now cached.
func (l *Ledger[S]) remember(id string, k cachedRevision[S], size int) cachedRevision[S] {
	return l.cache.put(id, k, size, func(existing cachedRevision[S]) bool {
		return existing.revision > k.revision || (existing.revision == k.revision && existing.decoded != nil)
	})
}

// Peek returns a record's state as this replica last saw it, which may be out of date. Use it for
// fields that never change, and for reads that follow a Sync.
func (l *Ledger[S]) Peek(ctx context.Context, id string) (state S, found bool, err error) {
	k, hit := l.cached(id)
	if !hit {
		return l.Current(ctx, id)
	}
	o, err := l.open(id, k)
	return o.state, err == nil, err
}

// Prefetch reads the records of one page concurrently, so that Peek then finds them in the cache.
func (l *Ledger[S]) Prefetch(ctx context.Context, count int, id func(i int) string) {
	const atOnce = 8
	var readers errgroup.Group
	for first := range min(count, atOnce) {
		readers.Go(func() (err error) {
			for i := first; i < count && err == nil; i += atOnce {
				_, _, err = l.Peek(ctx, id(i))
			}
			return err
		})
	}
	_ = readers.Wait() // the caller's own Peek reports the error
}

// Current reads a record's state from the leader. Use it for a record that a change depends on but
// does not write. Concurrent callers share one read. Like every read, it fails with the code gone for a retired record.
func (l *Ledger[S]) Current(ctx context.Context, id string) (state S, found bool, err error) {
	k, err := l.reads.do(ctx, id, func() (cachedRevision[S], error) { return l.fetch(ctx, id) })
	if err != nil {
		return state, false, err
	} else if k.revision == 0 {
		return state, false, l.checkNotRetired(ctx, id)
	}
	o, err := l.open(id, k)
	return o.state, err == nil, err
}

// cached returns a record from the cache, unless the index has seen a later revision.
func (l *Ledger[S]) cached(id string) (cachedRevision[S], bool) {
	k, hit := l.cache.get(id)
	return k, hit && k.revision >= l.latest.revision(id)
}

func (l *Ledger[S]) fetch(ctx context.Context, id string) (cachedRevision[S], error) {
	contested, err := l.records.checkLeader(ctx)
	if contested { // Once the index has caught up, it shows whether an answer is from the former leader.
		err = l.Sync(ctx)
	}
	if err != nil {
		return cachedRevision[S]{}, err
	}
	stored, err := l.records.lastAtLeast(ctx, recordPrefix+id, l.latest.revision(id))
	if stored.revision > 0 {
		kept := l.remember(id, cachedRevision[S]{value: stored}, len(stored.data))
		if kept.revision == stored.revision {
			return kept, nil
		}
	}
	return cachedRevision[S]{value: stored}, err
}

func (l *Ledger[S]) open(id string, k cachedRevision[S]) (decodedRecord[S], error) {
	if k.decoded != nil {
		return *k.decoded, nil
	}
	e, err := l.decode(id, k.value)
	return decodedRecord[S]{e.State, e.Held}, err
}

// decode decodes a stored revision, and caches it.
func (l *Ledger[S]) decode(id string, stored value) (e envelope[S], err error) {
	e, own := l.ownWrites.match(id, stored.data)
	if !own {
		e, err = decodeValue[S](l.records, id, stored)
	}
	k := cachedRevision[S]{value: stored}
	if err == nil && slices.Contains(l.options, Immutable) {
		k.data, k.decoded = nil, &decodedRecord[S]{e.State, e.Held}
	}
	l.remember(id, k, len(stored.data))
	return e, err
}

func decodeValue[S State](b *bucket, id string, stored value) (envelope[S], error) {
	e, err := decode[S](stored.data)
	if err != nil {
		return envelope[S]{}, b.damaged(id, stored.revision, err)
	}
	return e, nil
}

// Events returns the events that are stored with a record, oldest first. It reads them from the
// record itself, so they include those that the relay has not published yet.
func (l *Ledger[S]) Events(ctx context.Context, id string) ([]contracts.Event, error) {
	events := []contracts.Event{}
	err := eachRevision(ctx, l.records, id, 0, func(e envelope[struct{}]) { events = append(events, e.events(l.env.Name)...) })
	return events, err
}

// Changes calls each with every state that a record has had, oldest first, and with the events that were stored
// together with that state.
func (l *Ledger[S]) Changes(ctx context.Context, id string, each func(S, []contracts.Event)) error {
	return eachRevision(ctx, l.records, id, 0, func(e envelope[S]) { each(e.State, e.events(l.env.Name)) })
}

// Revisions calls each with every state that a record has had, oldest first.
func (l *Ledger[S]) Revisions(ctx context.Context, id string, each func(S)) error {
	return eachRevision(ctx, l.records, id, 0, func(e envelope[S]) { each(e.State) })
}

// eachRevision reads the revisions of a record that follow the given one, with one call for each. The
// id ">" stands for all records.
func eachRevision[S any](ctx context.Context, b *bucket, id string, after uint64, each func(envelope[S])) error {
	return b.walk(ctx, recordPrefix+id, after, func(stored value) error {
		e, err := decodeEnvelope[S](stored.data)
		if err != nil {
			return b.damaged(id, stored.revision, err)
		}
		each(e)
		return nil
	})
}
