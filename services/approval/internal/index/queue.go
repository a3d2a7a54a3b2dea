package index

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/approval/internal/search"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/service"
)

// waiting has the fields by which the queue orders and filters a pending request.
type waiting struct {
	searchable
	openedMS, pendingMS int64
	audience            unique.Handle[audience]
}

// searchable is what a search needs of a pending request. The bytes of its text never change, so a copy can be
// read without the lock.
type searchable struct {
	Queued
	text   []byte // as from search.Text
	unread bool   // text lacks the content
}

// audience has the fields that many pending requests share, so it is interned.
type audience struct {
	about               rows.Interned
	owner, role, barred string
	teams               record.TeamSet
	missing             int // the number of approvals that are still needed
}

// Approvers describes the people that a pending request still needs.
type Approvers struct {
	Teams    []string
	Role     string
	Missing  int
	Excluded []string
}

func (a audience) approvers() Approvers {
	return Approvers{a.teams.List(), a.role, a.missing, append(strings.Fields(a.barred), a.owner)}
}

// place is a request's position in the queue's order. It also serves as a cursor.
type place struct {
	priority byte
	dueMS    int64
	revision uint64 // the revision that created the request
}

// placeOf returns the place of r, without its revision.
func placeOf(r *rules.Request) place {
	p := place{priority: cmp.Or(r.Priority, contracts.PriorityP2)[1], dueMS: math.MaxInt64}
	if due := cmp.Or(r.Deadline, r.DueAt); !due.IsZero() {
		p.dueMS = due.UnixMilli()
	}
	return p
}

func (p place) compare(q place) int {
	switch {
	case p.priority != q.priority:
		return cmp.Compare(p.priority, q.priority)
	case p.dueMS != q.dueMS:
		return cmp.Compare(p.dueMS, q.dueMS)
	default:
		return cmp.Compare(p.revision, q.revision)
	}
}

const cursorForm = "%d.%d.%d"

func (x *Index) applyWaiting(r *requestSummary) {
	if at, was := x.waitingAt[r.ID]; was {
		last := len(x.waiting) - 1
		x.waiting[at], x.waitingAt[x.waiting[last].id] = x.waiting[last], at
		x.waiting = slices.Delete(x.waiting, last, last+1)
		delete(x.waitingAt, r.ID)
		delete(x.unread, r.ID)
	}
	if r.State != contracts.StatePending {
		return
	}
	x.waitingAt[r.ID], x.waiting = int32(len(x.waiting)), append(x.waiting, waiting{
		searchable: searchable{Queued{r.ID, place{r.Priority, r.DueMS, x.requests.Born(r.ID)}}, r.Text, r.Unread != ""},
		openedMS:   r.OpenedMS, pendingMS: r.PendingMS,
		audience: unique.Make(audience{rows.Intern(r.About), r.Owner, r.Role, r.Barred, r.Teams, r.Missing}),
	})
	if r.Unread != "" {
		x.unread[r.ID] = r.Unread
		service.Notify(x.unreadAdded)
	}
}

// Waiting returns the number of pending requests, and when the oldest was opened.
func (x *Index) Waiting() (count int, oldest time.Time) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, w := range x.waiting {
		if oldest.IsZero() || w.openedMS < oldest.UnixMilli() {
			oldest = time.UnixMilli(w.openedMS)
		}
	}
	return len(x.waiting), oldest
}

func (a audience) has(p contracts.Principal) bool {
	_, held := p.ForTeams(a.teams.List()).Holds(a.role)
	return held && !p.CountsAs(a.owner) && !slices.ContainsFunc(strings.Fields(a.barred), p.CountsAs)
}

// memoize returns a function that calls f once for each interned value, so that a scan is quick if many rows share one.
func memoize[K comparable, V any](f func(K) V) func(unique.Handle[K]) V {
	known := map[unique.Handle[K]]V{}
	var lastKey unique.Handle[K]
	var last V
	return func(key unique.Handle[K]) V {
		if key == lastKey {
			return last
		}
		value, found := known[key]
		if !found {
			value = f(key.Value())
			known[key] = value
		}
		lastKey, last = key, value
		return value
	}
}

// Queued is one request in the queue.
type Queued struct {
	id ulid.ULID
	place
}

// ID returns the request's id.
func (q Queued) ID() string { return q.id.String() }

// Cursor returns the cursor of a page that starts after this request.
func (q Queued) Cursor() string { return fmt.Sprintf(cursorForm, q.priority, q.dueMS, q.revision) }

// QueueFilter selects a page of the queue. Limit must be set.
// Whatever the fields say, it selects no request that teams hide from By.
type QueueFilter struct {
	contracts.QueueInput
	By     contracts.Principal
	Stuck  func(Approvers) bool // selects the requests that need attention, if Attention is set
	Anchor *rules.Request       // the request that Around names, or nil
}

