package services_test

import (
	"bytes"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services"
)

func TestTheReleasedMaintenanceFunctionsWorkOnTheConfiguredStore(t *testing.T) {
	ctx := t.Context()
	source := services.Config{Dir: datadir.Dir(t.TempDir()), MaxPendingApprovals: 1, MaxSessions: 1, MaxOpenDrafts: 1}
	system, err := services.Start(ctx, source)
	if err != nil {
		t.Fatal(err)
	}
	if err := system.Stop(); err != nil {
		t.Fatal(err)
	}

	var backup bytes.Buffer
	var reported uint64
	writes, err := services.Backup(ctx, source, &backup, func(done, _ uint64) { reported = done })
	if err != nil || writes == 0 || reported != writes {
		t.Fatalf("Backup wrote %d writes and reported %d: %v", writes, reported, err)
	}

	target, quiet := services.Config{Dir: datadir.Dir(t.TempDir())}, func(uint64, uint64) {}
	restored, err := services.Restore(ctx, target, bytes.NewReader(backup.Bytes()), quiet)
	if err != nil || restored.Writes != writes || len(restored.Held[contracts.HeldPrincipals]) != 2 {
		t.Fatalf("Restore returned %+v, want %d writes and the agent and the host on hold: %v", restored, writes, err)
	}

	var export bytes.Buffer
	if _, err := services.ExportAudit(ctx, target, &export, quiet); err != nil || !bytes.Contains(export.Bytes(), []byte(`"restored_at"`)) {
		t.Fatalf("the export does not show the restore: %v\n%s", err, &export)
	}
}
