package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/services/internal/service"
)

const (
	// batchThreshold is the number of waiting writes at which one atomic batch becomes cheaper than
	// syncing each write. A batch costs about six syncs, whatever its size.
	batchThreshold = 6

	// A group of writes stops growing at these sizes. Even if its last write changes a whole run,
	// the group stays below JetStream's limit of 1,000 messages in a batch.
	groupMessages = 512
	groupBytes    = 4 << 20

	// maxParallelWrites limits the writes that are sent concurrently. JetStream allows 50
	// unfinished batches on a stream, across all replicas.
	maxParallelWrites = 8

	// maxChainPause limits the wait before a group in a Chained ledger, which is a third of the time that
	// the previous group took.
	maxChainPause = 5 * time.Millisecond
)

// errConflict means that a write was not stored, and never will be.
var errConflict = errors.New("a record changed")

// write contains the puts of one change, which are stored atomically.
type write struct {
	op   string
	puts []put

	storedBytes atomic.Int64 // the size of the puts once they are packed
}

type put struct {
	key      string
	expected uint64
	data     []byte
}

// attempt is one attempt to send a write.
type attempt struct {
	*write
	ctx    context.Context // the caller's context; if it has ended, the write is not sent
	done   chan outcome
	stored [][]byte // the values of the puts, which the writer packs
}

func (a *attempt) pack() {
	size := 0
	for _, p := range a.puts {
		stored := Write{p.key, p.data}.stored()
		a.stored, size = append(a.stored, stored), size+len(stored)
	}
	a.storedBytes.Store(int64(size))
}

type outcome struct {
	first uint64 // the revision of the first put
	err   error
}

// writer sends the writes to a bucket. Writes that arrive while others are in progress are grouped,
// so that they share disk syncs.
type writer struct {
	bucket  *bucket
	queue   chan attempt
	chained bool // see Chained
}

func newWriter(b *bucket) *writer {
	return &writer{bucket: b, queue: make(chan attempt, groupMessages)}
}

// commit stores w, and returns the revision of its first put. The other puts have the following
// revisions.
//
// An attempt that got no answer may have been stored, or may still be stored later, so an error
// from a later attempt proves nothing. commit therefore repeats the same compare-and-swap until the
// bucket shows which write followed the expected revisions.
func (wr *writer) commit(ctx context.Context, w *write) (uint64, error) {
	for unanswered := false; ; {
		first, err := wr.try(ctx, w)
		switch {
		case err == nil:
			return first, nil
		case !isRefusal(err):
			unanswered = true
		case !unanswered && isConflict(err):
			return 0, errConflict
		case !unanswered:
			return 0, fmt.Errorf("write to bucket %s: %w", wr.bucket.name, err)
		}
		if first, err := wr.findOutcome(ctx, w); err == nil || errors.Is(err, errConflict) {
			return first, err
		}
		if !service.Pause(ctx, retryPause) {
			return 0, fmt.Errorf("write to bucket %s has no known outcome: %w", wr.bucket.name, err)
		}
	}
}

// findOutcome returns the first revision of w if w was stored. It returns errConflict if another
// write was stored in place of one of its puts.
func (wr *writer) findOutcome(ctx context.Context, w *write) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	for i, p := range w.puts {
		next, err := wr.bucket.after(ctx, p.key, p.expected)
		if err != nil {
			return 0, err
		}
		if next.revision == 0 {
			continue
		}
		if winner, err := decodeEnvelope[struct{}](next.data); err != nil || winner.Op != w.op {
			return 0, errConflict
		}
		return next.revision - uint64(i), nil
	}
	return 0, errors.New("no write has landed yet")
}

func (wr *writer) try(ctx context.Context, w *write) (uint64, error) {
	a := attempt{write: w, ctx: ctx, done: make(chan outcome, 1)}
	select {
	case wr.queue <- a:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	select {
	case o := <-a.done:
		return o.first, o.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (wr *writer) run(ctx context.Context) {
	var began, ended time.Time // of the previous group
	for {
		select {
		case a := <-wr.queue:
			if took := ended.Sub(began); wr.chained && time.Since(ended) < took {
				service.Pause(ctx, min(took/3, maxChainPause))
			}
			began = time.Now()
			wr.sendGroup(ctx, wr.gather(a))
			ended = time.Now()
		case <-ctx.Done():
			return
		}
	}
}

// gather returns a together with the attempts that are queued behind it.
func (wr *writer) gather(a attempt) (group []attempt) {
	for messages, bytes := 0, 0; ; a = <-wr.queue {
		if a.ctx.Err() == nil {
			a.pack() // That needs a large stack, which this goroutine has and a caller's would have to grow.
			for _, p := range a.puts {
				messages, bytes = messages+1, bytes+len(p.data)
			}
			group = append(group, a)
		}
		if len(wr.queue) == 0 || messages >= groupMessages || bytes >= groupBytes {
			return group
		}
	}
}

// sendGroup sends the attempts in group, and delivers an outcome to each. One conflict makes
// JetStream refuse a whole batch, so the writes of a refused batch are sent again separately.
func (wr *writer) sendGroup(ctx context.Context, group []attempt) {
	if len(group) == 1 {
		wr.sendAlone(group[0])
		return
	}
	// A write with several puts needs a batch anyway, so the other writes join it.
	if len(group) >= batchThreshold || slices.ContainsFunc(group, func(a attempt) bool { return len(a.puts) > 1 }) {
		if last, err := wr.send(ctx, group); !isRefusal(err) {
			respond(group, last, err)
			return
		}
	}
	var each errgroup.Group
	each.SetLimit(maxParallelWrites)
	for _, a := range group {
		each.Go(func() error { wr.sendAlone(a); return nil })
	}
	_ = each.Wait() // each attempt has received its own outcome
}

func (wr *writer) sendAlone(a attempt) {
	alone := []attempt{a}
	last, err := wr.send(a.ctx, alone)
	respond(alone, last, err)
}

func (wr *writer) send(ctx context.Context, group []attempt) (uint64, error) {
	var msgs []*nats.Msg
	for _, a := range group {
		for i, p := range a.puts {
			msgs = append(msgs, swap(wr.bucket.subject(p.key), p.expected, a.stored[i]))
		}
	}
	return publish(ctx, wr.bucket.js, msgs)
}

// respond delivers the outcome to each attempt in a batch that ended at revision last.
func respond(group []attempt, last uint64, err error) {
	for i := len(group) - 1; i >= 0; i-- {
		last -= uint64(len(group[i].puts))
		group[i].done <- outcome{first: last + 1, err: err}
	}
}
