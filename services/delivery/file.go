package delivery

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/share"
)

func (d *delivery) file(ctx context.Context, by contracts.Principal, in contracts.FileInput) (contracts.Filing, error) {
	s, err := d.open(ctx, rules.File{By: by}, in)
	if err != nil {
		return contracts.Filing{}, err
	}
	return d.filing(ctx, by, s)
}

// open files a draft. It returns when people can see the draft's request, and no longer see the
// request that it replaces.
func (d *delivery) open(ctx context.Context, cmd rules.File, in contracts.FileInput) (rules.State, error) {
	s, err := d.store(ctx, cmd, in)
	if err != nil {
		return s, err
	}
	return s, d.requests.Open(ctx, d.policy.Asked(s), []string{s.Filing.Replaces})
}

// filing returns the answer to the state's filing.
func (d *delivery) filing(ctx context.Context, by contracts.Principal, s rules.State) (contracts.Filing, error) {
	view, err := d.view(ctx, by, s)
	return contracts.Filing{Obligation: view, Refiled: s.Filing.Epoch > 1}, err
}

func (d *delivery) store(ctx context.Context, cmd rules.File, in contracts.FileInput) (_ rules.State, err error) {
	by, verb := cmd.By, "file"
	if cmd.Copy != nil {
		verb = copyVerb
	}
	cmd.ApprovalID, cmd.Fingerprint = d.ledger.ID(by.Name, verb, in.Key), rules.Fingerprint(in.Key, in)
	t := target{signal: in.SignalObligationID, share: share.Of(by)}
	if in.Key != "" {
		// Answer a repeat before any other check, so that it succeeds even if the platform or the
		// baseline has changed.
		t.filing = rules.FilingID(cmd.ApprovalID)
		if rec, used, err := d.ledger.Peek(ctx, t.filing); err != nil {
			return rules.State{}, err
		} else if used {
			return d.repeat(ctx, rec.Filing, cmd.Fingerprint)
		}
	}
	if cmd.FileInput, err = d.policy.CleanFiling(by, in); err != nil {
		return rules.State{}, err
	}
	cmd.Baseline = d.askCRM(ctx, cmd.FileInput)

	// The next steps depend on the index, and so does the limit on open drafts.
	if err := d.scheduler.CatchUp(ctx); err != nil {
		return rules.State{}, err
	}
	if err := d.addRecorded(ctx, &cmd.Baseline, cmd.FileInput); err != nil {
		return rules.State{}, err
	}
	teams := d.policy.Teams(cmd)
	cmd.Traffic, t.slot = d.index.Traffic(cmd.Destination, teams, rules.Likenesses(cmd.FileInput)), d.policy.SlotID(cmd.FileInput, teams...)
	t.lock, t.uploads = t.slot, rules.UploadsOf(by, cmd.FileInput)
	t.standIn = d.index.StandIn(t.slot)
	if cmd.SlotTraces, err = d.slotTraces(ctx, t.slot); err != nil {
		return rules.State{}, err
	}
	if !cmd.AutoSendAfter.IsZero() {
		if cmd.Traffic.OnceOpposed, err = d.onceOpposed(ctx, teams, rules.Likenesses(cmd.FileInput)); err != nil {
			return rules.State{}, err
		}
	}
	s, err := d.execute(ctx, t, cmd)
	for i := 0; i < len(t.uploads) && err == nil; i++ {
		err = d.keepUpload(ctx, rules.UploadKey(t.uploads[i]))
	}
	return s, err
}

// repeat answers a call whose key has been used for a filing.
func (d *delivery) repeat(ctx context.Context, f *rules.Filing, fingerprint string) (rules.State, error) {
	if _, found, err := d.ledger.Current(ctx, f.ObligationID); err != nil {
		return rules.State{}, err
	} else if !found {
		const detail = "this key was used for a draft that was lost when the store was damaged; " +
			"find out whether it was sent before you file it with a new key"
		return rules.State{}, contracts.KeyConflict.Errorf(detail).WithField("key")
	}
	return d.onFiling(ctx, rules.FilingID(f.ApprovalID), f.ObligationID, rules.Repeat{Fingerprint: fingerprint})
}

// tick applies an obligation's timer.
func (d *delivery) tick(ctx context.Context, id string) error {
	rec, _, err := d.ledger.Peek(ctx, id)
	if err != nil {
		return err
	}
	var cmd rules.Tick
	if o := rec.Obligation; o != nil && o.State == contracts.ObligationDrafted {
		_, err := d.directory.Current(ctx, o.Owner)
		cmd.FilerRevoked = errors.Is(err, contracts.Unauthenticated)
		if err != nil && !cmd.FilerRevoked {
			return err
		}
		if cmd.Traffic, err = d.timedTraffic(ctx, o); err != nil {
			return err
		}
	}
	_, err = d.onObligation(ctx, id, cmd)
	return err
}
