package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/record"
)

// Fingerprint returns a hash of the input that was given with an idempotency key, or "" if there is
// no key. Keys never expire, so the hash must stay the same in every release. A field that is added
// to an input must therefore be omitted from its JSON when it is not set.
func Fingerprint(key string, input any) string {
	if key == "" {
		return ""
	}
	return record.Sum(encode(input))
}

// Repeat handles a filing whose key has been used before.
type Repeat struct{ Fingerprint string }

func (c Repeat) apply(st *step) error {
	if st.Obligation.IsErased() || !st.Filing.ErasedAt.IsZero() {
		return st.Obligation.gone()
	}
	if st.Filing.Fingerprint != c.Fingerprint {
		return refuse(contracts.KeyConflict, st.Obligation,
			"this key filed obligation %s with different input; repeat that input, or use a new key", st.Obligation.ID).WithField("key")
	}
	return nil
}

// File files a draft. Its State has the slot's drafted obligation, if there is one.
type File struct {
	By          contracts.Principal
	ApprovalID  string // the id of the new request, or of the existing one if the key was used before
	Fingerprint string
	Baseline    Baseline
	Traffic     Traffic
	SlotTraces  int   // how many traces the slot has left; see SlotTrace
	Copy        *Copy // nil unless an operator is filing By's unsent message again

	contracts.FileInput // from CleanFiling
}

// Teams returns the teams that the filing belongs to. A copy keeps those of its original, unless the platform has a team.
func (p Policy) Teams(c File) []string {
	if c.Copy != nil {
		c.By.Teams = c.Copy.Of.Teams
	}
	return record.TeamsOf(c.By, p.Platforms[c.Destination.Platform].Team)
}

func (c File) apply(st *step) error {
	if st.Filing != nil {
		return Repeat{c.Fingerprint}.apply(st)
	}
	if o := st.Obligation; o != nil && o.Ended() {
		st.lapsed, st.Obligation = o, nil
	}
	teams := st.Teams(c)
	if st.Slot == nil {
		st.Slot = NewSlot(st.SlotID(c.FileInput, teams...), c.Destination, teams, c.SlotTraces)
	}
	platform := st.Platforms[c.Destination.Platform]
	if err := c.checkTimes(st.now, platform); err != nil {
		return err
	}
	warnings, facts, err := c.Baseline.check(c.FileInput, platform)
	if err != nil {
		return err
	}
	if err := c.checkSlot(st); err != nil {
		return err
	}
	if err := st.checkLink(c); err != nil {
		return err
	}
	extras, uploads, err := c.attach(st)
	if err != nil {
		return err
	}
	st.reviveSlot(c.Destination)
	c.Traffic.Unknown = c.Traffic.Unknown || st.Slot.Abandoned
	if x := c.Traffic.Objection; x != nil && c.Copy != nil && x.ObligationID == c.Copy.Of.ID {
		c.Traffic.Objection = nil // It is an edit that left the text alike, and the copy has that edit.
	}
	channelWarnings, repeats := c.Traffic.warnings(st.now)
	warnings = append(warnings, channelWarnings...)
	if replaced := st.Obligation; replaced != nil {
		warnings = append(warnings, replaced.threadWarnings(c.Destination)...)
	}

	o, event := c.replaceOrCreate(st)
	likenesses := Likenesses(c.FileInput)
	st.Filing = &Filing{
		ApprovalID: c.ApprovalID, ObligationID: o.ID, Epoch: o.Draft.Epoch + 1, Replaces: o.Draft.ApprovalID, Fingerprint: c.Fingerprint,
		Likenesses: slices.Concat(Within(teams, likenesses), c.Traffic.Keyed), DataSubject: cmp.Or(c.DataSubject, o.DataSubject),
	}
	o.DataSubject = st.Filing.DataSubject
	if x := c.Traffic.Objection; x != nil && x.Reason != "" {
		o.addSource(x.ObligationID)
	}
	o.Counterparty, o.Destination, o.Summary, o.Decision, st.Text = c.Counterparty, c.Destination, c.Summary, nil, c.Text
	o.Draft = Draft{
		Epoch: st.Filing.Epoch, Subject: c.Subject, Text: st.keep(c.Text), SHA256: record.Sum([]byte(c.Text)), Extras: extras,
		Context: c.Context, Priority: c.Priority, OriginUser: c.OriginUser, SendBy: c.SendBy, Timed: Timed{After: c.AutoSendAfter},
		Likeness: likenesses[0], Repeats: repeats, Warnings: warnings, Facts: facts,
		ApprovalID: c.ApprovalID, Replaces: st.Filing.Replaces, Title: title(c.Counterparty), Role: platform.Role, Quorum: platform.Quorum,
	}
	by := c.By.Name
	if c.Copy != nil {
		by = c.Copy.By
		o.addSource(c.Copy.Of.ID)
		c.Copy.inherit(&o.Draft, teams, st.now)
	}
	if o.Draft.SendBy.IsZero() && platform.SendBy > 0 {
		o.Draft.SendBy = stamp(cmp.Or(c.AutoSendAfter, st.now).Add(platform.SendBy))
	}
	if !c.AutoSendAfter.IsZero() {
		o.Draft.Timed.BlockedReason = st.objection(c.Traffic)
	}
	st.keepAttached(uploads)
	st.Slot.Drafted = o.ID
	st.changed[st.Slot], st.changed[st.Filing] = true, true
	st.emit(event, o, by)
	st.ask(FilingID(c.ApprovalID), st.question())
	st.noticeFiled()
	st.link(c.By.Name)
	return nil
}

