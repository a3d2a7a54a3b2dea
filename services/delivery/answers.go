package delivery

import (
	"context"
	"slices"

	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/work"
)

// maxAnswersInFlight is how many resolutions may be waiting to be stored, across all replicas.
const maxAnswersInFlight = 4096

// channelOf returns the channel that a resolution is about. Those of one channel are stored one after
// another, because its messages are sent in the order of their approval. It returns "" for a resolution
// that will change nothing, or whose records cannot be read.
func (d *delivery) channelOf(ctx context.Context, a work.Answer) string {
	if channel := d.index.ChannelOf(a.ID); channel != "" {
		return channel
	}
	rec, found, _ := d.ledger.Peek(ctx, rules.FilingID(a.ID)) // answered reports an error
	if !found || rec.Filing.Answered {
		return ""
	}
	if rec, found, _ = d.ledger.Peek(ctx, rec.Filing.ObligationID); !found {
		return ""
	}
	return rules.ChannelKey(rec.Obligation.Destination)
}

// answered handles the resolution of a draft's request.
func (d *delivery) answered(ctx context.Context, a work.Answer) error {
	rec, found, err := d.ledger.Peek(ctx, rules.FilingID(a.ID))
	switch {
	case err != nil:
		return err
	case !found:
		d.env.Log.WithField("record", a.ID).Warn("ignoring the resolution of a request that no filing opened")
		return nil
	case rec.Filing.Answered:
		return nil
	}
	id, cmd := rec.Filing.ObligationID, rules.Answered{Answer: a}
	if a.Decision != nil && a.Decision.By == work.AutoTTL {
		if cmd.Traffic, err = d.trafficAround(ctx, id); err != nil {
			return err
		}
	}
	if len(a.Signers) > 0 {
		roster, err := d.directory.RecentRoster(ctx)
		if err != nil {
			return err
		}
		cmd.VoteVoided = len(roster.VoidedVoters(slices.Concat(a.Signers, a.SignedFor))) > 0
	}
	_, err = d.onFiling(ctx, rec.ID(), id, cmd)
	return err
}

// trafficAround describes the channel of a draft, including every resolution that has been stored.
func (d *delivery) trafficAround(ctx context.Context, id string) (rules.Traffic, error) {
	if err := d.ledger.Sync(ctx); err != nil {
		return rules.Traffic{}, err
	}
	rec, found, err := d.ledger.Peek(ctx, id)
	if !found {
		return rules.Traffic{}, err
	}
	return d.timedTraffic(ctx, rec.Obligation)
}
