package notifier

import (
	"cmp"
	"context"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/transport"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/internal/transport/webhook"
	"github.com/countersign/countersign/services/notifier/internal/rules"
	"github.com/countersign/countersign/services/notifier/internal/wording"
)

const notInternal = "the internal destination is shared with outsiders, or is a direct message"

// send makes one attempt, or fails before anything could have left.
func (l lane) send(ctx context.Context, s story) (rules.Attempt, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	session, err := l.to.Via.Transport.Connect(ctx, l.to.Channel)
	if err != nil {
		return rules.Attempt{}, err
	}
	defer session.Close()
	if verified, err := l.to.Verify(ctx); !verified {
		return rules.Attempt{Withheld: notInternal}, err
	}
	result := l.write(ctx, session, s)
	return rules.Attempt{Delivered: result.Outcome == transport.Delivered, Coordinate: result.Coordinate, Evidence: result.Evidence}, nil
}

// write gives the notice the form that suits the platform.
func (l lane) write(ctx context.Context, session transport.Session, s story) transport.Result {
	words := wording.For(s.News, s.request, l.InboxURL())
	m := transport.Message{Channel: l.to.Channel, Text: words.Text, Reference: record.DeriveID("reference", s.ID)}
	if s.About.Platform == l.to.Platform && s.About.Channel == l.to.Channel {
		m.Thread = s.About.Thread
	}
	for _, choice := range []string{words.Subject, words.Titled} {
		if subject, refused := l.to.Via.Limits.Subject.Clean("subject", choice); refused == nil && subject != "" {
			m.Subject = subject
		}
	}
	switch session := session.(type) {
	case slack.Session:
		blocks := words.Blocks()
		if s.Opens() && l.cards != nil {
			m.Text, blocks = wording.Card(s.request, time.Time{}, l.InboxURL())
		}
		return session.Post(ctx, m, blocks)
	case webhook.Session:
		return session.Post(ctx, m.Reference, webhook.Event{Type: "notice", Timestamp: s.At, Data: structure(s, m, words.URL)})
	default:
		m.Text = words.Body()
		return session.Send(ctx, m)
	}
}

// structured is a notice for a program. It starts as a webhook's message does.
type structured struct {
	Text    string `json:"text"`
	Subject string `json:"subject"`
	Channel string `json:"channel"`
	Thread  string `json:"thread"`

	Kind         contracts.NoticeKind `json:"kind"`
	Owner        string               `json:"owner"`
	Role         string               `json:"role,omitzero"`
	RequestID    string               `json:"request_id,omitzero"`
	ObligationID string               `json:"obligation_id,omitzero"`
	URL          string               `json:"url,omitzero"`

	// Of a request that is not a draft's.
	Title    string    `json:"title,omitzero"` // as the asker wrote it
	Priority string    `json:"priority,omitzero"`
	Quorum   int       `json:"quorum,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
}

func structure(s story, m transport.Message, url string) structured {
	out := structured{
		Text: m.Text, Subject: m.Subject, Channel: m.Channel, Thread: m.Thread,
		Kind: s.Kind, Owner: s.Owner, Role: s.Role, RequestID: s.RequestID, ObligationID: s.ObligationID, URL: url,
	}
	if r := s.request; r != nil && s.ObligationID == "" {
		out.Title, out.Priority, out.Quorum, out.Deadline = r.Title, cmp.Or(r.Priority, "P2"), r.Quorum, r.Deadline
	}
	return out
}
