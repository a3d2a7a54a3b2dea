package inbox

import (
	"net/http"

	"github.com/countersign/countersign/contracts"
)

// maxCancelCalls limits the batches that one click cancels in each service, so that the page answers promptly.
const maxCancelCalls = 40

// ownerView has the newest of the open work that one principal holds.
type ownerView struct {
	Name     string
	Runs     []contracts.Run
	Requests []contracts.Request
	Drafts   []contracts.Obligation
	More     bool // there are more than are shown
}

func (v *visit) ownerPage() (err error) {
	view := ownerView{Name: v.r.PathValue("name")}
	runs := fetch(v, &err, contracts.ApprovalListRuns, contracts.ListRunsInput{Owner: view.Name, Unfinished: true})
	requests := fetch(v, &err, contracts.ApprovalList, contracts.ListInput{Owner: view.Name, State: contracts.StatePending})
	drafts := fetch(v, &err, contracts.DeliveryList, contracts.ListObligationsInput{Owner: view.Name, State: contracts.ObligationDrafted})
	if err != nil {
		return err
	}
	for _, r := range requests.Items {
		if r.Origin != contracts.DraftOrigin && r.Origin != contracts.TopUpOrigin {
			view.Requests = append(view.Requests, r)
		}
	}
	view.Runs, view.Drafts = runs.Items, drafts.Items
	view.More = runs.Next != "" || requests.Next != "" || drafts.Next != ""
	return v.render(http.StatusOK, "owner", "Held by "+view.Name, view)
}

func (v *visit) cancelByOwner() (err error) {
	in := contracts.CancelByOwnerInput{Owner: v.r.PathValue("name"), Reason: v.trimmed("reason")}
	for _, op := range []contracts.Op[contracts.CancelByOwnerInput, contracts.Cancelled]{
		contracts.ApprovalCancelByOwner, contracts.DeliveryRevokeByOwner,
	} {
		for range maxCancelCalls {
			if fetch(v, &err, op, in).Remaining == 0 {
				break
			}
		}
	}
	return v.redirect("/owners/"+in.Owner, err)
}
