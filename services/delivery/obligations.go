package delivery

import (
	"cmp"
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/rows"
	"github.com/countersign/countersign/services/internal/work"
)

func (d *delivery) signal(ctx context.Context, by contracts.Principal, in contracts.SignalInput) (contracts.Obligation, error) {
	id := d.ledger.ID(by.Name, "signal", in.Key)
	return d.change(ctx, by, id, rules.Signal{By: by, ID: id, SignalInput: in})
}

func (d *delivery) revoke(ctx context.Context, by contracts.Principal, in contracts.EvidenceInput) (contracts.Obligation, error) {
	return d.change(ctx, by, in.ID, rules.Revoke{By: by, EvidenceInput: in})
}

func (d *delivery) get(ctx context.Context, by contracts.Principal, in contracts.GetInput) (view contracts.Obligation, err error) {
	err = d.commands.Await(ctx, in.ID, in.WaitMS, func() (_ bool, err error) {
		view, err = d.change(ctx, by, in.ID, rules.Get{By: by, ID: in.ID})
		return view.Settled(), err
	})
	return view, err
}

func (d *delivery) history(ctx context.Context, by contracts.Principal, in contracts.IDInput) (history contracts.History, err error) {
	if _, err = d.onObligation(ctx, in.ID, rules.Get{By: by, ID: in.ID}); err == nil {
		history.Items, err = d.ledger.Events(ctx, in.ID)
	}
	return history, err
}

func (d *delivery) list(ctx context.Context, by contracts.Principal, in contracts.ListObligationsInput) (page contracts.Page[contracts.Obligation], err error) {
	if in.Claimable {
		if err := d.policy.CheckClaimable(by, in.Platform); err != nil {
			return page, err
		}
	}
	if err := d.scheduler.CatchUp(ctx); err != nil {
		return page, err
	}
	if in.OwnKey != "" {
		return d.listOwnKey(ctx, by, in)
	}
	find := func(w rows.Window) []rows.Match { return d.index.Obligations(by, in, w) }
	if in.Claimable {
		find = func(w rows.Window) (heads []rows.Match) {
			for _, id := range d.index.Claimable(by, in.Platform, w.Limit) {
				heads = append(heads, rows.Match{ID: id})
			}
			return heads
		}
	}
	page, err = rows.Page(in.Limit, in.Cursor, find, func(id string) (contracts.Obligation, bool, error) {
		rec, found, err := d.ledger.Peek(ctx, id)
		if !found {
			return contracts.Obligation{}, false, err
		}
		o := rec.Obligation
		matches := cmp.Or(in.State, o.State) == o.State && cmp.Or(in.Claim, o.Claim.State) == o.Claim.State && cmp.Or(in.Owner, o.Owner) == o.Owner
		return d.describe(by, o), matches && (o.NeedsAttention() || !in.Attention), nil
	})
	if in.Claimable {
		page.Next = "" // further messages appear as these are claimed
	}
	return page, err
}

// listOwnKey tells a caller what one of its keys names. Unlike a repeat of the call, it files nothing if the key is unused.
func (d *delivery) listOwnKey(
	ctx context.Context, by contracts.Principal, in contracts.ListObligationsInput,
) (page contracts.Page[contracts.Obligation], _ error) {
	if in != (contracts.ListObligationsInput{OwnKey: in.OwnKey, Limit: in.Limit}) {
		return page, contracts.Invalid.Errorf("own_key: leave out the cursor and every other filter").WithField("own_key")
	}
	page.Items = []contracts.Obligation{}
	rec, found, err := d.ledger.Peek(ctx, rules.FilingID(d.ledger.ID(by.Name, "file", in.OwnKey)))
	if found {
		rec, found, err = d.ledger.Peek(ctx, rec.Filing.ObligationID)
	}
	if found && by.Sees(rec.Obligation.Owner, rec.Obligation.Teams) {
		page.Items = append(page.Items, d.describe(by, rec.Obligation))
	}
	return page, err
}

func (d *delivery) attention(ctx context.Context, name string, in work.AttentionInput) (work.Counted[string], error) {
	by, err := d.directory.Recent(ctx, name)
	if err := cmp.Or(err, d.scheduler.CatchUp(ctx)); err != nil {
		return work.Counted[string]{}, err
	}
	return d.index.Attention(by, in), nil
}

func (d *delivery) latency(ctx context.Context, by contracts.Principal, in contracts.LatencyInput) (contracts.LatencyReport, error) {
	if err := d.ledger.Sync(ctx); err != nil {
		return contracts.LatencyReport{}, err
	}
	return d.index.Latency(by, in)
}

// change runs cmd on an obligation, and returns the obligation as by sees it.
func (d *delivery) change(ctx context.Context, by contracts.Principal, id string, cmd rules.Command) (contracts.Obligation, error) {
	s, err := d.onObligation(ctx, id, cmd)
	if err != nil {
		return contracts.Obligation{}, err
	}
	return d.view(ctx, by, s)
}

// describe returns an obligation as by sees it, with what the index knows about it, and without its texts.
func (d *delivery) describe(by contracts.Principal, o *rules.Obligation) contracts.Obligation {
	view := o.View(by)
	status := d.status(o.Destination.Platform, func(teams record.TeamSet) bool { return teams.QuotableIn(record.SetOf(o.Teams)) })
	view.Delay, view.RepeatedBy = d.policy.Delay(o, status, d.index.DeferralBefore(o)), d.index.RepeatedBy(o)
	if o.State == contracts.ObligationDrafted {
		view.LateWarnings = o.LateWarnings(d.index.TrafficAround(o), d.env.Clock.Now())
	}
	return view
}

// view returns the state's obligation with its texts.
func (d *delivery) view(ctx context.Context, by contracts.Principal, s rules.State) (view contracts.Obligation, err error) {
	view = d.describe(by, s.Obligation)
	view.Text, view.Held = s.Text, s.Held
	if s.Held {
		view.Reference = s.Obligation.Reference()
	}
	if filed := s.Obligation.Draft.Filed; filed != nil {
		view.FiledSubject = filed.Subject
		view.FiledText, err = d.text(ctx, filed.Text)
	}
	for i := 0; i < len(view.Refused) && err == nil; i++ {
		view.Refused[i].Text, err = d.text(ctx, s.Obligation.Refused[i].Body)
	}
	return view, err
}

func (d *delivery) text(ctx context.Context, body record.Body) (string, error) {
	stored, err := d.ledger.Load(ctx, body)
	return rules.TextOf(stored), err
}

func (d *delivery) stopTimer(ctx context.Context, by contracts.Principal, in contracts.IDInput) (contracts.Obligation, error) {
	return d.change(ctx, by, in.ID, rules.StopTimer{By: by, ID: in.ID})
}
