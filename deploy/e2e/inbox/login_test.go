//go:build browser

package inbox

import (
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestATabNeverActsAsSomebodyWhoSignedInInAnother(t *testing.T) {
	o := newOffice(t)
	o.server.Add("reviewer", contracts.Operator)
	r := o.ask(contracts.OpenInput{})
	o.show(r.ID)
	second := o.sibling()
	second.do(chromedp.Navigate(o.link("reviewer")))
	second.sees(".note", "This browser is signed in as admin")
	second.press("Sign in")
	second.sees(".me", "reviewer")

	rig.Got(chromedp.Call(o.ctx, page.BringToFront, struct{}{}))(t)
	o.sees("#other-reader", "now signed in as reviewer", "This page was for admin")
	o.until("document.querySelector('#approve').disabled")
	o.eval("(e => (e.disabled = false, e.click()))(document.querySelector('#approve'))") // as if the news had not come
	o.sees(".refusal", "This page was for admin, but this browser is now signed in as reviewer")
	o.same(o.request(r.ID).State, "pending")

	o.press("Go on as reviewer")
	o.lacks("#other-reader")
	o.press("Approve")
	o.sees(".outcome", "reviewer")
}

func TestTheSignInPageSaysWhyALoginEnded(t *testing.T) {
	o := newOffice(t)
	for name, end := range map[string]struct{ command, reason string }{
		"leaver": {"revoke", "An admin revoked the access of leaver"}, "stayer": {"rotate", "your token or account was replaced"},
	} {
		o.server.Add(name, contracts.Operator)
		o.signIn(o.link(name))
		o.same(rig.Run(t, o.server.As("admin", "principal", end.command, name)).Status, 0)
		o.sees("[role=alert]", end.reason)
		o.sees("h1", "Sign in")
	}
}

func TestSignOutWorksOrSaysThatItDidNot(t *testing.T) {
	o := newOffice(t)
	r := o.behindRelay()
	o.signIn(o.link("admin"))
	r.cut()
	o.press("Sign out")
	o.sees(".refusal", "No answer came", "You may still be signed in")
	o.sees(".me", "admin")

	r.mend()
	o.eval("localStorage.clear()")
	o.press("Sign out")
	o.sees("h1", "Sign in")
	o.open("/history")
	o.sees("h1", "Sign in")
	o.lacks("[role=alert]")
}

func TestASlowSignInIsSentOnceAndLeadsToTheRequestThatThePersonCameFor(t *testing.T) {
	o := newOffice(t)
	r, link := o.behindRelay(), o.link("admin")
	o.show(o.ask(contracts.OpenInput{Title: "Refund 40 EUR?"}).ID)
	o.sees("h1", "Sign in")

	o.do(chromedp.Navigate(link))
	release := make(chan struct{})
	r.onPost.Store(new(func() { <-release }))
	o.press("Sign in")
	rig.Eventually(t, "the form arrives", func() bool { return r.posts.Load() == 1 })
	o.eval("performance.now = () => 1e9") // however long the person waits
	o.press("Sign in")
	close(release)
	o.sees("h1", "Refund 40 EUR?")
	o.same(r.posts.Load(), 1)

	o.do(chromedp.Navigate(link))
	o.sees("nav", "Queue")
	o.server.Add("reviewer", contracts.Operator)
	o.open("/login?code=reviewer.used")
	o.sees("[role=alert]", "has been used")
	o.click("a", "Go on to the inbox")
	o.sees(".me", "admin")
}
