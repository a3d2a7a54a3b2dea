package inbox

import (
	"net/http"

	"github.com/countersign/countersign/contracts"
)

type historyView struct {
	contracts.Page[contracts.Request]
	State  contracts.State
	States []contracts.State
}

func (v *visit) historyPage() error {
	query := v.r.URL.Query()
	view := historyView{State: contracts.State(query.Get("state")), States: []contracts.State{
		contracts.StateApproved, contracts.StateRejected, contracts.StateChangesRequested, contracts.StateExpired, contracts.StateCancelled,
		contracts.StateDenied,
	}}
	var err error
	view.Page, err = call(v, contracts.ApprovalList, contracts.ListInput{State: view.State, Cursor: query.Get("after")})
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "history", "History", view)
}
