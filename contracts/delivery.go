package contracts

import "time"

// These are the delivery service's operations on obligations.
var (
	// DeliveryFile files a draft message and opens a request for a person to review it. A counterparty,
	// a platform and a channel form a slot, which has at most one waiting draft. If the caller already
	// has a draft waiting in the slot, the new draft replaces it.
	DeliveryFile = define[FileInput, Filing]("delivery", "file", "POST", "/v1/obligations", everyone,
		"File a draft")

	// DeliverySignal records a signal, which is an inbound item that is waiting for a reply. Filing a
	// draft that names the signal marks it as handled.
	DeliverySignal = define[SignalInput, Obligation]("delivery", "signal", "POST", "/v1/signals", everyone,
		"Record a signal")

	// DeliveryGet returns an obligation. With wait_ms, it first waits until the obligation is sent,
	// rejected, closed or sent back for changes, its claim is unknown, or that time has passed. Agents
	// can read only their own obligations. A host that is limited to some platforms can read its own, and
	// those on its platforms.
	DeliveryGet = define[GetInput, Obligation]("delivery", "get", "GET", "/v1/obligations/{id}", everyone,
		"Get an obligation")

	// DeliveryList lists obligations, newest first. The items omit the text of the message. Agents see
	// only their own obligations.
	DeliveryList = define[ListObligationsInput, Page[Obligation]]("delivery", "list", "GET", "/v1/obligations", everyone,
		"List obligations")

	// DeliveryHistory returns the events of an obligation, oldest first.
	DeliveryHistory = define[IDInput, History]("delivery", "history", "GET", "/v1/obligations/{id}/history", everyone,
		"Get an obligation's history")

	// DeliveryRevoke closes an obligation so that its message is not sent. Once sending has begun, the
	// call fails with claim_active and is recorded on the obligation.
	DeliveryRevoke = define[EvidenceInput, Obligation]("delivery", "revoke", "POST", "/v1/obligations/{id}/revoke", operators,
		"Revoke an obligation")

	// DeliveryFileAgain files a copy of a message that was closed as failed, no_snapshot, send_by_passed
	// or abandoned, and dismisses the old obligation. The copy belongs to the original filer and needs a
	// new approval. A message has at most one copy, which a repeated call returns.
	DeliveryFileAgain = define[IDInput, Filing]("delivery", "file_again", "POST", "/v1/obligations/{id}/file-again", operators,
		"File an unsent message again")

	// DeliverySendAgain does what [DeliveryFileAgain] does, and approves the copy in the caller's name.
	// The caller must be someone who may approve the draft. The copy stays drafted if its quorum needs
	// more approvals, or if it has a new warning that a person should read. Once the copy is approved, its
	// platform is resumed if it is stopped, unless it stopped again after an earlier resumption.
	DeliverySendAgain = define[SendAgainInput, Filing]("delivery", "send_again", "POST", "/v1/obligations/{id}/send-again", operators,
		"Send an unsent message again")

	// DeliveryDismiss records that a message that was approved but not sent needs no more attention.
	// It applies to obligations that were closed as failed, no_snapshot or send_by_passed.
	DeliveryDismiss = define[IDInput, Obligation]("delivery", "dismiss", "POST", "/v1/obligations/{id}/dismiss", operators,
		"Dismiss an unsent message")

	// DeliveryStopTimer makes a waiting draft need a person's approval, whatever its auto_send_after says. It counts
	// as an objection, so a draft that replaces this one gets no timed approval either. It fails with
	// wrong_state if the draft is no longer waiting, and changes nothing on a platform without timed approval.
	DeliveryStopTimer = define[IDInput, Obligation]("delivery", "stop_timer", "POST", "/v1/obligations/{id}/stop-timer", operators,
		"Stop a draft's timed approval")

	// DeliveryLatency reports how long it took for signals to get a draft, a decision and a delivery.
	// An agent's report covers only its own signals.
	DeliveryLatency = define[LatencyInput, LatencyReport]("delivery", "latency", "GET", "/v1/reports/latency", everyone,
		"Report reply latency")
)

// ObligationState is the state of an obligation.
type ObligationState string

