package index

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
)

// filled returns an index of n pending requests in a random order. Every third has the word "third".
func filled(n int) (x *Index, matching []Queued) {
	x = New(nil, nil, 0)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range uint64(n) {
		r := requestSummary{ID: ulid.Make(), State: contracts.StatePending, Priority: '0' + byte(random.IntN(4)), DueMS: random.Int64N(50)}
		if i%3 == 0 {
			r.Text = []byte("third")
			matching = append(matching, Queued{r.ID, place{r.Priority, r.DueMS, i + 1}})
		}
		x.requests.Add(r.ID, i+1)
		x.applyWaiting(&r)
	}
	slices.SortFunc(matching, func(a, b Queued) int { return a.compare(b.place) })
	return x, matching
}

func TestThePagesOfASearchAreThoseOfTheSortedQueue(t *testing.T) {
	x, matching := filled(9000)
	f := QueueFilter{QueueInput: contracts.QueueInput{Search: "third", Limit: 70}}
	previous := ""
	for offset := 0; offset < len(matching); offset += f.Limit {
		page, q, err := x.Queue(f)
		want := matching[offset:min(offset+f.Limit+1, len(matching))]
		if err != nil || !slices.Equal(page, want) || q.Offset != offset || q.Previous != previous || q.Matching != len(matching) {
			t.Fatalf("at %d: got %+v, %v", offset, q, err)
		}
		previous, f.Cursor = f.Cursor, page[min(f.Limit, len(page))-1].Cursor()
	}
}

func TestASearchCountsUnreadContentsAndIgnoresOneThatWasReplaced(t *testing.T) {
	x, _ := filled(0)
	r := requestSummary{ID: ulid.Make(), State: contracts.StatePending, Priority: '2', Unread: "old"}
	expect := func(typed string, matching, unsearched int) {
		t.Helper()
		_, q, _ := x.Queue(QueueFilter{QueueInput: contracts.QueueInput{Search: typed, Limit: 1}})
		if q.Matching != matching || q.Unsearched != unsearched {
			t.Errorf("%s: got %+v", typed, q)
		}
	}
	x.applyWaiting(&r)
	old := x.Unread()[0]
	r.Unread = "new"
	x.applyWaiting(&r)
	x.AddContent(old, []byte(`"before"`))
	expect("before", 0, 1)
	x.AddContent(x.Unread()[0], []byte(`"after"`))
	expect("before", 0, 0)
	expect("after", 1, 0)
}

func TestAnOverviewSaysWhereItWasCut(t *testing.T) {
	x, _ := filled(0)
	for i := range uint64(3) {
		r := requestSummary{ID: ulid.Make(), State: contracts.StateExpired}
		x.addDecisions(&r, []ledger.Milestone{{Revision: i + 1, AtMS: int64(i+1) * 1000}}, true)
	}
	if o := x.Overview(contracts.Principal{}, contracts.OverviewInput{}, time.Time{}, 2); o.Expired != 2 || o.CutAt.Unix() != 2 {
		t.Errorf("with room for two: %+v", o)
	}
	if o := x.Overview(contracts.Principal{}, contracts.OverviewInput{}, time.Time{}, 3); o.Expired != 3 || !o.CutAt.IsZero() {
		t.Errorf("with room for all: %+v", o)
	}
}