// Queue returns the requests of a page, followed by one more if there is a next page. The second result has
// every field but the page and the title of the newest request.
func (x *Index) Queue(f QueueFilter) (page []Queued, q contracts.Queue, _ error) {
	start, err := x.startOf(f)
	if err != nil {
		return nil, q, err
	}
	near := neighbours{start: start, before: nearest{limit: 2*f.Limit + 1, direction: -1}, after: nearest{limit: f.Limit + 1, direction: 1}}
	if strings.TrimSpace(f.Search) == "" {
		q = x.scan(f, func(w *waiting) { near.add(&w.Queued) })
	} else {
		// A search is slow enough to delay writes, so it works on a copy.
		var candidates []searchable
		q = x.scan(f, func(w *waiting) {
			if candidates == nil {
				candidates = make([]searchable, 0, len(x.waiting))
			}
			candidates = append(candidates, w.searchable)
		})
		for i, found := range searchAll(candidates, f.Search) {
			if found {
				near.add(&candidates[i].Queued)
			} else if candidates[i].unread {
				q.Unsearched++
			}
		}
	}
	q.Matching = near.before.count + near.after.count
	page = near.page(f, &q)
	return page, q, nil
}

// scan calls each, with the lock held, for the pending requests that pass all of f but its search. Its result has the
// number of pending requests that the caller may see, and the newest of them.
func (x *Index) scan(f QueueFilter, each func(*waiting)) (q contracts.Queue) {
	type visibility struct{ seen, wanted bool }
	about := rows.Intern(f.About)
	visibilityOf := memoize(func(a audience) (v visibility) {
		v.seen = a.teams.SeenBy(&f.By, a.owner)
		v.wanted = v.seen && rows.Matches(a.about, about) && (!f.Mine || a.has(f.By)) && (!f.Attention || f.Stuck(a.approvers()))
		return v
	})
	x.mu.Lock()
	defer x.mu.Unlock()
	var newest *waiting
	for i := range x.waiting {
		w := &x.waiting[i]
		v := visibilityOf(w.audience)
		if !v.seen {
			continue
		}
		q.Pending++
		if newest == nil || w.pendingMS > newest.pendingMS || w.pendingMS == newest.pendingMS && w.revision > newest.revision {
			newest = w
		}
		if v.wanted {
			each(w)
		}
	}
	if newest != nil {
		q.Newest = &contracts.Arrival{ID: newest.ID(), At: time.UnixMilli(newest.pendingMS).UTC()}
	}
	return q
}

// searchAll reports for each request whether a search finds it. It divides a long queue between a few goroutines.
func searchAll(all []searchable, typed string) []bool {
	const goroutines, minShare = 4, 4096
	query := search.Parse(typed)
	named, notID := ulid.ParseStrict(strings.TrimSpace(typed))
	found := make([]bool, len(all))
	var searchers sync.WaitGroup
	share := max(len(all)/goroutines+1, minShare)
	for from := 0; from < len(all); from += share {
		searchers.Go(func() {
			for i := from; i < min(from+share, len(all)); i++ {
				if (i-from)%warmBatch == 0 {
					warm(all[i:min(i+warmBatch, len(all))])
				}
				found[i] = query.Matches(all[i].text) || notID == nil && all[i].id == named
			}
		})
	}
	searchers.Wait()
	return found
}

// warmBatch is the number of texts that are brought into the processor's cache together.
const warmBatch = 32

// warm reads a byte of each cache line of some texts. The texts lie far apart, so a search would spend most of its
// time waiting for one after another, whereas the processor can overlap these reads.
func warm(batch []searchable) {
	const cacheLine, lines = 64, 18
	var read byte
	for line := range lines {
		for i := range batch {
			if text := batch[i].text; line*cacheLine < len(text) {
				read |= text[line*cacheLine]
			}
		}
	}
	runtime.KeepAlive(read)
}

// startOf returns the first place that follows the filter's cursor, or the place of its anchor.
func (x *Index) startOf(f QueueFilter) (start place, _ error) {
	if f.Anchor != nil {
		x.mu.Lock()
		defer x.mu.Unlock()
		start = placeOf(f.Anchor)
		start.revision = x.requests.Created(ulid.MustParse(f.Anchor.ID))
		return start, nil
	}
	if _, err := fmt.Sscanf(f.Cursor, cursorForm, &start.priority, &start.dueMS, &start.revision); err != nil && f.Cursor != "" {
		return start, contracts.Invalid.Errorf("cursor: pass the previous page's next field, unchanged").WithField("cursor")
	}
	start.revision++
	return start, nil
}
