package rules

import (
	"slices"

	"github.com/countersign/countersign/contracts"
)

// MayManageAnyRequest reports whether p may read, decide and cancel the requests of other
// principals. Only people may. A host may not, although it may read every obligation.
func MayManageAnyRequest(p contracts.Principal) bool {
	return p.Kind == contracts.Operator || p.Kind == contracts.Admin
}

// MaySee reports whether p may read a request or a run that has the given owner and teams.
func MaySee(p contracts.Principal, owner string, teams []string) bool {
	return owner == p.Name || (MayManageAnyRequest(p) && p.Sees(owner, teams))
}

// request returns the named request if p may see it. A request that p may not see gets the same
// error as one that does not exist.
func (st *step) request(p contracts.Principal, id string) (*Request, error) {
	r := st.requests[id]
	if r == nil || !MaySee(p, r.Owner(), r.Teams) {
		return nil, contracts.NotFound.Errorf("there is no request %s that %s may see; check the id", id, p.Name)
	}
	return r, nil
}

func (st *step) checkRunVisible(p contracts.Principal, id string) *contracts.Problem {
	if st.run == nil || st.run.ID != id || !MaySee(p, st.run.Owner, st.run.Teams) {
		return contracts.NotFound.Errorf("there is no run %s that %s may see; check the id", id, p.Name)
	}
	return nil
}

// seesOpenRequests reports whether p may see each of the run's open requests, all of which end with the run.
func (st *step) seesOpenRequests(p contracts.Principal) bool {
	return !slices.ContainsFunc(st.open, func(r *Request) bool { return !MaySee(p, r.Owner(), r.Teams) })
}

// checkRunOwner returns a problem unless p may add to the named run, checkpoint it or finish it.
func (st *step) checkRunOwner(p contracts.Principal, id string) *contracts.Problem {
	switch problem := st.checkRunVisible(p, id); {
	case problem != nil:
		return problem
	case st.run.Owner != p.Name:
		return st.refuseRun(contracts.Forbidden, "run %s belongs to %s; an operator may only cancel it", id, st.run.Owner)
	case !st.run.ErasedAt.IsZero():
		return st.checkRunNotErased()
	case st.run.Standalone:
		const detail = "run %s belongs to a standalone request; use start_run for a run with checkpoints and several requests"
		return st.refuseRun(contracts.WrongState, detail, id)
	}
	return nil
}

// Get reads a request. Like every command, it first expires overdue requests.
type Get struct {
	By contracts.Principal
	ID string
}

func (c Get) apply(st *step) error {
	_, err := st.request(c.By, c.ID)
	return err
}

// GetRun reads a run.
type GetRun Get

func (c GetRun) apply(st *step) error {
	if problem := st.checkRunVisible(c.By, c.ID); problem != nil {
		return problem
	}
	return nil
}
