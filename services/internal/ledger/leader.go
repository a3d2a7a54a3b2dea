package ledger

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// NATS lets a leader that has lost its peers go on answering reads, although it lacks the writes that its
// successor has acknowledged. A stream's info says who gave it, and the answer to any other read does not.
const (
	// leaseTerm is how long a leader is believed after it has heard from a majority of its replicas. They
	// hold an election after four seconds of silence at the earliest.
	leaseTerm = 3 * time.Second

	// contestTerm is how long after an election the former leader may still answer beside the new one, once
	// it can be reached again. It gives up by itself within twenty seconds.
	contestTerm = 30 * time.Second
)

// lease is what is known of a bucket's leader.
type lease struct {
	until     time.Time // no other node can replace the leader before this
	contested bool      // a former leader may answer too
}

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

// isContested reports whether the leader that gave info is new, and has a peer that may not know of it.
func isContested(info *jetstream.StreamInfo) bool {
	if info.Cluster == nil {
		return false
	}
	var age time.Duration
	if since := info.Cluster.LeaderSince; since != nil {
		age = info.TimeStamp.Sub(*since)
	}
	return age < contestTerm && slices.ContainsFunc(info.Cluster.Replicas, func(peer *jetstream.PeerInfo) bool {
		return peer.Active == 0 || peer.Active > age
	})
}

// fromLeader returns a bucket's stream with its current state. It fails unless the answer is from a leader
// with a lease, because any other may be out of date.
func fromLeader(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, *lease, error) {
	asked := time.Now()
	stream, err := js.Stream(ctx, "KV_"+name)
	if err != nil {
		return nil, nil, err
	}
	left := leaseLeft(stream.CachedInfo())
	if left <= 0 {
		return nil, nil, jetstream.ErrNoStreamResponse
	}
	return stream, &lease{asked.Add(left), isContested(stream.CachedInfo())}, nil
}

// lastRevision asks the leader for the number of the bucket's newest write, which renews the lease.
func (b *bucket) lastRevision(ctx context.Context) (uint64, error) {
	last, err := b.lastRevisions.do(ctx, b.name, func() (uint64, error) {
		return retryRead(ctx, func(ctx context.Context) (uint64, error) {
			stream, renewed, err := fromLeader(ctx, b.js, b.name)
			if err != nil {
				return 0, err
			}
			b.lease.Store(renewed)
			return stream.CachedInfo().State.LastSeq, nil
		})
	})
	if err != nil {
		return 0, fmt.Errorf("read bucket %s: %w", b.name, err)
	}
	return last, nil
}

// checkLeader returns when the leader has a lease. Unless that is contested, the next read sees every write
// that was acknowledged before the call. Otherwise what it finds is true, but there may be more.
func (b *bucket) checkLeader(ctx context.Context) (contested bool, _ error) {
	if known := b.lease.Load(); known == nil || !time.Now().Before(known.until) {
		if _, err := b.lastRevision(ctx); err != nil {
			return false, err
		}
	}
	return b.lease.Load().contested, nil
}
