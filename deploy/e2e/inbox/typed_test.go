//go:build browser

package inbox

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestACommentAndAnEditOutlastEveryStepAndASignOut(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`"Pay 10"`)})
	o.show(r.ID)
	o.fill("#comment", "Agreed by phone")
	o.press("Edit")
	o.fill("#text", "Pay 8")
	o.reload()
	o.holds("#text", "Pay 8")
	o.press("Check the changes")
	o.holds("#comment", "Agreed by phone")
	o.fill("#comment", "Agreed by mail")
	o.press("Keep editing")
	o.holds("#text", "Pay 8")

	o.press("Sign out")
	o.sees("h1", "Sign in")
	o.signIn(o.link("reviewer"))
	o.show(r.ID)
	o.holds("#comment", "")
	o.lacks(".kept")

	o.signIn(o.link("admin"))
	o.show(r.ID)
	o.sees(".kept", "You have an unfinished edit, which the buttons below do not approve", "Pay 8")
	o.press("Edit")
	o.press("Check the changes")
	o.sees("ins", "8")
	o.eval("history.back()")
	o.holds("#text", "Pay 8")
	o.press("Check the changes")
	o.press("Approve as edited")
	o.sees(".outcome", "Approved", "Agreed by mail")
	o.lacks(".kept")

	o.eval("window.old = true, history.back()")
	o.until("!window.old")
	o.sees(".outcome", "Approved")
	o.same(string(o.request(r.ID).Content), `"Pay 8"`)
}

func TestAnEditOfADraftThatWasFiledAgainIsOfferedAndNotImposed(t *testing.T) {
	o := newOffice(t)
	o.show(o.file("customer", "We refund 9000 EUR.").ApprovalID)
	o.press("Edit")
	o.fill("#text", "We refund 90 EUR.")
	o.file("customer", "We refund 9000 EUR today.")
	o.sees("#changed", "Another has taken its place")
	o.reload()
	o.sees(".message", "9000 EUR today")
	o.press("Edit")
	o.sees(".kept", "This has changed since you typed your version", "We refund 90 EUR.")
	o.holds("#text", "We refund 9000 EUR today.")
	o.press("Use mine")
	o.press("Check the changes")
	o.press("Approve and send as edited")
	o.same(o.hook.Await(1)[0].Text, "We refund 90 EUR.")
}

func TestWhatWasTypedForARequestThatEndedCanStillBeRead(t *testing.T) {
	o := newOffice(t)
	r := o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`"Pay 10"`)})
	o.show(r.ID)
	o.fill("#comment", "<b>Too much</b>")
	o.press("Edit")
	o.fill("#text", "Pay 8")
	rig.Got(o.agent.Cancel(t.Context(), contracts.CancelInput{ID: r.ID}))(t)
	o.reload()
	o.sees(".kept", "You did not submit this edit", "Pay 8", "You did not send this comment", "<b>Too much</b>")
	o.press("Discard it")
	o.press("Discard it")
	o.reload()
	o.sees(".outcome", "Cancelled")
	o.lacks(".kept")
}

func TestAnEditIsCheckedBeforeItsPreview(t *testing.T) {
	o := newOffice(t)
	refused := func(typed, cause string) {
		o.Helper()
		o.fill("#text", typed)
		o.press("Check the changes")
		o.sees(".refusal", cause)
		o.holds("#text", typed)
		o.lacks("#approve")
	}
	f := o.file("customer", "Hello")
	o.show(f.ApprovalID)
	o.press("Edit")
	refused(" ", "The message: this cannot be empty.")
	refused(strings.Repeat("a word ", 20_000), "The message: 140000 bytes is over the limit")
	o.fill("#text", "Good day")
	o.press("Check the changes")
	o.sees("#approve", "Approve and send as edited")
	o.same([]any{o.request(f.ApprovalID).State, o.request(f.ApprovalID).EditedBy}, "[pending ]")

	o.show(o.ask(contracts.OpenInput{Editable: true, Content: json.RawMessage(`{"amount": 1}`)}).ID)
	o.press("Edit")
	refused("{\n  \"é\": 1\n  \"b\": 2\n}", "Line 3, column 3")
	refused("{\n  \"é\": yes\n}", "Line 2, column 8")
	refused("{\n  \"a\": [1\n\n", "Line 2, column 10: it ends before")
}

func TestADecisionThatGetsNoAnswerLeavesThePageAsItWas(t *testing.T) {
	o := newOffice(t)
	relay := o.behindRelay()
	o.signIn(o.link("admin"))
	r := o.ask(contracts.OpenInput{})
	o.show(r.ID)
	o.fill("#comment", "Not today")
	relay.cut()
	o.press("Reject")
	o.sees(".refusal", "No answer came")
	o.holds("#comment", "Not today")
	relay.mend()
	o.press("Reject")
	o.sees(".outcome", "Not today")
}

func TestAFormUnderPeopleKeepsItsTextAndUndoesNobodysChange(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator, "finance", "legal")
	o.open("/people")
	o.press("reviewer")
	o.fill("[name=roles]", "finance, legal, audit")
	o.fill("[name=email]", "reviewer@example.com")
	o.fill("[name=slack_user]", "not an id")
	o.press("Save")
	o.sees(".refusal", "Slack member id:")
	o.fill("[name=slack_user]", "U123456789")

	o.giveRoles("reviewer", "finance")
	o.until("!document.querySelector('#principal-reviewer summary').innerText.includes('legal')")
	o.press("Save")
	o.sees(".refusal", "reviewer was changed after you opened the form")
	o.press("See it as it is now")
	o.sees(".kept", "This has changed since you typed your version", "finance, legal, audit")
	o.holds("[name=roles]", "finance")
	o.holds("[name=email]", "reviewer@example.com")

	o.press("Make a sign-in link")
	o.sees("main", "Your changes to reviewer were saved")
	o.press("Done")
	o.sees("#principal-reviewer", "Decides for finance · reviewer@example.com")
	o.lacks(".kept")
}

func TestTheWordsThatAFieldSuggestsMeanWhatTheySay(t *testing.T) {
	o := newOffice(t)
	o.open("/people")
	o.click("#principal-agent summary", "agent")
	save := func(platforms string) {
		o.fill("[name=platforms]", platforms)
		o.fill("[name=teams]", "None")
		o.press("Save")
	}
	save("hok")
	o.sees(".refusal", `none is named "hok"`, "bot, hook, local, pair")
	save("All")
	o.lacks("details[open]")
	o.same(len(o.request(o.file("customer", "Hello").ApprovalID).Teams), 0)
}

func TestANewTokenIsMadeOnceAndCanBeCopied(t *testing.T) {
	o := newOffice(t)
	o.open("/people")
	o.click("#principal-host summary", "host")
	o.eval("window.confirm = () => true")
	o.press("Replace the token")
	o.sees("h1", "For host")
	token := o.eval("document.querySelector('#token').value")
	o.press("Copy the token")
	o.sees("button", "Copied")
	o.reload()
	o.sees("h1", "People")

	o.press("Sign out")
	o.until("(e => e && (e.focus(), true))(document.querySelector('[name=token]'))")
	paste := input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"paste"}}
	rig.Got(chromedp.Call(o.ctx, input.DispatchKeyEvent, paste))(t)
	o.holds("[name=token]", token)
	o.press("Sign in")
	o.sees("[role=alert]", "That is a program's token") // A token that had been replaced would be wrong.
}
