//go:build browser

package inbox

import (
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// recordNotices makes the page list, in notices, the notifications that it shows.
const recordNotices = `window.notices = [], window.Notification = class extends Notification {
	constructor(title, options) { super(title, options); notices.push(this.title + ": " + this.body) } }`

// setHidden makes the page believe that its tab is hidden or visible, since a headless browser hides none.
const setHidden = `Object.defineProperty(document, "hidden", {value: %t, configurable: true}),
	document.dispatchEvent(new Event("visibilitychange"))`

func TestAHiddenTabAnnouncesNewRequests(t *testing.T) {
	o := newOffice(t)
	o.ask(contracts.OpenInput{Title: "Seen?"})
	o.until("document.title === '(1) Queue · Countersign'")
	allow := browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: "granted", Origin: o.base}
	rig.Got(chromedp.Call(o.ctx, browser.SetPermission, allow))(t)
	o.click("label", "Notify me")
	o.until("document.querySelector('#notify').checked")

	o.open("/people")
	o.eval(recordNotices)
	o.eval(setHidden, true)
	o.ask(contracts.OpenInput{Title: "Refund <b>40</b>?"})
	o.until("document.title === '(2) New request · People and programs · Countersign'")
	o.same(o.eval("notices"), "2 requests wait for a decision: Refund <b>40</b>?")
	o.eval(setHidden, false)
	o.until("document.title === '(2) People and programs · Countersign'")
	o.same(o.eval("notices.length"), 1)
}
