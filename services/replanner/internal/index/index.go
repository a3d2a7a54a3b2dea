// Package index is the in-memory index of one replica of the replanner service. It has the rows for
// lists, the active lineages of each principal, the newest usage reports, and the book of each budget.
//
// The index follows the bucket, so it may be out of date. The rules make every decision from the
// stored record, or from a book whose page number is that of the stored record.
package index

import (
	"sync"
	"unique"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// maxActive limits the active lineages of one principal.
const maxActive = 10_000

// Everything is a principal from which no team hides anything. The service reads as it for its own work.
var Everything = contracts.Principal{Kind: contracts.Admin}

// Index is the replanner's index. It is safe for concurrent use.
type Index struct {
	Books *Books

	wake func(id string)

	mu       sync.Mutex
	lineages rows.Table[row]
	budgets  rows.Table[struct{}]
	active   map[string]map[string]bool // by owner and id; false while the lineage is merely reserved
	reports  map[workload]map[record.TeamSet]*reports
	subjects subjects
}

// row has the fields that a list filters on.
type row struct {
	state, budget, owner rows.Interned
	teams                unique.Handle[record.TeamSet]
	unreconciled         bool
}

// New returns an empty index. It calls wake with each lineage or journal that changes, and schedule
// with the deadline of each metered call.
func New(wake func(id string), schedule Schedule) *Index {
	return &Index{Books: newBooks(wake, schedule), wake: wake, active: map[string]map[string]bool{}, reports: map[workload]map[record.TeamSet]*reports{}}
}

// Apply applies the records of one write to the index atomically.
func (x *Index) Apply(entries []ledger.Entry[rules.Record]) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, e := range entries {
		// A revision that restates another counts only if a salvage had to do without that one.
		switch rec := e.State; {
		case rec.Lineage != nil && (!e.Restated || e.Born > 0):
			x.applyLineage(rec.Lineage, e.Revision, e.Born > 0)
		case rec.Page != nil && (!e.Restated || !x.Books.has(rec.Page)):
			x.Books.post(rec.Page)
		case rec.Budget != nil:
			x.budgets.Add(ulid.MustParse(rec.ID()), e.Revision)
			x.Books.revise(rec.Budget)
		}
	}
}

func (x *Index) applyLineage(l *rules.Lineage, revision uint64, isNew bool) {
	id, active := ulid.MustParse(l.ID), l.State == contracts.LineageActive // the ledger has validated it
	if isNew {
		x.lineages.Add(id, revision)
	}
	x.subjects.apply(l, revision)
	teams := record.SetOf(l.Teams)
	fields := row{rows.Intern(l.State), rows.Intern(l.Budget), rows.Intern(l.Owner), unique.Make(teams), l.Unreconciled()}
	x.lineages.Set(id, fields, l.Finished())
	if active {
		x.activeOf(l.Owner)[l.ID] = true
	} else {
		delete(x.activeOf(l.Owner), l.ID)
	}
	if step := l.JustReported(); step != nil {
		x.applyReport(step, teams, revision)
	}
	x.wake(l.ID)
}

func (x *Index) activeOf(owner string) map[string]bool {
	if x.active[owner] == nil {
		x.active[owner] = map[string]bool{}
	}
	return x.active[owner]
}

// Lineages returns the newest lineages that match in, and that by may see.
func (x *Index) Lineages(by contracts.Principal, in contracts.ListLineagesInput, w rows.Window) []rows.Match {
	state, budget := rows.Intern(in.State), rows.Intern(in.Budget)
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.lineages.Find(w, func(r *row) bool {
		return rows.Matches(r.state, state) && rows.Matches(r.budget, budget) && (r.unreconciled || !in.Unreconciled) &&
			r.teams.Value().SeenBy(&by, r.owner.Value())
	})
}

// Budgets returns the newest budgets.
func (x *Index) Budgets(w rows.Window) []rows.Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.budgets.Find(w, func(*struct{}) bool { return true })
}

// Reserve counts a lineage that is about to be stored, or returns an error if its owner has reached
// the limit. If the lineage is not stored after all, the caller must call undo.
func (x *Index) Reserve(owner, id string) (undo func(), _ error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	active := x.activeOf(owner)
	if _, ok := active[id]; !ok {
		if len(active) >= maxActive {
			return nil, contracts.CapacityExceeded.Errorf("%s has %d active lineages, which is the limit; complete or cancel some", owner, maxActive)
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
