package command

import (
	"context"
	"sync"
	"time"
)

// waiters tracks the calls that are waiting in Await, by the id of the record that they wait for.
type waiters struct {
	mu sync.Mutex
	on map[string]map[chan struct{}]struct{}
}

// Await implements a get with wait_ms. It calls read until read reports that the record is settled.
// It calls read immediately, again after each Wake, and a last time after ms milliseconds. ctx must
// be the handler's context. While the call waits, it does not count against the caller's calls in
// progress.
func (s *Server) Await(ctx context.Context, id string, ms int64, read func() (settled bool, err error)) error {
	c := ctx.Value(callKey{}).(*call)
	timer := time.NewTimer(time.Duration(ms) * time.Millisecond)
	defer timer.Stop()
	for last := ms == 0; ; {
		// Watch before reading, or a change between the two would be missed.
		woken, stop := s.waiters.watch(id)
		settled, err := read()
		if err != nil || settled || last {
			stop()
			return err
		}
		c.quota.Release()
		since := time.Now()
		select {
		case <-woken:
		case <-timer.C:
			last = true
		case <-s.stopping:
			err = errStopping()
		}
		c.asleep += time.Since(since)
		stop()
		if err == nil {
			err = c.acquire(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// Wake makes the calls that are waiting for a record read it again.
func (s *Server) Wake(id string) {
	w := &s.waiters
	w.mu.Lock()
	defer w.mu.Unlock()
	for waiter := range w.on[id] {
		close(waiter)
	}
	delete(w.on, id)
}

func (w *waiters) watch(id string) (woken <-chan struct{}, stop func()) {
	waiter := make(chan struct{})
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.on[id] == nil {
		w.on[id] = map[chan struct{}]struct{}{}
	}
	w.on[id][waiter] = struct{}{}
	return waiter, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.on[id], waiter)
		if len(w.on[id]) == 0 {
			delete(w.on, id)
		}
	}
}
