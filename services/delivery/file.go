package delivery

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/share"
	"github.com/countersign/countersign/services/internal/work"
)

func (d *delivery) file(ctx context.Context, by contracts.Principal, in contracts.FileInput) (contracts.Filing, error) {
	return d.fileAs(ctx, rules.File{By: by}, in)
}

// fileAs returns once people can see the filing's request, and no longer the one that it replaces.
func (d *delivery) fileAs(ctx context.Context, cmd rules.File, in contracts.FileInput) (contracts.Filing, error) {
	s, err := d.store(ctx, cmd, in)
	if err != nil {
		return contracts.Filing{}, err
	}
	d.requests.Await(ctx, []string{s.Filing.ApprovalID}, []string{s.Filing.Replaces})
	view, err := d.view(ctx, cmd.By, s)
	return contracts.Filing{Obligation: view, Refiled: s.Filing.Epoch > 1}, err
}

func (d *delivery) store(ctx context.Context, cmd rules.File, in contracts.FileInput) (_ rules.State, err error) {
	by, verb := cmd.By, "file"
	if cmd.Again != "" {
		verb = "file_again"
	}
	cmd.ApprovalID, cmd.Fingerprint = d.ledger.ID(by.Name, verb, in.Key), rules.Fingerprint(in.Key, in)
	t := target{signal: in.SignalObligationID, share: share.Of(by)}
	if in.Key != "" {
		// A repeat is answered whatever has become of the platform or the baseline.
		t.filing = rules.FilingID(cmd.ApprovalID)
		if rec, used, err := d.ledger.Peek(ctx, t.filing); err != nil {
			return rules.State{}, err
		} else if used {
			return d.onFiling(ctx, t.filing, rec.Filing.ObligationID, rules.Repeat{Fingerprint: cmd.Fingerprint})
		}
	}
	if cmd.FileInput, err = d.policy.CleanFiling(by, in); err != nil {
		return rules.State{}, err
	}
	cmd.Baseline = d.askCRM(ctx, cmd.FileInput)

	// What follows rests on the index, as does the bound on open drafts.
	if err := d.scheduler.CatchUp(ctx); err != nil {
		return rules.State{}, err
	}
	if err := d.addRecorded(ctx, &cmd.Baseline, cmd.FileInput); err != nil {
		return rules.State{}, err
	}
	cmd.Traffic, t.slot = d.index.Traffic(cmd.Destination), d.policy.SlotID(cmd.FileInput)
	t.lock = t.slot
	return d.execute(ctx, t, cmd)
}

// answered takes the resolution of a draft's request.
func (d *delivery) answered(ctx context.Context, a work.Answer) error {
	rec, found, err := d.ledger.Peek(ctx, rules.FilingID(a.ID))
	if err != nil {
		return err
	}
	if !found {
		d.env.Log.WithField("record", a.ID).Warn("ignoring the resolution of a request that no filing opened")
		return nil
	}
	_, err = d.onFiling(ctx, rec.ID(), rec.Filing.ObligationID, rules.Answered{Answer: a})
	return err
}

// tick records what is due for an obligation.
func (d *delivery) tick(ctx context.Context, id string) error {
	rec, _, err := d.ledger.Peek(ctx, id)
	if err != nil {
		return err
	}
	var cmd rules.Tick
	if o := rec.Obligation; o != nil && o.State == contracts.ObligationDrafted {
		_, err := d.directory.Current(ctx, o.Owner)
		if cmd.FilerRevoked = errors.Is(err, contracts.Unauthenticated); err != nil && !cmd.FilerRevoked {
			return err
		}
		cmd.Traffic = d.index.Traffic(o.Destination)
	}
	_, err = d.on(ctx, id, cmd)
	return err
}
