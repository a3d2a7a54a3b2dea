package ledger

import (
	"context"
	"sync/atomic"
)

// sharedReads lets callers share a read from the leader. Each gets the answer to one
// that began after its call, so it is as fresh as a read of its own.
type sharedReads[T any] struct{ locks[lastRead[T]] }

type lastRead[T any] struct {
	begun    atomic.Uint64 // counts the reads
	answered uint64        // the one that gave the answer
	answer   T
}

func (rs *sharedReads[T]) do(ctx context.Context, name string, read func() (T, error)) (none T, _ error) {
	turn := rs.join(name)
	defer rs.leave(name)
	last := &turn.value
	tooEarly := last.begun.Load()
	if err := turn.lock(ctx); err != nil {
		return none, err
	}
	defer turn.unlock()
	if last.answered <= tooEarly {
		n := last.begun.Add(1)
		answer, err := read()
		if err != nil {
			return none, err
		}
		last.answered, last.answer = n, answer
	}
	return last.answer, nil
}
