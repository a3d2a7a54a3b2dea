package delivery

import (
	"context"
	"errors"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
)

func (d *delivery) dismiss(ctx context.Context, by contracts.Principal, in contracts.IDInput) (contracts.Obligation, error) {
	return d.change(ctx, by, in.ID, rules.Dismiss{By: by, ID: in.ID})
}

// fileAgain files a new draft of an unsent message, and dismisses the old one. It files under the
// name of the original filer, who wrote the text, so that the operator who makes this call may also
// approve the draft.
func (d *delivery) fileAgain(ctx context.Context, by contracts.Principal, in contracts.IDInput) (out contracts.Filing, _ error) {
	s, err := d.onObligation(ctx, in.ID, rules.Get{By: by, ID: in.ID})
	if err != nil {
		return out, err
	}
	again, err := s.Again()
	if err != nil {
		return out, err
	}
	filer, err := d.directory.Current(ctx, s.Obligation.Owner)
	if errors.Is(err, contracts.Unauthenticated) {
		return out, contracts.WrongState.Errorf("the message's filer %s has been revoked; file a draft of your own", s.Obligation.Owner)
	} else if err != nil {
		return out, err
	}
	if out, err = d.fileAs(ctx, rules.File{By: filer, Again: by.Name}, again); err == nil {
		_, err = d.dismiss(ctx, by, in)
	}
	return out, err
}
