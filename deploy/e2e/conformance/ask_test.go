package conformance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

var deploy = job{Do: "ask", Title: "Deploy v2?", Content: `{"version":2}`, Key: "deploy"}

const deployed = `acted {"version":2}`

func TestContentArrivesUnchangedInBothDirections(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		const asked = `{"id":1234567890123456789,"price":1.10,"list":[-9007199254740993,0.1,2.0,null,true],"text":"é \"😀\""}`
		p := w.start("agent", job{Do: "ask", Title: "Pay?", Content: asked, Review: true})
		w.same(string(w.pending().Content), asked)
		const edited = `{"id":9999999999999999999,"price":100.000000000000000000010,"count":3}`
		w.decide(contracts.DecideInput{Verdict: contracts.Approve, EditedContent: json.RawMessage(edited)})
		w.prints(p, "acted "+edited)
	})
}

func TestEveryOutcomeButAnApprovalIsAnErrorOfItsOwn(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		review := job{Do: "ask", Title: "Deploy?", Content: "1", Review: true}
		for verdict, kind := range map[contracts.Verdict]string{contracts.Reject: "rejected", contracts.RequestChanges: "changes_requested"} {
			p := w.start("agent", review)
			w.decide(contracts.DecideInput{Verdict: verdict, Comment: "Not on a Friday"})
			w.prints(p, "failed "+kind+" Not on a Friday")
		}

		p := w.start("agent", review)
		rig.Got(w.admin.Cancel(w.Context(), contracts.CancelInput{ID: w.pending().ID}))(w)
		w.prints(p, "failed cancelled")

		review.TimeoutMS = 1
		w.prints(w.start("agent", review), "failed expired")
	})
}

func TestAWaitFollowsAnEscalationAndOutlastsARestart(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		rig.Got(w.admin.UpdatePrincipal(w.Context(), contracts.UpdatePrincipalInput{Name: "admin", Roles: []string{"lead"}}))(w)
		j := deploy
		j.TimeoutMS, j.EscalateTo = 1, "lead"
		p := w.start("agent", j)
		rig.Eventually(w, "the request escalates", func() bool { return len(w.requests("")) == 2 })
		w.relay.awaitWait(w, 0)
		w.restart()
		w.approve()
		w.prints(p, deployed)
	})
}

func TestALostAnswerOpensNoSecondRequestAndLosesNoApproval(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		lost, j := w.relay.loseAnswers(), deploy
		j.Key = ""
		p := w.start("agent", j)
		w.approve()
		w.prints(p, deployed)
		w.same([]any{len(w.requests("")), lost.Load()}, "[1 2]")
	})
}

func TestAProcessThatRunsAgainFindsItsRequestAndDoesNotActTwice(t *testing.T) {
	forEach(t, drivers, func(w *world) { w.crashAndRunAgain(deploy, deployed) })
}

// crashAndRunAgain kills a driver while it waits, and runs its job twice more.
func (w *world) crashAndRunAgain(j job, acted string) {
	w.Helper()
	crashed := w.start("agent", j)
	w.relay.awaitWait(w, 0)
	crashed.Kill()
	waits := w.relay.waits.Load()
	again := w.start("agent", j)
	w.relay.awaitWait(w, waits)
	w.approve()
	w.same(w.lines(again)[0], acted)
	w.prints(w.start("agent", j), "failed already_resumed")
	w.same(len(w.requests("")), 1)
}

func TestOneOfTwoProcessesWithTheSameKeyActs(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		first, second := w.start("agent", deploy), w.start("agent", deploy)
		w.relay.awaitWait(w, 1)
		w.approve()
		both := w.lines(first)[0] + "\n" + w.lines(second)[0]
		w.same([]int{strings.Count(both, deployed), strings.Count(both, "failed already_resumed")}, "[1 1]")
	})
}

func TestAnInterruptionWithdrawsTheRequest(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		p := w.start("agent", deploy)
		w.relay.awaitWait(w, 0)
		p.Signal(os.Interrupt)
		w.prints(p, "interrupted")
		w.same(len(w.requests(contracts.StateCancelled)), 1)

		// The request is open, but the driver has not learned its id.
		var once sync.Once
		w.relay.inject(func(call *http.Request, _ *httptest.ResponseRecorder) {
			hold := false
			if call.Method == http.MethodPost {
				once.Do(func() { hold = true })
			}
			if hold {
				<-call.Context().Done()
			}
		})
		p = w.start("agent", job{Do: "ask", Title: "Deploy v3?", Content: "3"})
		w.pending()
		p.Signal(os.Interrupt)
		w.prints(p, "interrupted")
		w.same([]int{len(w.requests(contracts.StateCancelled)), len(w.requests(""))}, "[2 2]")
	})
}

func TestAGatedFunctionRunsWithWhatWasApproved(t *testing.T) {
	forEach(t, drivers, func(w *world) {
		w.openShop()
		allowed := w.lines(w.start("agent", job{Do: "gate", Action: "refund", Content: refund("1.10")}))
		w.same(allowed[0], "acted "+refund("1.10"))

		denied := w.lines(w.start("agent", job{Do: "gate", Action: "refund", Content: refund("-5")}))[0]
		w.same([]bool{strings.HasPrefix(denied, "failed denied "), strings.Contains(denied, "A refund must be positive")}, "[true true]")

		p := w.start("agent", job{Do: "gate", Action: "refund", Content: refund("400")})
		w.same(w.pending().Title, "Refund 400 EUR for order 1234567890123456789")
		w.decide(contracts.DecideInput{Verdict: contracts.Approve, EditedContent: json.RawMessage(refund("80.50"))})
		w.same(w.lines(p)[0], "acted "+refund("80.50"))
	})
}
