package contracts

import "time"

// The delivery service's operations on obligations.
var (
	DeliveryFile = define[FileInput, Filing]("delivery", "file", "POST", "/v1/obligations", everyone,
		"File a draft for approval, in place of the slot's earlier one")
	DeliverySignal = define[SignalInput, Obligation]("delivery", "signal", "POST", "/v1/signals", everyone,
		"Record an inbound item that waits for an answer")
	DeliveryGet = define[GetInput, Obligation]("delivery", "get", "GET", "/v1/obligations/{id}", everyone,
		"Read an obligation, or wait until it is sent, rejected, closed, unknown or sent back for changes")
	DeliveryList = define[ListObligationsInput, Page[Obligation]]("delivery", "list", "GET", "/v1/obligations", everyone,
		"List obligations, newest first, without their text")
	DeliveryHistory = define[IDInput, History]("delivery", "history", "GET", "/v1/obligations/{id}/history", everyone,
		"Read an obligation's events in order")
	DeliveryRevoke = define[EvidenceInput, Obligation]("delivery", "revoke", "POST", "/v1/obligations/{id}/revoke", operators,
		"Close an obligation whose sending has not begun")
	DeliveryFileAgain = define[IDInput, Filing]("delivery", "file_again", "POST", "/v1/obligations/{id}/file-again", operators,
		"File an approved message that is known not to have left once more, for a new approval")
	DeliveryDismiss = define[IDInput, Obligation]("delivery", "dismiss", "POST", "/v1/obligations/{id}/dismiss", operators,
		"Note that such a message needs no more attention")
	DeliveryLatency = define[LatencyInput, LatencyReport]("delivery", "latency", "GET", "/v1/reports/latency", everyone,
		"Measure the time from signals to their drafts, decisions and deliveries")
)

// ObligationState is where an obligation stands.
type ObligationState string

// The states of an obligation.
const (
	ObligationOpen     ObligationState = "open"     // a signal that no draft has answered
	ObligationDrafted  ObligationState = "drafted"  // waits for a person, or for a re-filing after requested changes
	ObligationApproved ObligationState = "approved" // has a snapshot; its claim says how far the sending is
	ObligationRejected ObligationState = "rejected"
	ObligationSent     ObligationState = "sent"
	ObligationClosed   ObligationState = "closed" // ClosedReason says why
)

// ClosedReason says why an obligation is closed.
type ClosedReason string

// The reasons. With ClosedAbandoned a message may have left; with the others none did.
const (
	ClosedHandled        ClosedReason = "handled"         // a signal, to which a draft was linked
	ClosedCancelled      ClosedReason = "cancelled"       // its request was cancelled
	ClosedRevoked        ClosedReason = "revoked"         // by an operator
	ClosedClaimCancelled ClosedReason = "claim_cancelled" // by its claimant
	ClosedSendByPassed   ClosedReason = "send_by_passed"
	ClosedNoSnapshot     ClosedReason = "no_snapshot" // its approval could not be trusted
	ClosedFailed         ClosedReason = "failed"      // proved not sent
	ClosedAbandoned      ClosedReason = "abandoned"   // its claim stays unknown
)

// Direction says who owes whom.
type Direction string

// The directions.
const (
	WeOweThem Direction = "we_owe_them"
	TheyOweUs Direction = "they_owe_us"
)

// Destination is where a message goes.
type Destination struct {
	Platform string `json:"platform" format:"name" doc:"The name of a platform that the server has configured."`
	Channel  string `json:"channel" doc:"An e-mail address, a Slack channel's id, or a name that the platform's receiver knows."`
	Thread   string `json:"thread,omitempty" doc:"What the message answers: a Message-ID, or a Slack ts."`
}

// FileInput is the input of [DeliveryFile]. Its text is cleaned, and then measured.
type FileInput struct {
	Counterparty string      `json:"counterparty" doc:"Who the message is for; 200 characters at most."`
	Destination  Destination `json:"destination"`
	Text         string      `json:"text" doc:"The message; 64 KiB at most, or the platform's own limit."`
	Subject      string      `json:"subject,omitempty" doc:"200 characters at most."`

	Summary    string `json:"summary,omitempty" doc:"For the approver, and never sent; 500 characters at most."`
	Context    string `json:"context,omitempty" doc:"Likewise; 4,096 characters at most."`
	Priority   string `json:"priority,omitempty" enum:"P0,P1,P2,P3" doc:"P2 by default."`
	OriginUser string `json:"origin_user,omitempty" doc:"Whose message led to the draft. Shown to the approver; nothing is sent to them."`

	SignalObligationID string    `json:"signal_obligation_id,omitempty" format:"ulid" doc:"The signal that this answers, and marks as handled."`
	AutoSendAfter      time.Time `json:"auto_send_after,omitzero" doc:"Approve it then, if no person has objected. The platform must allow it."`
	SendBy             time.Time `json:"send_by,omitzero" doc:"An approval whose sending has not begun by then is closed."`

	ForceDespiteSignedContract bool   `json:"force_despite_signed_contract,omitzero" doc:"File in spite of baseline_refused, with a warning."`
	Key                        string `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"Makes the call safe to repeat, for ever."`
}

