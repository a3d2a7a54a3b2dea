package contracts

import "time"

// These are the replanner's operations on lineages.
var (
	// ReplannerStart selects a plan from the proposals and starts a lineage for one step of a task. If
	// the plan could exceed the budget or needs another gate, the call also opens requests for a
	// person to decide. A task can have only one active lineage.
	ReplannerStart = define[StartInput, Lineage]("replanner", "start", "POST", "/v1/lineages", hosts,
		"Start a lineage")

	// ReplannerPermit returns a permit to dispatch the next node of an authorized plan. Repeating the
	// call returns the same permit until it expires.
	ReplannerPermit = define[IDInput, Permit]("replanner", "permit", "POST", "/v1/lineages/{id}/permit", hosts,
		"Get a permit")

	// ReplannerDispatch uses a permit and reserves the cost of its node, after checking that the
	// plan's evidence is still current. Run the node only after this call has succeeded.
	ReplannerDispatch = define[DispatchInput, Dispatch]("replanner", "dispatch", "POST", "/v1/lineages/{id}/dispatch", hosts,
		"Dispatch a node")

	// ReplannerReport records how a dispatched node ended, and moves the lineage to the node that
	// follows that outcome. A success that no node follows completes the lineage, and an unknown
	// outcome blocks it.
	ReplannerReport = define[ReportInput, Lineage]("replanner", "report", "POST", "/v1/lineages/{id}/report", hosts,
		"Report a node's outcome")

	// ReplannerReplan selects a new plan for an active lineage. The amount that is already committed
	// still counts against the budget. The previous plan's pending requests are superseded, and its
	// unused permits become invalid.
	ReplannerReplan = define[ReplanInput, Lineage]("replanner", "replan", "POST", "/v1/lineages/{id}/replan", hosts,
		"Replace a lineage's plan")

	// ReplannerReconcile records how a node with an unknown outcome really ended. The lineage stays
	// blocked, but its task can then start a new lineage.
	ReplannerReconcile = define[ReconcileLineageInput, Lineage]("replanner", "reconcile", "POST", "/v1/lineages/{id}/reconcile", trusted,
		"Reconcile an unknown outcome")

	// ReplannerCancel ends an active lineage and keeps its reservations. If a dispatched node
	// has not been reported yet, its outcome becomes unknown and the lineage is blocked instead of
	// cancelled.
	ReplannerCancel = define[CancelLineageInput, Lineage]("replanner", "cancel", "POST", "/v1/lineages/{id}/cancel", trusted,
		"Cancel a lineage")

	// ReplannerGet returns a lineage. With wait_ms, it first waits until the plan no longer needs a
	// person's decision or that time has passed.
	ReplannerGet = define[GetInput, Lineage]("replanner", "get", "GET", "/v1/lineages/{id}", trusted,
		"Get a lineage")

	// ReplannerList lists lineages, newest first. The items omit their plans and attempts.
	ReplannerList = define[ListLineagesInput, Page[Lineage]]("replanner", "list", "GET", "/v1/lineages", trusted,
		"List lineages")

	// ReplannerHistory returns the events of a lineage, oldest first.
	ReplannerHistory = define[IDInput, History]("replanner", "history", "GET", "/v1/lineages/{id}/history", trusted,
		"Get a lineage's history")

	// ReplannerExplain returns a lineage with the reason why each plan was selected, the comparison of
	// each plan's cost with the budget, and the hash chain.
	ReplannerExplain = define[IDInput, Explanation]("replanner", "explain", "GET", "/v1/lineages/{id}/explain", trusted,
		"Explain a lineage")
)

// LineageState is the state of a lineage.
type LineageState string

// These are the states of a lineage. A lineage never returns to LineageActive.
const (
	// LineageActive means that the lineage is in progress.
	LineageActive LineageState = "active"
	// LineageCompleted means that the lineage's last node succeeded.
	LineageCompleted LineageState = "completed"
	// LineageCancelled means that the lineage was cancelled while no node was running.
	LineageCancelled LineageState = "cancelled"
	// LineageBlocked means that the lineage ended with a node whose outcome is unknown. Its task
	// cannot start another lineage until the outcome is reconciled.
	LineageBlocked LineageState = "blocked"
)

