package ledger_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

func TestRacingReplicasLoseNoChangeAndDoubleNoEvent(t *testing.T) {
	s := newSite(t)
	replicas := []*replica{s.start(), s.start()}
	const counters, rounds = 24, 5
	want := map[string]int64{}
	var all errgroup.Group
	for i := range counters {
		id := fmt.Sprint("c", i)
		want[id] = 2 * rounds
		for _, r := range replicas {
			all.Go(func() (err error) {
				for range rounds {
					err = errors.Join(err, r.add(id))
				}
				return err
			})
		}
	}
	s.must(all.Wait())
	for id, n := range want {
		replicas[0].expect(id, n)
	}
	replicas[1].expectEvents(want)
}

func TestWaitingWritesShareABatchAndAConflictFailsOneAlone(t *testing.T) {
	s := newSite(t)
	r := s.start()
	const others = 20
	for _, conflict := range []bool{false, true} {
		// One write is held on its way, while the others gather behind it.
		held, release := make(chan struct{}), make(chan struct{})
		r.link.onNextWrite(func(send func() error) error {
			close(held)
			<-release
			return errors.Join(send(), nats.ErrTimeout)
		})
		var all errgroup.Group
		all.Go(func() error { return r.add("held") })
		<-held
		staged := make(chan struct{}, 2*others)
		for i := range others {
			id := fmt.Sprint("c", i)
			all.Go(func() error {
				return r.Update(t.Context(), id, func(tx *ledger.Tx[counter]) error {
					c, _, err := tx.Get(t.Context(), id)
					tx.Put(id, counter{N: c.N + 1})
					staged <- struct{}{}
					return err
				})
			})
		}
		for range others {
			<-staged
		}
		if conflict {
			s.must(s.start().add("c7"))
		}
		close(release)
		s.must(all.Wait())
	}
	r.expect("c6", 2)
	r.expect("c7", 3)
	s.must(r.Sync(t.Context()))
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.applied, func(entries []ledger.Entry[counter]) bool { return len(entries) > 1 }) {
		t.Fatal("no two writes shared a batch")
	}
}

func TestAWriteWithoutAnAnswerIsAppliedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(rival *replica, send func() error) error
		want  int64
	}{
		"the write is lost":  {func(*replica, func() error) error { return nil }, 2},
		"the answer is lost": {func(_ *replica, send func() error) error { return send() }, 2},
		"the answer is lost, and a rival writes next": {func(rival *replica, send func() error) error {
			return errors.Join(send(), rival.add("c"))
		}, 3},
		"the write is lost, and a rival takes its place": {func(rival *replica, _ func() error) error { return rival.add("c") }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			r, rival := s.start(), s.start()
			s.must(r.add("c"))
			r.link.onNextWrite(func(send func() error) error {
				if err := c.fault(rival, send); err != nil {
					t.Error(err)
				}
				return nats.ErrTimeout
			})
			s.must(r.add("c"))
			r.expect("c", c.want)
			r.expectEvents(map[string]int64{"c": c.want})
		})
	}
}

func TestAWriteThatLandsJustBeforeItsRepeatIsAppliedOnce(t *testing.T) {
	s := newSite(t)
	r := s.start()
	r.link.onNextWrite(func(late func() error) error {
		r.link.onNextWrite(func(repeat func() error) error {
			if err := late(); err != nil {
				t.Error(err)
			}
			return repeat() // a conflict, with its own first attempt
		})
		return nats.ErrTimeout
	})
	s.must(r.add("c"))
	r.expect("c", 1)
}

