package gates_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestARelativePathStartsOnlyAtTheStatedRoot(t *testing.T) {
	w := newWorld(t)
	root := t.TempDir()
	rules := rig.File(t, "rules.yaml", fmt.Sprintf(`rules:
  - {allow: look, path: {path: ["./**", "%[1]s/docs/**"]}}
  - {deny: look, path: {path: "%[1]s/secret/**"}}`, root))
	s := w.proxy("--rules", rules)
	s.call("look", `{"path":"secret/k.txt"}`).fails("denies it")
	c, r := s.call("look", `{"path":"docs/a.txt"}`), w.next()
	// Requests that an earlier release left open have this key.
	identity := fmt.Appendf(nil, "%q %q %q %q %q %q", w.shop(), "shop", w.dir, "look", `{"path":"docs/a.txt"}`, "")
	equal(t, "the key", r.Key, fmt.Sprintf("mcp:%x:0:0", sha256.Sum256(identity)))
	w.reject(r, "no")
	c.fails()
	w.ran()

	s = w.proxy("--rules", rules, "--root", root)
	s.call("look", `{"path":"docs/../secret/k.txt"}`).fails("denies it")
	s.call("look", `{"path":"docs/a.txt"}`).succeeds()
	s.call("look", fmt.Sprintf(`{"path":%q}`, w.dir+"/a.txt")).succeeds()
	c, r = s.call("look", `{"path":"a.txt"}`), w.next()
	contains(t, string(r.Content), fmt.Sprintf(`"folder":%q`, root))
	w.approve(r)
	c.succeeds()
}

func TestOtherRootsFromTheClientOverrideTheStatedOne(t *testing.T) {
	w := newWorld(t)
	p := w.wire("--root", w.dir, "--rules", rig.File(t, "rules.yaml", `rules: [{allow: look, path: {path: "docs/**"}}]`))
	const look = `"id":%d,"method":"tools/call","params":{"name":"look","arguments":{"path":%q}}`
	p.send(p.client, fmt.Sprintf(`"id":0,"result":{"roots":[{"uri":"file://%s"}]}`, w.dir))
	p.send(p.client, fmt.Sprintf(look, 1, "docs/allowed"))
	p.arrived("docs/allowed")
	p.send(p.client, fmt.Sprintf(look, 2, "waiting"))
	waiting := w.next()

	p.send(p.client, `"id":0,"result":{"roots":[{"uri":"file:///elsewhere"}]}`)
	p.send(p.client, fmt.Sprintf(look, 3, "docs/asked"))
	contains(t, string(w.next().Content), "docs/asked")
	w.approve(waiting)
	p.Await("changed the MCP server's roots")
}

func TestAnApprovedCallMustPassBothVersionsOfTheRules(t *testing.T) {
	w := newWorld(t)
	rules := rig.File(t, "rules.yaml", shopRules)
	s := w.proxy("--rules", rules)
	for changed, says := range map[string]string{
		"rules: [{deny: refund}]":           "the rules have changed",
		"rules: [{ask: refund, quorum: 2}]": "needs 2 approvers",
		"rules: [":                          "can no longer be read",
	} {
		c, r := s.call("refund", `{}`), w.next()
		rig.Must(t, os.WriteFile(rules, []byte(changed), 0o600))
		w.approve(r)
		c.fails("did not run", says)
	}

	rig.Must(t, os.WriteFile(rules, []byte(`rules: [{allow: "*"}]`), 0o600))
	s.call("wipe", `{}`).fails("denies it")
	c := s.call("refund", `{"to":"customer"}`)
	w.edit(w.next(), "customer", "blocked")
	c.fails("against the rules")

	rig.Must(t, os.Remove(rules))
	c = s.call("refund", `{}`)
	w.approve(w.next())
	c.fails("can no longer be read")
	w.ran()
}

func TestArgumentsMustFitTheListedSchema(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	rig.Got(s.ListTools(t.Context(), nil))(t)
	s.call("ship", `{"boxes":"many"}`).fails("input schema", "/boxes")
	s.call("ship", `{}`).fails("input schema", "boxes")
	equal(t, "requests", len(w.requests()), 0)
	c := s.call("ship", `{"boxes":5}`)
	w.edit(w.next(), `"boxes":5`, `"boxes":50`)
	c.fails("the approver edited", "input schema")
	c = s.call("ship", `{"boxes":5}`)
	w.edit(w.next(), `"boxes":5`, `"boxes":6`)
	c.succeeds()
	w.ran(`ship {"boxes":6}`)
}

func (w *world) awaitWithdrawal(r *contracts.Request) {
	w.t.Helper()
	rig.Eventually(w.t, "the request is withdrawn", func() bool { return w.get(r.ID).State == contracts.StateCancelled })
	contains(w.t, w.get(r.ID).Cancellation.Reason, "stopped waiting")
}

// waitingCall returns a call and its request, once the proxy waits for a decision on that request.
func (s *session) waitingCall(arguments string) (*toolCall, *contracts.Request) {
	s.w.t.Helper()
	c, r := s.call("refund", arguments), s.w.next()
	s.awaitLog(r.ID)
	return c, r
}

func (s *session) awaitLog(text string) {
	s.w.t.Helper()
	rig.Eventually(s.w.t, "the proxy logs "+text, func() bool { return strings.Contains(s.log.String(), text) })
}

func TestTheRequestOfAClientThatStaysAwayIsWithdrawn(t *testing.T) {
	w := newWorld(t)
	s := w.proxy("--withdraw-after", "50ms")
	staying, kept := s.waitingCall(`{"order":1}`)
	c, r := s.waitingCall(`{}`)
	c.timeOut()
	w.awaitWithdrawal(r)
	w.approve(kept)
	staying.succeeds()

	c, r = s.waitingCall(`{}`) // A withdrawal is no answer to a later call.
	c.timeOut()
	w.awaitWithdrawal(r)

	_, r = s.waitingCall(`{}`)
	rig.Must(t, s.cmd.Process.Signal(os.Interrupt))
	rig.Must(t, s.wait())
	w.awaitWithdrawal(r)
}

func TestARequestThatAnotherProxyJoinedIsNotWithdrawn(t *testing.T) {
	w := newWorld(t)
	first := w.proxy("--withdraw-after", "1s")
	_, r := first.waitingCall(`{}`)
	_, abandoned := first.waitingCall(`{"order":1}`)
	second := w.proxy()
	repeat := second.call("refund", `{}`)
	second.awaitLog(r.ID)
	rig.Must(t, first.in.Close())
	rig.Must(t, first.wait())
	w.awaitWithdrawal(abandoned)
	w.approve(r)
	repeat.succeeds("done")
	w.ran("refund {}")
	equal(t, "requests", len(w.requests()), 2)
}

func TestACallWhoseRequestIsWithdrawnUnderItAsksAgain(t *testing.T) {
	w := newWorld(t)
	c, r := w.proxy().waitingCall(`{}`)
	other := w.proxy("--withdraw-after", "1ms")
	joined := other.call("refund", `{}`)
	other.awaitLog(r.ID)
	joined.timeOut()
	w.approve(w.next())
	c.succeeds("done")
	w.ran("refund {}")
}
