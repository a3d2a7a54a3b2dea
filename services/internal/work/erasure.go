package work

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
)

// TypeErasure is the type of the work message Erasure, which the approval service sends to the delivery service
// and the replanner.
const TypeErasure = "erasure"

// Search asks a service for the records that an erasure would cover.
type Search struct {
	// Subject may also be the id of a request that the service opened, which stands for the record that asked.
	Subject forget.Subject `json:"subject,omitzero"`

	// After is the Next of the previous page, or 0.
	After uint64 `json:"after,omitzero"`
}

// MatchesAtOnce is the most matches that one answer to a Search has.
const MatchesAtOnce = 500

// Matches is one page of the answer to a Search. A search by name leaves out the records that are erased already,
// and returns the unfinished ones first. A record that ends during a search may be on two pages.
type Matches struct {
	Items []Match `json:"items"`
	Next  uint64  `json:"next,omitzero"` // 0 on the last page
	Left  int     `json:"left,omitzero"` // the number of matches on the later pages
}

// Position returns the place of a record in the order of a search, in which the unfinished records come first. n orders
// the others, and must be below 1<<63.
func Position(n uint64, unfinished bool) uint64 {
	if unfinished {
		return n
	}
	return n | 1<<63
}

// Match is a record that an erasure would cover.
type Match struct {
	// ID is kept for ever with the erasure, so it is never a plain hash of a name or of content.
	ID    string `json:"id"`
	Kind  string `json:"kind"` // draft, signal, counterparty, upload or lineage
	State string `json:"state,omitzero"`

	CreatedAt time.Time `json:"created_at,omitzero"` // zero for a counterparty

	// Unfinished is empty if the record can be erased. Otherwise it tells an admin how to end the record.
	Unfinished string `json:"unfinished,omitzero"`
	Erased     bool   `json:"erased,omitzero"`

	// Requests has the id of every request that the record has opened. They are erased together with it.
	Requests []string `json:"requests,omitzero"`

	// Subjects has the subjects besides its id through which a legal hold can exempt the record.
	Subjects []forget.Subject `json:"subjects,omitzero"`
}

// Erasure tells a service to erase the records that it returned as matches, together with whatever else of its
// own has their content. Handling it again is harmless, and so is an id that has since been retired.
type Erasure struct {
	ID  string    `json:"id"`
	At  time.Time `json:"at"`
	By  string    `json:"by"`
	IDs []string  `json:"ids"`
}

// These are the private operations through which the approval service carries out an erasure. A search sees every
// write that was acknowledged before it. The erase operations are shortcuts for an admin who is waiting, and answer
// when no call can read the content any more. The sender must have stored the same Erasure as a work message.
var (
	DeliverySearch  = contracts.Op[Search, Matches]{Operation: contracts.Operation{Service: "delivery", Verb: "search_erasable"}}
	DeliveryErase   = contracts.Op[Erasure, struct{}]{Operation: contracts.Operation{Service: "delivery", Verb: "erase_records"}}
	ReplannerSearch = contracts.Op[Search, Matches]{Operation: contracts.Operation{Service: "replanner", Verb: "search_erasable"}}
	ReplannerErase  = contracts.Op[Erasure, struct{}]{Operation: contracts.Operation{Service: "replanner", Verb: "erase_records"}}
)

// ErasureStatus is the part of a request's or an obligation's record that the notifier reads to see whether it is erased.
type ErasureStatus struct {
	Request    erasedAt `json:"request"`
	Obligation erasedAt `json:"obligation"`
}

type erasedAt struct {
	At time.Time `json:"erased_at"`
}

// Erased reports whether the record is erased.
func (s ErasureStatus) Erased() bool { return !s.Request.At.IsZero() || !s.Obligation.At.IsZero() }

// Validate accepts any ErasureStatus, because a record that is not erased has none of its fields.
func (ErasureStatus) Validate() error { return nil }
