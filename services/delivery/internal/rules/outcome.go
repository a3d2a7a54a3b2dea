package rules

import (
	"cmp"

	"github.com/countersign/countersign/contracts"
)

// Complete stores the receipt. If the claim has turned unknown meanwhile, it
// counts as a reconciliation.
type Complete struct {
	By contracts.Principal
	contracts.CompleteInput
}

func (c Complete) apply(st *step) error {
	o, err := st.claimedWith(c.By, c.ID, c.Token)
	fields := cleaner{err}
	if fields.clean("coordinate", &c.Coordinate, lineLimit); fields.err != nil {
		return fields.err
	}
	if o.Claim.State != contracts.ClaimDispatching && o.Claim.State != contracts.ClaimUnknown && o.Receipt == nil {
		return notFrom(o, "complete")
	}
	return st.deliver(c.By.Name, c.Coordinate, "")
}

// Reconcile turns an unknown claim into a delivered one, on evidence. That is the
// truth even after an abandonment, so it is taken then too.
type Reconcile struct {
	By contracts.Principal
	contracts.ReconcileInput
}

func (c Reconcile) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	fields := cleaner{err}
	fields.clean("coordinate", &c.Coordinate, lineLimit)
	if fields.clean("evidence", &c.Evidence, passageLimit); fields.err != nil {
		return fields.err
	}
	if o.Claim.State != contracts.ClaimUnknown && o.Receipt == nil {
		return notFrom(o, "reconcile")
	}
	return st.deliver(c.By.Name, c.Coordinate, c.Evidence)
}

func (st *step) deliver(by, coordinate, evidence string) error {
	o := st.Obligation
	switch {
	case o.Receipt != nil && o.Receipt.Coordinate == coordinate:
		return nil
	case o.Receipt != nil:
		return refuse(contracts.WrongState, o, "obligation %s has a receipt with another coordinate, and a receipt never changes", o.ID).WithField("coordinate")
	}
	o.Receipt = &contracts.Receipt{
		ID: o.Snapshot.DecisionID, Coordinate: coordinate, At: st.now, By: by,
		Reconciled: o.Claim.State == contracts.ClaimUnknown, Evidence: evidence,
	}
	o.State, o.ClosedReason, o.Claim.State = contracts.ObligationSent, "", contracts.ClaimDelivered
	st.leaveSlot()
	st.emit(contracts.EventSent, o, by)
	return nil
}

// MarkFailed records proof that nothing left. It spends the decision.
type MarkFailed struct {
	By contracts.Principal
	contracts.MarkFailedInput
}

func (c MarkFailed) apply(st *step) error {
	o, err := st.claimedWith(c.By, c.ID, c.Token)
	fields := cleaner{err}
	switch fields.clean("evidence", &c.Evidence, passageLimit); {
	case fields.err != nil || o.Claim.State == contracts.ClaimFailed:
		return fields.err
	case o.Claim.State != contracts.ClaimDispatching:
		return notFrom(o, "mark_failed")
	}
	o.Claim.State, o.Claim.Evidence = contracts.ClaimFailed, c.Evidence
	o.State, o.ClosedReason = contracts.ObligationClosed, contracts.ClosedFailed
	st.emit(contracts.EventDeliveryFailed, o, c.By.Name)
	st.close(contracts.ClosedFailed, c.By.Name)
	return nil
}

// MarkUnknown records that the message may have left.
type MarkUnknown struct {
	By contracts.Principal
	contracts.MarkUnknownInput
}

func (c MarkUnknown) apply(st *step) error {
	o, err := st.claimedWith(c.By, c.ID, c.Token)
	fields := cleaner{err}
	switch fields.clean("evidence", &c.Evidence, optionalPassage); {
	case fields.err != nil || o.Claim.State == contracts.ClaimUnknown:
		return fields.err
	case o.Claim.State != contracts.ClaimDispatching:
		return notFrom(o, "mark_unknown")
	}
	st.doubt(c.By.Name, cmp.Or(c.Evidence, "the sender gave no reason"))
	return nil
}

// doubt makes the claim unknown. It never expires, reopens or is tried again.
func (st *step) doubt(by, evidence string) {
	o := st.Obligation
	o.Claim.State, o.Claim.Evidence = contracts.ClaimUnknown, evidence
	st.emit(contracts.EventDeliveryUnknown, o, by)
}
