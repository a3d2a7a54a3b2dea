package compaction

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/services/internal/eventstream"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/work"
)

// consumers has the durable consumers of a store. The configuration of each starts at its first message that may not
// have been acknowledged.
type consumers struct {
	work          []jetstream.ConsumerConfig // those of the services, on the outbox
	subscriptions []jetstream.ConsumerConfig // those of the callers, on the event stream
}

func findConsumers(ctx context.Context, s Store) (c consumers, _ error) {
	outbox, err := s.Env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return c, fmt.Errorf("open the outbox: %w", err)
	}
	listed, err := eventstream.ListConsumers(ctx, outbox)
	if err != nil {
		return c, fmt.Errorf("list the services' consumers: %w", err)
	}
	for _, consumer := range listed {
		cfg := consumer.Config
		cfg.DeliverPolicy, cfg.OptStartSeq, cfg.OptStartTime = jetstream.DeliverByStartSequencePolicy, eventstream.Passed(consumer)+1, nil
		cfg.Metadata = nil // It has nothing but what NATS adds.
		c.work = append(c.work, cfg)
	}
	c.subscriptions, err = eventstream.Export(ctx, s.Env, s.Callers)
	return c, err
}

func filtersOf(cfg jetstream.ConsumerConfig) []string {
	if len(cfg.FilterSubjects) > 0 {
		return cfg.FilterSubjects
	}
	return []string{cfg.FilterSubject}
}

// handledWork returns, for each subject that the services consume, the last message that all of them have handled.
func (c consumers) handledWork() map[string]uint64 {
	handled := map[string]uint64{}
	for _, cfg := range c.work {
		for _, subject := range filtersOf(cfg) {
			if last, seen := handled[subject]; !seen || cfg.OptStartSeq <= last {
				handled[subject] = cfg.OptStartSeq - 1
			}
		}
	}
	return handled
}

// split returns the consumers of the internal destinations, and the rest. One of the former outlasts its destination,
// and would drop an old message anyway.
func (c consumers) split() (announcers, rest []jetstream.ConsumerConfig) {
	for _, cfg := range slices.Concat(c.work, c.subscriptions) {
		if slices.Contains(filtersOf(cfg), noticeSubject) {
			announcers = append(announcers, cfg)
		} else {
			rest = append(rest, cfg)
		}
	}
	return announcers, rest
}

const noticeSubject = topology.WorkPrefix + "notifier." + work.TypeNotice

// firstOwed returns the earliest message of the outbox that one of the consumers has not acknowledged, or 0, and that
// consumer's name.
func firstOwed(ctx context.Context, outbox jetstream.Stream, configs []jetstream.ConsumerConfig) (first uint64, consumer string, _ error) {
	for _, cfg := range configs {
		for _, filter := range filtersOf(cfg) {
			msg, err := outbox.GetMsg(ctx, max(cfg.OptStartSeq, 1), jetstream.WithGetMsgSubject(filter))
			switch {
			case errors.Is(err, jetstream.ErrMsgNotFound):
			case err != nil:
				return 0, "", fmt.Errorf("find the next message of consumer %s: %w", cfg.Durable, err)
			case first == 0 || msg.Sequence < first:
				first, consumer = msg.Sequence, cfg.Durable
			}
		}
	}
	return first, consumer, nil
}

func (c consumers) create(ctx context.Context, s Store) error {
	for _, cfg := range c.work {
		if _, err := s.Env.JS.CreateConsumer(ctx, topology.Outbox, cfg); err != nil {
			return fmt.Errorf("create consumer %s: %w", cfg.Durable, err)
		}
	}
	return eventstream.Import(ctx, s.Env, s.Callers, c.subscriptions)
}
