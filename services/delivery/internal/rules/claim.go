package rules

import (
	"crypto/subtle"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Worker is the principal that the built-in worker acts as, on every replica.
// With one name and one key, a replica can carry on a claim that never began.
var Worker = contracts.Principal{Name: Service, Kind: contracts.Host}

// Claim takes the one claim that a decision allows. The caller draws Token and
// Reference at random.
type Claim struct {
	By               contracts.Principal
	Token, Reference string
	contracts.ClaimInput
}

func (c Claim) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	if err != nil {
		return err
	}
	key := record.Sum([]byte(c.Key))
	switch {
	case o.Claim.By == c.By.Name && o.Claim.KeySHA256 == key:
		return nil
	case o.claimed():
		return refuse(contracts.ClaimActive, o, "obligation %s is claimed under another key, and is %s; do not send it", o.ID, o.Claim.State)
	case o.State != contracts.ObligationApproved:
		return refuse(contracts.WrongState, o, "obligation %s is %s; do not send it", o.ID, o.describeState())
	case st.Slot.Claimed != "":
		return refuse(contracts.ClaimActive, o, "obligation %s waits behind %s, which is being sent or is unknown", o.ID, st.Slot.Claimed)
	}
	if err := st.Sendable(c.By, o, st.Text); err != nil {
		return err
	}
	o.Claim = Attempt{
		Claim: contracts.Claim{State: contracts.ClaimClaimed, By: c.By.Name, At: st.now, Reference: c.Reference},
		Token: c.Token, KeySHA256: key,
	}
	st.Slot.Claimed, st.changed[st.Slot] = o.ID, true
	st.emit(contracts.EventClaimed, o, c.By.Name)
	return nil
}

// Sendable reports why by may not send o, whose text is given. Finding an
// approved obligation is no permission: it must be its snapshot, in every part,
// and the configuration must still allow it.
func (p Policy) Sendable(by contracts.Principal, o *Obligation, text string) error {
	s, d := o.Snapshot, o.Draft
	switch {
	case s == nil || o.Decision == nil:
		return refuse(contracts.WrongState, o, "obligation %s has no snapshot, so nothing may be sent; revoke it, and file again", o.ID)
	case s.ObligationID != o.ID || s.DecisionID != o.Decision.ID || s.Epoch != d.Epoch || s.Destination != o.Destination ||
		s.Subject != d.Subject || s.Text.Sum() != textBody(text).Sum() || s.SHA256 != d.SHA256 || s.SHA256 != record.Sum([]byte(text)):
		return refuse(contracts.Stale, o, "obligation %s is not what was approved, so nothing may be sent; revoke it, and file again", o.ID)
	}
	platform, err := p.open(by, s.Destination)
	if err != nil {
		return err
	}
	if platform.External == (by.Name == Service) {
		return refuse(contracts.Forbidden, o, "hosts send for external platforms and the server for the others, so %s cannot send for %s", by.Name, s.Destination.Platform)
	}
	// The platform's name may stand for another type by now.
	var c cleaner
	form, destination, subject := p.form(s.Destination), s.Destination, s.Subject
	c.destination("destination", &destination, form)
	c.clean("subject", &subject, form.Subject)
	c.clean("text", &text, form.Text)
	return c.err
}

// claimedWith returns the command's obligation, if token is that of its claim.
func (st *step) claimedWith(by contracts.Principal, id, token string) (*Obligation, error) {
	o, err := st.obligation(by, id)
	if err == nil && (o.Claim.State == "" || subtle.ConstantTimeCompare([]byte(token), []byte(o.Claim.Token)) != 1) {
		return nil, refuse(contracts.Forbidden, o, "that is not the token of obligation %s's claim", id).WithField("token")
	}
	return o, err
}

// notFrom refuses a step that the claim's state does not allow.
func notFrom(o *Obligation, verb string) error {
	if o.Claim.State == "" {
		return refuse(contracts.WrongState, o, "obligation %s is %s, and has no claim to %s", o.ID, o.describeState(), verb)
	}
	return refuse(contracts.WrongState, o, "obligation %s is %s and its claim is %s, so %s is refused", o.ID, o.describeState(), o.Claim.State, verb)
}

func (o *Obligation) describeState() string {
	if o.State == contracts.ObligationClosed {
		return "closed (" + string(o.ClosedReason) + ")"
	}
	return string(o.State)
}

// Begin hands out the message. It has one winner, and no repeat: whoever lost the
// answer has sent nothing, and cannot prove that to anybody else.
type Begin struct {
	By contracts.Principal
	contracts.TokenInput
}

func (c Begin) apply(st *step) error {
	o, err := st.claimedWith(c.By, c.ID, c.Token)
	if err != nil {
		return err
	}
	if o.Claim.State != contracts.ClaimClaimed {
		return notFrom(o, "begin")
	}
	if err := st.Sendable(c.By, o, st.Text); err != nil {
		return err
	}
	o.Claim.State, o.Claim.BeganAt = contracts.ClaimDispatching, st.now
	o.Claim.Deadline = stamp(st.now.Add(st.Platforms[o.Destination.Platform].SendTimeout))
	st.emit(contracts.EventDispatching, o, c.By.Name)
	return nil
}

// Outbound returns what the winner of Begin gets, from the state that it left.
func (s State) Outbound() contracts.Outbound {
	o := s.Obligation
	return contracts.Outbound{
		Text: s.Text, Subject: o.Snapshot.Subject, Destination: o.Snapshot.Destination,
		Reference: o.Claim.Reference, TimeoutMS: o.Claim.Deadline.Sub(o.Claim.BeganAt).Milliseconds(),
	}
}
