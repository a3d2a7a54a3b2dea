package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// A read gets firstPatience for its answer, and that much more at each repeat, so
	// that a leader which is only slow is not given the same work for ever.
	firstReadTimeout = time.Second

	// readRetryLimit is how long a read is repeated at most. An election takes less.
	readRetryLimit = 10 * time.Second

	electionPause = 200 * time.Millisecond
)

// retryRead repeats a read while its bucket has no leader. A read that went to a lost
// leader is never answered, not even when the next one has been elected.
func retryRead[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	giveUp := time.Now().Add(readRetryLimit)
	for timeout := firstReadTimeout; ; {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		answer, err := read(attempt)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			timeout += firstReadTimeout
		} else if !isLeaderless(err) {
			return answer, err
		}
		if time.Now().After(giveUp) || !service.Pause(ctx, electionPause) {
			return answer, err
		}
	}
}

func isLeaderless(err error) bool {
	const noLeader = 10008
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return (ok && refusal.ErrorCode == noLeader) || errors.Is(err, jetstream.ErrNoStreamResponse)
}
