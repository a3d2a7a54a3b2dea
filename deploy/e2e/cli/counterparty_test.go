package cli_test

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestARecordedContractRefusesDrafts(t *testing.T) {
	w := newWorld(t)
	set := func(name string, args ...string) result {
		return w.run("admin", append([]string{"counterparty", "set", name}, args...)...)
	}
	w.run("admin", "counterparty", "list").exits(0).says("No counterparties.")
	for range 2 { // the second changes nothing
		shown := set("Acme", "--contract", "signed", "--evidence", "MSA 114", "--destination", "local:orders", "--fact", "Pays late, in cash").exits(0).Stdout
		for _, line := range []string{"Contract      signed", "MSA 114", "local:orders", "Pays late, in cash"} {
			equal(t, "copies of "+line, strings.Count(shown, line), 1)
		}
	}
	set(" ACME", "--contract", "signed", "--fact", "New buyer").exits(0).prints("Counterparty  Acme", "MSA 114", "local:orders", "Pays late", "New buyer")
	same(t, "names", w.run("host", "counterparty", "list").exits(0).column(4), "Acme")

	w.run("agent", filing("other", "--text", "A discount?")...).exits(1).says("baseline_refused", "MSA 114", "--force-despite-signed-contract")
	w.run("agent", "draft", "file", "--counterparty", "An alias", "--channel", "orders", "--text", "A discount?").exits(1).says("baseline_refused")
	o := w.file("orders", "--text", "A discount?", "--force-despite-signed-contract")
	w.answering("n\n", "approve", o.ID).prints("WARNING       Filed by force: Acme has a signed contract (MSA 114).", "On record", "New buyer")

	p := decode[contracts.Counterparty](t, set("Acme", "--contract", "none", "--json").exits(0).Stdout)
	equal(t, "contract", p.Contract, contracts.Contract{Status: contracts.ContractNone})
	equal(t, "facts", len(p.Facts), 2)
	equal(t, "warnings", len(w.file("orders", "--text", "A discount?").Warnings), 0)
	set("Acme", "--replace").exits(0)
	p = decode[contracts.Counterparty](t, w.run("admin", "counterparty", "show", "acme", "--json").exits(0).Stdout)
	equal(t, "facts and destinations", len(p.Facts)+len(p.Destinations), 0)

	set("Smith / Sons & Co?").exits(0).prints("Smith / Sons & Co?")
	set("Globex", "--destination", "orders").exits(2).says("PLATFORM:CHANNEL")
	set("Globex", "--destination", "mail:orders@example.com").exits(1).says("no platform named mail")
	set("Globex", "--contract", "verbal").exits(1).says("none, signed, delivered")
	w.run("agent", "counterparty", "set", "Globex").exits(1).says("forbidden")
	w.run("admin", "counterparty", "show", "Globex").exits(1).says("not_found")
}

func TestAnErasedDraftIsShownAsErased(t *testing.T) {
	w := newWorld(t)
	o := w.file("orders", "--text", "Your order has shipped.", "--data-subject", "ada@example.com")
	w.run("admin", "draft", "show", o.ID).exits(0).prints("Data subject", "ada@example.com")
	w.decide(o.ApprovalID, contracts.DecideInput{Verdict: contracts.Reject, Comment: "Not yet"})
	if _, err := w.admin.AwaitObligation(t.Context(), o.ID); err != nil {
		t.Fatal(err)
	}
	w.run("admin", "erase", "--data-subject", "ada@example.com", "--yes").exits(0)

	shown := w.run("admin", "draft", "show", o.ID).exits(0).prints("rejected", "reject by admin", "have been erased").Stdout
	listed := w.run("admin", "draft", "list").exits(0).prints("local (erased)").Stdout
	for _, text := range []string{"Acme", "orders", "shipped", "ada@", "Not yet"} {
		equal(t, "copies of "+text, strings.Count(shown+listed, text), 0)
	}
	w.run("admin", "draft", "show", o.ApprovalID).exits(1).says("erased draft")
	w.run("admin", "draft", "file-again", o.ID).exits(1).says("gone")
}
