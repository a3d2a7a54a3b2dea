package ledger

import (
	"context"
	"sync/atomic"
)

// sharedReads lets concurrent callers share one read from the leader. Each caller gets the result
// of a read that began after its call, so the result is as fresh as that of its own read would be.
type sharedReads[T any] struct{ locks[lastRead[T]] }

type lastRead[T any] struct {
	begun    atomic.Uint64 // the number of reads that have begun
	answered uint64        // the number of the read that produced answer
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
