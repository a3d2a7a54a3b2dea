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
	// channelsAtOnce is how many of a platform's channels are served concurrently.
	channelsAtOnce = 8

	// After a failure to connect, the worker backs off for a time that doubles from minBackoff up
	// to maxBackoff.
	minBackoff, maxBackoff = 250 * time.Millisecond, 15 * time.Second
)

// runWorkers runs a worker for each platform that is not external, so that a slow platform does not
// delay the others. The workers share ctx, so that none begins a message while another is stopping.
func (d *delivery) runWorkers(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for name, p := range d.Platforms.ByName {
		if p.Transport != nil {
			w := &worker{delivery: d, platform: name, skip: map[string]bool{}, ended: make(chan attemptResult)}
			running.Go(func() { w.run(ctx) })
		}
	}
}

// worker sends the messages of one platform.
type worker struct {
	*delivery
	platform string

	// skip has the messages that are being sent, and those that this replica's configuration does
	// not allow. The latter stay in it until the replica restarts.
	skip    map[string]bool
	running int
	ended   chan attemptResult

	backoff    time.Duration    // 0 while the provider is reachable
	backoffEnd <-chan time.Time // fires when the backoff ends; nil if there is none
}

// attemptResult is the result of the attempt to send one message.
type attemptResult struct {
	id  string
	err error
}

func (w *worker) run(ctx context.Context) {
	for ctx.Err() == nil {
		w.startNext(ctx)
		select {
		case e := <-w.ended:
			w.end(ctx, e)
		case <-w.index.Changed(w.platform):
		case <-w.backoffEnd:
			w.backoffEnd = nil
		case <-ctx.Done():
		}
	}
	for w.running > 0 {
		w.end(ctx, <-w.ended)
	}
}

func (w *worker) startNext(ctx context.Context) {
	free := channelsAtOnce - w.running
	if w.backoffEnd != nil {
		return
	} else if w.backoff > 0 {
		free = min(free, 1) // send one at a time until one succeeds
	}
	for _, id := range w.index.Heads(w.platform, true, w.skip, free) {
		w.skip[id] = true
		w.running++
		go func() { w.ended <- attemptResult{id, w.attempt(ctx, id)} }()
	}
}

func (w *worker) end(ctx context.Context, e attemptResult) {
	w.running--
	log := w.env.Log.WithField("platform", w.platform).WithField("record", e.id)
	if b, ok := errors.AsType[barred](e.err); ok {
		log.WithField("code", b.Code).WithField("field", b.Field).Warn("an approved message cannot be sent; revoke it, or correct the configuration")
		return
	}
	delete(w.skip, e.id)
	switch {
	case e.err == nil:
		w.backoff = 0
	case ctx.Err() == nil && w.backoffEnd == nil:
		w.backoff = min(max(2*w.backoff, minBackoff), maxBackoff)
		w.backoffEnd = time.After(w.backoff)
		log.WithError(e.err).Warn("cannot send yet; approved messages wait")
	}
}

// barred is a refusal that a retry would not change.
type barred struct{ *contracts.Problem }

// retry calls try until it succeeds or is refused, or ctx ends.
func retry(ctx context.Context, try func() error) error {
	for {
		err := try()
		if _, refused := errors.AsType[*contracts.Problem](err); err == nil || refused || !service.Pause(ctx, minBackoff) {
			return err
		}
	}
}
