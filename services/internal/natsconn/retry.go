package natsconn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// startTimeout is how long a start waits for an external NATS server to become ready.
	startTimeout = time.Minute
	retryPause   = 500 * time.Millisecond
)

// Retry runs one step of a start, and repeats it while JetStream is not ready. A cluster
// accepts connections before it has elected its leaders, and any step can meet an
// election or lose its node. The step must be safe to repeat, as it is after a crash.
func (s *Server) Retry(ctx context.Context, step func() error) error {
	for giveUp := time.Now().Add(startTimeout); ; {
		err := step()
		if s.Embedded != nil || ctx.Err() != nil || !notReady(err) {
			return err
		}
		if time.Now().After(giveUp) {
			return fmt.Errorf("%w; check that JetStream has a leader and as many servers as --replicas, and that no node's store is full", err)
		}
		s.cfg.Log.WithError(err).Warn("JetStream is not ready; trying again")
		if !service.Pause(ctx, retryPause) {
			return ctx.Err()
		}
	}
}

// passing has the errors of a call that has met an election, or whose connection is on its way to another node.
var passing = []error{
	context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, jetstream.ErrNoStreamResponse,
	jetstream.ErrConsumerLeadershipChanged, jetstream.ErrNoHeartbeat, jetstream.ErrServerShutdown,
	nats.ErrReconnectBufExceeded, nats.ErrConnectionReconnecting, nats.ErrDisconnected, nats.ErrStaleConnection,
}

// notReady reports whether err is how JetStream fails while it lacks a leader or peers, or cannot be reached.
func notReady(err error) bool {
	const noPeers, noLeader, streamOffline = 10005, 10008, 10118
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		return refusal.ErrorCode == noPeers || refusal.ErrorCode == noLeader || refusal.ErrorCode == streamOffline
	}
	return slices.ContainsFunc(passing, func(target error) bool { return errors.Is(err, target) })
}
