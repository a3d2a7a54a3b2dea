package rules

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// Topic records that something has been announced at a destination. That is either a draft, across
// all its filings, or a request with a card. While a topic is open, it is not announced again.
type Topic struct {
	To   contracts.Destination `json:"to"`
	Card *Card                 `json:"card,omitzero"`

	// Closed is set when a person has answered, or when the card can no longer be updated. The
	// draft's next filing is then announced again.
	Closed bool `json:"closed,omitzero"`

	// These fields say what the topic is about. They are absent in format 1.
	RequestID    string `json:"request_id,omitzero"`
	ObligationID string `json:"obligation_id,omitzero"`
}

// Card is a Slack message that is updated as its request changes.
type Card struct {
	TS string `json:"ts"`
	Showing
	ChangedAt time.Time `json:"changed_at,omitzero"` // when the card's content last changed
	Failures  int       `json:"failures,omitzero"`   // the number of consecutive failed updates
}

// Showing is the part of a request's state that determines what its card shows.
type Showing struct {
	Epoch  int64           `json:"epoch,omitzero"`
	Digest string          `json:"digest"`
	State  contracts.State `json:"state"`
	Votes  int             `json:"votes,omitzero"`
	Voided bool            `json:"voided,omitzero"`
}

// TopicID returns the id of the topic that the news is about, at the destination of a role. An action
// has a topic for each destination, because an edit can send it to another one.
func (n News) TopicID(role string) string {
	if n.OfAction {
		return record.DeriveID("topic "+role, n.RequestID)
	}
	return sharedTopicID(cmp.Or(n.ObligationID, n.RequestID))
}

// sharedTopicID returns the id of the topic of an obligation, or of a request that is not an action.
func sharedTopicID(about string) string { return record.DeriveID("topic", about) }

// Open reports whether the topic is open at a destination, as that destination is now configured. t
// may be nil.
func (t *Topic) Open(to contracts.Destination, cards bool) bool {
	return t != nil && !t.Closed && t.To == to && (t.Card != nil) == cards
}

// HasCard reports whether the topic has a card at a destination that can still be updated, even if the
// topic is closed. t may be nil.
func (t *Topic) HasCard(to contracts.Destination) bool {
	return t != nil && t.To == to && t.Card != nil && t.Card.Failures < maxSends
}

// Behind reports whether the card should be updated to s. An epoch that has already been replaced
// is skipped, so that a flood of filings causes no more updates than Slack accepts.
func (c *Card) Behind(s Showing) bool {
	switch {
	case s.Epoch != c.Epoch:
		return s.Epoch > c.Epoch && s.State != contracts.StateSuperseded
	default:
		return s != c.Showing || c.Failures > 0
	}
}

// Changed returns the value that ChangedAt gets if the card is updated to s now.
func (c *Card) Changed(s Showing, now time.Time) time.Time {
	if s.Digest != c.Digest {
		return now
	}
	return c.ChangedAt
}

// Updated returns the topic with its card showing s.
func (t Topic) Updated(s Showing, changedAt time.Time) *Topic {
	t.Card = &Card{TS: t.Card.TS, Showing: s, ChangedAt: changedAt}
	t.Closed = s.State.Resolved() && s.State != contracts.StateSuperseded
	return &t
}

// NotUpdated returns the topic after a failed update. After several failures it closes the topic,
// because somebody may have deleted the card.
func (t Topic) NotUpdated() *Topic {
	t.Card = new(*t.Card)
	t.Card.Failures++
	t.Closed = t.Card.Failures >= maxSends
	return &t
}
