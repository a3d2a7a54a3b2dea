package contracts

import "time"

// These are the replanner's operations that work without a lineage and store nothing.
var (
	// ReplannerSelect prices the proposals, and selects the one with the lowest expected cost among
	// those that qualify. It stores nothing and does not authorize any spending.
	ReplannerSelect = define[SelectInput, Selection]("replanner", "select", "POST", "/v1/plans/select", everyone,
		"Price and rank proposals")

	// ReplannerCalibration lists the 95th percentile of the reported usage and latency for each
	// combination of candidate and workload.
	ReplannerCalibration = define[CalibrationInput, Page[Calibration]]("replanner", "calibration", "GET", "/v1/calibration", trusted,
		"List calibration data")
)

// Outcome says how a node ended.
type Outcome string

// These are the outcomes of a node. A proposal can plan for all of them except OutcomeUnknown.
const (
	// OutcomeSuccess means that the node succeeded.
	OutcomeSuccess Outcome = "success"
	// OutcomeExecutionFailed means that the node ran and failed.
	OutcomeExecutionFailed Outcome = "execution_failed"
	// OutcomeValidationFailed means that the node's result did not pass validation.
	OutcomeValidationFailed Outcome = "validation_failed"
	// OutcomeCandidateUnavailable means that the node's candidate was not available to run it.
	OutcomeCandidateUnavailable Outcome = "candidate_unavailable"
	// OutcomeUnknown means that the host cannot tell how the node ended, so the node may have had its
	// effect.
	OutcomeUnknown Outcome = "outcome_unknown"
)

// NodeRole is the purpose of a node in a plan.
type NodeRole string

// These are the roles of a node.
const (
	// RolePrimary means that the node is the root of its plan. The root must have this role, and no
	// other node may.
	RolePrimary NodeRole = "primary"
	// RoleValidation means that the node checks the result of an earlier node.
	RoleValidation NodeRole = "validation"
	// RoleRetry means that the node repeats work that failed.
	RoleRetry NodeRole = "retry"
	// RoleFallback means that the node does the work in a different way after a failure.
	RoleFallback NodeRole = "fallback"
)

// Proposal is one possible way to carry out a step of a task, given as a tree of nodes.
type Proposal struct {
	ID    string `json:"id" format:"ref" doc:"The ID of the proposal, which must be unique within the call."`
	Root  string `json:"root" format:"ref" doc:"The ID of the node that runs first."`
	Nodes []Node `json:"nodes" maxItems:"128" doc:"The nodes of the tree. Every node must be reachable from the root, and no node may have two parents."`
}

// Node is one use of a candidate in a proposal or a plan.
type Node struct {
	ID        string        `json:"id" format:"ref" doc:"The ID of the node, which must be unique within its proposal."`
	Role      NodeRole      `json:"role" enum:"primary,validation,retry,fallback" doc:"The purpose of the node."`
	Candidate string        `json:"candidate" format:"ref" doc:"The ID of the catalogue's candidate that runs the node."`
	Usage     Usage         `json:"usage,omitzero" doc:"The estimated usage at the 95th percentile. Include every quantity that the candidate charges for; only cached input tokens are optional."`
	Outcomes  []NodeOutcome `json:"outcomes" maxItems:"16" doc:"The ways in which the node can end. Each probability must be greater than 0, and together they must add up to exactly 1."`

	LatencyMS   *int64   `json:"latency_ms,omitzero" minimum:"0" maximum:"31536000000" doc:"The estimated latency at the 95th percentile, in milliseconds. If it is omitted, the latency is unknown."`
	Tools       []string `json:"tools,omitempty" format:"ref" maxItems:"32" doc:"The tools that the node uses. The candidate must support all of them."`
	Checks      []string `json:"checks,omitempty" format:"ref" maxItems:"32" doc:"The names of the checks that the node performs."`
	SideEffects []string `json:"side_effects,omitempty" format:"ref" maxItems:"8" doc:"Names for the effects that the node has outside the task. A plan with any side effect needs a person's approval."`

	ObservedAt time.Time `json:"observed_at,omitzero" doc:"The time from which the estimate is valid. By default there is no start time."`
	ValidUntil time.Time `json:"valid_until,omitzero" doc:"The time at which the estimate becomes stale. By default it never does."`
	Workload   string    `json:"workload,omitempty" format:"ref" doc:"A name for the kind of work that the node does. Reports are grouped by candidate and workload for calibration."`
	Calibrate  bool      `json:"calibrate,omitzero" doc:"Whether to replace latency_ms and each quantity in usage with the 95th percentile of the reported values, once there are enough reports."`
}

// NodeOutcome is one way in which a node can end, and the node that runs next in that case.
type NodeOutcome struct {
	Code        Outcome `json:"code" enum:"success,execution_failed,validation_failed,candidate_unavailable" values:"Outcome,-OutcomeUnknown" doc:"The outcome that this entry is for. A node can list each outcome only once."`
	Probability Decimal `json:"probability" doc:"The probability of this outcome when the node runs."`
	Next        string  `json:"next,omitempty" format:"ref" doc:"The ID of the node that runs after this outcome. Several outcomes of a node may name the same next node. If it is omitted, the plan ends here."`
}

