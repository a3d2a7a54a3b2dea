//go:build browser

package inbox

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestANewcomerFinishesTheDemoAndIsToldSo(t *testing.T) {
	t.Parallel()
	demo := rig.Start(t, rig.Command(t, rig.Binary, "demo", "--json"))
	var printed struct{ URL, HTTP string }
	rig.Eventually(t, "the demo prints its link", func() bool { return json.Unmarshal([]byte(demo.Stdout.String()), &printed) == nil })
	b := newTab(t, printed.HTTP)
	b.signIn(printed.URL)
	b.sees("#banner", "7 examples left")
	b.click("#chosen-requests label", "Choose all")
	b.press("Review 6 chosen")
	b.press("Approve all 6")
	b.sees("#banner", "Still to do: the unknown delivery under Needs attention.")
	b.same(strings.Contains(demo.Stderr.String(), "is over"), false)

	b.click("nav a", "Needs attention")
	b.sees(".unknown", "Invoice 2031", "any words as evidence")
	b.press("It arrived")
	b.fill(".unknown [name=evidence]", "They have paid")
	b.press("Record as sent")
	b.sees("#banner", "The demo is over")
	demo.Await("The demo is over")
	demo.Signal(syscall.SIGINT)
	b.same(demo.Wait().Status, 0)
}