func TestAWriteThatAFormerLeaderRefusesIsAppliedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(r, rival *replica, send func() error) error
		want      int64
	}{
		"its successor has stored it": {func(_, _ *replica, send func() error) error { return send() }, 2},
		"its successor stores it later": {func(r, _ *replica, late func() error) error {
			r.link.onNextWrite(func(repeat func() error) error { return errors.Join(late(), repeat()) })
			return nil
		}, 2},
		"the conflict is real": {func(_, rival *replica, _ func() error) error { return rival.add("c") }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			r, rival := s.start(), s.start()
			r.AssumeReplicas()
			s.must(r.add("c"))
			r.link.onNextWrite(func(send func() error) error {
				if err := c.meanwhile(r, rival, send); err != nil {
					t.Error(err)
				}
				return &jetstream.APIError{Code: 400, ErrorCode: jetstream.JSErrCodeStreamWrongLastSequence}
			})
			s.must(r.add("c"))
			r.expect("c", c.want)
			r.expectEvents(map[string]int64{"c": c.want})
		})
	}
}

func TestARefusalIsNotBasedOnTheCache(t *testing.T) {
	s := newSite(t)
	r, rival := s.start(), s.start()
	s.must(r.add("c"))
	var saw []int64
	err := r.Update(t.Context(), "c", func(tx *ledger.Tx[counter]) error {
		c, _, err := tx.Get(t.Context(), "c")
		if saw = append(saw, c.N); len(saw) == 1 {
			return errors.Join(err, rival.add("c"), contracts.Stale)
		}
		return err
	})
	if err != nil || !slices.Equal(saw, []int64{1, 2}) {
		t.Fatalf("saw %v and got %v; want the refusal on 1 to be checked again on 2", saw, err)
	}
}

func TestAReadThatIsOvertakenDoesNotLeaveTheCacheBehind(t *testing.T) {
	s := newSite(t)
	rival, r := s.start(), s.start()
	s.must(rival.add("c"))
	r.link.afterRead.Store(new(func() {
		s.must(rival.add("c"))
		s.must(r.Sync(t.Context()))
	}))
	s.must(r.Sync(t.Context()))
	r.EmptyCache()
	_, _, err := r.Peek(t.Context(), "c")
	s.must(err)
	c, _, err := r.Peek(t.Context(), "c")
	if err != nil || c.N != 2 {
		t.Fatalf("got %d, %v after a Sync; want 2", c.N, err)
	}
}

func TestTheRecordsOfAChangeLandAndAreFollowedTogether(t *testing.T) {
	s := newSite(t)
	r, rival := s.start(), s.start()
	var all errgroup.Group
	for range 20 {
		all.Go(func() error { return r.add("a", "b", "c") })
		all.Go(func() error { return rival.add("c", "b", "a") })
	}
	s.must(all.Wait())
	late := s.start()
	late.mu.Lock()
	defer late.mu.Unlock()
	index := map[string]int64{}
	for _, entries := range late.applied {
		for _, e := range entries {
			index[e.ID] = e.State.N
		}
		if index["a"] != index["b"] || index["b"] != index["c"] {
			t.Fatalf("the index saw half of a change: %v", index)
		}
	}
	if index["a"] != 40 {
		t.Fatalf("the index ends at %v, want 40 each", index)
	}
}

func TestInvalidStateIsNeverStored(t *testing.T) {
	r := newSite(t).start()
	err := r.Update(t.Context(), "c", func(tx *ledger.Tx[counter]) error {
		tx.Put("c", counter{N: -1})
		return nil
	})
	if err == nil {
		t.Fatal("the write was accepted")
	}
	r.expect("c", 0)
}

func TestALargeBodyIsStoredOnceAndCheckedOnReading(t *testing.T) {
	s := newSite(t)
	r, ctx := s.start(), t.Context()
	content := []byte(`"` + strings.Repeat("<é>", 2000) + `"`)
	for _, id := range []string{"a", "b"} {
		s.must(r.Update(ctx, id, func(tx *ledger.Tx[counter]) error {
			body := record.NewBody(content)
			tx.Put(id, counter{Body: body})
			tx.Attach(body)
			return nil
		}))
	}
	bodies, err := s.js.Stream(ctx, bucketStream+"_bodies")
	s.must(err)
	c, _, err := s.start().Peek(ctx, "b")
	s.must(err)
	if got, err := r.Load(ctx, c.Body); err != nil || !bytes.Equal(got, content) || bodies.CachedInfo().State.Msgs != 1 {
		t.Fatalf("loaded %d bytes (%v) from %d stored bodies", len(got), err, bodies.CachedInfo().State.Msgs)
	}

	_, err = s.js.Publish(ctx, "$KV.countersign_test_bodies."+c.Body.SHA256, []byte(`"other"`))
	s.must(err)
	if got, err := r.Load(ctx, c.Body); err == nil {
		t.Fatalf("an altered body was returned: %s", got)
	}
}

