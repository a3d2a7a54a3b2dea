package cli_test

import (
	"testing"

	"github.com/countersign/countersign/contracts"
)

func TestEraseShowsWhatWouldGoAndAsks(t *testing.T) {
	w := newWorld(t)
	asker, id := w.ask("Refund Ann?", "--data-subject", "ann@example.com")
	erase := func(more ...string) []string {
		return append([]string{"erase", "--data-subject", "ANN@example.com"}, more...)
	}
	w.run("admin", "show", id).exits(0).prints("ann@example.com")
	w.run("admin", erase("--dry-run")...).exits(0).prints("Unfinished", "countersign cancel "+id).says("nothing was erased")
	w.run("admin", erase()...).exits(1).says("countersign cancel " + id)
	w.run("admin", "cancel", id).exits(0)
	asker.wait().exits(5)

	added := w.run("admin", "legal-hold", "add", id, "--reason", "Case 7", "--json").exits(0)
	equal(t, "warning", added.Stderr, "")
	hold := decode[contracts.LegalHold](t, added.Stdout)
	w.run("admin", "legal-hold", "list").exits(0).prints(hold.ID, id, "Case 7")
	w.run("admin", erase()...).exits(1).says(hold.ID)
	w.run("admin", "legal-hold", "release", hold.ID).exits(0).prints("is released", "repeat that erasure")
	w.run("admin", "erase", "--counterparty", "ann@example.com").exits(0).prints("No record matches", "matched separately")

	onTerminal(t, w.As("admin", erase()...)).press("\n", "[y/N]").wait().exits(1).unwrapped().prints(id, "nothing was erased")
	equal(t, "title", w.get(id).Title, "Refund Ann?")
	onTerminal(t, w.As("admin", erase()...)).press("y\n", "[y/N]").wait().exits(0).prints("erased 1 record", "countersign compact")
	w.run("admin", "erase", id).exits(0).prints("No record matches")
	w.run("admin", "erase", "list").exits(0).prints("data_subject")
	w.run("admin", "list").exits(0).prints("(erased)")
	w.run("admin", "show", id).exits(0).prints("Erased", "content and comments are gone")
	w.run("admin", "approve", id).exits(1).says("has been erased")

	for _, args := range [][]string{{"erase"}, erase(id), {"erase", "--counterparty", ""}, {"legal-hold", "add", id}} {
		w.run("admin", args...).exits(2)
	}
	w.run("admin", erase("--data-subject", "bob@example.com")...).exits(2).says("given twice")
	w.run("admin", "erase", "ann@example.com").exits(2).says("--data-subject")
	w.run("admin", "legal-hold", "add", "--data-subject", "anne@example.com", "--reason", "Case 8").exits(0).says("no record has this name")
}
