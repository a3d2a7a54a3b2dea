package cli_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestRulesSetShowAndList(t *testing.T) {
	w := newWorld(t)
	w.run("admin", "rules", "list").exits(0).printsOnly("").says("No rule sets.")
	w.run("admin", "rules", "set", "shop", rig.File(t, "rules.yaml", shopRules)).exits(0).
		printsOnly("Stored revision 1 of rule set shop, with 1 action.\n").
		says("Warning: line 15: Nobody has the role finance", "No principal is named payments")

	// The comment has characters that the command escapes elsewhere, and the file has no final line feed.
	second := strings.ReplaceAll(shopRules, "\n", "\r\n") + "#\tZoë\u00a0\u202e"
	w.setRules(second).exits(0).prints("revision 2")
	shown := w.run("admin", "rules", "show", "shop").exits(0).printsOnly(second).says("Revision 2 of rule set shop, by admin")
	w.setRules(shown.Stdout).exits(0).printsOnly("Rule set shop is unchanged at revision 2.\n")
	w.run("admin", "rules", "show", "shop", "--revision", "1").exits(0).printsOnly(shopRules)
	equal(t, "source", decode[contracts.RuleSet](t, w.run("admin", "rules", "show", "shop", "--json").exits(0).Stdout).Source, second)

	listed := w.run("admin", "rules", "list").exits(0)
	same(t, "the rule set", append(listed.column(0), listed.column(1)...), "shop", "2")
	w.run("admin", "rules", "show", "shop", "--revision", "3").exits(1).says("the newest revision of shop is 2")
	w.run("admin", "rules", "show", "shop", "--revision", "0").exits(1).printsOnly("").says("count from 1")
	w.run("agent", "rules", "show", "shop").exits(1).says("not_found")
	w.run("agent", "rules", "set", "shop", rig.File(t, "rules.yaml", "rules: []")).exits(1).says("may not set a rule set")
}

func TestRulesSetNamesTheFileAndLineOfEachMistake(t *testing.T) {
	w := newShop(t)
	wrong := strings.NewReplacer("editable", "editible", "quorum: 2", "quorum: two").Replace(shopRules)
	file := rig.File(t, "rules.yaml", wrong)
	w.run("admin", "rules", "set", "shop", file).exits(1).printsOnly("").says(file+":9: ", "\n"+file+":15: ")
	w.setRules(wrong).exits(1).says("standard input:9: ")
	problem := decode[contracts.Reply[any]](t, w.setRules(wrong, "--json").exits(1).Stderr).Error
	contains(t, problem.Detail, "\nstandard input:15: ")
	w.setRules("").exits(1).says("standard input:1: ")
	w.run("admin", "rules", "set", "shop", file+".absent").exits(1).says("no such file")
	w.run("admin", "rules", "show", "shop").exits(0).printsOnly(shopRules)
}

func TestADryRunListsTheDifferencesAndStoresNothing(t *testing.T) {
	w := newShop(t)
	small, large := w.openRefund(20), w.openRefund(400)
	w.openRefund(100)
	stricter := strings.NewReplacer("<= 0", "<= 20", "500", "300").Replace(shopRules)
	rows := strings.Split(w.setRules(stricter, "--dry-run").exits(0).prints("judged 2 of 3 recent requests differently").Stdout, "\n")
	for i, want := range []string{
		small.ID + " allow deny 12 Refund 20 EUR for order 1042",
		large.ID + " ask 1 of support ask 2 of finance 15 Refund 400 EUR for order 1042",
	} {
		equal(t, "a difference", strings.Join(strings.Fields(rows[3+i]), " "), want)
	}
	equal(t, "differences", len(decode[contracts.RuleSetUpdate](t, w.setRules(stricter, "--dry-run", "--json").exits(0).Stdout).Differences), 2)
	w.run("admin", "rules", "show", "shop").exits(0).printsOnly(shopRules)
}

func TestPrincipalsAreBoundToARuleSetAndUnbound(t *testing.T) {
	w := newShop(t)
	add := []string{"principal", "add", "bot", "--kind", "agent", "--ruleset"}
	w.run("admin", append(add, "")...).exits(2).says("--ruleset is empty")
	w.run("admin", append(add, "shpo")...).exits(1).printsOnly("").says("shpo")
	w.run("admin", append(add, "shop")...).exits(0)
	w.run("admin", "principal", "update", "bot", "--capacity-percent", "5").exits(0)
	w.run("admin", "principal", "update", "agent", "--ruleset", "").exits(0).prints("It has no rule set")
	same(t, "rule sets", w.run("admin", "principal", "list").exits(0).column(6), "-", "-", "shop", "-", "-", "-")
	w.askRefund(20).exits(1).says("not bound")
}

func TestRulesTestJudgesAnActionWithoutAServer(t *testing.T) {
	t.Parallel()
	test := func(source string, args ...string) result {
		return run(t, bare(t, append([]string{"rules", "test", "--rules", rig.File(t, "rules.yaml", source)}, args...)...)).exits(0)
	}
	test(shopRules, "refund", refundOf(20)).printsOnly(`allow

Title         Refund 20 EUR for order 1042
Rule          line 13: allow refund where amount is > 0 <= 50
Up to         a total amount of 200 in 24h0m0s
Beyond that   ask: role support, quorum 1, timeout 1h0m0s
`)
	test(strings.Replace(shopRules, "max: 200", "max: 19", 1), "refund", refundOf(20)).prints("ask: role support", "would exceed the up_to")
	test(strings.Replace(shopRules, "quorum: 2", "quorum: 2, escalate: [board]", 1), "refund", refundOf("5e3")).
		prints("ask: role finance, quorum 2", "Refund 5000 EUR", "Escalates to  board")
	test(shopRules, "refund", refundOf(-5)).prints("deny: A refund must be positive\n", "line 12")
	test(shopRules, "refund", refundOf(`"20"`)).prints("invalid: content.amount: ")
	test(shopRules, "refnud").says("no action named refnud")

	type verdict struct{ Action, Field, Title string }
	equal(t, "JSON", decode[verdict](t, test(shopRules, "refund", refundOf(true), "--json").Stdout), verdict{"invalid", "content.amount", ""})
	equal(t, "JSON", decode[verdict](t, test(shopRules, "refund", refundOf(60), "--json").Stdout), verdict{"ask", "", "Refund 60 EUR for order 1042"})
}

func TestRuleSetsAndActionsAreCompleted(t *testing.T) {
	w := newShop(t)
	same(t, "rule sets", w.offers("admin", "rules", "show", ""), "shop")
	same(t, "rule sets to replace", w.offers("admin", "rules", "set", ""), "shop")
	same(t, "bindings", w.offers("admin", "principal", "update", "agent", "--ruleset", ""), "shop")
	same(t, "actions", w.offers("agent", "ask", "--action", ""), "refund")
	same(t, "the actions of an unbound principal", w.offers("host", "ask", "--action", ""))
	same(t, "proof commands", w.offers("admin", "proof", ""), "keys", "redeem", "rotate", "verify")
}
