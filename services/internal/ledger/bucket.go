package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"

	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
)

const (
	metaKey      = "meta"
	recordPrefix = "rec."

	attemptTimeout = 3 * time.Second       // how long to wait for one answer from JetStream
	retryPause     = 25 * time.Millisecond // how long to pause before a retry
	staleReadLimit = 2 * time.Second       // how long to retry a leader that returns an old revision

	restoreAdvice = "see what is lost with countersign check, and then use countersign salvage, or countersign restore with a backup"
)

func recordsBucket(service string) string { return "countersign_" + service }

// bucket is a JetStream KV bucket. The ledger uses the bucket's stream directly, because the KV
// client has no atomic batches and would limit the history.
type bucket struct {
	name          string
	js            jetstream.JetStream
	stream        jetstream.Stream
	lastAtOpen    uint64
	replicated    bool
	lease         atomic.Pointer[lease]
	lastRevisions sharedReads[uint64]
}

// value is one revision of a key. Revision 0 means that the key does not exist.
type value struct {
	revision uint64
	data     []byte
}

// findBucket opens an existing bucket. It fails if the bucket has lost writes, or has a setting
// that could make it lose them.
func findBucket(ctx context.Context, js jetstream.JetStream, name string) (*bucket, error) {
	stream, known, err := fromLeader(ctx, js, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		err = ErrNoBucket
	}
	if err != nil {
		return nil, fmt.Errorf("open bucket %s: %w", name, err)
	}
	state := stream.CachedInfo().State
	if state.Msgs != state.LastSeq {
		return nil, fmt.Errorf("bucket %s holds %d of its %d writes; %s", name, state.Msgs, state.LastSeq, restoreAdvice)
	}
	if setting := unsafeSetting(stream.CachedInfo().Config); setting != "" {
		return nil, fmt.Errorf("bucket %s has been set to %s, so it could lose acknowledged writes; undo that setting with nats stream edit KV_%[1]s", name, setting)
	}
	b := &bucket{name: name, js: js, stream: stream, lastAtOpen: state.LastSeq, replicated: stream.CachedInfo().Config.Replicas > 1}
	b.lease.Store(known)
	return b, nil
}

func unsafeSetting(cfg jetstream.StreamConfig) string {
	switch {
	case cfg.MaxAge > 0 || cfg.Retention != jetstream.LimitsPolicy || cfg.Discard != jetstream.DiscardNew:
		return "drop old writes"
	case cfg.MaxMsgsPerSubject > 0 && cfg.MaxMsgsPerSubject < math.MaxInt64:
		return "keep a limited history"
	case cfg.AllowDirect:
		return "answer reads from any replica"
	}
	return ""
}

func createBucket(ctx context.Context, js jetstream.JetStream, name string, replicas int) (*bucket, error) {
	_, err := topology.Ensure(ctx, js, jetstream.StreamConfig{
		Name:               "KV_" + name,
		Subjects:           []string{"$KV." + name + ".>"},
		MaxMsgsPerSubject:  math.MaxInt64,
		Discard:            jetstream.DiscardNew,
		Replicas:           replicas,
		AllowDirect:        false, // so that the leader answers each read
		AllowAtomicPublish: true,
		DenyDelete:         true,
		DenyPurge:          true,
	})
	if err != nil {
		return nil, err
	}
	b, err := findBucket(ctx, js, name)
	if errors.Is(err, ErrNoBucket) { // the node that answered does not know of the new bucket yet
		return nil, fmt.Errorf("create bucket %s: %w", name, jetstream.ErrNoStreamResponse)
	}
	return b, err
}

// openBucket opens a bucket, and creates it if it is missing and mayCreate is true. Callers pass
// false for a bucket that is known to have had writes.
func openBucket(ctx context.Context, env *service.Env, name string, mayCreate bool) (*bucket, error) {
	b, err := findBucket(ctx, env.JS, name)
	switch {
	case !errors.Is(err, ErrNoBucket):
		return b, err
	case mayCreate:
		return createBucket(ctx, env.JS, name, env.Replicas)
	default:
		return nil, fmt.Errorf("bucket %s is missing. %s", name, lostAdvice(env.Dir))
	}
}

func (b *bucket) subject(key string) string { return "$KV." + b.name + "." + key }

func (b *bucket) read(ctx context.Context, get func(context.Context) (*jetstream.RawStreamMsg, error)) (value, error) {
	return b.toValue(retryRead(ctx, get))
}

// last reads a key's newest revision from a node that takes itself for the leader. See checkLeader.
func (b *bucket) last(ctx context.Context, key string) (value, error) {
	return b.read(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return b.stream.GetLastMsgForSubject(ctx, b.subject(key))
	})
}

