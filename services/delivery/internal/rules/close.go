package rules

import "github.com/countersign/countersign/contracts"

// CancelClaim gives up a claim that has not begun. It spends the decision.
type CancelClaim Begin

func (c CancelClaim) apply(st *step) error {
	o, err := st.claimedWith(c.By, c.ID, c.Token)
	switch {
	case err != nil || o.ClosedReason == contracts.ClosedClaimCancelled:
		return err
	case o.Claim.State != contracts.ClaimClaimed:
		return notFrom(o, "cancel_claim")
	}
	st.close(contracts.ClosedClaimCancelled, c.By.Name)
	return nil
}

// Revoke is an operator's stop, at any time before begin.
type Revoke struct {
	By contracts.Principal
	contracts.EvidenceInput
}

func (c Revoke) apply(st *step) error {
	o, act, err := c.check(st, contracts.ActRevoke)
	switch {
	case err != nil || o.ClosedReason == contracts.ClosedRevoked:
		return err
	case o.begun():
		st.keepRefused(o, act, "")
		return refuse(contracts.ClaimActive, o, "obligation %s is %s, and nothing recalls it now; your revocation is kept for whoever reconciles it", o.ID, o.Claim.State)
	case o.Ended():
		return refuse(contracts.WrongState, o, "obligation %s is already %s", o.ID, o.describeState())
	}
	if !o.IsSignal() {
		st.Slot.Opposed, st.changed[st.Slot] = true, true
	}
	st.withdraw()
	o.Closure = &act
	st.close(contracts.ClosedRevoked, c.By.Name)
	return nil
}

func (c Revoke) check(st *step, verb string) (*Obligation, contracts.Act, error) {
	o, err := st.obligation(c.By, c.ID)
	fields := cleaner{err}
	fields.clean("evidence", &c.Evidence, passageLimit)
	return o, contracts.Act{Verb: verb, By: c.By.Name, At: st.now, Evidence: c.Evidence}, fields.err
}

// Abandon gives up on an unknown delivery. It sends nothing, and the claim stays unknown.
type Abandon Revoke

func (c Abandon) apply(st *step) error {
	o, act, err := Revoke(c).check(st, contracts.ActAbandon)
	switch {
	case err != nil || o.ClosedReason == contracts.ClosedAbandoned:
		return err
	case o.Claim.State != contracts.ClaimUnknown:
		return notFrom(o, "abandon")
	}
	o.Closure, st.Slot.Abandoned = &act, true
	st.close(contracts.ClosedAbandoned, c.By.Name)
	return nil
}

// close ends the obligation without a receipt. A claim that has not begun is
// cancelled, which kills its token.
func (st *step) close(reason contracts.ClosedReason, by string) {
	o := st.Obligation
	o.State, o.ClosedReason = contracts.ObligationClosed, reason
	if o.Claim.State == contracts.ClaimClaimed {
		o.Claim.State = contracts.ClaimCancelled
	}
	st.leaveSlot()
	st.emit(contracts.EventObligationClosed, o, by)
}

// warnIfEndedOnHold has the next draft on the channel warned, if this one has ended on
// hold with no word of whether it left.
func (st *step) warnIfEndedOnHold() {
	if o := st.Obligation; st.Held && o.Ended() && (o.Claim.State == "" || o.Claim.State == contracts.ClaimCancelled) {
		st.Slot.Abandoned, st.changed[st.Slot] = true, true
	}
}

// leaveSlot frees the place that the obligation has in its slot, if it has one.
func (st *step) leaveSlot() {
	if st.Slot == nil {
		return
	}
	for _, place := range []*string{&st.Slot.Drafted, &st.Slot.Claimed} {
		if *place == st.Obligation.ID {
			*place, st.changed[st.Slot] = "", true
		}
	}
}
