package contracts

// AuthorityStatus says whether a plan is allowed to run.
type AuthorityStatus string

// These are the statuses of a plan's authority. A status takes the challenge and every other gate
// into account.
const (
	// Authorized means that the plan needs no approval, or has every approval it needs.
	Authorized AuthorityStatus = "authorized"
	// ApprovalRequired means that the plan is waiting for a person to decide at least one of its
	// requests.
	ApprovalRequired AuthorityStatus = "approval_required"
	// AuthorityRejected means that the plan may not run. A replan can ask for authority again.
	AuthorityRejected AuthorityStatus = "rejected"
)

// These are the reasons why authority can be rejected, in addition to the [State] of a request
// that was not approved.
const (
	// ReasonBudgetExpired means that the budget was past its valid_until time, so nobody was asked.
	ReasonBudgetExpired = "budget_expired"
	// ReasonStaleEvidence means that a person approved, but the evidence they were shown had changed
	// in the meantime.
	ReasonStaleEvidence = "stale_evidence"
)

// Authority describes what a lineage's current plan is allowed to spend and do.
type Authority struct {
	Status             AuthorityStatus `json:"status" doc:"Whether the plan is allowed to run."`
	DispatchAuthorized bool            `json:"dispatch_authorized" doc:"Whether the lineage is active and every gate of its plan is approved. A dispatch checks the evidence again, so it can still be refused."`
	Reason             string          `json:"reason,omitempty" values:"ReasonBudgetExpired,ReasonStaleEvidence,StateRejected,StateExpired,StateCancelled,StateSuperseded" doc:"Why authority was rejected, which is often the final state of a request that was not approved. It is present only if the status is rejected."`
	Arithmetic

	ApprovalID string `json:"approval_id,omitempty" doc:"The ID of the challenge, which is the request to spend more than the budget. It is absent if the plan needed no challenge."`
	Gates      []Gate `json:"gates" nullable:"false" doc:"The plan's requests other than the challenge."`
}

// Arithmetic compares the cost of a plan with its task's budget. The totals and increments are
// calculated once, when the plan is accepted.
type Arithmetic struct {
	Currency  string  `json:"currency" doc:"The currency of the amounts."`
	Budget    Decimal `json:"budget" doc:"The amount that the task may spend without a person's approval."`
	Committed Decimal `json:"committed" doc:"The total committed to the task, which is every reservation plus any reported cost above a reservation. This total never decreases."`
	Remaining Decimal `json:"remaining" doc:"The budget minus the committed total, or 0 if the budget is used up."`

	ExpectedTotal     Decimal `json:"expected_total" doc:"The total that was committed when the plan was accepted, plus the plan's expected cost."`
	MaximumTotal      Decimal `json:"maximum_total" doc:"The total that was committed when the plan was accepted, plus the cost of the plan's most expensive path."`
	ExpectedIncrement Decimal `json:"expected_increment" doc:"The amount by which expected_total exceeds the budget, or 0 if it does not."`
	PathIncrement     Decimal `json:"path_increment" doc:"The amount by which maximum_total exceeds the budget, or 0 if it does not. A challenge asks a person to let the task exceed its budget by this amount, which includes any excess that is already committed."`
}

// GateKind identifies what a person is asked to approve about a plan. It is also the origin of the
// gate's request, whose content is a [GateContent].
type GateKind string

// These are the kinds of gate.
const (
	// GateChallenge means that the request asks to let a plan spend more than its budget.
	GateChallenge GateKind = "challenge"
	// GatePrivacy means that the request asks to let a plan use a privacy class that the policy lists
	// in approve_privacy.
	GatePrivacy GateKind = "privacy"
	// GateTools means that the request asks to let a plan use a tool that the policy lists in
	// approve_tools.
	GateTools GateKind = "tools"
	// GateSideEffects means that the request asks to let a plan have the side effects that its nodes
	// declare.
	GateSideEffects GateKind = "side_effects"
)

// GateStale means that the gate's request was approved, but the approval authorized nothing
// because the evidence it was bound to had changed.
const GateStale State = "stale"

// Gate is a request that must be approved before a plan can run.
type Gate struct {
	Kind       GateKind `json:"kind" doc:"What the person is asked to approve."`
	ApprovalID string   `json:"approval_id" doc:"The ID of the gate's request."`
	State      State    `json:"state" values:"State,-StateQueued,-StateChangesRequested,GateStale" doc:"The state of the gate's request as last seen by the replanner, or stale."`
	DecisionID string   `json:"decision_id,omitempty" doc:"The ID of the decision on the request. It is absent until a person has decided."`
	Signers    []string `json:"signers,omitempty" doc:"The names of the principals who approved the request. It is absent until the request is approved."`
}

// GateContent is the content of a gate's request. It contains the question and everything that the
// approval is bound to.
type GateContent struct {
	Question      string   `json:"question" doc:"The question that the person is asked."`
	Gate          GateKind `json:"gate" doc:"What the person is asked to approve."`
	Items         []string `json:"items,omitempty" doc:"The privacy classes, tools or side effects that need approval. It is absent for a challenge."`
	Justification string   `json:"justification,omitempty" doc:"The justification that the host wrote for the plan, if it gave one."`

	LineageID       string `json:"lineage_id" doc:"The ID of the lineage that the plan belongs to."`
	Revision        int64  `json:"revision" doc:"The lineage's revision when the request was opened."`
	Head            string `json:"head" doc:"The lineage's head hash when the request was opened."`
	BudgetName      string `json:"budget_name" doc:"The name of the lineage's budget."`
	TaskFingerprint string `json:"task_fingerprint" doc:"The host's identifier for the task."`

	Arithmetic
	Choice
	Nodes []GateNode `json:"nodes" doc:"The nodes of the plan. Each node comes after its parent."`
}

// GateNode summarizes one node of a plan for the person who decides a gate.
type GateNode struct {
	ID        string    `json:"id" doc:"The ID of the node within its plan."`
	Parent    string    `json:"parent,omitempty" doc:"The ID of the node that runs before this one. It is absent for the root."`
	On        []Outcome `json:"on,omitempty" doc:"The outcomes of the parent that lead to this node. It is absent for the root."`
	Role      NodeRole  `json:"role" doc:"The purpose of the node."`
	Candidate string    `json:"candidate" doc:"The ID of the candidate that runs the node."`
	Cost      Decimal   `json:"cost" doc:"The amount that dispatching the node reserves."`
	Chance    Decimal   `json:"chance" doc:"The probability that the plan reaches this node."`
}
