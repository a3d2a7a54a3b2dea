// Package ledger stores a service's records in an append-only JetStream KV bucket. The bucket
// serves as the service's current state, as the source of its events, and as its audit trail.
//
// A change is one compare-and-swap write, which contains the new state and the effects that the
// change causes. A relay then publishes those effects to the outbox. Any number of replicas may use
// one bucket.
//
// The cache and the service's in-memory index may lag behind the bucket. That is safe, because a
// write that is based on outdated state fails its compare-and-swap and is retried.
//
// A service calls [Open] once, and makes each change in [Ledger.Update].
package ledger

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/retired"
	"github.com/countersign/countersign/services/internal/service"
)

// State is the type of a service's records. Validate returns an error if a stored state is not
// usable.
type State interface{ Validate() error }

// Option is a statement by a service that lets the ledger do less work.
type Option int

const (
	// Immutable promises that the service never modifies a state, or anything that the state points to,
	// after receiving it from the ledger or giving it to the ledger. The ledger then decodes each
	// revision at most once, and shares the result between the index and all readers.
	Immutable Option = iota

	// Chained says that most of the service's changes need an atomic batch, and lead to another change a
	// moment later. While it is busy, the ledger then waits briefly before each batch, so that those
	// changes can join it and need not wait for the next.
	Chained
)

// Ledger is one replica's handle on a service's records.
type Ledger[S State] struct {
	env       *service.Env
	records   *bucket
	bodies    *bucket
	writer    *writer
	relay     *relay
	options   []Option
	cache     cache[cachedRevision[S]]
	parsed    cache[parsedBody]
	parsing   locks[struct{}]
	ownWrites ownWrites[S]
	latest    latestRevisions
	reads     sharedReads[cachedRevision[S]]
	locks     locks[struct{}]
	progress  progress
	loading   *semaphore.Weighted
	holds     holdSet
	meta      Meta
	retired   retired.Index
	shards    cache[[]byte] // the shards of tombstones, by their hashes
	written   chan struct{} // notified after a write by any replica

	milestones milestoneEvents
}

// maxParallelBodyReads limits how many large bodies are being read from NATS at once, because NATS
// closes a connection that falls too far behind.
const maxParallelBodyReads = 32

// Open opens the service's buckets, creating them if the service has never run, and starts the
// relay. It passes every stored change to apply, and keeps passing new changes until the service
// stops. apply receives the records of one change together, and must not block. If a stored record
// is invalid, Open fails with an error that names it.
func Open[S State](ctx context.Context, env *service.Env, apply func([]Entry[S]), options ...Option) (*Ledger[S], error) {
	l, err := prepare[S](ctx, env, options)
	if err != nil {
		return nil, err
	}
	return l, l.start(ctx, feed[S]{apply: apply})
}

func newLedger[S State](env *service.Env, options []Option) *Ledger[S] {
	l := &Ledger[S]{env: env, options: options, loading: semaphore.NewWeighted(maxParallelBodyReads), written: make(chan struct{}, 1)}
	l.holds.ids, l.latest.newest = map[string]struct{}{}, map[uint64]uint64{}
	return l
}

// prepare opens the buckets, checks them against the mark, and starts the writer.
func prepare[S State](ctx context.Context, env *service.Env, options []Option) (*Ledger[S], error) {
	l := newLedger[S](env, options)
	mark, err := env.Dir.Mark(env.Name)
	if err != nil {
		return nil, err
	}
	if err := l.openBuckets(ctx, mark); err != nil {
		return nil, err
	}
	if l.relay, err = newRelay(ctx, env, l.records); err != nil {
		return nil, err
	}
	if err := l.loadMeta(ctx); err != nil {
		return nil, err
	}
	if err := checkMark(env.Dir, mark, l.meta, l.records, l.bodies); err != nil {
		return nil, err
	}
	if err := l.loadTombstones(ctx); err != nil {
		return nil, err
	}
	env.Go(func(ctx context.Context) { l.saveMarks(ctx, mark) })
	l.writer = newWriter(l.records)
	l.writer.chained = slices.Contains(options, Chained)
	env.Go(l.writer.run)
	return l, nil
}

func (l *Ledger[S]) start(ctx context.Context, f feed[S]) error {
	if err := l.startFollowing(ctx, f); err != nil {
		return err
	}
	l.env.Go(l.relay.run)
	l.relay.awaitCatchUp(ctx)
	l.env.Stats.Store = l.storeStats
	return nil
}

func (l *Ledger[S]) openBuckets(ctx context.Context, mark datadir.Mark) (err error) {
	records, bodies := Buckets(l.env.Name)
	if l.records, err = openBucket(ctx, l.env, records, mark.Records == 0); err != nil {
		return err
	}
	if l.records.lastAtOpen == 0 && mark.Records > 0 {
		return fmt.Errorf("bucket %s is empty. %s", records, lostAdvice(l.env.Dir))
	}
	// No record is written until both buckets exist. If there are records, a missing bodies bucket
	// has therefore been lost.
	l.bodies, err = openBucket(ctx, l.env, bodies, l.records.lastAtOpen == 0)
	return err
}
