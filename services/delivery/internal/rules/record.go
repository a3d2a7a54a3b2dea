package rules

import (
	"errors"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// Record is the value that is stored under one key. Exactly one of its pointers is set.
type Record struct {
	Obligation   *Obligation             `json:"obligation,omitzero"`
	Slot         *Slot                   `json:"slot,omitzero"`
	Filing       *Filing                 `json:"filing,omitzero"`
	Counterparty *contracts.Counterparty `json:"counterparty,omitzero"`
	Health       *Health                 `json:"health,omitzero"`
	Upload       *Upload                 `json:"upload,omitzero"`

	ErasedCounterparty *ErasedCounterparty `json:"erased_counterparty,omitzero"`

	// LastErasure is the id of the latest erasure of a counterparty. It stays when the counterparty is recorded
	// again, so that a repeat of that erasure leaves the new record alone.
	LastErasure string `json:"last_erasure,omitzero"`
}

// Slot is the record of one counterparty on one channel, or on one thread. It ensures that there is
// at most one draft and one active claim there.
type Slot struct {
	ID      string `json:"id"`
	Channel string `json:"channel"` // its ChannelKey

	Teams record.TeamSet `json:"teams,omitzero"`

	Drafted string `json:"drafted,omitzero"` // its one drafted obligation
	Claimed string `json:"claimed,omitzero"` // the one whose claim is claimed, dispatching or unknown

	Opposed   bool `json:"opposed,omitzero"`   // a person has objected since a person last approved
	Abandoned bool `json:"abandoned,omitzero"` // a message may have been sent, and no approver was warned yet

	// Latest is the obligation that last changed the slot while it was Abandoned. It is not retired, so that an
	// erasure can find the slot through it.
	Latest string `json:"latest,omitzero"`

	// Traces is how many traces earlier records of this slot have left. See [SlotTrace].
	Traces int `json:"traces,omitzero"`

	ErasedAt time.Time `json:"erased_at,omitzero"`
}

// Filing records one call of file. It is looked up by the call's idempotency key, and when its
// request is answered.
type Filing struct {
	ApprovalID   string `json:"approval_id"`
	ObligationID string `json:"obligation_id"`
	Epoch        int64  `json:"epoch"`
	Replaces     string `json:"replaces,omitzero"`    // the request of the previous epoch
	Fingerprint  string `json:"fingerprint,omitzero"` // a hash of the input that came with a key
	Answered     bool   `json:"answered,omitzero"`

	// These fields tell the index what people made of the filed text, even if the filer had replaced the
	// draft by the time that the answer arrived. Endorsed means that a person approved it unchanged.
	Likenesses []string   `json:"likenesses,omitzero"`
	Objection  *Objection `json:"objection,omitzero"`
	Endorsed   bool       `json:"endorsed,omitzero"`

	// Attachments lists the draft's files, so that they can be read after the draft is replaced.
	Attachments []contracts.Attachment `json:"attachments,omitzero"`
	Uploads     []string               `json:"uploads,omitzero"` // the ids of the uploads that hold them

	DataSubject string    `json:"data_subject,omitzero"`
	ErasedAt    time.Time `json:"erased_at,omitzero"`
}

// SlotID returns the key of the slot of a cleaned filing that belongs to the given teams. Each set of teams has
// its own slots, so that one team's draft neither blocks nor reveals itself to another team.
func (p Policy) SlotID(in contracts.FileInput, teams ...string) string {
	place := ChannelKey(in.Destination)
	if p.Platforms[in.Destination.Platform].SlotPerThread {
		place = ThreadKey(in.Destination)
	}
	return "slot." + Scoped(record.DeriveID("slot", text.Fold(in.Counterparty)+"\n"+place), teams)
}

// Scoped returns the id that stands for a slot or a likeness within the given teams. Without teams, that is id itself.
func Scoped(id string, teams []string) string {
	if len(teams) == 0 {
		return id
	}
	return record.DeriveID("teams "+string(record.SetOf(teams)), id)
}

// FilingID returns the key of the filing that opened a request.
func FilingID(approvalID string) string { return "filing." + approvalID }

// CounterpartyID returns the key of a counterparty, whatever the name's case or spacing.
func CounterpartyID(name string) string { return FoldedCounterpartyID(text.Fold(name)) }

// FoldedCounterpartyID is like CounterpartyID, for a name that text.Fold has returned.
func FoldedCounterpartyID(folded string) string { return record.DeriveID("counterparty", folded) }

// ID returns the key under which the record is stored.
func (r Record) ID() string {
	switch {
	case r.Obligation != nil:
		return r.Obligation.ID
	case r.Slot != nil:
		return r.Slot.ID
	case r.Filing != nil:
		return FilingID(r.Filing.ApprovalID)
	case r.Health != nil:
		return HealthID(r.Health.Platform)
	case r.Upload != nil:
		return UploadKey(r.Upload.ID())
	case r.ErasedCounterparty != nil:
		return r.ErasedCounterparty.ID
	default:
		return CounterpartyID(r.Counterparty.Name)
	}
}

// Validate returns an error if the record breaks an invariant that the rules depend on.
func (r Record) Validate() error {
	switch {
	case r.Obligation != nil:
		return r.Obligation.validate()
	case r.Upload != nil:
		return r.Upload.validate()
	case r.Health != nil && r.Health.Platform != "" && r.Health.Version > 0:
	case r.Slot != nil && r.Slot.ID != "" && r.Slot.Channel != "":
	case r.Filing != nil && record.IsID(r.Filing.ApprovalID) && record.IsID(r.Filing.ObligationID):
	case r.ErasedCounterparty != nil && record.IsID(r.ErasedCounterparty.ID):
	case r.Counterparty != nil && r.Counterparty.Name != "" && slices.Contains(contractStatuses, r.Counterparty.Contract.Status):
	default:
		return errors.New("it holds no whole obligation, slot, filing, counterparty, upload or platform")
	}
	return nil
}

// claimStates lists the claim states that are valid in each state of an obligation.
var claimStates = map[contracts.ObligationState][]contracts.ClaimState{
	contracts.ObligationOpen:     {""},
	contracts.ObligationDrafted:  {""},
	contracts.ObligationRejected: {""},
	contracts.ObligationApproved: {"", contracts.ClaimClaimed, contracts.ClaimDispatching, contracts.ClaimUnknown},
	contracts.ObligationSent:     {contracts.ClaimDelivered},
	contracts.ObligationClosed:   {"", contracts.ClaimCancelled, contracts.ClaimFailed, contracts.ClaimUnknown},
}

func (o *Obligation) validate() error {
	switch {
	case !record.IsID(o.ID) || o.Owner == "" || o.Version < 1:
		return errors.New("it lacks an id, an owner or a version")
	case !slices.Contains(claimStates[o.State], o.Claim.State):
		return errors.New("its state is unknown, or does not fit its claim's")
	case o.IsSignal() && o.State != contracts.ObligationOpen && o.State != contracts.ObligationClosed:
		return errors.New("it has no slot")
	case !o.IsSignal() && (o.Draft.Epoch < 1 || len(o.Draft.SHA256) != 64 || !record.IsID(o.Draft.ApprovalID)):
		return errors.New("its draft lacks an epoch, a hash or a request")
	case o.Draft.Likeness != "" && !record.IsID(o.Draft.Likeness), o.Draft.Filed != nil && !record.IsID(o.Draft.Filed.Likeness):
		return errors.New("its draft's likeness is not an id")
	case o.Claim.State != "" && (o.Snapshot == nil || o.Decision == nil || (o.Claim.Token == "" && !o.IsErased())):
		return errors.New("it is claimed without a snapshot, a decision or a token")
	case o.Claim.State == contracts.ClaimDispatching && o.Claim.Deadline.IsZero():
		return errors.New("it is dispatching without a deadline")
	case o.Remembered.Sent != "" && (!record.IsID(o.Remembered.Sent) || o.Receipt == nil):
		return errors.New("it remembers a sent text without an id or a receipt")
	case (o.State == contracts.ObligationSent) != (o.Receipt != nil):
		return errors.New("its state does not fit its receipt")
	}
	return nil
}

// Consistent reports whether the records in s belong to the same moment, which means that the slot
// and its obligations agree with each other.
func (s State) Consistent() bool {
	for _, o := range []*Obligation{s.Obligation, s.Claimed} {
		if o == nil || o.IsSignal() || o.IsErased() {
			continue
		}
		if s.Slot == nil || (s.Slot.Drafted == o.ID) != (o.State == contracts.ObligationDrafted) || (s.Slot.Claimed == o.ID) != o.claimed() {
			return false
		}
	}
	return true
}
