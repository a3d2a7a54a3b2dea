package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

// shopRules has its deny rule on line 12, its allow rule on line 13, and its ask rules on 14 and 15.
const shopRules = `actions:
  refund:
    title: "Refund {amount} {currency} for order {order}"
    schema:
      type: object
      required: [order, amount, currency]
      additionalProperties: false
      properties: {order: {type: string}, amount: {type: number}, currency: {enum: [EUR]}}
    editable: true
    redeemers: [payments]
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be positive}
  - {allow: refund, args: {amount: "> 0 <= 50"}, up_to: {sum: amount, max: 200, per: 24h}}
  - {ask: refund, args: {amount: "> 50 <= 500"}, role: support}
  - {ask: refund, args: {amount: "> 500"}, role: finance, quorum: 2}
defaults: {role: support}
`

func refundOf(amount any) string {
	return fmt.Sprintf(`{"order":"1042","amount":%v,"currency":"EUR"}`, amount)
}

// newShop starts a server whose agent is bound to shopRules. It has the operator helpdesk with the role
// support, the redeemer payments, and nobody with the role finance.
func newShop(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.Add("helpdesk", contracts.Operator, "support")
	w.Add("payments", contracts.Agent)
	w.setRules(shopRules).exits(0)
	w.run("admin", "principal", "update", "agent", "--ruleset", "shop").exits(0)
	return w
}

// setRules stores the rule set shop from standard input.
func (w *world) setRules(source string, flags ...string) result {
	w.t.Helper()
	return run(w.t, withInput(w.As("admin", append([]string{"rules", "set", "shop", "-"}, flags...)...), source))
}

// askRefund runs the agent's ask to its end, so it suits a refund that needs no person.
func (w *world) askRefund(amount any, flags ...string) result {
	w.t.Helper()
	return w.run("agent", append([]string{"ask", "--action", "refund", "--content", refundOf(amount)}, flags...)...)
}

func (w *world) openRefund(amount any) *contracts.Request {
	w.t.Helper()
	return rig.Got(w.agent.Open(w.t.Context(), contracts.OpenInput{Action: "refund", Content: json.RawMessage(refundOf(amount))}))(w.t)
}

func TestAskForAnActionThatARuleSettles(t *testing.T) {
	w := newShop(t)
	w.askRefund("19.90").exits(0).printsOnly(refundOf("19.90") + "\n").says("Allowed by the rule on line 13: allow refund where")
	w.askRefund(-5, "--proof").exits(3).printsOnly("").says("Denied by the rule on line 12: A refund must be positive.\n")
	denial := decode[contracts.Resumption](t, w.askRefund(0, "--json").exits(3).Stdout)
	equal(t, "the denial", fmt.Sprint(denial.Outcome, " ", denial.Rule.Line, " ", denial.Proof), "denied 12 ")

	denied := w.run("admin", "list", "--state", "denied").exits(0)
	same(t, "votes", denied.column(4), "rule", "rule")
	equal(t, "the newest denial", denied.column(0)[0], denial.ID)
	w.run("admin", "show", denial.ID).exits(0).prints("denied by a rule, without a person", "shop, revision 1", "line 12: deny refund", "must be positive")
	w.run("admin", "show", denial.ID, "--history").exits(0).prints("approval.denied", "the rule set shop, line 12")
	w.answering("y\n", "approve", denial.ID).exits(1).printsOnly("").says("is denied")
	w.run("agent", "resume", denial.ID).exits(3).printsOnly("").says("Denied by the rule on line 12")
	w.run("agent", "watch", "approval.denied", "--durable", "denials", "--count", "1").exits(0).prints("action=refund rule=shop:12")

	allowed := w.openRefund(20)
	w.run("admin", "show", allowed.ID).exits(0).prints("approved by a rule, without a person", "Resume by", "line 13: allow refund")
	w.run("admin", "show", allowed.ID, "--history").exits(0).prints("the rule set shop, line 13")
}

func TestAnAllowedActionLapsesUnlessItIsResumed(t *testing.T) {
	w := newShop(t)
	w.setRules(strings.Replace(shopRules, "per: 24h", "per: 1ms", 1)).exits(0)
	r := w.openRefund(20)
	rig.Eventually(t, "the time to resume has passed", func() bool { return time.Now().After(r.ResumeBy) })
	w.run("agent", "resume", r.ID, "--proof").exits(4).printsOnly("").says("was not resumed in time")
}

func TestAskForAnActionThatAPersonApproves(t *testing.T) {
	w := newShop(t)
	p, id := w.ask("--action", "refund", "--content", refundOf(400))
	w.run("helpdesk", "list").exits(0).prints("support  0/1", "  Refund 400 EUR for order 1042\n")
	run(t, withInput(w.As("helpdesk", "approve", id, "--edit", refundOf(300)), "y\n")).exits(0).
		prints("line 14: ask refund where amount is > 50 <= 500", "The rules judge your edit", "is approved").
		says("The title is now: Refund 300 EUR for order 1042")
	p.wait().exits(0).printsOnly(refundOf(300)+"\n").
		says(`"Refund 400 EUR for order 1042" needs the approval of 1 person with the role support.`, "Approved by helpdesk.")
}

