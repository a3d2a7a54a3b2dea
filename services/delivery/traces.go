package delivery

import (
	"context"
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
)

// keyer returns the source of keyed hashes. Its result works once the ledger is open.
func (d *delivery) keyer() rules.Keyer {
	return func(purpose, value string) string { return d.ledger.Keyed(purpose, value) }
}

// slotTraces returns how many traces the earlier records of a slot have left.
func (d *delivery) slotTraces(ctx context.Context, slot string) (int, error) {
	for n := 0; ; n++ {
		if left, err := d.ledger.Retired(ctx, rules.SlotTrace(slot, n+1)); !left {
			return n, err
		}
	}
}

// onceOpposed reports whether a retired draft had an objection to the text with the given plain likenesses. Like
// rules.Traffic, it covers the drafts of the given teams and those without a team.
func (d *delivery) onceOpposed(ctx context.Context, teams, likenesses []string) (bool, error) {
	if len(teams) > 0 {
		likenesses = slices.Concat(rules.Within(teams, likenesses), likenesses)
	}
	for _, likeness := range slices.Concat(likenesses, d.keyer().Likenesses(likenesses)) {
		if left, err := d.ledger.Retired(ctx, rules.ObjectionTrace(likeness)); left || err != nil {
			return left, err
		}
	}
	return false, nil
}

// timedTraffic returns the traffic on which the timed approval of o depends.
func (d *delivery) timedTraffic(ctx context.Context, o *rules.Obligation) (traffic rules.Traffic, err error) {
	traffic = d.index.TrafficAround(o)
	traffic.OnceOpposed, err = d.onceOpposed(ctx, o.Teams, o.PlainLikenesses())
	return traffic, err
}

// unlessGone returns err, or nil if err says that a record has been retired.
func unlessGone(err error) error {
	if errors.Is(err, contracts.Gone) {
		return nil
	}
	return err
}
