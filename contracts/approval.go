package contracts

import (
	"encoding/json"
	"time"
)

// These are the approval service's operations on requests.
var (
	// ApprovalOpen opens a request, which asks a person for a decision. The call returns immediately.
	// Wait for the resolution with [ApprovalGet], and then call [ApprovalResume] before you act.
	//
	// If the input names an action, the caller's rule set decides who must approve. A rule can also
	// approve the request immediately, or deny it, in which case the call fails with denied.
	ApprovalOpen = define[OpenInput, Request]("approval", "open", "POST", "/v1/approvals", everyone,
		"Open a request")

	// ApprovalGet returns a request. With wait_ms, it first waits until the request is resolved or
	// that time has passed. Agents and hosts can read only their own requests.
	ApprovalGet = define[GetInput, Request]("approval", "get", "GET", "/v1/approvals/{id}", everyone,
		"Get a request")

	// ApprovalList lists requests, newest first. The items omit content, continuation and on_expired.
	// Agents and hosts see only their own requests.
	ApprovalList = define[ListInput, Page[Request]]("approval", "list", "GET", "/v1/approvals", everyone,
		"List requests")

	// ApprovalDecide records the caller's verdict on a pending request. An approval resolves the
	// request once the quorum is reached, and any other verdict resolves it immediately. Repeating the
	// same verdict changes nothing.
	ApprovalDecide = define[DecideInput, Request]("approval", "decide", "POST", "/v1/approvals/{id}/decide", operators,
		"Decide a request")

	// ApprovalCancel cancels an unresolved request. It also ends the request's run, which cancels the
	// run's other unresolved requests.
	ApprovalCancel = define[CancelInput, Request]("approval", "cancel", "POST", "/v1/approvals/{id}/cancel", everyone,
		"Cancel a request")

	// ApprovalResume returns the outcome of a resolved request to its requester, with the approved
	// content if there is any. The first key that is used claims the outcome. A retry with that key is
	// answered again, and any other key fails with already_resumed.
	//
	// For an approved action, the result includes a proof. The call fails with stale if the rule set
	// has changed so that it denies the action, or requires approvers that the request did not get.
	ApprovalResume = define[ResumeInput, Resumption]("approval", "resume", "POST", "/v1/approvals/{id}/resume", everyone,
		"Resume a resolved request")

	// ApprovalHistory returns the events of a request, oldest first, every version of its content if it
	// was edited, and the votes that no longer count. An edit from before an escalation is in the history
	// of the request in escalated_from.
	ApprovalHistory = define[IDInput, History]("approval", "history", "GET", "/v1/approvals/{id}/history", everyone,
		"Get a request's history")
)

// State is the state of a request.
type State string

// These are the states of a request. All but StateQueued and StatePending are final.
const (
	// StateQueued means that the request is waiting for its turn in a run. It has no deadline yet and
	// cannot be decided.
	StateQueued State = "queued"
	// StatePending means that the request is waiting for a person to decide it.
	StatePending State = "pending"
	// StateApproved means that the request was approved.
	StateApproved State = "approved"
	// StateRejected means that a person rejected the request.
	StateRejected State = "rejected"
	// StateChangesRequested means that a person sent the review request back for changes.
	StateChangesRequested State = "changes_requested"
	// StateExpired means that the request's deadline passed without a decision.
	StateExpired State = "expired"
	// StateCancelled means that the request was cancelled, or its run ended first.
	StateCancelled State = "cancelled"
	// StateSuperseded means that the service that opened the request withdrew it, for example because
	// a draft or a plan was replaced.
	StateSuperseded State = "superseded"
	// StateDenied means that the requester's rule set denied the action, so nobody was asked.
	StateDenied State = "denied"
)

// Resolved reports whether s is a final state, which is any state other than [StateQueued] and
// [StatePending].
func (s State) Resolved() bool { return s != StateQueued && s != StatePending }

// RequestKind determines which verdicts a request accepts.
type RequestKind string

