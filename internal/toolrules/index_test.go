package toolrules

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestTheIndexLeavesOutOnlyRulesThatCannotMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	one := func(among ...string) string { return among[random.IntN(len(among))] }
	pattern := func() string {
		return one(`k`, `K`, `ka`, `k*`, `ka*b`, `"*a"`, `"*"`, `" k"`, `"k *"`, `5`, `5.0`, `5*`, `"> 4"`, `"true"`, `ſ`, `k@a.b`, `"http://k/*"`, `é`)
	}
	value := func() string {
		return one(`"k"`, `"\u212a"`, `" k "`, `"KA"`, `"kab"`, `"k a"`, `""`, `"s"`, `5`, `5e0`, `"05"`, `true`, `null`, `[]`, `{}`, `["x", "k"]`, `{"c": "k"}`,
			`"x, k"`, `"[\"ka\"]"`, `"x <k@a.b>"`, `"//K:80"`, `"http://0x7f"`, `"e\u0301"`, `"{\"c\":1,\"c\":2}"`, `1`)
	}
	var file strings.Builder
	file.WriteString("actions: {act: {}}\nrules:\n")
	for range 300 {
		first := one(pattern(), pattern(), fmt.Sprintf("[%s, %s]", pattern(), pattern()))
		second := one("", ", b: "+pattern(), ", b.c: "+pattern())
		shell := one("", "", "", ", shell: {line: ls}")
		fmt.Fprintf(&file, "  - {%s: act, args: {a: %s%s}%s}\n", one("allow", "ask", "deny"), first, second, shell)
	}
	rules, err := ParseRuleSet("test", []byte(file.String()))
	if err != nil {
		t.Fatal(err)
	}
	matched, skipped := 0, 0
	for range 1000 {
		call := Call{Tool: "act", Arguments: fmt.Appendf(nil, `{%q: %s, %q: %s}`, one("a", "a", "A", "z"), value(), one("b", "b.c"), value())}
		arguments, err := call.parseArguments()
		if err != nil {
			t.Fatal(err)
		}
		candidates := rules.actions["act"].rules.candidates(arguments)
		skipped += len(rules.rules) - len(candidates)
		for _, rule := range rules.rules {
			matches := rule.fit(&call, arguments) > noFit
			if (matches || rule.shell != nil) && !slices.Contains(candidates, rule) {
				t.Fatalf("the index leaves out %q for %s", rule.text(), call.Arguments)
			}
			if matches {
				matched++
			}
		}
	}
	if matched < 1000 || skipped < 1000 {
		t.Errorf("only %d rules matched, and %d were left out", matched, skipped)
	}
}
