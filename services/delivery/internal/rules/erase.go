package rules

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// erasedReason replaces a provider's answer, which may quote a recipient.
const erasedReason = "the provider's answer was erased together with a message"

// erasedChannel replaces the channel of an erased slot. It is the key of no destination.
const erasedChannel = "erased"

// ErasedCounterparty takes the place of a counterparty's record until a compaction removes that.
type ErasedCounterparty struct {
	ID       string    `json:"id"`
	ErasedAt time.Time `json:"erased_at"`
}

// Erase returns a record without anything that a caller or a person wrote, and without the plain hashes of that,
// except a draft's SHA256. It does not modify rec.
//
// A slot and an upload keep their ids, which are plain hashes. No call shows them, and a compaction removes them whole.
func Erase(rec Record, at time.Time) Record {
	switch {
	case rec.Obligation != nil:
		return Record{Obligation: rec.Obligation.erased(at)}
	case rec.Filing != nil:
		f := rec.Filing
		return Record{Filing: &Filing{
			ApprovalID: f.ApprovalID, ObligationID: f.ObligationID, Epoch: f.Epoch, Replaces: f.Replaces, Answered: f.Answered, ErasedAt: at,
		}}
	case rec.Health != nil:
		h := *rec.Health
		h.Down, h.Failed, h.ErasedAt = h.Down.erased(), h.Failed.erased(), at
		return Record{Health: &h}
	case rec.Slot != nil:
		slot := *rec.Slot
		slot.Channel, slot.Abandoned, slot.Latest, slot.ErasedAt = erasedChannel, false, "", at
		return Record{Slot: &slot}
	case rec.Upload != nil:
		upload := *rec.Upload
		upload.ErasedAt = at
		return Record{Upload: &upload}
	default:
		return Record{ErasedCounterparty: &ErasedCounterparty{ID: rec.ID(), ErasedAt: at}, LastErasure: rec.LastErasure}
	}
}

// erased lists what an erasure keeps, so that a field that is added later is erased by default.
func (o *Obligation) erased(at time.Time) *Obligation {
	d, c, platform := o.Draft, o.Claim, contracts.Destination{Platform: o.Destination.Platform}
	kept := &Obligation{
		ID: o.ID, Version: o.Version, Owner: o.Owner, Teams: o.Teams, State: o.State, ClosedReason: o.ClosedReason,
		Direction: o.Direction, Destination: platform, CreatedAt: o.CreatedAt, UpdatedAt: o.UpdatedAt,
		Links: o.Links, CopyID: o.CopyID, ErasedAt: at, Remembered: o.Remembered,
		Inbound: Inbound{ReceivedAt: o.Inbound.ReceivedAt, DueAt: o.Inbound.DueAt, HandledBy: o.Inbound.HandledBy},
		Draft: Draft{
			Epoch: d.Epoch, SHA256: d.SHA256, EditedBy: d.EditedBy, Repeats: d.Repeats, Priority: d.Priority, SendBy: d.SendBy,
			Timed: d.Timed, ApprovalID: d.ApprovalID, Replaces: d.Replaces, Role: d.Role, Quorum: d.Quorum,
		},
		Claim: Attempt{Claim: contracts.Claim{
			State: c.State, By: c.By, At: c.At, Reference: c.Reference, BeganAt: c.BeganAt, Deadline: c.Deadline,
		}},
	}
	if v := o.Decision; v != nil {
		vote := contracts.Vote{Verdict: v.Verdict, By: v.By, At: v.At, Role: v.Role, For: v.For}
		kept.Decision = &contracts.DraftDecision{
			Decision: contracts.Decision{ID: v.ID, Vote: vote}, Epoch: v.Epoch, Signers: v.Signers, SignedFor: v.SignedFor,
		}
	}
	if s := o.Snapshot; s != nil {
		kept.Snapshot = &Snapshot{
			Kind: s.Kind, ObligationID: s.ObligationID, DecisionID: s.DecisionID, Epoch: s.Epoch, SHA256: s.SHA256, Destination: platform,
		}
	}
	if r := o.Receipt; r != nil {
		kept.Receipt = &contracts.Receipt{ID: r.ID, At: r.At, By: r.By, Reconciled: r.Reconciled}
	}
	if act := o.Closure; act != nil {
		kept.Closure = &contracts.Act{Verb: act.Verb, By: act.By, At: act.At}
	}
	for _, r := range o.Refused {
		kept.Refused = append(kept.Refused, Refused{Act: contracts.Act{Verb: r.Verb, By: r.By, At: r.At}})
	}
	return kept
}

func (t Trouble) erased() Trouble {
	if t.Reason != "" {
		t.Reason = erasedReason
	}
	return t
}

// ErasedEvent returns the event for an obligation that the given erasure by an admin has erased.
func (p Policy) ErasedEvent(o *Obligation, erasureID, by string) record.Effect {
	st := &step{Policy: p, changed: map[any]bool{}}
	data := st.emit(contracts.EventObligationErased, o, by)
	data.DecisionID, data.ErasureID = "", erasureID
	return st.change.Effects[0].Effect
}

// gone returns the error for a call that would change an erased obligation, or that needs its content.
func (o *Obligation) gone() error {
	return refuse(contracts.Gone, o, "obligation %s is %s, and its content has been erased; nothing more can be done with it", o.ID, o.describeState())
}

// HowToEnd tells an admin how to end o so that it can be erased. It returns "" if o has ended.
func (o *Obligation) HowToEnd() string {
	switch {
	case o.Ended():
		return ""
	case o.Claim.State == contracts.ClaimUnknown:
		return "it may have been sent; end it with countersign draft reconcile or countersign draft abandon"
	case o.begun():
		return "it is being sent; wait for the outcome, which comes within the platform's send_timeout"
	case o.IsSignal():
		return "it waits for a reply; end it with countersign draft revoke " + o.ID + " --evidence TEXT"
	default:
		return "it has not been sent yet; end it with countersign draft revoke " + o.ID + " --evidence TEXT"
	}
}

// EndForErasure ends a restored obligation that is known to have ended after the backup, in a way that is not known.
// A draft is abandoned, because it may have been sent, and so the next draft on its channel gets a warning.
func EndForErasure(o *Obligation, slot *Slot, now time.Time) Change {
	st := &step{now: now, changed: map[any]bool{}, State: State{Obligation: clone(o), Slot: clone(slot)}}
	if o.IsSignal() {
		st.close(contracts.ClosedRevoked, "")
		return st.finish()
	}
	if o.claimed() {
		st.Obligation.Claim.State = contracts.ClaimUnknown
	}
	st.Slot.Abandoned, st.changed[st.Slot] = true, true
	st.close(contracts.ClosedAbandoned, "")
	return st.finish()
}