func (c File) checkTimes(now time.Time, platform Platform) error {
	timed, earliest := !c.AutoSendAfter.IsZero(), now.Add(platform.AutoSendMinDelay)
	switch {
	case !c.SendBy.IsZero() && !c.SendBy.After(now):
		return invalid("send_by", "that time has passed; it is now %s", now.Format(time.RFC3339))
	case timed && platform.AutoSendMinDelay == 0:
		const detail = "the platform %s sets no auto_send_min_delay, so a person must approve each message"
		return invalid("auto_send_after", detail, c.Destination.Platform)
	case timed && c.AutoSendAfter.Before(earliest):
		const detail = "this platform's minimum delay is %s, so the time cannot be before %s"
		return invalid("auto_send_after", detail, platform.AutoSendMinDelay, earliest.Format(time.RFC3339Nano))
	case timed && !c.SendBy.IsZero() && !c.AutoSendAfter.Before(c.SendBy):
		return invalid("auto_send_after", "it must be before send_by")
	}
	return nil
}

func (c File) checkSlot(st *step) error {
	if claimed := st.Claimed; claimed != nil {
		if c.Copy == nil { // A copy is no attempt to recall the message.
			st.keepRefused(claimed, contracts.Act{Verb: contracts.ActFile, By: c.By.Name}, c.textToKeepWith(claimed))
		}
		problem := contracts.ClaimActive.Errorf("a message to this counterparty on this channel is %s; do not write again until it is sent, "+
			"or an operator has reconciled or abandoned it", claimed.Claim.State)
		if c.Copy != nil || st.Readers(claimed).Include(&c.By) {
			return problem.WithRecord(claimed.ID, string(claimed.State))
		}
		return problem
	}
	switch o := st.Obligation; {
	case o == nil:
	case c.Copy != nil:
		return refuse(contracts.WrongState, o, "a newer draft to this counterparty waits on this channel; decide or revoke that one")
	case o.Owner != c.By.Name && o.Decision != nil:
		return contracts.Forbidden.Errorf("another principal's draft to this counterparty was sent back for changes, and still occupies this channel; " +
			"its filer can replace it, or an operator can revoke it")
	case o.Owner != c.By.Name:
		return contracts.Forbidden.Errorf("another principal's draft to this counterparty waits on this channel; file again once it is decided")
	}
	return nil
}

// textToKeepWith returns the text that a refused filing leaves with the obligation o. That is none if the filing
// is about another person than o, because an erasure of that person would not find it there.
func (c File) textToKeepWith(o *Obligation) string {
	if c.DataSubject != "" && forget.DataSubject(c.DataSubject) != forget.DataSubject(o.DataSubject) {
		return ""
	}
	return c.Text
}

// replaceOrCreate returns the obligation that receives the draft. That is the slot's drafted
// obligation, whose request it withdraws, or else a new one.
func (c File) replaceOrCreate(st *step) (*Obligation, contracts.EventType) {
	if o := st.Obligation; o != nil {
		st.withdraw()
		o.UpdatedAt = o.UpdatedAt.Add(time.Millisecond) // advance it even if the clock has not moved
		return o, contracts.EventDraftRefiled
	}
	st.Obligation = &Obligation{
		ID: record.DeriveID("obligation", c.ApprovalID), Owner: c.By.Name, SlotID: st.Slot.ID, Teams: st.Teams(c),
		State: contracts.ObligationDrafted, Direction: contracts.WeOweThem, CreatedAt: st.now,
	}
	return st.Obligation, contracts.EventDraftFiled
}

// keepRefused records a call that was refused because sending had begun. Only the latest call of
// each verb is kept, so an agent's filings cannot push out an operator's revocation.
func (st *step) keepRefused(o *Obligation, act contracts.Act, text string) {
	refused := Refused{Act: act}
	if text != "" {
		refused.Body = textBody(text)
	}
	repeat := slices.ContainsFunc(o.Refused, func(r Refused) bool {
		return r.Verb == act.Verb && r.By == act.By && r.Evidence == act.Evidence && r.Body.Sum() == refused.Body.Sum()
	})
	if !o.begun() || repeat {
		return
	}
	refused.At, st.change.Bodies = st.now, append(st.change.Bodies, refused.Body)
	o.Refused = append(slices.DeleteFunc(slices.Clone(o.Refused), func(r Refused) bool { return r.Verb == act.Verb }), refused)
	st.emit(contracts.EventRecallRefused, o, act.By)
}
