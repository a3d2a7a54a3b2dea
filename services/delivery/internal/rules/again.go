package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Unsent reports whether o is known not to have been sent, for a reason other than
// somebody's decision to stop it.
func (o *Obligation) Unsent() bool {
	switch o.ClosedReason {
	case contracts.ClosedFailed, contracts.ClosedNoSnapshot, contracts.ClosedSendByPassed:
		return true
	default:
		return false
	}
}

// NeedsAttention reports whether o's sending went wrong, and no person has dealt with it. A draft that
// reached its send_by without an approval needs none.
func (o *Obligation) NeedsAttention() bool {
	approved := o.Decision != nil && o.Decision.Verdict == contracts.Approve
	return o.Closure == nil && !o.IsErased() && approved && (o.Unsent() || o.Claim.State == contracts.ClaimUnknown)
}

func (o *Obligation) checkUnsent() error {
	if !o.Unsent() {
		const detail = "obligation %s is %s; this call is for a message that was closed as failed, no_snapshot or send_by_passed"
		return refuse(contracts.WrongState, o, detail, o.ID, o.describeState())
	}
	return nil
}

// Dismiss records that a person has acknowledged that a message was not sent.
type Dismiss Get

func (c Dismiss) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	if err != nil {
		return err
	}
	if err := o.checkUnsent(); err != nil || o.Closure != nil {
		return err
	}
	o.Closure = &contracts.Act{Verb: contracts.ActDismiss, By: c.By.Name, At: st.now}
	st.emit(contracts.EventDismissed, o, c.By.Name)
	return nil
}

// Again returns the input that files an unsent message again. The input has no timed approval. Its
// key is the obligation's id, so repeated calls file one draft.
func (s State) Again() (contracts.FileInput, error) {
	o, d := s.Obligation, s.Obligation.Draft
	return s.withExtras(contracts.FileInput{
		Counterparty: o.Counterparty, Destination: o.Destination, Subject: d.Subject, Text: s.Text,
		Summary: o.Summary, Context: d.Context, Priority: d.Priority, OriginUser: d.OriginUser, SignalObligationID: o.signalID(),
		ForceDespiteSignedContract: d.warns(contracts.WarnBaselineOverride), Key: o.ID, DataSubject: o.DataSubject,
	}), o.checkCopyable()
}

func (o *Obligation) checkCopyable() error {
	switch {
	case o.IsErased():
		return o.gone()
	case o.ClosedReason == contracts.ClosedAbandoned:
		return nil
	case o.Claim.State == contracts.ClaimUnknown:
		return refuse(contracts.WrongState, o, "obligation %s may have been sent; look for it at the provider, and reconcile or abandon it first", o.ID)
	default:
		return o.checkUnsent()
	}
}

// Copy says that a filing repeats an unsent message for an operator.
type Copy struct {
	By string
	Of *Obligation
}

// inherit gives the copy's draft what its input cannot say.
func (c Copy) inherit(d *Draft, teams []string, now time.Time) {
	original := c.Of.Draft
	d.Repeats, d.EditedBy, d.Filed, d.SendBy = c.Of.ID, original.EditedBy, original.Filed, original.SendBy
	if d.Filed != nil && !slices.Equal(teams, c.Of.Teams) { // The original's teams must not learn of the copy by its likeness.
		d.Filed = &Filed{Subject: d.Filed.Subject, Text: d.Filed.Text, Likeness: Scoped(d.Filed.Likeness, teams)}
	}
	if d.EditedBy != "" {
		detail := fmt.Sprintf("This copies a message that %s had edited, so it is not what %s filed.", d.EditedBy, c.Of.Owner)
		d.Warnings = append(d.Warnings, contracts.Warning{Code: contracts.WarnCopyOfEdit, Detail: detail})
	}
	if c.Of.late(now) {
		detail := fmt.Sprintf("This copies a message that was to be sent by %s. It may be out of date.", moment(d.SendBy))
		d.Warnings, d.SendBy = append(d.Warnings, contracts.Warning{Code: contracts.WarnSendByPassed, Detail: detail}), time.Time{}
	}
}

// LinkCopy links an unsent message to its copy, and dismisses it.
type LinkCopy struct {
	Get
	CopyID string
}

func (c LinkCopy) apply(st *step) error {
	o, err := st.obligation(c.By, c.ID)
	if err != nil || o.CopyID != "" {
		return err
	}
	o.CopyID, st.changed[o] = c.CopyID, true
	if o.Unsent() {
		return Dismiss(c.Get).apply(st)
	}
	return nil
}

// CheckSendAgain returns an error if by could not approve a copy of o. The approval service checks that
// again, but by then the copy would have been filed.
func (p Policy) CheckSendAgain(by contracts.Principal, o *Obligation) error {
	platform := p.Platforms[o.Destination.Platform]
	role, teams := platform.Role, record.TeamsOf(contracts.Principal{Teams: o.Teams}, platform.Team)
	switch _, held := by.ForTeams(teams).Holds(role); {
	case !by.Sees(o.Owner, teams):
		const detail = "the drafts of this platform go to the team %s; file the message again for its members"
		return refuse(contracts.Forbidden, o, detail, platform.Team)
	case by.CountsAs(o.Owner):
		return refuse(contracts.Forbidden, o, "%s filed this message, so somebody else must send it again; or file it again for their approval", o.Owner)
	case !held:
		return refuse(contracts.Forbidden, o, "sending this again needs the role %s, which %s does not hold; file it again for somebody who does", role, by.Name)
	}
	return nil
}

// Repeated returns the refusal to send o again, because another obligation carries its text.
func (o *Obligation) Repeated(other string) error {
	const detail = "obligation %s has the same text on this channel, and has been sent or is waiting; " +
		"dismiss %s, or set allow_repeat if both should go"
	return refuse(contracts.WrongState, o, detail, other, o.ID).WithField("allow_repeat")
}

// Approval returns the decision that approves the state's filing, which is a copy of original. It reports
// false if the copy is no longer waiting as it was filed, or if it has a warning that somebody who looked at
// the original could not have expected. The digest is that of the filed content, so the decision cannot
// approve anybody's later edit.
func (s State) Approval(original *Obligation, in contracts.SendAgainInput) (_ contracts.DecideInput, ok bool) {
	d := s.Obligation.Draft
	if !s.undecided() {
		return contracts.DecideInput{}, false
	}
	expected := map[contracts.WarningCode]bool{
		contracts.WarnApprovedUnsent:  true,
		contracts.WarnCopyOfEdit:      true,
		contracts.WarnRepeatsSent:     in.AllowRepeat,
		contracts.WarnUnknownDelivery: original.ClosedReason == contracts.ClosedAbandoned,
		contracts.WarnSendByPassed:    original.ClosedReason == contracts.ClosedSendByPassed,
	}
	surprising := slices.ContainsFunc(d.Warnings, func(w contracts.Warning) bool {
		return !expected[w.Code] && !slices.Contains(original.Draft.Warnings, w)
	})
	return contracts.DecideInput{ID: d.ApprovalID, Verdict: contracts.Approve, Digest: d.digest(s.content()), Comment: in.Comment}, !surprising
}
