package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const (
	ruleCount = 1000
	merchants = (ruleCount - 1) / 3 // Each merchant has three rules.

	// turns is how often each kind of work is measured, after one turn of warm-up.
	turns = 9
)

// refundRules returns a rule set in which all of the ruleCount rules name the same action and have
// conditions. The conditions are text, comparisons and ranges. Each text pattern begins with start. If
// that is a wildcard, the server cannot look rules up by their text, and must test every one of them.
func refundRules(start string) string {
	var file strings.Builder
	file.WriteString(`actions:
  refund:
    title: "Refund {amount} {currency} for order {order}"
    schema:
      type: object
      required: [merchant, order, amount, currency]
      additionalProperties: false
      properties:
        merchant: {type: string}
        order: {type: string, pattern: "^[A-Za-z0-9-]+$"}
        amount: {type: number, multipleOf: 0.01}
        currency: {enum: [EUR]}
        note: {type: string, maxLength: 500}
    redeemers: [payments]
rules:
  - {allow: refund, args: {amount: "> 0 <= 50"}, up_to: {sum: amount, max: 1000000000, per: 24h}}
`)
	for i := range merchants {
		fmt.Fprintf(&file, `  - {deny: refund, args: {order: "%[3]sdisputed-%[1]d-*"}}
  - {ask: refund, args: {amount: "> 50 <= %[2]d", merchant: "%[3]smerchant-%[1]d"}, role: support}
  - {ask: refund, args: {amount: "> %[2]d", merchant: "%[3]smerchant-%[1]d"}, role: support, quorum: 2}
`, i, 500+i, start)
	}
	return file.String()
}

// shop is an agent that is bound to a rule set.
type shop struct {
	*countersign
	bound *client.Client
}

func (c *countersign) openShop(ctx context.Context, name, rules string) shop {
	must(c.boss.PutRuleSet(ctx, contracts.PutRuleSetInput{Name: name, Source: rules}))
	return shop{c, c.addAgent(ctx, name+"-agent", name)}
}

func (c *countersign) addAgent(ctx context.Context, name, ruleSet string) *client.Client {
	added := must(c.boss.AddPrincipal(ctx, contracts.AddPrincipalInput{Name: name, Kind: contracts.Agent, RuleSet: ruleSet}))
	agent := must(client.Connect(ctx, c.url, added.Token))
	c.host.onClose(agent.Close)
	return agent
}

// refund makes the cycle of an action, and returns its proof. The request must be opened in the state
// want. Its content is as long as that of a plain cycle.
func (s shop) refund(ctx context.Context, merchant int, amount string, want contracts.State) (proof string, _ error) {
	key := rand.Text()
	content := fmt.Appendf(nil, `{"merchant":"merchant-%d","order":%q,"amount":%s,"currency":"EUR","note":"`, merchant, key, amount)
	content = fmt.Appendf(content, `%s"}`, payload[len(content):])
	r, err := s.bound.Open(ctx, contracts.OpenInput{Action: "refund", Key: key, Content: content})
	switch {
	case err != nil:
	case r.State != want || r.Rule.Line == 0:
		err = fmt.Errorf("a refund of %s is %s because of %+v, want %s because of a rule", amount, r.State, r.Rule, want)
	case want == contracts.StatePending:
		err = s.approve(ctx, r.ID, r.Digest)
	}
	if err != nil {
		return "", err
	}
	taken, err := s.bound.Resume(ctx, contracts.ResumeInput{ID: r.ID, Key: rand.Text()})
	if err != nil {
		return "", err
	}
	if taken.Proof == "" {
		return "", fmt.Errorf("the outcome is %q and has no proof", taken.Outcome)
	}
	return taken.Proof, nil
}

// actions compares the cycles of actions, and the redeeming of their proofs, with plain cycles. The
// kinds of work take turns on one server, t.size at a time, so that a change in the machine's speed
// affects them alike. Each figure is the median of the turns, and each ratio compares work with the
// plain cycles of the same turn.
func actions(ctx context.Context, c *countersign, t trial) figures {
	must(c.boss.UpdatePrincipal(ctx, contracts.UpdatePrincipalInput{Name: "admin", Roles: []string{"support"}}))
	s, unindexed := c.openShop(ctx, "shop", refundRules("")), c.openShop(ctx, "unindexed", refundRules("*"))
	payments, proofs := c.addAgent(ctx, "payments", ""), make([]string, t.size)
	kinds := []struct {
		name string
		one  func(i int) error
	}{
		{"plain", func(int) error { return approve(ctx, c) }},
		{"asked", func(i int) (err error) {
			proofs[i], err = s.refund(ctx, i%merchants, "399.99", contracts.StatePending)
			return err
		}},
		{"unindexed", func(i int) error {
			_, err := unindexed.refund(ctx, i%merchants, "399.99", contracts.StatePending)
			return err
		}},
		{"allowed", func(i int) error {
			_, err := s.refund(ctx, i%merchants, "19.99", contracts.StateApproved)
			return err
		}},
		{"redeem", func(i int) error {
			_, err := payments.Redeem(ctx, contracts.RedeemInput{Proof: proofs[i], Action: "refund", RuleSet: "shop"})
			return err
		}},
	}
	measured := map[string][]float64{}
	for range 1 + turns {
		turn := figures{}
		for _, kind := range kinds {
			began, used := time.Now(), busy(servers()...)
			repeat(t.size, t.clients, kind.one)
			turn[kind.name+"_rate"] = float64(t.size) / time.Since(began).Seconds()
			turn[kind.name+"_us"] = float64((busy(servers()...) - used).Microseconds()) / float64(t.size)
			turn[kind.name+"_share"] = turn[kind.name+"_rate"] / turn["plain_rate"]
		}
		for name, value := range turn {
			measured[name] = append(measured[name], value)
		}
	}
	out := figures{}
	for name, values := range measured {
		out[name] = quantile(values[1:], .5)
	}
	return out
}