// SignalInput is the input of [DeliverySignal].
type SignalInput struct {
	Counterparty string      `json:"counterparty" doc:"200 characters at most."`
	Destination  Destination `json:"destination"`
	Summary      string      `json:"summary" doc:"500 characters at most."`
	Direction    Direction   `json:"direction,omitempty" enum:"we_owe_them,they_owe_us" doc:"we_owe_them by default."`
	ReceivedAt   time.Time   `json:"received_at,omitzero" doc:"Now by default."`
	DueAt        time.Time   `json:"due_at,omitzero"`
	Key          string      `json:"key,omitempty" minLength:"1" maxLength:"200" doc:"Makes the call safe to repeat, for ever."`
}

// ListObligationsInput is the input of [DeliveryList]. Every filter that is set must match.
type ListObligationsInput struct {
	State     ObligationState `json:"state,omitempty" enum:"open,drafted,approved,rejected,sent,closed"`
	Claim     ClaimState      `json:"claim,omitempty" enum:"claimed,dispatching,delivered,failed,unknown,cancelled"`
	Platform  string          `json:"platform,omitempty" format:"name"`
	Attention bool            `json:"attention,omitzero" doc:"Those that are unknown, or approved and not sent, and that nobody has dealt with."`
	Claimable bool            `json:"claimable,omitzero" doc:"With platform: those whose turn it is on their channel. There is one page."`
	Limit     int             `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"Items in a page at most; 50 by default."`
	Cursor    string          `json:"cursor,omitempty" maxLength:"64" doc:"The next of the page before."`
}

// EvidenceInput is the input of [DeliveryRevoke], [DeliveryAbandon] and [NotifierAbandonCallback].
type EvidenceInput struct {
	ID       string `json:"id" format:"ulid"`
	Evidence string `json:"evidence" doc:"The reason, for the record; 4,096 characters at most."`
}

// Obligation is a message that is owed, and how far it has come. Lists leave out
// Text, and the text of what was refused.
type Obligation struct {
	ID           string          `json:"id"`
	State        ObligationState `json:"state"`
	ClosedReason ClosedReason    `json:"closed_reason,omitempty"`
	Owner        string          `json:"owner" doc:"The principal who filed it."`
	Direction    Direction       `json:"direction"`
	Counterparty string          `json:"counterparty"`
	Destination  Destination     `json:"destination"`
	Epoch        int64           `json:"epoch" doc:"Counts its filings, from 1. A signal has none."`
	CreatedAt    time.Time       `json:"created_at"`
	UpdatedAt    time.Time       `json:"updated_at"`

	Subject     string `json:"subject,omitempty"`
	Text        string `json:"text,omitempty" doc:"As filed and cleaned; once approved, as approved."`
	DraftSHA256 string `json:"draft_sha256,omitempty" doc:"Of text."`
	EditedBy    string `json:"edited_by,omitempty" doc:"Who wrote the approved text, if not the filer."`
	Summary     string `json:"summary" doc:"The filer's, and the first 8 digits of draft_sha256."`
	Context     string `json:"context,omitempty" doc:"The filer's, and the baseline's markers. A filer can type a marker: trust warnings and facts."`
	Priority    string `json:"priority,omitempty"`
	OriginUser  string `json:"origin_user,omitempty"`

	FilerSummary string `json:"filer_summary,omitempty" doc:"The summary that the filer wrote, with nothing added by the server. It is absent if the filer gave none."`
	FilerContext string `json:"filer_context,omitempty" doc:"The context that the filer wrote, with nothing added by the server. It is absent if the filer gave none."`

	Warnings []Warning `json:"warnings" nullable:"false" doc:"What the server found at the latest filing."`
	Facts    []Fact    `json:"facts,omitempty" doc:"The newest on record for the counterparty."`
	Notices  []Notice  `json:"notices,omitempty" doc:"The newest, whether or not they reached the internal destination."`

	SignalObligationID string    `json:"signal_obligation_id,omitempty"`
	HandledBy          string    `json:"handled_by,omitempty" doc:"On a signal: the obligation that answered it."`
	ReceivedAt         time.Time `json:"received_at,omitzero"`
	DueAt              time.Time `json:"due_at,omitzero"`
	SendBy             time.Time `json:"send_by,omitzero"`
	AutoSendAfter      time.Time `json:"auto_send_after,omitzero"`
	AutoSendHeld       string    `json:"auto_send_held,omitempty" doc:"Why the timed approval will not fire."`

	Held       bool           `json:"held,omitzero" doc:"It was restored from a backup, and releases nothing until an admin confirms it. Lists leave this out."`
	ApprovalID string         `json:"approval_id,omitempty" doc:"The request for the current epoch."`
	Replaces   string         `json:"replaces,omitempty" doc:"The request for the epoch before."`
	Decision   *DraftDecision `json:"decision,omitempty"`
	Claim      *Claim         `json:"claim,omitempty"`
	Receipt    *Receipt       `json:"receipt,omitempty"`
	Closure    *Act           `json:"closure,omitempty" doc:"Who revoked, abandoned or dismissed it, and why."`
	Refused    []Act          `json:"refused,omitempty" doc:"The last filing and the last revocation that came after begin. Not shown to an agent."`
}

