package services

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/services/internal/compaction"
	"github.com/countersign/countersign/services/maintenance"
)

const (
	// The server looks for old records checksPerWindow times in each retention window, and at least once a day.
	checksPerWindow = 10

	// erasureDelay is how long a compaction waits after an erasure, so that it covers those that follow too.
	erasureDelay = 2 * time.Minute

	// retryDelay is the time from a compaction that failed to the next try.
	retryDelay = 10 * time.Minute

	// After a pause the services run for leastRun plus runPerPause times its length. That is longer than the
	// delivery service puts off timed approvals.
	leastRun, runPerPause = 3 * time.Second, 4

	// liveCopies is how many copies are tried while the services run. If each is overtaken, the last one is made
	// during the pause.
	liveCopies = 4
)

var errGuests = errors.New("another process is using the store, as a backup or a service with --nats-url does")

// retention decides when the embedded server compacts its store, and carries that out. All of its times are those of
// the services' clock.
type retention struct {
	*System
	interval time.Duration // between two looks for old records

	compacted time.Time // when the last compaction before the start began
	retireAt  time.Time // when the next look for old records is due
	eraseAt   time.Time // when a compaction is due because of an erasure, or the zero time
	erasure   uint64    // the sequence number of the newest event of an erasure that has been noticed
}

func (s *System) startRetention(ctx context.Context) error {
	if s.cfg.Retention == 0 {
		return nil
	}
	r := &retention{System: s, interval: min(max(s.cfg.Retention/checksPerWindow, time.Second), 24*time.Hour)}
	if warning := r.window().Warning(); warning != "" {
		s.cfg.Log.Warn("--retention: " + warning)
	}
	live, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer live.Close()
	if r.compacted, err = live.LastCompaction(ctx); err != nil {
		return fmt.Errorf("find the last compaction: %w", err)
	}
	// A clock that has been set back must not put off the next compaction.
	r.retireAt = earlier(r.compacted, s.cfg.Clock.Now()).Add(r.interval)
	s.monitor.retention(true, 0)
	s.background.Clock = s.cfg.Clock
	s.background.Go(r.run)
	return nil
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func (r *retention) window() maintenance.Retention {
	return maintenance.Retention{OlderThan: r.cfg.Retention}
}

func (r *retention) open(ctx context.Context) (maintenance.Live, error) {
	return maintenance.OpenLive(ctx, r.cfg.store(), r.nats)
}

func (r *retention) run(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.failed, cancel)()
	for next := r.cfg.Clock.Now(); r.background.PauseUntil(ctx, next); {
		began := r.cfg.Clock.Now()
		pause, err := r.check(ctx, began)
		next = began.Add(min(r.interval, erasureDelay/2))
		if ctx.Err() != nil || r.failed.Err() != nil {
			return
		} else if err != nil {
			next = began.Add(min(max(r.interval, 5*time.Second), retryDelay))
			r.cfg.Log.WithError(err).WithField("next_try", next).Warn("cannot compact the store; the server goes on with it as it is")
		}
		r.monitor.retention(err == nil, pause)
		if rested := r.cfg.Clock.Now().Add(leastRun + runPerPause*pause); pause > 0 && rested.After(next) {
			next = rested
		}
	}
}

// check compacts the store if that is due and would remove anything. It returns how long the services were paused.
func (r *retention) check(ctx context.Context, now time.Time) (paused time.Duration, err error) {
	if err := r.noticeErasures(ctx, now); err != nil {
		return 0, err
	}
	retiring := !now.Before(r.retireAt)
	if !retiring && (r.eraseAt.IsZero() || now.Before(r.eraseAt)) {
		return 0, nil
	}
	var done *maintenance.Compacted
	began := time.Now()
	for copies := 1; ; copies++ {
		a := &attempt{retention: r, retiring: retiring}
		err = a.run(ctx, copies > liveCopies)
		done, paused = a.done, paused+a.paused
		if !errors.Is(err, compaction.ErrOvertaken) || copies > liveCopies {
			break
		}
		r.cfg.Log.WithError(err).Info("starting the compaction again")
	}
	if err != nil {
		return paused, err
	}
	r.eraseAt = time.Time{}
	if retiring || done != nil {
		r.retireAt = now.Add(r.interval)
	}
	if done == nil {
		r.cfg.Log.Debug("there is nothing to retire or erase")
		return paused, nil
	}
	fields := logrus.Fields{
		"retired": done.Retired, "erased": done.Erased, "kept": done.Kept, "overdue": done.Overdue,
		"writes_before": done.WritesBefore, "writes_after": done.WritesAfter,
		"took_ms": time.Since(began).Milliseconds(), "pause_ms": paused.Milliseconds(),
	}
	if done.HeldBackBy != "" {
		fields["held_back_by"] = done.HeldBackBy
	}
	r.cfg.Log.WithFields(fields).Info("compacted the store")
	return paused, nil
}

