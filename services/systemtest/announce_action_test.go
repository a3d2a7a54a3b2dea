package systemtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func TestANoticeNamesTheRuleAndMarksAnAgentsOwnTitle(t *testing.T) {
	w := newDesk(t, byRole)
	s := openShop(w.world)
	s.setRules("role: support}\n  -", "role: support, reason: See https://wiki.example.com}\n  -")
	s.refund("20")
	w.is(failure(w.agent.Open(w.ctx, refundOf("-5"))), client.ErrDenied)
	action, plain := s.refund("400"), w.open(contracts.OpenInput{Title: "Refund 5 EUR"})
	s.refund("5000")
	w.same(w.told(), []string{"requested " + action.ID, "requested " + plain.ID})

	data := w.body(w.hook.Received()[0]).Data
	w.same([]any{data["action"], data["ruleset"], data["rule"]},
		"[refund shop map[line:14 reason:See https://wiki.example.com revision:2 ruleset:shop text:"+action.Rule.Text+"]]")
	w.contains(data["text"].(string), "which the server wrote", "line 14 of the rule set shop", "https[:]//wiki[.]example")
	data = w.body(w.hook.Received()[1]).Data
	w.same([]any{data["action"], data["ruleset"], data["rule"]}, "[<nil> shop <nil>]")
	w.contains(data["text"].(string), `in the asker's own words, which no rule has checked: "Refund 5 EUR"`)

	mail := w.mail.Await(1)[0]
	w.contains(mail.Text, "line 15 of the rule set shop: ask refund", "> 500")
	w.lacks(mail.Text, "asker wrote", "own words")
}

func TestAnEditTellsTheRoleThatItSendsTheRequestTo(t *testing.T) {
	w := newDesk(t, byRole)
	s := openShop(w.world)
	in := refundOf("400")
	in.RemindAfterMS = minuteMS
	r := got(w.agent.Open(w.ctx, in))(w)
	want := []string{"requested " + r.ID}
	w.same(w.told(), want)

	r = got(s.editAs("helpdesk", r, "40000"))(w)
	mail := w.mail.Await(1)[0]
	w.contains(mail.Subject, "reassigned", "Refund 40000 EUR")
	w.contains(mail.Text, "needs the role finance", "2 must approve", "line 15")

	r = got(s.editAs("treasurer", r, "4000"))(w) // The role stays the same, so nobody is told.
	w.clock.Advance(time.Minute)
	w.contains(w.mail.Await(2)[1].Subject, "still waiting", "Refund 4000 EUR")
	w.same(w.told(), want)

	r = got(s.editAs("treasurer", r, "300"))(w)
	w.same(w.told(), append(want, "reassigned "+r.ID))
	got(s.editAs("helpdesk", r, "600"))(w)
	w.contains(w.mail.Await(3)[2].Subject, "reassigned", "Refund 600 EUR")
}

func TestARoleIsNotToldOfARequestThatHasAlreadyLeftIt(t *testing.T) {
	w := newDesk(t, byRole)
	s := openShop(w.world)
	resume := w.pause("notifier-notice")
	got(s.editAs("helpdesk", s.refund("400"), "40000"))(w)
	resume()
	w.contains(w.mail.Await(1)[0].Subject, "reassigned")
	w.same(len(w.told()), 0)
}

