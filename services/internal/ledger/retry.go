package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// firstReadTimeout is the timeout of a read's first attempt. Each retry gets that much longer,
	// so that a leader which is merely slow can eventually answer.
	firstReadTimeout = time.Second

	// readRetryLimit is how long a read is retried. A leader election takes less time than this.
	readRetryLimit = 10 * time.Second

	electionPause = 200 * time.Millisecond
)

// retryRead retries a read while its bucket has no leader. A read that was sent to a leader that
// has died is never answered, even after the next leader has been elected.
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
