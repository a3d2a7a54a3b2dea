//go:build browser

package inbox

import (
	"encoding/json"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// faintTexts lists the texts whose contrast with their ground is under WCAG's 4.5.
const faintTexts = `(() => {
	const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4).reduce((sum, c, i) => sum + c * [.2126, .7152, .0722][i], .05);
	const ground = (e) => (c => c === 'rgba(0, 0, 0, 0)' ? ground(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return [...document.querySelectorAll('body *')]
		.filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.filter(e => Math.abs(Math.log(light(getComputedStyle(e).color) / light(ground(e)))) < Math.log(4.5)).map(e => e.innerText);
})()`

// namelessControls lists the controls that a screen reader could not name.
const namelessControls = `[...document.querySelectorAll('a, button, summary, input:not([type=hidden]), textarea, select')]
	.filter(e => !(e.ariaLabel || (e.labels?.length ? e.labels[0] : e.matches('a, button, summary') && e).textContent?.trim())).map(e => e.outerHTML)`

func TestPagesAreLegibleInLightAndDarkAndTheirControlsHaveNames(t *testing.T) {
	o := newOffice(t)
	o.setBudget("12")
	r := o.ask(contracts.OpenInput{Priority: "P0", Editable: true, Content: json.RawMessage(`{"amount": 5, "to": "a\u202eb"}`)})
	o.file("Acme", "Hello")
	draft, l := o.file("Acme", "Hello again"), o.plan("report", "It is due today")
	o.isAccessible("/", "/requests/"+r.ID, "/requests/"+r.ID+"/edit?digest="+r.Digest, "/obligations/"+draft.ID,
		"/requests/"+l.Authority.ApprovalID, "/lineages/"+l.ID, "/attention", "/history", "/people")
}

// isAccessible checks the contrast and the controls' names on each page, in light and in dark mode.
func (o *office) isAccessible(paths ...string) {
	o.Helper()
	for scheme, ground := range map[string]string{"light": "rgb(246, 246, 243)", "dark": "rgb(18, 21, 20)"} {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
		rig.Got(chromedp.Call(o.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))(o)
		for _, path := range paths {
			o.open(path)
			o.lacks(".page-problem")
			o.same(o.eval("getComputedStyle(document.body).backgroundColor"), ground)
			o.same(path+o.eval("[...%s, ...%s]", faintTexts, namelessControls), path)
		}
	}
}
