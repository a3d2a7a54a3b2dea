package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Obligation is the stored form of an obligation. It is either a signal, or a draft with its
// decision, claim and receipt.
type Obligation struct {
	ID      string `json:"id"`
	Version uint64 `json:"version"` // the number of changes, starting at 1
	Owner   string `json:"owner"`
	SlotID  string `json:"slot_id,omitzero"` // empty for a signal, and after an erasure

	Teams []string `json:"teams,omitempty"` // set when the obligation is created, and never changed

	State        contracts.ObligationState `json:"state"`
	ClosedReason contracts.ClosedReason    `json:"closed_reason,omitzero"`
	Direction    contracts.Direction       `json:"direction"`
	Counterparty string                    `json:"counterparty"`
	Destination  contracts.Destination     `json:"destination"`
	Summary      string                    `json:"summary,omitzero"`
	CreatedAt    time.Time                 `json:"created_at"`
	UpdatedAt    time.Time                 `json:"updated_at"`

	Inbound Inbound `json:"inbound,omitzero"`
	Draft   Draft   `json:"draft,omitzero"`
	Links   []Link  `json:"links,omitzero"`

	Decision *contracts.DraftDecision `json:"decision,omitzero"`
	Snapshot *Snapshot                `json:"snapshot,omitzero"`
	Claim    Attempt                  `json:"claim,omitzero"`
	Receipt  *contracts.Receipt       `json:"receipt,omitzero"`
	Deferred *Trouble                 `json:"deferred,omitzero"` // the provider's temporary refusal of a recipient
	CopyID   string                   `json:"copy_id,omitzero"`  // the obligation that an operator filed it again as

	Closure *contracts.Act     `json:"closure,omitzero"`
	Refused []Refused          `json:"refused,omitzero"`
	Notices []contracts.Notice `json:"notices,omitzero"`

	DataSubject string `json:"data_subject,omitzero"` // the latest that was named; each Filing has its own

	// Sources lists the obligations whose words this one has, as their copy or in a warning.
	Sources []string `json:"sources,omitzero"`

	ErasedAt   time.Time  `json:"erased_at,omitzero"`
	Remembered Remembered `json:"remembered,omitzero"` // set by the erasure
}

// Inbound has the fields that a signal has instead of a draft.
type Inbound struct {
	ReceivedAt  time.Time `json:"received_at"`
	DueAt       time.Time `json:"due_at,omitzero"`
	HandledBy   string    `json:"handled_by,omitzero"`
	Fingerprint string    `json:"fingerprint,omitzero"` // a hash of the input that came with a key
}

// Draft is one epoch of an obligation.
type Draft struct {
	Epoch    int64       `json:"epoch"`
	Subject  string      `json:"subject,omitzero"`
	Text     record.Body `json:"text"` // a JSON string
	SHA256   string      `json:"sha256"`
	Likeness string      `json:"likeness,omitzero"` // absent in format 1
	EditedBy string      `json:"edited_by,omitzero"`
	Filed    *Filed      `json:"filed,omitzero"` // set together with EditedBy, except in format 1
	Repeats  string      `json:"repeats,omitzero"`

	Extras contracts.Extras `json:"extras,omitzero"`

	Context    string              `json:"context,omitzero"`
	Priority   string              `json:"priority"`
	OriginUser string              `json:"origin_user,omitzero"`
	Warnings   []contracts.Warning `json:"warnings,omitzero"`
	Facts      []contracts.Fact    `json:"facts,omitzero"`
	SendBy     time.Time           `json:"send_by,omitzero"`
	Timed      Timed               `json:"timed,omitzero"`

	// The remaining fields describe the draft's request.
	ApprovalID string `json:"approval_id"`
	Replaces   string `json:"replaces,omitzero"`
	Title      string `json:"title"`
	Role       string `json:"role,omitzero"`
	Quorum     int    `json:"quorum"`
}

// Filed is a message as its filer wrote it, before an approver edited it.
type Filed struct {
	Subject  string      `json:"subject,omitzero"`
	Text     record.Body `json:"text"`
	Likeness string      `json:"likeness"` // within the obligation's teams
}

// Timed is a draft's timed approval.
type Timed struct {
	After         time.Time `json:"after"`
	FiredAt       time.Time `json:"fired_at,omitzero"` // when the approval was last requested
	BlockedReason string    `json:"held,omitzero"`     // why it will never be requested
}

// Link ties an obligation to a signal that it answers.
type Link struct {
	SignalID string    `json:"signal_id"`
	At       time.Time `json:"at"`
}

