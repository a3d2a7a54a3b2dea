package contracts

import (
	"strings"
	"time"
)

// Event describes one change to one record, in the structured JSON format of CloudEvents. An event
// contains IDs, digests and codes, and never a title, a comment, content or a secret.
//
// An event does not authorize anything. Only the results of [ApprovalResume], [ApprovalRedeem],
// [DeliveryBegin] and [ReplannerDispatch] allow a program to act.
type Event struct {
	SpecVersion     string    `json:"specversion" doc:"The version of the CloudEvents specification, which is 1.0."`
	ID              string    `json:"id" doc:"The unique ID of the event. It is the same wherever and whenever the event is read, so it can be used to detect duplicates."`
	Source          string    `json:"source" doc:"The service that published the event, in the form /countersign/{service}."`
	Type            EventType `json:"type" doc:"The type of the event."`
	Subject         string    `json:"subject" doc:"The ID or name of the record that changed."`
	Time            time.Time `json:"time" doc:"The time of the change."`
	DataContentType string    `json:"datacontenttype" doc:"The media type of data, which is application/json."`
	Data            EventData `json:"data" doc:"The details of the change."`
}

// EventData is the payload of an event. Each type of event sets only the fields that apply to it.
type EventData struct {
	Owner string `json:"owner" doc:"The name of the principal whose call created the record, or of the admin who ended a hold. It is also the last token of the event's live NATS subject."`
	By    string `json:"by,omitempty" doc:"The name of the principal whose call caused the event. It is absent if no call did, as when a deadline passes."`
	State string `json:"state,omitempty" values:"State,RunState,ObligationState,LineageState,CallbackState,CallState,ContractStatus,PlatformState" doc:"The state of the record after the event. For a counterparty, it is the status of the contract."`
	Kind  string `json:"kind,omitempty" values:"RequestKind,Kind,GateKind,NoticeKind" doc:"The kind of the request, principal, gate or notice that the event is about."`

	Teams []string `json:"teams,omitempty" doc:"The teams that the record belongs to. It is absent if the record belongs to none."`

	AuthorityRef string `json:"authority_ref,omitempty" doc:"The ID of the request that the event is about."`
	RelatedRef   string `json:"related_ref,omitempty" values:"relatedRef" doc:"The status of the request in authority_ref. It is decision:pending until the request is resolved, and then decision: followed by its final state."`
	RunID        string `json:"run_id,omitempty" doc:"The ID of the run that the event is about, or that the request belongs to."`
	Origin       string `json:"origin,omitempty" values:"DraftOrigin,GateKind,TopUpOrigin" doc:"What a service opened the request for. It is absent if a caller opened the request."`

	Digest         string    `json:"digest,omitempty" doc:"The digest of the request after the event. On approval.ruleset_put, it is the SHA-256 hash of the rules file."`
	PreviousDigest string    `json:"previous_digest,omitempty" doc:"The digest that the request had before the edit. It is present only on approval.edited."`
	Role           string    `json:"role,omitempty" doc:"The role that a person must have to decide the request, if one is required."`
	Quorum         int       `json:"quorum,omitzero" doc:"The number of different people who must approve the request."`
	Signers        []string  `json:"signers,omitempty" doc:"The names of the principals who have approved the current digest."`
	Deadline       time.Time `json:"deadline,omitzero" doc:"The time when the request expires, if it has a deadline. On approval.granted, it is the time when the grant expires."`
	RemindAt       time.Time `json:"remind_at,omitzero" doc:"The time when a reminder is due. It is present only on approval.requested, for a request with remind_after_ms."`
	DecisionID     string    `json:"decision_id,omitempty" doc:"The ID of the decision that the event is about, if there is one."`
	EscalatedFrom  string    `json:"escalated_from,omitempty" doc:"The ID of the expired request that this request took over from, if it is an escalation."`
	EscalatedTo    string    `json:"escalated_to,omitempty" doc:"The ID of the request that took over when this request expired, if it was escalated."`
	Outcome        string    `json:"outcome,omitempty" values:"State,-StateQueued,-StatePending,Outcome,ReasonStaleEvidence" doc:"On approval.resumed, the outcome that the requester received. On replanner.reported and replanner.reconciled, how the node ended. On replanner.refused and replanner.top_up_refused, why the request was not granted."`
	Revision       int64     `json:"revision,omitzero" doc:"The new revision of a run's checkpoint, or of a lineage, catalogue, policy, budget or rule set. On an event about a request, it is the revision of the rule set that judged it."`

	Voter         string `json:"voter,omitempty" doc:"The name of the person whose vote was voided. It is present only on approval.vote_voided."`
	IdleTimeoutMS int64  `json:"idle_timeout_ms,omitzero" doc:"The idle timeout that ended the run, in milliseconds. It is present only on approval.run_ended, for a run that was idle."`

	VoidedVoters []string `json:"voided_voters,omitempty" doc:"The people other than the editor whose approvals the edit voided. It is present only on approval.edited."`

	For string `json:"for,omitempty" doc:"The name of the colleague whose role the person in by used under a delegation. It is present only on an event that records such a vote."`

	Roles        []string             `json:"roles,omitempty" doc:"The roles that the principal holds in its own right after the event. It is absent from events about logins and subscriptions."`
	RolesGranted []string             `json:"roles_granted,omitempty" doc:"The roles that the principal gained in the event."`
	RolesRemoved []string             `json:"roles_removed,omitempty" doc:"The roles that the principal lost in the event."`
	RolesUntil   map[string]time.Time `json:"roles_until,omitempty" doc:"The time at which each of the principal's roles ends, for those that have an end. On identity.role_expired, it also has the roles that ended."`
	ExpiresAt    time.Time            `json:"expires_at,omitzero" doc:"The time at which the principal's token expires, if it has an expiry."`
	OverlapUntil time.Time            `json:"overlap_until,omitzero" doc:"The time until which the principal's previous token stays valid, during the overlap of a rotation."`
	MayDelegate  bool                 `json:"may_delegate,omitzero" doc:"Whether the principal may delegate its roles after the event."`
	Delegation   Delegation           `json:"delegation,omitzero" doc:"The delegation that was made or has ended. It is present only on identity.delegated and identity.delegation_ended."`

	MemberOf     []string   `json:"member_of,omitempty" doc:"The teams that the principal is a member of after the event. It is absent from events about logins and subscriptions."`
	TeamsGranted []string   `json:"teams_granted,omitempty" doc:"The teams that the principal joined in the event."`
	TeamsRemoved []string   `json:"teams_removed,omitempty" doc:"The teams that the principal left in the event."`
	SSO          SSOAccount `json:"sso,omitzero" doc:"The principal's single sign-on account after the event, with the groups that gave it its roles. It is absent if the principal is not linked, and from events about subscriptions and the end of a login."`

	Action      string `json:"action,omitempty" doc:"The name of the action that the request asks for, if it asks for one."`
	RuleSet     string `json:"ruleset,omitempty" doc:"The name of the rule set that set the request's terms, or that the principal is bound to."`
	RuleLine    int    `json:"rule_line,omitzero" doc:"The line of the rule that allowed the action, denied it or asked for approval. It is absent if no single rule applies, or if the rule is from an earlier revision than the event's."`
	GrantID     string `json:"grant_id,omitempty" doc:"The ID of the grant that allowed the request, that was given with it, or that was revoked."`
	RoleChanged bool   `json:"role_changed,omitzero" doc:"Whether the edit sent the request to another role. It is present only on approval.edited."`

	ErasureID string   `json:"erasure_id,omitempty" doc:"The ID of the erasure that the event is about, or that erased the record."`
	Selector  Selector `json:"selector,omitempty" doc:"By what the erasure or the legal hold finds its records. The name itself is in no event."`

	Epoch        int64  `json:"epoch,omitzero" doc:"The version of the obligation's draft. On delivery.stale, it is the version that the late decision was about."`
	DraftSHA256  string `json:"draft_sha256,omitempty" doc:"The hexadecimal SHA-256 hash of the draft's text."`
	Platform     string `json:"platform,omitempty" doc:"The name of the obligation's platform, or of the platform that changed."`
	Claim        string `json:"claim,omitempty" values:"ClaimState" doc:"The state of the obligation's claim, if it has one."`
	ClosedReason string `json:"closed_reason,omitempty" values:"ClosedReason" doc:"Why the obligation was closed, if it is closed."`
	NoticeID     string `json:"notice_id,omitempty" doc:"The ID of the notice that was delivered or withheld."`

	Head      string  `json:"head,omitempty" doc:"The lineage's head hash after the event. Store it if you want to verify the hash chain against an independent copy later."`
	Budget    string  `json:"budget,omitempty" doc:"The name of the budget that the event is about, or that the principal is bound to."`
	Authority string  `json:"authority,omitempty" values:"AuthorityStatus" doc:"The status of the lineage's authority after the event."`
	PlanID    string  `json:"plan_id,omitempty" doc:"The ID of the lineage's current plan."`
	Trigger   Trigger `json:"trigger,omitempty" doc:"Why the plan was replaced. It is present only on replanner.replanned."`
	Node      string  `json:"node,omitempty" doc:"The ID of the node that the event is about. On replanner.replanned, it is the node that failed."`
	Currency  string  `json:"currency,omitempty" doc:"The currency of committed and amount."`
	Committed Decimal `json:"committed,omitempty" doc:"The total committed to the task after the event. On replanner.total_warned, it is what has been used of the total."`
	Amount    Decimal `json:"amount,omitempty" doc:"The amount that a dispatch reserved, the cost of reported usage or of a metered call, the amount of a challenge or a top-up, or the amount of a budget or its total, depending on the event."`

	Task    string  `json:"task,omitempty" doc:"The task of a metered call, or the task whose cap a top-up is about. Its principal chose the name."`
	Period  string  `json:"period,omitempty" doc:"The month or day of the total that the event is about."`
	Model   string  `json:"model,omitempty" doc:"The ID of the candidate that priced a metered call."`
	Deposit Decimal `json:"deposit,omitempty" doc:"The deposit of a metered call."`
	Usage   Usage   `json:"usage,omitzero" doc:"The usage that the provider reported for a metered call."`
}