func TestAskRefusesWhatAnActionCannotHave(t *testing.T) {
	w := newShop(t)
	w.askRefund(20, "Refund 5 EUR").exits(2).says("the rule set writes the title")
	w.askRefund(20, "--title", "").exits(2).says("the rule set writes the title")
	w.askRefund(400, "--role", "support").exits(1).says("role: the rule set chooses this")
	w.askRefund(`"20"`).exits(1).says("invalid: content.amount")
	w.run("agent", "ask", "--action", "refund").exits(1).says("content.amount: this argument is required")
	w.run("agent", "ask", "--action", "").exits(2).says("--action is empty")
	w.run("agent", "ask", "--action", "wipe").exits(1).says(`no action named "wipe"`)
	w.run("agent", "ask", "Refund?", "--proof").exits(2).says("--proof needs --action")
	w.run("host", "ask", "--action", "refund").exits(1).says("host is not bound to a rule set")
	equal(t, "requests", len(w.requests()), 0)
}

func TestApproveSaysWhatAnEditOfAnActionDid(t *testing.T) {
	w := newShop(t)
	edit := func(name string, r *contracts.Request, amount int) result {
		return w.run(name, "approve", r.ID, "--digest", r.Digest, "--edit", refundOf(amount), "-m", "See the ticket")
	}
	r := w.openRefund(400)
	edit("helpdesk", r, -1).exits(1).printsOnly("").says("denied: A refund must be positive")
	edit("helpdesk", r, 40000).exits(0).says("Refund 40000 EUR", "Warning: Nobody has the role finance").
		printsOnly("Your edit is saved, but it is not an approval. Request " + r.ID + " now needs 2 people with the role finance.\n")
	w.undecided(r.ID)
	w.run("admin", "show", r.ID, "--history").exits(0).prints("Refund 400 EUR", "Refund 40000 EUR", "See the ticket")

	w.Add("lead", contracts.Operator, "support", "finance")
	edit("lead", w.openRefund(400), 600).exits(0).prints("Your approval counts: 1 of 2", "it needs 2 people with the role finance")
}

func TestAskAndShowWarnOfARequestThatNobodyCanApprove(t *testing.T) {
	w := newWorld(t)
	p, id := w.ask("Pay?", "--role", "finanse", "--on-behalf-of", "nobody")
	contains(t, p.Stderr.String(), "Warning: Nobody has the role finanse", "Warning: This was asked on behalf of nobody")
	w.run("admin", "show", id).exits(0).prints("Warning       Nobody has the role finanse")
}

func TestABoundPrincipalsPlainTitleIsMarkedAsItsOwnWords(t *testing.T) {
	w := newShop(t)
	action, plain := w.openRefund(400), w.open(contracts.OpenInput{Title: "Refund 400 EUR for order 1042"})
	w.run("admin", "show", plain.ID).exits(0).prints("agent, in its own words")
	equal(t, "the action is marked", strings.Contains(w.run("admin", "show", action.ID).exits(0).Stdout, "own words"), false)
	equal(t, "marked rows", strings.Count(w.run("admin", "list").exits(0).Stdout, "(own words) Refund 400"), 1)

	rig.Got(w.Connect(w.HTTP, "helpdesk").Decide(t.Context(), contracts.DecideInput{ID: plain.ID, Digest: plain.Digest, Verdict: contracts.Approve}))(t)
	w.run("agent", "resume", plain.ID, "--proof").exits(1).printsOnly("").says("gets no proof")
	w.run("agent", "resume", plain.ID).exits(0)
}

func TestShowSaysWhyAnAllowedActionReleasedNothing(t *testing.T) {
	w := newShop(t)
	agent := w.Connect(w.HTTP, "agent")
	open := func() *contracts.Request {
		return rig.Got(agent.Open(t.Context(), contracts.OpenInput{Action: "refund", Content: json.RawMessage(refundOf(20))}))(t)
	}
	stale := open()
	w.setRules(strings.Replace(shopRules, "<= 0", "<= 20", 1)).exits(0)
	w.run("agent", "resume", stale.ID).exits(1)
	w.run("admin", "show", stale.ID).prints("Not released", "the rules had changed")

	w.setRules(strings.Replace(shopRules, "per: 24h", "per: 1s", 1)).exits(0)
	lapsed := open()
	time.Sleep(time.Until(lapsed.ResumeBy))
	w.run("agent", "resume", lapsed.ID).exits(4)
	w.run("admin", "show", lapsed.ID).prints("Not released", "it lapsed")
}