// These are the kinds of request. A request of either kind blocks its branch of the run until it
// is resolved.
const (
	// KindApprove means that the request can be approved or rejected.
	KindApprove RequestKind = "approve"
	// KindReview means that the request can be approved, rejected or sent back for changes.
	KindReview RequestKind = "review"
)

// Verdict is a person's answer to a request.
type Verdict string

// These are the verdicts that a person can give.
const (
	// Approve means that the person approves the request.
	Approve Verdict = "approve"
	// Reject means that the person rejects the request.
	Reject Verdict = "reject"
	// RequestChanges means that the person sends the request back for changes. Only a review accepts
	// this verdict.
	RequestChanges Verdict = "request_changes"
)

// These are the priorities of a request or a draft.
const (
	// PriorityP0 means that the request has the highest priority.
	PriorityP0 = "P0"
	// PriorityP1 means that the request has a high priority.
	PriorityP1 = "P1"
	// PriorityP2 means that the request has the normal priority.
	PriorityP2 = "P2"
	// PriorityP3 means that the request has the lowest priority.
	PriorityP3 = "P3"
)

// OpenInput is the input of [ApprovalOpen]. It needs either a title or an action.
type OpenInput struct {
	Title   string          `json:"title,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The question that the person is asked. It is required unless action is given."`
	Content json.RawMessage `json:"content,omitzero" maxBytes:"262144" doc:"The action or data to approve, as any JSON value of up to 256 KiB. Resuming the request returns it if the request was approved."`
	Kind    RequestKind     `json:"kind,omitempty" enum:"approve,review" doc:"The kind of request, which determines the verdicts it accepts. The default is approve."`
	Key     string          `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire."`

	Priority      string       `json:"priority,omitempty" enum:"P0,P1,P2,P3" values:"Priority*" doc:"The priority, which orders the request in the queue. The default is P2."`
	TimeoutMS     int64        `json:"timeout_ms,omitzero" minimum:"1" maximum:"31536000000" doc:"The time from when the request becomes pending until its deadline, in milliseconds. The default is 24 hours."`
	Escalate      []Escalation `json:"escalate,omitempty" maxItems:"16" doc:"The escalation steps, in order. Each time a deadline passes, the next step opens a new request for its role."`
	RemindAfterMS int64        `json:"remind_after_ms,omitzero" minimum:"1" maximum:"31536000000" doc:"The time after which people get one reminder if the request is still pending, in milliseconds from when it became pending. By default there is no reminder."`

	Role                 string `json:"role,omitempty" format:"name" doc:"The role that a person must have to decide the request. By default any operator or admin may decide it."`
	Quorum               int    `json:"quorum,omitzero" minimum:"1" maximum:"32" doc:"The number of different people who must approve. The default is 1."`
	OnBehalfOf           string `json:"on_behalf_of,omitempty" format:"name" doc:"The name of a principal for whom the request is made. Like the requester, that principal may not decide it."`
	DistinctFromPrevious bool   `json:"distinct_from_previous,omitzero" doc:"Whether to prevent the same person from deciding both this request and the previous request of the run."`
	Editable             bool   `json:"editable,omitzero" doc:"Whether an approver may replace the content when approving."`

	Continuation json.RawMessage `json:"continuation,omitzero" maxBytes:"131072" doc:"The state that the requester needs to continue its work, as any JSON value of up to 128 KiB. Resuming the request returns it if the request was approved."`
	OnExpired    json.RawMessage `json:"on_expired,omitzero" maxBytes:"131072" doc:"What the requester should do if nobody decides in time, as any JSON value of up to 128 KiB. Resuming returns it if the request expired with no escalation left. Without it, such an expiry ends the run."`
	Callback     string          `json:"callback,omitempty" format:"name" doc:"The name of a callback in the server's configuration, to which the resolution is posted. The callback's configuration can set the role and a minimum quorum."`

	RunID  string `json:"run_id,omitempty" format:"ulid" doc:"The ID of one of the caller's runs, to which the request is added. By default the request gets a run of its own."`
	Branch string `json:"branch,omitempty" maxLength:"200" doc:"The caller's name for the branch of the run that waits for this request."`

	Action string `json:"action,omitempty" minLength:"1" maxLength:"64" doc:"The name of an action in the caller's rule set, or tool:call for a gate's tool call. The content is then the action's arguments or the tool call, as an object, and the server sets the title, role, quorum, timeout and escalation. The caller may give a higher quorum or a shorter timeout, and may give neither a title, a role, escalation steps nor a callback."`

	DataSubject string `json:"data_subject,omitempty" maxLength:"200" pattern:"\\S" patternDescription:"not blank" doc:"The person whom the content is about, such as an address or a customer number, by which an admin can erase the request. If the action names an argument as its data_subject, the value of that argument takes its place."`
}

