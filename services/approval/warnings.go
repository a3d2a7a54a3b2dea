package approval

import (
	"context"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
)

// warnings returns the reasons why r may never be approved. A warning is advice, so a failure to read
// the principals gives none instead of failing a call that has already been stored.
//
// A roster that is up to a second old is enough to find that there is no warning. A warning is checked
// against the current roster, so that it disappears as soon as an admin has acted on it.
func (a *approvals) warnings(ctx context.Context, by contracts.Principal, r *rules.Request) []contracts.RequestWarning {
	askedByProgram := r.Requester == by.Name && !rules.MayManageAnyRequest(by)
	if !r.MayWarn(askedByProgram) {
		return nil
	}
	roster, err := a.directory.RecentRoster(ctx)
	if err == nil && len(r.Warnings(roster)) == 0 {
		return nil
	}
	roster, err = a.directory.Roster(ctx)
	if err != nil {
		a.env.Log.WithError(err).Warn("cannot check who may approve a request")
		return nil
	}
	return r.Warnings(roster)
}
