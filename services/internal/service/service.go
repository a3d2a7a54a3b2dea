// Package service has what every service is given to run with: a connection,
// a clock, a log, and a place for its goroutines.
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
	"github.com/countersign/countersign/services/internal/traces"
)

// Env is one service's surroundings.
type Env struct {
	Name     string
	Conn     *nats.Conn // the service's own, in the private account
	JS       jetstream.JetStream
	Dir      datadir.Dir
	Clock    clock.Clock
	Log      logrus.FieldLogger
	Started  time.Time // by Clock
	Replicas int       // of the streams that the service creates

	// RateLimit is the commands a second, and StorageLimit the bytes an hour,
	// that one principal may use. Zero is no limit.
	RateLimit    int
	StorageLimit int64

	// Dial opens one more connection like Conn. Call it while the service starts.
	Dial func() (*nats.Conn, error)

	// CheckDiskSpace refuses new work while the disk is nearly full.
	CheckDiskSpace func() error

	// Fail reports that the service cannot go on. Whoever runs it must stop it.
	Fail func(error)

	Meter  Meter
	Tracer traces.Tracer
	Stats  Stats

	stops []func()
}

// OnStop adds a step to Stop. Steps run last first, so each part of a service
// stops before the parts that it uses. Call it while the service starts.
func (e *Env) OnStop(step func()) { e.stops = append(e.stops, step) }

// Go runs work until the service stops, when its context ends and Stop waits
// for it. Call it while the service starts.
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

// Notify wakes whoever listens on bell, a channel with room for one, now or next.
func Notify(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}
