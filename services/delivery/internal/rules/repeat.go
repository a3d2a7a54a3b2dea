package rules

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// RepeatWindow is how long after a message was sent the same text on its channel gets a warning.
const RepeatWindow = 7 * 24 * time.Hour

// maxReason is how much of an objection's reason a warning quotes.
const maxReason = 500

var markdownMarks = regexp.MustCompile("(?m)[*_`\\\\]|^(?:[ \t]*(?:>|#+ |- ))+")

// likeness returns an id for a text on a channel, which ignores letter case, spacing, invisible
// characters and the marks of Markdown.
func likeness(d contracts.Destination, message string) string {
	return record.DeriveID("likeness", ChannelKey(d)+"\n"+text.Fold(markdownMarks.ReplaceAllString(message, "")))
}

// exactLikeness returns an id for the exact text with the given hash on a channel. It serves for drafts in
// format 1, which have no stored likeness.
func exactLikeness(d contracts.Destination, sha256 string) string {
	return record.DeriveID("exact likeness", ChannelKey(d)+"\n"+sha256)
}

// Likenesses returns the ids under which a cleaned filing's text may be known on its channel. The first is
// the one under which to remember it.
func Likenesses(in contracts.FileInput) []string {
	return []string{likeness(in.Destination, in.Text), exactLikeness(in.Destination, record.Sum([]byte(in.Text)))}
}

// Within returns the ids under which a text is known among the messages of the given teams.
func Within(teams, likenesses []string) []string {
	if len(teams) == 0 {
		return likenesses
	}
	scoped := make([]string, len(likenesses))
	for i, id := range likenesses {
		scoped[i] = Scoped(id, teams)
	}
	return scoped
}

// Likenesses returns the ids under which o's current text is known among the messages of its teams.
func (o *Obligation) Likenesses() []string { return Within(o.Teams, o.PlainLikenesses()) }

// PlainLikenesses is like the function Likenesses, for o's current text.
func (o *Obligation) PlainLikenesses() []string {
	exact := exactLikeness(o.Destination, o.Draft.SHA256)
	if o.Draft.Likeness == "" {
		return []string{exact}
	}
	return []string{o.Draft.Likeness, exact}
}

// Setting returns an id for everything about o's message but its text. Two messages with the same setting
// and the same text are the same message.
func (o *Obligation) Setting(subject string) string {
	return record.DeriveID("setting", string(encode([]string{o.SlotID, ThreadKey(o.Destination), subject, ExtrasSum(o.Draft.Extras)})))
}

// Objection records that a person did not want a text sent as it was filed.
type Objection struct {
	ObligationID string    `json:"obligation_id"`
	Verb         string    `json:"verb"` // what the person did, in the past tense
	By           string    `json:"by"`
	At           time.Time `json:"at"`
	Reason       string    `json:"reason,omitzero"`

	// Quiet is set if the person stopped the message without judging its text. That stops a timed approval
	// of the same text, but gives no warning.
	Quiet bool `json:"quiet,omitzero"`
}

func newObjection(o *Obligation, verb, by string, at time.Time, reason string) *Objection {
	short := excerpt(reason, maxReason)
	if short != excerpt(reason, maxReason+1) {
		short += "…"
	}
	return &Objection{ObligationID: o.ID, Verb: verb, By: by, At: at, Reason: short}
}

// objection returns what a person did, if that was anything other than approving the filer's text.
func (c Answered) objection(o *Obligation, now time.Time) *Objection {
	switch d := c.Decision; {
	case c.State == contracts.StateRejected:
		return newObjection(o, "rejected", d.By, d.At, d.Comment)
	case c.State == contracts.StateChangesRequested:
		return newObjection(o, "sent back", d.By, d.At, d.Comment)
	case c.CancelledBy != "" && c.CancelledBy != o.Owner:
		return &Objection{ObligationID: o.ID, Verb: "cancelled", By: c.CancelledBy, At: now, Quiet: true}
	case c.EditedBy != "":
		return newObjection(o, "edited", c.EditedBy, now, "")
	default:
		return nil
	}
}

// Objection returns an objection to o's text that none of its filings records. That is a revocation, or a
// rejection in format 1.
func (o *Obligation) Objection() *Objection {
	switch {
	case o.IsSignal() || o.IsErased():
		return nil
	case o.ClosedReason == contracts.ClosedRevoked && o.Closure != nil:
		return &Objection{ObligationID: o.ID, Verb: "revoked", By: o.Closure.By, At: o.Closure.At, Quiet: true}
	case o.State == contracts.ObligationRejected && o.Draft.Likeness == "" && o.Decision != nil:
		return newObjection(o, "rejected", o.Decision.By, o.Decision.At, o.Decision.Comment)
	default:
		return nil
	}
}