// These are the states of an obligation.
const (
	// ObligationOpen means that the obligation is a signal that no draft has answered yet.
	ObligationOpen ObligationState = "open"
	// ObligationDrafted means that the draft is waiting for a decision, or for a new filing after
	// changes were requested.
	ObligationDrafted ObligationState = "drafted"
	// ObligationApproved means that the draft was approved and its snapshot is stored. The claim shows
	// how far sending has progressed.
	ObligationApproved ObligationState = "approved"
	// ObligationRejected means that a person rejected the draft.
	ObligationRejected ObligationState = "rejected"
	// ObligationSent means that the message was delivered and has a receipt.
	ObligationSent ObligationState = "sent"
	// ObligationClosed means that the obligation ended without a receipt, for the reason in
	// closed_reason.
	ObligationClosed ObligationState = "closed"
)

// ClosedReason says why an obligation was closed.
type ClosedReason string

// These are the reasons for closing an obligation. The message may have been sent if the reason is
// ClosedAbandoned. It was not sent if the reason is any other.
const (
	// ClosedHandled means that the obligation is a signal, and a draft was filed to answer it.
	ClosedHandled ClosedReason = "handled"
	// ClosedCancelled means that the draft's request was cancelled.
	ClosedCancelled ClosedReason = "cancelled"
	// ClosedRevoked means that an operator revoked the obligation.
	ClosedRevoked ClosedReason = "revoked"
	// ClosedClaimCancelled means that the sender cancelled its claim before sending began.
	ClosedClaimCancelled ClosedReason = "claim_cancelled"
	// ClosedSendByPassed means that sending had not begun by the draft's send_by time.
	ClosedSendByPassed ClosedReason = "send_by_passed"
	// ClosedNoSnapshot means that the approval did not match the draft, or was a timed approval that
	// something had stopped. No snapshot was stored and nothing was sent.
	ClosedNoSnapshot ClosedReason = "no_snapshot"
	// ClosedFailed means that the sender established that the message was not sent.
	ClosedFailed ClosedReason = "failed"
	// ClosedAbandoned means that an operator gave up on an unknown delivery. The message may have been
	// sent.
	ClosedAbandoned ClosedReason = "abandoned"
)

// Direction says which side owes the next message.
type Direction string

// These are the directions of an obligation.
const (
	// WeOweThem means that the counterparty is waiting for a message from you.
	WeOweThem Direction = "we_owe_them"
	// TheyOweUs means that you are waiting for a message from the counterparty.
	TheyOweUs Direction = "they_owe_us"
)

// Destination is the address of a message.
type Destination struct {
	Platform string `json:"platform" format:"name" doc:"The name of a platform in the server's configuration."`
	Channel  string `json:"channel" doc:"The recipient on that platform: an e-mail address, the ID of a Slack channel, or a name that the platform's receiver understands."`
	Thread   string `json:"thread,omitempty" doc:"The message to reply to, such as the Message-ID of an e-mail or the ts of a Slack message. Omit it to start a new thread."`
}

// FileInput is the input of [DeliveryFile]. The server removes control characters from the text
// fields before it checks their lengths.
type FileInput struct {
	Counterparty string      `json:"counterparty" doc:"The name of the person or organization that the message is for, in at most 200 characters."`
	Destination  Destination `json:"destination" doc:"Where to send the message."`
	Text         string      `json:"text" doc:"The text of the message. The limit is 64 KiB, or the platform's own limit if that is lower."`
	Subject      string      `json:"subject,omitempty" doc:"The subject of the message, in at most 200 characters."`

	CC          *[]string          `json:"cc,omitzero" maxItems:"20" doc:"Further recipients, whom every recipient can see. There may be 20 in cc and bcc together."`
	BCC         *[]string          `json:"bcc,omitzero" maxItems:"20" doc:"Further recipients, whom the other recipients cannot see. The approver sees them."`
	ReplyTo     string             `json:"reply_to,omitempty" doc:"The address to which replies should go. The default is the sender's."`
	Format      Format             `json:"format,omitempty" enum:"text,markdown" doc:"The format of the text. The default is text. Markdown may not have HTML, images, link titles, link definitions or character references."`
	Attachments *[]AttachmentInput `json:"attachments,omitzero" maxItems:"10" doc:"Up to 10 files to send with the message, of at most 10 MiB together."`

	Summary    string `json:"summary,omitempty" doc:"A one-line summary for the approver, in at most 500 characters. It is never sent to the counterparty."`
	Context    string `json:"context,omitempty" doc:"Background for the approver, in at most 4,096 characters. It is never sent to the counterparty."`
	Priority   string `json:"priority,omitempty" enum:"P0,P1,P2,P3" values:"Priority*" doc:"The priority, which orders the draft's request in the queue. The default is P2."`
	OriginUser string `json:"origin_user,omitempty" doc:"The person whose message led to the draft, in at most 200 characters. The approver sees this value, and nothing is sent to that person because of it."`

	DataSubject string `json:"data_subject,omitempty" doc:"The person whom the message is about, in at most 200 characters. An erasure or a legal hold can find the obligation by this value, ignoring case and spacing. It is never sent. A draft that replaces another keeps that draft's value by default."`

	SignalObligationID string    `json:"signal_obligation_id,omitempty" format:"ulid" doc:"The ID of the signal that this draft answers. Filing the draft marks the signal as handled."`
	AutoSendAfter      time.Time `json:"auto_send_after,omitzero" doc:"The time at which to approve the draft automatically, if it has no warning and no person has objected. The platform must set auto_send_min_delay, and the time must be at least that far ahead."`
	SendBy             time.Time `json:"send_by,omitzero" doc:"The latest time at which sending may begin. A draft or an approved message whose sending has not begun by then is closed. The default comes from the platform's send_by, and without that there is no limit."`

	ForceDespiteSignedContract bool   `json:"force_despite_signed_contract,omitzero" doc:"Whether to file the draft even if the counterparty has a contract, which would otherwise fail with baseline_refused. The approver then sees a warning."`
	Key                        string `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire."`
}