// Requirements lists the conditions that a plan must meet, regardless of its cost.
type Requirements struct {
	Capabilities     []string `json:"capabilities,omitempty" format:"ref" maxItems:"64" doc:"The capabilities that every candidate in the plan must have."`
	Privacy          []string `json:"privacy,omitempty" format:"ref" maxItems:"64" doc:"The allowed privacy classes. Every candidate in the plan must be in one of them. By default any class is allowed."`
	MinEffort        string   `json:"min_effort,omitempty" enum:"none,minimal,low,medium,high,xhigh,max" values:"Effort*" doc:"The lowest level of reasoning effort that a candidate in the plan may have."`
	MinContextTokens int64    `json:"min_context_tokens,omitzero" minimum:"0" doc:"The smallest context window that a candidate in the plan may have, in tokens."`
	MaxRetentionDays *int     `json:"max_retention_days,omitzero" minimum:"0" doc:"The longest time for which a candidate's provider may keep data, in days. A candidate whose retention is unknown does not qualify."`
	MaxLatencyMS     *int64   `json:"max_latency_ms,omitzero" minimum:"0" doc:"The highest total latency that the plan's slowest path may have, in milliseconds. A plan whose latency is unknown does not qualify."`

	RequiredTools         []string `json:"required_tools,omitempty" format:"ref" maxItems:"64" doc:"The tools that the plan must use. Each one must appear on at least one node."`
	ForbiddenTools        []string `json:"forbidden_tools,omitempty" format:"ref" maxItems:"64" doc:"The tools that no node may use."`
	RequiredChecks        []string `json:"required_checks,omitempty" format:"ref" maxItems:"64" doc:"The checks that the plan must perform. Each one must appear on at least one node."`
	IndependentValidation bool     `json:"independent_validation,omitzero" doc:"Whether the plan must have a validation node that differs from the root in both its candidate and its failure domain."`
}

// SelectInput is the input of [ReplannerSelect].
type SelectInput struct {
	Catalogue    string       `json:"catalogue" format:"name" doc:"The name of the catalogue that prices the proposals."`
	Proposals    []Proposal   `json:"proposals" minItems:"1" maxItems:"64" doc:"The alternative plans to choose from."`
	Policy       string       `json:"policy,omitempty" format:"name" doc:"The name of the policy to apply. By default no policy applies."`
	Requirements Requirements `json:"requirements,omitzero" doc:"The conditions that a proposal must meet in order to qualify."`
}

// Selection is the result of choosing among proposals.
type Selection struct {
	Selected string      `json:"selected,omitempty" doc:"The ID of the selected proposal. It is absent if no proposal qualifies."`
	Currency string      `json:"currency" doc:"The currency of the costs."`
	Ranked   []Ranked    `json:"ranked" nullable:"false" doc:"The proposals that qualify, best first."`
	Rejected []Rejection `json:"rejected" nullable:"false" doc:"The proposals that do not qualify, sorted by ID."`
}

// Ranked is a proposal that qualifies, with its costs.
type Ranked struct {
	ID        string  `json:"id" doc:"The ID of the proposal."`
	Expected  Decimal `json:"expected" doc:"The expected cost, which is the sum of each node's cost multiplied by the probability of reaching that node."`
	Maximum   Decimal `json:"maximum" doc:"The cost of the proposal's most expensive path."`
	LatencyMS *int64  `json:"latency_ms,omitzero" doc:"The total latency of the slowest path, in milliseconds. It is absent if the latency of any node is unknown."`
	LostOn    string  `json:"lost_on,omitempty" values:"Rank*,TieBreak*" doc:"The rule that ranked this proposal below the selected one. It is absent for the selected proposal."`
}

// These are the ranking rules that always apply. A policy's tie-breakers are applied between them.
const (
	// RankExpected means that the proposal with the lower expected cost is preferred. This rule is
	// applied first.
	RankExpected = "expected"
	// RankID means that the proposal whose ID sorts first is preferred. This rule is applied last.
	RankID = "id"
)

// Rejection explains why a proposal does not qualify.
type Rejection struct {
	ID      string   `json:"id" doc:"The ID of the proposal."`
	Codes   []string `json:"codes" values:"Rejection*" doc:"The codes of all the reasons that apply, in alphabetical order."`
	Reasons []string `json:"reasons" doc:"One example for each code, in the same order, for a person to read."`
}

