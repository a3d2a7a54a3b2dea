// Package service defines the environment that every service runs in: its NATS connection, its
// clock, its log, and the lifetime of its goroutines.
package service

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/quota"
	"github.com/countersign/countersign/services/internal/traces"
)

// Env is the environment of one service.
type Env struct {
	Name     string
	Conn     *nats.Conn // the service's own connection, in the private account
	JS       jetstream.JetStream
	Dir      datadir.Dir
	Clock    clock.Clock
	Log      logrus.FieldLogger
	Started  time.Time // when the service started, according to Clock
	Replicas int       // the number of replicas for streams that the service creates

	// Outbound must be entered for a send or a metered call, whose outcome a stop could leave unknown. It is nil
	// unless the process pauses its services for compactions. Started does not change with such a pause.
	Outbound *Gate

	// PausedAt is when the pause began after which the service is starting again, or the zero time.
	PausedAt time.Time

	// Compactions is how often the service's bucket has been compacted. The ledger sets it when it is opened.
	Compactions int

	// RateLimit is the number of commands a second that one principal may send, or 0 for no limit.
	RateLimit int

	// Storage limits the bytes that one principal may store.
	Storage *quota.Storage

	// Dial opens one more connection like Conn. Call it while the service starts.
	Dial func() (*nats.Conn, error)

	// CheckDiskSpace returns an error while the disk is too full to accept new work.
	CheckDiskSpace func() error

	// Fail reports that the service cannot continue. The code that runs the service must then stop
	// it.
	Fail func(error)

	// TakeBacklog waits until the service has taken the work messages that are waiting for it. The service sets
	// it while it starts, and it is nil if callers wait for none of them.
	TakeBacklog func(context.Context)

	Meter  Meter
	Tracer traces.Tracer
	Stats  Stats

	stops []func()
}

// OnStop adds a step to Stop. Steps run in reverse order, so each part of a service stops before
// the parts that it uses. Call it while the service starts.
func (e *Env) OnStop(step func()) { e.stops = append(e.stops, step) }

// Go runs work in a goroutine. Stop cancels its context and waits for it to return. Call Go while
// the service starts.
func (e *Env) Go(work func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	e.OnStop(func() {
		cancel()
		running.Wait()
	})
}

// Stop stops whatever the service has started.
func (e *Env) Stop() {
	for i := len(e.stops) - 1; i >= 0; i-- {
		e.stops[i]()
	}
	e.stops = nil
}

// DiscardLog returns a logger that writes nothing.
func DiscardLog() logrus.FieldLogger {
	log := logrus.New()
	log.SetOutput(io.Discard)
	return log
}

// Pause waits for d of real time, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// PauseUntil waits until the service's clock reads t, and reports false if ctx
// ended first.
func (e *Env) PauseUntil(ctx context.Context, t time.Time) bool {
	for ctx.Err() == nil && e.Clock.Now().Before(t) {
		alarm, stop := e.Clock.Alarm(t)
		select {
		case <-alarm:
		case <-ctx.Done():
		}
		stop()
	}
	return ctx.Err() == nil
}

// Notify sends on signal without blocking. signal must have a buffer of one, so that a receiver is
// woken even if it is not waiting yet.
func Notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
