package models

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// queues is a set of named semaphores of one capacity, each of which serves its users in the order of their
// arrival. A semaphore exists only while somebody is using it.
type queues struct {
	capacity int64

	mu    sync.Mutex
	named map[string]*queue
}

type queue struct {
	*semaphore.Weighted
	users int
}

func newQueues(capacity int64) *queues {
	return &queues{capacity: capacity, named: map[string]*queue{}}
}

// lease is a number of units of one semaphore.
type lease struct {
	from  *queues
	name  string
	queue *queue // nil once it has been released
	units int64
}

func (qs *queues) acquire(ctx context.Context, name string, units int64) (*lease, error) {
	qs.mu.Lock()
	if qs.named[name] == nil {
		qs.named[name] = &queue{Weighted: semaphore.NewWeighted(qs.capacity)}
	}
	l := &lease{from: qs, name: name, queue: qs.named[name]}
	l.queue.users++
	qs.mu.Unlock()
	if err := l.queue.Acquire(ctx, units); err != nil {
		l.release()
		return nil, err
	}
	l.units = units
	return l, nil
}

// keep gives back all but the given number of units.
func (l *lease) keep(units int64) {
	l.queue.Release(l.units - units)
	l.units = units
}

// release ends the lease. It may be repeated, also concurrently, and l may be nil.
func (l *lease) release() {
	if l == nil {
		return
	}
	l.from.mu.Lock()
	defer l.from.mu.Unlock()
	if l.queue == nil {
		return
	}
	l.keep(0)
	l.queue.users--
	if l.queue.users == 0 {
		delete(l.from.named, l.name)
	}
	l.queue = nil
}
