package rules

import (
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
)

// Describe says what a compaction may do with a record.
func Describe(_ string, rec *Record) forget.Facts {
	switch {
	case rec.Obligation != nil:
		return rec.Obligation.facts()
	case rec.Filing != nil:
		return rec.Filing.facts()
	case rec.Slot != nil:
		return rec.Slot.facts()
	case rec.Health != nil:
		return forget.Facts{History: forget.Rolling, ErasedAt: rec.Health.ErasedAt}
	case rec.Upload.Usable() != nil:
		return forget.Facts{Life: forget.Replaceable, Bodies: rec.Upload.Parts}
	case rec.Upload != nil:
		return forget.Facts{Life: forget.Replaceable, ErasedAt: rec.Upload.ErasedAt}
	case rec.ErasedCounterparty != nil:
		return forget.Facts{Life: forget.Replaceable, ErasedAt: rec.ErasedCounterparty.ErasedAt}
	default:
		return forget.Facts{History: forget.Rolling, Subjects: []forget.Subject{forget.Counterparty(rec.Counterparty.Name)}}
	}
}

func ref(id string) forget.Ref { return forget.Ref{Service: Service, ID: id} }

func (o *Obligation) facts() forget.Facts {
	facts := forget.Facts{ErasedAt: o.ErasedAt, Subjects: o.Subjects()}
	if o.Ended() && o.Claim.State != contracts.ClaimUnknown {
		facts.Life = forget.Finished
	}
	if o.IsSignal() {
		return facts
	}
	facts.Sent = []string{o.Reference()}
	if o.SlotID != "" {
		facts.Needs = append(facts.Needs, ref(o.SlotID))
	}
	for _, link := range o.Links {
		facts.Needs = append(facts.Needs, ref(link.SignalID))
	}
	for _, source := range o.Sources { // An erasure finds the words that o has of a source through that source.
		facts.Needs = append(facts.Needs, ref(source))
	}
	if o.Objection() != nil {
		facts.Traces = append(facts.Traces, ObjectionTrace(o.Likenesses()[0]))
	}
	for likeness := range o.Remembered.Objections {
		facts.Traces = append(facts.Traces, ObjectionTrace(likeness))
	}
	return facts
}

func (f *Filing) facts() forget.Facts {
	facts := forget.Facts{
		Life: forget.Finished, ErasedAt: f.ErasedAt, Subjects: f.Subjects(),
		With: []forget.Ref{ref(f.ObligationID), {Service: "approval", ID: f.ApprovalID}},
	}
	for _, id := range f.Uploads {
		facts.Needs = append(facts.Needs, ref(UploadKey(id)))
	}
	if f.Objection != nil && len(f.Likenesses) > 0 {
		facts.Traces = []string{ObjectionTrace(f.Likenesses[0])}
	}
	return facts
}

func (s *Slot) facts() forget.Facts {
	facts := forget.Facts{History: forget.Rolling, ErasedAt: s.ErasedAt, ErasedFirst: true}
	if s.Drafted == "" && s.Claimed == "" && !s.Abandoned {
		facts.Life = forget.Replaceable
	}
	if s.Latest != "" {
		facts.Needs = []forget.Ref{ref(s.Latest)}
	}
	if s.Opposed != (s.Traces%2 == 1) {
		facts.Traces = []string{SlotTrace(s.ID, s.Traces+1)}
	}
	return facts
}

// Subjects returns the data subject of a filing, if it has one.
func (f *Filing) Subjects() []forget.Subject {
	if f.DataSubject == "" {
		return nil
	}
	return []forget.Subject{forget.DataSubject(f.DataSubject)}
}

// Subjects returns o's counterparty, its latest data subject, and the other counterparties to which its current
// draft is addressed according to its warnings. It returns nil if o is erased.
func (o *Obligation) Subjects() []forget.Subject {
	if o.IsErased() {
		return nil
	}
	subjects := []forget.Subject{forget.Counterparty(o.Counterparty)}
	if o.DataSubject != "" {
		subjects = append(subjects, forget.DataSubject(o.DataSubject))
	}
	for _, w := range o.Draft.Warnings {
		if w.Code == contracts.WarnOtherCounterparty {
			subjects = append(subjects, forget.Counterparty(otherCounterparty(w)))
		}
	}
	return subjects
}

// otherCounterparty returns the name in a warning that Baseline.check wrote about another counterparty. Format 1
// stores that name nowhere else.
func otherCounterparty(w contracts.Warning) string {
	name, found := strings.CutPrefix(w.Detail, "This destination belongs to ")
	if !found {
		_, name, _ = strings.Cut(w.Detail, " goes to ")
	}
	return strings.TrimSuffix(name, ".")
}

// addSource records that o has words of the obligation with the given id.
func (o *Obligation) addSource(id string) {
	if id != o.ID && !slices.Contains(o.Sources, id) {
		o.Sources = append(slices.Clip(o.Sources), id)
	}
}
