package eventstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

// Consumer describes the consumer of a durable subscription.
type Consumer struct {
	Name   string
	Filter string // selects the events that belong to no team

	// Standing and Joined select the events of teams, as topology.TeamFilters returns them. Both are empty on a
	// server that uses no teams.
	Standing, Joined []string
}

// consumerOf describes an existing consumer. It cannot tell the two kinds of team filter apart.
func consumerOf(cfg jetstream.ConsumerConfig) Consumer {
	if len(cfg.FilterSubjects) == 0 {
		return Consumer{Name: cfg.Durable, Filter: cfg.FilterSubject}
	}
	return Consumer{Name: cfg.Durable, Filter: cfg.FilterSubjects[0], Joined: cfg.FilterSubjects[1:]}
}

func (c Consumer) teamFilters() []string { return slices.Concat(c.Standing, c.Joined) }

func (c Consumer) setFilters(cfg *jetstream.ConsumerConfig) {
	cfg.FilterSubject, cfg.FilterSubjects = c.Filter, nil
	if filters := c.teamFilters(); len(filters) > 0 {
		cfg.FilterSubject, cfg.FilterSubjects = "", slices.Insert(filters, 0, c.Filter)
	}
}

// subjects returns at most two subjects that together match every event of c, and possibly those of other teams.
func (c Consumer) subjects() []string {
	if len(c.teamFilters()) == 0 {
		return []string{c.Filter}
	}
	return []string{c.Filter, c.Filter + ".>"}
}

// HasTeamEvents reports whether the outbox has any event of a team.
func (k *Keeper) HasTeamEvents(ctx context.Context) (bool, error) {
	outbox, err := k.env.JS.Stream(ctx, topology.Outbox)
	if err == nil {
		_, err = outbox.GetMsg(ctx, 1, matching(topology.TeamEvents))
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Refilter gives each consumer the filters that its subscription has now. refresh must bring the subscriptions up
// to date. Another replica may change a principal meanwhile, so Refilter repeats until it finds nothing to change.
func (k *Keeper) Refilter(ctx context.Context, refresh func(context.Context) error) error {
	k.refiltering.Lock()
	defer k.refiltering.Unlock()
	for {
		changed, err := k.refilterOnce(ctx, refresh)
		if err != nil {
			k.unfinished.Store(true)
			return fmt.Errorf("update the filters of subscriptions: %w", err)
		} else if !changed {
			return nil
		}
	}
}

func (k *Keeper) refilterOnce(ctx context.Context, refresh func(context.Context) error) (changed bool, _ error) {
	stream, err := k.callers.Stream(ctx, contracts.EventStream)
	if err != nil {
		return false, err
	}
	outbox, err := k.env.JS.Stream(ctx, topology.Outbox)
	if err != nil {
		return false, err
	}
	consumers, err := ListConsumers(ctx, stream)
	if err := cmp.Or(err, refresh(ctx)); err != nil {
		return false, err
	}
	wanted := map[string]Consumer{}
	for _, s := range k.subscriptions() {
		wanted[s.Name] = s
	}
	c := comparison{stream: stream, outbox: outbox, state: stream.CachedInfo().State}
	for _, listed := range consumers {
		have, want := consumerOf(listed.Config), wanted[listed.Name]
		if want.Filter != have.Filter || slices.Equal(have.teamFilters(), want.teamFilters()) {
			continue
		}
		changed = true
		if _, err := k.checkConsumer(ctx, c, listed, false); err != nil { // This advances its position.
			return true, err
		}
		if err := k.refilter(ctx, outbox, listed, want); err != nil {
			return true, err
		}
	}
	return changed, nil
}

// refilter changes the filters of one consumer. If it just gains filters, it is updated in place. Otherwise it is
// replaced at its position, because NATS would deliver an unacknowledged event again whatever the filters say.
//
// A rule or a platform can cause the first event of a team before any consumer has a filter for teams. A
// consumer that has passed such an event therefore goes back to it.
func (k *Keeper) refilter(ctx context.Context, outbox jetstream.Stream, listed *jetstream.ConsumerInfo, want Consumer) error {
	k.changing.Lock()
	defer k.changing.Unlock()
	current, err := k.callers.Consumer(ctx, contracts.EventStream, want.Name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || (err == nil && !current.CachedInfo().Created.Equal(listed.Created)) {
		return nil
	} else if err != nil {
		return err
	}
	cfg, position, filters := current.CachedInfo().Config, k.position(want.Name), want.teamFilters()
	had := consumerOf(cfg).teamFilters()
	replace := slices.ContainsFunc(had, func(filter string) bool { return !slices.Contains(filters, filter) })
	if !replace {
		want.setFilters(&cfg)
		if _, err := k.callers.UpdateConsumer(ctx, contracts.EventStream, cfg); err != nil {
			return err
		}
	}
	for i := 0; i < len(want.Standing) && len(had) == 0; i++ {
		first, err := outbox.GetMsg(ctx, 1, matching(want.Standing[i]))
		if err == nil {
			position, replace = min(position, first.Sequence-1), true
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return err
		}
	}
	if !replace {
		return nil
	}
	k.positions.Store(want.Name, position)
	if err := k.drop(ctx, want.Name); err != nil {
		return err
	}
	return k.ensure(ctx, want, position)
}
