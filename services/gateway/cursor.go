package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/schema"
	"github.com/countersign/countersign/services/internal/topology"
)

// lease is how recently a leader must have heard from a majority for its answer to be trusted. It
// is longer than NATS's heartbeat interval, and shorter than the silence that starts an election.
const lease = 2 * time.Second

// startAfter returns the sequence number after which a stream starts. That is the client's
// Last-Event-ID, or the newest event if there is none.
func (g *Gateway) startAfter(r *http.Request) (uint64, error) {
	id := r.Header.Get("Last-Event-ID")
	if id == "" {
		info, err := g.outboxInfo(r.Context())
		if err != nil {
			return 0, err
		}
		return info.State.LastSeq, nil
	}
	after, err := strconv.ParseUint(id, 10, 63)
	if err != nil {
		return 0, schema.Invalid("Last-Event-ID", "send the number from the stream's last id line, or 0 for every event")
	}
	return after, checkReached(r.Context(), after, g.outboxInfo)
}

func (g *Gateway) outboxInfo(ctx context.Context) (*jetstream.StreamInfo, error) {
	outbox, err := g.env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return nil, fmt.Errorf("find the newest event: %w", err)
	}
	return outbox.CachedInfo(), nil
}

// quietUntil returns the last sequence number up to which a subject certainly has no event that follows after. If the
// outbox has several replicas, the answer may come from one that is behind, so nothing is certain.
func (g *Gateway) quietUntil(subject string, after uint64) uint64 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	info, err := g.outboxInfo(ctx)
	if err != nil || info.Config.Replicas > 1 {
		return after
	}
	until := info.State.LastSeq
	for _, stored := range storedSubjects(subject) {
		switch next, err := g.outbox.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(stored)); {
		case err == nil:
			until = min(until, next.Sequence-1)
		case !errors.Is(err, jetstream.ErrMsgNotFound):
			return after
		}
	}
	return max(until, after)
}

// checkReached returns an error if seq is before the start of the stream or beyond its end, because
// the client would silently miss events. A client gives up when it gets that error, so the error must
// be certain.
//
// On a cluster, a node that is behind may answer while there is no leader, and so may a leader that
// has been replaced. If that leader was paused, it briefly believes that it has heard from the
// others. The error therefore requires two answers from a leader, one lease apart.
func checkReached(ctx context.Context, seq uint64, ask func(context.Context) (*jetstream.StreamInfo, error)) error {
	for again := false; ; again = true {
		switch info, err := ask(ctx); {
		case err != nil:
			return err
		case seq > 0 && seq+1 < info.State.FirstSeq:
			const retired = "Last-Event-ID: events after this one have been retired; read the records again, " +
				"and then send 0 for every event that is kept, or no id for new events"
			return contracts.Gone.Errorf(retired).WithField("Last-Event-ID")
		case seq <= info.State.LastSeq:
			return nil
		case info.Config.Replicas > 1 && !leads(info):
			return contracts.Unavailable.Errorf("the stream of events has no leader at the moment; try again")
		case info.Config.Replicas <= 1 || again:
			return schema.Invalid("Last-Event-ID", "the stream has not reached this id, so this is another server, "+
				"or one that was restored from a backup; send 0 for every event")
		}
		select {
		case <-time.After(lease):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// leads reports whether info comes from a leader that has recently heard from a majority.
func leads(info *jetstream.StreamInfo) bool {
	if info.Cluster == nil || info.Cluster.Leader == "" {
		return false
	}
	heard := 1 // itself
	for _, peer := range info.Cluster.Replicas {
		if !peer.Offline && peer.Active > 0 && peer.Active < lease { // 0 means never
			heard++
		}
	}
	return heard > info.Config.Replicas/2
}
