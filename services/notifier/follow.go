package notifier

import (
	"context"
	"errors"
	"fmt"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/notifier/internal/rules"
	"github.com/countersign/countersign/services/notifier/internal/wording"
)

// follow handles news about a topic that has already been announced at the destination.
func (a announcer) follow(ctx context.Context, s loadedNews, topic *rules.Topic) error {
	switch {
	case topic.Card != nil && topic.Card.Behind(s.showing):
		return a.update(ctx, s, topic)
	case topic.Card == nil && s.Kind == "": // a person has asked for changes
		topic.Closed = true
		return a.keep(ctx, s, topic)
	}
	return nil
}

// update makes a card show the current state of its request.
func (a announcer) update(ctx context.Context, s loadedNews, topic *rules.Topic) error {
	sending, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	if err := a.cards.AwaitUpdate(sending); err != nil {
		return err
	}
	if verified, err := a.to.Verify(sending); err != nil {
		return fmt.Errorf("reach the internal destination on %s: %w", a.to.Platform, err)
	} else if !verified {
		a.env.Log.WithField("record", s.RequestID).WithField("cause", notInternal).Warn("a card is not updated")
		return nil
	}
	changedAt := topic.Card.Changed(s.showing, clock.Stamp(a.env.Clock))
	text, blocks := wording.Card(s.request, s.edits, changedAt, a.InboxURL())
	if forgotten, err := a.quotesForgotten(sending, s); err != nil {
		return err
	} else if forgotten {
		text, blocks = wording.ErasedCard(s.request)
	}
	if err := a.cards.Update(sending, a.to.Channel, topic.Card.TS, text, blocks); err != nil {
		// Returning an error makes the news arrive again. If the card has now been given up, a new
		// filing then gets a new card.
		return errors.Join(fmt.Errorf("update a card: %w", err), a.keep(ctx, s, topic.NotUpdated()))
	}
	return a.keep(ctx, s, topic.Updated(s.showing, changedAt))
}

func (a announcer) keep(ctx context.Context, s loadedNews, topic *rules.Topic) error {
	id := s.TopicID(a.key)
	return a.ledger.Update(ctx, id, func(tx *ledger.Tx[rules.Record]) error {
		_, _, err := tx.Get(ctx, id)
		if err == nil {
			tx.Put(id, rules.Record{Topic: topic})
		}
		return err
	})
}
