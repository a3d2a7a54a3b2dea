package delivery

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/service"
)

const (
	// channelsAtOnce is how many of a platform's channels are served side by side.
	channelsAtOnce = 8

	// After a failure to connect, a platform rests for a time that grows between these.
	firstRest, lastRest = 250 * time.Millisecond, 15 * time.Second
)

// runWorkers runs a worker for each built-in platform, so that a slow one holds up
// no other. They share ctx, so that none begins a message while another is stopping.
func (d *delivery) runWorkers(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for name, p := range d.Platforms.ByName {
		if p.Transport != nil {
			w := &worker{delivery: d, platform: name, skip: map[string]bool{}, ended: make(chan ending)}
			running.Go(func() { w.run(ctx) })
		}
	}
}

// worker sends one platform's messages as their turns come.
type worker struct {
	*delivery
	platform string

	// skip holds the messages that are under way, and those that this replica's
	// configuration bars, which stay so until it restarts.
	skip    map[string]bool
	running int
	ended   chan ending

	rest    time.Duration    // 0 while the provider answers
	resting <-chan time.Time // nil unless the worker rests
}

// ending is how the work on one message ended.
type ending struct {
	id  string
	err error
}

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		w.startNext(ctx)
		select {
		case e := <-w.ended:
			w.end(ctx, e)
		case <-w.index.Bell(w.platform):
		case <-w.resting:
			w.resting = nil
		case <-ctx.Done():
		}
	}
	for w.running > 0 {
		w.end(ctx, <-w.ended)
	}
}

func (w *worker) startNext(ctx context.Context) {
	free := channelsAtOnce - w.running
	if w.resting != nil {
		return
	} else if w.rest > 0 {
		free = min(free, 1) // until one gets through
	}
	for _, id := range w.index.Heads(w.platform, true, w.skip, free) {
		w.skip[id] = true
		w.running++
		go func() { w.ended <- ending{id, w.attempt(ctx, id)} }()
	}
}

func (w *worker) end(ctx context.Context, e ending) {
	w.running--
	log := w.env.Log.WithField("platform", w.platform).WithField("record", e.id)
	if b, ok := errors.AsType[barred](e.err); ok {
		log.WithField("code", b.Code).WithField("field", b.Field).Warn("an approved message cannot be sent; revoke it, or mend the configuration")
		return
	}
	delete(w.skip, e.id)
	switch {
	case e.err == nil:
		w.rest = 0
	case ctx.Err() == nil && w.resting == nil:
		w.rest = min(max(2*w.rest, firstRest), lastRest)
		w.resting = time.After(w.rest)
		log.WithError(e.err).Warn("cannot send yet; approved messages wait")
	}
}

// barred is a refusal that trying again will not change.
type barred struct{ *contracts.Problem }

// retry calls try until it succeeds or is refused, or ctx ends.
func retry(ctx context.Context, try func() error) error {
	for {
		err := try()
		if _, refused := errors.AsType[*contracts.Problem](err); err == nil || refused || !service.Pause(ctx, firstRest) {
			return err
		}
	}
}
