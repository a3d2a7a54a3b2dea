package rules_test

import (
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/delivery/internal/rules"
)

func TestInvalidRecordsAreKnown(t *testing.T) {
	w := newWorld(t)
	id := w.at(contracts.ClaimDispatching)
	for name, damage := range map[string]func(*rules.Obligation){
		"id":          func(o *rules.Obligation) { o.ID = "7" },
		"state":       func(o *rules.Obligation) { o.State = "posted" },
		"claim":       func(o *rules.Obligation) { o.State = contracts.ObligationDrafted },
		"slot":        func(o *rules.Obligation) { o.SlotID = "" },
		"hash":        func(o *rules.Obligation) { o.Draft.SHA256 = "abc" },
		"snapshot":    func(o *rules.Obligation) { o.Snapshot = nil },
		"deadline":    func(o *rules.Obligation) { o.Claim.Deadline = time.Time{} },
		"receipt":     func(o *rules.Obligation) { o.State, o.Claim.State = "sent", "delivered" },
		"empty token": func(o *rules.Obligation) { o.Claim.Token = "" },
	} {
		rec := w.record(id)
		if damage(rec.Obligation); rec.Validate() == nil {
			t.Errorf("a wrong %s passes", name)
		}
	}
	for _, rec := range []rules.Record{{}, {Slot: &rules.Slot{}}, {Filing: &rules.Filing{}}, {Counterparty: &contracts.Counterparty{Name: "Acme"}}} {
		if rec.Validate() == nil {
			t.Errorf("%+v passes", rec)
		}
	}
}

func TestRecordsFromDifferentMomentsAreNotWhole(t *testing.T) {
	w := newWorld(t)
	o := w.file(draft("Hello"))
	moments := []rules.State{w.state(o.ID)}
	w.decide(o, "approved")
	moments = append(moments, w.state(o.ID))
	w.must(w.claim(o.ID, "k"))
	moments = append(moments, w.state(o.ID))
	for i, a := range moments {
		for j, b := range moments {
			w.same(rules.State{Obligation: a.Obligation, Slot: b.Slot}.Consistent(), i == j)
		}
	}
}
