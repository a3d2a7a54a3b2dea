package audit_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/countersign/countersign/internal/audit"
	"github.com/countersign/countersign/internal/datadir"
)

// The binary of commit 2bd9a64 wrote export.jsonl on a cluster. A later one erased a request and a draft from that cluster,
// retired what was finished, and wrote compacted.jsonl. If this test fails, correct the code and not the files.
func TestAnExportOfFormat1VerifiesAndComparesWithALaterOne(t *testing.T) {
	key, err := datadir.ReadAuditPublicKey("testdata/format1/audit.pub")
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) *bytes.Reader {
		export, err := os.ReadFile("testdata/format1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return bytes.NewReader(export)
	}
	if s, err := audit.Verify(read("export.jsonl"), key); err != nil || s.Entries != 21 {
		t.Fatalf("it has %d entries: %v", s.Entries, err)
	}
	c, err := audit.Compare(read("export.jsonl"), read("compacted.jsonl"), key)
	if err != nil || c.Same != 5 || c.Retired != 16 || c.Differing != 0 {
		t.Fatalf("got %+v: %v", c, err)
	}
}
