package notifier

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

const sendTimeout = 30 * time.Second

// lane tells one destination. Each has a consumer of its own, so one that is down holds
// up no other. It takes one message at a time among all replicas, which keeps notices in
// order, and makes it the one writer of its topics and quotas.
type lane struct {
	*notifier
	role  string // empty for the destination of all other roles
	to    platform.InternalDestination
	cards *slack.Transport // nil unless the destination takes cards
}

func (n *notifier) startLane(ctx context.Context, role string, to platform.InternalDestination) error {
	l := lane{notifier: n, role: role, to: to, cards: interactive(to.Via)}
	return ledger.Receive(ctx, n.env, ledger.ConsumerConfig{
		Type: work.TypeNotice, Timeout: 2 * sendTimeout, MaxInFlight: 1, Group: role, Events: rules.Events(l.cards != nil), Backlog: rules.MaxAge,
	}, l.take)
}

func (l lane) serves(role string) bool {
	if _, own := l.Platforms.InternalByRole[role]; own {
		return role == l.role
	}
	return l.role == ""
}

// take returns an error for as long as the news should be tried again.
func (l lane) take(ctx context.Context, news rules.News) error {
	if !l.serves(news.Role) || news.Echo(l.cards != nil) {
		return nil
	}
	select {
	case <-l.Ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	s, err := l.look(ctx, news)
	if err != nil {
		return err
	}
	if s.Opens() || s.Kind == "" {
		rec, _, err := l.ledger.Current(ctx, s.TopicID())
		if err != nil {
			return err
		}
		if rec.Topic.Open(l.to.Destination, l.cards != nil) {
			return l.follow(ctx, s, rec.Topic)
		}
	}
	if s.Kind == "" || (s.request != nil && !rules.Waiting(s.request, l.env.Clock.Now())) {
		return nil
	}
	if err := l.postpone(ctx, s.Reminder()); err != nil {
		return err
	}
	return l.announce(ctx, s)
}

// announce sends a notice, unless that is done with or its owner is over the quota.
func (l lane) announce(ctx context.Context, s story) error {
	tried, _, err := l.ledger.Current(ctx, s.ID)
	if err != nil || tried.Final() {
		return err
	}
	now := l.env.Clock.Now()
	if old := rules.TooOld(s.Notice, now); old != "" {
		return l.store(ctx, s, rules.Attempt{Withheld: old}, false)
	}
	counts := s.Asks() && tried.Receipt == nil // once, however often it is sent
	if counts {
		rec, _, err := l.ledger.Current(ctx, rules.QuotaID(l.role, s.Owner))
		if err != nil {
			return err
		}
		if flood := rec.Quota.Overflow(l.role, s.Owner, now); flood != nil {
			return l.postpone(ctx, flood)
		}
	}
	attempt, err := l.send(ctx, s)
	if err != nil {
		return fmt.Errorf("reach the internal destination on %s: %w", l.to.Platform, err)
	}
	return l.store(ctx, s, attempt, counts)
}

// store notes an attempt, with what it means for the quota and the topic. It returns an
// error if the notice is to be tried again before those behind it.
func (l lane) store(ctx context.Context, s story, attempt rules.Attempt, counts bool) error {
	var receipt *rules.Receipt
	var later *rules.Later
	quotaID, laterID := rules.QuotaID(l.role, s.Owner), rules.LaterID(s.ID)
	err := l.ledger.Update(ctx, s.ID, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, s.ID)
		quota, _, quotaErr := tx.Get(ctx, quotaID)
		_, _, topicErr := tx.Get(ctx, s.TopicID())
		_, _, laterErr := tx.Get(ctx, laterID)
		if receipt, err = rec.Receipt, errors.Join(err, quotaErr, topicErr, laterErr); err != nil || receipt.Final() {
			return err
		}
		receipt = receipt.After(s.Notice, attempt, tx.Now())
		tx.Put(s.ID, rules.Record{Receipt: receipt})
		if counts {
			tx.Put(quotaID, rules.Record{Quota: quota.Quota.Use(tx.Now())})
		}
		if later = s.Again(receipt, tx.Now()); later != nil {
			tx.Put(laterID, rules.Record{Later: later})
		}
		if !receipt.Final() {
			return nil
		}
		tx.Emit(s.ID, receipt.Event(s.Notice))
		if topic := l.topicOf(s, attempt); topic != nil {
			tx.Put(s.TopicID(), rules.Record{Topic: topic})
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !receipt.Final() && later != nil:
		l.env.Log.WithField("platform", l.to.Platform).WithField("cause", attempt.Evidence).WithField("due", later.Due).
			Warn("the internal destination did not take a notice; it is sent again later")
	case !receipt.Final():
		return fmt.Errorf("the internal destination on %s did not take a notice: %s", l.to.Platform, attempt.Evidence)
	case receipt.Withheld != "":
		l.env.Log.WithField("record", receipt.Event(s.Notice).Event.Subject).WithField("cause", receipt.Withheld).Warn("a notice is withheld; the inbox has what it is about")
	}
	return nil
}

// topicOf returns the topic that an attempt opens, or nil.
func (l lane) topicOf(s story, attempt rules.Attempt) *rules.Topic {
	switch {
	case !attempt.Delivered:
		return nil
	case s.Opens() && l.cards != nil:
		return &rules.Topic{To: l.to.Destination, Card: &rules.Card{TS: attempt.Coordinate, Showing: s.showing}}
	case s.Kind == contracts.NoticeFiled:
		return &rules.Topic{To: l.to.Destination}
	}
	return nil
}
