package rules

import (
	"time"

	"github.com/countersign/countersign/contracts"
)

// Next returns when something happens to o unasked, or the zero time. One that is on
// hold may have left since the backup, so it is neither approved by time nor closed as unsent.
func (p Policy) Next(o *Obligation, held bool) time.Time {
	switch {
	case o.Claim.State == contracts.ClaimDispatching:
		return o.Claim.Deadline
	case held:
		return time.Time{}
	case o.State == contracts.ObligationApproved && !o.begun():
		return o.Draft.SendBy
	case o.State == contracts.ObligationDrafted:
		return p.timedAt(o)
	default:
		return time.Time{}
	}
}

func (st *step) due() bool {
	if st.Obligation == nil {
		return false
	}
	next := st.Next(st.Obligation, st.Held)
	return !next.IsZero() && !st.now.Before(next)
}

// lapse ends a send or an approval that has run out of time.
func (st *step) lapse() {
	switch {
	case !st.due() || st.Obligation.State == contracts.ObligationDrafted:
	case st.Obligation.begun():
		st.doubt("", "no outcome was stored within send_timeout")
	default:
		st.close(contracts.ClosedSendByPassed, "")
	}
}

// timedAt returns when o's timed approval is to be asked for. People must have
// had the platform's delay since the last start-up. The approval service holds to
// that as well, so what was asked for before a restart is asked for again.
func (p Policy) timedAt(o *Obligation) time.Time {
	t := o.Draft.Timed
	if t.After.IsZero() || t.BlockedReason != "" || o.Decision != nil || t.FiredAt.After(p.Started) {
		return time.Time{}
	}
	if quiet := stamp(p.Started.Add(p.Platforms[o.Destination.Platform].AutoSendMinDelay)); quiet.After(t.After) {
		return quiet
	}
	return t.After
}

// Tick is what a timer proposes. Beyond what any command does, it asks for a
// timed approval that is due.
type Tick struct {
	FilerRevoked bool
	Traffic      Traffic
}

func (c Tick) apply(st *step) error { //nolint:unparam // other commands refuse
	if !st.due() {
		return nil
	}
	o := st.Obligation
	timed, delay := &o.Draft.Timed, st.Platforms[o.Destination.Platform].AutoSendMinDelay
	switch timed.BlockedReason = st.objection(); {
	case timed.BlockedReason != "":
	case delay == 0:
		timed.BlockedReason = "the platform no longer allows timed approval"
	case c.FilerRevoked:
		timed.BlockedReason = "its filer has been revoked"
	case c.Traffic.Unknown:
		timed.BlockedReason = "an earlier message on this channel may have left"
	}
	if timed.BlockedReason != "" {
		st.emit(contracts.EventAutoSendHeld, o, "")
		return nil
	}
	timed.FiredAt = st.now
	st.emit(contracts.EventAutoSendFired, o, "")
	q := st.question()
	q.AutoAfterMS = delay.Milliseconds()
	st.ask(o.ID, q)
	return nil
}

// objection says why the draft needs a person, or is empty.
func (st *step) objection() string {
	switch {
	case len(st.Obligation.Draft.Warnings) > 0:
		return "the draft has a warning"
	case st.Slot.Opposed:
		return "a person has objected to a draft on this slot since a person last approved one"
	default:
		return ""
	}
}

// doubtTimed says why a timed approval that has come back cannot be trusted. A
// person's objection may have been on its way when it was asked for.
func (st *step) doubtTimed() string {
	if st.Obligation.Draft.Timed.FiredAt.IsZero() {
		return "no timed approval was asked for"
	}
	return st.objection()
}