// Traffic describes the other messages on a draft's channel, for any counterparty. It covers the messages that
// have no team or the same teams as the draft, because all who read the draft may know of those.
type Traffic struct {
	Unsent  bool // an approved message has not been sent yet
	Unknown bool // a message's delivery is unknown

	// The remaining fields are about messages with the same text as the draft.
	SentID    string // the one that was sent last
	SentAt    time.Time
	WaitingID string     // one that is approved, and is not known to have been sent
	FailedID  string     // one that was not sent, and still needs attention
	Objection *Objection // the latest, unless a person has approved the text since

	// Keyed has the keyed likenesses under which erased drafts have objections to the text. A person's approval of
	// the text ends those objections too.
	Keyed []string

	// OnceOpposed is true if a person objected to the text in a draft that has since been retired.
	OnceOpposed bool
}

// warnings returns the warnings for a draft that is filed at the time now, and the id of the message that it
// repeats, if any.
func (t Traffic) warnings(now time.Time) (warnings []contracts.Warning, repeats string) {
	warn := func(code contracts.WarningCode, format string, args ...any) {
		warnings = append(warnings, contracts.Warning{Code: code, Detail: fmt.Sprintf(format, args...)})
	}
	if t.Unknown {
		warn(contracts.WarnUnknownDelivery, "An earlier message on this channel may have left. This one may repeat it.")
	}
	if t.Unsent {
		warn(contracts.WarnApprovedUnsent, "An approved message on this channel had not left when this one was filed.")
	}
	repeats = t.FailedID
	if x := t.Objection; x != nil && !x.Quiet {
		because := "."
		if x.Reason != "" {
			because = ", with the reason: " + x.Reason
		}
		warn(contracts.WarnRepeatsRejected, "%s %s the same text on this channel on %s%s", x.By, x.Verb, moment(x.At), because)
		repeats = x.ObligationID
	}
	if t.SentID != "" && now.Sub(t.SentAt) < RepeatWindow {
		warn(contracts.WarnRepeatsSent, "The same text was sent on this channel on %s.", moment(t.SentAt))
		repeats = t.SentID
	}
	return warnings, repeats
}

// LateWarnings returns what the approver of o should know about other messages with the same text, and could
// not be told when o was filed.
func (o *Obligation) LateWarnings(t Traffic, now time.Time) []contracts.Warning {
	if o.State != contracts.ObligationDrafted || o.Decision != nil {
		return nil
	}
	if x := t.Objection; x != nil && x.ObligationID == o.Draft.Repeats && o.Draft.warns(contracts.WarnCopyOfEdit) {
		t.Objection = nil
	}
	t.Unsent, t.Unknown = false, false
	warnings, _ := t.warnings(now)
	if t.WaitingID != "" {
		const detail = "The same text is approved on this channel, and is about to be sent or may have been."
		warnings = append(warnings, contracts.Warning{Code: contracts.WarnRepeatsApproved, Detail: detail})
	}
	return slices.DeleteFunc(warnings, func(w contracts.Warning) bool { return slices.Contains(o.Draft.Warnings, w) })
}

// WarnedOf reports whether o's approver was warned that the message with the given id had been sent.
func (o *Obligation) WarnedOf(id string) bool {
	return o.Draft.Repeats == id && o.Draft.warns(contracts.WarnRepeatsSent)
}

// moment returns a time for a warning's text.
func moment(t time.Time) string { return t.UTC().Format("2006-01-02 at 15:04 UTC") }

// threadWarnings returns the warning for a filing that replaces o's draft, if that draft is for another
// thread. The warning stays through further filings, because the other thread is still unanswered.
func (o *Obligation) threadWarnings(next contracts.Destination) []contracts.Warning {
	if ThreadKey(o.Destination) == ThreadKey(next) {
		return slices.DeleteFunc(slices.Clone(o.Draft.Warnings), func(w contracts.Warning) bool { return w.Code != contracts.WarnReplacedOtherThread })
	}
	replaced := "a draft that started a new thread"
	if o.Destination.Thread != "" {
		replaced = fmt.Sprintf("a draft for the thread %q", o.Destination.Thread)
	}
	const detail = "This replaced %s, which will not be sent unless it is filed again. " +
		"With slot: thread in the platform's configuration, each thread keeps its own draft."
	return []contracts.Warning{{Code: contracts.WarnReplacedOtherThread, Detail: fmt.Sprintf(detail, replaced)}}
}