// Escalation is one escalation step, which asks another role after a deadline has passed.
type Escalation struct {
	Role      string `json:"role" format:"name" doc:"The role that a person must have to decide the escalated request."`
	TimeoutMS int64  `json:"timeout_ms,omitzero" minimum:"1" maximum:"31536000000" doc:"The time until the escalated request's deadline, in milliseconds. The default is 24 hours."`
}

// IDInput is the input of the operations that take only the ID of a record.
type IDInput struct {
	ID string `json:"id" format:"ulid" doc:"The ID of the record that the operation applies to."`
}

// GetInput is the input of [ApprovalGet], [DeliveryGet] and [ReplannerGet].
type GetInput struct {
	ID     string `json:"id" format:"ulid" doc:"The ID of the record to read."`
	WaitMS int64  `json:"wait_ms,omitzero" minimum:"0" maximum:"60000" doc:"The longest time to wait for the record to settle, in milliseconds. When the time has passed, the call returns the record as it is. By default the call does not wait."`
}

// ListInput is the input of [ApprovalList]. A request is listed only if it matches every filter
// that is set.
type ListInput struct {
	State  State  `json:"state,omitempty" enum:"queued,pending,approved,rejected,changes_requested,expired,cancelled,superseded,denied" doc:"Lists only the requests in this state."`
	Owner  string `json:"owner,omitempty" format:"name" doc:"Lists only the requests that this principal opened, or that a service opened for it."`
	Role   string `json:"role,omitempty" format:"name" doc:"Lists only the requests that require this role."`
	RunID  string `json:"run_id,omitempty" format:"ulid" doc:"Lists only the requests of this run."`
	Key    string `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"Lists only the requests that were opened with this idempotency key."`
	OwnKey string `json:"own_key,omitempty" minLength:"1" maxLength:"200" doc:"Lists only the request that this idempotency key of the caller's names, even if it has been erased. The call fails with gone if that request has been retired. No other filter can be set."`
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// DecideInput is the input of [ApprovalDecide].
type DecideInput struct {
	ID            string          `json:"id" format:"ulid" doc:"The ID of the request to decide."`
	Verdict       Verdict         `json:"verdict" enum:"approve,reject,request_changes" doc:"The caller's verdict."`
	Digest        string          `json:"digest" minLength:"1" maxLength:"128" doc:"The digest of the request as the person saw it, before any edit in this call. The call fails with stale if it is not the request's current digest."`
	Comment       string          `json:"comment,omitempty" maxLength:"4096" doc:"A comment to record with the verdict, such as the reason for a rejection."`
	EditedContent json.RawMessage `json:"edited_content,omitzero" maxBytes:"262144" doc:"The content to approve in place of the current content, as any JSON value of up to 256 KiB. It requires the verdict approve and an editable request. A change gives the request a new digest and discards earlier votes."`
	Nonce         string          `json:"nonce,omitempty" maxLength:"200" doc:"A value of the caller's choice to record with the verdict. The default is a random value."`

	Grant GrantTerms `json:"grant,omitzero" doc:"The terms on which to allow the request's grantable pattern from now on, in addition to approving the request. The grant is given only if every approver asks for it, and has the narrowest of their terms."`
}

// CancelInput is the input of [ApprovalCancel] and [ApprovalCancelRun].
type CancelInput struct {
	ID     string `json:"id" format:"ulid" doc:"The ID of the request or run to cancel."`
	Reason string `json:"reason,omitempty" maxLength:"4096" doc:"The reason for the cancellation, which is stored with it."`

	OnlyEnding *[]string `json:"only_ending,omitzero" maxItems:"65" doc:"The IDs of the requests that the caller expects to be cancelled or voided. The call fails with stale if it would cancel or void any other. By default it ends all of the run's requests."`
}

// ResumeInput is the input of [ApprovalResume].
type ResumeInput struct {
	ID  string `json:"id" format:"ulid" doc:"The ID of the request to resume."`
	Key string `json:"key" minLength:"1" maxLength:"200" doc:"The idempotency key that claims the outcome. Generate it at random in the process that will act, and reuse it only to retry this call."`
}

// Request is a question for a person, together with its current state. Lists omit its content,
// continuation and on_expired fields.
type Request struct {
	ID        string      `json:"id" doc:"The ID of the request."`
	State     State       `json:"state" doc:"The current state of the request."`
	Digest    string      `json:"digest" doc:"The value that a decision must name. It is a hexadecimal SHA-256 hash over the id, kind, requester, title, content, continuation, on_expired and callback."`
	Kind      RequestKind `json:"kind" doc:"The kind of request, which determines the verdicts it accepts."`
	Requester string      `json:"requester" doc:"The name of the principal or service that opened the request."`
	Origin    string      `json:"origin,omitempty" values:"DraftOrigin,GateKind,TopUpOrigin" doc:"What a service opened the request for. It is absent if a caller opened the request, and callers cannot set it."`
	Title     string      `json:"title" doc:"The question that the person is asked."`

	Content      json.RawMessage `json:"content,omitzero" doc:"The current content, including any edit by an approver. It is absent if the request has none, and in lists."`
	Continuation json.RawMessage `json:"continuation,omitzero" doc:"The state that the requester stored in order to continue its work. It is absent if the request has none, and in lists."`
	OnExpired    json.RawMessage `json:"on_expired,omitzero" doc:"The value that the requester gets back if nobody decides in time. It is absent if the request has none, and in lists."`
	Callback     string          `json:"callback,omitempty" doc:"The name of the callback to which the resolution is posted, if there is one."`

	Key                  string       `json:"key,omitempty" doc:"The idempotency key with which the request was opened, if there was one."`
	Priority             string       `json:"priority,omitempty" values:"Priority*" doc:"The priority of the request. If it is absent, the request is queued as P2."`
	TimeoutMS            int64        `json:"timeout_ms,omitzero" doc:"The time from when the request becomes pending until its deadline, in milliseconds. It is absent if a service opened the request."`
	Escalate             []Escalation `json:"escalate,omitempty" doc:"The escalation steps that remain, in order."`
	RemindAfterMS        int64        `json:"remind_after_ms,omitzero" doc:"The time after which people get one reminder, in milliseconds from when the request became pending. It is absent if no reminder was requested."`
	Role                 string       `json:"role,omitempty" doc:"The role that a person must have to decide the request. If it is absent, any operator or admin may decide."`
	Quorum               int          `json:"quorum" doc:"The number of different people who must approve. It is 0 if a rule allowed or denied the request."`
	OnBehalfOf           string       `json:"on_behalf_of,omitempty" doc:"The principal for whom the request was made, who may not decide it. If a service opened the request, this is the principal whose draft or plan it is about."`
	DistinctFromPrevious bool         `json:"distinct_from_previous,omitzero" doc:"Whether the same person is prevented from deciding both this request and the previous request of the run."`
	Editable             bool         `json:"editable,omitzero" doc:"Whether an approver may replace the content."`
	RunID                string       `json:"run_id" doc:"The ID of the request's run. A request that was opened without a run has a run of its own, with the same ID."`
	Branch               string       `json:"branch,omitempty" doc:"The requester's name for the branch of the run that waits for this request, if it gave one."`

	CreatedAt     time.Time     `json:"created_at" doc:"The time when the request was opened."`
	Deadline      time.Time     `json:"deadline,omitzero" doc:"The time when the request expires. It is set when the request becomes pending and never changes. A draft's request has no deadline."`
	DueAt         time.Time     `json:"due_at,omitzero" doc:"The time that orders a draft's request in the queue in place of a deadline. It is the draft's auto_send_after, unless the timed approval has been stopped, or else its send_by. It is absent if the draft has neither."`
	Votes         []Vote        `json:"votes" nullable:"false" doc:"The verdicts that have been given on the current digest, oldest first."`
	EditedBy      string        `json:"edited_by,omitempty" doc:"The approver who wrote the current content. It is absent if the content was never edited."`
	Decision      *Decision     `json:"decision,omitempty" doc:"The vote that resolved the request. It is present only in the states approved, rejected and changes_requested, and is absent if a rule allowed the request."`
	Cancellation  *Cancellation `json:"cancellation,omitempty" doc:"Who cancelled the request and why. It is present only in the state cancelled."`
	ResolvedAt    time.Time     `json:"resolved_at,omitzero" doc:"The time when the request reached its final state. It is absent until then."`
	EscalatedFrom string        `json:"escalated_from,omitempty" doc:"The ID of the expired request that this one took over from, if it is an escalation."`
	EscalatedTo   string        `json:"escalated_to,omitempty" doc:"The ID of the request that took over when this one expired, if it was escalated."`
	ResumedAt     time.Time     `json:"resumed_at,omitzero" doc:"The time when the requester first resumed the request. It is absent until then."`
	Held          bool          `json:"held,omitzero" doc:"Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field."`

	Action          string    `json:"action,omitempty" doc:"The name of the action that the request asks for. If it is present, the server wrote the title and chose the approvers. If it is absent, the title is the requester's own text."`
	RuleSet         string    `json:"ruleset,omitempty" doc:"The name of the rule set that set the request's terms. It is absent if the requester was not bound to one."`
	RuleSetRevision int64     `json:"ruleset_revision,omitzero" doc:"The revision of the rule set that most recently judged the request."`
	Rule            *Rule     `json:"rule,omitempty" doc:"The rule that allowed the action, denied it or asked for approval. It is present only with action."`
	ResumeBy        time.Time `json:"resume_by,omitzero" doc:"The time at which the approval lapses unless the request has been resumed. It is present only if a grant or a rule with up_to allowed the request."`
	StaleAt         time.Time `json:"stale_at,omitzero" doc:"The time when resuming the request first failed with stale, because the rules had changed. It is absent again if a later resume succeeds."`
	RedeemedBy      string    `json:"redeemed_by,omitempty" doc:"The name of the principal that redeemed the request's proof. It is absent until then."`
	RedeemedAt      time.Time `json:"redeemed_at,omitzero" doc:"The time when the request's proof was redeemed. It is absent until then."`

	Place     string        `json:"place,omitempty" doc:"The project and the machine that a tool call names, shortened for a list. They are the requester's own word. It is present only with the action tool:call."`
	Grantable Grantable     `json:"grantable,omitzero" doc:"What the approvers can also allow in advance. It is present only for a tool call that a grantable rule certainly covers."`
	GrantID   string        `json:"grant_id,omitempty" doc:"The ID of the grant that allowed the request. If it is the request's own ID, its approvers gave that grant."`
	Voided    *Cancellation `json:"voided,omitempty" doc:"Who ended the run of an approved request before it was resumed, and why. Such an approval releases nothing."`

	VoidedVoters []string `json:"voided_voters,omitempty" doc:"The people whose approval an edit has voided, and who have not voted since."`

	Warnings []RequestWarning `json:"warnings,omitempty" doc:"Reasons why the request may never be approved, or may no longer be wanted, based on the principals that exist now. It is present only while the request is unresolved. Among the lists, only the queue includes it."`

	Teams []string `json:"teams,omitempty" doc:"The teams that the request belongs to, which never change. It is absent if it belongs to none."`

	DataSubject string    `json:"data_subject,omitempty" doc:"The person whom the current content is about, if the requester or the action named one."`
	ErasedAt    time.Time `json:"erased_at,omitzero" doc:"The time when an admin erased the request. Its title is then empty, and it has no content, key, comments or reasons. It is absent until then."`
}

// RequestWarning is a reason why a request may never be approved, or may no longer be wanted.
type RequestWarning struct {
	Code   RequestWarningCode `json:"code" doc:"The stable name of the warning."`
	Detail string             `json:"detail" doc:"The cause and what to do about it, for a person to read."`
}

// RequestWarningCode is the stable name of a [RequestWarning].
type RequestWarningCode string

// These are the warnings that a request can have.
const (
	// WarnUnheldRole means that no operator or admin has the role of the request, or of one of its
	// escalation steps. For a team's request, only its members and the admins count.
	WarnUnheldRole RequestWarningCode = "unheld_role"
	// WarnUnreachableQuorum means that fewer people may approve than the quorum requires.
	WarnUnreachableQuorum RequestWarningCode = "unreachable_quorum"
	// WarnUnknownOnBehalfOf means that no principal has the name in on_behalf_of, so the field keeps
	// nobody from deciding.
	WarnUnknownOnBehalfOf RequestWarningCode = "unknown_on_behalf_of"
	// WarnOwnerRevoked means that the principal who caused the request has been revoked.
	WarnOwnerRevoked RequestWarningCode = "owner_revoked"
	// WarnOwnerExpired means that the token of the principal who caused the request has expired.
	WarnOwnerExpired RequestWarningCode = "owner_expired"
)

// Vote is one person's verdict on a request.
type Vote struct {
	Verdict Verdict   `json:"verdict" doc:"The verdict that was given."`
	By      string    `json:"by" doc:"The name of the principal who gave the verdict, or auto-ttl for the timed approval of a draft."`
	At      time.Time `json:"at" doc:"The time when the verdict was recorded."`
	Comment string    `json:"comment,omitempty" doc:"The person's comment, if they gave one."`
	Nonce   string    `json:"nonce" doc:"The nonce that came with the verdict, or one that the server generated."`

	Grant GrantTerms `json:"grant,omitzero" doc:"The terms of the grant that the person agreed to with this approval, if any."`

	Role string `json:"role,omitempty" doc:"The role that the request required, and that the person held when they voted. It is absent if no role was required, and in votes that were stored without it."`
	For  string `json:"for,omitempty" doc:"The name of the colleague whose role the person used under a delegation. It is absent if the person voted in their own right."`
}

// Signer names who gave the vote, for a person to read. Under a delegation it names both people.
func (v Vote) Signer() string {
	if v.For != "" {
		return v.By + " for " + v.For
	}
	return v.By
}

// Decision is the vote that resolved a request.
type Decision struct {
	ID string `json:"id" doc:"The ID of the decision."`
	Vote
}

// Cancellation records who cancelled a request or a lineage, and why.
type Cancellation struct {
	By     string `json:"by,omitempty" doc:"The name of the principal who cancelled the record. It is absent if no principal did so directly, as when another request ended the run."`
	Reason string `json:"reason,omitempty" doc:"The reason for the cancellation, if one was given."`
}

// Resumption is the outcome of a request, as returned to its requester. Act on the content in this
// result rather than on what you submitted, because an approver may have edited it.
type Resumption struct {
	ID       string `json:"id" doc:"The ID of the request."`
	Outcome  State  `json:"outcome" values:"State,-StateQueued,-StatePending" doc:"The final state of the request. Act only if it is approved. An approved request has the outcome cancelled if its run ended before it was resumed, or has been cancelled since. It has the outcome expired if it was resumed at or after its resume_by time."`
	Replayed bool   `json:"replayed" doc:"Whether the request had already been resumed with this key, which makes this call a retry."`

	Decision *Decision `json:"decision,omitempty" doc:"The vote that resolved the request. It is absent if nobody decided, and when the outcome is cancelled."`
	Digest   string    `json:"digest" doc:"The digest of the request when it was resolved."`
	Role     string    `json:"role,omitempty" doc:"The role that a person needed to decide the request, if one was required."`
	Quorum   int       `json:"quorum" doc:"The number of different people who had to approve. It is 0 if a rule allowed or denied the request."`
	Signers  []string  `json:"signers" nullable:"false" doc:"The names of the principals who approved. The list is empty unless the outcome is approved, and also if a rule allowed the request."`

	Content      json.RawMessage `json:"content,omitzero" doc:"The approved content, including any edit. It is present only if the outcome is approved and the request has content."`
	Continuation json.RawMessage `json:"continuation,omitzero" doc:"The continuation that the requester stored. It is present only if the outcome is approved and the request has one."`
	OnExpired    json.RawMessage `json:"on_expired,omitzero" doc:"The on_expired value that the requester stored. It is present only if the request expired with no escalation left and its run can continue."`
	EscalatedTo  string          `json:"escalated_to,omitempty" doc:"The ID of the request to wait for next. It is present only if this request expired and was escalated."`

	RunID      string          `json:"run_id" doc:"The ID of the request's run."`
	Branch     string          `json:"branch,omitempty" doc:"The requester's name for the branch of the run, if it gave one."`
	Checkpoint json.RawMessage `json:"checkpoint,omitzero" doc:"The run's checkpoint at the time when the request was first resumed. It is absent if the run had none."`
	Revision   int64           `json:"revision" doc:"The revision of the returned checkpoint, or 0 if there is none."`

	Action string `json:"action,omitempty" doc:"The name of the action that the request asked for, if it asked for one."`
	Rule   *Rule  `json:"rule,omitempty" doc:"The rule that allowed the action, denied it or asked for approval. It is present only with action."`
	Proof  string `json:"proof,omitempty" doc:"A signed statement that this action was approved with this content, as a compact JWS. Give it to the service that performs the action. It is present only if the outcome is approved and the request asked for an action other than a tool call."`
}

// History is the record of what happened to a request, an obligation or a lineage.
type History struct {
	Items    []Event   `json:"items" nullable:"false" doc:"The events of the record, oldest first."`
	Versions []Version `json:"versions,omitempty" doc:"The content of a request as it was opened, followed by its content after each edit. It is present only for a request that was edited."`

	VoidedVotes []VoidedVote `json:"voided_votes,omitempty" doc:"The votes on a request that no longer count, in the order in which they were voided."`
}

// VoidedVote is a vote that was taken off a request before the request was resolved.
type VoidedVote struct {
	Vote
	Digest   string    `json:"digest" doc:"The digest that the vote was for."`
	Cause    VoidCause `json:"cause" doc:"Why the vote no longer counts."`
	VoidedBy string    `json:"voided_by" doc:"The name of the person whose action voided the vote."`
	VoidedAt time.Time `json:"voided_at" doc:"The time when the vote was voided."`
}

// VoidCause says why a vote no longer counts.
type VoidCause string

// These are the reasons why a vote no longer counts.
const (
	// VoidedByEdit means that an approver replaced the content that the vote was for.
	VoidedByEdit VoidCause = "edit"
	// VoidedByAdmin means that an admin voided the votes of a revoked person.
	VoidedByAdmin VoidCause = "admin"
	// VoidedByVoter means that the voter gave another verdict.
	VoidedByVoter VoidCause = "voter"
)

// Version is one version of a request's content.
type Version struct {
	Digest  string          `json:"digest" doc:"The digest that the request had with this content."`
	By      string          `json:"by" doc:"The name of the requester or approver who wrote this version."`
	At      time.Time       `json:"at" doc:"The time when this version was written."`
	Content json.RawMessage `json:"content,omitzero" doc:"The content of this version. It is absent if the request had no content."`
	Title   string          `json:"title,omitempty" doc:"The title that the request had with this content. It is present only for an action or a top-up, whose title follows its content."`
	Comment string          `json:"comment,omitempty" doc:"The comment that the approver gave with this edit. It is present only if the edit did not also count as their vote."`
}
