package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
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

	attemptTimeout = 3 * time.Second       // for one answer from JetStream
	retryPause     = 25 * time.Millisecond // before asking again
	staleReadLimit = 2 * time.Second       // for a leader that answers with an old revision

	restoreAdvice = "restore the data from a backup, with countersign restore"
)

func recordsBucket(service string) string { return "countersign_" + service }

// bucket is a KV bucket, used through its stream: the KV client has no atomic
// batches, and would cap the history.
type bucket struct {
	name          string
	js            jetstream.JetStream
	stream        jetstream.Stream
	lastAtOpen    uint64
	lastRevisions sharedReads[uint64]
}

// value is one revision of a key. Revision 0 means that the key has none.
type value struct {
	revision uint64
	data     []byte
}

// fromLeader returns a bucket's stream, with its state. Without a leader any replica
// answers, and it may be behind.
func fromLeader(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, "KV_"+name)
	if err == nil && stream.CachedInfo().Cluster != nil && stream.CachedInfo().Cluster.Leader == "" {
		return nil, jetstream.ErrNoStreamResponse
	}
	return stream, err
}

// findBucket opens a bucket that exists, and has no gap.
func findBucket(ctx context.Context, js jetstream.JetStream, name string) (*bucket, error) {
	stream, err := fromLeader(ctx, js, name)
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
		return nil, fmt.Errorf("bucket %s has been set to %s, so it could lose what was acknowledged; undo that with nats stream edit KV_%[1]s", name, setting)
	}
	return &bucket{name: name, js: js, stream: stream, lastAtOpen: state.LastSeq}, nil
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
	if errors.Is(err, ErrNoBucket) { // the node that answered has not heard of it yet
		return nil, fmt.Errorf("create bucket %s: %w", name, jetstream.ErrNoStreamResponse)
	}
	return b, err
}

// openBucket creates a bucket that is missing, unless it is known to have had writes.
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

// last reads a key's newest revision from the leader.
func (b *bucket) last(ctx context.Context, key string) (value, error) {
	return b.toValue(retryRead(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return b.stream.GetLastMsgForSubject(ctx, b.subject(key))
	}))
}

// lastAtLeast is last, for a key that is known to have reached a revision. A deposed leader
// may be behind that for a moment. So is, for good, a store that has dropped a damaged
// write, and its answer could release again what that write had spent.
func (b *bucket) lastAtLeast(ctx context.Context, key string, reached uint64) (value, error) {
	for giveUp := time.Now().Add(staleReadLimit); ; {
		stored, err := b.last(ctx, key)
		if err != nil || stored.revision >= reached {
			return stored, err
		}
		if time.Now().After(giveUp) || !service.Pause(ctx, electionPause) {
			return value{}, fmt.Errorf("record %s of bucket %s reads as it was before revision %d; if that lasts, %s",
				strings.TrimPrefix(key, recordPrefix), b.name, reached, restoreAdvice)
		}
	}
}

// after reads the revision of key that followed the given one.
func (b *bucket) after(ctx context.Context, key string, revision uint64) (value, error) {
	return b.toValue(retryRead(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return b.stream.GetMsg(ctx, revision+1, jetstream.WithGetMsgSubject(b.subject(key)))
	}))
}

// contains reports whether the bucket has the write.
func (b *bucket) contains(ctx context.Context, p writeRef) (bool, error) {
	if p.Revision == 0 {
		return false, nil
	}
	stored, err := b.toValue(retryRead(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return b.stream.GetMsg(ctx, p.Revision) }))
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
		return value{revision: msg.Sequence, data: msg.Data}, nil
	}
}

// lastRevision asks the leader for the number of the bucket's newest write.
func (b *bucket) lastRevision(ctx context.Context) (uint64, error) {
	return b.lastRevisions.do(ctx, b.name, func() (uint64, error) {
		// A new handle: Info on the shared one is not safe for concurrent use.
		stream, err := retryRead(ctx, func(ctx context.Context) (jetstream.Stream, error) { return fromLeader(ctx, b.js, b.name) })
		if err != nil {
			return 0, fmt.Errorf("read bucket %s: %w", b.name, err)
		}
		return stream.CachedInfo().State.LastSeq, nil
	})
}

// create stores a key's first value, unless it has one.
func (b *bucket) create(ctx context.Context, key string, data []byte) error {
	for {
		_, err := publish(ctx, b.js, []*nats.Msg{swap(b.subject(key), 0, data)})
		if !isConflict(err) {
			return err
		}
		// A conflict may come from a write that is still in flight, and may yet fail.
		if stored, err := b.last(ctx, key); err != nil || stored.revision > 0 {
			return err
		}
		if !service.Pause(ctx, retryPause) {
			return ctx.Err()
		}
	}
}

// body returns a body's bytes. It fails rather than return other bytes than the record names.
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
	if errors.Is(cause, errNewerFormat) {
		return fmt.Errorf("record %s of bucket %s: %w; run the release that wrote it, or a later one", key, b.name, cause)
	}
	return fmt.Errorf("record %s of bucket %s is invalid at revision %d: %w; %s", key, b.name, revision, cause, restoreAdvice)
}

// swap is a message that is stored if its subject is still at the expected revision.
func swap(subject string, expected uint64, data []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{
		jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(expected, 10)},
	}}
}

// publish stores all of msgs or none, and returns the last one's sequence.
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

// isConflict reports whether JetStream refused a write over its expected
// revision. That attempt did not land; it does not follow that another did.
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
