//go:build browser

package inbox

import (
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func (o *office) setBudget(amount contracts.Decimal) {
	prices := contracts.Prices{Request: contracts.Price{Amount: "1"}}
	rig.Got(o.admin.PutCatalogue(o.Context(), contracts.PutCatalogueInput{
		Name: "models", Currency: "USD", Candidates: []contracts.Candidate{{ID: "small", Prices: prices}, {ID: "large", Prices: prices}},
	}))(o)
	rig.Got(o.admin.PutBudget(o.Context(), contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: amount, Catalogue: "models"}))(o)
}

// plan starts a lineage that needs 10, and at worst 16.
func (o *office) plan(task, justification string, sideEffects ...string) *contracts.Lineage {
	p := client.InOrder("p", client.Try{Candidate: "small", Usage: contracts.Usage{Request: "8"}, Success: "0.75"}, client.Try{Candidate: "large", Usage: contracts.Usage{Request: "8"}})
	p.Nodes[0].SideEffects = sideEffects
	in := contracts.StartInput{Budget: "team", TaskFingerprint: task, Proposals: []contracts.Proposal{p}, Justification: justification}
	return rig.Got(o.host.StartLineage(o.Context(), in))(o)
}

func TestAChallengeShowsItsBarAndTreeAndWhatFollowed(t *testing.T) {
	o := newOffice(t)
	o.setBudget("12")
	l := o.plan("report", "It is due today", "publish")
	o.show(l.Authority.ApprovalID)
	o.same(o.eval("[...document.querySelectorAll('.budget svg *')].map(e => e.getAttribute('width') ?? e.getAttribute('x1'))"), "100%,100.00%,62.50%,0.00%,75.00%")
	o.sees(".tree ul ul", "On any failure", "large", "25% likely", "8 USD")
	o.sees("blockquote", "It is due today")
	o.press("Allow 4 USD more")
	o.sees(".outcome", "the plan still waits")
	o.press("Next in the queue")
	o.sees(".items", "publish")
	o.press("Approve")
	o.sees(".outcome", "Granted")

	permit := rig.Got(o.host.Permit(t.Context(), l.ID))(t)
	rig.Got(o.host.Dispatch(t.Context(), contracts.DispatchInput{ID: l.ID, Permit: permit.ID, Key: "k"}))(t)
	o.click(".outcome a", "See the task")
	o.sees("main", "running", "8 of 12 USD reserved")
	o.press("Cancel the task")
	o.fill("[name=evidence]", "its host died")
	o.press("Cancel it")
	o.sees(".outcome", "Blocked")
	o.click("nav a", "Needs attention")
	o.press("Record how it ended")
	o.eval("document.querySelector('select').value = 'success'")
	o.fill("[name=evidence]", "the provider's log")
	o.press("Record it")
	o.sees("main", "Nothing is stuck")
	o.same(rig.Got(o.host.GetLineage(t.Context(), l.ID))(t).Reconciliation.Outcome, "success")

	o.show(o.plan("other", "").Authority.ApprovalID)
	o.setBudget("11")
	o.press("Allow 4 USD more")
	o.sees(".outcome", "Stale: this approval authorized nothing")
}
