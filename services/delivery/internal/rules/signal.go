package rules

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/transport"
)

const maxLinks = 64

// Signal records an inbound item. ID is the id of the new signal, or of the existing one if the key
// was used before.
type Signal struct {
	By contracts.Principal
	ID string
	contracts.SignalInput
}

func (c Signal) apply(st *step) error {
	fingerprint := Fingerprint(c.Key, c.SignalInput)
	if o := st.Obligation; o != nil {
		if o.IsErased() {
			return o.gone()
		}
		if o.Inbound.Fingerprint != fingerprint {
			const detail = "this key recorded signal %s with different input; repeat that input, or use a new key"
			return refuse(contracts.KeyConflict, o, detail, o.ID).WithField("key")
		}
		return nil
	}
	platform, err := st.platform("destination", c.Destination)
	fields := cleaner{err}
	fields.name("counterparty", &c.Counterparty)
	// The platform's own limits do not apply, because a signal may come from a place that cannot be
	// written to.
	fields.destination("destination", &c.Destination, transport.DefaultLimits())
	fields.clean("summary", &c.Summary, lineLimit)
	fields.dataSubject(&c.DataSubject)
	if fields.err != nil {
		return fields.err
	}
	st.Obligation = &Obligation{
		ID: c.ID, Owner: c.By.Name, State: contracts.ObligationOpen, Direction: cmp.Or(c.Direction, contracts.WeOweThem),
		Counterparty: c.Counterparty, Destination: c.Destination, Summary: c.Summary, CreatedAt: st.now,
		Inbound: Inbound{ReceivedAt: cmp.Or(stamp(c.ReceivedAt), st.now), DueAt: stamp(c.DueAt), Fingerprint: fingerprint},
		Teams:   record.TeamsOf(c.By, platform.Team), DataSubject: c.DataSubject,
	}
	st.emit(contracts.EventSignalled, st.Obligation, c.By.Name)
	return nil
}

// checkLink checks the signal that a filing names, if any. The signal may belong to another
// principal, because a host often records the item that an agent then answers. A team's signal
// can be answered by its members, and by a draft that goes to the same teams.
func (st *step) checkLink(c File) error {
	const field = "signal_obligation_id"
	mayAnswer := func(signal *Obligation) bool {
		return c.Copy != nil || c.By.Sees(signal.Owner, signal.Teams) || slices.Equal(signal.Teams, st.Teams(c))
	}
	switch id := c.SignalObligationID; {
	case id == "":
	case st.Signal == nil || !st.Signal.IsSignal() || !mayAnswer(st.Signal):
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

// link links the obligation to the filing's signal, and marks the signal as handled. That needs an
// explicit link, because another draft to the same counterparty may be about something else.
func (st *step) link(by string) {
	o, signal := st.Obligation, st.Signal
	if signal == nil || st.linked() {
		return
	}
	o.Links = append(slices.Clip(o.Links), Link{SignalID: signal.ID, At: st.now})
	if signal.State == contracts.ObligationOpen {
		signal.State, signal.ClosedReason = contracts.ObligationClosed, contracts.ClosedHandled
		if record.SetOf(o.Teams).QuotableIn(record.SetOf(signal.Teams)) {
			signal.Inbound.HandledBy = o.ID
		}
		st.emit(contracts.EventObligationClosed, signal, by)
	}
}