// Trigger is the reason for replacing a plan. The server refuses a trigger that the lineage's
// record does not support.
type Trigger string

// These are the triggers of a replan.
const (
	// TriggerExecutionFailed means that the named node was reported as execution_failed.
	TriggerExecutionFailed Trigger = "execution_failed"
	// TriggerValidationFailed means that the named node was reported as validation_failed.
	TriggerValidationFailed Trigger = "validation_failed"
	// TriggerCandidateUnavailable means that the named node was reported as candidate_unavailable, or
	// the catalogue no longer offers one of the plan's candidates.
	TriggerCandidateUnavailable Trigger = "candidate_unavailable"
	// TriggerStaleEvidence means that a candidate, price, estimate or budget has changed or expired,
	// or reported costs leave too little for the next node.
	TriggerStaleEvidence Trigger = "stale_evidence"
	// TriggerPolicyChanged means that the policy has changed since the plan was accepted.
	TriggerPolicyChanged Trigger = "policy_changed"
	// TriggerScopeChanged means that the task itself has changed. The replan needs a higher
	// scope_revision, a different task_fingerprint and new requirements.
	TriggerScopeChanged Trigger = "scope_changed"
	// TriggerPermitExpired means that the permit for the next node expired without being used.
	TriggerPermitExpired Trigger = "permit_expired"
	// TriggerAuthorityRefused means that the plan's authority was rejected.
	TriggerAuthorityRefused Trigger = "authority_refused"
)

// StartInput is the input of [ReplannerStart].
type StartInput struct {
	Budget          string `json:"budget" format:"name" doc:"The name of the budget that limits the task's spending."`
	TaskFingerprint string `json:"task_fingerprint" format:"ref" doc:"The host's identifier for the task. Lineages with the same budget and task fingerprint share one committed total."`
	ScopeRevision   int64  `json:"scope_revision" minimum:"0" maximum:"1000000000000000" doc:"The host's version number for the scope of the task. A replan for scope_changed must increase it."`

	Proposals    []Proposal   `json:"proposals" minItems:"1" maxItems:"64" doc:"The alternative plans to choose from."`
	Catalogue    string       `json:"catalogue,omitempty" format:"name" doc:"The name of the catalogue that prices the proposals. It is required unless the budget names a catalogue, in which case it cannot name a different one."`
	Policy       string       `json:"policy,omitempty" format:"name" doc:"The name of the policy to apply. If the budget names a policy, that policy applies and this field cannot name a different one."`
	Requirements Requirements `json:"requirements,omitzero" doc:"The conditions that every plan of the lineage must meet."`

	DataSubject string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The person whom the task is about, so that an admin can erase the lineage by that name. The budget's accounts then list the lineage's id in place of its task fingerprint."`

	Justification string   `json:"justification,omitempty" maxLength:"500" doc:"A one-line explanation for the person who is asked to approve the plan."`
	Evidence      []string `json:"evidence,omitempty" format:"ref" maxItems:"16" doc:"References to your own records, which are stored with the attempt."`
	MaxAttempts   int      `json:"max_attempts,omitzero" minimum:"1" maximum:"32" doc:"The maximum number of plans in the lineage, including the first. The default is 8."`
	MaxReplans    *int     `json:"max_replans,omitzero" minimum:"0" maximum:"32" doc:"The maximum number of times that the plan can be replaced. The default is 4."`
	Key           string   `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire."`
}

