package contracts

// These are the operations on records that a restore has put on hold. Each service that can
// release something has one operation to list its holds and one to confirm a record.
var (
	// IdentityHeld lists the principals that a restore has put on hold, sorted by name.
	IdentityHeld = define[ListHeldInput, Page[Hold]]("identity", "held", "GET", "/v1/held/principals", operators,
		"List principals on hold")

	// IdentityConfirm ends the hold on a restored principal, so that its token works again. First
	// check that the principal was not revoked, and its token not replaced, after the backup was
	// taken.
	IdentityConfirm = define[ConfirmInput, Hold]("identity", "confirm", "POST", "/v1/held/principals/{id}/confirm", admins,
		"Confirm a principal on hold")

	// ApprovalHeld lists the requests and runs that a restore has put on hold, sorted by ID.
	ApprovalHeld = define[ListHeldInput, Page[Hold]]("approval", "held", "GET", "/v1/held/requests", operators,
		"List requests and runs on hold")

	// ApprovalConfirm ends the hold on a restored request or run. First check that nobody acted on it
	// after the backup was taken.
	ApprovalConfirm = define[ConfirmInput, Hold]("approval", "confirm", "POST", "/v1/held/requests/{id}/confirm", admins,
		"Confirm a request or run on hold")

	// DeliveryHeld lists the drafts that a restore has put on hold, sorted by ID.
	DeliveryHeld = define[ListHeldInput, Page[Hold]]("delivery", "held", "GET", "/v1/held/drafts", operators,
		"List drafts on hold")

	// DeliveryConfirm ends the hold on a restored draft, so that it can be sent. First check that the
	// message was not sent after the backup was taken.
	DeliveryConfirm = define[ConfirmInput, Hold]("delivery", "confirm", "POST", "/v1/held/drafts/{id}/confirm", admins,
		"Confirm a draft on hold")

	// ReplannerHeld lists the lineages and metered budgets that a restore has put on hold, sorted by ID.
	ReplannerHeld = define[ListHeldInput, Page[Hold]]("replanner", "held", "GET", "/v1/held/lineages", operators,
		"List lineages and budgets on hold")

	// ReplannerConfirm ends the hold on a restored lineage or metered budget, so that it can spend
	// again. First check what it ran and spent after the backup was taken.
	ReplannerConfirm = define[ConfirmInput, Hold]("replanner", "confirm", "POST", "/v1/held/lineages/{id}/confirm", admins,
		"Confirm a lineage or budget on hold")
)

// HoldKind is the kind of record that a hold applies to.
type HoldKind string

// These are the kinds of record that a restore can put on hold.
const (
	// HeldPrincipals means that the holds apply to principals.
	HeldPrincipals HoldKind = "principals"
	// HeldRequests means that the holds apply to requests and runs.
	HeldRequests HoldKind = "requests"
	// HeldDrafts means that the holds apply to drafts.
	HeldDrafts HoldKind = "drafts"
	// HeldLineages means that the holds apply to lineages and metered budgets.
	HeldLineages HoldKind = "lineages"
)

// BudgetMetered means that the hold applies to a budget that has a total or has paid for metered calls.
const BudgetMetered = "metered"

// Hold describes a record that was unfinished when a backup was taken, and has been restored. The
// record may have progressed after the backup, so it releases nothing until an admin confirms it.
type Hold struct {
	ID      string `json:"id" doc:"The name of a principal, or the ID of a run, an obligation, a lineage, a budget's accounts or a request that was opened without a run."`
	State   string `json:"state" values:"State,RunState,ObligationState,ClaimClaimed,ClaimDispatching,ClaimUnknown,LineageState,BudgetMetered,Kind" doc:"The state of the record. For a principal it is the kind, and for a claimed message it is the state of the claim."`
	Summary string `json:"summary" doc:"A description of the record for a person to read. It contains text that callers wrote, so treat it as untrusted."`
}

// ListHeldInput is the input of the operations that list holds.
type ListHeldInput struct {
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// ConfirmInput is the input of the operations that end a hold.
type ConfirmInput struct {
	ID string `json:"id" pattern:"^[A-Za-z0-9_-]{1,64}$" patternDescription:"the id of a hold" doc:"The ID of the hold, as it appears in the list of holds."`
}
