package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/internal/ledger"
)

// summarized is a replica that counts the revisions which it had to read.
type summarized struct {
	*replica
	read *atomic.Int64
}

func (s *site) trySummarized(dir datadir.Dir, version int) (r summarized, err error) {
	r = summarized{s.newReplica(dir), new(atomic.Int64)}
	of := func(c counter) counter { r.read.Add(1); return c }
	r.Ledger, err = ledger.OpenSummarized(s.Context(), r.env, ledger.Summarizer[counter, counter]{Of: of, Version: version}, r.apply)
	return r, err
}

func (s *site) summarized(dir datadir.Dir, version int) summarized {
	s.Helper()
	r, err := s.trySummarized(dir, version)
	s.must(err)
	return r
}

// The counters that fill writes, three times each, take up two windows and a part of a third.
const (
	counters = 2800
	together = 100
)

func (r *replica) fill(prefix string) {
	for range 3 {
		for from := 0; from < counters; from += together {
			ids := make([]string, together)
			for i := range ids {
				ids[i] = prefix + strconv.Itoa(from+i)
			}
			r.site.must(r.Update(r.site.Context(), ids[0], func(tx *ledger.Tx[counter]) error {
				for _, id := range ids {
					tx.Creating(id)
					c, _, err := tx.Get(r.site.Context(), id)
					if err != nil {
						return err
					}
					tx.Put(id, counter{N: c.N + 1})
				}
				return nil
			}))
		}
	}
	r.site.must(r.Sync(r.site.Context()))
}

// outcome is each record's birth, in order, with its end.
func (r *replica) outcome() (records []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ends := map[string]ledger.Entry[counter]{}
	for _, e := range slices.Concat(r.applied...) {
		ends[e.ID] = e
	}
	for _, e := range slices.Concat(r.applied...) {
		if end := ends[e.ID]; e.Born > 0 {
			records = append(records, fmt.Sprint(e.ID, e.Born, end.Revision, end.State.N, end.Held))
		}
	}
	return records
}

// filled returns a folder with the summaries of a filled bucket, and their files in order.
func (s *site) filled() (dir datadir.Dir, files []string) {
	dir = datadir.Dir(s.TempDir())
	r := s.summarized(dir, 1)
	r.fill("")
	r.env.Stop()
	files, err := filepath.Glob(filepath.Join(string(dir.Summaries("test")), "*"))
	if s.must(err); len(files) != 3*counters/ledger.WindowSize {
		s.Fatalf("the files are %v", files)
	}
	return dir, files
}

func TestAStartEndsTheSameWhateverBecameOfTheSummaries(t *testing.T) {
	s := newSite(t)
	dir, files := s.filled()
	want := s.start().outcome()
	const all, unsummarized = 2 * counters, 3*counters - 2*ledger.WindowSize
	start := func(what string, version int, atLeast, atMost int64) {
		t.Helper()
		r := s.summarized(dir, version)
		defer r.env.Stop()
		if read := r.read.Load(); !slices.Equal(r.outcome(), want) || len(want) != counters || read < atLeast || read > atMost {
			t.Fatalf("%s: it read %d revisions, want %d to %d; or its %d records differ from a full replay's", what, read, atLeast, atMost, len(r.outcome()))
		}
	}
	edit := func(file string, change func([]byte) []byte) {
		data, err := os.ReadFile(file)
		s.must(err)
		s.must(os.WriteFile(file, change(data), 0o600))
	}
	for _, c := range []struct {
		what    string
		damage  func()
		version int
		atLeast int64
	}{
		{"a flipped bit", func() { edit(files[1], func(b []byte) []byte { b[len(b)-2] ^= 1; return b }) }, 1, counters},
		{"an empty file", func() { edit(files[0], func([]byte) []byte { return nil }) }, 1, all},
		{"a file in another's place", func() { s.must(os.Rename(files[1], files[0])) }, 1, all},
		{"no folder", func() { s.must(dir.Summaries("test").Discard()) }, 1, all},
		{"another version", func() {}, 2, all},
	} {
		start("before "+c.what, 1, 1, unsummarized)
		c.damage()
		start(c.what, c.version, c.atLeast, all+unsummarized) // a replay passes over what its window replaces
	}
	start("made again", 2, 1, unsummarized)
}

