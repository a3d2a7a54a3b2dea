package rules

import "github.com/countersign/countersign/contracts"

// MayManageAnyRequest reports whether p may read and cancel what others own.
func MayManageAnyRequest(p contracts.Principal) bool {
	return p.Kind == contracts.Operator || p.Kind == contracts.Admin
}

// request returns the named request if p may see it. Somebody else's looks like
// one that does not exist.
func (st *step) request(p contracts.Principal, id string) (*Request, error) {
	r := st.requests[id]
	if r == nil || (r.Owner() != p.Name && !MayManageAnyRequest(p)) {
		return nil, contracts.NotFound.Errorf("there is no request %s that %s may see; check the id", id, p.Name)
	}
	return r, nil
}

func (st *step) seeRun(p contracts.Principal, id string) *contracts.Problem {
	if st.run == nil || st.run.ID != id || (st.run.Owner != p.Name && !MayManageAnyRequest(p)) {
		return contracts.NotFound.Errorf("there is no run %s that %s may see; check the id", id, p.Name)
	}
	return nil
}

// driveRun checks that p may add to the named run, or finish it.
func (st *step) driveRun(p contracts.Principal, id string) *contracts.Problem {
	switch problem := st.seeRun(p, id); {
	case problem != nil:
		return problem
	case st.run.Owner != p.Name:
		return st.refuseRun(contracts.Forbidden, "run %s is %s's; an operator may cancel it, and nothing else", id, st.run.Owner)
	case st.run.Lone:
		return st.refuseRun(contracts.WrongState, "run %s is one request's own; use start_run for a run with checkpoints and several requests", id)
	}
	return nil
}

// Get reads a request. Like any command, it expires what is due.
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
	if problem := st.seeRun(c.By, c.ID); problem != nil {
		return problem
	}
	return nil
}
