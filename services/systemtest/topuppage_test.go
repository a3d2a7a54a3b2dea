package systemtest

import (
	"net/http"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestTheInboxSaysThatATopUpWasGrantedOnlyIfItWas(t *testing.T) {
	w := newMetering(t, contracts.PutBudgetInput{Amount: "2", WaitMS: noWait})
	w.status(w.call("a", 3), http.StatusPaymentRequired)
	granted := w.question()
	w.decide(granted, contracts.Approve)

	w.status(w.call("b", 3), http.StatusPaymentRequired)
	late, resume := w.question(), w.pause("replanner-answer")
	got(w.reviewer.Decide(w.ctx, approval(late)))(w)
	w.signedIn("reviewer").visit("GET /requests/"+late.ID).expect(200, "being checked against the budget")
	w.setBudget(contracts.PutBudgetInput{Amount: "1"})
	resume()

	w.restart(0)
	v := w.signedIn("reviewer")
	v.visit("GET /requests/"+late.ID).expect(200, "Stale: this approval granted nothing")
	v.visit("GET /requests/"+granted.ID).expect(200, "Granted", "was raised by 2 USD")
	w.same([]any{v.labels("?state=approved"), v.labels("?state=unreleased")}, "[[approved] [stale]]")
}
