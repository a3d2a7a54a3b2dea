package mcptools

import (
	"context"
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
)

type waitInput struct {
	ID          string `json:"id" format:"ulid" doc:"The id that was returned when you asked for approval or filed the draft."`
	WaitSeconds *int   `json:"wait_seconds,omitzero" minimum:"0" maximum:"45" doc:"The longest time to wait, in seconds. The default is 45."`
}

// retry calls attempt until it succeeds, fails with an error that a retry cannot fix, or the
// deadline passes. The call that attempt makes must be idempotent.
func retry[T any](ctx context.Context, deadline time.Time, attempt func() (T, error)) (T, error) {
	const pause = 250 * time.Millisecond
	for {
		out, err := attempt()
		if err == nil || !retryable(err) || time.Until(deadline) < pause {
			return out, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return out, err
		}
	}
}

// retryable reports whether a call that failed with err could succeed if it were repeated.
func retryable(err error) bool { return outcomeUnknown(err) || errors.Is(err, contracts.RateLimited) }

// waitDeadline returns the deadline for a wait of the given number of seconds, or for the longest
// wait if seconds is nil. It leaves one second of callTimeout for sending the result.
func waitDeadline(seconds *int) time.Time {
	wait := callTimeout - time.Second
	if seconds != nil {
		wait = min(wait, time.Duration(*seconds)*time.Second)
	}
	return time.Now().Add(wait)
}

// timeLeft returns the time until the deadline, or 0 if the deadline has passed.
func timeLeft(deadline time.Time) time.Duration { return max(time.Until(deadline), 0) }
