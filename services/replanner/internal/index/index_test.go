package index_test

import (
	"errors"
	"strconv"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/replanner/internal/index"
	"github.com/countersign/countersign/services/replanner/internal/rules"
)

func TestAPrincipalHasTenThousandActiveLineagesAtMost(t *testing.T) {
	x := index.New(func(string) {}, nil)
	id := func(n int) string { return record.DeriveID("lineage", strconv.Itoa(n)) }
	store := func(n int, state contracts.LineageState) {
		x.Apply([]ledger.Entry[rules.Record]{{State: rules.Record{Lineage: &rules.Lineage{ID: id(n), Owner: "host", State: state}}}})
	}
	reserve := func(owner string, n int, want error) func() {
		t.Helper()
		undo, err := x.Reserve(owner, id(n))
		if !errors.Is(err, want) {
			t.Fatalf("lineage %d of %s: got %v, want %v", n, owner, err, want)
		}
		return undo
	}
	for n := range 9999 {
		store(n, contracts.LineageActive)
	}
	undo := reserve("host", -1, nil)
	reserve("host", -2, contracts.CapacityExceeded)
	reserve("other", -3, nil)
	undo()
	undo = reserve("host", -2, nil)
	store(-2, contracts.LineageActive)
	undo() // its write had timed out, and landed
	reserve("host", -4, contracts.CapacityExceeded)
	store(0, contracts.LineageCompleted)
	reserve("host", -4, nil)
}
