package demo

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// shopRules defines the refund. Its upper limit lets the visitor see an edit being denied.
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
  - {deny: refund, args: {amount: "> 500"}, reason: A refund may be 500 EUR at most}
defaults: {role: support, timeout: 24h}
`

// refund asks for a refund action, and calls the payments service three times: without a proof, with
// the proof, and with the same proof again.
func (s *Script) refund(ready func()) error {
	agent, paymentsURL, err := s.openShop()
	if err != nil {
		return err
	}
	request, err := agent.Open(s.ctx, contracts.OpenInput{
		Action: "refund", Content: json.RawMessage(`{"order": "1044", "amount": 400, "currency": "EUR"}`), Priority: "P1",
	})
	if err != nil {
		return err
	}
	ready()
	select {
	case <-s.introduced:
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
	if err := s.callPayments(paymentsURL, "without a proof", ""); err != nil {
		return err
	}
	approval, err := agent.Await(s.ctx, request.ID)
	if err != nil {
		return s.reportOutcome("The refund", err)
	}
	if err := s.callPayments(paymentsURL, "with the proof of your approval", approval.Proof); err != nil {
		return err
	}
	return s.callPayments(paymentsURL, "with the same proof again", approval.Proof)
}

// openShop stores the rule set, lets the visitor approve refunds, and starts the payments service. It
// returns an agent that is bound to the rule set.
func (s *Script) openShop() (agent *client.Client, paymentsURL string, err error) {
	if _, err := s.admin.PutRuleSet(s.ctx, contracts.PutRuleSetInput{Name: "shop", Source: shopRules}); err != nil {
		return nil, "", err
	}
	if _, err := s.admin.UpdatePrincipal(s.ctx, contracts.UpdatePrincipalInput{Name: "admin", Roles: []string{"support"}}); err != nil {
		return nil, "", err
	}
	agent, err = s.addProgram("shop-agent", "shop")
	if err != nil {
		return nil, "", err
	}
	redeemer, err := s.addProgram("payments", "")
	if err != nil {
		return nil, "", err
	}
	paymentsURL, err = s.servePayments(redeemer)
	return agent, paymentsURL, err
}

// addProgram adds a principal of the kind agent, and connects with its token.
func (s *Script) addProgram(name, ruleSet string) (*client.Client, error) {
	credential, err := s.admin.AddPrincipal(s.ctx, contracts.AddPrincipalInput{Name: name, Kind: contracts.Agent, RuleSet: ruleSet})
	if err != nil {
		return nil, err
	}
	return s.system.Connect(s.ctx, credential.Token)
}

// callPayments posts a proof to the payments service, and logs the answer.
func (s *Script) callPayments(url, how, proof string) error {
	call, err := http.NewRequestWithContext(s.ctx, http.MethodPost, url, strings.NewReader(proof))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	s.logf("The agent calls the payments service at %s %s.", url, how)
	s.logf("  %s: %s", response.Status, strings.TrimSpace(string(answer)))
	return nil
}
