package gates_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const teamRules = `rules:
  - {allow: Bash, shell: {command: git status}}
  - {deny: Bash, shell: {command: rm}, reason: Move it to the bin}
  - {ask: Bash, shell: {command: git push}, role: finance, grantable: 1h}
  - {ask: Bash, shell: {command: git push --force}}
  - {allow: refund, args: {order: "1"}}
  - {deny: refund, args: {order: "2"}, reason: It is disputed}
  - {ask: refund, args: {order: "> 2"}, role: finance, grantable: 1h}
`

// boundHook starts the hook without a rules file.
func (w *world) boundHook(input string, flags ...string) *rig.Process {
	cmd := w.command(append([]string{"hook", "claude-code"}, flags...)...)
	cmd.Stdin = strings.NewReader(input)
	return rig.Start(w.t, cmd)
}

// boundProxy starts the proxy without a rules file.
func (w *world) boundProxy(flags ...string) *session {
	return w.connect(w.command(slices.Concat([]string{"mcp-proxy", "--name", "shop", "--wait", "1h"}, flags, []string{"--"}, w.shop())...))
}

func (w *world) grant(r *contracts.Request, uses int) {
	w.t.Helper()
	w.decide(r, contracts.DecideInput{Verdict: contracts.Approve, Grant: contracts.GrantTerms{DurationMS: time.Hour.Milliseconds(), Uses: uses}})
}

// voided checks that the approval of r released nothing, and that the request says why.
func (w *world) voided(r *contracts.Request, reason string) {
	w.t.Helper()
	r = w.get(r.ID)
	if r.Voided == nil || !r.ResumedAt.IsZero() {
		w.t.Fatalf("the request is %s, was resumed at %v, and is voided by %v", r.State, r.ResumedAt, r.Voided)
	}
	contains(w.t, r.Voided.Reason, reason)
}

func TestTheHookFollowsTheServersRulesAndItsGrants(t *testing.T) {
	w := newWorld(t)
	w.bindRules(teamRules)
	equal(t, "an allowed call's answer", w.boundHook(bash("git status")).Wait(), rig.Result{Stdout: "{}\n"})
	answers(t, w.boundHook(bash("rm a")).Wait(), "deny", "Move it to the bin")

	p, r := w.boundHook(bash("git push origin a")), w.next()
	equal(t, "the request", r.Title+" "+r.Role, "Run Bash: git push origin a? finance")
	w.grant(r, 1)
	answers(t, p.Wait(), "allow", "reviewer")

	for _, input := range []string{
		bash("git push --force"), bash("git push; make"), strings.Replace(bash("git push"), `"session_id":"s"`, `"session_id":"other"`, 1),
	} {
		p = w.boundHook(input)
		w.reject(w.next(), "Not that")
		answers(t, p.Wait(), "deny", "Not that")
	}
	answers(t, w.boundHook(bash("git push origin b")).Wait(), "allow", "grant")
	equal(t, "the grant of that use", w.next().GrantID, r.ID)

	w.boundHook(bash("git push origin c"))
	equal(t, "the state after the last use", w.next().State, contracts.StatePending)
}

func TestTheProxyFollowsTheServersRulesAndItsGrants(t *testing.T) {
	w := newWorld(t)
	w.bindRules(teamRules)
	s := w.boundProxy()
	s.call("refund", `{"order":1}`).succeeds("done")
	s.call("refund", `{"order":2}`).fails("It is disputed")
	call, r := s.call("refund", `{"order":3}`), w.next()
	w.grant(r, 0)
	call.succeeds("done")
	for range 2 {
		s.call("refund", `{"order":4}`).succeeds("done")
		equal(t, "the grant of that use", w.next().GrantID, r.ID)
	}
	other := w.boundProxy().call("refund", `{"order":5}`)
	w.reject(w.next(), "That is another session")
	other.fails("another session")

	rig.Got(w.reviewer.RevokeGrant(t.Context(), r.ID))(t)
	call = s.call("refund", `{"order":6}`)
	w.reject(w.next(), "The grant has ended")
	call.fails("has ended")
	w.bindRules(`rules: [{deny: refund}]`)
	s.call("refund", `{"order":1}`).fails("denies")
	w.ran(`refund {"order":1}`, `refund {"order":3}`, `refund {"order":4}`, `refund {"order":4}`)
}