// EventType identifies a type of event. It has the form countersign.v1.<service>.<event>.
type EventType string

// These are the approval service's events.
const (
	// EventQueued means that a request was opened and is waiting for its turn in a run.
	EventQueued EventType = "countersign.v1.approval.queued"
	// EventRequested means that a request became pending, so people can now decide it.
	EventRequested EventType = "countersign.v1.approval.requested"
	// EventEdited means that an approver replaced the content of a request, which changed its digest.
	EventEdited EventType = "countersign.v1.approval.edited"
	// EventVoted means that a person approved a request that still needs more approvals to reach its
	// quorum.
	EventVoted EventType = "countersign.v1.approval.voted"
	// EventVoteVoided means that an admin took a revoked person's vote off a pending request.
	EventVoteVoided EventType = "countersign.v1.approval.vote_voided"
	// EventApproved means that a request was approved, by people or by a rule.
	EventApproved EventType = "countersign.v1.approval.approved"
	// EventRejected means that a request was rejected.
	EventRejected EventType = "countersign.v1.approval.rejected"
	// EventChangesRequested means that a review request was sent back for changes.
	EventChangesRequested EventType = "countersign.v1.approval.changes_requested"
	// EventExpired means that a request's deadline passed without a decision.
	EventExpired EventType = "countersign.v1.approval.expired"
	// EventCancelled means that a request was cancelled.
	EventCancelled EventType = "countersign.v1.approval.cancelled"
	// EventSuperseded means that a service withdrew a request that it had opened.
	EventSuperseded EventType = "countersign.v1.approval.superseded"
	// EventDenied means that a rule set denied a request for an action.
	EventDenied EventType = "countersign.v1.approval.denied"
	// EventResumed means that the requester resumed a resolved request and received its outcome.
	EventResumed EventType = "countersign.v1.approval.resumed"
	// EventResumeRefused means that resuming an approved action failed with stale, because the rules had
	// changed. It is published at most once for a request.
	EventResumeRefused EventType = "countersign.v1.approval.resume_refused"
	// EventRedeemed means that the proof of a request was redeemed.
	EventRedeemed EventType = "countersign.v1.approval.redeemed"
	// EventVoided means that the run of an approved request ended before the request was resumed, so
	// the approval releases nothing.
	EventVoided EventType = "countersign.v1.approval.voided"
	// EventGranted means that the approvers of a tool call gave a grant with their approval.
	EventGranted EventType = "countersign.v1.approval.granted"
	// EventGrantRevoked means that a person revoked a grant. The subject is its ID.
	EventGrantRevoked EventType = "countersign.v1.approval.grant_revoked"
	// EventRunStarted means that a caller started a run.
	EventRunStarted EventType = "countersign.v1.approval.run_started"
	// EventRunPaused means that a run began to wait for a person, because one of its requests became
	// pending.
	EventRunPaused EventType = "countersign.v1.approval.run_paused"
	// EventRunCheckpointed means that a run's checkpoint was replaced.
	EventRunCheckpointed EventType = "countersign.v1.approval.run_checkpointed"
	// EventRunEnded means that a run reached a final state.
	EventRunEnded EventType = "countersign.v1.approval.run_ended"
	// EventRuleSetPut means that a rule set was created or changed. The subject is its name.
	EventRuleSetPut EventType = "countersign.v1.approval.ruleset_put"
	// EventProofKeyRotated means that an admin replaced the key that signs proofs. The subject is
	// proof-keys.
	EventProofKeyRotated EventType = "countersign.v1.approval.proof_key_rotated"
	// EventProofsVoided means that an admin withdrew all earlier keys while replacing the key that
	// signs proofs. The subject is proof-keys.
	EventProofsVoided EventType = "countersign.v1.approval.proofs_voided"
	// EventErased means that an admin erased a request or a run.
	EventErased EventType = "countersign.v1.approval.erased"
	// EventErasureRecorded means that an admin made an erasure, of the records of any service. The subject is its ID.
	EventErasureRecorded EventType = "countersign.v1.approval.erasure_recorded"
	// EventLegalHoldAdded means that an admin added a legal hold. The subject is its ID.
	EventLegalHoldAdded EventType = "countersign.v1.approval.legal_hold_added"
	// EventLegalHoldReleased means that an admin released a legal hold. The subject is its ID.
	EventLegalHoldReleased EventType = "countersign.v1.approval.legal_hold_released"
)

