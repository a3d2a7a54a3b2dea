// Package ledger keeps a service's records in an append-only KV bucket, which
// is at once its state, its outbox and its audit trail.
//
// A change is one write, made by compare-and-swap, that holds the new state and
// the effects it causes. Nothing but a successful write proves state: the cache
// and a service's index may be behind, and the worst they cause is a retry. Any
// number of replicas may use one bucket.
package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/oklog/ulid/v2"
	"golang.org/x/sync/semaphore"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/service"
)

// State is what a record holds. Validate reports why stored state cannot be used.
type State interface{ Validate() error }

// Option is a promise by a service, which spares the ledger work.
type Option int

// Immutable promises that nothing writes to, or through, a state that the ledger has handed
// out or been given. A revision is then decoded once at most, for the index and every reader.
const Immutable Option = iota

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
	ownWrites ownWrites[S]
	latest    latestRevisions
	locks     locks[struct{}]
	progress  progress
	loading   *semaphore.Weighted
	holds     holdSet
	meta      meta
	written   chan struct{} // rings after a write, by any replica
}

// maxParallelBodyReads bounds the large bodies on their way from NATS, which cuts off a
// connection that falls too far behind.
const maxParallelBodyReads = 32

// Open opens the service's buckets, creating them on its first start, and
// starts its relay. It replays every stored change to apply, and goes on doing
// so until the service stops; apply gets the records of one change together,
// and must not block. Open fails, naming the record, if one is invalid.
func Open[S State](ctx context.Context, env *service.Env, apply func([]Entry[S]), options ...Option) (*Ledger[S], error) {
	l, err := prepare[S](ctx, env, options)
	if err != nil {
		return nil, err
	}
	return l, l.start(ctx, feed[S]{apply: apply})
}

// prepare opens and checks the store.
func prepare[S State](ctx context.Context, env *service.Env, options []Option) (*Ledger[S], error) {
	l := &Ledger[S]{env: env, options: options, loading: semaphore.NewWeighted(maxParallelBodyReads), written: make(chan struct{}, 1)}
	l.holds.ids, l.latest.newest = map[string]struct{}{}, map[uint64]uint64{}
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
	if err := l.checkMark(mark); err != nil {
		return nil, err
	}
	env.Go(func(ctx context.Context) { l.saveMarks(ctx, mark) })
	l.writer = newWriter(l.records)
	env.Go(l.writer.run)
	return l, nil
}

func (l *Ledger[S]) start(ctx context.Context, f feed[S]) error {
	if err := l.startFollowing(ctx, f); err != nil {
		return err
	}
	l.env.Go(l.relay.run)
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
	// Nothing is written before both exist, so records without the second are a loss.
	l.bodies, err = openBucket(ctx, l.env, bodies, l.records.lastAtOpen == 0)
	return err
}

// meta is the bucket's first value. It travels with the records, so that every
// replica, and a restored copy, turns a key into the same id.
type meta struct {
	Format     int       `json:"format"`
	Secret     []byte    `json:"secret"`
	RestoredAt time.Time `json:"restored_at,omitzero"`
}

func readMeta(data []byte) (m meta, _ error) {
	if err := json.Unmarshal(data, &m); err != nil || len(m.Secret) == 0 {
		return m, errors.New("it holds no secret for ids")
	}
	return m, checkFormat(m.Format)
}

func (l *Ledger[S]) loadMeta(ctx context.Context) error {
	fresh, err := json.Marshal(meta{Format: format, Secret: []byte(rand.Text())})
	if err != nil {
		return err
	}
	if l.records.lastAtOpen == 0 {
		if err := l.records.create(ctx, metaKey, fresh); err != nil {
			return fmt.Errorf("set up bucket %s: %w", l.records.name, err)
		}
	}
	stored, err := l.records.last(ctx, metaKey)
	if err != nil {
		return err
	}
	if l.meta, err = readMeta(stored.data); err != nil {
		return l.records.damaged(metaKey, stored.revision, err)
	}
	return nil
}

// ID returns the id for a new record. With a key it is a keyed hash, so the same
// principal, verb and key always name the same record, and nobody can choose
// or guess an id. Without one it is random.
func (l *Ledger[S]) ID(principal, verb, key string) string {
	if key == "" {
		return randomID()
	}
	mac := hmac.New(sha256.New, l.meta.Secret)
	mac.Write([]byte(principal + "\n" + verb + "\n" + key))
	return ulid.ULID(mac.Sum(nil)[:16]).String()
}

func randomID() string { return ulid.MustNew(ulid.Now(), rand.Reader).String() }
