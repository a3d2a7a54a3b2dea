package systemtest

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// shopRules has its four rules on lines 12 to 15.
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

// shop is a world whose agent is bound to the rule set "shop".
type shop struct{ *world }

func newShop(t *testing.T) shop { return openShop(newWorld(t)) }

func openShop(world *world) shop {
	w := shop{world}
	w.add("helpdesk", contracts.Operator, "support")
	w.add("treasurer", contracts.Operator, "finance")
	w.add("controller", contracts.Operator, "finance")
	w.add("payments", contracts.Agent)
	w.setRules()
	w.bind("agent", "shop")
	return w
}

// changedRules returns shopRules with each old text replaced by the new text that follows it.
func (w shop) changedRules(oldAndNew ...string) string {
	w.Helper()
	source := shopRules
	for i := 0; i < len(oldAndNew); i += 2 {
		w.contains(source, oldAndNew[i])
		source = strings.Replace(source, oldAndNew[i], oldAndNew[i+1], 1)
	}
	return source
}

func (w shop) setRules(oldAndNew ...string) *contracts.RuleSetUpdate {
	w.Helper()
	return got(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: w.changedRules(oldAndNew...)}))(w)
}

func (w shop) bind(principal, ruleSet string) {
	w.Helper()
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: principal, RuleSet: &ruleSet}))(w)
}

func refundArguments(amount string) string {
	return `{"order":"1042","amount":` + amount + `,"currency":"EUR"}`
}

func refundOf(amount string) contracts.OpenInput {
	return contracts.OpenInput{Action: "refund", Content: raw(refundArguments(amount))}
}

func (w shop) refund(amount string) *contracts.Request {
	w.Helper()
	return got(w.agent.Open(w.ctx, refundOf(amount)))(w)
}

// refunds opens a refund of each amount, and returns the terms of each request.
func (w shop) refunds(amounts ...string) (all []string) {
	w.Helper()
	for _, amount := range amounts {
		all = append(all, termsOf(w.refund(amount)))
	}
	return all
}

// termsOf returns "allowed" if a rule allowed r, and otherwise its role and quorum, as in "finance:2".
func termsOf(r *contracts.Request) string {
	if r.State == contracts.StateApproved && r.Quorum == 0 {
		return "allowed"
	}
	return fmt.Sprintf("%s:%d", r.Role, r.Quorum)
}

func (w shop) approveAs(r *contracts.Request, names ...string) *contracts.Request {
	w.Helper()
	for _, name := range names {
		r = got(w.overHTTP(name).Decide(w.ctx, approval(r)))(w)
	}
	return r
}

func (w shop) editAs(name string, r *contracts.Request, amount string) (*contracts.Request, error) {
	in := approval(r)
	in.EditedContent, in.Comment = raw(refundArguments(amount)), "edited by "+name
	return w.overHTTP(name).Decide(w.ctx, in)
}

func (w shop) resume(r *contracts.Request) (*contracts.Resumption, error) {
	return w.agent.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"})
}

// proofOf resumes an approved request, and returns its proof.
func (w shop) proofOf(r *contracts.Request) string {
	w.Helper()
	out := got(w.resume(r))(w)
	w.same([]any{out.Outcome, out.Proof != ""}, []any{contracts.StateApproved, true})
	return out.Proof
}

// redeem makes one attempt to redeem a proof as the payments service, with a new key.
func (w shop) redeem(proof string) error {
	return failure(w.overHTTP("payments").Redeem(w.ctx, contracts.RedeemInput{Proof: proof, Key: rand.Text()}))
}

func (w shop) invalid(err error, field string) {
	w.Helper()
	w.same(w.is(err, client.ErrInvalid).Field, field)
}
