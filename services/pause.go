package services

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/gateway"
	"github.com/countersign/countersign/services/internal/service"
)

const (
	// requestGrace is how long a pause waits for the HTTP requests in progress. They take longer only if the client is slow.
	requestGrace = 3 * time.Second

	// A pause holds new sends and metered calls back for firstPatience, while it waits for those in flight. Each time
	// that is not enough, the next try waits twice as long, up to lastPatience.
	firstPatience, lastPatience = 2 * time.Second, 128 * time.Second

	// externalPatience is the most that a pause waits for external workers, whose new sends it cannot hold back.
	externalPatience = 10 * time.Second

	// lockPatience is how long the end of a pause waits for a command that has locked the data folder meanwhile.
	lockPatience = 10 * time.Minute

	pollEvery = 20 * time.Millisecond
)

// pauses has what a system needs to stop its services and start them again while it keeps running.
type pauses struct {
	// callers has the HTTP requests and the in-process calls, and outbound has the sends and the metered calls. Both are
	// nil if the system never pauses.
	callers, outbound *service.Gate

	began   time.Time            // when the last pause began, according to the services' clock
	started map[string]time.Time // when each service started before any pause
}

func newPauses(cfg Config) pauses {
	if cfg.Retention == 0 {
		return pauses{}
	}
	return pauses{callers: &service.Gate{}, outbound: &service.Gate{}, started: map[string]time.Time{}}
}

// prepare completes the environment of a service that is about to start. A pause does not count as a new start,
// because regular pauses would then keep a timed approval from ever being made.
func (p *pauses) prepare(env *service.Env) {
	env.Outbound, env.PausedAt = p.outbound, p.began
	if !p.began.IsZero() {
		env.Started = p.started[env.Name]
	} else if p.started != nil {
		p.started[env.Name] = env.Started
	}
}

// BeginCall waits while the services are paused for a compaction, and makes the next pause wait briefly for end. A
// call over [System.InProcessConn] that is made between the two is delayed by a pause, instead of failing.
func (s *System) BeginCall(ctx context.Context) (end func(), _ error) {
	return s.pauses.callers.Enter(ctx)
}

// held returns a handler that keeps each request waiting during a pause, except the check that the process is alive.
func (s *System) held(serve http.HandlerFunc) http.Handler {
	if s.pauses.callers == nil {
		return serve
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
			gateway.Probe(nil)(w, r)
		} else if leave, err := s.pauses.callers.Enter(r.Context()); err == nil {
			defer leave()
			serve(w, r)
		}
	})
}

// awaitQuiet returns when no send or metered call is in flight, and keeps new ones back until open is called. It calls
// meanwhile after each wait that may have been long. The services answer all other calls throughout.
func (s *System) awaitQuiet(ctx context.Context, meanwhile func() error) (open func(), _ error) {
	outbound := s.pauses.outbound
	s.cfg.Log.Debug("a compaction is waiting for the sends and the metered calls in flight")
	for patience := firstPatience; ; patience = min(2*patience, lastPatience) {
		outbound.Drain(ctx) // One long stream is no reason to hold other calls back.
		s.awaitExternalSends(ctx)
		if err := meanwhile(); err != nil {
			return nil, err
		}
		open := outbound.Shut()
		waiting, cancel := context.WithTimeout(ctx, patience)
		quiet := outbound.Drain(waiting)
		cancel()
		if quiet {
			return open, nil
		}
		open()
		s.cfg.Log.Info("putting off the pause for a compaction, because sends or metered calls are in flight")
		if !service.Pause(ctx, 2*patience) {
			return nil, ctx.Err()
		}
	}
}

// awaitExternalSends waits a while for a moment at which no send is in flight.
func (s *System) awaitExternalSends(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, externalPatience)
	defer cancel()
	sending := func(env *service.Env) bool { return env.Stats.Sending != nil && env.Stats.Sending() > 0 }
	for slices.ContainsFunc(s.envs, sending) {
		if !service.Pause(ctx, pollEvery) {
			return
		}
	}
}

// pause stops the services, calls during, and starts the embedded server and the services again. during must close its
// connections to that server. If the services cannot start again, the system fails.
func (s *System) pause(ctx context.Context, during func() error) error {
	defer s.pauses.callers.Shut()()
	s.pauses.began = s.cfg.Clock.Now()
	s.endWaits()
	finishing, cancel := context.WithTimeout(ctx, requestGrace)
	defer cancel()
	s.pauses.callers.Drain(finishing)
	for _, probe := range s.monitor.probes {
		probe.Started(nil)
	}
	s.stopServices()
	outcome := during()
	if err := s.resume(ctx); err != nil {
		if ctx.Err() == nil {
			s.fail(fmt.Errorf("start again after the pause for a compaction: %w", err))
		}
		return err
	}
	return outcome
}

func (s *System) resume(ctx context.Context) error {
	if err := errors.Join(s.closeNATS(), ctx.Err()); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	err := s.openNATS(ctx)
	for errors.Is(err, datadir.ErrInUse) && service.Pause(waiting, pollEvery) {
		err = s.openNATS(ctx)
	}
	if err == nil {
		err = s.startServices(ctx)
	}
	if err == nil && s.cfg.NATS != "" {
		_, err = s.nats.Embedded.Listen(s.cfg.NATS)
	}
	return err
}
