package main

import "github.com/countersign/countersign/contracts"

const ruleSet = `actions:
  refund: {proof_ttl: 24h, redeemers: [host]}
rules:
  - {allow: refund, args: {amount: "> 0 <= 50"}, up_to: {sum: amount, max: 100, per: 720h}}
`

// storeActions has a member of a team use 90 of the 100 that its rules allow. One of its two proofs is redeemed.
func (w *writer) storeActions() {
	got(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "refunds", Source: ruleSet}))
	in := contracts.AddPrincipalInput{Name: "bound", Kind: contracts.Agent, RuleSet: "refunds", Teams: []string{"support"}}
	w.Tokens[in.Name] = got(w.admin.AddPrincipal(w.ctx, in)).Token
	bound := w.connect(in.Name)
	for _, name := range []string{"redeemed proof", "open proof"} {
		r := got(bound.Open(w.ctx, contracts.OpenInput{Action: "refund", Content: raw(`{"amount":45}`)}))
		w.IDs[name] = got(bound.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "first"})).Proof
	}
	got(w.host.Redeem(w.ctx, contracts.RedeemInput{Proof: w.IDs["redeemed proof"], Key: "first"}))
}