// These are the delivery service's events.
const (
	// EventSignalled means that an inbound item was recorded as a signal.
	EventSignalled EventType = "countersign.v1.delivery.signalled"
	// EventDraftFiled means that a draft was filed as a new obligation.
	EventDraftFiled EventType = "countersign.v1.delivery.filed"
	// EventDraftRefiled means that a new draft replaced an obligation's earlier draft.
	EventDraftRefiled EventType = "countersign.v1.delivery.refiled"
	// EventAutoSendFired means that a draft's auto_send_after time arrived, and its timed approval was
	// requested.
	EventAutoSendFired EventType = "countersign.v1.delivery.auto_send_fired"
	// EventAutoSendHeld means that a draft's timed approval was stopped, so a person must decide.
	EventAutoSendHeld EventType = "countersign.v1.delivery.auto_send_held"
	// EventDraftApproved means that a draft was approved and its snapshot was stored.
	EventDraftApproved EventType = "countersign.v1.delivery.approved"
	// EventDraftRejected means that a draft was rejected.
	EventDraftRejected EventType = "countersign.v1.delivery.rejected"
	// EventDraftChangesRequested means that a draft was sent back for changes.
	EventDraftChangesRequested EventType = "countersign.v1.delivery.changes_requested"
	// EventDecisionStale means that a decision arrived for a draft that had been replaced or closed,
	// so it released nothing.
	EventDecisionStale EventType = "countersign.v1.delivery.stale"
	// EventDeferred means that the provider refused a recipient of an approved message for the time being.
	// It is published once for a message, however often that happens.
	EventDeferred EventType = "countersign.v1.delivery.deferred"
	// EventClaimed means that a sender claimed an approved message.
	EventClaimed EventType = "countersign.v1.delivery.claimed"
	// EventDispatching means that the sender received the text of a message and began to send it.
	EventDispatching EventType = "countersign.v1.delivery.dispatching"
	// EventSent means that a message was delivered and its receipt was stored.
	EventSent EventType = "countersign.v1.delivery.sent"
	// EventDeliveryUnknown means that a claim became unknown, so its message may or may not have been
	// sent.
	EventDeliveryUnknown EventType = "countersign.v1.delivery.unknown"
	// EventDeliveryFailed means that the sender established that a message was not sent.
	EventDeliveryFailed EventType = "countersign.v1.delivery.failed"
	// EventRecallRefused means that a filing or a revocation was refused because sending had already
	// begun.
	EventRecallRefused EventType = "countersign.v1.delivery.refused"
	// EventObligationClosed means that an obligation was closed.
	EventObligationClosed EventType = "countersign.v1.delivery.closed"
	// EventDismissed means that an operator recorded that an unsent message needs no more attention.
	EventDismissed EventType = "countersign.v1.delivery.dismissed"
	// EventObligationErased means that an admin erased a draft or a signal.
	EventObligationErased EventType = "countersign.v1.delivery.erased"
	// EventPlatformChanged means that the state of a platform changed, or that a person resumed it. The
	// subject is an ID derived from its name, and the owner is delivery.
	EventPlatformChanged EventType = "countersign.v1.delivery.platform_changed"
	// EventCounterpartyRecorded means that the record of a counterparty was created or changed. The
	// subject is an ID derived from its name.
	EventCounterpartyRecorded EventType = "countersign.v1.delivery.counterparty_recorded"
)

