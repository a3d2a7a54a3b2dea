//go:build browser

package inbox

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
	"github.com/countersign/countersign/pkg/client"
)

// approveAs approves a draft through the API.
func (o *office) approveAs(c *client.Client, f *contracts.Filing) {
	o.Helper()
	rig.Eventually(o, "the request is open", func() bool {
		_, err := o.admin.Get(o.Context(), f.ApprovalID)
		return err == nil
	})
	rig.Got(c.Decide(o.Context(), contracts.DecideInput{ID: f.ApprovalID, Verdict: contracts.Approve, Digest: o.request(f.ApprovalID).Digest}))(o)
}

func (o *office) settled(id string) *contracts.Obligation {
	o.Helper()
	ctx, cancel := context.WithTimeout(o.Context(), rig.WaitLimit)
	defer cancel()
	return rig.Got(o.admin.AwaitObligation(ctx, id))(o)
}

// attempt approves a draft as admin, and returns how its one attempt ended.
func (o *office) attempt(f *contracts.Filing) *contracts.Obligation {
	o.Helper()
	o.approveAs(o.admin, f)
	return o.settled(f.ID)
}

// copyOf returns the copy of a message once it is settled.
func (o *office) copyOf(id string) *contracts.Obligation {
	o.Helper()
	return o.settled(o.settled(id).RepeatedBy)
}

func TestABadHourIsShownAndItsFailedMessagesAreSentAgainAtOnce(t *testing.T) {
	o := newOffice(t)
	// The messages are approved in another order than they were filed.
	second, third, first := o.file("b", "Second"), o.file("c", "Third"), o.file("a", "First")
	waiting := o.file("d", "Fourth")
	o.show(waiting.ApprovalID)
	o.lacks(".delay")
	o.hook.AnswerWith(standin.Reply(http.StatusTooManyRequests, written("reason")))
	failed := []*contracts.Obligation{o.attempt(first), o.attempt(second), o.attempt(third)}
	o.sees(".delay", "An approval would not send it yet", "has stopped", "429")
	o.press("Approve and send")
	o.sees(".outcome .delay", "It is held up")
	o.sees(".count.urgent", "4")
	o.isAccessible("/requests/"+waiting.ApprovalID, "/requests/"+first.ApprovalID, "/attention")
	o.sees(".platform", "hook", "Stopped", "429", "1 approved message waits")
	o.same(o.eval("[...document.querySelectorAll('.message > .text')].map(e => e.innerText)"), "First,Second,Third")
	o.showsAsText()

	o.hook.AnswerWith(nil)
	o.press("Try now")
	o.lacks(".platform:enabled")
	o.same(o.settled(waiting.ID).State, "sent")

	o.eval(countForms)
	o.press("Send the chosen again")
	o.same(o.eval("sent"), 0) // Nothing is chosen yet.
	o.eval("document.querySelector('#choose-all-unsent').focus()")
	o.keys(" ")
	// A message that fails while the person is choosing does not clear the choice, and does not join it.
	o.hook.Behave(standin.Refuse)
	later := o.attempt(o.file("e", "Fifth"))
	o.hook.Behave(standin.Accept)
	o.press("Show it")
	o.sees(".message", "Fifth")
	o.same(o.eval("[...document.querySelectorAll('[form=chosen-unsent]')].map(e => e.checked)"), "true,true,true,false")

	// The form is sent twice, as it is when a second click comes after the script's guard has expired.
	o.eval("(f => fetch('/obligations/send-again', {method: 'POST', body: new URLSearchParams(new FormData(f))}))(document.querySelector('#chosen-unsent'))")
	o.eval("document.querySelector('#send-chosen').focus()")
	o.keys(kb.Enter)
	o.until("document.querySelectorAll('.results .state.good').length === 3")
	o.lacks(".refused")
	var last time.Time
	for _, f := range failed {
		c := o.copyOf(f.ID)
		o.same([]any{c.State, c.Text, c.Decision.By, c.Decision.At.Before(last)}, "[sent "+f.Text+" admin false]")
		last = c.Decision.At
	}
	o.same([]any{len(o.hook.Received()), o.settled(later.ID).RepeatedBy}, "[7 ]")
	o.isAccessible(o.eval("location.pathname + location.search"))
}

