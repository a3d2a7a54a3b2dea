package rules

import (
	"slices"

	"github.com/countersign/countersign/contracts"
)

// Cancel withdraws an unresolved request, and ends its run.
type Cancel struct {
	By contracts.Principal
	contracts.CancelInput
}

func (c Cancel) apply(st *step) error {
	r, err := st.unerasedRequest(c.By, c.ID)
	switch {
	case err != nil:
		return err
	case r.Cancellation != nil && r.Cancellation.By == c.By.Name:
		return nil
	case r.State.Resolved():
		return alreadyResolved(r)
	}
	if problem := st.checkMayCancel(c.By, c.OnlyEnding); problem != nil {
		return problem
	}
	st.cancel(r, c.By.Name, c.Reason)
	st.endRun(contracts.RunCancelled, r, c.By.Name, c.Reason)
	return nil
}

// CancelOpen cancels a run as part of its owner's open work. It does nothing if the run has ended, or if it
// belongs to a standalone request that has been resolved, or if By may not see all of it.
type CancelOpen struct {
	By     contracts.Principal
	Reason string
}

func (c CancelOpen) apply(st *step) error { //nolint:unparam // other commands refuse
	if st.run == nil || st.run.Ended != "" || (st.run.Standalone && st.runState() != contracts.RunAwaitingHuman) {
		return nil
	}
	if MaySee(c.By, st.run.Owner, st.run.Teams) && st.seesOpenRequests(c.By) {
		st.endRun(contracts.RunCancelled, nil, c.By.Name, c.Reason)
	}
	return nil
}

// checkMayCancel refuses a program that would cancel a request for a top-up. Other principals may be
// waiting for that request, and a cancellation counts as a refusal. It also refuses a person whose
// cancellation would end another team's request along with the run, and a cancellation that would end a
// request that is not in expected, unless expected is nil.
func (st *step) checkMayCancel(by contracts.Principal, expected *[]string) *contracts.Problem {
	if problem := st.checkRunNotErased(); problem != nil {
		return problem
	}
	if st.run.Origin == contracts.TopUpOrigin && !MayManageAnyRequest(by) {
		return st.refuseRun(contracts.Forbidden, "request %s asks for a top-up, so an operator or an admin must decide or cancel it", st.run.ID)
	}
	if !st.seesOpenRequests(by) {
		const detail = "run %s also has work that %s may not cancel; reject the request instead, or ask the run's owner or an admin"
		return contracts.Forbidden.Errorf(detail, st.run.ID, by.Name)
	}
	for _, r := range st.open {
		ends := !r.State.Resolved() || r.AwaitsResume()
		if ends && expected != nil && !slices.Contains(*expected, r.ID) {
			const detail = "this would also end request %s; read the run again, and cancel it if that is what you want"
			return st.refuseRun(contracts.Stale, detail, r.ID).WithField("only_ending")
		}
	}
	return nil
}

func (st *step) cancel(r *Request, by, reason string) {
	r.Cancellation = &contracts.Cancellation{By: by, Reason: reason}
	st.resolve(r, contracts.StateCancelled, by, nil)
}