// These are the replanner's events.
const (
	// EventCataloguePut means that a catalogue was created or changed. The subject is its name.
	EventCataloguePut EventType = "countersign.v1.replanner.catalogue_put"
	// EventPolicyPut means that a policy was created or changed. The subject is its name.
	EventPolicyPut EventType = "countersign.v1.replanner.policy_put"
	// EventBudgetPut means that a budget was created or changed. The subject is its name.
	EventBudgetPut EventType = "countersign.v1.replanner.budget_put"
	// EventLineageStarted means that a lineage was started with its first plan.
	EventLineageStarted EventType = "countersign.v1.replanner.started"
	// EventReplanned means that a lineage's plan was replaced.
	EventReplanned EventType = "countersign.v1.replanner.replanned"
	// EventGateAsked means that a request was opened for a plan's challenge or another gate.
	EventGateAsked EventType = "countersign.v1.replanner.asked"
	// EventGateGranted means that a gate was approved, and the evidence it was bound to was still
	// current.
	EventGateGranted EventType = "countersign.v1.replanner.granted"
	// EventGateRefused means that a gate was not approved or its approval was stale, so the plan's
	// authority was rejected.
	EventGateRefused EventType = "countersign.v1.replanner.refused"
	// EventPermitted means that a permit was issued for a plan's next node.
	EventPermitted EventType = "countersign.v1.replanner.permitted"
	// EventDispatched means that a node was dispatched and its cost was reserved.
	EventDispatched EventType = "countersign.v1.replanner.dispatched"
	// EventReported means that the outcome of a node was reported.
	EventReported EventType = "countersign.v1.replanner.reported"
	// EventLineageCompleted means that a lineage completed successfully.
	EventLineageCompleted EventType = "countersign.v1.replanner.completed"
	// EventLineageCancelled means that a lineage was cancelled.
	EventLineageCancelled EventType = "countersign.v1.replanner.cancelled"
	// EventLineageBlocked means that a lineage was blocked because the outcome of a node is unknown.
	EventLineageBlocked EventType = "countersign.v1.replanner.blocked"
	// EventLineageReconciled means that the real outcome of a blocked lineage's node was recorded.
	EventLineageReconciled EventType = "countersign.v1.replanner.reconciled"
	// EventLineageErased means that an admin's erasure removed the text and the plans of a finished lineage.
	EventLineageErased EventType = "countersign.v1.replanner.erased"

	// EventCallSettled means that a metered call ended with a known cost, which is 0 if it was refunded.
	// The subject is the call's ID.
	EventCallSettled EventType = "countersign.v1.replanner.call_settled"
	// EventCallUnknown means that the usage of a metered call did not arrive, so its deposit stays counted.
	EventCallUnknown EventType = "countersign.v1.replanner.call_unknown"
	// EventCallReconciled means that a person recorded the cost of a metered call that was unknown.
	EventCallReconciled EventType = "countersign.v1.replanner.call_reconciled"
	// EventTopUpAsked means that a request was opened to raise a cap. The subject is the budget's name.
	EventTopUpAsked EventType = "countersign.v1.replanner.top_up_asked"
	// EventTopUpGranted means that a cap was raised. The subject is the budget's name.
	EventTopUpGranted EventType = "countersign.v1.replanner.top_up_granted"
	// EventTopUpRefused means that a request to raise a cap ended without raising it. The subject is the
	// budget's name.
	EventTopUpRefused EventType = "countersign.v1.replanner.top_up_refused"
	// EventTotalWarned means that 80% of a budget's total has been used in the period. The subject is the
	// budget's name.
	EventTotalWarned EventType = "countersign.v1.replanner.total_warned"
)

