package delivery

import (
	"cmp"
	"context"
	"fmt"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/share"
)

// target identifies the records that a command works on.
type target struct {
	filing     string // a filing, which need not exist; if it does, it determines the obligation
	obligation string // an obligation, which need not exist
	slot       string // the slot of a new filing, whose drafted obligation is then loaded
	standIn    string // the stand-in of that slot
	signal     string
	uploads    []string // the uploads of a new filing, which need not exist
	platform   string   // a platform, whose health is blank if it has no record
	lock       string
	share      share.Percent // the filer's share of capacity
}

func onPlatform(name string) target { return target{platform: name, lock: rules.HealthID(name)} }

// onObligation runs cmd on an obligation and its slot.
func (d *delivery) onObligation(ctx context.Context, id string, cmd rules.Command) (rules.State, error) {
	return d.onFiling(ctx, "", id, cmd)
}

// onFiling is like onObligation, but also loads one of the obligation's filings.
func (d *delivery) onFiling(ctx context.Context, filing, id string, cmd rules.Command) (rules.State, error) {
	t, err := d.locate(ctx, id)
	if err != nil {
		return rules.State{}, err
	}
	t.filing = filing
	return d.execute(ctx, t, cmd)
}

// locate returns the target for an obligation and its slot.
func (d *delivery) locate(ctx context.Context, id string) (target, error) {
	t := target{obligation: id, lock: id}
	rec, _, err := d.ledger.Peek(ctx, id)
	if rec.Obligation != nil {
		t.lock = cmp.Or(rec.Obligation.SlotID, id)
	}
	return t, err
}

// execute loads the target, applies cmd and stores the change.
func (d *delivery) execute(ctx context.Context, t target, cmd rules.Command) (after rules.State, err error) {
	err = d.ledger.Update(ctx, t.lock, func(tx *ledger.Tx[rules.Record]) error {
		before, err := d.load(ctx, tx, t)
		if err != nil {
			return err
		}
		if by, releasing := releases(cmd); releasing && before.Held && d.mayKnowOfHold(by, before.Obligation) {
			return ledger.OnHold(before.Obligation.ID, string(before.Obligation.State))
		}
		change, refusal := d.policy.Apply(before, cmd, tx.Now())
		if o := change.State.Obligation; o != nil && !o.IsSignal() && (before.Obligation == nil || before.Obligation.ID != o.ID) {
			err := d.index.Reserve(o, t.share, d.MaxOpenDrafts)
			d.warner.Warn(d.env.Log, tx.Now(), d.index.Crowded(d.MaxOpenDrafts))
			if err != nil {
				return err
			}
			tx.OnAbort(func() { d.index.Unreserve(o.ID) })
		}
		stage(tx, change)
		after = change.State
		return refusal
	})
	return after, err
}

func stage(tx *transaction, change rules.Change) {
	for _, rec := range change.Records {
		tx.Put(rec.ID(), rec)
	}
	for _, e := range change.Effects {
		tx.Emit(e.Of, e.Effect)
	}
	tx.Attach(change.Bodies...)
}

// mayKnowOfHold reports whether teams let by know that o is on hold. The rules refuse anybody else as if o did not exist.
func (d *delivery) mayKnowOfHold(by contracts.Principal, o *rules.Obligation) bool {
	return by.Sees(o.Owner, o.Teams) || d.policy.MayRead(by, o)
}

// load reads the target's records, and the obligation's text.
func (d *delivery) load(ctx context.Context, tx *ledger.Tx[rules.Record], t target) (s rules.State, err error) {
	read := func(id string) (rec rules.Record) {
		if id != "" && err == nil {
			rec, _, err = tx.Get(ctx, id)
		}
		return rec
	}
	s.Filing = read(t.filing).Filing
	if s.Filing != nil {
		t.obligation = s.Filing.ObligationID
	}
	var claimed string
	if t.obligation != "" {
		s.Obligation = read(t.obligation).Obligation
		if s.Obligation != nil {
			s.Slot = read(s.Obligation.SlotID).Slot
		}
	} else {
		if t.slot != "" {
			tx.Creating(t.slot)
		}
		s.Slot = read(t.slot).Slot
		if s.Slot != nil {
			t.obligation, claimed = s.Slot.Drafted, s.Slot.Claimed
		}
		s.Obligation, s.Claimed, s.StandIn = read(t.obligation).Obligation, read(claimed).Obligation, read(t.standIn).Slot
		if err == nil {
			s.Signal = read(t.signal).Obligation
			err = unlessGone(err) // The code gone would tell the filer that its draft may have been sent.
		}
	}
	if t.platform != "" {
		s.Health = cmp.Or(read(rules.HealthID(t.platform)).Health, &rules.Health{Platform: t.platform})
	}
	if len(t.uploads) > 0 {
		s.Uploads = map[string]*rules.Upload{}
	}
	for _, id := range t.uploads {
		s.Uploads[id] = read(rules.UploadKey(id)).Upload.Usable()
	}
	if err != nil {
		return s, err
	}
	if o := s.Obligation; o != nil && o.SlotID != "" && s.Slot == nil && o.Ended() {
		// An erasure was interrupted after it had erased the slot, and a compaction has removed that.
		traces, err := d.slotTraces(ctx, o.SlotID)
		if err != nil {
			return s, err
		}
		s.Slot = rules.NewSlot(o.SlotID, o.Destination, o.Teams, traces)
	}
	missing := (s.Obligation == nil && t.obligation != "" && (s.Slot != nil || s.Filing != nil)) || (s.Claimed == nil && claimed != "")
	if missing || !s.Consistent() {
		return s, fmt.Errorf("record %s: %w", t.lock, ledger.ErrTorn)
	}
	if s.Obligation != nil {
		s.Held = tx.Held(s.Obligation.ID) && !s.Obligation.Ended()
		s.Text, err = d.text(ctx, s.Obligation.Draft.Text)
	}
	return s, err
}