// ReplanInput is the input of [ReplannerReplan].
type ReplanInput struct {
	ID            string     `json:"id" format:"ulid" doc:"The ID of the lineage."`
	Head          string     `json:"head" maxLength:"200" doc:"The lineage's current head hash. The call fails with stale if the lineage has had another plan since."`
	Trigger       Trigger    `json:"trigger" enum:"execution_failed,validation_failed,candidate_unavailable,stale_evidence,policy_changed,scope_changed,permit_expired,authority_refused" doc:"Why the plan is being replaced. The call fails if the lineage's record does not support the trigger."`
	ScopeRevision int64      `json:"scope_revision" minimum:"0" maximum:"1000000000000000" doc:"The lineage's current scope revision, or a higher number if the trigger is scope_changed."`
	Proposals     []Proposal `json:"proposals" minItems:"1" maxItems:"64" doc:"The alternative plans to choose from."`
	Node          string     `json:"node,omitempty" format:"ref" doc:"The ID of the node that failed. It is required when the trigger refers to a reported failure."`

	TaskFingerprint string        `json:"task_fingerprint,omitempty" format:"ref" doc:"The new identifier for the task. The trigger scope_changed requires one that differs from the current identifier, and no other trigger can change it."`
	Requirements    *Requirements `json:"requirements,omitzero" doc:"The requirements that replace the lineage's current ones. The trigger scope_changed requires this field, even if it is an empty object, and no other trigger can change them."`

	Justification string   `json:"justification,omitempty" maxLength:"500" doc:"A one-line explanation for the person who is asked to approve the plan."`
	Evidence      []string `json:"evidence,omitempty" format:"ref" maxItems:"16" doc:"References to your own records, which are stored with the attempt."`
	Key           string   `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input does not replace the plan again, and the same key with different input fails with key_conflict. Keys never expire."`
}

// Permit allows one dispatch of one node. A permit reserves nothing until it is used.
type Permit struct {
	ID        string    `json:"id" doc:"The ID of the permit."`
	Node      string    `json:"node" doc:"The ID of the node that the permit is for."`
	ExpiresAt time.Time `json:"expires_at" doc:"The time at which the permit expires."`
}

// DispatchInput is the input of [ReplannerDispatch].
type DispatchInput struct {
	ID     string `json:"id" format:"ulid" doc:"The ID of the lineage."`
	Permit string `json:"permit" format:"ulid" doc:"The ID of the permit to use."`
	Key    string `json:"key" minLength:"1" maxLength:"200" doc:"The idempotency key of the dispatch. Generate it at random in the process that will run the node, and reuse it only to retry this call."`
}

// Dispatch is the result of [ReplannerDispatch], which authorizes the caller to run one node.
type Dispatch struct {
	Node      string  `json:"node" doc:"The ID of the node to run."`
	Reserved  Decimal `json:"reserved" doc:"The amount reserved for the node, which is its estimated cost. A reservation is never released."`
	Committed Decimal `json:"committed" doc:"The total committed to the task, including this reservation."`
	Replayed  bool    `json:"replayed" doc:"Whether the permit had already been used with this key, in which case this call reserved nothing more."`
}

// ReportInput is the input of [ReplannerReport].
type ReportInput struct {
	ID        string  `json:"id" format:"ulid" doc:"The ID of the lineage."`
	Node      string  `json:"node" format:"ref" doc:"The ID of the dispatched node."`
	Outcome   Outcome `json:"outcome" enum:"success,execution_failed,validation_failed,candidate_unavailable,outcome_unknown" doc:"How the node ended."`
	Usage     Usage   `json:"usage,omitzero" doc:"What the node actually used. If that costs more than was reserved, the difference is added to the task's committed total."`
	LatencyMS *int64  `json:"latency_ms,omitzero" minimum:"0" maximum:"31536000000" doc:"How long the node took, in milliseconds."`
	Permit    string  `json:"permit,omitempty" format:"ulid" doc:"The ID of the permit with which the node was dispatched. It prevents a late retry from being applied to a node with the same ID in a later plan."`
}

// ReconcileLineageInput is the input of [ReplannerReconcile].
type ReconcileLineageInput struct {
	ID       string  `json:"id" format:"ulid" doc:"The ID of the blocked lineage."`
	Outcome  Outcome `json:"outcome" enum:"success,execution_failed,validation_failed,candidate_unavailable" values:"Outcome,-OutcomeUnknown" doc:"How the node really ended."`
	Evidence string  `json:"evidence" maxLength:"500" doc:"A one-line note that says where the real outcome was found."`
	Usage    Usage   `json:"usage,omitzero" doc:"What the node actually used, if that is known. Any cost above what was already counted for the node is added to the task's committed total."`
}

