package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// Next returns the time of o's next timer, or the zero time. An obligation that is on hold may have
// been sent since the backup, so it gets no timed approval and is not closed as unsent.
func (p Policy) Next(o *Obligation, held bool) time.Time {
	switch {
	case o.Claim.State == contracts.ClaimDispatching:
		return o.Claim.Deadline
	case held:
		return time.Time{}
	case o.State == contracts.ObligationApproved && !o.begun():
		return o.Draft.SendBy
	case o.State == contracts.ObligationDrafted:
		if timed := p.timedAt(o); !timed.IsZero() && !o.late(timed) {
			return timed
		}
		return o.Draft.SendBy
	default:
		return time.Time{}
	}
}

// late reports whether the time t is too late to begin sending o.
func (o *Obligation) late(t time.Time) bool {
	return !o.Draft.SendBy.IsZero() && !t.Before(o.Draft.SendBy)
}

func (st *step) due() bool {
	if st.Obligation == nil {
		return false
	}
	next := st.Next(st.Obligation, st.Held)
	return !next.IsZero() && !st.now.Before(next)
}

// applyTimeouts marks a send as unknown after its deadline, and closes a draft or an approved message
// after its send_by.
func (st *step) applyTimeouts() {
	switch {
	case !st.due():
	case st.Obligation.begun():
		st.markUnknown("", "no outcome was stored within send_timeout")
	case st.Obligation.late(st.now):
		st.withdraw()
		st.close(contracts.ClosedSendByPassed, "")
	}
}

// timedAt returns when o's timed approval should be requested, or the zero time. The platform's
// minimum delay must have passed since this service started, so that people could object. The
// approval service applies the same rule, so an approval that was requested before a restart is
// requested again.
func (p Policy) timedAt(o *Obligation) time.Time {
	t := o.Draft.Timed
	if t.After.IsZero() || t.BlockedReason != "" || o.Decision != nil || t.FiredAt.After(p.Started) {
		return time.Time{}
	}
	quiet := stamp(p.Started.Add(p.Platforms[o.Destination.Platform].AutoSendMinDelay))
	return slices.MaxFunc([]time.Time{t.After, quiet, stamp(p.NoTimedBefore)}, time.Time.Compare)
}

// Tick is the command that a timer submits. Like every command it applies timeouts, and it also
// requests a timed approval that is due.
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
	timed.BlockedReason = st.objection(c.Traffic)
	switch {
	case timed.BlockedReason != "":
	case delay == 0:
		timed.BlockedReason = "the platform no longer allows timed approval"
	case c.FilerRevoked:
		timed.BlockedReason = "its filer has been revoked"
	case c.Traffic.Unknown:
		timed.BlockedReason = "an earlier message on this channel may have left"
	}
	if timed.BlockedReason != "" {
		st.announceHeld("")
		return nil
	}
	timed.FiredAt = st.now
	st.emit(contracts.EventAutoSendFired, o, "")
	q := st.question()
	q.AutoAfterMS = delay.Milliseconds()
	st.ask(o.ID, q)
	return nil
}

// StopTimer lets an operator keep a waiting draft, and any that replaces it, from being approved by a timer.
// If the timed approval is already on its way from the approval service, checkTimed refuses it when it arrives.
type StopTimer struct {
	By contracts.Principal
	ID string
}

func (c StopTimer) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	if err != nil {
		return err
	}
	if o.IsSignal() || o.State != contracts.ObligationDrafted {
		return refuse(contracts.WrongState, o, "this message is already %s, so it has no timer to stop", o.describeState())
	}
	timed := &o.Draft.Timed
	running := !timed.After.IsZero() && timed.BlockedReason == "" && o.Decision == nil
	if !st.Slot.Opposed && (running || st.Platforms[o.Destination.Platform].AutoSendMinDelay > 0) {
		st.Slot.Opposed, st.changed[st.Slot] = true, true
	}
	if running {
		timed.BlockedReason = c.By.Name + " stopped its timer"
		st.announceHeld(c.By.Name)
	}
	return nil
}

// announceHeld reports that the draft's timed approval will not happen. It asks the draft's question again, so that
// the queue stops counting down to that approval.
func (st *step) announceHeld(by string) {
	st.emit(contracts.EventAutoSendHeld, st.Obligation, by)
	st.ask(st.Obligation.ID, st.question())
}

// objection returns the reason why the draft needs a person's approval, or "" if there is none.
// A routine message may repeat, so that warning does not count.
func (st *step) objection(traffic Traffic) string {
	switch {
	case slices.ContainsFunc(st.Obligation.Draft.Warnings, func(w contracts.Warning) bool { return w.Code != contracts.WarnRepeatsSent }):
		return "the draft has a warning"
	case st.Slot.Opposed:
		return "a person has objected to a draft to this recipient since a person last approved one"
	case traffic.Objection != nil || traffic.OnceOpposed:
		return "a person has objected to the same text on this channel"
	default:
		return ""
	}
}

// checkTimed returns the reason why a timed approval that has arrived must not be used, or "". A
// person's objection may have been in flight when the approval was requested.
func (st *step) checkTimed(traffic Traffic) string {
	if st.Obligation.Draft.Timed.FiredAt.IsZero() {
		return "no timed approval was asked for"
	}
	return st.objection(traffic)
}
