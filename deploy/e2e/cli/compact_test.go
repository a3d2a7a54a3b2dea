package cli_test

import (
	"os"
	"testing"

	"github.com/countersign/countersign/services/maintenance"
)

func TestACompactionCanBeTriedAndRepeated(t *testing.T) {
	w := newWorld(t)
	revoked := w.file("orders", "--text", "Shipped.")
	w.run("admin", "draft", "revoke", revoked.ID, "--evidence", "Not needed").exits(0)
	w.run("admin", "erase", revoked.ID).exits(0)
	w.run("admin", "counterparty", "set", "Ann", "--fact", "Lives in Leeds").exits(0)

	dryRun := []string{"compact", "--older-than", "1ms", "--dry-run"}
	w.run("admin", dryRun...).exits(0).prints("Erased content is still on the disk", "would retire", ". What is kept includes 1 older record that names")
	w.run("admin", "draft", "show", revoked.ID).exits(0)

	w.RetireRequests()
	w.run("admin", dryRun...).exits(0).prints("No erased content is on the disk")
	w.run("admin", "show", revoked.ID).exits(1).says("gone")
	w.run("admin", "draft", "show", revoked.ApprovalID).exits(1).says("gone")
	w.run("admin", "erase", "--data-subject", "anne").exits(0).prints("No record matches", "Check the spelling")

	w.Signal(os.Interrupt)
	w.Wait()
	again := decode[maintenance.Compacted](t, w.run("admin", "compact", "--json").exits(0).Stdout)
	equal(t, "writes after a compaction that had nothing to remove", again.WritesAfter, again.WritesBefore)
}
