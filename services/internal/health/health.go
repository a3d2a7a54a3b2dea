// Package health reports whether a service is ready to do its work, and if not, why.
//
// Anyone who can reach a listener may ask without a token. A Reason is therefore one of a few fixed
// phrases, and each answer is computed at most once a second.
package health

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	checkTimeout = 2 * time.Second
	memoizeFor   = time.Second

	// stuckAfter is the lag from which an index or a relay counts as stuck.
	stuckAfter = 15 * time.Second
)

// Reason says why a service is not ready. It completes a sentence that starts like "the approval
// service".
type Reason string

// Ready is the Reason of a service that is ready.
const Ready Reason = ""

const (
	missing      Reason = "does not answer"
	loading      Reason = "is still loading"
	stopping     Reason = "is stopping"
	disconnected Reason = "cannot reach NATS"
	leaderless   Reason = "has a bucket with no leader"
	closed       Reason = "has a bucket that takes no writes"
	diskFull     Reason = "takes no new work, since the disk is nearly full"
	indexStuck   Reason = "has fallen behind its bucket"
	relayStuck   Reason = "has events that it cannot publish"
)

// Probe tracks the readiness of one service in this process, beginning before the service starts.
type Probe struct {
	Name string

	env      atomic.Pointer[service.Env] // nil until the service has started
	stopping atomic.Bool
	recent   func() Reason
}

// NewProbe returns the probe of a service that is loading.
func NewProbe(name string) *Probe {
	p := &Probe{Name: name}
	p.recent = memoize(func() Reason { return p.Read().Reason })
	return p
}

// Started records that the service has loaded, and that its Stats are set. A nil env means that it is loading again.
func (p *Probe) Started(env *service.Env) { p.env.Store(env) }

// Stopping records that the process has begun to stop.
func (p *Probe) Stopping() { p.stopping.Store(true) }

// Status is the result of checking a service.
type Status struct {
	Reason Reason
	Env    *service.Env        // nil unless the service is running
	Store  *service.StoreStats // nil if the service has no store, or it could not be read
}

// Read checks the service now.
func (p *Probe) Read() Status {
	env := p.env.Load()
	switch {
	case p.stopping.Load():
		return Status{Reason: stopping}
	case env == nil:
		return Status{Reason: loading}
	case !env.Conn.IsConnected():
		return Status{Reason: disconnected, Env: env}
	case env.Stats.Store == nil:
		return Status{Env: env}
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	store, err := env.Stats.Store(ctx)
	if err != nil {
		env.Log.WithError(err).Debug("the service is not ready")
		return Status{Reason: leaderless, Env: env}
	}
	return Status{Reason: storeReason(env, store), Env: env, Store: &store}
}

func storeReason(env *service.Env, store service.StoreStats) Reason {
	switch {
	case store.Closed:
		return closed
	case store.IndexLag >= stuckAfter:
		return indexStuck
	case store.RelayLag >= stuckAfter:
		return relayStuck
	case env.CheckDiskSpace() != nil:
		return diskFull
	}
	return Ready
}

// memoize returns a function that calls work and caches its result for a second. Concurrent callers
// share one call.
func memoize[T any](work func() T) func() T {
	var (
		mu     sync.Mutex
		result T
		at     time.Time
	)
	return func() T {
		mu.Lock()
		defer mu.Unlock()
		if at.IsZero() || time.Since(at) >= memoizeFor {
			result = work()
			at = time.Now()
		}
		return result
	}
}
