package ledger

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/jetstreamext"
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
	ctx  context.Context // the caller's context; if it has ended, the write is not sent
	done chan outcome
	msgs []*nats.Msg // the puts in their stored form, which the writer sets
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
//
// On a cluster, a conflict proves nothing either. A leader that has not yet learned of its successor
// gets the same attempt, and may refuse it before the successor has stored it.
func (wr *writer) commit(ctx context.Context, w *write) (uint64, error) {
	for unanswered := false; ; {
		first, err := wr.try(ctx, w)
		switch {
		case err == nil:
			return first, nil
		case !isRefusal(err) || (wr.bucket.replicated && isConflict(err)):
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
			wr.sendGroup(ctx, a)
			ended = time.Now()
		case <-ctx.Done():
			return
		}
	}
}

// group is a list of attempts that are sent together.
type group struct {
	attempts []attempt
	msgs     []*nats.Msg // those of every attempt, in order
	bytes    int
}

// add adds an attempt to a group, unless its caller has given up.
func (wr *writer) add(g *group, a attempt) {
	if a.ctx.Err() != nil {
		return
	}
	size := 0
	for _, p := range a.puts {
		// Packing needs a large stack, which this goroutine has and a caller's would have to grow.
		stored := Write{p.key, p.data}.stored()
		a.msgs, size = append(a.msgs, swap(wr.bucket.subject(p.key), p.expected, stored)), size+len(stored)
	}
	a.storedBytes.Store(int64(size))
	g.attempts, g.msgs, g.bytes = append(g.attempts, a), append(g.msgs, a.msgs...), g.bytes+size
}

// gather adds the attempts that are queued to a group, until that is full.
func (wr *writer) gather(g *group) {
	for len(wr.queue) > 0 && len(g.msgs) < groupMessages && g.bytes < groupBytes {
		wr.add(g, <-wr.queue)
	}
}

// sendGroup sends first together with the attempts that are queued behind it, and delivers an outcome to each. One
// conflict makes JetStream refuse a whole batch, so the writes of a refused batch are sent again separately.
func (wr *writer) sendGroup(ctx context.Context, first attempt) {
	var g group
	wr.add(&g, first)
	wr.gather(&g)
	// A write with several puts needs a batch anyway, so the other writes join it.
	if len(g.attempts) >= batchThreshold || len(g.msgs) > len(g.attempts) {
		if last, err := wr.sendBatch(ctx, &g); !isRefusal(err) || len(g.attempts) == 1 {
			respond(g.attempts, last, err)
			return
		}
	}
	if len(g.attempts) == 1 {
		wr.sendAlone(g.attempts[0])
		return
	}
	var each errgroup.Group
	each.SetLimit(maxParallelWrites)
	for _, a := range g.attempts {
		each.Go(func() error { wr.sendAlone(a); return nil })
	}
	_ = each.Wait() // each attempt has received its own outcome
}

// sendBatch sends a group as one atomic batch. NATS takes most of a batch's syncs to prepare for it, when it gets the
// first message. The attempts that arrive meanwhile still join the group.
func (wr *writer) sendBatch(ctx context.Context, g *group) (last uint64, _ error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	batch, err := jetstreamext.NewBatchPublisher(wr.bucket.js, jetstreamext.BatchFlowControl{AckFirst: true, AckTimeout: attemptTimeout})
	if err == nil {
		err = batch.AddMsg(g.msgs[0])
	}
	if err != nil {
		return 0, err
	}
	wr.gather(g)
	for _, msg := range g.msgs[1 : len(g.msgs)-1] {
		if err := batch.AddMsg(msg); err != nil {
			return 0, err
		}
	}
	ack, err := batch.CommitMsg(ctx, g.msgs[len(g.msgs)-1])
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

func (wr *writer) sendAlone(a attempt) {
	last, err := publish(a.ctx, wr.bucket.js, a.msgs)
	respond([]attempt{a}, last, err)
}

// respond delivers the outcome to each attempt in a batch that ended at revision last.
func respond(group []attempt, last uint64, err error) {
	for i := len(group) - 1; i >= 0; i-- {
		last -= uint64(len(group[i].puts))
		group[i].done <- outcome{first: last + 1, err: err}
	}
}
