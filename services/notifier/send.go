package notifier

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/internal/transport/webhook"
	"github.com/countersign/countersign/services/notifier/internal/rules"
	"github.com/countersign/countersign/services/notifier/internal/wording"
)

const notInternal = "the internal destination is shared with outsiders, has a guest, or is a direct message"

// send makes one attempt to send a notice. If it returns an error, nothing was sent.
func (a announcer) send(ctx context.Context, s loadedNews) (rules.Attempt, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	session, err := a.to.Via.Transport.Connect(ctx, a.to.Channel)
	if err != nil {
		return rules.Attempt{}, err
	}
	defer session.Close()
	if verified, err := a.to.Verify(ctx); !verified {
		return rules.Attempt{Withheld: notInternal}, err
	}
	if forgotten, err := a.quotesForgotten(ctx, s); forgotten || err != nil {
		return rules.Attempt{Withheld: wasForgotten}, err
	}
	result := a.write(ctx, session, s)
	return rules.Attempt{Delivered: result.Outcome == transport.Delivered, Coordinate: result.Coordinate, Evidence: result.Evidence}, nil
}

// write sends the notice in the form that suits the platform.
func (a announcer) write(ctx context.Context, session transport.Session, s loadedNews) transport.Result {
	words := wording.For(s.News, s.request, s.edits, a.InboxURL())
	m := transport.Message{Channel: a.to.Channel, Text: words.Text, Reference: rules.Reference(s.ID)}
	if s.About.Platform == a.to.Platform && s.About.Channel == a.to.Channel {
		m.Thread = s.About.Thread
	}
	for _, choice := range []string{words.Subject, words.Titled} {
		if subject, refused := a.to.Via.Limits.Subject.Clean("subject", choice); refused == nil && subject != "" {
			m.Subject = subject
		}
	}
	switch session := session.(type) {
	case slack.Session:
		blocks := words.Blocks()
		if a.postsCard(s) {
			m.Text, blocks = wording.Card(s.request, s.edits, time.Time{}, a.InboxURL())
		}
		return session.Post(ctx, m, blocks)
	case webhook.Session:
		return session.Post(ctx, m.Reference, webhook.Event{Type: "notice", Timestamp: s.At, Data: structure(s, m, words.URL)})
	default:
		m.Text = words.Body()
		return session.Send(ctx, m)
	}
}

// structured is the data of a notice to a webhook. Its first four fields are those of an ordinary
// webhook message.
type structured struct {
	Text    string `json:"text"`
	Subject string `json:"subject"`
	Channel string `json:"channel"`
	Thread  string `json:"thread"`

	Kind         contracts.NoticeKind `json:"kind"`
	Owner        string               `json:"owner"`
	Role         string               `json:"role,omitzero"`
	Teams        []string             `json:"teams,omitempty"`
	RequestID    string               `json:"request_id,omitzero"`
	ObligationID string               `json:"obligation_id,omitzero"`
	Budget       string               `json:"budget,omitzero"`
	URL          string               `json:"url,omitzero"`

	// The remaining fields are set for a request that is not a draft's.
	Title    string    `json:"title,omitzero"` // contains text that the requester wrote
	Priority string    `json:"priority,omitzero"`
	Quorum   int       `json:"quorum,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`

	// RuleSet is set if the requester is bound to one. Without Action, the title is its own words.
	RuleSet string          `json:"ruleset,omitzero"`
	Action  string          `json:"action,omitzero"`
	Rule    *contracts.Rule `json:"rule,omitzero"`
}

func structure(s loadedNews, m transport.Message, url string) structured {
	out := structured{
		Text: m.Text, Subject: m.Subject, Channel: m.Channel, Thread: m.Thread,
		Kind: s.Kind, Owner: s.Owner, Role: s.Role, RequestID: s.RequestID, ObligationID: s.ObligationID, Budget: s.Budget, URL: url,
		Teams: s.Teams,
	}
	if r := s.request; r != nil && s.ObligationID == "" {
		out.Title, out.Priority, out.Quorum, out.Deadline = r.Title, cmp.Or(r.Priority, contracts.PriorityP2), r.Quorum, r.Deadline
		out.RuleSet, out.Action, out.Rule = r.RuleSet, r.Action, r.Rule
	}
	return out
}
