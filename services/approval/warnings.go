package approval

import (
	"context"
	"sync"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/approval/internal/rules"
	"github.com/countersign/countersign/services/internal/directory"
)

// rosterReader returns the current roster.
type rosterReader func() (*directory.Roster, error)

// currentRoster returns a reader for use within one call. It reads from the leader at most once,
// however many requests the call looks at.
func (a *approvals) currentRoster(ctx context.Context) rosterReader {
	return sync.OnceValues(func() (*directory.Roster, error) { return a.directory.Roster(ctx) })
}

// warnings returns the reasons why r may never be approved. A warning is advice, so a failure to read
// the principals gives none instead of failing a call that has already been stored.
//
// A roster that is up to a second old is enough to find that there is no warning. A warning is checked
// against the current roster, so that it disappears as soon as an admin has acted on it.
func (a *approvals) warnings(ctx context.Context, by contracts.Principal, r *rules.Request, current rosterReader) []contracts.RequestWarning {
	askedByProgram := r.Requester == by.Name && !rules.MayManageAnyRequest(by)
	if !r.MayWarn(askedByProgram) {
		return nil
	}
	roster, err := a.directory.RecentRoster(ctx)
	if err == nil && len(r.Warnings(roster)) == 0 {
		return nil
	}
	roster, err = current()
	if err != nil {
		a.env.Log.WithError(err).Warn("cannot check who may approve a request")
		return nil
	}
	return r.Warnings(roster)
}
