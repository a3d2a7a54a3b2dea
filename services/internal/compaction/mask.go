package compaction

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/ledger"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/retired"
	"github.com/countersign/countersign/services/internal/work"
)

// erase returns a write without the content that an erasure has removed.
func (s Source) erase(w ledger.Write, r ledger.Revision, step forget.Step) (ledger.Write, error) {
	state, err := s.Rules.Hidden(r.State, step)
	if err != nil {
		return w, fmt.Errorf("erase record %s of the %s service: %w", r.ID, s.Name, err)
	}
	return w.Restate(state, outlastsErasure)
}

// outlastsErasure reports whether an effect has no content. No event has any.
func outlastsErasure(e record.Effect) bool {
	return e.Work == nil || e.Work.Type == work.TypeCallback || e.Work.Type == work.TypeErasure
}

// KeyedSubject returns what replaces the id of an erased Replaceable record in its events, because such an id may
// be a plain hash of a name.
func KeyedSubject(m ledger.Meta, id string) string { return m.Keyed("erased subject", id) }

// Mask hides erased content that no compaction has taken off the disk yet, for a backup or an audit export. It changes
// the writes of erased records, and leaves none out.
type Mask struct {
	plan    *forget.Plan          // nil if nothing is erased
	cleared map[forget.Ref][]byte // the erased state of each Replaceable record
}

// NewMask reads the sources, and returns their mask.
func NewMask(ctx context.Context, sources []Source) (*Mask, error) {
	m := &Mask{cleared: map[forget.Ref][]byte{}}
	for _, s := range sources {
		if found, err := s.hasErasedWrites(ctx); err != nil {
			return nil, err
		} else if found {
			m.plan = forget.NewPlan(time.Time{}, time.Time{})
			break
		}
	}
	if m.plan == nil {
		return m, nil
	}
	for _, s := range sources {
		if err := s.Records.Each(ctx, func(batch []ledger.Write) error { return m.add(s, batch) }); err != nil {
			return nil, err
		}
	}
	m.plan.Decide()
	return m, nil
}

// hasErasedWrites looks for erased states without decoding any. A caller's content can make it report one wrongly.
func (s Source) hasErasedWrites(ctx context.Context) (found bool, _ error) {
	err := s.Records.Each(ctx, func(batch []ledger.Write) error {
		for _, w := range batch {
			found = found || bytes.Contains(w.Data, []byte(`"erased_at":`))
		}
		return nil
	})
	return found, err
}

func (m *Mask) add(s Source, batch []ledger.Write) error {
	for _, w := range batch {
		r, facts, err := s.describe(w)
		if err != nil {
			return err
		} else if r.ID == "" {
			continue
		}
		ref := forget.Ref{Service: s.Name, ID: r.ID}
		if facts.Life == forget.Replaceable && !facts.ErasedAt.IsZero() {
			m.cleared[ref] = r.State
		}
		m.plan.Add(forget.Write{Ref: ref, Facts: facts, At: r.At})
	}
	return nil
}

// Apply returns the next write of a source as it is after its erasure, if there was one. It must be called once for
// each write, in order.
func (m *Mask) Apply(s Source, w ledger.Write) (ledger.Write, forget.Step, error) {
	if m.plan == nil {
		return w, forget.Step{}, nil
	}
	ref := forget.Ref{Service: s.Name, ID: w.RecordID()}
	step := m.plan.Next(ref)
	if !step.Hides() {
		return w, step, nil
	}
	if state := m.cleared[ref]; step.Cleared && state != nil {
		w, err := w.Restate(state, outlastsErasure)
		return w, step, err
	}
	r, err := w.Read(s.Name)
	if err == nil {
		w, err = s.erase(w, r, step)
	}
	return w, step, err
}

// Bodies returns the hashes of the bodies that a source needs after its erasures, or nil if it may need all.
func (m *Mask) Bodies(ctx context.Context, s Source) (map[string]bool, error) {
	if m.plan == nil {
		return nil, nil
	}
	index, err := retired.ReadIndex(s.Meta.Compaction.Retired, func(sum string) ([]byte, error) {
		return s.Bodies.Load(ctx, record.Body{SHA256: sum})
	})
	needed := m.plan.Outcome(s.Name).Bodies
	for _, sum := range append(index.Bodies(), s.Meta.Compaction.Retired) {
		needed[sum] = true
	}
	delete(needed, "")
	return needed, err
}