func TestEachChosenMessageGetsItsOwnResult(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	for _, name := range []string{"repeated", "warned", written("fine")} {
		f := rig.Got(o.agent.File(t.Context(), contracts.FileInput{
			Counterparty: name, Destination: contracts.Destination{Platform: "hook", Channel: name[:4]}, Text: written("text"),
		}))(t)
		o.attempt(f)
	}
	unwanted := []*contracts.Obligation{o.attempt(o.file("x", "Unwanted")), o.attempt(o.file("y", "Unwanted"))}
	o.hook.Behave(standin.Accept)
	o.open("/attention")
	o.showsAsText("fine", "text")
	for _, u := range unwanted {
		o.click("label:has(#choose-"+u.ID+")", "Choose")
	}
	o.press("Dismiss the chosen")
	o.until("[...document.querySelectorAll('.results .state')].filter(e => e.innerText === 'Dismissed, and not sent').length === 2")

	rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "repeated", Destination: contracts.Destination{Platform: "hook", Channel: "repe"}, Text: written("text"),
	}))(t)
	rig.Got(o.admin.PutCounterparty(t.Context(), contracts.PutCounterpartyInput{
		Name: "Example Stores", Destinations: []contracts.Destination{{Platform: "hook", Channel: "warn"}},
	}))(t)
	o.hook.Down()
	o.press("Back to Needs attention")
	o.sees(".repeated", "That message is waiting for a decision")
	o.click("label", "Choose all 3")
	o.press("Send the chosen again")
	o.sees(".results", "Not approved: open it to decide", "belongs to Example Stores", "Approved, and waiting to be sent", "its platform is down")
	o.hook.Up()
	o.sees(".results .good", "Sent")
	o.sees(".refused", "Left out", "To repeated", "The same text")
	o.showsAsText("fine")
	o.same(len(o.hook.Received()), 1)
}

func TestTheCustomerDoesNotGetAMessageTwiceByAccident(t *testing.T) {
	o := newOffice(t)
	const text = "Your refund is on its way."
	o.hook.AnswerWith(standin.Reply(http.StatusTooManyRequests, ""))
	failed := o.attempt(o.file("customer", text))
	o.hook.AnswerWith(nil)
	o.open("/attention")
	o.sees(".unsent", "Send again", "File it again", text)

	again := o.file("customer", text)
	o.sees(".repeated", "That message is waiting for a decision")
	o.lacks("#send-" + failed.ID + ", #file-" + failed.ID)
	o.same(o.attempt(again).State, "sent")
	o.sees("main", "Nothing is stuck")

	o.show(failed.ApprovalID)
	o.sees(".repeated", "That message has been sent")
	o.lacks("#send-" + failed.ID + ", #file-" + failed.ID)
	o.same(len(o.hook.Received()), 2)
	o.press("Repeat it anyway")
	o.press("Send it anyway")
	o.sees(".outcome", "Sent")
	o.same(len(o.hook.Received()), 3)
}

func TestAWaitingDraftSaysThatItsTextHasBeenSentSince(t *testing.T) {
	o := newOffice(t)
	o.show(o.file("customer", "Hello").ApprovalID)
	o.attempt(rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "Another name", Destination: contracts.Destination{Platform: "hook", Channel: "customer"}, Subject: "Your order", Text: "Hello",
	}))(t))
	o.sees(".request-details > :last-child .repeated", "the recipient gets it twice")
	o.click(".repeated a", "another message")
	o.sees(".outcome", "Sent", "Reference")
}

func TestAnAbandonedEditIsSentAgainAndItsCopyShowsTheEdit(t *testing.T) {
	o := newOffice(t)
	o.hook.AnswerWith(standin.Reply(http.StatusServiceUnavailable, ""))
	f := o.file("customer", "We refund 120 EUR.")
	o.show(f.ApprovalID)
	o.press("Edit")
	o.fill("#text", "We refund 84 EUR.")
	o.press("Check the changes")
	o.press("Approve and send as edited")
	o.sees(".outcome", "Unknown")
	o.lacks(".again")
	o.hook.AnswerWith(nil)
	o.press("I cannot find it")
	o.fill("[name=evidence]", "not in the log")
	o.press("Abandon it")
	o.sees(".again", "This message may have arrived")
	o.press("Send again")
	o.sees(".outcome", "Sent")
	o.sees("h2", "Edited by admin before this copy was made")
	o.sees("del", "120")
	o.sees("ins", "84")
	o.sees(".repeats", "which may have been sent")
	o.click(".repeats a", "an earlier message")
	o.sees(".outcome", "Abandoned by admin", "Its copy has been sent")
	o.lacks(".again")
	o.same([]any{len(o.hook.Received()), o.hook.Received()[1].Text}, "[2 We refund 84 EUR.]")
}

