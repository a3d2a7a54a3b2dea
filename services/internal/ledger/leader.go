package ledger

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// leaseTerm is how long a leader is believed after it has heard from a majority of its replicas. They hold
// an election after four seconds of silence at the earliest, but NATS lets a leader that has lost them answer
// reads for ten seconds or more. It would not have the writes that its successor has acknowledged.
const leaseTerm = 3 * time.Second

// leaseLeft returns for how much longer no other node can replace the one that gave info. It is not
// positive if that node is no leader, or may have been replaced already.
func leaseLeft(info *jetstream.StreamInfo) time.Duration {
	if info.Cluster != nil && info.Cluster.Leader == "" {
		return 0
	} else if info.Cluster == nil || info.Config.Replicas <= 1 {
		return math.MaxInt64
	}
	var silences []time.Duration
	for _, peer := range info.Cluster.Replicas {
		if peer.Name == info.Cluster.Leader { // A node lists the others, so this answer is a follower's.
			return 0
		} else if peer.Active > 0 { // Zero stands for never.
			silences = append(silences, peer.Active)
		}
	}
	needed := info.Config.Replicas / 2
	if len(silences) < needed {
		return 0
	}
	slices.Sort(silences)
	return leaseTerm - silences[needed-1]
}

// fromLeader returns a bucket's stream with its current state, and the time until which its leader can be
// believed. It fails unless the answer is from a leader with a lease, because any other may be out of date.
func fromLeader(ctx context.Context, js jetstream.JetStream, name string) (_ jetstream.Stream, until time.Time, _ error) {
	asked := time.Now()
	stream, err := js.Stream(ctx, "KV_"+name)
	if err != nil {
		return nil, until, err
	}
	left := leaseLeft(stream.CachedInfo())
	if left <= 0 {
		return nil, until, jetstream.ErrNoStreamResponse
	}
	return stream, asked.Add(left), nil
}

// lease is what is known of a bucket's leader. The zero value has run out.
type lease struct {
	until    atomic.Pointer[time.Time]
	renewals sharedReads[uint64]
}

// lastRevision asks the leader for the number of the bucket's newest write, which renews the lease.
func (b *bucket) lastRevision(ctx context.Context) (uint64, error) {
	last, err := b.renewLease(ctx)
	if err != nil {
		return 0, fmt.Errorf("read bucket %s: %w", b.name, err)
	}
	return last, nil
}

func (b *bucket) renewLease(ctx context.Context) (lastRevision uint64, _ error) {
	return b.lease.renewals.do(ctx, b.name, func() (uint64, error) {
		return retryRead(ctx, func(ctx context.Context) (uint64, error) {
			// Use a new stream handle, because Info is not safe for concurrent use on the shared one.
			stream, until, err := fromLeader(ctx, b.js, b.name)
			if err != nil {
				return 0, err
			}
			b.lease.until.Store(&until)
			return stream.CachedInfo().State.LastSeq, nil
		})
	})
}

// confirmLeader returns when the leader is known to have every write that was acknowledged before the call.
func (b *bucket) confirmLeader(ctx context.Context) error {
	if until := b.lease.until.Load(); until != nil && time.Now().Before(*until) {
		return nil
	}
	_, err := b.renewLease(ctx)
	return err
}

// read makes a read for which a leader that has been replaced could have the wrong answer.
func (b *bucket) read(ctx context.Context, get func(context.Context) (*jetstream.RawStreamMsg, error)) (value, error) {
	if err := b.confirmLeader(ctx); err != nil {
		return b.toValue(nil, err)
	}
	return b.toValue(retryRead(ctx, get))
}
