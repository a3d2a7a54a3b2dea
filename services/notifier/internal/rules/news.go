package rules

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// The kinds of notice that the notifier makes itself, beside those of delivery.
const (
	Requested = contracts.NoticeRequested
	Escalated = contracts.NoticeEscalated
	Reminder  = contracts.NoticeReminder
	Flood     = contracts.NoticeFlood // stands for those that were over a Quota
)

const (
	// MaxAge keeps a long outage, or a first start on a long history, from ending in a
	// flood of old news.
	MaxAge = 24 * time.Hour

	// freshFor is how long a filing notice is sent without a look at its request.
	freshFor = time.Minute
)

// News is a notice, or an event about a request. A vote, an edit or a resolution has
// no Kind: nobody is told of it, though a card shows it.
type News struct {
	work.Notice
	OfDraft  bool      // it is an event of a draft's request
	RemindAt time.Time // of a request that has just been presented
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
	switch {
	case e.Type != contracts.EventRequested:
		return nil
	case n.OfDraft:
		n.Kind = contracts.NoticeFiled // under the id of delivery's notice, so that it has one receipt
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

// Events returns the events that a destination must hear of, with cards or without.
func Events(cards bool) []contracts.EventType {
	events := []contracts.EventType{contracts.EventRequested, contracts.EventChangesRequested}
	if cards {
		events = append(events, contracts.EventEdited, contracts.EventVoted, contracts.EventApproved, contracts.EventRejected,
			contracts.EventExpired, contracts.EventCancelled, contracts.EventSuperseded)
	}
	return events
}

// Opens reports whether the news is the first of a request.
func (n News) Opens() bool {
	return n.Kind == contracts.NoticeFiled || n.Kind == Requested || n.Kind == Escalated
}

// Asks reports whether the notice asks for a decision. Those that do are dropped once
// there is one, and count against a Quota, since an agent can cause any number.
func (n News) Asks() bool { return n.Opens() || n.Kind == Reminder }

// Echo reports whether a destination gets the same news in another form. A filing comes
// as delivery's notice, which needs no other service, and as the event of its request,
// which a card needs.
func (n News) Echo(cards bool) bool { return n.Kind == contracts.NoticeFiled && n.OfDraft != cards }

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
