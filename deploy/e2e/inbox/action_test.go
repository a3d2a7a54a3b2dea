//go:build browser

package inbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const shopRules = `actions:
  refund:
    title: "Refund {amount} EUR for order {order}"
    schema: {required: [order, amount], additionalProperties: false, properties: {order: {type: string}, amount: {type: number}}}
    editable: true
    redeemers: [host]
  ping: {}
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be <b>positive</b>}
  - {allow: refund, args: {amount: "> 0 <= 50"}, up_to: {sum: amount, max: 200, per: 24h}}
  - {ask: refund, args: {amount: "> 50 <= 500"}, role: support, reason: Support checks the order}
  - {ask: refund, args: {amount: "> 500"}, role: finance, quorum: 2}
  - {allow: ping, up_to: {count: 9, per: 1s}}
defaults: {role: support}
`

// newShop returns an office whose agent is bound to shopRules, and whose admin has the role support.
func newShop(t *testing.T) *office {
	o := newOffice(t)
	o.putRules(shopRules)
	o.bind("shop")
	o.giveRoles("admin", "support")
	return o
}

func (o *office) putRules(source string) {
	o.Helper()
	rig.Got(o.admin.PutRuleSet(o.Context(), contracts.PutRuleSetInput{Name: "shop", Source: source}))(o)
}

func (o *office) bind(ruleSet string) {
	o.Helper()
	rig.Got(o.admin.UpdatePrincipal(o.Context(), contracts.UpdatePrincipalInput{Name: "agent", RuleSet: &ruleSet}))(o)
}

func (o *office) giveRoles(name string, roles ...string) {
	o.Helper()
	rig.Got(o.admin.UpdatePrincipal(o.Context(), contracts.UpdatePrincipalInput{Name: name, Roles: roles}))(o)
}

func refundOf(amount any) string { return fmt.Sprintf(`{"order": "1042", "amount": %v}`, amount) }

func (o *office) refund(amount int) *contracts.Request {
	o.Helper()
	return rig.Got(o.agent.Open(o.Context(), contracts.OpenInput{Action: "refund", Content: json.RawMessage(refundOf(amount))}))(o)
}

func (o *office) resume(id string) (*contracts.Resumption, error) {
	return o.agent.Resume(o.Context(), contracts.ResumeInput{ID: id, Key: "k"})
}

// hides fails the test if the page that has loaded shows any of the texts in the selected element.
func (b *tab) hides(selector string, texts ...string) {
	b.Helper()
	b.sees(selector, "")
	shown := b.eval("document.querySelector(%s).innerText", quote(selector))
	for _, text := range texts {
		if strings.Contains(shown, text) {
			b.Fatalf("%s shows %q:\n%s", selector, text, shown)
		}
	}
}

func (o *office) submitEdit(arguments string) {
	o.Helper()
	o.fill("#text", arguments)
	o.press("Check the changes")
	o.press("Submit, and approve if I may")
}

func TestAnActionShowsItsRuleAndWhatBecameOfItsProof(t *testing.T) {
	o := newShop(t)
	r := o.refund(400)
	o.click(".row", "Refund 400 EUR for order 1042")
	o.sees(".why", "> 50 <= 500", "Support checks the order", "Line 11 of the rule set shop, revision 1.")
	o.hides("body", "own words", "have changed")
	o.press("Approve")
	o.sees(".outcome", "Approved", "has not taken")

	o.putRules("# One more line\n" + shopRules)
	o.sees("#record", "Approved, under earlier rules", "Revision 2 of the rule set shop judges this again")
	proof := rig.Got(o.resume(r.ID))(t).Proof
	o.sees(".outcome", "took the outcome and its proof", "Nobody has redeemed")
	rig.Got(o.host.Redeem(t.Context(), contracts.RedeemInput{Proof: proof, Key: "k"}))(t)
	o.sees(".outcome", "host redeemed the proof")
	o.show(r.ID)
	o.sees(".why", "Line 11 of the rule set shop, revision 1.") // In revision 2, that is another rule.
	o.sees(".timeline", "Approved · admin", "Proof redeemed · host")
	o.hides("#record", "have changed", "earlier rules")
	o.open("/history")
	o.sees(".row", "admin approved", "redeemed by host")
}