// Settled reports whether the obligation waits for nothing but a new filing or a
// reconciliation. A get with wait_ms answers then.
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

// Filing is the answer to [DeliveryFile].
type Filing struct {
	Obligation
	Refiled bool `json:"refiled" doc:"The filing replaced an earlier draft."`
}

// DraftOrigin is the Origin of a draft's request, whose content is a [DraftContent].
const DraftOrigin = "draft"

// DraftContent is what a person approves. An edit sends all of it back, with Text
// or Subject changed.
type DraftContent struct {
	ObligationID string      `json:"obligation_id"`
	Epoch        int64       `json:"epoch"`
	Warnings     []Warning   `json:"warnings,omitempty"`
	Destination  Destination `json:"destination"`
	Subject      string      `json:"subject"`
	Text         string      `json:"text"`
}

// DraftDecision is a decision, and the epoch that it is about.
type DraftDecision struct {
	Decision
	Epoch   int64    `json:"epoch"`
	Signers []string `json:"signers,omitempty"`
}

// Warning is something that the approver should know. The server writes it.
type Warning struct {
	Code   WarningCode `json:"code"`
	Detail string      `json:"detail"`
}

// WarningCode names a warning.
type WarningCode string

// The warnings.
const (
	WarnBaselineOverride    WarningCode = "baseline_override_signed_contract"
	WarnBaselineUnavailable WarningCode = "baseline_check_unavailable"
	WarnOtherCounterparty   WarningCode = "destination_of_other_counterparty"
	WarnUnknownDelivery     WarningCode = "unknown_delivery"
	WarnApprovedUnsent      WarningCode = "approved_unsent"
)

// Notice is something for the people inside. No outsider gets one.
type Notice struct {
	ID         string     `json:"id"`
	Kind       NoticeKind `json:"kind"`
	Text       string     `json:"text"`
	DecisionID string     `json:"decision_id,omitempty"`
	At         time.Time  `json:"at"`
}

// NoticeKind says what a notice is about.
type NoticeKind string

// The kinds of notice.
const (
	NoticeFiled      NoticeKind = "filed"
	NoticeRejected   NoticeKind = "rejected"
	NoticeUnreleased NoticeKind = "unreleased" // an approval made no snapshot, and nothing is sent for it
)

// Act is a call that is kept for the record.
type Act struct {
	Verb     string    `json:"verb"`
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	Evidence string    `json:"evidence,omitempty"`
	Text     string    `json:"text,omitempty" doc:"Of a refused filing."`
}

// LatencyInput is the input of [DeliveryLatency].
type LatencyInput struct {
	Since  time.Time `json:"since,omitzero" doc:"Count the signals received from then on."`
	Limit  int       `json:"limit,omitzero" minimum:"1" maximum:"500" doc:"Items in a page at most; 50 by default."`
	Cursor string    `json:"cursor,omitempty" maxLength:"64" doc:"The next of the page before."`
}

// LatencyReport sums up the signals that the caller may see, and lists a page of
// them, newest first.
type LatencyReport struct {
	Signals    int    `json:"signals"`
	Open       int    `json:"open" doc:"Those that wait for a draft."`
	ToDraft    Spread `json:"to_draft"`
	ToDecision Spread `json:"to_decision"`
	ToDelivery Spread `json:"to_delivery"`

	Items []SignalLatency `json:"items" nullable:"false"`
	Next  string          `json:"next,omitempty"`
}

// Spread sums up some durations, by nearest rank.
type Spread struct {
	Count int   `json:"count"`
	P50MS int64 `json:"p50_ms"`
	P95MS int64 `json:"p95_ms"`
	MaxMS int64 `json:"max_ms"`
}

// SignalLatency is the time from one signal to the earliest of each step, among
// the drafts that were linked to it. A step that has not happened is absent.
type SignalLatency struct {
	ID           string    `json:"id"`
	ReceivedAt   time.Time `json:"received_at"`
	ToDraftMS    *int64    `json:"to_draft_ms,omitzero"`
	ToDecisionMS *int64    `json:"to_decision_ms,omitzero"`
	ToDeliveryMS *int64    `json:"to_delivery_ms,omitzero"`
}