func TestAnApprovalReleasesNothingThatTheRulesHaveSinceDenied(t *testing.T) {
	w := newWorld(t)
	w.bindRules(teamRules)
	hook, hookRequest := w.boundHook(bash("make")), w.next()
	s := w.boundProxy()
	call, proxyRequest := s.call("refund", `{"order":3}`), w.next()
	w.Kill()
	w.Start()
	w.bindRules(`rules: [{deny: "*", reason: We are closed}]`)
	for _, r := range []*contracts.Request{hookRequest, proxyRequest} {
		_, _ = w.reviewer.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: contracts.Approve}) // The server may refuse it.
	}
	answers(t, hook.Wait(), "deny")
	call.fails("did not run")
	w.ran()
}

func TestAnApprovalThatAGateRefusesDoesNotReadAsUsed(t *testing.T) {
	w := newWorld(t)
	hook, r := rig.Start(t, w.hook(bash("make"))), w.next()
	w.edit(r, `"make"`, `"rm -r src"`)
	answers(t, hook.Wait(), "deny", "against the rules")
	w.voided(r, "Move it to the bin")

	s := w.proxy()
	call, r := s.call("refund", `{"order":1}`), w.next()
	w.edit(r, `"refund"`, `"environment"`)
	call.fails("more than the arguments")
	w.voided(r, "more than the arguments")
	call = s.call("refund", `{"order":1}`)
	w.approve(w.next())
	call.succeeds("done")
}

func TestACallThatWasJustTurnedDownAsksNobodyAgain(t *testing.T) {
	w := newWorld(t)
	hook := rig.Start(t, w.hook(bash("make")))
	w.decide(w.next(), contracts.DecideInput{Verdict: contracts.RequestChanges, Comment: "Name a target"})
	answers(t, hook.Wait(), "deny", "Name a target", "try again")
	s := w.proxy()
	call := s.call("refund", `{"order":1}`)
	w.reject(w.next(), "It was refunded in May")
	call.fails("It was refunded in May")
	for range 5 {
		reworded := toolUse("Bash", `{"command":"make","description":"Build it once more"}`)
		answers(t, rig.Run(t, w.hook(reworded)), "deny", "Name a target", "nobody was asked again")
		s.call("refund", `{ "order": 1 }`).fails("It was refunded in May", "nobody was asked again")
	}
	equal(t, "requests", len(w.requests()), 2)

	hook = rig.Start(t, w.hook(bash("make docs")))
	w.approve(w.next())
	answers(t, hook.Wait(), "allow")
}

func TestNoCallRunsUnderTheServersRulesWhileItIsDown(t *testing.T) {
	w := newWorld(t)
	w.bindRules(teamRules)
	s := w.boundProxy("--wait", "1s")
	w.Kill()
	exits(t, w.boundHook(bash("git status"), "--wait", "1s").Wait(), 2, "The call is blocked")
	s.call("refund", `{"order":1}`).fails("Countersign")
	w.ran()
}

func TestAGrantUnderTheStartingRulesCoversJustOrdinaryPushes(t *testing.T) {
	w := newWorld(t)
	w.bindRules(rig.Run(t, w.command("rules", "init", "-")).Stdout)
	p := w.boundHook(bash("git push origin a"))
	w.grant(w.next(), 0)
	answers(t, p.Wait(), "allow")
	answers(t, w.boundHook(bash("git push -u origin b")).Wait(), "allow", "grant")
	w.next()
	for _, rest := range []string{
		"--receive-pack='touch x' .", "--prune origin", "origin :main", "origin +main", "https://example.com/a.git", "git@example.com:a.git",
	} {
		w.boundHook(bash("git push " + rest))
		equal(t, "the state of git push "+rest, w.next().State, contracts.StatePending)
	}
}