func TestAKeyNamesOneRecordOnEveryReplica(t *testing.T) {
	s := newSite(t)
	a, b := s.start(), s.start()
	id := a.ID("agent", "open", "k")
	if b.ID("agent", "open", "k") != id {
		t.Fatal("replicas disagree")
	}
	for _, other := range []string{a.ID("other", "open", "k"), a.ID("agent", "start_run", "k"), a.ID("agent", "open", "K")} {
		if other == id {
			t.Fatal("two keys name one record")
		}
	}
	t.Run("and another on another system", func(t *testing.T) {
		if newSite(t).start().ID("agent", "open", "k") == id {
			t.Fatal("an id can be worked out without the bucket's secret")
		}
	})
}

func TestWorkComesAgainUntilItIsHandled(t *testing.T) {
	s := newSite(t)
	r, ctx := s.start(), t.Context()
	s.must(r.Update(ctx, "c", func(tx *ledger.Tx[counter]) error {
		tx.Put("c", counter{})
		tx.Emit("c", record.Effect{Work: &record.Work{To: "test", Type: "job", Body: []byte(`{"n":7}`)}})
		return nil
	}))
	deliveries := make(chan int64, 2)
	failures := make(chan error, 1)
	failures <- errors.New("the first try fails")
	close(failures)
	s.must(ledger.Receive(ctx, r.env, ledger.ConsumerConfig{Type: "job", Timeout: time.Minute, MaxInFlight: 1}, func(_ context.Context, c counter) error {
		deliveries <- c.N
		return <-failures
	}))
	if first, second := <-deliveries, <-deliveries; first != 7 || second != 7 {
		t.Fatalf("got %d and %d", first, second)
	}
}

func TestABodyIsParsedOnceForEachKindUnlessParsingFails(t *testing.T) {
	r, runs := newSite(t).start(), 0
	parse := func(kind, body string) (int, error) {
		return ledger.Parse(t.Context(), r.Ledger, kind, record.NewBody([]byte(body)), func(raw []byte) (int, error) {
			runs++
			return strconv.Atoi(string(raw))
		})
	}
	for i, step := range []struct {
		kind, body string
		want, runs int
	}{{"a", "1", 1, 1}, {"a", "1", 1, 1}, {"b", "1", 1, 2}, {"a", "2", 2, 3}, {"a", "1", 1, 3}, {"a", "x", 0, 4}, {"a", "x", 0, 5}} {
		got, err := parse(step.kind, step.body)
		if got != step.want || runs != step.runs || (err != nil) != (step.body == "x") {
			t.Fatalf("step %d: got %d (%v) after %d runs, want %d after %d", i, got, err, runs, step.want, step.runs)
		}
	}
}

func TestConcurrentCallersShareOneParse(t *testing.T) {
	const callers = 32
	r := newSite(t).start()
	var runs atomic.Int64
	var calling sync.WaitGroup
	var all errgroup.Group
	calling.Add(callers)
	for range callers {
		all.Go(func() error {
			calling.Done()
			_, err := ledger.Parse(t.Context(), r.Ledger, "a", record.NewBody([]byte("1")), func(raw []byte) (int, error) {
				runs.Add(1)
				calling.Wait()
				return strconv.Atoi(string(raw))
			})
			return err
		})
	}
	if err := all.Wait(); err != nil || runs.Load() != 1 {
		t.Fatalf("the body was parsed %d times (%v), want once", runs.Load(), err)
	}
}
