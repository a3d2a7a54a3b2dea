// Package accounts keeps the accounts of a budget, which are one for each metered task and one for
// each day and month. Its functions are pure.
//
// The accounts are stored as a journal. The journal is one record, and each of its revisions is a page
// that has just the entries of one write. A [Book] is the sum of the pages. A [Change] is decided on
// the book of page n, and is stored as page n+1 with compare-and-swap. A book that is out of date
// therefore cannot authorize anything, and one small write can serve many calls.
package accounts

import (
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
)

// JournalID returns the key of a budget's journal. It is a ULID, so that it can be the id of a hold.
func JournalID(budget string) string { return record.DeriveID("journal", budget) }

// Page is one revision of a budget's journal.
//
// A budget gets its journal with its total or with its first metered call. Until then, nothing depends
// on the sum of what its lineages commit, so they must not wait for each other. Each of them stores its
// entry on a page that is set aside under a key of its own, and has no number.
type Page struct {
	Budget  string  `json:"budget"`
	Number  int64   `json:"number,omitzero"`
	Part    int     `json:"part,omitzero"`  // counts from 1 among the pages of a [Fold], which share one number
	Aside   string  `json:"aside,omitzero"` // the unique part of the key
	Entries []Entry `json:"entries,omitzero"`
}

// ID returns the key under which the page is stored.
func (p *Page) ID() string {
	if p.Aside != "" {
		return "aside." + p.Aside
	}
	return JournalID(p.Budget)
}

// Entry is one fact in a journal. Exactly one field is set.
type Entry struct {
	Deposited *Call       `json:"deposited,omitzero"`
	Renewed   *Renewal    `json:"renewed,omitzero"`
	Ended     *Ending     `json:"ended,omitzero"`
	Committed *Commitment `json:"committed,omitzero"`
	Asked     *Question   `json:"asked,omitzero"`
	Closed    *Closing    `json:"closed,omitzero"`
	Warned    *Warning    `json:"warned,omitzero"`
	Carried   *Subtotal   `json:"carried,omitzero"`
}

// Charge says who used money, on what and when.
type Charge struct {
	Principal string    `json:"principal"`
	Task      string    `json:"task"`
	Model     string    `json:"model"`
	At        time.Time `json:"at"`

	Teams record.TeamSet `json:"teams,omitzero"`
}

// Call is a metered call with its deposit.
type Call struct {
	ID string `json:"id"`
	Charge
	Provider   string       `json:"provider"`
	Deposit    exact.Number `json:"deposit"`
	Deadline   time.Time    `json:"deadline"`
	Overshoots bool         `json:"overshoots,omitzero"` // its deposit passes a cap
}

// Renewal moves the deadline of a call.
type Renewal struct {
	ID       string    `json:"id"`
	Deadline time.Time `json:"deadline"`
}

// Ending gives a call a state other than in_flight. A call that is unknown can end again.
type Ending struct {
	ID    string              `json:"id"`
	State contracts.CallState `json:"state"`
	Cost  exact.Number        `json:"cost,omitzero"`

	ProviderRequestID string `json:"provider_request_id,omitzero"`
	By                string `json:"by,omitzero"` // who reconciled the call
	Evidence          string `json:"evidence,omitzero"`
}

// Commitment is an amount that a lineage has added to its own account.
type Commitment struct {
	Charge
	Amount exact.Number `json:"amount"`
}

// Subtotal takes the place of one day's settled calls, or commitments, that have the same charge.
type Subtotal struct {
	Charge
	Metered      bool         `json:"metered,omitzero"` // it is a sum of calls, which count towards their task's cap
	Spent        exact.Number `json:"spent"`
	AboveDeposit exact.Number `json:"above_deposit,omitzero"`
	Calls        int64        `json:"calls,omitzero"`
}

func (s *Subtotal) figures() figures {
	return figures{spent: s.Spent, aboveDeposit: s.AboveDeposit, calls: s.Calls}
}

// Question is an open request for a top-up.
type Question struct {
	ID      string                 `json:"id"`
	Title   string                 `json:"title"`
	Content contracts.TopUpContent `json:"content"`
	Teams   record.TeamSet         `json:"teams,omitzero"` // those of the charge that did not fit
}

// Closing ends a question.
type Closing struct {
	ID      string       `json:"id"`
	Granted exact.Number `json:"granted,omitzero"`
	Refused bool         `json:"refused,omitzero"`
}

// Warning records that a notice has been sent about a period's total.
type Warning struct {
	Period string            `json:"period"`
	Total  contracts.Decimal `json:"total"` // the budget's total at the time, without top-ups
}

// Validate returns an error if the page cannot be added to a book.
func (p *Page) Validate() error {
	switch {
	case p.Budget == "" || (p.Number > 0) == (p.Aside != ""):
		return errors.New("it is a page without a budget or a place")
	case slices.ContainsFunc(p.Entries, func(e Entry) bool { return !e.valid() }):
		return errors.New("it is a page with an incomplete entry")
	}
	return nil
}

var endings = []contracts.CallState{contracts.CallSettled, contracts.CallRefunded, contracts.CallUnknown, contracts.CallReconciled}

func (e Entry) valid() bool {
	switch {
	case e.Deposited != nil:
		return record.IsID(e.Deposited.ID) && e.Deposited.Principal != "" && e.Deposited.Deposit.Sign() >= 0
	case e.Renewed != nil:
		return record.IsID(e.Renewed.ID)
	case e.Ended != nil:
		return record.IsID(e.Ended.ID) && slices.Contains(endings, e.Ended.State) && e.Ended.Cost.Sign() >= 0
	case e.Committed != nil:
		return e.Committed.Amount.Sign() >= 0
	case e.Carried != nil:
		return e.Carried.Spent.Sign() >= 0 && e.Carried.AboveDeposit.Sign() >= 0 && e.Carried.Calls >= 0
	case e.Asked != nil:
		return record.IsID(e.Asked.ID)
	case e.Closed != nil:
		return e.Closed.Granted.Sign() >= 0
	default:
		return e.Warned != nil
	}
}
