//go:build browser

package inbox

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
)

func TestTheQueueIsLiveAndWorksByKeyboard(t *testing.T) {
	o := newOffice(t)
	o.sees("main", "Nothing waits")
	later := o.ask(contracts.OpenInput{Title: "Deploy later?", Content: json.RawMessage(`{"version": 2.50}`)})
	o.ask(contracts.OpenInput{Title: "Refund soon?", TimeoutMS: 9 * 60_000, Role: "finance"})
	o.file("customer", "Hello")
	titles := func(want string) {
		o.Helper()
		o.until("[...document.querySelectorAll('.row .title')].map(e => e.innerText.split(' ')[0]).join() === %s", quote(want))
	}
	titles("Refund,Deploy,Send")
	o.until("document.querySelector('time.soon').innerText !== %s", quote(o.eval("document.querySelector('time.soon').innerText")))
	o.click("label", "For me")
	titles("Deploy,Send")
	o.click("label", "Messages")
	titles("Send")
	o.keys("j")
	o.sees("#record", "Hello")

	o.open("/")
	o.keys("/")
	o.fill("#search:focus", "DEPLOY")
	titles("Deploy")
	o.keys("\x1bj")
	o.sees("#record", "Deploy later?", "version", "2.50")
	titles("Deploy")
	o.keys("a")
	o.same(o.request(later.ID).State, "pending")
	o.keys("\r")
	o.sees(".outcome", "Approved", "agent has not taken")
	rig.Got(o.agent.Await(t.Context(), later.ID))(t)
	o.sees(".outcome", "agent took the outcome")
	o.sees(".timeline", "Asked", "Approved · admin", "Outcome taken")
	o.click("nav a", "History")
	o.sees(".row", "admin approved")
}

func TestARejectionOrARequestForChangesHasAReason(t *testing.T) {
	o := newOffice(t)
	for button, state := range map[string]string{"Reject": "rejected", "Request changes": "changes_requested"} {
		r := o.ask(contracts.OpenInput{Kind: "review"})
		o.show(r.ID)
		o.press(button)
		o.until("document.activeElement.id === 'comment'")
		o.fill("#comment", "Not on a Friday.\nAsk on Monday.")
		o.press(button)
		o.sees(".outcome", "Not on a Friday.\nAsk on Monday.")
		o.same(o.request(r.ID).State, state)
	}
}

func TestRolesAndVotesShow(t *testing.T) {
	o := newOffice(t)
	o.show(o.ask(contracts.OpenInput{Role: "finance"}).ID)
	o.sees(".decision", "needs the role finance")
	o.lacks("#approve")

	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Quorum: 3})
	o.show(r.ID)
	rig.Got(o.as("reviewer").Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", Comment: "Fine by me"}))(t)
	o.sees("#record", "1 of 3 approvals", "Fine by me")
	o.press("Add my approval")
	o.sees("#record", "2 of 3 approvals", "You have approved")
}

func TestAnEditIsShownAsADiffAndReleasedAsEdited(t *testing.T) {
	o := newOffice(t)
	r := o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`{"amount": 120, "order": 12345678901234567890}`)})
	o.show(r.ID)
	o.keys("e")
	o.fill("#text", `{"amount": 80,}`)
	o.press("Check the changes")
	o.sees("[role=alert]", "not valid JSON")
	o.same(o.eval("document.querySelector('#text').value"), `{"amount": 80,}`)
	o.fill("#text", `{"amount": 80.10, "order": 12345678901234567890}`)
	o.press("Check the changes")
	o.press("Keep editing")
	o.press("Check the changes")
	o.sees("del", "120")
	o.sees("ins", "80.10")
	o.same(o.request(r.ID).Digest, r.Digest)
	o.press("Approve as edited")
	o.sees("#record", "Edited by admin")
	o.same(string(rig.Got(o.agent.Await(t.Context(), r.ID))(t).Content), `{"amount":80.10,"order":12345678901234567890}`)
}

func TestAStalePageSaysSoAndItsButtonDoesNothing(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Editable: true, Quorum: 2, Content: json.RawMessage(`"Pay 10"`)})
	o.show(r.ID)
	rig.Got(o.as("reviewer").Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", EditedContent: json.RawMessage(`"Pay 9000"`)}))(t)
	o.sees("#changed", "reviewer edited it")
	o.same(o.eval("[document.querySelector('.content').innerText, document.querySelector('#approve').matches(':disabled')]"), "Pay 10,true")

	o.eval("document.querySelector('[data-guarded]').disabled = false, document.querySelector('#approve').click()") // as if the news had not come
	o.sees(".refusal", "It changed while you were reading")
	o.same(len(o.request(r.ID).Votes), 1)
	o.press("See it as it is now")
	o.sees("ins", "9000")

	o.server.Kill()
	o.sees("#offline", "Not connected")
	o.server.Start()
	rig.Got(o.agent.Cancel(t.Context(), contracts.CancelInput{ID: r.ID}))(t)
	o.sees("#changed", "It is now cancelled")
	o.until("document.querySelector('#offline').hidden")

	escalated := o.ask(contracts.OpenInput{TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "manager"}}})
	o.show(escalated.ID)
	o.click("a", "Open the request that took over")
	o.sees("#record", "needs the role manager")
}

func TestAStuckCallbackIsAbandonedOrTriedAgain(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	stick := func() {
		o.show(o.ask(contracts.OpenInput{Callback: "billing"}).ID)
		o.sees("#record", "posted to the callback billing")
		o.press("Approve")
		o.sees(".outcome", "Approved")
		o.open("/attention")
		o.sees(".outcome", "billing has not taken it", "422")
	}
	stick()
	o.press("Stop trying")
	o.fill("[name=evidence]", "booked by hand")
	o.press("Abandon it")
	o.sees("main", "Nothing is stuck")

	stick()
	o.sees(".outcome", "posted again every 30 seconds")
	o.hook.Behave(standin.Accept)
	o.hook.AnswerWith(standin.Reply(http.StatusGone, ""))
	o.press("Try it now")
	o.sees(".outcome", "410", "not posted again unless you try it")
	o.hook.AnswerWith(nil)
	o.press("Try it now")
	o.sees("main", "Nothing is stuck")
	o.same(len(o.hook.Received()), 2)
}

func TestACutLinkIsExplainedWithoutWordsOfTheAPI(t *testing.T) {
	o := newOffice(t)
	o.show(o.ask(contracts.OpenInput{}).ID[:20])
	o.sees("main", "This address is incomplete")
}
