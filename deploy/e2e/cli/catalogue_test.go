package cli_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const priceList = `{
  "sample_spec": {"mode": "one of several", "input_cost_per_token": 0.0},
  "acme/large:2": {"litellm_provider": "acme", "mode": "chat", "max_input_tokens": 2000000.0, "supports_vision": true,
    "input_cost_per_token": 1.1000000000000001e-06, "output_cost_per_token": 4e-06, "output_cost_per_token_above_200k_tokens": 8e-06},
  "acme/paint": {"litellm_provider": "acme", "mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0, "output_cost_per_image": 0.04},
  "acme/preview": {"litellm_provider": "acme", "mode": "chat"},
  "acme/typo": {"litellm_provider": "acme", "mode": "chat", "input_cost_per_token": 0.5, "output_cost_per_token": 1.5},
  "home/tiny": {"litellm_provider": "home", "mode": "chat", "input_cost_per_token": 0.0, "output_cost_per_token": 0.0},
  "odd\u001b[2Jname": {"litellm_provider": "acme", "input_cost_per_token": 1e-06}
}`

func TestImportSaysWhatItSkippedAndWhy(t *testing.T) {
	w := newWorld(t)
	file := rig.File(t, "prices.json", priceList)
	run(t, bare(t, "catalogue", "import", "models", file, "--dry-run", "--names")).exits(0).prints("acme/preview", `odd\u001b[2Jname`, "Nothing was set")
	w.run("admin", "catalogue", "show", "models").exits(1).says("not_found")

	w.run("admin", "catalogue", "import", "models", file).exits(0).prints(
		"Of 7 entries, 3 can be used", "1  not a model", "1  no price", "1  billed in units", "1  the price rises with the size of a call",
		"wrong unit\n        |     acme/typo\n", "and :free ones\n        |     home/tiny\n", "Catalogue models has 3 candidates in USD, at revision 1")
	again := decode[struct {
		Catalogue      contracts.Catalogue
		Skipped, Noted map[string][]string
	}](t, w.feed("admin", priceList, "catalogue", "import", "models", "-", "--json").exits(0).Stdout)
	equal(t, "the revision", again.Catalogue.Revision, 1)
	same(t, "other units", again.Skipped["other_units"], "acme/paint")
	same(t, "tiered", again.Noted["highest_tier"], "acme/large:2")

	hasRows(t, w.run("agent", "catalogue", "show", "models").exits(0).Stdout, "1.1000000000000001/1M 8/1M - - 2000000 acme/large:2")
	w.run("agent", "catalogue", "show", "models", "acme/paint").exits(1).says("has no acme/paint")
	w.run("admin", "catalogue", "import", "models", file, "--valid-for", "30d").exits(0)
	w.run("agent", "catalogue", "show", "models", "acme/large:2").exits(0).prints("8 USD for 1000000 output_token", "Capabilities  vision", "Domain        acme", "Valid until")

	w.run("host", "catalogue", "import", "models", file).exits(1).says("forbidden")
	w.feed("admin", `{"currency": "USD"}`, "catalogue", "import", "models", "-").exits(1).says("no model with a price")
	w.feed("admin", priceList[:200], "catalogue", "import", "models", "-").exits(1).says("not JSON", "line 4")
	equal(t, "candidates", rig.Got(w.admin.GetCatalogue(t.Context(), "models"))(t).Size, 3)
}

func TestWhatShowPrintsCanBeSetAgain(t *testing.T) {
	w := newPlanWorld(t)
	w.feed("admin", "tie_breakers: fewer_nodes\npermit_ttl_ms: 5e3", "policy", "set", "models", "-").exits(0).prints("fewer_nodes", "5s")
	w.run("admin", "budget", "set", "models", "--catalogue", "models", "--candidate", "small", "--usage", "request=2.5").exits(0).prints("2.5 USD", "request=2.5 on small")
	for _, what := range []string{"catalogue", "policy", "budget"} {
		shown := w.run("host", what, "show", "models", "--json").exits(0).Stdout
		w.feed("admin", shown, what, "set", "models", "-").exits(0)
		w.run("host", what, "show", "models", "--json").exits(0).printsOnly(shown)
	}
	twice := "currency: USD\ncandidates:\n" + strings.Repeat("  - {id: a, prices: {request: {amount: 1}}}\n", 2)
	w.feed("admin", twice, "catalogue", "set", "models", "-").exits(1).says("standard input:4: candidates[1].id: a is in the catalogue twice")
}

func TestFlagsChangeABudgetOrAPolicyAndKeepTheRest(t *testing.T) {
	w := newPlanWorld(t)
	set := func(args ...string) result {
		return w.run("admin", append([]string{"budget", "set", "demo"}, args...)...)
	}
	set("--role", "finance", "--quorum", "2", "--valid-for", "30d").exits(0)
	set("--amount", "20").exits(0).prints("20 USD", "Catalogue     models", "Role          finance", "Quorum        2", "Valid until")
	set("--role", "").exits(2).says("--role", "empty")
	set("--quorum", "0").exits(2).says("too small")
	set("--amount", "0,8").exits(2).says("a comma")
	set("--amount", "1e999999999").exits(2).says("64 digits")
	set("--replace").exits(1).says("give --amount")
	set("--amount", "5", "--currency", "eur", "--replace").exits(1).says("--currency", "never converted")
	set("--amount", "5", "--currency", "usd", "--replace").exits(0)
	hasRows(t, w.run("host", "budget", "list").exits(0).Stdout, "demo 5 USD - - - - -")
	w.run("host", "budget", "set", "demo", "--amount", "500").exits(1).says("forbidden")

	w.run("admin", "policy", "set", "p", "--deny", "a", "--approve-privacy", "public").exits(0)
	w.run("admin", "policy", "set", "p", "--deny", "a", "--deny", "b").exits(0).prints("Denies        a, b\n", "Gated privacy public")
}

func TestAddingToACatalogueKeepsTheOtherCandidates(t *testing.T) {
	w := newPlanWorld(t)
	add := func(currency, amount string) string {
		return "currency: " + currency + "\ncandidates:\n  - {id: extra, plans_only: true, prices: {request: {amount: " + amount + "}}}\n"
	}
	w.feed("admin", add("USD", "7"), "catalogue", "add", "models", "-").exits(0)
	w.feed("admin", add("USD", "9"), "catalogue", "add", "models", "-").exits(0)
	w.feed("admin", add("EUR", "8"), "catalogue", "add", "models", "-").exits(1).says("has prices in USD")
	w.run("host", "catalogue", "show", "models", "small", "extra").exits(0).prints("small", "9 USD", "metered calls are refused")
}
