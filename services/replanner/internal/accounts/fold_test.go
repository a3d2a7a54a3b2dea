package accounts_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

func (w *world) encoded(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true))
	w.same(err, nil)
	return string(data)
}

// folded folds pages, and returns the result in the form in which it is stored.
func (w *world) folded(pages []*accounts.Page) (stored []*accounts.Page) {
	fold := accounts.NewFold()
	for _, p := range pages {
		fold.Add(p)
	}
	w.same(json.Unmarshal([]byte(w.encoded(fold.Pages())), &stored), nil)
	for _, p := range stored {
		w.same(p.Validate(), nil)
	}
	return stored
}

func bookOf(pages []*accounts.Page) *accounts.Book {
	b := accounts.NewBook()
	for _, p := range pages {
		if !b.Has(p) {
			b.Post(p)
		}
	}
	return b
}

// reports returns all that a book tells an admin, a team's member and an outsider.
func (w *world) reports(b *accounts.Book, periods []string) string {
	all := []any{b.Number}
	for _, by := range []contracts.Principal{{Kind: contracts.Admin}, {Name: "b", Teams: []string{"red"}}, {Name: "c"}} {
		for _, period := range periods {
			spend, _ := b.Spend(by, w.terms, period, 100, w.now)
			all = append(all, spend)
		}
		all = append(all, b.Calls(by, w.terms, contracts.ListCallsInput{}, 1000), b.Unknown(by, w.terms))
	}
	for _, q := range w.questions {
		all = append(all, b.Grant(q.ID))
	}
	return w.encoded(all)
}

// randomCommand returns a command that does the same on each book that it is given. Its settlements, reconciliations
// and answers pick among all calls and questions so far, so many of them are late or repeated.
func (w *world) randomCommand(random *rand.Rand) func(*accounts.Change) any {
	recent := max(w.ids-random.IntN(4), 1)
	id := record.DeriveID("call", strconv.Itoa([]int{recent, recent, 1 + random.IntN(w.ids+1)}[random.IntN(3)]))
	principal, task, amount := []string{"a", "b"}[random.IntN(2)], strconv.Itoa(random.IntN(3)), random.Int64N(7)
	teams := [][]string{nil, {"red"}}[random.IntN(2)]
	switch pick := random.IntN(14); {
	case pick < 4:
		s := w.settled(id, amount)
		s.State = []contracts.CallState{contracts.CallSettled, contracts.CallSettled, contracts.CallUnknown, contracts.CallRefunded}[pick]
		return func(c *accounts.Change) any { c.Settle(s); return nil }
	case pick == 4:
		return func(c *accounts.Change) any {
			call, err := c.Reconcile(contracts.Principal{Kind: contracts.Admin}, contracts.ReconcileCallInput{ID: id, Cost: "1.5", Evidence: "seen"})
			return fmt.Sprint(call, err)
		}
	case pick == 5:
		return func(c *accounts.Change) any { c.Expire(id); c.Renew(id); return nil }
	case pick == 6:
		charge := accounts.Charge{Principal: principal, Task: task, Model: "m", At: w.now, Teams: record.SetOf(teams)}
		return func(c *accounts.Change) any { return fmt.Sprint(c.Commit(charge, exact.Int(2), amount%2 == 0)) }
	case pick < 9 && len(w.questions) > 0:
		a := approved(w.questions[max(len(w.questions)-1-random.IntN(4), 0)])
		a.State = []contracts.State{contracts.StateApproved, contracts.StateApproved, contracts.StateRejected, contracts.StateExpired}[random.IntN(4)]
		return func(c *accounts.Change) any { c.Answer(a); return nil }
	default:
		call := w.call(task, 1+amount)
		call.Teams = teams
		return func(c *accounts.Change) any {
			admission, err := c.Deposit(principal, call)
			return []any{admission, fmt.Sprint(err)}
		}
	}
}

func TestAFoldedJournalAuthorizesAndReportsTheSame(t *testing.T) {
	for seed := range uint64(16) {
		random := rand.New(rand.NewPCG(seed, 1))
		b := contracts.PutBudgetInput{Total: contracts.Total{Amount: "25", Per: []string{contracts.PerDay, contracts.PerMonth}[seed%2]}}
		if seed%4 < 2 {
			b.Overshoot = contracts.OvershootOneCall
		}
		w := newWorld(t, 12, b)
		journal := []*accounts.Page{{Budget: "team", Number: 1}}
		w.book = bookOf(journal)
		short, periods := bookOf(journal), []string{"2030-01", "2030-02", "2030-01-31"}
		for step := range 240 {
			if random.IntN(40) == 0 {
				w.now = w.now.Add(13 * time.Hour)
				periods = append(periods, w.now.Format(time.DateOnly))
			} else if random.IntN(50) == 0 {
				w.terms.Revision++
			}
			command, c := w.randomCommand(random), short.Begin(w.terms, w.now)
			answer := w.encoded(command(c))
			page, effects := c.End()
			w.write(func(c *accounts.Change) {
				w.same(answer, w.encoded(command(c)))
				wantPage, wantEffects := c.End()
				w.same(w.encoded([]any{page, effects}), w.encoded([]any{wantPage, wantEffects}))
			})
			if page != nil {
				short.Post(page)
				journal = append(journal, page)
			}
			if random.IntN(10) == 0 { // A hold stores the newest page again.
				journal = append(journal, journal[len(journal)-1])
			}
			if step%20 == 19 {
				cut := max(len(journal)-random.IntN(2)*random.IntN(12), 1)
				journal = append(w.folded(journal[:cut]), journal[cut:]...)
				short = bookOf(journal)
				w.same(w.reports(short, periods), w.reports(w.book, periods))
			}
		}
	}
}

func TestAFoldKeepsNoSettledCallAndSplitsManyTasksIntoSmallPages(t *testing.T) {
	const tasks, callsOfEach = 3000, 3
	w := newWorld(t, 9, contracts.PutBudgetInput{})
	whole := &accounts.Page{Budget: "team", Number: 7}
	for n := range tasks * callsOfEach {
		call := &accounts.Call{ID: w.call("", 1).ID, Charge: accounts.Charge{Principal: "a", Task: strconv.Itoa(n % tasks), At: w.now}}
		ending := &accounts.Ending{ID: call.ID, State: contracts.CallSettled, Cost: exact.Int(1)}
		whole.Entries = append(whole.Entries, accounts.Entry{Deposited: call}, accounts.Entry{Ended: ending})
	}
	pages := w.folded(w.folded([]*accounts.Page{whole}))
	var entries []accounts.Entry
	for _, p := range pages {
		entries = append(entries, p.Entries...)
		w.same([]any{p.Number, len(w.encoded(p)) < 140<<10}, "[7 true]")
	}
	hasCall := slices.ContainsFunc(entries, func(e accounts.Entry) bool { return e.Carried == nil })
	w.same([]any{len(pages) > 1, len(entries), hasCall}, []any{true, tasks, false})
	w.book = bookOf(pages)
	w.same([]any{w.spend("").Spent, w.spend("").Calls, w.spend("").Tasks}, []any{tasks * callsOfEach, tasks * callsOfEach, tasks})
}
