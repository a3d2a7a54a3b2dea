// Package scheduler runs a service's timers. The scheduler does not decide anything. When a time is
// due, it submits a tick command for the record, and the rules check that command against the
// stored record.
package scheduler

import (
	"container/heap"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oklog/ulid/v2"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/services/internal/command"
	"github.com/countersign/countersign/services/internal/quota"
	"github.com/countersign/countersign/services/internal/service"
)

// Scheduler stores the next due time of each record that has one. The service's index sets and
// clears those times, so a time is removed only after the index has seen that its tick was stored.
type Scheduler struct {
	// Concurrency is how many records are ticked at once, so that their writes share disk syncs.
	// The default is 256. Change it only before calling Run.
	Concurrency int

	env  *service.Env
	sync func(context.Context) error
	tick func(ctx context.Context, target string) error

	mu   sync.Mutex
	heap entries
	byID map[ulid.ULID]*entry
	wake chan struct{}

	burst atomic.Pointer[chan struct{}] // closed when the burst of ticks is stored, and nil between bursts
}

// New returns an empty scheduler. sync must return when the index has seen every acknowledged
// write.
func New(env *service.Env, sync func(context.Context) error, tick func(ctx context.Context, target string) error) *Scheduler {
	s := &Scheduler{Concurrency: 256, env: env, sync: sync, tick: tick, byID: map[ulid.ULID]*entry{}, wake: make(chan struct{}, 1)}
	if others := env.Stats.Overdue; others != nil {
		env.Stats.Overdue = func() time.Duration { return max(others(), s.overdue()) }
	} else {
		env.Stats.Overdue = s.overdue
	}
	return s
}

// Set schedules a tick of target at the given time, and replaces any earlier entry for the record
// id. The zero time removes that entry.
func (s *Scheduler) Set(id, target ulid.ULID, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if existing := s.byID[id]; existing != nil {
		delete(s.byID, id)
		heap.Remove(&s.heap, existing.index)
	}
	if at.IsZero() {
		return
	}
	added := &entry{ms: at.UnixMilli(), target: target}
	s.byID[id] = added
	heap.Push(&s.heap, added)
	if added.index == 0 {
		service.Notify(s.wake)
	}
}

func (s *Scheduler) next() (at time.Time, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.heap) == 0 {
		return time.Time{}, false
	}
	return time.UnixMilli(s.heap[0].ms), true
}

func (s *Scheduler) overdue() time.Duration {
	if next, found := s.next(); found {
		return max(s.env.Clock.Now().Sub(next), 0)
	}
	return 0
}

// Run ticks each record when its time is due, until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	for ctx.Err() == nil {
		next, found := s.next()
		if found && !s.env.Clock.Now().Before(next) {
			if err := s.tickDue(ctx); err != nil && ctx.Err() == nil {
				s.env.Log.WithError(err).Error("cannot store the result of a timer; trying again")
				service.Pause(ctx, time.Second)
			}
			continue
		}
		var alarm <-chan time.Time
		stop := func() {}
		if found {
			alarm, stop = s.env.Clock.Alarm(next)
		}
		select {
		case <-alarm:
		case <-s.wake:
		case <-ctx.Done():
		}
		stop()
	}
}

// CatchUp ticks every record that is due. It returns when the index has seen the results, and every
// other acknowledged write.
func (s *Scheduler) CatchUp(ctx context.Context) error {
	if err := s.sync(ctx); err != nil {
		return err
	}
	return s.tickDue(ctx)
}

// maxGiveWay limits how long a call waits for a burst of ticks.
const maxGiveWay = time.Second

// GiveWay waits briefly while more records are due than are ticked at once. Callers answer the earliest of many expiries
// at once, and their calls would otherwise take the processor from the expiries that others are still waiting for.
func (s *Scheduler) GiveWay(ctx context.Context) {
	stored := s.burst.Load()
	if stored == nil {
		return
	}
	select {
	case <-*stored:
	case <-time.After(maxGiveWay):
	case <-ctx.Done():
	}
}

func (s *Scheduler) tickDue(ctx context.Context) error {
	due := map[ulid.ULID]struct{}{}
	s.mu.Lock()
	s.heap.due(0, s.env.Clock.Now().UnixMilli(), due)
	s.mu.Unlock()
	if len(due) == 0 {
		return nil
	}
	if len(due) > s.Concurrency {
		stored := make(chan struct{})
		s.burst.Store(&stored)
		defer close(stored)
		defer s.burst.CompareAndSwap(&stored, nil)
	}
	var ticks errgroup.Group
	ticks.SetLimit(s.Concurrency)
	for target := range due {
		ticks.Go(func() error {
			ctx, cancel := context.WithTimeout(quota.PaidBy(ctx, ""), command.Timeout) // not by a caller that is catching up
			defer cancel()
			if err := s.tick(ctx, target.String()); err != nil {
				return fmt.Errorf("record %s: %w", target, err)
			}
			return nil
		})
	}
	if err := ticks.Wait(); err != nil {
		return err
	}
	return s.sync(ctx)
}
