// Package index is what one replica of the replanner keeps in memory: rows for
// lists, the count of each principal's active lineages, and the newest reports.
//
// It follows the bucket, so it may be behind. It proposes, and the rules decide.
package index

import (
	"sync"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// maxActive bounds one principal's active lineages.
const maxActive = 10_000

// Index is safe for concurrent use.
type Index struct {
	wake func(id string)

	mu       sync.Mutex
	lineages rows.Table[row]
	budgets  rows.Table[struct{}]
	active   map[string]map[string]bool // by owner and id: true once stored; until then it is a reservation
	reports  map[workload]*reports
}

// row is what a list filters on.
type row struct {
	state, budget rows.Interned
	unreconciled  bool
}

// New returns an empty index. It calls wake with each lineage that changes.
func New(wake func(id string)) *Index {
	return &Index{wake: wake, active: map[string]map[string]bool{}, reports: map[workload]*reports{}}
}

// Apply takes in the records of one write, all at once.
func (x *Index) Apply(entries []ledger.Entry[rules.Record]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		switch rec := e.State; {
		case rec.Lineage != nil && !e.Restated:
			x.applyLineage(rec.Lineage, e.Revision)
		case rec.Budget != nil:
			x.budgets.Add(ulid.MustParse(rec.ID()), e.Revision)
		}
	}
}

func (x *Index) applyLineage(l *rules.Lineage, revision uint64) {
	id, active := ulid.MustParse(l.ID), l.State == contracts.LineageActive // the ledger has validated it
	if l.Revision == 1 {
		x.lineages.Add(id, revision)
	}
	x.lineages.Set(id, row{rows.Intern(l.State), rows.Intern(l.Budget), l.Unreconciled()}, !active && !l.Unreconciled())
	if delete(x.activeOf(l.Owner), l.ID); active {
		x.activeOf(l.Owner)[l.ID] = true
	}
	if step := l.JustReported(); step != nil {
		x.applyReport(step)
	}
	x.wake(l.ID)
}

func (x *Index) activeOf(owner string) map[string]bool {
	if x.active[owner] == nil {
		x.active[owner] = map[string]bool{}
	}
	return x.active[owner]
}

// Lineages returns the newest lineages that match in.
func (x *Index) Lineages(in contracts.ListLineagesInput, w rows.Window) []rows.Match {
	state, budget := rows.Intern(in.State), rows.Intern(in.Budget)
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.lineages.Find(w, func(r *row) bool {
		return rows.Matches(r.state, state) && rows.Matches(r.budget, budget) && (r.unreconciled || !in.Unreconciled)
	})
}

// Budgets returns the newest budgets.
func (x *Index) Budgets(w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.budgets.Find(w, func(*struct{}) bool { return true })
}

// Reserve counts a lineage that is about to be stored among its owner's, or refuses.
// If it is not stored, the caller must call undo.
func (x *Index) Reserve(owner, id string) (undo func(), _ error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	active := x.activeOf(owner)
	if _, ok := active[id]; !ok {
		if len(active) >= maxActive {
			return nil, contracts.CapacityExceeded.Errorf("%s has %d active lineages, which is the most; complete or cancel some", owner, maxActive)
		}
		active[id] = false
	}
	return func() {
		x.mu.Lock()
		defer x.mu.Unlock()
		if !active[id] {
			delete(active, id)
		}
	}, nil
}
