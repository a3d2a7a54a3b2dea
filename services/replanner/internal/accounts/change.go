package accounts

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// Terms is what a command must know about a budget besides its book.
type Terms struct {
	contracts.Budget
	Limit exact.Number // the exact amount for each task
	Held  bool         // a restore has put the journal on hold

	// Prices and Rules are the budget's catalogue and policy. They are needed for a deposit, and Prices is
	// nil if the budget names no catalogue.
	Prices *plans.Catalogue
	Rules  contracts.PutPolicyInput
}

// Change is the next page of a journal while it is being written. Each of its methods is one command,
// and sees the entries of the commands before it.
type Change struct {
	terms Terms
	book  *Book
	now   time.Time

	entries []Entry
	effects []record.Effect
}

// Begin starts a change at the time now. It does not modify b, which must stay the same until End.
func (b *Book) Begin(terms Terms, now time.Time) *Change {
	return &Change{terms: terms, book: b.draft(), now: now}
}

// End returns the page to store and its effects. The page is nil if nothing has changed.
func (c *Change) End() (*Page, []record.Effect) {
	c.warn()
	if len(c.entries) == 0 {
		return nil, nil
	}
	return &Page{Budget: c.terms.Name, Number: c.book.Number + 1, Entries: c.entries}, c.effects
}

// Held reports whether the journal is on hold, so that nothing may be spent under the budget's caps.
func (c *Change) Held() bool { return c.terms.Held }

func (c *Change) onHold() error {
	const detail = "the budget %s was restored from a backup, and lacks what was spent since; " +
		"it is on hold until an admin runs countersign held confirm lineages %s"
	id := JournalID(c.terms.Name)
	return contracts.WrongState.Errorf(detail, c.terms.Name, id).WithRecord(id, contracts.BudgetMetered)
}

func (c *Change) add(e Entry) {
	c.entries = append(c.entries, e)
	c.book.post(e)
}

func (c *Change) emit(event contracts.EventType, subject string, data contracts.EventData) {
	data.Budget, data.Currency = c.terms.Name, c.terms.Currency
	c.effects = append(c.effects, record.Effect{Event: &record.Event{Type: event, Subject: subject, Data: data}})
}

func (c *Change) send(to, kind string, message any) {
	c.effects = append(c.effects, record.Effect{Work: &record.Work{To: to, Type: kind, Body: encode(message)}})
}

// encode returns v as JSON. The text in v was decoded from JSON, so encoding cannot fail.
func encode(v any) []byte {
	data, _ := json.Marshal(v, json.Deterministic(true))
	return data
}

// warn sends a notice when 80% of the budget's total has been used. It does so once for each period,
// and again if an admin sets another total. Deposits do not count, because most of each comes back.
func (c *Change) warn() {
	total, ok := c.book.total(c.terms, c.now)
	if !ok || total.warned == c.terms.Total.Amount {
		return
	}
	used, set := total.used(), total.limit.Excess(total.granted)
	if used.Sign() == 0 || used.Mul(exact.Int(5)).Cmp(set.Mul(exact.Int(4))) < 0 {
		return
	}
	t := &c.terms
	c.add(Entry{Warned: &Warning{Period: total.period, Total: t.Total.Amount}})
	c.emit(contracts.EventTotalWarned, t.Name, contracts.EventData{
		Owner: t.UpdatedBy, Period: total.period, Amount: t.Total.Amount, Committed: used.Decimal(),
	})
	const text = "The budget %s has used %s of its total of %s %s for %s. When a call does not fit any more, a person is asked."
	c.send("notifier", work.TypeNotice, work.Notice{Owner: t.UpdatedBy, Role: t.Role, Budget: t.Name, Notice: contracts.Notice{
		ID: c.newID("notice"), Kind: contracts.NoticeBudget, At: c.now,
		Text: fmt.Sprintf(text, t.Name, used.Brief(), total.limit.Decimal(), t.Currency, total.period),
	}})
}

// newID returns an id for the next entry. It includes the time, because page numbers are used again
// after a restore.
func (c *Change) newID(purpose string) string {
	return record.DeriveID(purpose, fmt.Sprint(c.terms.Name, "\n", c.book.Number, len(c.entries), c.now.UnixMilli()))
}
