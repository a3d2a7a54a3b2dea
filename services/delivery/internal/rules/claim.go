package rules

import (
	"crypto/subtle"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Claim takes the one claim that an approval allows. The caller must generate Token at random.
type Claim struct {
	By    contracts.Principal
	Token string
	contracts.ClaimInput
}

func (c Claim) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	if errors.Is(err, contracts.NotFound) && st.Obligation != nil && c.By.Kind == contracts.Host && c.By.Sees(st.Obligation.Owner, st.Obligation.Teams) {
		// Say why, because the host is misconfigured.
		return forbiddenPlatform(c.By, "destination.platform")
	}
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
		Claim: contracts.Claim{State: contracts.ClaimClaimed, By: c.By.Name, At: st.now, Reference: o.Reference()},
		Token: c.Token, KeySHA256: key,
	}
	st.Slot.Claimed, st.changed[st.Slot] = o.ID, true
	st.emit(contracts.EventClaimed, o, c.By.Name)
	return nil
}

// Sendable returns an error if by may not send o with the given text. It is not enough that o is
// approved. Every part of the message must match the snapshot, and the configuration must still
// allow it.
func (p Policy) Sendable(by contracts.Principal, o *Obligation, text string) error {
	s, d := o.Snapshot, o.Draft
	switch {
	case s == nil || o.Decision == nil:
		return refuse(contracts.WrongState, o, "obligation %s has no snapshot, so nothing may be sent; revoke it, and file again", o.ID)
	case s.ObligationID != o.ID || s.DecisionID != o.Decision.ID || s.Epoch != d.Epoch || s.Destination != o.Destination ||
		!sameExtras(s.Extras, d.Extras) ||
		s.Subject != d.Subject || s.Text.Sum() != textBody(text).Sum() || s.SHA256 != d.SHA256 || s.SHA256 != record.Sum([]byte(text)):
		return refuse(contracts.Stale, o, "obligation %s is not what was approved, so nothing may be sent; revoke it, and file again", o.ID)
	}
	platform, err := p.writable(by, s.Destination)
	if err != nil {
		return err
	}
	if platform.External == (by.Name == Service) {
		const detail = "hosts send on external platforms and the server sends on the others, so %s cannot send on %s"
		return refuse(contracts.Forbidden, o, detail, by.Name, s.Destination.Platform)
	}
	// Check the text again, because the platform may have been reconfigured as another type.
	var c cleaner
	limits, destination, subject := p.limits(s.Destination), s.Destination, s.Subject
	c.destination("destination", &destination, limits)
	c.clean("subject", &subject, limits.Subject)
	c.clean("text", &text, limits.Text)
	if c.err != nil {
		return c.err
	}
	return p.checkExtras(s.Destination, text, new(s.Extras))
}

// claimedWith returns the command's obligation, provided that token is the token of its claim.
func (st *step) claimedWith(by contracts.Principal, id, token string) (*Obligation, error) {
	o, err := st.obligation(by, id)
	if err == nil && (o.Claim.State == "" || subtle.ConstantTimeCompare([]byte(token), []byte(o.Claim.Token)) != 1) {
		return nil, refuse(contracts.Forbidden, o, "that is not the token of obligation %s's claim", id).WithField("token")
	}
	return o, err
}

// wrongClaimState returns the error for a call that the claim's state does not allow.
func wrongClaimState(o *Obligation, verb string) error {
	if o.Claim.State == "" {
		return refuse(contracts.WrongState, o, "obligation %s is %s, and has no claim to %s", o.ID, o.describeState(), verb)
	}
	const detail = "obligation %s is %s and its claim is %s, so %s is refused"
	return refuse(contracts.WrongState, o, detail, o.ID, o.describeState(), o.Claim.State, verb)
}

func (o *Obligation) describeState() string {
	if o.State == contracts.ObligationClosed {
		return "closed (" + string(o.ClosedReason) + ")"
	}
	return string(o.State)
}

// Begin gives the message to its sender. It succeeds once and cannot be repeated. A caller that
// lost the answer has sent nothing, but the server cannot verify that.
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
		return wrongClaimState(o, "begin")
	}
	if err := st.Sendable(c.By, o, st.Text); err != nil {
		return err
	}
	o.Claim.State, o.Claim.BeganAt = contracts.ClaimDispatching, st.now
	o.Claim.Deadline = stamp(st.now.Add(st.Platforms[o.Destination.Platform].SendTimeout))
	st.emit(contracts.EventDispatching, o, c.By.Name)
	return nil
}

// Outbound returns the message for the caller whose Begin succeeded. s is the state after that
// command.
func (s State) Outbound() contracts.Outbound {
	o := s.Obligation
	return s.outboundExtras(contracts.Outbound{
		Text: s.Text, Subject: o.Snapshot.Subject, Destination: o.Snapshot.Destination,
		Reference: o.Claim.Reference, TimeoutMS: o.Claim.Deadline.Sub(o.Claim.BeganAt).Milliseconds(),
	})
}
