//go:build browser

package inbox

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin"
)

// cardPlaces is an expression for where each card of Needs attention is on its page.
const cardPlaces = "[...document.querySelectorAll('.problem')].map(e => e.id + ' ' + (e.getBoundingClientRect().top + scrollY))"

func TestNoCardArrivesOrLeavesAmongThoseBeingRead(t *testing.T) {
	o := newOffice(t)
	o.open("/attention")
	o.sees("main", "Nothing is stuck")
	o.hook.Behave(standin.Refuse)
	first := o.attempt(o.file("a", "First"))
	o.sees(".unsent", "First") // Nothing was being read.
	o.attempt(o.file("b", "Second"))
	o.press("Show it")
	o.sees(".unsent", "Second")
	before := o.eval(cardPlaces)

	o.hook.Behave(standin.HangUp)
	o.attempt(o.file("c", "In doubt"))
	o.sees("#arrivals", "Something new")
	o.dismiss(first.ID)
	o.sees("#unsent-"+first.ID+" .gone", "This has been dealt with.")
	o.same(o.eval(cardPlaces), before)
	o.lacks("#dismiss-" + first.ID + ":enabled")

	o.press("Show it")
	o.sees(".unknown", "In doubt", "via hook")
	o.same(o.eval("[...document.querySelectorAll('.message > .text')].map(e => e.innerText)"), "In doubt,Second")
}

func (o *office) dismiss(id string) {
	o.Helper()
	rig.Got(o.admin.DismissObligation(o.Context(), id))(o)
}

func TestADoubleClickOnDismissDismissesOneMessage(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	first, second := o.attempt(o.file("a", "First")), o.attempt(o.file("b", "Other"))
	o.attempt(o.file("c", "Third"))
	rig.Got(o.admin.ResumePlatform(t.Context(), "hook"))(t) // Its card would come and go above the messages.
	o.do(chromedp.EmulateViewport(1280, 1400))
	o.open("/attention?list=unsent")
	o.until(atRest)
	var x, y float64
	_, err := fmt.Sscanf(o.eval("(r => [r.x + 5, r.y + 5])(document.querySelector('#dismiss-%s').getBoundingClientRect())", first.ID), "%f,%f", &x, &y)
	rig.Must(t, err)

	// The next page stays in its first 300 ms, however slow the machine is.
	rig.Got(chromedp.Call(o.ctx, animation.Enable, struct{}{}))(t)
	rig.Got(chromedp.Call(o.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: 0}))(t)
	o.do(chromedp.MouseClickXY(x, y))
	o.lacks("#dismiss-" + first.ID)
	o.until("(r => r.left < %f && %[1]f < r.right && r.top < %f && %[2]f < r.bottom)(document.querySelector('#dismiss-%s').getBoundingClientRect())", x, y, second.ID)
	o.eval("document.getAnimations().forEach(a => a.currentTime = 300), %s", countForms)
	o.do(chromedp.MouseClickXY(x, y))
	o.same([]any{o.eval("sent"), o.settled(first.ID).Closure != nil, o.settled(second.ID).Closure != nil}, "[0 true false]")
}

func TestDismissKeepsTheReadersPlace(t *testing.T) {
	o := newOffice(t)
	o.hook.Behave(standin.Refuse)
	o.attempt(o.file("a", "First"))
	o.attempt(o.file("b", "Second"))
	last := o.attempt(o.file("c", "Third"))
	o.do(chromedp.EmulateViewport(1280, 400))
	o.open("/attention?list=unsent")
	o.click("#dismiss-"+last.ID, "Dismiss")
	o.lacks("#dismiss-" + last.ID)
	o.until("scrollY > 0")
}

// unknownDelivery makes the host begin to send a message, and report that it may have been delivered.
func (o *office) unknownDelivery(counterparty, text string) (id string) {
	o.Helper()
	to := contracts.Destination{Platform: "bot", Channel: counterparty}
	f := rig.Got(o.agent.File(o.Context(), contracts.FileInput{Counterparty: counterparty, Destination: to, Text: text}))(o)
	o.approveAs(o.admin, f)
	var claim *contracts.ClaimToken
	rig.Eventually(o, "the message is claimed", func() bool {
		var err error
		claim, err = o.host.Claim(o.Context(), contracts.ClaimInput{ID: f.ID, Key: "once"})
		return err == nil
	})
	rig.Got(o.host.Begin(o.Context(), contracts.TokenInput{ID: f.ID, Token: claim.Token}))(o)
	rig.Got(o.host.MarkUnknown(o.Context(), contracts.MarkUnknownInput{ID: f.ID, Token: claim.Token}))(o)
	return f.ID
}

func TestUnknownDeliveriesAreSettledSeveralAtOnceWithEvidence(t *testing.T) {
	o := newOffice(t)
	var ids []string
	for _, name := range []string{"a", "b", "c", "d"} {
		ids = append(ids, o.unknownDelivery(name, "Hello"))
	}
	o.open("/attention")
	for _, id := range ids[:2] {
		o.click("label:has(#choose-"+id+")", "Choose")
	}
	o.fill("#evidence-for-chosen", "Both have replied")
	o.press("Record the chosen as sent")
	o.until("document.querySelectorAll('.results .state.good').length === 2")
	for _, id := range ids[:2] {
		receipt := o.settled(id).Receipt
		o.same([]any{receipt.Coordinate, receipt.Evidence, receipt.By}, "[(not known) Both have replied admin]")
	}

	o.press("Back to Needs attention")
	o.click("label", "Choose all 2")
	o.fill("#evidence-for-chosen", "Not in the log")
	o.press("Abandon the chosen")
	o.until("[...document.querySelectorAll('.results .state')].filter(e => e.innerText.startsWith('Abandoned')).length === 2")
	o.same(o.settled(ids[3]).Closure.Evidence, "Not in the log")
	o.lacks(".count.urgent")
}
