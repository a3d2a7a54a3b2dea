package service

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Gate keeps track of the activities that a pause of the services must wait for, and holds new ones back while it is
// shut. The zero Gate is open. A nil Gate is always open, and tracks nothing.
type Gate struct {
	mu     sync.Mutex
	opened chan struct{}              // nil while the gate is open
	inside map[chan struct{}]struct{} // each channel is closed when its activity ends
}

// TryEnter begins an activity, which leave ends. If the gate is shut, it instead returns a channel that is closed when
// the gate opens.
func (g *Gate) TryEnter() (leave func(), opened <-chan struct{}) {
	if g == nil {
		return func() {}, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened != nil {
		return nil, g.opened
	}
	if g.inside == nil {
		g.inside = map[chan struct{}]struct{}{}
	}
	ended := make(chan struct{})
	g.inside[ended] = struct{}{}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.inside, ended)
		close(ended)
	}, nil
}

// Enter waits until the gate is open, and begins an activity, which leave ends.
func (g *Gate) Enter(ctx context.Context) (leave func(), _ error) {
	for {
		leave, opened := g.TryEnter()
		if leave != nil {
			return leave, nil
		}
		select {
		case <-opened:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Await waits until the gate is open.
func (g *Gate) Await(ctx context.Context) error {
	leave, err := g.Enter(ctx)
	if err == nil {
		leave()
	}
	return err
}

// Shut holds new activities back until open is called. The gate must be open.
func (g *Gate) Shut() (open func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.opened = make(chan struct{})
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		close(g.opened)
		g.opened = nil
	}
}

// Drain waits until the activities that have begun have ended, and reports false if ctx ended first.
func (g *Gate) Drain(ctx context.Context) bool {
	g.mu.Lock()
	inside := slices.Collect(maps.Keys(g.inside))
	g.mu.Unlock()
	for _, ended := range inside {
		select {
		case <-ended:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
