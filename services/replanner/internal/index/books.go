package index

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

// Schedule sets the timer of a record, or removes it if at is zero.
type Schedule func(id, target ulid.ULID, at time.Time)

// Books has the book of each budget. It is safe for concurrent use.
type Books struct {
	wake     func(id string)
	schedule Schedule

	mu      sync.Mutex
	budgets map[string]*shelved
	owners  map[string]string // the budget of each call in flight and each open question, by id
}

type shelved struct {
	book  *accounts.Book
	terms accounts.Terms // without prices
}

func newBooks(wake func(id string), schedule Schedule) *Books {
	return &Books{wake: wake, schedule: schedule, budgets: map[string]*shelved{}, owners: map[string]string{}}
}

func (x *Books) shelf(budget string) *shelved {
	if x.budgets[budget] == nil {
		x.budgets[budget] = &shelved{book: accounts.NewBook()}
	}
	return x.budgets[budget]
}

func (x *Books) revise(b *rules.Budget) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.shelf(b.Name).terms = b.Terms()
	x.wake(accounts.JournalID(b.Name))
}

func (x *Books) post(p *accounts.Page) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.shelf(p.Budget).book.Post(p)
	setDeadline := func(call string, at time.Time) {
		id := ulid.MustParse(call) // the ledger has validated it
		x.schedule(id, id, at)
	}
	for _, e := range p.Entries {
		switch {
		case e.Deposited != nil:
			x.owners[e.Deposited.ID] = p.Budget
			setDeadline(e.Deposited.ID, e.Deposited.Deadline)
		case e.Renewed != nil:
			setDeadline(e.Renewed.ID, e.Renewed.Deadline)
		case e.Ended != nil:
			delete(x.owners, e.Ended.ID)
			setDeadline(e.Ended.ID, time.Time{})
		case e.Asked != nil:
			x.owners[e.Asked.ID] = p.Budget
		case e.Closed != nil:
			delete(x.owners, e.Closed.ID)
		}
	}
	x.wake(accounts.JournalID(p.Budget))
}

// Read calls use with a budget's book and its terms, as far as this replica has seen them. No page is
// posted until use returns, so it must not block, and must not keep the book.
func (x *Books) Read(budget string, use func(*accounts.Book, accounts.Terms)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.budgets[budget]; s != nil {
		use(s.book, s.terms)
	} else {
		use(accounts.NewBook(), accounts.Terms{})
	}
}

// Number returns the number of the last page that has been posted to a budget's book.
func (x *Books) Number(budget string) (n int64) {
	x.Read(budget, func(b *accounts.Book, _ accounts.Terms) { n = b.Number })
	return n
}

func (x *Books) has(p *accounts.Page) (has bool) {
	x.Read(p.Budget, func(b *accounts.Book, _ accounts.Terms) { has = b.Has(p) })
	return has
}

// BudgetOf returns the budget of a call in flight or of an open question, or "".
func (x *Books) BudgetOf(id string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.owners[id]
}

// Current returns the spending of each budget in its current period, without the tasks.
func (x *Books) Current(now time.Time) (all []contracts.Spend) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.budgets {
		spend, _ := s.book.Spend(Everything, s.terms, "", 0, now) // the current period is valid
		all = append(all, spend)
	}
	return all
}

// Names returns the names of the budgets, in no order.
func (x *Books) Names() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.budgets))
}

// Unknown sums up the unknown calls of each budget that has any, in no order. It
// leaves out the calls that teams hide from by.
func (x *Books) Unknown(by contracts.Principal) (all []work.UnknownCalls) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.budgets {
		if unknown := s.book.Unknown(by, s.terms); unknown.Calls > 0 {
			all = append(all, unknown)
		}
	}
	return all
}

// Asking returns the budget of an open question, or "".
func (x *Books) Asking(id string) string {
	x.mu.Lock()
	defer x.mu.Unlock()
	if s := x.budgets[x.owners[id]]; s != nil && s.book.Grant(id).Open {
		return x.owners[id]
	}
	return ""
}
