package rules

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/transport"
)

const maxLinks = 64

// Signal records an inbound item. ID is the id that it gets, or has if its key
// was used before.
type Signal struct {
	By contracts.Principal
	ID string
	contracts.SignalInput
}

func (c Signal) apply(st *step) error {
	fingerprint := Fingerprint(c.Key, c.SignalInput)
	if o := st.Obligation; o != nil {
		if o.Inbound.Fingerprint != fingerprint {
			return refuse(contracts.KeyConflict, o, "this key recorded signal %s with other input; repeat that input, or use a new key", o.ID).WithField("key")
		}
		return nil
	}
	_, err := st.platform("destination", c.Destination)
	fields := cleaner{err}
	fields.name("counterparty", &c.Counterparty)
	fields.destination("destination", &c.Destination, transport.DefaultLimits()) // it came from there, whatever we could send
	if fields.clean("summary", &c.Summary, lineLimit); fields.err != nil {
		return fields.err
	}
	st.Obligation = &Obligation{
		ID: c.ID, Owner: c.By.Name, State: contracts.ObligationOpen, Direction: cmp.Or(c.Direction, contracts.WeOweThem),
		Counterparty: c.Counterparty, Destination: c.Destination, Summary: c.Summary, CreatedAt: st.now,
		Inbound: Inbound{ReceivedAt: cmp.Or(stamp(c.ReceivedAt), st.now), DueAt: stamp(c.DueAt), Fingerprint: fingerprint},
	}
	st.emit(contracts.EventSignalled, st.Obligation, c.By.Name)
	return nil
}

// checkLink checks the signal that a filing names, if it names one. It may be
// another principal's: a host takes in what an agent then answers.
func (st *step) checkLink(id string) error {
	const field = "signal_obligation_id"
	switch {
	case id == "":
	case st.Signal == nil || !st.Signal.IsSignal():
		return contracts.NotFound.Errorf("%s: there is no signal %s; record it with signal, or leave this out", field, id).WithField(field)
	case st.Obligation != nil && len(st.Obligation.Links) >= maxLinks && !st.linked():
		return refuse(contracts.LimitReached, st.Obligation, "this draft answers %d signals, which is the limit", maxLinks).WithField(field)
	}
	return nil
}

// signalID returns the signal that o was last linked to, or "".
func (o *Obligation) signalID() string {
	if len(o.Links) == 0 {
		return ""
	}
	return o.Links[len(o.Links)-1].SignalID
}

func (st *step) linked() bool {
	return slices.ContainsFunc(st.Obligation.Links, func(l Link) bool { return l.SignalID == st.Signal.ID })
}

// link ties the obligation to the filing's signal. Nothing else marks a signal as
// handled: a draft to the same counterparty may be about something else.
func (st *step) link(by string) {
	o, signal := st.Obligation, st.Signal
	if signal == nil || st.linked() {
		return
	}
	o.Links = append(slices.Clip(o.Links), Link{SignalID: signal.ID, At: st.now})
	if signal.State == contracts.ObligationOpen {
		signal.State, signal.ClosedReason, signal.Inbound.HandledBy = contracts.ObligationClosed, contracts.ClosedHandled, o.ID
		st.emit(contracts.EventObligationClosed, signal, by)
	}
}
