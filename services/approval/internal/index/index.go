// Package index is the in-memory index of one replica of the approval service. It has a row for
// each request, run and decision, from which lists are served, and it counts the capacity that is in
// use. It also sets the scheduler's timers, and wakes the callers that wait for a resolution. For
// the queue's search, it keeps the title and the start of the content of each pending request.
//
// The index follows the bucket, so it may be out of date. The rules make every decision from the
// stored record.
package index

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/scheduler"
)

// Index is the approval service's index. It is safe for concurrent use.
type Index struct {
	scheduler *scheduler.Scheduler
	wake      func(id string)

	defaultIdleMS int64
	unreadAdded   chan struct{}
	erasureAdded  chan struct{}

	mu             sync.Mutex
	requests, runs rows.Table[row]
	waiting        []waiting // the pending requests, unordered, in a slice for fast scans
	waitingAt      map[ulid.ULID]int32
	unread         map[ulid.ULID]string // the Unread of each pending request whose content has yet to be added
	capacity       capacity
	gates          map[ulid.ULID]holder        // the holder of each pending request that a plan opened
	voidable       map[ulid.ULID]rows.Interned // the Voidable of each request that has any
	ruleSets       []string                    // sorted
	decisions      []decision                  // in the order of their revisions

	subjects   map[ulid.ULID]withSubjects // each request and run that has Subjects
	erasures   rows.Table[struct{}]
	legalHolds rows.Table[bool] // a row says whether its legal hold is in force
}

// New returns an empty index. It calls wake with each request that is resolved. defaultIdleMS is the idle
// timeout of a run that has none of its own, or 0.
func New(deadlines *scheduler.Scheduler, wake func(id string), defaultIdleMS int64) *Index {
	return &Index{
		scheduler: deadlines, wake: wake, defaultIdleMS: defaultIdleMS, waitingAt: map[ulid.ULID]int32{}, capacity: newCapacity(),
		gates: map[ulid.ULID]holder{}, voidable: map[ulid.ULID]rows.Interned{},
		unread: map[ulid.ULID]string{}, unreadAdded: make(chan struct{}, 1),
		subjects: map[ulid.ULID]withSubjects{}, erasureAdded: make(chan struct{}, 1),
	}
}

// Apply applies the records of one write to the index atomically.
func (x *Index) Apply(entries []ledger.Entry[Summary]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	earlier := len(x.decisions)
	for _, e := range entries {
		if r := &e.State.Request; r.State != "" {
			x.addDecisions(r, e.Milestones, e.Born > 0 || x.requests.Born(r.ID) > 0)
			x.applyRequest(r, e.Born)
		}
		if run := &e.State.Run; run.State != "" {
			x.applyRun(run, e.Born, e.Held)
		}
		if name := e.State.RuleSet; name != "" {
			x.addRuleSet(name)
		}
		x.applyForgetting(&e.State, e.Born)
	}
	slices.SortFunc(x.decisions[earlier:], func(a, b decision) int { return cmp.Compare(a.Revision, b.Revision) })
}

func (x *Index) applyRequest(r *requestSummary, born uint64) {
	if born > 0 {
		x.requests.AddTagged(r.ID, born, tagOf(r.Key))
	}
	class := unique.Make(classOf(string(r.State), r.Owner, r.Role, r.ActionOf, r.Teams))
	x.requests.Set(r.ID, row{run: r.RunID, class: class}, r.State.Resolved())
	x.applyWaiting(r)
	delete(x.voidable, r.ID)
	if r.Voidable != "" {
		x.voidable[r.ID] = rows.Intern(r.Voidable)
	}
	x.scheduler.Set(r.ID, r.RunID, r.Deadline)
	if r.State.Resolved() {
		x.wake(r.ID.String())
	}
}

func (x *Index) applyRun(run *runSummary, born uint64, held bool) {
	x.capacity.apply(run)
	delete(x.gates, run.ID)
	if run.Gate {
		x.gates[run.ID] = holderOf(run)
	}
	if run.Lone {
		return
	}
	var idleAt time.Time
	if !held {
		idleAt = run.Idle.Deadline(x.defaultIdleMS)
	}
	x.scheduler.Set(run.ID, run.ID, idleAt)
	if born > 0 {
		x.runs.Add(run.ID, born)
	}
	class := classOf(string(run.State), run.Owner, "", "", run.Teams)
	class.ended = run.Ended
	x.runs.Set(run.ID, row{run: run.ID, class: unique.Make(class)}, run.Ended)
}

func (x *Index) addRuleSet(name string) {
	if at, known := slices.BinarySearch(x.ruleSets, name); !known {
		x.ruleSets = slices.Insert(x.ruleSets, at, name)
	}
}

// RuleSetsAfter returns the names of the rule sets that sort after the given name, in order.
func (x *Index) RuleSetsAfter(name string) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(x.ruleSets), func(other string) bool { return other <= name })
}

// Check returns an error if an unresolved request belongs to a run that is missing or has ended.
// Such a request could never be resolved.
func (x *Index) Check() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, r := range x.requests.Live() {
		if _, taken := x.capacity.byRun[r.run]; r.run != id && !taken {
			return fmt.Errorf("record %s is invalid: its run %s is missing or has ended; restore the data from a backup", id, r.run)
		}
	}
	return nil
}