// These are the codes of a [Rejection].
const (
	// RejectionCandidateDenied means that the policy denies one of the candidates.
	RejectionCandidateDenied = "candidate_denied"
	// RejectionCandidateMissing means that one of the candidates is not in the catalogue.
	RejectionCandidateMissing = "candidate_missing"
	// RejectionCandidateStale means that a candidate's catalogue entry is not valid at the current
	// time.
	RejectionCandidateStale = "candidate_stale"
	// RejectionCandidateUnavailable means that the catalogue marks one of the candidates as
	// unavailable.
	RejectionCandidateUnavailable = "candidate_unavailable"
	// RejectionCapabilityMismatch means that a candidate lacks a required capability.
	RejectionCapabilityMismatch = "capability_mismatch"
	// RejectionContextMismatch means that a candidate's context window is unknown or too small.
	RejectionContextMismatch = "context_mismatch"
	// RejectionCurrencyMismatch means that the catalogue and the budget use different currencies.
	RejectionCurrencyMismatch = "currency_mismatch"
	// RejectionEffortMismatch means that a candidate's reasoning effort is below the required level.
	RejectionEffortMismatch = "effort_mismatch"
	// RejectionEvidenceStale means that a node's estimate is not valid at the current time.
	RejectionEvidenceStale = "evidence_stale"
	// RejectionIndependenceMismatch means that no validation node is known to differ from the root in
	// both candidate and failure domain.
	RejectionIndependenceMismatch = "independence_mismatch"
	// RejectionInvalidProposal means that the nodes do not form a valid tree, their probabilities are
	// wrong, or another proposal has the same ID.
	RejectionInvalidProposal = "invalid_proposal"
	// RejectionLatencyMismatch means that the latency of the slowest path is unknown or too high.
	RejectionLatencyMismatch = "latency_mismatch"
	// RejectionPriceIncomplete means that a node cannot be priced, because a price or a quantity is
	// missing.
	RejectionPriceIncomplete = "price_incomplete"
	// RejectionPrivacyMismatch means that a candidate is not in an allowed privacy class.
	RejectionPrivacyMismatch = "privacy_mismatch"
	// RejectionRetentionMismatch means that a candidate's data retention is unknown or too long.
	RejectionRetentionMismatch = "retention_mismatch"
	// RejectionToolMismatch means that a node uses a tool that is forbidden or that its candidate
	// lacks, or no node uses a required tool.
	RejectionToolMismatch = "tool_mismatch"
	// RejectionValidationMismatch means that no node performs one of the required checks.
	RejectionValidationMismatch = "validation_mismatch"
)

// Plan is a proposal that was selected, with its costs.
type Plan struct {
	ID        string     `json:"id" doc:"The ID of the proposal that the plan came from."`
	Root      string     `json:"root" doc:"The ID of the node that runs first."`
	Nodes     []PlanNode `json:"nodes" doc:"The nodes of the plan. Each node comes after its parent."`
	Expected  Decimal    `json:"expected" doc:"The expected cost, which is the sum of each node's cost multiplied by the probability of reaching that node."`
	Maximum   Decimal    `json:"maximum" doc:"The cost of the plan's most expensive path."`
	LatencyMS *int64     `json:"latency_ms,omitzero" doc:"The total latency of the slowest path, in milliseconds. It is absent if the latency of any node is unknown."`
}

// PlanNode is a node of a plan. Its usage and latency are the values that were used for pricing,
// after any calibration.
type PlanNode struct {
	Node
	Prices Prices  `json:"prices" doc:"The candidate's prices at the time when the plan was accepted."`
	Cost   Decimal `json:"cost" doc:"The amount that dispatching the node reserves."`
	Chance Decimal `json:"chance" doc:"The probability that the plan reaches this node."`
}

// CalibrationInput is the input of [ReplannerCalibration].
type CalibrationInput struct {
	Candidate string `json:"candidate,omitempty" format:"ref" doc:"Lists only the data for the candidate with this ID."`
	Workload  string `json:"workload,omitempty" format:"ref" doc:"Lists only the data for this workload."`
	Policy    string `json:"policy,omitempty" format:"name" doc:"The name of the policy whose calibration settings to use. If it is omitted, the default settings apply."`
	Limit     int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor    string `json:"cursor,omitempty" maxLength:"401" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// Calibration summarizes the reports for one candidate on one workload.
type Calibration struct {
	Candidate string `json:"candidate" doc:"The ID of the candidate."`
	Workload  string `json:"workload,omitempty" doc:"The name of the workload. It is absent for the nodes that named none."`
	Samples   int    `json:"samples" doc:"The number of reports in the calibration window, all of which have usage and a known outcome."`
	Unknown   int    `json:"unknown" doc:"The number of reports that were excluded because their outcome was unknown."`
	Unmetered int    `json:"unmetered" doc:"The number of reports that were excluded because they had no usage."`
	Enough    bool   `json:"enough" doc:"Whether there are enough samples to calibrate a node."`

	Usage     Usage  `json:"usage" doc:"The 95th percentile of each reported quantity, by the nearest-rank method."`
	LatencyMS *int64 `json:"latency_ms,omitzero" doc:"The 95th percentile of the reported latency, in milliseconds. It is absent if no sample has a latency."`
}
