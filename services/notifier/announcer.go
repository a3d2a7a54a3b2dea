package notifier

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/transport/slack"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/notifier/internal/rules"
)

const sendTimeout = 30 * time.Second

// announcer sends the notices for one destination. Each announcer has its own consumer, so a
// destination that is down does not delay the others. It handles one message at a time across all
// replicas. That keeps notices in order, and means that nothing else writes its topics and quotas.
type announcer struct {
	*notifier
	key   string // a role, a team after rules.TeamKey, or "" for the default destination
	to    platform.InternalDestination
	cards *slack.Transport // nil unless the destination uses cards
}

func (n *notifier) startAnnouncer(ctx context.Context, key string, to platform.InternalDestination) error {
	a := announcer{notifier: n, key: key, to: to, cards: interactive(to.Via)}
	return ledger.Receive(ctx, n.env, ledger.ConsumerConfig{
		Type: work.TypeNotice, Timeout: 2 * sendTimeout, MaxInFlight: 1, Group: key, Backlog: work.MaxNoticeAge,
		Events: rules.Events(a.cards != nil), OfTeams: a.ofTeam(),
	}, a.handle)
}

func (a announcer) ofTeam() bool { return strings.HasPrefix(a.key, rules.TeamKey) }

// mayHear reports whether the destination may be told anything about the records of the given teams. Those go to the
// first of the teams that has a destination, and nowhere if none has.
func (a announcer) mayHear(teams []string) bool {
	for _, team := range teams {
		if _, own := a.Platforms.InternalByTeam[team]; own {
			return a.key == rules.TeamKey+team
		}
	}
	return len(teams) == 0 && !a.ofTeam()
}

// serves reports whether the destination gets the notices for a role. A team's destination serves every role.
func (a announcer) serves(role string) bool {
	if _, own := a.Platforms.InternalByRole[role]; own && !a.ofTeam() {
		return role == a.key
	}
	return a.key == "" || a.ofTeam()
}

// handle handles one piece of news. If it returns an error, the news is delivered again.
func (a announcer) handle(ctx context.Context, news rules.News) error {
	cards := a.cards != nil
	if !a.mayHear(news.Teams) {
		return nil
	}
	if news.Irrelevant(cards) || news.IsDuplicate(cards) || !a.serves(news.Role) && !news.CrossesRoles(cards) {
		return nil
	}
	select {
	case <-a.Ready:
	case <-ctx.Done():
		return ctx.Err()
	}
	s, err := a.load(ctx, news)
	if err != nil {
		return err
	}
	if s.Opens() || s.Alerts() || s.Kind == "" {
		rec, _, err := a.ledger.Current(ctx, s.TopicID(a.key))
		if err != nil {
			return err
		}
		s.announced = rec.Topic.Open(a.to.Destination, cards) || s.Voids && cards && rec.Topic.HasCard(a.to.Destination)
		if s.announced {
			if err := a.follow(ctx, s, rec.Topic); err != nil || !s.Alerts() {
				return err
			}
		}
	}
	if s.Kind == "" || !a.serves(s.Role) || (s.request != nil && !rules.Waiting(s.request, a.env.Clock.Now())) {
		return nil
	}
	if err := a.postpone(ctx, s.Reminder()); err != nil {
		return err
	}
	if s.OfAction && s.request.Role != s.Role {
		return nil // An edit has since sent the request to another role, which gets its own notice.
	}
	if s.Kind == rules.VoteAgain && len(s.request.VoidedVoters) == 0 {
		return nil // They have all voted again.
	}
	return a.announce(ctx, s)
}

// postsCard reports whether the notice for s takes the form of a card.
func (a announcer) postsCard(s loadedNews) bool { return a.cards != nil && s.Opens() && !s.announced }

// announce sends a notice, unless the notice is already final or its owner has exceeded the quota.
func (a announcer) announce(ctx context.Context, s loadedNews) error {
	tried, _, err := a.ledger.Current(ctx, s.ID)
	if err != nil || tried.Final() {
		return err
	}
	now := a.env.Clock.Now()
	if old := rules.TooOld(s.Notice, now); old != "" {
		return a.store(ctx, s, rules.Attempt{Withheld: old}, false)
	}
	counts := s.Asks() && tried.Receipt == nil // a notice counts once, however often it is sent
	if counts {
		rec, _, err := a.ledger.Current(ctx, rules.QuotaID(a.key, s.Owner))
		if err != nil {
			return err
		}
		if flood := rec.Quota.Overflow(a.key, s.Owner, now); flood != nil {
			return a.postpone(ctx, flood)
		}
	}
	attempt, err := a.send(ctx, s)
	if err != nil {
		return fmt.Errorf("reach the internal destination on %s: %w", a.to.Platform, err)
	}
	return a.store(ctx, s, attempt, counts)
}

// store records an attempt, and updates the quota and the topic. It returns an error if the notice
// should be retried before the notices behind it.
func (a announcer) store(ctx context.Context, s loadedNews, attempt rules.Attempt, counts bool) error {
	var receipt *rules.Receipt
	var deferred *rules.Deferred
	quotaID, deferredID := rules.QuotaID(a.key, s.Owner), rules.DeferredID(s.ID)
	err := a.ledger.Update(ctx, s.ID, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, s.ID)
		quota, _, quotaErr := tx.Get(ctx, quotaID)
		_, _, topicErr := tx.Get(ctx, s.TopicID(a.key))
		_, _, deferredErr := tx.Get(ctx, deferredID)
		receipt, err = rec.Receipt, errors.Join(err, quotaErr, topicErr, deferredErr)
		if err != nil || receipt.Final() {
			return err
		}
		receipt = receipt.After(s.Notice, attempt, tx.Now())
		tx.Put(s.ID, rules.Record{Receipt: receipt})
		if counts {
			tx.Put(quotaID, rules.Record{Quota: quota.Quota.Use(tx.Now())})
		}
		deferred = s.Again(receipt, tx.Now())
		if deferred != nil {
			tx.Put(deferredID, rules.Record{Deferred: deferred})
		}
		if !receipt.Final() {
			return nil
		}
		tx.Emit(s.ID, receipt.Event(s.Notice))
		if topic := a.topicOf(s, attempt); topic != nil {
			tx.Put(s.TopicID(a.key), rules.Record{Topic: topic})
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !receipt.Final() && deferred != nil:
		a.env.Log.WithField("platform", a.to.Platform).WithField("cause", attempt.Evidence).WithField("due", deferred.Due).
			Warn("the internal destination did not accept a notice; it is sent again later")
	case !receipt.Final():
		return fmt.Errorf("the internal destination on %s did not accept a notice: %s", a.to.Platform, attempt.Evidence)
	case receipt.Withheld != "":
		a.env.Log.WithField("record", receipt.Event(s.Notice).Event.Subject).WithField("cause", receipt.Withheld).
			Warn("a notice is withheld; the inbox still shows what it is about")
	}
	return nil
}

// topicOf returns the topic that an attempt opens, or nil.
func (a announcer) topicOf(s loadedNews, attempt rules.Attempt) *rules.Topic {
	topic := &rules.Topic{To: a.to.Destination, RequestID: s.RequestID, ObligationID: s.ObligationID}
	switch {
	case !attempt.Delivered:
		return nil
	case a.postsCard(s):
		topic.Card = &rules.Card{TS: attempt.Coordinate, Showing: s.showing}
	case s.Kind != contracts.NoticeFiled:
		return nil
	}
	return topic
}