func TestOnlyABoundPrincipalsOwnTitleIsMarked(t *testing.T) {
	o := newShop(t)
	other := rig.Got(o.host.Open(t.Context(), contracts.OpenInput{Title: "Deploy?"}))(t)
	r := o.ask(contracts.OpenInput{Title: "Refund 5 EUR for order 1042", Content: json.RawMessage(refundOf(5000)), Editable: true})
	ended := o.ask(contracts.OpenInput{})
	rig.Got(o.agent.Cancel(t.Context(), contracts.CancelInput{ID: ended.ID}))(t)
	o.open("/history")
	o.sees(".row", "REQUEST", "own words")
	o.open("/")
	o.sees(fmt.Sprintf(".row[href$=%q]", r.ID), "REQUEST", "own words")
	o.hides(fmt.Sprintf(".row[href$=%q]", other.ID), "own words")
	o.show(r.ID)
	o.sees(".own-words", "The title is agent's own words", "gives no proof")
	o.lacks(".why")
	o.press("Edit")
	o.fill("#text", refundOf(5))
	o.sees(".own-words", "own words")
	o.press("Check the changes")
	o.sees("#approve", "Approve as edited")
	o.sees(".own-words", "own words")
}

func TestWhatARuleSettledDoesNotLookLikeAPersonsDecision(t *testing.T) {
	o := newShop(t)
	o.show(o.refund(20).ID)
	o.sees(".outcome", "Allowed by a rule, without a person", "It lapses unless")
	o.sees("#record", "Why it was allowed", "Line 10")
	o.sees(".timeline", "Allowed by a rule")
	o.hides("#record", "Approved", "approved", "needs")
	o.lacks(".decision")

	_, err := o.agent.Open(t.Context(), contracts.OpenInput{Action: "refund", Content: json.RawMessage(refundOf(-5))})
	o.same(errors.Is(err, contracts.Denied), true)
	late := rig.Got(o.agent.Open(t.Context(), contracts.OpenInput{Action: "ping"}))(t)
	o.show(late.ID)
	o.sees(".outcome", "Lapsed: nothing was released")
	o.same(rig.Got(o.resume(late.ID))(t).Outcome, "expired")
	o.sees(".timeline", "too late, so nothing was released")
	o.sees(".outcome", "Lapsed: nothing was released")
	o.hides(".outcome", "proof")

	statuses := func(want string) {
		o.Helper()
		o.until("[...document.querySelectorAll('.row .state')].map(e => e.innerText).join() === %s", quote(want))
	}
	o.open("/history")
	statuses("lapsed,denied,allowed by a rule")
	o.open("/history?state=approved")
	statuses("allowed by a rule")
	o.open("/history?state=unreleased")
	statuses("lapsed")
	o.open("/history?state=denied")
	statuses("denied")
	o.click(".row", "Refund -5 EUR")
	o.sees(".outcome", "Denied by the rules", "Nobody was asked")
	o.sees(".why", "A refund must be <b>positive</b>", "Line 9")
	o.sees(".timeline", "Denied by the rules")
	o.sees(".queue", "The queue is empty")
}

func TestARequestThatExceedsAnAllowanceSaysSo(t *testing.T) {
	o := newShop(t)
	for range 4 {
		o.refund(50)
	}
	o.show(o.refund(50).ID)
	o.sees(".why", "The call would exceed the up_to of the rule on line 10.", "The rule set shop, revision 1.")
}

func TestAnApprovalThatMayReleaseNothingSaysSo(t *testing.T) {
	o := newShop(t)
	run := rig.Got(o.agent.StartRun(t.Context(), contracts.StartRunInput{}))(t)
	inRun := rig.Got(o.agent.Open(t.Context(), contracts.OpenInput{Action: "refund", Content: json.RawMessage(refundOf(20)), RunID: run.ID}))(t)
	rig.Got(o.agent.CancelRun(t.Context(), contracts.CancelInput{ID: run.ID}))(t)
	o.same(rig.Got(o.resume(inRun.ID))(t).Outcome, "cancelled")
	o.show(inRun.ID)
	o.sees(".outcome", "Voided: nothing was released", "Its run was ended by agent")
	o.sees(".timeline", "Outcome taken too late")
	o.hides(".outcome", "proof")

	r := o.refund(400)
	o.show(r.ID)
	o.putRules(strings.Replace(shopRules, "role: support,", "role: finance,", 1))
	o.sees("#record", "The rules have changed")
	o.press("Approve")
	o.sees(".outcome", "Approved, under earlier rules")
	_, err := o.resume(r.ID)
	o.same(errors.Is(err, contracts.Stale), true)
	o.sees(".outcome", "Stale: nothing was released")
	o.sees(".timeline", "Not released, because the rules had changed")
	o.bind("")
	o.sees("#record", "agent is no longer bound to a rule set")
}