// CancelLineageInput is the input of [ReplannerCancel].
type CancelLineageInput struct {
	ID     string `json:"id" format:"ulid" doc:"The ID of the lineage to cancel."`
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"The reason for the cancellation, which is stored with it."`
}

// ListLineagesInput is the input of [ReplannerList]. A lineage is listed only if it matches every
// filter that is set.
type ListLineagesInput struct {
	State        LineageState `json:"state,omitempty" enum:"active,completed,cancelled,blocked" doc:"Lists only the lineages in this state."`
	Budget       string       `json:"budget,omitempty" format:"name" doc:"Lists only the lineages under the budget with this name."`
	Unreconciled bool         `json:"unreconciled,omitzero" doc:"Whether to list only the blocked lineages that have not been reconciled yet."`
	Limit        int          `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor       string       `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// Lineage is one step of a task, together with every plan that has been tried for it.
type Lineage struct {
	ID        string       `json:"id" doc:"The ID of the lineage."`
	State     LineageState `json:"state" doc:"The current state of the lineage."`
	Revision  int64        `json:"revision" doc:"The revision of the lineage, which starts at 1 and increases with each change."`
	Head      string       `json:"head" doc:"The lineage's current head hash, which is the hash of the newest entry in its hash chain."`
	Owner     string       `json:"owner" doc:"The name of the principal who started the lineage."`
	CreatedAt time.Time    `json:"created_at" doc:"The time when the lineage was started."`
	UpdatedAt time.Time    `json:"updated_at" doc:"The time when the lineage last changed."`

	Budget          string       `json:"budget" doc:"The name of the budget that limits the task's spending."`
	Catalogue       string       `json:"catalogue" doc:"The name of the catalogue that prices the lineage's plans."`
	Policy          string       `json:"policy,omitempty" doc:"The name of the policy that applies to the lineage, if there is one."`
	TaskFingerprint string       `json:"task_fingerprint" doc:"The host's identifier for the task."`
	ScopeRevision   int64        `json:"scope_revision" doc:"The host's current version number for the scope of the task."`
	Requirements    Requirements `json:"requirements,omitzero" doc:"The conditions that the lineage's plans must meet. It is absent if there are none."`
	MaxAttempts     int          `json:"max_attempts" doc:"The maximum number of plans in the lineage, including the first."`
	MaxReplans      int          `json:"max_replans" doc:"The maximum number of times that the plan can be replaced."`

	NextNode   string    `json:"next_node,omitempty" doc:"The ID of the node that the next permit will be for. It is absent while a node is running, after a failure that no node follows, and once the lineage has ended."`
	Dispatched string    `json:"dispatched,omitempty" doc:"The ID of the node that has been dispatched but not yet reported, if there is one."`
	Authority  Authority `json:"authority" doc:"What the current plan is allowed to spend and do."`
	Held       bool      `json:"held,omitzero" doc:"Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field."`
	Plan       *Plan     `json:"plan,omitempty" doc:"The current plan. Lists omit this field."`
	Attempts   []Attempt `json:"attempts,omitempty" doc:"The lineage's attempts, oldest first. The last one belongs to the current plan. Lists omit this field."`

	Cancellation   *Cancellation   `json:"cancellation,omitempty" doc:"Who cancelled the lineage and why. It is absent if nobody has."`
	Reconciliation *Reconciliation `json:"reconciliation,omitempty" doc:"How the node with an unknown outcome really ended. It is present only after a blocked lineage has been reconciled."`

	Teams []string `json:"teams,omitempty" doc:"The teams that the lineage belongs to, which never change. It is absent if it belongs to none."`

	DataSubject string    `json:"data_subject,omitempty" doc:"The person whom the task is about, if the host named one."`
	ErasedAt    time.Time `json:"erased_at,omitzero" doc:"The time when the lineage was erased, if it was. It then has no task fingerprint, data subject, requirements, plan, attempts, reasons or evidence, and its hash chain has no entries."`
}

// Reconciliation records how a node with an unknown outcome really ended.
type Reconciliation struct {
	Outcome  Outcome   `json:"outcome" values:"Outcome,-OutcomeUnknown" doc:"How the node really ended."`
	Evidence string    `json:"evidence" doc:"Where the real outcome was found."`
	Usage    Usage     `json:"usage,omitzero" doc:"What the node actually used, if that was given."`
	By       string    `json:"by" doc:"The name of the principal who reconciled the lineage."`
	At       time.Time `json:"at" doc:"The time of the reconciliation."`
}
