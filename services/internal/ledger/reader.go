package ledger

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/record"
)

// Reader reads another service's records from the leader.
type Reader[S State] struct {
	js              jetstream.JetStream
	service         string
	records, bodies atomic.Pointer[bucket]
	reads           sharedReads[*decodedRecord[S]] // nil for a record that does not exist
	epoch           atomic.Pointer[string]
}

// NewReader returns a reader. The named service need not have started yet.
func NewReader[S State](js jetstream.JetStream, service string) *Reader[S] {
	return &Reader[S]{js: js, service: service}
}

// open returns the named bucket, and caches it in kept.
func (r *Reader[S]) open(ctx context.Context, name string, kept *atomic.Pointer[bucket]) (*bucket, error) {
	if b := kept.Load(); b != nil {
		return b, nil
	}
	stream, err := r.js.Stream(ctx, "KV_"+name)
	if err != nil {
		return nil, fmt.Errorf("open the %s service's bucket: %w", r.service, err)
	}
	b := &bucket{name: name, js: r.js, stream: stream}
	kept.Store(b)
	return b, nil
}

// ErrHeld is returned, together with the state, for a record that is on hold.
var ErrHeld = errors.New("the record is on hold")

// Get returns a record's current state, and whether it exists. It fails if the service has never
// started. Concurrent callers may share the returned state, so they must not modify it.
func (r *Reader[S]) Get(ctx context.Context, id string) (state S, found bool, err error) {
	records, err := r.open(ctx, recordsBucket(r.service), &r.records)
	if err != nil {
		return state, false, err
	}
	o, err := r.reads.do(ctx, id, func() (*decodedRecord[S], error) {
		stored, err := records.current(ctx, recordPrefix+id)
		if err != nil || stored.revision == 0 {
			return nil, err
		}
		e, err := decodeValue[S](records, id, stored)
		return &decodedRecord[S]{e.State, e.Held}, err
	})
	if err != nil || o == nil {
		return state, false, err
	}
	if o.held {
		err = ErrHeld
	}
	return o.state, true, err
}

// LastRevision returns the revision of the newest write to any record.
func (r *Reader[S]) LastRevision(ctx context.Context) (uint64, error) {
	records, err := r.open(ctx, recordsBucket(r.service), &r.records)
	if err != nil {
		return 0, err
	}
	return records.lastRevision(ctx)
}

// Since calls each with every state that was written after the given revision, in order.
func (r *Reader[S]) Since(ctx context.Context, revision uint64, each func(S)) error {
	records, err := r.open(ctx, recordsBucket(r.service), &r.records)
	if err != nil {
		return err
	}
	return eachRevision(ctx, records, ">", revision, func(e envelope[S]) { each(e.State) })
}

// Epoch returns a value that identifies the bucket, and that changes when the bucket is restored from
// a backup, but not when it is compacted. No service runs during a restore, so the value is read once.
func (r *Reader[S]) Epoch(ctx context.Context) (string, error) {
	if epoch := r.epoch.Load(); epoch != nil {
		return *epoch, nil
	}
	records, err := r.open(ctx, recordsBucket(r.service), &r.records)
	if err != nil {
		return "", err
	}
	m, err := records.meta(ctx)
	if err != nil {
		return "", err
	}
	epoch := record.Sum(fmt.Appendf(nil, "epoch\n%s\n%d", m.Secret, m.RestoredAt.UnixMilli()))[:16]
	r.epoch.Store(&epoch)
	return epoch, nil
}

// Load returns the bytes of a body that one of the service's records refers to.
func (r *Reader[S]) Load(ctx context.Context, body record.Body) ([]byte, error) {
	if body.SHA256 == "" {
		return body.Inline, nil
	}
	_, name := Buckets(r.service)
	bodies, err := r.open(ctx, name, &r.bodies)
	if err != nil {
		return nil, err
	}
	return bodies.body(ctx, body)
}

// IDs returns the ids of all records, in no particular order. Use it only for a service that has
// few records.
func (r *Reader[S]) IDs(ctx context.Context) (ids []string, _ error) {
	records, err := r.open(ctx, recordsBucket(r.service), &r.records)
	if err != nil {
		return nil, err
	}
	counts, err := records.revisionCounts(ctx, recordPrefix+">")
	if err != nil {
		return nil, err
	}
	prefix := records.subject(recordPrefix)
	for subject := range counts {
		ids = append(ids, strings.TrimPrefix(subject, prefix))
	}
	return ids, nil
}
