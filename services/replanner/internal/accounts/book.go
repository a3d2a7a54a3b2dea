package accounts

import (
	"maps"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// Book is the sum of a budget's pages. It is not safe for concurrent use.
type Book struct {
	Number int64 // the number of the last page
	part   int   // the part of that page

	accounts     layer[key, account]
	calls        layer[string, *openCall] // the calls that are not settled or refunded
	questions    map[string]*Question
	overshooting string // the id of the call in flight that may pass a cap

	// These are nil in a draft, because no decision depends on them.
	periods map[string]map[spender]*breakdown
	grants  map[string]contracts.Decimal // the top-ups that were granted, by the id of their question
}

// key names the account of a principal's task, or else that of a day or a month.
type key struct{ principal, task, period string }

func (c Charge) taskKey() key { return key{principal: c.Principal, task: c.Task} }

func (q *Question) key() key {
	if c := q.Content; c.Period == "" {
		return key{principal: c.Principal, task: c.Task}
	}
	return key{period: q.Content.Period}
}

// period returns the name of the day or the month that contains t.
func period(per string, t time.Time) string {
	if per == contracts.PerDay {
		return t.UTC().Format(time.DateOnly)
	}
	return t.UTC().Format("2006-01")
}

type account struct {
	figures
	granted  exact.Number // the sum of its top-ups
	question *Question    // the open question
	refused  *Question    // the last question, if a person refused it
	warned   contracts.Decimal
}

func (a account) isEmpty() bool {
	return a.figures.isEmpty() && a.granted.Sign() == 0 && a.question == nil && a.refused == nil && a.warned == ""
}

// figures is the exact form of contracts.Spending.
type figures struct {
	spent, inFlight, unknown, aboveDeposit exact.Number
	calls                                  int64
}

// used returns what counts towards a cap for good, unless a person reconciles it.
func (f figures) used() exact.Number { return f.spent.Add(f.unknown) }

func (f figures) isEmpty() bool { return f.calls == 0 && f.spent.Sign() == 0 }

// replace returns f with the part old replaced by now.
func (f figures) replace(old, now figures) figures {
	swap := func(sum, old, now exact.Number) exact.Number {
		if old.Sign() > 0 {
			sum = sum.Excess(old)
		}
		return sum.Add(now)
	}
	return figures{
		swap(f.spent, old.spent, now.spent), swap(f.inFlight, old.inFlight, now.inFlight), swap(f.unknown, old.unknown, now.unknown),
		swap(f.aboveDeposit, old.aboveDeposit, now.aboveDeposit), f.calls - old.calls + now.calls,
	}
}

// openCall is a call with its latest ending, whose state is in_flight until it has one. It is immutable.
type openCall struct {
	Call
	end Ending
}

// share returns what the call contributes to each account that it belongs to.
func (c *openCall) share() figures {
	switch c.end.State {
	case contracts.CallInFlight:
		return figures{inFlight: c.Deposit, calls: 1}
	case contracts.CallUnknown:
		return figures{unknown: c.Deposit, calls: 1}
	case contracts.CallRefunded:
		return figures{}
	default:
		return figures{spent: c.end.Cost, aboveDeposit: c.end.Cost.Excess(c.Deposit), calls: 1}
	}
}

// NewBook returns the book of a budget that has no pages.
func NewBook() *Book {
	b := new(Book).draft()
	b.periods, b.grants = map[string]map[spender]*breakdown{}, map[string]contracts.Decimal{}
	return b
}

// draft returns a book that can be changed without changing b. It reads from b, so b must not change
// while the draft is in use.
func (b *Book) draft() *Book {
	d := &Book{Number: b.Number, accounts: b.accounts.over(), calls: b.calls.over(), overshooting: b.overshooting}
	d.questions = make(map[string]*Question, len(b.questions))
	maps.Copy(d.questions, b.questions)
	return d
}

// Has reports whether p comes no later than the book's last page. That is always true of a page that is set aside.
func (b *Book) Has(p *Page) bool {
	return p.Number < b.Number || (p.Number == b.Number && p.Part <= b.part)
}

// Post adds a page. The pages that have numbers must be posted in order.
func (b *Book) Post(p *Page) {
	if !b.Has(p) {
		b.Number, b.part = p.Number, p.Part
	}
	for _, e := range p.Entries {
		b.post(e)
	}
}

func (b *Book) post(e Entry) {
	switch {
	case e.Deposited != nil:
		c := &openCall{*e.Deposited, Ending{State: contracts.CallInFlight}}
		b.calls.set(c.ID, c, true)
		b.count(c.Charge, true, figures{}, c.share())
		if c.Overshoots {
			b.overshooting = c.ID
		}
	case e.Renewed != nil:
		if was := b.calls.get(e.Renewed.ID); was != nil {
			c := *was
			c.Deadline = e.Renewed.Deadline
			b.calls.set(c.ID, &c, true)
		}
	case e.Ended != nil:
		b.end(*e.Ended)
	case e.Committed != nil:
		b.count(e.Committed.Charge, false, figures{}, figures{spent: e.Committed.Amount})
	case e.Carried != nil:
		b.count(e.Carried.Charge, e.Carried.Metered, figures{}, e.Carried.figures())
	case e.Asked != nil:
		b.questions[e.Asked.ID] = e.Asked
		b.update(e.Asked.key(), func(a *account) { a.question = e.Asked })
	case e.Closed != nil:
		b.close(*e.Closed)
	case e.Warned != nil:
		b.update(key{period: e.Warned.Period}, func(a *account) { a.warned = e.Warned.Total })
	}
}

func (b *Book) end(e Ending) {
	was := b.calls.get(e.ID)
	if was == nil {
		return
	}
	c := &openCall{was.Call, e}
	b.calls.set(c.ID, c, e.State == contracts.CallUnknown || e.State == contracts.CallReconciled)
	b.count(c.Charge, true, was.share(), c.share())
	if b.overshooting == c.ID {
		b.overshooting = ""
	}
}

func (b *Book) close(c Closing) {
	q := b.questions[c.ID]
	if q == nil {
		return
	}
	delete(b.questions, c.ID)
	if b.grants != nil && c.Granted.Sign() > 0 {
		b.grants[c.ID] = c.Granted.Decimal()
	}
	b.update(q.key(), func(a *account) {
		a.granted, a.question, a.refused = a.granted.Add(c.Granted), nil, nil
		if c.Refused {
			a.refused = q
		}
	})
}

// count replaces a charge's share in its accounts. Both its day and its month are kept, so that a
// budget can change the period of its total. A lineage has its own account for its task.
func (b *Book) count(c Charge, metered bool, old, now figures) {
	replace := func(a *account) { a.figures = a.replace(old, now) }
	if metered {
		b.update(c.taskKey(), replace)
	}
	for _, name := range [...]string{period(contracts.PerDay, c.At), period(contracts.PerMonth, c.At)} {
		b.update(key{period: name}, replace)
		if b.periods != nil {
			b.itemize(name, c, old, now)
		}
	}
}

func (b *Book) update(k key, change func(*account)) {
	a := b.accounts.get(k)
	change(&a)
	b.accounts.set(k, a, !a.isEmpty())
}

// layer is a map that can lie over another one. Its changes then hide the entries of that map, and do
// not modify them.
type layer[K comparable, V any] struct{ own, below map[K]V }

func (l layer[K, V]) over() layer[K, V] { return layer[K, V]{own: map[K]V{}, below: l.own} }

func (l layer[K, V]) get(k K) V {
	if v, ok := l.own[k]; ok {
		return v
	}
	return l.below[k]
}

// set stores v, or removes the entry if keep is false.
func (l layer[K, V]) set(k K, v V, keep bool) {
	var none V
	switch {
	case keep:
		l.own[k] = v
	case l.below == nil:
		delete(l.own, k)
	default:
		l.own[k] = none
	}
}