func TestTheCardsOfAnAction(t *testing.T) {
	inChannel(t, map[string]func(channel){
		"show its rule, and there is none if a rule settled it": func(w channel) {
			s := openShop(w.world)
			s.setRules("quorum: 2}", `quorum: 2, reason: "<!channel> `+strings.Repeat("&", 900)+`"}`)
			got(w.overHTTP("payments").Redeem(w.ctx, contracts.RedeemInput{Proof: s.proofOf(s.refund("20")), Key: "k"}))(w)
			w.is(failure(w.agent.Open(w.ctx, refundOf("-5"))), client.ErrDenied)
			r := s.refund("400")
			c := w.card(0, "The rule that asked, on line 14 of the rule set shop")
			w.contains(c.Ours, "which the server wrote", "action refund")
			w.same([]string{c.Sections[0], c.Sections[2]}, []string{"│ " + r.Title, "│ " + r.Rule.Text})
			w.contains(w.click(w.member("clerk", contracts.Operator, "U0CLERK", "support"), c, "Approve"), "approved")

			w.open(contracts.OpenInput{Title: "Refund 5 EUR"})
			w.lacks(w.card(1, "Title, in the asker's own words").Ours, "rule that asked")
			s.refund("5000")
			c = w.card(2, "line 15")
			w.contains(c.Sections[2], "<!channel> &&", "&…")
			w.same(len(c.Buttons), 2)
			w.lacks(w.slack.Await(3)[2].Raw, "<!channel")
		},
		"follow it from one role's channel to another's": func(w channel) {
			w.reconfigure("  app: {$slack, app_token: " + w.slack.AppToken() + "}\n" +
				"internal: {platform: app, channel: C0OPS, roles: {finance: {platform: app, channel: C0FINANCE}}}")
			s, clerk := openShop(w.world), w.member("clerk", contracts.Operator, "U0CLERK", "support")
			r := s.refund("400")
			w.card(0, "needs the role support")
			r = got(s.editAs("helpdesk", r, "40000"))(w)
			for i, channel := range []string{"C0OPS", "C0FINANCE"} {
				c := w.card(i, "needs the role finance")
				w.same([]string{c.Channel, c.Sections[0]}, []string{channel, "│ Refund 40000 EUR for order 1042"})
				w.contains(c.Ours, "line 15", "Edited by helpdesk")
			}
			w.clock.Advance(settling)
			w.contains(w.click(clerk, w.card(0, ""), "Approve"), "did nothing", "needs the role finance")
			w.click(w.member("auditor", contracts.Operator, "U0AUDITOR", "finance"), w.card(1, ""), "Approve")
			s.approveAs(r, "treasurer")
			for i := range 2 {
				w.same(len(w.card(i, "Approved by treasurer").Buttons), 0)
			}
			w.same(len(w.slack.Received()), 2)
		},
		"are not doubled when both roles share a channel": func(w channel) {
			s := openShop(w.world)
			r := s.refund("400")
			w.card(0, "Waiting")
			r = got(s.editAs("helpdesk", r, "40000"))(w)
			w.contains(w.slack.Await(2)[1].Text, "sent it to another role", "needs the role finance", "Refund 40000 EUR")
			w.same(len(w.slack.Cards()[1].Buttons), 0)
			s.approveAs(r, "treasurer", "controller")
			w.same(w.card(0, "Approved by controller").Sections[0], "│ Refund 40000 EUR for order 1042")
		},
	})
}

func TestTheEventsOfRuleSetsAndProofsReachOnlyThoseWhoMaySeeThem(t *testing.T) {
	w := newShop(t)
	const ofAgent, ofAdmin = "denied redeemed", "ruleset_put proof_key_rotated proofs_voided"
	want := map[string]string{"agent": ofAgent, "payments": "", "reviewer": ofAgent + " " + ofAdmin}

	// Each reader reads up to the event of a request of its own, which comes after all the others.
	readers := map[string]func(each func(contracts.Event) error) error{}
	for name := range want {
		for transport, c := range map[string]*client.Client{"NATS": w.overNATS(name), "HTTP": w.overHTTP(name)} {
			events := got(c.Watch(w.ctx, "approval"))(w)
			readers[name+" watching over "+transport] = func(each func(contracts.Event) error) error {
				for e, err := range events {
					w.must(err)
					if err := each(e); err != nil {
						return err
					}
				}
				return nil
			}
		}
		c := w.overNATS(name)
		subscription := got(c.Subscribe(w.ctx, "all", "approval"))(w)
		readers[name+" with a subscription"] = func(each func(contracts.Event) error) error { return c.Consume(w.ctx, subscription, each) }
	}

	w.is(failure(w.agent.Open(w.ctx, refundOf("-5"))), client.ErrDenied)
	w.must(w.redeem(w.proofOf(w.refund("20"))))
	w.setRules("max: 200", "max: 300")
	got(w.admin.RotateProofKey(w.ctx, contracts.RotateProofKeyInput{VoidEarlier: true}))(w)
	last := map[string]string{}
	for name := range want {
		last[name] = got(w.overNATS(name).Open(w.ctx, contracts.OpenInput{Title: "The end"}))(w).ID
	}

	for reader, read := range readers {
		name, _, _ := strings.Cut(reader, " ")
		var seen []contracts.Event
		w.is(read(func(e contracts.Event) error {
			if e.Subject == last[name] {
				return errEnd
			}
			first := e.Type == contracts.EventRuleSetPut && e.Data.Revision == 1 // It may precede a watch.
			if !first && slices.Contains(strings.Fields(ofAgent+" "+ofAdmin), names([]contracts.Event{e})) {
				seen = append(seen, e)
			}
			return nil
		}), errEnd)
		w.same(reader+": "+names(seen), reader+": "+want[name])
		w.same(strings.Contains(fmt.Sprint(seen), "positive"), false)
	}
}
