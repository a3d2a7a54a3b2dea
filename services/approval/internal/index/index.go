// Package index is what one replica of the approval service keeps in memory: a
// row for each request and run, for lists, and the slots in use. It keeps the
// scheduler, and wakes whoever waits. It holds the titles of pending requests, for
// the queue, and no content.
//
// It follows the bucket, so it may be behind. It proposes, and the rules decide.
package index

import (
	"fmt"
	"sync"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/scheduler"
)

// Index is safe for concurrent use.
type Index struct {
	scheduler *scheduler.Scheduler
	wake      func(id string)

	mu             sync.Mutex
	requests, runs rows.Table[row]
	waiting        []waiting // in no order, and side by side for a quick scan
	waitingAt      map[ulid.ULID]int32
	slots          slots
}

// New returns an empty index. It calls wake with each request that is resolved.
func New(deadlines *scheduler.Scheduler, wake func(id string)) *Index {
	return &Index{scheduler: deadlines, wake: wake, waitingAt: map[ulid.ULID]int32{}, slots: newSlots()}
}

// Apply takes in the records of one write, all at once.
func (x *Index) Apply(entries []ledger.Entry[Summary]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		if r := &e.State.Request; r.State != "" {
			x.applyRequest(r, e.Born)
		}
		if run := &e.State.Run; run.State != "" {
			x.applyRun(run, e.Born)
		}
	}
}

func (x *Index) applyRequest(r *requestSummary, born uint64) {
	if born > 0 {
		x.requests.Add(r.ID, born)
	}
	x.requests.Set(r.ID, row{run: r.RunID, key: hashKey(r.Key), class: unique.Make(classOf(string(r.State), r.Owner, r.Role))}, r.State.Resolved())
	x.applyWaiting(r)
	if x.scheduler.Set(r.ID, r.RunID, r.Deadline); r.State.Resolved() {
		x.wake(r.ID.String())
	}
}

func (x *Index) applyRun(run *runSummary, born uint64) {
	x.slots.apply(run)
	if run.Lone {
		return
	}
	if born > 0 {
		x.runs.Add(run.ID, born)
	}
	x.runs.Set(run.ID, row{run: run.ID, class: unique.Make(classOf(string(run.State), run.Owner, ""))}, run.Ended)
}

// Check reports an unresolved request whose run is missing or has ended. Nothing
// could ever resolve it.
func (x *Index) Check() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, r := range x.requests.Live() {
		if _, taken := x.slots.byRun[r.run]; r.run != id && !taken {
			return fmt.Errorf("record %s is invalid: its run %s is missing or has ended; restore the data from a backup", id, r.run)
		}
	}
	return nil
}
