package systemtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/pkg/client"
)

func TestEachRevisionOfARuleSetIsKeptAndExported(t *testing.T) {
	w := newShop(t)
	same, second := w.setRules(), w.setRules("max: 200", "max: 300")
	w.same([]any{same.Changed, same.Revision, second.Changed, second.Revision}, []any{false, 1, true, 2})

	mistaken := contracts.PutRuleSetInput{Name: "shop", Source: w.changedRules("quorum: 2", "quorom: 2")}
	w.contains(w.is(failure(w.admin.PutRuleSet(w.ctx, mistaken)), client.ErrInvalid).Detail, "shop:15:", "quorom")
	w.restart(0)

	sources := []string{shopRules, w.changedRules("max: 200", "max: 300")}
	for i, source := range sources {
		w.same(got(w.reviewer.GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop", Revision: int64(i + 1)}))(w).Source, source)
	}
	w.is(failure(w.admin.GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop", Revision: 3})), client.ErrNotFound)

	var exported []string
	lines := w.export()
	for _, line := range lines[:len(lines)-1] {
		var e audit.Entry
		w.must(json.Unmarshal([]byte(line), &e))
		if e.RuleSet != nil {
			exported = append(exported, e.RuleSet.Source)
		}
	}
	w.same(exported, sources)
	got(w.verify(w.cfg.Dir, lines...))(w)

	w.restore(w.backUp())
	w.same(got(w.admin.GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop", Revision: 1}))(w).Source, shopRules)
}

func TestOnlyAnAdminChangesRuleSetsAndBindings(t *testing.T) {
	eachTransport(t, func(world *world, as func(string) *client.Client) {
		w := openShop(world)
		for _, name := range []string{"agent", "host", "reviewer"} {
			w.is(failure(as(name).PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: "rules: []"})), client.ErrForbidden)
			w.is(failure(as(name).UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", RuleSet: new("")})), client.ErrForbidden)
			w.is(failure(as(name).RotateProofKey(w.ctx, contracts.RotateProofKeyInput{})), client.ErrForbidden)
		}
		w.invalid(failure(as("admin").UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "agent", RuleSet: new("shpo")})), "ruleset")
		w.invalid(failure(as("admin").AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: "bot", Kind: contracts.Agent, RuleSet: "shpo"})), "ruleset")

		own := got(as("agent").GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop"}))(w)
		w.same([]any{len(own.Actions), own.Actions[0].Name, own.Actions[0].Redeemers}, []any{1, "refund", "[payments]"})
		w.is(failure(as("payments").GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop"})), client.ErrNotFound)
		w.is(failure(as("agent").ListRuleSets(w.ctx, contracts.ListRuleSetsInput{})), client.ErrForbidden)

		got(as("admin").PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "billing", Source: "rules: []"}))(w)
		first := got(as("reviewer").ListRuleSets(w.ctx, contracts.ListRuleSetsInput{Limit: 1}))(w)
		rest := got(as("reviewer").ListRuleSets(w.ctx, contracts.ListRuleSetsInput{Cursor: first.Next}))(w)
		w.same([]any{len(first.Items), first.Items[0].Name, len(rest.Items), rest.Items[0].Name}, []any{1, "billing", 1, "shop"})
	})
}

func TestAChangeOfRulesOrBindingAppliesToTheNextCallOnEveryReplica(t *testing.T) {
	w := newShop(t)
	w.addReplica()
	for range 10 {
		w.setRules("<= 0", "<= 400")
		w.is(failure(w.agent.Open(w.ctx, refundOf("400"))), client.ErrDenied)
		w.setRules()
		w.same(w.refunds("400"), "[support:1]")

		w.bind("agent", "")
		w.same(w.open(contracts.OpenInput{}).Role, "")
		w.bind("agent", "shop")
		w.same(w.open(contracts.OpenInput{}).Role, "support")
	}
}

func TestADryRunListsWhatWouldHaveBeenJudgedDifferently(t *testing.T) {
	w := newShop(t)
	w.refunds("50", "50", "50", "100", "5000")
	got(w.editAs("helpdesk", w.refund("400"), "60"))(w)
	w.is(failure(w.agent.Open(w.ctx, refundOf("0"))), client.ErrDenied)
	w.open(contracts.OpenInput{})

	differences := func(change ...string) (all []string) {
		update := got(w.admin.PutRuleSet(w.ctx, contracts.PutRuleSetInput{Name: "shop", Source: w.changedRules(change...), DryRun: true}))(w)
		w.same(update.Checked, 7)
		for _, d := range update.Differences {
			all = append(all, fmt.Sprint(strings.Fields(d.Title)[1], " ", d.Before.Ruling, ">", d.After.Ruling, " ", d.After.Role))
		}
		return all
	}
	w.same(differences(), "[]")
	w.same(differences("max: 200", "max: 100", "<= 500", "<= 300", "> 500", "> 300"), "[50 allow>ask support 400 ask>ask finance]")
	w.same(differences("amount: {type: number}", "amount: {type: number, maximum: 1000}"), "[5000 ask>invalid ]")
	w.same(got(w.admin.GetRuleSet(w.ctx, contracts.GetRuleSetInput{Name: "shop"}))(w).Revision, 1)
}

func TestStoringARuleSetWarnsOfNamesThatMatchNothing(t *testing.T) {
	w := newShop(t)
	w.same(w.setRules().Warnings, "[]")
	warnings := w.setRules("role: finance", "role: finanse", "[payments]", "[paymnets]", "deny: refund", "deny: refnud").Warnings
	w.contains(strings.Join(warnings, "\n"), "line 15: Nobody has the role finanse", "paymnets", "line 12: no action is named refnud")
}

func TestTheLastOfManyRulesAppliesAfterARestart(t *testing.T) {
	w := newShop(t)
	var many strings.Builder
	for i := range 300 {
		fmt.Fprintf(&many, "  - {deny: refund, args: {order: blocked-%d}}\n", i)
	}
	w.setRules("defaults:", many.String()+"defaults:")
	w.restart(0)
	w.same(w.refunds("20", "400"), "[allowed support:1]")
	blocked := contracts.OpenInput{Action: "refund", Content: raw(`{"order":"blocked-299","amount":1,"currency":"EUR"}`)}
	w.contains(w.is(failure(w.agent.Open(w.ctx, blocked)), client.ErrDenied).Detail, "line 315")
}

// A release that reads only format 1 would ignore the binding, so it must refuse the record.
func TestABoundPrincipalIsStoredInAFormatAboveTheFirst(t *testing.T) {
	w := newShop(t)
	bucket := got(w.private().Stream(w.ctx, "KV_countersign_identity"))(w)
	data := w.unpacked(got(bucket.GetLastMsgForSubject(w.ctx, "$KV.countersign_identity.rec.agent"))(w).Data)
	var stored struct{ Format int }
	w.must(json.Unmarshal(data, &stored))
	w.contains(string(data), `"ruleset":"shop"`)
	w.same(stored.Format > 1, true)
}