// lastAtLeast reads the newest revision of a key that is known to have reached the given revision,
// and refuses an older one. A deposed leader may return an older revision briefly, so the read is
// retried. A store that has dropped a damaged write returns an older revision permanently, and
// accepting it could let an approval be used twice.
func (b *bucket) lastAtLeast(ctx context.Context, key string, reached uint64) (value, error) {
	for giveUp := time.Now().Add(staleReadLimit); ; {
		stored, err := b.last(ctx, key)
		if err != nil || stored.revision >= reached {
			return stored, err
		}
		if time.Now().After(giveUp) || !service.Pause(ctx, electionPause) {
			return value{}, fmt.Errorf("record %s of bucket %s reads as it was before revision %d; if this persists, %s",
				strings.TrimPrefix(key, recordPrefix), b.name, reached, restoreAdvice)
		}
	}
}

// after reads the revision of key that followed the given one.
func (b *bucket) after(ctx context.Context, key string, revision uint64) (value, error) {
	return b.read(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return b.stream.GetMsg(ctx, revision+1, jetstream.WithGetMsgSubject(b.subject(key)))
	})
}

// at reads the write that has the given revision.
func (b *bucket) at(ctx context.Context, revision uint64) (value, error) {
	return b.read(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return b.stream.GetMsg(ctx, revision) })
}

// contains reports whether the bucket has the write that p refers to.
func (b *bucket) contains(ctx context.Context, p writeRef) (bool, error) {
	if p.Revision == 0 {
		return false, nil
	}
	stored, err := b.at(ctx, p.Revision)
	e, invalid := decodeEnvelope[struct{}](stored.data)
	return invalid == nil && e.Op == p.Op, err
}

func (b *bucket) toValue(msg *jetstream.RawStreamMsg, err error) (value, error) {
	switch {
	case errors.Is(err, jetstream.ErrMsgNotFound):
		return value{}, nil
	case err != nil:
		return value{}, fmt.Errorf("read bucket %s: %w", b.name, err)
	default:
		return b.unpack(strings.TrimPrefix(msg.Subject, b.subject("")), msg.Sequence, msg.Data)
	}
}

// unpack returns the value of a message. Records are packed, and the metadata and the bodies are not.
func (b *bucket) unpack(key string, revision uint64, stored []byte) (value, error) {
	w, err := Stored(key, stored)
	if err != nil {
		return value{}, b.damaged(key, revision, err)
	}
	return value{revision, w.Data}, nil
}

// create stores the initial value of a key. It does nothing if the key already exists.
func (b *bucket) create(ctx context.Context, key string, data []byte) (created bool, _ error) {
	for {
		_, err := publish(ctx, b.js, []*nats.Msg{swap(b.subject(key), 0, data)})
		if !isConflict(err) {
			return err == nil, err
		}
		// A conflict may come from a write that is still in flight, and may yet fail.
		if stored, err := b.last(ctx, key); err != nil || stored.revision > 0 {
			return false, err
		}
		if !service.Pause(ctx, retryPause) {
			return false, ctx.Err()
		}
	}
}

// body returns a body's bytes. It fails if the stored bytes do not match the body's hash.
func (b *bucket) body(ctx context.Context, body record.Body) ([]byte, error) {
	if body.SHA256 == "" {
		return body.Inline, nil
	}
	stored, err := b.last(ctx, body.SHA256)
	if err == nil && record.Sum(stored.data) != body.SHA256 {
		return nil, fmt.Errorf("body %s of bucket %s is missing or altered; %s", body.SHA256, b.name, restoreAdvice)
	}
	return stored.data, err
}

func (b *bucket) damaged(key string, revision uint64, cause error) error {
	if errors.Is(cause, ErrNewerFormat) {
		return fmt.Errorf("record %s of bucket %s: %w; run the release that wrote it, or a later one", key, b.name, cause)
	}
	return fmt.Errorf("record %s of bucket %s is invalid at revision %d: %w; %s", key, b.name, revision, cause, restoreAdvice)
}

// swap returns a compare-and-swap message, which JetStream stores only if the subject is still at
// the expected revision.
func swap(subject string, expected uint64, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(expected, 10)},
	}}
}

// publish stores msgs atomically, and returns the sequence number of the last one.
func publish(ctx context.Context, js jetstream.JetStream, msgs []*nats.Msg) (uint64, error) {
	return publishWithin(ctx, attemptTimeout, js, msgs)
}

func publishWithin(ctx context.Context, timeout time.Duration, js jetstream.JetStream, msgs []*nats.Msg) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if len(msgs) == 1 {
		ack, err := js.PublishMsg(ctx, msgs[0])
		if err != nil {
			return 0, err
		}
		return ack.Sequence, nil
	}
	ack, err := jetstreamext.PublishMsgBatch(ctx, js, msgs, jetstreamext.BatchFlowControl{AckFirst: true, AckTimeout: timeout})
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// isConflict reports whether JetStream refused a write because of its expected revision. The
// node that refused has not stored the attempt. This does not prove that a competing write was stored,
// because that write may still be in flight.
func isConflict(err error) bool {
	const wrongRevision, writeInFlight = 10071, 10164
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == wrongRevision || refusal.ErrorCode == writeInFlight)
}

// isRefusal reports whether JetStream answered a write with an error, as
// opposed to not answering.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*jetstream.APIError](err)
	return ok
}
