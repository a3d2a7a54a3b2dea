package rules

import "github.com/countersign/countersign/contracts"

// Cancel withdraws an unresolved request, and ends its run.
type Cancel struct {
	By contracts.Principal
	contracts.CancelInput
}

func (c Cancel) apply(st *step) error {
	r, err := st.request(c.By, c.ID)
	switch {
	case err != nil:
		return err
	case r.Cancellation != nil && r.Cancellation.By == c.By.Name:
		return nil
	case r.State.Resolved():
		return alreadyResolved(r)
	}
	st.cancel(r, c.By.Name, c.Reason)
	st.endRun(contracts.RunCancelled, r, c.By.Name, c.Reason)
	return nil
}

func (st *step) cancel(r *Request, by, reason string) {
	r.Cancellation = &contracts.Cancellation{By: by, Reason: reason}
	st.resolve(r, contracts.StateCancelled, by, nil)
}