// These are the notifier's events. Their subject is the obligation that a notice is about, or else
// the request, or else the notice itself.
const (
	// EventCallbackStuck means that an attempt to post a callback failed for the first time. The
	// attempts continue.
	EventCallbackStuck EventType = "countersign.v1.notifier.callback_stuck"
	// EventCallbackDelivered means that the endpoint accepted a callback.
	EventCallbackDelivered EventType = "countersign.v1.notifier.callback_delivered"
	// EventCallbackAbandoned means that an operator stopped the attempts to post a callback.
	EventCallbackAbandoned EventType = "countersign.v1.notifier.callback_abandoned"

	// EventNoticeDelivered means that a notice reached the internal destination.
	EventNoticeDelivered EventType = "countersign.v1.notifier.delivered"
	// EventNoticeWithheld means that the notifier gave up on a notice, for example because its
	// destination could not be verified as internal.
	EventNoticeWithheld EventType = "countersign.v1.notifier.withheld"
)

// These are the identity service's events. Their subject is the name of the principal.
const (
	// EventPrincipalAdded means that a principal was added.
	EventPrincipalAdded EventType = "countersign.v1.identity.added"
	// EventPrincipalUpdated means that a principal's roles, rule set, budget, platforms, contact details
	// or share of the capacity changed, or whether it may delegate.
	EventPrincipalUpdated EventType = "countersign.v1.identity.updated"
	// EventPrincipalRotated means that a principal's token was replaced.
	EventPrincipalRotated EventType = "countersign.v1.identity.rotated"
	// EventPrincipalRevoked means that a principal was revoked.
	EventPrincipalRevoked EventType = "countersign.v1.identity.revoked"
	// EventTokenExpiring means that a principal's token expires in seven days, or is halfway through a life
	// of less than fourteen.
	EventTokenExpiring EventType = "countersign.v1.identity.token_expiring"
	// EventTokenExpired means that a principal's token has expired.
	EventTokenExpired EventType = "countersign.v1.identity.token_expired"
	// EventOverlapEnded means that the token which a rotation left valid for an overlap has expired.
	EventOverlapEnded EventType = "countersign.v1.identity.overlap_ended"
	// EventRoleExpired means that one or more of a principal's roles have reached their end.
	EventRoleExpired EventType = "countersign.v1.identity.role_expired"
	// EventDelegated means that a person's roles were delegated to a colleague.
	EventDelegated EventType = "countersign.v1.identity.delegated"
	// EventDelegationEnded means that a person's delegation reached its end, or was ended or replaced.
	EventDelegationEnded EventType = "countersign.v1.identity.delegation_ended"
	// EventSubscribed means that a principal created a subscription.
	EventSubscribed EventType = "countersign.v1.identity.subscribed"
	// EventLoginOffered means that a login link was created for a person.
	EventLoginOffered EventType = "countersign.v1.identity.login_offered"
	// EventLoggedIn means that a person logged in to the inbox with a login link.
	EventLoggedIn EventType = "countersign.v1.identity.logged_in"
	// EventLoggedOut means that a person logged out of the inbox.
	EventLoggedOut EventType = "countersign.v1.identity.logged_out"
	// EventUnsubscribed means that a principal deleted a subscription.
	EventUnsubscribed EventType = "countersign.v1.identity.unsubscribed"
)

// These events report that an admin ended a hold. The admin is the owner of the event.
const (
	// EventPrincipalConfirmed means that an admin ended the hold on a restored principal.
	EventPrincipalConfirmed EventType = "countersign.v1.identity.confirmed"
	// EventRunConfirmed means that an admin ended the hold on a restored request or run.
	EventRunConfirmed EventType = "countersign.v1.approval.confirmed"
	// EventDraftConfirmed means that an admin ended the hold on a restored draft.
	EventDraftConfirmed EventType = "countersign.v1.delivery.confirmed"
	// EventLineageConfirmed means that an admin ended the hold on a restored lineage or budget.
	EventLineageConfirmed EventType = "countersign.v1.replanner.confirmed"
)

// Filter returns the event filter that selects events of type t. It has the form
// <service>.<event>.
func (t EventType) Filter() string { return strings.TrimPrefix(string(t), "countersign.v1.") }
