package accounts

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// foldedPageBytes is the size of a folded page's entries at which the page is ended.
const foldedPageBytes = 128 << 10

// Fold adds up the oldest pages of a journal, and returns pages that give the same book. Their size depends on how many
// days, tasks and models there were, and not on the number of calls.
//
// A book has forgotten a call that is settled or refunded, and ignores whatever is said about it later, so the
// folded pages need only its amounts. They keep every other call, so that it can still end or be listed.
type Fold struct {
	budget  string
	book    *Book
	carried map[row]figures
	granted []Entry // the question and the closing of each top-up that was granted
}

// row identifies the charges that every account and report counts together. Its time is the start of their day.
type row struct {
	Charge
	metered bool
}

// NewFold returns the Fold of no pages.
func NewFold() *Fold { return &Fold{book: NewBook(), carried: map[row]figures{}} }

// Add takes the journal's next revision. It ignores one that repeats a page, as the start and the end of a hold do.
func (f *Fold) Add(p *Page) {
	if f.book.Has(p) {
		return
	}
	f.budget, f.book.Number, f.book.part = p.Budget, p.Number, p.Part
	for _, e := range p.Entries {
		switch {
		case e.Ended != nil && e.Ended.State == contracts.CallSettled:
			if c := f.book.calls.get(e.Ended.ID); c != nil {
				f.carry(c.Charge, true, (&openCall{c.Call, *e.Ended}).share())
			}
		case e.Committed != nil:
			f.carry(e.Committed.Charge, false, figures{spent: e.Committed.Amount})
		case e.Carried != nil:
			f.carry(e.Carried.Charge, e.Carried.Metered, e.Carried.figures())
		case e.Closed != nil && e.Closed.Granted.Sign() > 0:
			if q := f.book.questions[e.Closed.ID]; q != nil {
				f.granted = append(f.granted, Entry{Asked: q}, e)
			}
		}
		f.book.post(e)
	}
}

func (f *Fold) carry(c Charge, metered bool, share figures) {
	year, month, day := c.At.UTC().Date()
	c.At = time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	r := row{c, metered}
	f.carried[r] = f.carried[r].replace(figures{}, share)
}

// Pages returns at least one page. All have the number of the last page that was added, so the journal goes on from it.
func (f *Fold) Pages() []*Page {
	pages, size := []*Page{{Budget: f.budget, Number: f.book.Number, Part: 1}}, 0
	for _, e := range slices.Concat(f.sums(), f.decisions(), f.calls()) {
		if size >= foldedPageBytes {
			pages, size = append(pages, &Page{Budget: f.budget, Number: f.book.Number, Part: len(pages) + 1}), 0
		}
		last := pages[len(pages)-1]
		last.Entries, size = append(last.Entries, e), size+len(encode(e))
	}
	return pages
}

func (f *Fold) sums() (entries []Entry) {
	order := func(a, b row) int {
		byName := cmp.Or(cmp.Compare(a.Principal, b.Principal), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Model, b.Model))
		return cmp.Or(a.At.Compare(b.At), byName, cmp.Compare(a.Teams, b.Teams))
	}
	for _, r := range slices.SortedFunc(maps.Keys(f.carried), order) {
		sum := f.carried[r]
		entries = append(entries, Entry{Carried: &Subtotal{r.Charge, r.metered, sum.spent, sum.aboveDeposit, sum.calls}})
	}
	return entries
}

// decisions returns the entries about top-ups and warnings. Closing a question clears its account's refusal and open
// question, so the grants come first, then the refusals that still stand, and then the open questions.
func (f *Fold) decisions() []Entry {
	entries := slices.Clone(f.granted)
	for k, a := range f.book.accounts.own {
		if a.refused != nil {
			entries = append(entries, Entry{Asked: a.refused}, Entry{Closed: &Closing{ID: a.refused.ID, Refused: true}})
		}
		if a.warned != "" {
			entries = append(entries, Entry{Warned: &Warning{Period: k.period, Total: a.warned}})
		}
	}
	for _, q := range f.book.questions {
		entries = append(entries, Entry{Asked: q})
	}
	return entries
}

// calls returns the entries of the calls that the book still has. Those in flight come last, because the end of a
// call that overshot lets another one overshoot.
func (f *Fold) calls() []Entry {
	var ended, inFlight []Entry
	for _, c := range f.book.calls.own {
		if c.end.State == contracts.CallInFlight {
			inFlight = append(inFlight, Entry{Deposited: &c.Call})
		} else {
			ended = append(ended, Entry{Deposited: &c.Call}, Entry{Ended: &c.end})
		}
	}
	return append(ended, inFlight...)
}
