package inbox

import (
	"net/http"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/work"
)

// attentionView lists the problems that need a person.
type attentionView struct {
	Requests    contracts.Queue // the requests that too few people may approve
	Obligations []contracts.Obligation
	Lineages    []contracts.Lineage
	Callbacks   []contracts.Callback
	Unknown     []work.UnknownCalls
	HeldBudgets []contracts.Hold

	More   bool     // there are more than are shown
	Silent []string // the services that did not answer
}

// Count returns the number of problems for the menu.
func (a attentionView) Count() int {
	return a.Requests.Matching + len(a.Obligations) + len(a.Lineages) + len(a.Callbacks) + len(a.Unknown) + len(a.HeldBudgets)
}

// attention gathers the problems. It counts all the requests among them, but reads only maxRequests.
func (v *visit) attention(maxRequests int) (a attentionView) {
	var err error
	a.Requests, err = call(v, contracts.ApprovalQueue, contracts.QueueInput{Attention: true, Limit: maxRequests})
	a.More = a.Requests.Matching > maxRequests
	if err != nil {
		a.Silent = append(a.Silent, contracts.ApprovalQueue.Service)
	}
	a.Obligations = gather(v, &a, contracts.DeliveryList, contracts.ListObligationsInput{Attention: true})
	a.Lineages = gather(v, &a, contracts.ReplannerList, contracts.ListLineagesInput{Unreconciled: true})
	a.Callbacks = gather(v, &a, contracts.NotifierListCallbacks, contracts.ListCallbacksInput{Stuck: true})
	a.Unknown = gather(v, &a, work.ListUnknown, struct{}{})
	holds := gather(v, &a, contracts.ReplannerHeld, contracts.ListHeldInput{Limit: 500}) // it also lists lineages
	a.HeldBudgets = slices.DeleteFunc(holds, func(h contracts.Hold) bool { return h.State != contracts.BudgetMetered })
	return a
}

func gather[In, Item any](v *visit, a *attentionView, op contracts.Op[In, contracts.Page[Item]], in In) []Item {
	page, err := call(v, op, in)
	a.More = a.More || page.Next != ""
	if err != nil && !slices.Contains(a.Silent, op.Service) {
		a.Silent = append(a.Silent, op.Service)
	}
	return page.Items
}

func (v *visit) attentionPage() error {
	return v.render(http.StatusOK, "attention", "Needs attention", v.attention(50))
}

// obligationPage redirects to the request of the obligation's current draft, whose page shows the
// whole obligation.
func (v *visit) obligationPage() error {
	o, err := call(v, contracts.DeliveryGet, contracts.GetInput{ID: v.id()})
	if err == nil && o.ApprovalID == "" {
		return contracts.NotFound.Errorf("that is an inbound item, and has no draft")
	}
	return v.redirect("/requests/"+o.ApprovalID, err)
}

func (v *visit) actOnObligation() (err error) {
	id, evidence := v.id(), v.trimmed("evidence")
	switch v.r.PathValue("action") {
	case "reconcile":
		_, err = call(v, contracts.DeliveryReconcile, contracts.ReconcileInput{ID: id, Coordinate: v.trimmed("coordinate"), Evidence: evidence})
	case "abandon":
		_, err = call(v, contracts.DeliveryAbandon, contracts.EvidenceInput{ID: id, Evidence: evidence})
	case "revoke":
		_, err = call(v, contracts.DeliveryRevoke, contracts.EvidenceInput{ID: id, Evidence: evidence})
	case "dismiss":
		_, err = call(v, contracts.DeliveryDismiss, contracts.IDInput{ID: id})
	case "file-again":
		filing, err := call(v, contracts.DeliveryFileAgain, contracts.IDInput{ID: id})
		return v.redirect("/requests/"+filing.ApprovalID, err)
	default:
		err = errNoAction
	}
	return v.redirect(v.next(), err)
}

func (v *visit) actOnCallback() (err error) {
	switch v.r.PathValue("action") {
	case "retry":
		_, err = call(v, contracts.NotifierRetryCallback, contracts.IDInput{ID: v.id()})
	case "abandon":
		_, err = call(v, contracts.NotifierAbandonCallback, contracts.EvidenceInput{ID: v.id(), Evidence: v.trimmed("evidence")})
	default:
		err = errNoAction
	}
	return v.redirect(v.next(), err)
}
