package inbox

import (
	"errors"
	"net/http"
	"strings"

	"github.com/countersign/countersign/contracts"
)

// cancelView is a request, with everything else that its cancellation would end.
type cancelView struct {
	requestView
	Cancelled []contracts.Request // the run's other unresolved requests, or the plan's
	Voided    []contracts.Request // the run's approvals that have not been collected
	Reason    string
	Grown     bool // the form was refused, because the cancellation would end more than its page showed
}

// Ending returns the ids of the requests that the page says will end, separated by spaces.
func (c cancelView) Ending() string {
	ids := []string{c.ID}
	for _, list := range [][]contracts.Request{c.Cancelled, c.Voided} {
		for _, r := range list {
			ids = append(ids, r.ID)
		}
	}
	return strings.Join(ids, " ")
}

func (v *visit) cancellation() (c cancelView, err error) {
	c.requestView, err = v.fullRequest(v.id())
	if err != nil || c.State.Resolved() {
		return c, err
	}
	for _, id := range v.endsWith(c.requestView, &err) {
		switch other := fetch(v, &err, contracts.ApprovalGet, contracts.GetInput{ID: id}); {
		case id == c.ID:
		case !other.State.Resolved():
			c.Cancelled = append(c.Cancelled, other)
		case other.State == contracts.StateApproved && other.Origin == "":
			c.Voided = append(c.Voided, other)
		}
	}
	return c, err
}

// endsWith returns the ids of the open requests of r's run, or of the requests of r's plan.
func (v *visit) endsWith(r requestView, err *error) (ids []string) {
	switch {
	case r.Gate != nil:
		authority := fetch(v, err, contracts.ReplannerGet, contracts.GetInput{ID: r.Gate.LineageID}).Authority
		if authority.ApprovalID != "" {
			ids = append(ids, authority.ApprovalID)
		}
		for _, gate := range authority.Gates {
			ids = append(ids, gate.ApprovalID)
		}
	case r.RunID != r.ID:
		for _, branch := range fetch(v, err, contracts.ApprovalGetRun, contracts.IDInput{ID: r.RunID}).Branches {
			ids = append(ids, branch.RequestID)
		}
	}
	return ids
}

// cancelPage asks for a reason, and says what else would end. A resolved request has nothing to cancel, so
// the browser is sent to its page.
func (v *visit) cancelPage() error {
	c, err := v.cancellation()
	if err != nil || c.State.Resolved() {
		return v.redirect(c.Path(), err)
	}
	return v.render(http.StatusOK, "cancel", "Cancel", c)
}

// cancel cancels a request, unless that would end a request that the form's page did not show. It then shows
// the page again.
func (v *visit) cancel() error {
	in := contracts.CancelInput{ID: v.id(), Reason: v.trimmed("comment"), OnlyEnding: new(strings.Fields(v.field("ending")))}
	if in.Reason == "" {
		return contracts.Invalid.Errorf("give a reason, so that the asker knows what to do next")
	}
	_, err := call(v, contracts.ApprovalCancel, in)
	if !errors.Is(err, contracts.Stale) {
		return v.redirect(v.next(), err)
	}
	c, unread := v.cancellation()
	if unread != nil || c.State.Resolved() {
		return err
	}
	c.Reason, c.Grown = in.Reason, len(*in.OnlyEnding) > 0
	return v.render(http.StatusConflict, "cancel", "Cancel", c)
}