func TestTheSummariesOfAnotherStoreAreNotUsed(t *testing.T) {
	s := newSite(t)
	dir, _ := s.filled()
	s.must(os.RemoveAll(dir.Marks()))
	other := startSite(t)
	r := other.start()
	r.fill("other")
	if got := other.summarized(dir, 1).outcome(); !slices.Equal(got, r.outcome()) {
		t.Fatalf("the index has %d records, from %q on", len(got), got[0])
	}
}

func TestAHoldOutlastsAStartFromSummaries(t *testing.T) {
	s := newSite(t)
	r := s.start()
	w, err := ledger.NewRevision("held", counter{N: 1}, true, time.Now())
	s.must(err)
	_, err = s.js.Publish(t.Context(), "$KV.countersign_test."+w.Key, w.Data)
	s.must(err)
	r.env.Stop()
	dir, _ := s.filled()
	if held := s.summarized(dir, 1).Held(); !slices.Equal(held, []string{"held"}) {
		t.Fatalf("%v are on hold", held)
	}
}

func TestAFolderThatCannotKeepSummariesCostsOnlyTime(t *testing.T) {
	s := newSite(t)
	dir := datadir.Dir(t.TempDir())
	s.must(os.WriteFile(filepath.Dir(string(dir.Summaries("test"))), nil, 0o600))
	r := s.summarized(dir, 1)
	r.fill("")
	if got := s.summarized(dir, 1).outcome(); len(got) != counters || !slices.Equal(got, r.outcome()) {
		t.Fatalf("the index has %d records", len(got))
	}
}

func TestARecordThatReadsAsItWasBeforeIsRefused(t *testing.T) {
	s := newSite(t)
	dir, _ := s.filled()
	stream, err := s.js.Stream(t.Context(), bucketStream)
	s.must(err)
	older, err := stream.GetMsg(t.Context(), 2+counters) // the second of the three writes to counter 0
	s.must(err)
	r := s.summarized(dir, 1)
	for _, answer := range []*jetstream.RawStreamMsg{older, {}} {
		r.link.answer.Store(new(func() *jetstream.RawStreamMsg { return answer }))
		if _, _, err := r.Current(t.Context(), "0"); err == nil || !strings.Contains(err.Error(), "record 0 of bucket countersign_test reads as it was before") {
			t.Fatal(err)
		}
	}
	r.link.answer.Store(new(func() *jetstream.RawStreamMsg { r.link.answer.Store(nil); return older })) // a deposed leader, once
	r.expect("0", 3)
}

// picky is the counter of a later release, which has one more check.
type picky struct {
	N int64 `json:"n"`
}

func (p picky) Validate() error {
	if p.N == 7 {
		return errors.New("it is seven")
	}
	return nil
}

func TestAnInvalidRecordUnderItsSummaryStopsTheServiceAndItsNextStart(t *testing.T) {
	s := newSite(t)
	r := s.start()
	s.must(r.Update(t.Context(), "odd", func(tx *ledger.Tx[counter]) error { tx.Put("odd", counter{N: 7}); return nil }))
	r.published() // so that the relay has nothing to read
	dir, _ := s.filled()
	start := func() (*replica, error) {
		r := s.newReplica(dir)
		by := ledger.Summarizer[picky, counter]{Of: func(p picky) counter { return counter{N: p.N} }, Version: 1}
		_, err := ledger.OpenSummarized(t.Context(), r.env, by, r.apply)
		return r, err
	}
	later, err := start()
	s.must(err)
	stopped := <-later.failed
	later.env.Stop()
	_, refused := start()
	for _, err := range []error{stopped, refused} {
		if !strings.Contains(fmt.Sprint(err), "record odd of bucket countersign_test is invalid at revision 2: it is seven") {
			t.Fatal(err)
		}
	}
}