func TestARefusedEditKeepsWhatWasTyped(t *testing.T) {
	o := newShop(t)
	r := o.refund(400)
	o.show(r.ID)
	o.press("Edit")
	o.fill("#text", refundOf(300))
	o.press("Check the changes")
	o.fill("#comment", "Half was used")
	o.press("Keep editing")
	for arguments, cause := range map[string]string{
		refundOf(-1):     "The rules deny this edit: A refund must be <b>positive</b> (rule set shop, line 9).",
		refundOf(`"20"`): "In your edit, amount: ",
	} {
		o.fill("#text", arguments)
		o.press("Check the changes")
		o.sees("[role=alert]", "Nothing was changed", cause)
		o.same(o.eval("document.querySelector('#text').value"), arguments)
		o.same(o.request(r.ID).Digest, r.Digest)
	}
	o.submitEdit(refundOf(200))
	o.sees(".outcome", "Approved", "Half was used")
	o.sees("h1", "Refund 200 EUR")
	o.sees(".effect", "It still needed 1 approval from the role support", "counted as admin's approval")
}

func TestAnEditSaysWhereItSentTheRequestAndWhetherItCounted(t *testing.T) {
	o := newShop(t)
	o.server.Add("treasurer", contracts.Operator, "finance")
	o.server.Add("auditor", contracts.Operator, "finance")
	r := o.refund(400)
	o.putRules("# One more line\n" + shopRules)
	o.show(r.ID)
	o.press("Edit")
	o.fill("#text", refundOf(40000))
	o.press("Check the changes")
	o.fill("#comment", "The whole order")
	o.hides("h1", "400")
	o.sees("#record", "The new title: Refund 40000 EUR", "needs 2 approvals from the role finance", "submitting it does not approve it")
	o.press("Submit, and approve if I may")
	o.sees("h1", "Refund 40000 EUR for order 1042")
	o.sees(".effect", "asked for 2 approvals from the role finance", "did not count as an approval", "Refund 400 EUR", "The whole order")
	o.sees(".why", "> 500", "Line 13 of the rule set shop, revision 2")
	o.sees(".timeline", "Edited, which sent it to the role finance · admin")
	o.lacks("#approve")
	r = o.request(r.ID)
	o.same([]any{r.State, len(r.Votes)}, "[pending 0]")

	edit := contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: "approve", EditedContent: json.RawMessage(refundOf(4000))}
	rig.Got(o.as("treasurer").Decide(t.Context(), edit))(t)
	o.show(r.ID)
	o.sees(".effect.plain", "It still needed 2 approvals", "counted as treasurer's approval", "Refund 40000 EUR")
	o.sees(".effect.warn", "admin did not hold that role", "The whole order")
	o.sees("#record", "1 of 2 approvals")
}

func TestARequestThatTooFewMayApproveNeedsAttention(t *testing.T) {
	o := newOffice(t)
	o.show(o.ask(contracts.OpenInput{OnBehalfOf: "nobody"}).ID)
	o.sees("#record", "on behalf of nobody, but no principal has that name")
	o.lacks(".count.urgent")

	o.ask(contracts.OpenInput{Title: "Deploy?", Quorum: 2})
	o.ask(contracts.OpenInput{Title: "Pay?", Role: "finanse"})
	o.sees(".count.urgent", "2")
	o.open("/attention")
	o.sees(".outcome", "Nobody has the role finanse", "The quorum is 2")
	o.click("a", "Pay?")
	o.sees("#record", "Nobody has the role finanse")
	o.server.Add("reviewer", contracts.Operator, "finanse")
	o.until("!document.querySelector('#record').innerText.includes('Warning')")
	o.lacks(".count.urgent")
	o.open("/attention")
	o.sees("main", "Nothing is stuck")
}

func TestThePeoplePageShowsAndKeepsABinding(t *testing.T) {
	o := newShop(t)
	o.open("/people")
	o.press("Add a person")
	o.fill("[name=name]", "clerk")
	o.fill("[name=ruleset]", "Shop")
	o.click("button", "Add")
	o.press("Done")
	o.sees("#principal-clerk", "Asks under the rule set shop")

	o.press("clerk")
	o.fill("[name=email]", "clerk@example.com")
	o.press("Save")
	o.sees("#principal-clerk", "clerk@example.com", "Asks under the rule set shop")
	o.press("clerk")
	o.eval("window.confirm = () => true")
	o.press("Replace the token")
	o.press("Done")
	o.sees("#principal-clerk", "Asks under the rule set shop")
	o.hides("#principal-host", "rule set")
}