// SignalInput is the input of [DeliverySignal].
type SignalInput struct {
	Counterparty string      `json:"counterparty" doc:"The name of the person or organization that the item came from, in at most 200 characters."`
	Destination  Destination `json:"destination" doc:"Where the item came from."`
	Summary      string      `json:"summary" doc:"A one-line summary of the item, in at most 500 characters."`
	Direction    Direction   `json:"direction,omitempty" enum:"we_owe_them,they_owe_us" doc:"Which side owes the next message. The default is we_owe_them."`
	ReceivedAt   time.Time   `json:"received_at,omitzero" doc:"The time when the item was received. The default is the current time."`
	DueAt        time.Time   `json:"due_at,omitzero" doc:"The time by which a reply is due. The server stores this time but does not act on it."`
	Key          string      `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"An idempotency key. Repeating the call with the same key and input returns the same record instead of creating another, and the same key with different input fails with key_conflict. Keys never expire."`

	DataSubject string `json:"data_subject,omitempty" doc:"The person whom the item is about, in at most 200 characters. An erasure or a legal hold can find the signal by this value, ignoring case and spacing."`
}

// ListObligationsInput is the input of [DeliveryList]. An obligation is listed only if it matches
// every filter that is set.
type ListObligationsInput struct {
	State     ObligationState `json:"state,omitempty" enum:"open,drafted,approved,rejected,sent,closed" doc:"Lists only the obligations in this state."`
	Claim     ClaimState      `json:"claim,omitempty" enum:"claimed,dispatching,delivered,failed,unknown,cancelled" doc:"Lists only the obligations whose claim is in this state."`
	Platform  string          `json:"platform,omitempty" format:"name" doc:"Lists only the obligations on this platform."`
	Owner     string          `json:"owner,omitempty" format:"name" doc:"Lists only the obligations that this principal owns."`
	OwnKey    string          `json:"own_key,omitempty" minLength:"1" maxLength:"200" doc:"Lists only the obligation for which the caller filed a draft with this idempotency key, even if it has been erased. The call fails with gone if that obligation has been retired. No other filter can be set."`
	Attention bool            `json:"attention,omitzero" doc:"Whether to list only the obligations that need a person's attention. Those have an unknown claim, or were approved and then closed without being sent, and nobody has dealt with them."`
	Claimable bool            `json:"claimable,omitzero" doc:"Whether to list only the approved messages that are next in line on their channels, oldest first and on a single page. It requires an external platform in platform, and agents cannot use it."`
	Limit     int             `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor    string          `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// EvidenceInput is the input of [DeliveryRevoke], [DeliveryAbandon] and [NotifierAbandonCallback].
type EvidenceInput struct {
	ID       string `json:"id" format:"ulid" doc:"The ID of the obligation, or of the callback's request."`
	Evidence string `json:"evidence" doc:"The reason for the action, in at most 4,096 characters. It is stored with the record."`
}

// SendAgainInput is the input of [DeliverySendAgain].
type SendAgainInput struct {
	ID          string `json:"id" format:"ulid" doc:"The ID of the obligation whose message was not sent, or was abandoned."`
	Comment     string `json:"comment,omitempty" maxLength:"4096" doc:"A comment to store with the new decision."`
	AllowRepeat bool   `json:"allow_repeat,omitzero" doc:"Whether to send the message even though the obligation has repeated_by, which would otherwise fail with wrong_state."`
}

// Obligation is a message that is owed, together with its progress. It is either a signal or a
// draft. Lists omit the text of the message and the text of a refused filing.
type Obligation struct {
	ID           string          `json:"id" doc:"The ID of the obligation."`
	State        ObligationState `json:"state" doc:"The current state of the obligation."`
	ClosedReason ClosedReason    `json:"closed_reason,omitempty" doc:"Why the obligation was closed. It is present only in the state closed."`
	Owner        string          `json:"owner" doc:"The name of the principal who filed the draft or recorded the signal."`
	Direction    Direction       `json:"direction" doc:"Which side owes the next message. For a draft, it is always we_owe_them."`
	Counterparty string          `json:"counterparty" doc:"The name of the person or organization that the message is for."`
	Destination  Destination     `json:"destination" doc:"Where the message goes, or where a signal came from."`
	Epoch        int64           `json:"epoch" doc:"The version of the draft, which starts at 1 and increases each time a filing replaces the draft. It is 0 for a signal."`
	CreatedAt    time.Time       `json:"created_at" doc:"The time when the obligation was created."`
	UpdatedAt    time.Time       `json:"updated_at" doc:"The time when the obligation last changed."`

	Subject     string `json:"subject,omitempty" doc:"The subject of the message, if it has one."`
	Text        string `json:"text,omitempty" doc:"The text as it was filed, without control characters. After approval it is the approved text, including any edit. It is absent for a signal and in lists."`
	DraftSHA256 string `json:"draft_sha256,omitempty" doc:"The hexadecimal SHA-256 hash of the text. It is absent for a signal."`
	EditedBy    string `json:"edited_by,omitempty" doc:"The approver who edited the approved message. It is absent if the message was not edited."`
	Summary     string `json:"summary" doc:"The filer's summary. For a draft, the server appends the first 8 digits of draft_sha256."`
	Context     string `json:"context,omitempty" doc:"The filer's context, followed by markers from the baseline check. A filer can type such a marker too, so rely on the warnings and facts fields instead."`
	Priority    string `json:"priority,omitempty" values:"Priority*" doc:"The priority of the draft. It is absent for a signal."`
	OriginUser  string `json:"origin_user,omitempty" doc:"The person whose message led to the draft, if the filer named one."`

	DataSubject string    `json:"data_subject,omitempty" doc:"The person whom the obligation is about, if its owner named one."`
	ErasedAt    time.Time `json:"erased_at,omitzero" doc:"The time when the obligation was erased. It then has no counterparty, channel, thread, text or other words of a caller, and every call that would change it fails with gone."`

	Extras

	FiledSubject string `json:"filed_subject,omitempty" doc:"The subject as the filer wrote it. It is present only together with filed_text."`
	FiledText    string `json:"filed_text,omitempty" doc:"The text as the filer wrote it, before the edit by edited_by. It is absent if the message was not edited, and in lists."`
	Repeats      string `json:"repeats,omitempty" doc:"The ID of the earlier obligation that this draft is a copy of, or else of one that had the same text on this channel and was sent, rejected or left unsent."`
	RepeatedBy   string `json:"repeated_by,omitempty" doc:"The ID of another obligation that carries this unsent message's text on the same channel. It is this message's copy, or it has been sent since this one was filed, or it is waiting while this one is closed."`
	CopyID       string `json:"copy_id,omitempty" doc:"The ID of the copy that an operator made of this message, in order to send it again. It is absent if there is none."`
	Reference    string `json:"reference,omitempty" doc:"The ID that is sent along with the message. Search for it at the provider to find out whether the message was sent. It is present once the draft is approved, and while the draft is on hold."`
	Delay        *Delay `json:"delay,omitempty" doc:"Why the message would not be sent at present. It is absent if nothing holds it up, and once sending has begun."`

	FilerSummary string `json:"filer_summary,omitempty" doc:"The summary that the filer wrote, with nothing added by the server. It is absent if the filer gave none."`
	FilerContext string `json:"filer_context,omitempty" doc:"The context that the filer wrote, with nothing added by the server. It is absent if the filer gave none."`

	Warnings     []Warning `json:"warnings" nullable:"false" doc:"The warnings that the server raised when the current draft was filed."`
	LateWarnings []Warning `json:"late_warnings,omitempty" doc:"The warnings about repeats that apply now, and are not among warnings. The digest does not cover them. They are present just while the draft waits for a decision."`
	Facts        []Fact    `json:"facts,omitempty" doc:"The five newest facts that were on record for the counterparty when the current draft was filed."`
	Notices      []Notice  `json:"notices,omitempty" doc:"The most recent notices about the obligation, up to eight, whether or not they reached the internal destination."`

	SignalObligationID string    `json:"signal_obligation_id,omitempty" doc:"The ID of the signal that was most recently linked to this draft, if there is one."`
	HandledBy          string    `json:"handled_by,omitempty" doc:"The ID of the obligation that answered this signal. It is present only on a signal that has been handled."`
	ReceivedAt         time.Time `json:"received_at,omitzero" doc:"The time when the inbound item was received. It is present only on a signal."`
	DueAt              time.Time `json:"due_at,omitzero" doc:"The time by which a reply is due. It is present only on a signal that was recorded with one."`
	SendBy             time.Time `json:"send_by,omitzero" doc:"The latest time at which sending may begin, if the filer or the platform set one."`
	AutoSendAfter      time.Time `json:"auto_send_after,omitzero" doc:"The time of the timed approval, if the filer asked for one."`
	AutoSendHeld       string    `json:"auto_send_held,omitempty" doc:"Why the timed approval will not happen, so that a person must decide. It is absent if nothing has stopped the timed approval."`

	Held       bool           `json:"held,omitzero" doc:"Whether the record was restored from a backup and is on hold, in which case it releases nothing until an admin confirms it. Lists omit this field."`
	ApprovalID string         `json:"approval_id,omitempty" doc:"The ID of the request for the current epoch. It is absent for a signal."`
	Replaces   string         `json:"replaces,omitempty" doc:"The ID of the request for the previous epoch. It is absent in the first epoch."`
	Decision   *DraftDecision `json:"decision,omitempty" doc:"The decision on the current epoch. It is absent until there is one."`
	Claim      *Claim         `json:"claim,omitempty" doc:"The attempt to send the message. It is absent until the message is claimed."`
	Receipt    *Receipt       `json:"receipt,omitempty" doc:"The record of the delivery. It is present only in the state sent."`
	Closure    *Act           `json:"closure,omitempty" doc:"Who revoked, abandoned or dismissed the obligation, and why. It is absent if nobody has."`
	Refused    []Act          `json:"refused,omitempty" doc:"The most recent filing and the most recent revocation that were refused because sending had already begun. Agents do not see this field."`

	Teams []string `json:"teams,omitempty" doc:"The teams that the obligation belongs to, which never change. It is absent if it belongs to none."`
}

// Settled reports whether the obligation has ended, or can make progress only through a new filing
// or a reconciliation. A [DeliveryGet] call that waits returns as soon as the obligation is
// settled.
func (o *Obligation) Settled() bool {
	switch o.State {
	case ObligationOpen:
		return false
	case ObligationDrafted:
		return o.Decision != nil
	case ObligationApproved:
		return o.Claim != nil && o.Claim.State == ClaimUnknown
	default:
		return true
	}
}

// Filing is the result of [DeliveryFile], [DeliveryFileAgain] and [DeliverySendAgain].
type Filing struct {
	Obligation
	Refiled bool `json:"refiled" doc:"Whether the filing replaced an earlier draft of the same obligation."`
}

// DraftOrigin means that the request asks for the review of a draft message. Its content is a
// [DraftContent].
const DraftOrigin = "draft"

// DraftContent is the content of a draft's request. To edit a draft, an approver sends the whole
// value back with only Text or Subject changed.
type DraftContent struct {
	ObligationID string      `json:"obligation_id" doc:"The ID of the obligation that the draft belongs to."`
	Epoch        int64       `json:"epoch" doc:"The version of the draft that the request is about."`
	Warnings     []Warning   `json:"warnings,omitempty" doc:"The warnings that the server raised when the draft was filed."`
	Destination  Destination `json:"destination" doc:"Where the message will be sent."`
	Subject      string      `json:"subject" doc:"The subject of the message, or an empty string if it has none."`
	Text         string      `json:"text" doc:"The text of the message."`
	Extras
}

// DraftDecision is a decision on one version of a draft.
type DraftDecision struct {
	Decision
	Epoch   int64    `json:"epoch" doc:"The version of the draft that was decided."`
	Signers []string `json:"signers,omitempty" doc:"The names of the principals who approved. It is present only if the draft was approved."`

	SignedFor []string `json:"signed_for,omitempty" doc:"The names of the colleagues for whom signers approved under a delegation, if there are any."`
}

// Warning is something that the approver of a draft should know. Only the server writes warnings.
type Warning struct {
	Code   WarningCode `json:"code" doc:"The stable name of the warning."`
	Detail string      `json:"detail" doc:"A description of the warning for a person to read."`
}

// WarningCode is the stable name of a warning.
type WarningCode string

// These are the warnings that a draft can have.
const (
	// WarnBaselineOverride means that the counterparty has a contract, and the draft was filed with
	// force_despite_signed_contract.
	WarnBaselineOverride WarningCode = "baseline_override_signed_contract"
	// WarnBaselineUnavailable means that the CRM could not be checked, so the counterparty may have a
	// contract.
	WarnBaselineUnavailable WarningCode = "baseline_check_unavailable"
	// WarnOtherCounterparty means that the destination is on record as belonging to a different
	// counterparty.
	WarnOtherCounterparty WarningCode = "destination_of_other_counterparty"
	// WarnUnknownDelivery means that an earlier message on this channel may have been sent, so this
	// draft may repeat it.
	WarnUnknownDelivery WarningCode = "unknown_delivery"
	// WarnApprovedUnsent means that an approved message on this channel had not been sent yet when
	// this draft was filed.
	WarnApprovedUnsent WarningCode = "approved_unsent"
	// WarnRepeatsSent means that the same text was sent on this channel in the last seven days. Unlike
	// the other warnings, it does not stop a timed approval.
	WarnRepeatsSent WarningCode = "repeats_sent"
	// WarnRepeatsRejected means that a person rejected, sent back or edited the same text on this
	// channel, and that no person has approved it there since.
	WarnRepeatsRejected WarningCode = "repeats_rejected"
	// WarnRepeatsApproved means that another message with the same text on this channel is approved, and is
	// not known to have been sent. It appears just in late_warnings.
	WarnRepeatsApproved WarningCode = "repeats_approved"
	// WarnReplacedOtherThread means that this draft took the slot of a draft for another thread, which
	// will therefore not be sent.
	WarnReplacedOtherThread WarningCode = "replaced_other_thread"
	// WarnCopyOfEdit means that this draft is a copy of a message that an approver had edited, so its
	// text is not the filer's own.
	WarnCopyOfEdit WarningCode = "copy_of_edit"
	// WarnSendByPassed means that this draft is a copy of a message whose send_by time has passed.
	WarnSendByPassed WarningCode = "send_by_passed"
)

// Notice is a notification for the people in your own organization. A notice is never sent to a
// counterparty.
type Notice struct {
	ID         string     `json:"id" doc:"The ID of the notice."`
	Kind       NoticeKind `json:"kind" values:"NoticeFiled,NoticeRejected,NoticeUnreleased,NoticeStopped" doc:"What the notice is about."`
	Text       string     `json:"text" doc:"The text of the notice."`
	DecisionID string     `json:"decision_id,omitempty" doc:"The ID of the decision that the notice is about, if it is about one."`
	At         time.Time  `json:"at" doc:"The time when the notice was created."`
}

// NoticeKind says what a notice is about.
type NoticeKind string

// These are the kinds of notice that an obligation can have.
const (
	// NoticeFiled means that the notice announces a draft that is waiting for a decision.
	NoticeFiled NoticeKind = "filed"
	// NoticeRejected means that the notice reports that a draft was rejected.
	NoticeRejected NoticeKind = "rejected"
	// NoticeUnreleased means that the notice reports a decision that released nothing, because it came
	// too late or could not be trusted.
	NoticeUnreleased NoticeKind = "unreleased"
	// NoticeStopped means that the notice reports that the message's failure stopped its platform.
	NoticeStopped NoticeKind = "stopped"
)

// These are the kinds of notice that the notifier creates itself. They appear in events, and never
// on an obligation.
const (
	// NoticeRequested means that the notice announces a new request.
	NoticeRequested NoticeKind = "requested"
	// NoticeEscalated means that the notice announces a request that took over from an expired one.
	NoticeEscalated NoticeKind = "escalated"
	// NoticeReassigned means that the notice announces a request that an edit sent to another role.
	NoticeReassigned NoticeKind = "reassigned"
	// NoticeVoteAgain means that the notice tells people that an edit has voided their approvals.
	NoticeVoteAgain NoticeKind = "vote_again"
	// NoticeReminder means that the notice reminds people of a request that is still pending.
	NoticeReminder NoticeKind = "reminder"
	// NoticeFlood means that the notice summarizes other notices that were over their quota.
	NoticeFlood NoticeKind = "flood"
)

// NoticeBudget means that the notice warns that 80% of a budget's total has been used.
const NoticeBudget NoticeKind = "budget"

// Act is the record of one action on an obligation or a callback, such as revoking or abandoning it.
type Act struct {
	Verb     string    `json:"verb" values:"Act*" doc:"The operation that was called."`
	By       string    `json:"by" doc:"The name of the principal who made the call."`
	At       time.Time `json:"at" doc:"The time of the call."`
	Evidence string    `json:"evidence,omitempty" doc:"The reason that the caller gave, if the operation takes one."`
	Text     string    `json:"text,omitempty" doc:"The text of the message. It is present only for a refused filing, and lists omit it."`
}

// These are the verbs of an [Act].
const (
	// ActFile means that the caller tried to file another draft in the same slot.
	ActFile = "file"
	// ActRevoke means that the caller revoked the obligation, or tried to.
	ActRevoke = "revoke"
	// ActAbandon means that the caller abandoned an unknown delivery or a callback.
	ActAbandon = "abandon"
	// ActDismiss means that the caller dismissed an unsent message.
	ActDismiss = "dismiss"
)

// LatencyInput is the input of [DeliveryLatency].
type LatencyInput struct {
	Since  time.Time `json:"since,omitzero" doc:"Includes only the signals that were received at or after this time. By default all signals are included."`
	Limit  int       `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"The maximum number of items in the page. The default is 50."`
	Cursor string    `json:"cursor,omitempty" maxLength:"64" doc:"The value of next from the previous page, unchanged. Omit it to get the first page."`
}

// LatencyReport summarizes the reply times of the signals that the caller may see, and lists one
// page of those signals.
type LatencyReport struct {
	Signals    int    `json:"signals" doc:"The number of signals that the report covers, on all pages."`
	Open       int    `json:"open" doc:"The number of those signals that are still waiting for a draft."`
	ToDraft    Spread `json:"to_draft" doc:"The time from receiving a signal to filing its first draft."`
	ToDecision Spread `json:"to_decision" doc:"The time from receiving a signal to the first approval or rejection of a draft for it."`
	ToDelivery Spread `json:"to_delivery" doc:"The time from receiving a signal to the first delivery of a reply."`

	Items []SignalLatency `json:"items" nullable:"false" doc:"The signals on this page, newest first."`
	Next  string          `json:"next,omitempty" doc:"The cursor for the next page. It is absent on the last page."`
}

// Spread summarizes a set of durations. Percentiles use the nearest-rank method, and every field
// is 0 if the set is empty.
type Spread struct {
	Count int   `json:"count" doc:"The number of durations that were measured."`
	P50MS int64 `json:"p50_ms" doc:"The median duration, in milliseconds."`
	P95MS int64 `json:"p95_ms" doc:"The 95th percentile of the durations, in milliseconds."`
	MaxMS int64 `json:"max_ms" doc:"The longest duration, in milliseconds."`
}

// SignalLatency gives the time from one signal to each stage of its reply. If several drafts are
// linked to the signal, the first to reach a stage counts.
type SignalLatency struct {
	ID           string    `json:"id" doc:"The ID of the signal."`
	ReceivedAt   time.Time `json:"received_at" doc:"The time when the inbound item was received."`
	ToDraftMS    *int64    `json:"to_draft_ms,omitzero" doc:"The time from received_at until a draft was filed, in milliseconds. It is absent until that happens."`
	ToDecisionMS *int64    `json:"to_decision_ms,omitzero" doc:"The time from received_at until a draft was approved or rejected, in milliseconds. It is absent until that happens."`
	ToDeliveryMS *int64    `json:"to_delivery_ms,omitzero" doc:"The time from received_at until a reply was delivered, in milliseconds. It is absent until that happens."`
}
