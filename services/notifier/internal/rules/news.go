package rules

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// These are the kinds of notice that the notifier creates itself. The delivery service creates the
// others.
const (
	Requested  = contracts.NoticeRequested
	Escalated  = contracts.NoticeEscalated
	Reassigned = contracts.NoticeReassigned
	VoteAgain  = contracts.NoticeVoteAgain
	Reminder   = contracts.NoticeReminder
	Flood      = contracts.NoticeFlood // replaces the notices that exceeded a Quota
)

const (
	// freshFor is how long after a filing its notice is sent without checking its request.
	freshFor = time.Minute
)

// News is a notice, or an event about a request. News of a vote, an edit or a resolution has no
// Kind. It causes no notice, but it updates the request's card. The exceptions are an edit that sends
// the request to another role, which has the kind Reassigned, and one that voids other people's
// approvals, which has the kind VoteAgain.
type News struct {
	work.Notice
	OfDraft  bool      // the news is an event about a draft's request
	OfAction bool      // the news is about a request for an action, whose role an edit can change
	RemindAt time.Time // when to remind people of a newly presented request
	Voids    bool      // the news is that an approval releases nothing, which comes after its topic has closed

	edited  bool // the news is the event of an edit
	unasked bool // a rule settled the request, so it was never announced
}

// UnmarshalJSON reads a work.Notice or a contracts.Event.
func (n *News) UnmarshalJSON(data []byte) error {
	var e contracts.Event
	if err := json.Unmarshal(data, &e); err != nil || e.Type == "" {
		var r released
		err = cmp.Or(err, json.Unmarshal(data, &r))
		n.Notice, n.OfDraft = r.Notice, r.OfDraft
		return err
	}
	d := e.Data
	n.RequestID, n.Owner, n.Role, n.At, n.OfDraft = e.Subject, d.Owner, d.Role, e.Time, d.Origin == work.OriginDraft
	n.OfAction, n.edited, n.unasked = d.Action != "", e.Type == contracts.EventEdited, requestview.SettledByRule(d.Action, d.Quorum)
	n.Teams, n.Voids = d.Teams, e.Type == contracts.EventVoided
	switch {
	case d.RoleChanged:
		n.Kind, n.ID = Reassigned, noticeID(Reassigned, e.ID) // a request can be reassigned several times
		return nil
	case len(d.VoidedVoters) > 0:
		n.Kind, n.ID = VoteAgain, noticeID(VoteAgain, e.ID)
		return nil
	case e.Type != contracts.EventRequested:
		return nil
	case n.OfDraft:
		n.Kind = contracts.NoticeFiled // the same id as delivery's notice, so they share a receipt
	case d.EscalatedFrom != "":
		n.Kind = Escalated
	default:
		n.Kind = Requested
	}
	n.ID = noticeID(n.Kind, e.Subject)
	if d.RemindAt.Before(d.Deadline) {
		n.RemindAt = d.RemindAt
	}
	return nil
}

func noticeID(kind contracts.NoticeKind, of string) string {
	return record.DeriveID("notice "+string(kind), of)
}

// Events returns the event types that a destination needs, depending on whether it uses cards.
func Events(cards bool) []contracts.EventType {
	events := []contracts.EventType{contracts.EventRequested, contracts.EventChangesRequested, contracts.EventEdited}
	if cards {
		events = append(events, contracts.EventVoted, contracts.EventVoteVoided, contracts.EventApproved, contracts.EventRejected,
			contracts.EventExpired, contracts.EventCancelled, contracts.EventSuperseded, contracts.EventVoided)
	}
	return events
}

// Opens reports whether the news announces a request that is new to its role.
func (n News) Opens() bool {
	return n.Kind == contracts.NoticeFiled || n.Kind == Requested || n.Kind == Escalated || n.Kind == Reassigned
}

// Asks reports whether the notice asks for a decision. Such a notice is dropped once the request is
// decided. It also counts against a Quota, because an agent can cause any number of them.
func (n News) Asks() bool { return n.Opens() || n.Kind == Reminder || n.Kind == VoteAgain }

// Alerts reports whether the news needs a notice of its own even if its request has a card. Slack alerts nobody
// when a card is updated.
func (n News) Alerts() bool { return n.Kind == Reassigned || n.Kind == VoteAgain }

// IsDuplicate reports whether the destination should ignore the news, because it also gets it in
// another form. Each filing arrives twice: as the delivery service's notice, which depends on no
// other service, and as an event about its request, which a card needs.
func (n News) IsDuplicate(cards bool) bool {
	return n.Kind == contracts.NoticeFiled && n.OfDraft != cards
}

// Irrelevant reports whether the news can neither cause a notice nor change a card at a destination.
func (n News) Irrelevant(cards bool) bool { return n.unasked || n.edited && n.Kind == "" && !cards }

// CrossesRoles reports whether the news may concern a destination that does not serve its Role. After
// an edit, an action's card may be at the destination of an earlier role, and its reminder is due at
// the destination of a later one.
func (n News) CrossesRoles(cards bool) bool {
	return n.Kind == Reminder || cards && n.OfAction && (n.Kind == "" || n.Alerts())
}

// NeedsRequest reports whether the request must be read before the news is acted on.
func (n News) NeedsRequest(now time.Time) bool {
	if n.Kind == contracts.NoticeFiled && !n.OfDraft {
		return n.RequestID != "" && now.Sub(n.At) > freshFor
	}
	return n.Asks() || n.Kind == ""
}

// Waiting reports whether a person can still decide r.
func Waiting(r *contracts.Request, now time.Time) bool {
	return r.State == contracts.StatePending && (r.Deadline.IsZero() || now.Before(r.Deadline))
}
