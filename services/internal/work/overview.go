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
	ListUnknown = private[struct{}, contracts.Page[UnknownCalls]]("list_unknown")
)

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
