package work

import (
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/share"
)

// These are the replanner's operations for the inbox. Like those for the models service, they are private.
var (
	// GetGrant returns what the accounts did with a request for a top-up. The request itself cannot tell,
	// because an approval grants nothing if it reaches the accounts after a change to the budget.
	GetGrant = private[GrantInput, Grant]("get_grant")

	// StalePlan returns the reasons why the current plan of a lineage can no longer be dispatched, if there are any.
	StalePlan = private[contracts.IDInput, []string]("stale_plan")

	// ListUnknown lists the budgets that have unknown calls from any period, sorted by name.
	ListUnknown = private[Window, Counted[UnknownCalls]]("list_unknown")

	// ListHeldBudgets lists the budgets whose accounts a restore has put on hold, sorted by name.
	ListHeldBudgets = private[Window, Counted[HeldBudget]]("list_held_budgets")
)

// DeliveryAttention is a private operation for the inbox. It lists the ids of the messages that need a
// person's attention, in the order in which they were approved. It reads no record.
var DeliveryAttention = contracts.Op[AttentionInput, Counted[string]]{Operation: contracts.Operation{Service: "delivery", Verb: "attention"}}

// AttentionInput selects a page of the unknown deliveries, or of the messages that were not sent.
type AttentionInput struct {
	Window
	Unknown bool `json:"unknown,omitzero"`
}

// HeldBudget is a budget whose accounts are on hold.
type HeldBudget struct {
	Budget string `json:"budget"`
	HoldID string `json:"hold_id"` // the id with which an admin confirms it
}

// ApprovalCrowded and DeliveryCrowded are private operations for the inbox, which list the capacity limits
// that are nearly reached.
var (
	ApprovalCrowded = contracts.Op[struct{}, contracts.Page[share.Usage]]{Operation: contracts.Operation{Service: "approval", Verb: "crowded"}}
	DeliveryCrowded = contracts.Op[struct{}, contracts.Page[share.Usage]]{Operation: contracts.Operation{Service: "delivery", Verb: "crowded"}}
)

// These are the approval service's private operations for a request's page.
var (
	// TryVerdicts says whether the caller's decision on a request would be refused. It decides nothing.
	TryVerdicts = contracts.Op[contracts.IDInput, Refusals]{Operation: contracts.Operation{Service: "approval", Verb: "try_verdicts"}}

	// Reviewed takes the ids of requests, and returns those on which a person has acted, in the same order.
	Reviewed = contracts.Op[[]string, []Review]{Operation: contracts.Operation{Service: "approval", Verb: "reviewed"}}
)

// Refusals has the reasons why a person's approval and rejection would be refused. Each is empty if it would not.
type Refusals struct {
	Approve string `json:"approve,omitzero"`
	Reject  string `json:"reject,omitzero"`
}

// Review names a request, and the people who have voted on it or edited it.
type Review struct {
	ID     string          `json:"id"`
	State  contracts.State `json:"state"`
	People []string        `json:"people"`
}

// GrantInput names a request for a top-up.
type GrantInput struct {
	Budget    string `json:"budget"`
	RequestID string `json:"request_id"`
}

// Grant is the effect of a request for a top-up.
type Grant struct {
	Open   bool              `json:"open,omitzero"`   // the accounts have not received a resolution yet
	Amount contracts.Decimal `json:"amount,omitzero"` // empty unless the cap was raised
}

// UnknownCalls sums up the calls under one budget whose usage never arrived.
type UnknownCalls struct {
	Budget   string            `json:"budget"`
	Calls    int               `json:"calls"`
	Deposits contracts.Decimal `json:"deposits"`
	Currency string            `json:"currency"`
}