// Snapshot is the message that was approved. It is written once, together with the decision.
type Snapshot struct {
	Kind         string                `json:"kind"`
	ObligationID string                `json:"obligation_id"`
	DecisionID   string                `json:"decision_id"`
	Epoch        int64                 `json:"epoch"`
	Subject      string                `json:"subject,omitzero"`
	Text         record.Body           `json:"text"`
	SHA256       string                `json:"sha256"`
	Destination  contracts.Destination `json:"destination"`
	Extras       contracts.Extras      `json:"extras,omitzero"`
}

// Attempt is the stored form of a claim. Its State is empty while there is no claim.
type Attempt struct {
	contracts.Claim
	Token     string `json:"token"`
	KeySHA256 string `json:"key_sha256"`
}

// Refused is a call that came too late to stop a message.
type Refused struct {
	contracts.Act
	Body record.Body `json:"body,omitzero"` // the text of a filing
}

func textBody(text string) record.Body { return record.NewBody(encode(text)) }

// TextOf decodes a stored text body. It returns "" if the body is absent.
func TextOf(body []byte) (text string) {
	_ = json.Unmarshal(body, &text) // an invalid body gives "", which fails the later hash check
	return text
}

// IsSignal reports whether o is an inbound item, and not a draft.
func (o *Obligation) IsSignal() bool { return o.SlotID == "" && (!o.IsErased() || o.Draft.Epoch == 0) }

// IsErased reports whether an erasure has removed o's content.
func (o *Obligation) IsErased() bool { return !o.ErasedAt.IsZero() }

// Ended reports whether o is sent, rejected or closed.
func (o *Obligation) Ended() bool {
	return o.State == contracts.ObligationSent || o.State == contracts.ObligationRejected || o.State == contracts.ObligationClosed
}

// claimed reports whether o's claim is claimed, dispatching or unknown. Such a claim blocks its
// slot.
func (o *Obligation) claimed() bool {
	return o.State == contracts.ObligationApproved && o.Claim.State != ""
}

// begun reports whether o's text has been given to a sender, and the outcome is not known.
func (o *Obligation) begun() bool { return o.claimed() && o.Claim.State != contracts.ClaimClaimed }

// Reference returns the id that is sent along with o's message. It is derived from the request, which has at
// most one decision, so it is the same after a restore, even from a backup that was taken before the
// decision. The request's id cannot be worked out from it. A claim in format 1 has a random reference.
func (o *Obligation) Reference() string {
	return cmp.Or(o.Claim.Reference, record.DeriveID("reference", o.Draft.ApprovalID))
}

func (d Draft) warns(code contracts.WarningCode) bool {
	return slices.ContainsFunc(d.Warnings, func(w contracts.Warning) bool { return w.Code == code })
}

// View returns the obligation as p sees it, without its texts.
func (o *Obligation) View(p contracts.Principal) contracts.Obligation {
	d := o.Draft
	view := contracts.Obligation{
		ID: o.ID, State: o.State, ClosedReason: o.ClosedReason, Owner: o.Owner, Direction: o.Direction,
		Counterparty: o.Counterparty, Destination: o.Destination, Epoch: d.Epoch, CreatedAt: o.CreatedAt, UpdatedAt: o.UpdatedAt,
		Subject: d.Subject, DraftSHA256: d.SHA256, EditedBy: d.EditedBy, Summary: o.Summary, Context: d.markedContext(),
		FilerSummary: o.Summary, FilerContext: d.Context, Extras: d.Extras,
		Priority: d.Priority, OriginUser: d.OriginUser, Warnings: d.Warnings, Facts: d.Facts, Notices: o.Notices,
		SignalObligationID: o.signalID(), HandledBy: o.Inbound.HandledBy, ReceivedAt: o.Inbound.ReceivedAt, DueAt: o.Inbound.DueAt,
		SendBy: d.SendBy, AutoSendAfter: d.Timed.After, AutoSendHeld: d.Timed.BlockedReason,
		ApprovalID: d.ApprovalID, Replaces: d.Replaces, Decision: o.Decision, Receipt: o.Receipt, Closure: o.Closure,
		Repeats: d.Repeats, CopyID: o.CopyID, Teams: o.Teams, DataSubject: o.DataSubject, ErasedAt: o.ErasedAt,
	}
	if !o.IsSignal() && !o.IsErased() {
		view.Summary = strings.TrimSpace(o.Summary + " [sha256 " + d.SHA256[:8] + "]")
	}
	if o.Snapshot != nil {
		view.Reference = o.Reference()
	}
	if o.Claim.State != "" {
		view.Claim = &o.Claim.Claim
	}
	if MayReadOthers(p) { // a refused filing may be another agent's
		for _, r := range o.Refused {
			view.Refused = append(view.Refused, r.Act)
		}
	}
	return view
}
