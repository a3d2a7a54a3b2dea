package ledger_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/topology"
)

func TestARelayThatFallsFarBehindLosesNothing(t *testing.T) {
	s := newSite(t)
	r := s.start()
	s.must(s.js.DeleteStream(t.Context(), topology.Outbox))
	bulk := counter{Body: record.Body{Inline: []byte(strconv.Quote(strings.Repeat("x", 1<<20)))}}
	s.must(r.Update(t.Context(), "a", func(tx *ledger.Tx[counter]) error { tx.Put("a", bulk); return nil }))
	const writes = ledger.TailBytes>>20 + 4
	for range writes {
		s.must(r.add("a", "b"))
	}
	s.must(r.Sync(t.Context())) // the index did not wait for the relay
	_, err := topology.EnsureOutbox(t.Context(), s.js, 1)
	s.must(err)
	r.expectEvents(map[string]int64{"a": writes, "b": writes})
}

func TestARecordThatIsWronglyPresumedAbsentIsReadAgain(t *testing.T) {
	for _, written := range []string{"new", "another"} {
		t.Run(written, func(t *testing.T) {
			s := newSite(t)
			r, rival := s.start(), s.start()
			var found []bool
			s.must(r.Update(t.Context(), "new", func(tx *ledger.Tx[counter]) error {
				tx.Creating("new")
				_, exists, err := tx.Get(t.Context(), "new")
				if found = append(found, exists); exists {
					return err
				}
				tx.Put(written, counter{N: 7})
				return rival.add("new")
			}))
			if r.expect("new", 1); !slices.Equal(found, []bool{false, true}) {
				t.Fatalf("the change found the record: %v", found)
			}
			r.expect("another", 0)
		})
	}
}

func TestASharedReadIsNeverOlderThanTheCall(t *testing.T) {
	s := newSite(t)
	r := s.start()
	s.must(r.add("c"))
	slow := &link{JetStream: s.connect()}
	reader := ledger.NewReader[counter](slow, "test")
	var later errgroup.Group
	slow.afterRead.Store(new(func() {
		s.must(r.add("c"))
		for range 8 {
			later.Go(func() error {
				if c, _, err := reader.Get(t.Context(), "c"); err != nil || c.N != 2 {
					return fmt.Errorf("a read after the second write got %d: %w", c.N, err)
				}
				return nil
			})
		}
		reader.AwaitCallers("c", 9)
	}))
	_, _, err := reader.Get(t.Context(), "c")
	s.must(err)
	s.must(later.Wait())
}

func TestAWriteThatLostIsNotTakenForTheOneThatWon(t *testing.T) {
	s := newSite(t)
	r, rival := s.start(ledger.Immutable), s.start()
	r.link.onNextWrite(func(send func() error) error {
		if err := cmp.Or(rival.add("c"), r.Sync(t.Context())); err != nil { // r reads this while its own is under way
			return err
		}
		return send()
	})
	s.must(r.Update(t.Context(), "c", func(tx *ledger.Tx[counter]) error {
		_, found, err := tx.Get(t.Context(), "c")
		if !found {
			tx.Put("c", counter{N: 7})
		}
		return err
	}))
	s.must(r.add("c"))
	s.must(r.Sync(t.Context()))
	r.mu.Lock()
	defer r.mu.Unlock()
	var counts []int64
	for _, e := range slices.Concat(r.applied...) {
		counts = append(counts, e.State.N)
	}
	if !slices.Equal(counts, []int64{1, 2}) || r.Unread() > 0 {
		t.Fatalf("the index got %v, and %d values are still kept", counts, r.Unread())
	}
}

func TestARehearsalReadsFromTheLeaderAndStoresNothing(t *testing.T) {
	s := newSite(t)
	r, rival := s.start(), s.start()
	s.must(r.add("a"))
	s.must(rival.add("a"))
	rehearse := func(put bool, answer error) (bool, error) {
		return r.Rehearse(func(tx *ledger.Tx[counter]) error {
			if c, _, err := tx.Get(t.Context(), "a"); err != nil || c.N != 2 {
				t.Errorf("the rehearsal read %d, with the error %v", c.N, err)
			}
			if put {
				tx.Put("a", counter{N: 7})
			}
			return answer
		})
	}
	refusal := errors.New("refused")
	if settled, err := rehearse(false, refusal); !settled || !errors.Is(err, refusal) {
		t.Errorf("a plain refusal gave %v and %v", settled, err)
	}
	if settled, _ := rehearse(true, refusal); settled {
		t.Error("a refusal that writes was settled")
	}
	if settled, _ := rehearse(false, ledger.ErrTorn); settled {
		t.Error("a torn read was settled")
	}
	r.expect("a", 2)
}