func TestSendAgainIsOfferedToThoseWhoMayApprove(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	f := rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: "pair", Channel: "orders"}, Text: "Hello",
	}))(t)
	for _, name := range []string{"maria", "omar"} {
		o.server.Add(name, contracts.Operator, "support")
		o.approveAs(o.as(name), f)
	}
	o.open("/attention")
	o.sees(".again", "This needs the role support", "File it again")
	o.lacks("#send-" + f.ID)

	o.press("Sign out")
	o.sees("h1", "Sign in")
	o.signIn(strings.TrimSpace(rig.Run(t, o.server.As("maria", "login-link")).Stdout))
	o.open("/attention")
	o.sees(".again", "one of the 2 that it needs")
	o.press("Send again")
	o.sees("main", "1 of 2 approvals", "You have approved, and it waits for others")
}

func TestADraftThatRanOutOfTimeIsNotCalledReplacedOrApproved(t *testing.T) {
	o := newOffice(t)
	var f *contracts.Filing
	// The time must still be ahead when the server reads it, however slow the machine.
	for delay := time.Second; f == nil && delay < rig.WaitLimit; delay *= 4 {
		f, _ = o.agent.File(t.Context(), contracts.FileInput{
			Counterparty: "Acme", Destination: contracts.Destination{Platform: "hook", Channel: "orders"}, Text: "Hello", SendBy: time.Now().Add(delay),
		})
	}
	o.settled(f.ID)
	o.show(f.ApprovalID)
	o.sees("#record", "not sent in time", "Not sent: its time had passed", "It was closed while it was still a draft")
	o.same(o.eval("/replaced|superseded|approved|spent|dismiss/i.exec(document.querySelector('#record').innerText)"), "null")
	o.lacks(".count.urgent")
	o.press("Send again")
	o.sees(".outcome", "Sent")
}

func TestAllOfAnUnsentMailIsShownWhereItIsSentAgain(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	o.attempt(rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: "hook", Channel: "orders"}, Subject: "Your invoice",
		Text: "See [your order](https://example.com/1042).", Format: contracts.FormatMarkdown, BCC: &[]string{"archive"},
		Attachments: &[]contracts.AttachmentInput{{Name: "invoice.txt", Data: []byte("84 EUR")}},
	}))(t))
	o.open("/attention")
	o.sees(".unsent .message", "Your invoice", "archive", "Where its links lead", "invoice.txt")
	o.eval("fetch(document.querySelector('.enclosed a').href).then(r => r.text()).then(text => window.saved = text)")
	o.until("window.saved === '84 EUR'")
}

func TestAChosenMessageDoesNotOvertakeOneThatFoundItsSlotBusy(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	o.attempt(o.file("customer", "First"))
	o.attempt(o.file("customer", "Second"))
	o.hook.Behave(standin.HangUp)
	o.attempt(o.file("customer", "Unknown"))
	o.open("/attention")
	o.click("label", "Choose all 2")
	o.press("Send the chosen again")
	o.sees(".refused li:first-child", "Left out", "is unknown")
	o.sees(".refused li:last-child", "It was not tried")
}

func TestTheIDsToLookForAreShownOnceSentAndAfterARestore(t *testing.T) {
	o := newOffice(t)
	run := func(args ...string) string {
		result := rig.Run(t, rig.Command(t, rig.Binary, append(args, "--data", o.server.Data)...))
		o.same([]any{args, result.Status}, []any{args, 0})
		return strings.TrimSpace(result.Stdout)
	}
	f := rig.Got(o.agent.File(t.Context(), contracts.FileInput{
		Counterparty: "Acme", Destination: contracts.Destination{Platform: "bot", Channel: "orders"}, Text: "Hello",
	}))(t)
	o.approveAs(o.admin, f)
	o.show(f.ApprovalID)
	o.sees(".outcome", "Approved, and waiting")
	backup := filepath.Join(t.TempDir(), "backup")
	run("backup", "--out", backup)
	token := rig.Got(o.host.Claim(t.Context(), contracts.ClaimInput{ID: f.ID, Key: "once"}))(t).Token
	reference := rig.Got(o.host.Begin(t.Context(), contracts.TokenInput{ID: f.ID, Token: token}))(t).Reference
	rig.Got(o.host.Complete(t.Context(), contracts.CompleteInput{ID: f.ID, Token: token, Coordinate: "ours-1", ProviderID: "theirs-1"}))(t)
	o.sees(".receipt", "ours-1", "theirs-1", reference)
	for _, command := range [][]string{{"draft", "show", f.ID}, {"draft", "list"}} {
		o.same(strings.Contains(run(append(command, "--as", "admin")...), "theirs-1"), true)
	}

	o.do(chromedp.Navigate("about:blank")) // An open page reloads itself when its login ends, which would abort the next sign-in.
	o.server.Kill()
	rig.Must(t, os.RemoveAll(o.server.Data))
	run("restore", backup)
	o.server.Start()
	o.signIn(run("login-link", "--as", "admin"))
	o.show(f.ApprovalID)
	o.sees(".note", "On hold", reference)
}