// noticeErasures sets eraseAt if there has been a new erasure. One that is stored during a compaction is noticed
// after it, and so gets its own.
func (r *retention) noticeErasures(ctx context.Context, now time.Time) error {
	live, err := r.open(ctx)
	if err != nil {
		return err
	}
	defer live.Close()
	sequence, at, err := live.LastErasure(ctx)
	if err != nil || sequence <= r.erasure {
		return err
	}
	// An erasure from shortly before a compaction may have been stored too late for it.
	covered := r.erasure == 0 && at.Add(erasureDelay).Before(r.compacted)
	r.erasure = sequence
	if r.eraseAt.IsZero() && !covered {
		r.eraseAt = earlier(at, now).Add(erasureDelay)
	}
	return nil
}

// attempt is one try to compact the store.
type attempt struct {
	*retention
	retiring bool // old records are reason enough to compact

	live   maintenance.Live
	done   *maintenance.Compacted // nil unless the new store is in use
	paused time.Duration
}

// run makes the attempt. With inPause, it copies the store while the services are stopped, so nothing can overtake it.
func (a *attempt) run(ctx context.Context, inPause bool) (err error) {
	if a.live, err = a.open(ctx); err != nil {
		return err
	}
	defer a.live.Close()
	if inPause {
		return a.swap(ctx, func() error { return ctx.Err() }, func() (*maintenance.Compaction, error) { return a.stage(ctx) })
	}
	c, err := a.stage(ctx)
	if c == nil {
		return err
	}
	err = c.CatchUp(ctx)
	if err == nil {
		err = c.Summarize(ctx)
	}
	if err == nil {
		err = a.swap(ctx, func() error { return c.CatchUp(ctx) }, func() (*maintenance.Compaction, error) { return c, nil })
	}
	return errors.Join(err, c.Discard())
}

// stage returns a verified copy of the store, or nil if there is no reason to make one.
func (a *attempt) stage(ctx context.Context) (*maintenance.Compaction, error) {
	c, err := a.live.Plan(ctx, a.window())
	if err != nil {
		return nil, err
	}
	if erased, old := c.Pending(); !erased && (!old || !a.retiring) {
		return nil, nil
	}
	if err := errors.Join(a.checkRoom(), a.checkAlone()); err != nil {
		return nil, err
	}
	if err := c.Stage(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// swap waits for a quiet moment, pauses the services, and commits the copy that staged then returns, if any.
func (a *attempt) swap(ctx context.Context, catchUp func() error, staged func() (*maintenance.Compaction, error)) error {
	open, err := a.awaitQuiet(ctx, catchUp)
	if err != nil {
		return err
	}
	defer open()
	if err := errors.Join(catchUp(), a.checkAlone()); err != nil {
		return err
	}
	began := time.Now()
	defer func() { a.paused = time.Since(began) }()
	return a.pause(ctx, func() error {
		defer a.live.Close()
		c, err := staged()
		if c == nil {
			return err
		}
		if err := a.checkAlone(); err != nil {
			return errors.Join(err, c.Discard())
		}
		a.done, err = c.Commit(ctx)
		return err
	})
}

// checkAlone returns an error if another process could write to the old store, or is reading it.
func (r *retention) checkAlone() error {
	guests, err := r.nats.Embedded.HasGuests()
	if guests {
		return errGuests
	}
	return err
}

// checkRoom returns an error unless the disk has room for a copy of the whole store, on top of the reserve.
func (r *retention) checkRoom() error {
	free, err := r.cfg.Dir.Free()
	if err != nil {
		return nil //nolint:nilerr // Some systems cannot tell. A copy that fills the disk fails, and is removed.
	}
	if needed := uint64(r.cfg.Dir.StoreSize()) + uint64(r.cfg.DiskReserve); free < needed { //nolint:gosec // neither is negative
		return fmt.Errorf("the disk has %d MiB free, and needs %d MiB for a copy of the store and --disk-reserve; free some space",
			free>>20, needed>>20+1)
	}
	return nil
}
