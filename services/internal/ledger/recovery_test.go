package ledger_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/topology"
)

func TestTheRelayCarriesOnWhereItStopped(t *testing.T) {
	s := newSite(t)
	// With no de-duplication window to speak of, the position alone prevents copies.
	outbox, err := topology.EnsureOutbox(t.Context(), s.js, 1)
	s.must(err)
	cfg := outbox.CachedInfo().Config
	cfg.Duplicates = 100 * time.Millisecond
	_, err = s.js.UpdateStream(t.Context(), cfg)
	s.must(err)

	for range 10 {
		r := s.start()
		for range 3 {
			s.must(r.add("a", "b"))
		}
		r.env.Stop() // wherever its relay has got to
	}
	s.start().expectEvents(map[string]int64{"a": 30, "b": 30})
}

func TestALostOutboxIsRebuiltWithTheSameEvents(t *testing.T) {
	s := newSite(t)
	r := s.start()
	s.must(r.add("a", "b"))
	s.must(r.add("a"))
	before := r.published()
	r.env.Stop()
	s.must(s.js.DeleteStream(t.Context(), topology.Outbox))

	r = s.start()
	if after := r.published(); len(before) != 3 || !reflect.DeepEqual(before, after) {
		t.Fatalf("before: %+v\nafter: %+v", before, after)
	}
	if history, err := r.Events(t.Context(), "b"); err != nil || !reflect.DeepEqual(history, before[1:2]) {
		t.Fatalf("the record's own events are %+v (%v), want %+v", history, err, before[1:2])
	}
}

func TestDamageRefusesToOpenAndSaysWhere(t *testing.T) {
	store := func(value string) func(*site) {
		return func(s *site) {
			_, err := s.js.Publish(s.Context(), "$KV.countersign_test.rec.broken", []byte(value))
			s.must(err)
		}
	}
	drop := func(stream string) func(*site) {
		return func(s *site) { s.must(s.js.DeleteStream(s.Context(), stream)) }
	}
	edit := func(change func(*jetstream.StreamConfig)) func(*site) {
		return func(s *site) {
			stream, err := s.js.Stream(s.Context(), bucketStream)
			s.must(err)
			cfg := stream.CachedInfo().Config
			change(&cfg)
			_, err = s.js.UpdateStream(s.Context(), cfg)
			s.must(err)
		}
	}
	for name, c := range map[string]struct {
		damage func(*site)
		want   string
	}{
		"not JSON":             {store(`private words`), "record broken of bucket countersign_test is invalid at revision 4: it is not JSON"},
		"a wrong type":         {store(`{"format":1,"state":{"n":"private words"}}`), `record broken of bucket countersign_test is invalid at revision 4: it has a wrong value at "/state/n"`},
		"invalid state":        {store(`{"format":1,"state":{"n":-1}}`), "record broken of bucket countersign_test is invalid at revision 4: it is negative"},
		"no format":            {store(`{"state":{}}`), "it names no format"},
		"a newer format":       {store(`{"format":3,"state":[]}`), "record broken of bucket countersign_test: it is in a newer format"},
		"the records are gone": {drop(bucketStream), "ends at revision 0, but events up to revision 3 were published"},
		"the bodies are gone":  {drop(bucketStream + "_bodies"), "bucket countersign_test_bodies is missing"},
		"a gap":                {edit(func(c *jetstream.StreamConfig) { c.MaxMsgs, c.Discard = 2, jetstream.DiscardOld }), "holds 2 of its 3 writes"},
		"an age limit":         {edit(func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour }), "set to drop old writes"},
		"a history limit":      {edit(func(c *jetstream.StreamConfig) { c.MaxMsgsPerSubject = 64 }), "set to keep a limited history"},
		"direct reads":         {edit(func(c *jetstream.StreamConfig) { c.AllowDirect = true }), "set to answer reads from any replica"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			r := s.start()
			s.must(r.add("c"))
			r.published()
			r.env.Stop()
			c.damage(s)
			if _, err := s.tryStart(); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "private words") {
				t.Fatalf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestDamageWhileRunningStopsTheService(t *testing.T) {
	s := newSite(t)
	r := s.start()
	_, err := s.js.Publish(t.Context(), "$KV.countersign_test.rec.broken", []byte(`{}`))
	s.must(err)
	if err := <-r.failed; !strings.Contains(err.Error(), "record broken") {
		t.Fatal(err)
	}
}

func TestTheBucketIsAKVBucketThatForgetsNothing(t *testing.T) {
	s := newSite(t)
	r := s.start()
	for range 70 { // more than the KV client's limit on history
		s.must(r.add("c"))
	}
	kv, err := s.js.KeyValue(t.Context(), "countersign_test")
	s.must(err)
	history, err := kv.History(t.Context(), "rec.c")
	s.must(err)
	stream, err := s.js.Stream(t.Context(), bucketStream)
	s.must(err)
	if len(history) != 70 || stream.Purge(t.Context()) == nil || stream.DeleteMsg(t.Context(), 2) == nil {
		t.Fatalf("%d of 70 revisions are kept, or the bucket can be purged", len(history))
	}
}
