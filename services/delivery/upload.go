package delivery

import (
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
)

func (d *delivery) uploadPart(ctx context.Context, by contracts.Principal, in contracts.UploadPartInput) (out contracts.Upload, err error) {
	var earlier *rules.Upload
	if in.After != "" {
		if earlier, err = d.upload(ctx, in.After); err != nil {
			return out, err
		}
	}
	created, err := rules.AddPart(by, earlier, in)
	if err != nil {
		return out, err
	}
	key := rules.UploadKey(created.ID())
	err = d.ledger.Update(ctx, key, func(tx *ledger.Tx[rules.Record]) error {
		rec, _, err := tx.Get(ctx, key)
		if err == nil && rec.Upload.Usable() == nil {
			tx.Put(key, rules.Record{Upload: created.Upload})
			tx.Attach(created.Bodies...)
		}
		return err
	})
	return created.View(), err
}

func (d *delivery) downloadPart(ctx context.Context, by contracts.Principal, in contracts.DownloadPartInput) (out contracts.AttachmentPart, _ error) {
	var filing string
	if in.ApprovalID != "" { // The filing of another obligation is treated as one that does not exist.
		rec, found, err := d.ledger.Peek(ctx, rules.FilingID(in.ApprovalID))
		if unlessGone(err) != nil {
			return out, err
		} else if found && rec.Filing.ObligationID == in.ID {
			filing = rec.ID()
		}
	}
	s, err := d.onFiling(ctx, filing, in.ID, rules.Get{By: by, ID: in.ID})
	if err != nil {
		return out, err
	}
	if out.Attachment, err = s.Attachment(in); err != nil {
		return out, err
	}
	upload, err := d.uploadOf(ctx, s.Obligation.Owner, out.Attachment)
	if err != nil {
		return out, err
	}
	out.Parts = len(upload.Parts)
	if in.Part >= out.Parts {
		return out, contracts.Invalid.Errorf("part: the last part of this file is %d", out.Parts-1).WithField("part")
	}
	out.Data, err = d.ledger.Load(ctx, record.Body{SHA256: upload.Parts[in.Part]})
	return out, err
}
