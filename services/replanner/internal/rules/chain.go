package rules

import (
	stdjson "encoding/json"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
)

// appendEntry appends an entry to the hash chain. The entry records the current attempt's gates and
// steps, and voids its unused permits. An entry is stored as the exact bytes that are hashed, and
// never changes.
func (st *step) appendEntry(e contracts.Entry) record.Body {
	l := st.touch()
	e.LineageID, e.Parent, e.At, e.Committed = l.ID, l.Head, st.now, l.Account.Total().Decimal()
	e.SealedGates, e.SealedSteps = l.Current.work()
	for _, p := range l.Current.Permits {
		e.VoidedPermits = append(e.VoidedPermits, p.ID)
	}
	raw := jsontext.Value(encode(e))
	_ = raw.Format(jsontext.ReorderRawObjects(true)) // it is valid JSON
	l.Head, l.Current.Permits, l.Current.Next = record.Sum(raw), nil, ""
	return st.keep(raw)
}

func (a *Attempt) work() (gates []contracts.Gate, steps []contracts.Step) {
	for _, g := range a.Gates {
		gates = append(gates, g.Gate)
	}
	for _, s := range a.Steps {
		steps = append(steps, s.Step)
	}
	return gates, steps
}

// Entries returns the lineage's chain, oldest first.
func (l *Lineage) Entries() (entries []record.Body) {
	for _, b := range l.Begun {
		entries = append(entries, b.Entry)
	}
	if !l.End.IsZero() {
		entries = append(entries, l.End)
	}
	return entries
}

// Attempts returns the lineage's attempts. entries must be the loaded bodies of Entries.
func (l *Lineage) Attempts(entries []stdjson.RawMessage) (attempts []contracts.Attempt, _ error) {
	for i, raw := range entries[:len(l.Begun)] {
		var e contracts.Entry
		if json.Unmarshal(raw, &e) != nil || e.Choice == nil {
			return nil, fmt.Errorf("entry %d of lineage %s is damaged", i+1, l.ID)
		}
		if i > 0 {
			attempts[i-1].Gates, attempts[i-1].Steps = e.SealedGates, e.SealedSteps
		}
		attempts = append(attempts, contracts.Attempt{
			Hash: record.Sum(raw), Parent: e.Parent, By: e.By, At: e.At, Choice: *e.Choice, VoidedPermits: e.VoidedPermits,
		})
	}
	last := &attempts[len(attempts)-1]
	last.Gates, last.Steps = l.Current.work()
	return attempts, nil
}
