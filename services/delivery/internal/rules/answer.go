package rules

import (
	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// Answered applies the resolution of a draft's request. The resolution comes from the approval
// service, and a draft cannot be decided in any other way. It may arrive twice, and Answered never
// refuses it.
type Answered struct {
	work.Answer
	Traffic Traffic // needed for a timed approval

	// VoteVoided is true if the votes of one of the signers have been voided since the approval.
	VoteVoided bool
}

func (c Answered) apply(st *step) error { //nolint:unparam // other commands refuse
	o, filing := st.Obligation, st.Filing
	if filing == nil || filing.Answered || o.IsErased() || !filing.ErasedAt.IsZero() {
		return nil
	}
	latest, objection := o.Draft.ApprovalID == c.ID, c.objection(o, st.now)
	current := latest && o.State == contracts.ObligationDrafted
	if !current && c.Decision == nil && objection == nil {
		return nil // this service withdrew the request before anybody acted on it
	}
	filing.Answered, filing.Objection = true, objection
	filing.Endorsed = objection == nil && c.State == contracts.StateApproved && c.Decision.By != work.AutoTTL
	if latest && filing.Likenesses == nil {
		filing.Likenesses = o.Likenesses()
	}
	st.changed[filing], st.changed[st.Slot] = true, true
	st.Slot.Opposed = st.Slot.Opposed || objection != nil
	switch {
	case current && c.Decision != nil:
		c.decide(st)
	case current:
		st.close(contracts.ClosedCancelled, c.CancelledBy)
	case c.Decision != nil:
		reason := "the draft had been replaced or closed"
		if latest && o.ClosedReason == contracts.ClosedSendByPassed && o.CopyID == "" {
			reason = "the draft's send_by had passed"
			c.keepLate(st)
		}
		data := st.emit(contracts.EventDecisionStale, o, c.Decision.By)
		data.Epoch, data.AuthorityRef, data.DecisionID, data.DraftSHA256 = filing.Epoch, c.ID, c.Decision.ID, ""
		st.noticeUnreleased(c.Decision, reason)
	}
	return nil
}

func (c Answered) decision(o *Obligation) *contracts.DraftDecision {
	return &contracts.DraftDecision{Decision: *c.Decision, Epoch: o.Draft.Epoch, Signers: c.Signers, SignedFor: c.SignedFor}
}

// keepLate records an approval that was on its way when the draft was closed at its send_by, so that the
// message comes to a person's attention like any other that was approved and not sent.
func (c Answered) keepLate(st *step) {
	o := st.Obligation
	if signed, reason := c.signed(o); c.State == contracts.StateApproved && reason == "" {
		o.Decision = c.decision(o)
		c.adopt(st, signed)
	}
}

func (c Answered) decide(st *step) {
	o, by := st.Obligation, c.Decision.By
	o.Decision = c.decision(o)
	switch c.State {
	case contracts.StateApproved:
		c.approve(st)
	case contracts.StateChangesRequested:
		st.emit(contracts.EventDraftChangesRequested, o, by)
	default:
		o.State = contracts.ObligationRejected
		st.leaveSlot()
		st.emit(contracts.EventDraftRejected, o, by)
		st.noticeRejected()
	}
}

// approve creates the snapshot. It takes the message only from the bytes that were approved.
func (c Answered) approve(st *step) {
	o, by := st.Obligation, c.Decision.By
	signed, reason := c.signed(o)
	if c.VoteVoided {
		reason = "the votes of one of its approvers were voided"
	}
	if reason == "" && by == work.AutoTTL {
		reason = st.checkTimed(c.Traffic)
	}
	if reason != "" {
		st.close(contracts.ClosedNoSnapshot, by)
		st.noticeUnreleased(c.Decision, reason)
		return
	}
	c.adopt(st, signed)
	o.State = contracts.ObligationApproved
	o.Snapshot = &Snapshot{
		Kind: "draft_sent", ObligationID: o.ID, DecisionID: c.Decision.ID, Epoch: signed.Epoch,
		Subject: signed.Subject, Text: o.Draft.Text, SHA256: o.Draft.SHA256, Destination: signed.Destination,
		Extras: signed.Extras,
	}
	if by != work.AutoTTL {
		st.Slot.Opposed = c.EditedBy != ""
		st.Slot.Abandoned = st.Slot.Abandoned && !o.Draft.warns(contracts.WarnUnknownDelivery)
	}
	st.leaveSlot()
	st.emit(contracts.EventDraftApproved, o, by)
	st.applyTimeouts()
}

// adopt makes the approved text and subject the draft's, and keeps the filer's if they were edited.
func (c Answered) adopt(st *step, signed contracts.DraftContent) {
	o, d := st.Obligation, &st.Obligation.Draft
	if c.EditedBy == "" {
		return
	}
	if d.EditedBy == "" {
		d.Filed = &Filed{Subject: d.Subject, Text: d.Text, Likeness: o.Likenesses()[0]}
	}
	d.Subject, d.EditedBy = signed.Subject, c.EditedBy
	if signed.Text != st.Text {
		st.Text, d.Text, d.SHA256 = signed.Text, st.keep(signed.Text), record.Sum([]byte(signed.Text))
		d.Likeness = likeness(o.Destination, signed.Text)
	}
}

// signed returns the content that was approved. If that content cannot be trusted, it also returns
// the reason.
func (c Answered) signed(o *Obligation) (signed contracts.DraftContent, reason string) {
	d := o.Draft
	switch {
	case d.digest(c.Content) != c.Digest || json.Unmarshal(c.Content, &signed) != nil:
		return signed, "the content is not what was signed"
	case signed.ObligationID != o.ID || signed.Epoch != d.Epoch || signed.Destination != o.Destination:
		return signed, "what was signed names another obligation, epoch or destination"
	case !sameExtras(signed.Extras, d.Extras):
		return signed, "what was signed has other recipients or attachments, or another format"
	case c.EditedBy == "" && (record.Sum([]byte(signed.Text)) != d.SHA256 || signed.Subject != d.Subject):
		return signed, "what was signed is not the draft, and nobody edited it"
	}
	return signed, ""
}
