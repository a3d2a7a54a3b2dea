package contracts

import "time"

// ApprovalDecisions lists the decisions about requests, in the order in which they were stored. It has one
// item for each vote and edit, for each vote or approval that was voided, and for each other way in which a
// request ends. Agents and hosts see only the decisions about their own requests.
//
// A new decision always comes after every cursor that has been returned, so paging neither repeats nor
// misses an item. A cursor is valid on every replica and after a restart, but not after a restore.
var ApprovalDecisions = define[DecisionsInput, Page[DecisionEntry]]("approval", "decisions", "GET", "/v1/decisions", everyone,
	"List decisions")

// DecisionsInput is the input of [ApprovalDecisions].
type DecisionsInput struct {
	Since  time.Time `json:"since,omitzero" doc:"Lists only the decisions that were made at or after this time."`
	Until  time.Time `json:"until,omitzero" doc:"Lists only the decisions that were made before this time. It must be later than since."`
	Limit  int       `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string    `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// DecisionEntry is one decision about a request. Its fields voided, outcome and resumed_at describe the
// request as it is now, and the others never change unless the request is erased.
type DecisionEntry struct {
	EventID string    `json:"event_id" doc:"The ID of the event that records the decision, which also identifies it in an audit export."`
	At      time.Time `json:"at" doc:"The time of the decision."`

	RequestID  string   `json:"request_id" doc:"The ID of the request."`
	Topic      Topic    `json:"topic" doc:"What the request is about."`
	Action     string   `json:"action,omitempty" doc:"The name of the action that the request asks for. If it is present, the server wrote the title."`
	Title      string   `json:"title" doc:"The title that the request had after the decision."`
	Owner      string   `json:"owner" doc:"The name of the principal who opened the request, or whose draft, plan or call it is about."`
	OnBehalfOf string   `json:"on_behalf_of,omitempty" doc:"The principal for whom the owner said that it made the request, if it named one."`
	Teams      []string `json:"teams,omitempty" doc:"The teams that the request belongs to. It is absent if it belongs to none."`

	Digest         string `json:"digest" doc:"The digest that the decision is about. For an edit, it is the digest of the new content."`
	PreviousDigest string `json:"previous_digest,omitempty" doc:"The digest that an edit replaced. It is present only for an edit."`

	Verdict DecisionVerb `json:"verdict" doc:"What was decided."`
	Decider Decider      `json:"decider" doc:"Whether a person made the decision, or what else did."`
	By      string       `json:"by,omitempty" doc:"The name of the principal who made the decision. It is present only if the decider is person or requester."`
	Role    string       `json:"role,omitempty" doc:"The role with which a person voted or edited. It is absent if the request needed none, and for an edit that sent the request to another role."`
	For     string       `json:"for,omitempty" doc:"The name of the colleague whose role the person used under a delegation. It is absent if the person acted in their own right."`
	Comment string       `json:"comment,omitempty" doc:"The person's comment, the reason for a cancellation or a voiding, or the rule's reason."`

	Rule    *Rule  `json:"rule,omitempty" doc:"The rule that allowed or denied the action. It is present only if the decider is rule or grant."`
	GrantID string `json:"grant_id,omitempty" doc:"The ID of the grant that allowed the request, or that was given with this approval. It is the ID of the request whose approvers gave the grant."`

	Quorum int  `json:"quorum" doc:"The number of different people who had to approve. It is 0 if a rule or a grant settled the request."`
	Final  bool `json:"final" doc:"Whether this decision resolved the request. A resolved request has one such decision."`
	Voided bool `json:"voided" doc:"Whether this is an approval that no longer counts, because the content was edited, the person changed their verdict, their votes were voided, or the run ended before the request was resumed."`

	Outcome     State     `json:"outcome" doc:"The current state of the request. As when it is resumed, an approved request has the outcome cancelled if its run ended first, and expired if its resume_by time came first."`
	ResumedAt   time.Time `json:"resumed_at,omitzero" doc:"The time when the requester collected the outcome. It is absent until then, and for a draft, a plan or a top-up."`
	EscalatedTo string    `json:"escalated_to,omitempty" doc:"The ID of the request that took over. It is present only for an expiry that escalated."`

	ErasedAt time.Time `json:"erased_at,omitzero" doc:"The time when an admin erased the request, which empties the title and removes the comment. It is absent until then."`
}

// Topic says what a request is about.
type Topic string

// These are the topics of a request.
const (
	// TopicRequest means that a caller asked a question in its own words.
	TopicRequest Topic = "request"
	// TopicAction means that a caller asked for an action of its rule set, or for a tool call.
	TopicAction Topic = "action"
	// TopicDraft means that the request is for the review of a draft message.
	TopicDraft Topic = "draft"
	// TopicPlan means that the request is a challenge or another gate of a plan.
	TopicPlan Topic = "plan"
	// TopicTopUp means that the request asks to raise a cap of a budget.
	TopicTopUp Topic = "top_up"
)

// DecisionVerb says what a [DecisionEntry] did to its request. Its values include those of [Verdict].
type DecisionVerb string

// These are the things that a decision can do.
const (
	// VerbApprove means that the request was approved, or got one of the approvals that it needs.
	VerbApprove DecisionVerb = "approve"
	// VerbReject means that a person rejected the request.
	VerbReject DecisionVerb = "reject"
	// VerbRequestChanges means that a person sent the request back for changes.
	VerbRequestChanges DecisionVerb = "request_changes"
	// VerbEdit means that a person replaced the content. If that also counted as their approval, the
	// approval is the next item.
	VerbEdit DecisionVerb = "edit"
	// VerbDeny means that a rule denied the action.
	VerbDeny DecisionVerb = "deny"
	// VerbExpire means that the request's deadline passed.
	VerbExpire DecisionVerb = "expire"
	// VerbCancel means that the request was cancelled, or ended with its run.
	VerbCancel DecisionVerb = "cancel"
	// VerbSupersede means that a service withdrew the request, as when a draft is replaced.
	VerbSupersede DecisionVerb = "supersede"
	// VerbVoidVote means that an admin took a revoked person's vote off the pending request.
	VerbVoidVote DecisionVerb = "void_vote"
	// VerbVoidApproval means that the run of the approved request ended before the request was resumed.
	VerbVoidApproval DecisionVerb = "void_approval"
)

// Decider says who or what made a decision.
type Decider string

// These are the makers of a decision.
const (
	// DeciderPerson means that an operator or an admin decided about another principal's request.
	DeciderPerson Decider = "person"
	// DeciderRequester means that the request's owner cancelled it, or ended its run.
	DeciderRequester Decider = "requester"
	// DeciderRule means that a rule allowed or denied the action, and nobody was asked.
	DeciderRule Decider = "rule"
	// DeciderGrant means that a grant that people gave earlier allowed the tool call, and nobody was asked.
	DeciderGrant Decider = "grant"
	// DeciderTimer means that a deadline passed, or that a draft got its timed approval.
	DeciderTimer Decider = "timer"
	// DeciderServer means that the request ended because of something else, such as the end of its run or a
	// newer draft.
	DeciderServer Decider = "server"
)
