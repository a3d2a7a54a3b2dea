package main

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const warmUp = 2 * time.Second

// rate makes t's clients call one repeatedly, and returns the number of calls that finish per
// second after the warm-up.
func rate(t trial, one func() error) float64 {
	from := time.Now().Add(warmUp)
	until := from.Add(time.Duration(t.seconds) * time.Second)
	var done atomic.Int64
	var clients errgroup.Group
	for range t.clients {
		clients.Go(func() error {
			for {
				if err := one(); err != nil {
					return err
				}
				if now := time.Now(); now.After(until) {
					return nil
				} else if now.After(from) {
					done.Add(1)
				}
			}
		})
	}
	check(clients.Wait())
	return float64(done.Load()) / float64(t.seconds)
}

// repeat calls one with each number below n, from the given number of clients.
func repeat(n, clients int, one func(i int) error) {
	var next atomic.Int64
	var all errgroup.Group
	for range clients {
		all.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := one(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	check(all.Wait())
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
		check(ctx.Err())
	}
}

// samples collects durations. It is safe for concurrent use.
type samples struct {
	mu  sync.Mutex
	all []float64 // in milliseconds
}

func (s *samples) since(t time.Time) {
	ms := time.Since(t).Seconds() * 1000
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, ms)
}

func (s *samples) at(q float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return quantile(s.all, q)
}

// quantile returns a quantile by the nearest-rank method.
func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		check(errors.New("nothing was measured"))
	}
	return slices.Sorted(slices.Values(values))[int(math.Ceil(q*float64(len(values))))-1]
}
