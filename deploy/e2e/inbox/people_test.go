//go:build browser

package inbox

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestAnAdminManagesPeople(t *testing.T) {
	o := newOffice(t)
	o.click("nav a", "People")
	o.press("Add a person")
	o.fill("[name=name]", "Reviewer")
	o.fill("[name=roles]", "Finance, support")
	o.click("button", "Add")
	o.sees("h1", "For reviewer")
	link := o.eval("document.querySelector('#link').value")

	other := newTab(t, o.base)
	other.signIn(link)
	other.click("nav a", "People")
	other.sees("#principal-reviewer", "Decides for finance, support")
	other.lacks("main details")
	other.press("Sign out")
	other.sees("h1", "Sign in")

	o.press("Done")
	o.press("reviewer")
	o.fill("[name=roles]", "legal")
	o.press("Save")
	o.sees("#principal-reviewer", "Decides for legal")
	o.press("reviewer")
	o.eval("window.confirm = () => true")
	o.press("Replace the token")
	o.sees("h1", "For reviewer")

	r := o.ask(contracts.OpenInput{Role: "legal"})
	other.open("/requests/" + r.ID)
	other.fill("[name=token]", o.eval("document.querySelector('#token').value"))
	other.press("Sign in")
	other.sees("#approve", "Approve")

	o.press("Done")
	o.press("reviewer")
	o.fill("[name=confirm]", "reviewer")
	o.press("Revoke")
	o.sees("#principal-reviewer", "revoked")
	other.sees("h1", "Sign in")
}

func TestServePrintsTheFirstLinkAndNoLaterOneToALog(t *testing.T) {
	t.Parallel()
	args := []string{"serve", "--data", t.TempDir(), "--http", rig.Address(t), "--nats", ""}
	server := rig.Start(t, rig.Command(t, rig.Binary, args...))
	server.Await("countersign ask")
	link := regexp.MustCompile(`http://\S+code=(\S+)`).FindStringSubmatch(server.Stdout.String())
	b := newTab(t, "")
	b.signIn(link[0])
	server.Signal(syscall.SIGTERM)
	b.same(strings.Contains(server.Wait().Stderr, link[1]), false)

	server = rig.Start(t, rig.Command(t, rig.Binary, args...))
	server.Await("countersign login-link")
	b.same(strings.Contains(server.Stdout.String(), "code="), false)
}

func TestTheDemoHasOneOfEverythingAndLeavesNothing(t *testing.T) {
	t.Parallel()
	demo := rig.Start(t, rig.Command(t, rig.Binary, "demo", "--json"))
	var printed struct{ URL, HTTP, Data string }
	rig.Eventually(t, "the demo prints its link", func() bool { return json.Unmarshal([]byte(demo.Stdout.String()), &printed) == nil })
	b := newTab(t, printed.HTTP)
	b.signIn(printed.URL)
	b.sees("time.soon", "left")
	b.sees(".count.urgent", "1")

	b.click(".row", "Example Stores")
	b.sees("h2", "Changes since draft 1")
	b.fill("#comment", "Offer a replacement")
	b.press("Request changes")
	b.click("a", "Read draft 3")
	b.sees("ins", "replacement")
	for _, step := range [][3]string{
		{"Example Stores", "Approve and send", "The reply is sent"}, {"Deploy", "Approve", "would now deploy"},
		{"Allow up to 4", "Allow 4 USD", "report is done"}, {"4.62 of 5 USD spent", "Allow 5 USD", "has finished its 8 model calls"},
	} {
		b.open("/")
		b.click(".row", step[0])
		b.press(step[1])
		b.sees(".outcome", "") // or the next visit could cross this one
		demo.Await(step[2])
	}
	demo.Signal(syscall.SIGINT)
	status := demo.Wait().Status
	_, err := os.Stat(printed.Data)
	b.same([]any{status, os.IsNotExist(err)}, "[0 true]")
}
