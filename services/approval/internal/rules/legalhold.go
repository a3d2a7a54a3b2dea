package rules

import (
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
)

// maxLegalHolds limits the legal holds in force, because every erasure reads them all.
const maxLegalHolds = 1000

// Selection is the name or the id by which an erasure or a legal hold finds its records.
type Selection struct {
	Selector contracts.Selector
	Value    string
}

// Select returns the selection that a caller has made. It fails unless exactly one of the arguments is set.
func Select(dataSubject, counterparty, id string) (Selection, error) {
	var given []Selection
	for _, s := range []Selection{{contracts.SelectDataSubject, dataSubject}, {contracts.SelectCounterparty, counterparty}, {contracts.SelectID, id}} {
		if s.Value != "" {
			given = append(given, s)
		}
	}
	switch {
	case len(given) == 0:
		return Selection{}, contracts.Invalid.Errorf("give one of data_subject, counterparty and id")
	case len(given) > 1:
		return Selection{}, invalidField(string(given[1].Selector), "give just one of data_subject, counterparty and id")
	case text.Fold(given[0].Value) == "":
		return Selection{}, invalidField(string(given[0].Selector), "the name has no visible character")
	}
	return given[0], nil
}

// Subject returns the subject that the selection names.
func (s Selection) Subject() forget.Subject {
	switch s.Selector {
	case contracts.SelectDataSubject:
		return forget.DataSubject(s.Value)
	case contracts.SelectCounterparty:
		return forget.Counterparty(s.Value)
	default:
		return forget.Record(s.Value)
	}
}

// LegalHold is a legal hold as it is stored. Releasing it erases it.
type LegalHold struct {
	contracts.LegalHold
	ErasedAt time.Time `json:"erased_at,omitzero"`
}

// LegalHoldID returns the id of a legal hold's record. It is not a ULID, so no caller can name it as a request or a run.
func LegalHoldID(id string) string { return "legal-hold/" + id }

// LegalHoldOrder is the record that every erasure and every new legal hold writes. Its compare-and-swap puts them in one
// order, so an erasure either sees a legal hold or is stored before it.
type LegalHoldOrder struct {
	LastID string `json:"last_id"` // the erasure or the legal hold that wrote this revision
}

// LegalHoldOrderID is the id of the one [LegalHoldOrder].
const LegalHoldOrderID = "legal-hold-order"

// AddLegalHold returns the legal hold that an admin asks for. If it is among those in force, isNew is false.
func AddLegalHold(inForce []*LegalHold, asked contracts.LegalHold) (_ *LegalHold, isNew bool, _ error) {
	added := &LegalHold{LegalHold: asked}
	for _, h := range inForce {
		if h.Reason == added.Reason && h.Subject() == added.Subject() {
			return h, false, nil
		}
	}
	if len(inForce) >= maxLegalHolds {
		const detail = "%d legal holds are in force, which is the limit; release one with countersign legal-hold release"
		return nil, false, contracts.LimitReached.Errorf(detail, len(inForce))
	}
	return added, true, nil
}

// BySubject returns the id of a legal hold for each subject that has one.
func BySubject(inForce []*LegalHold) map[forget.Subject]string {
	ids := make(map[forget.Subject]string, len(inForce))
	for _, h := range inForce {
		ids[h.Subject()] = h.ID
	}
	return ids
}

// InForce reports whether the legal hold has not been released.
func (h *LegalHold) InForce() bool { return h.ErasedAt.IsZero() }

// Subject returns the subject that the legal hold exempts.
func (h *LegalHold) Subject() forget.Subject { return Selection{h.Selector, h.Value}.Subject() }

// Released returns the legal hold after an admin has ended it.
func (h *LegalHold) Released(by string, now time.Time) *LegalHold {
	released := h.erased(now)
	released.ReleasedBy, released.ReleasedAt = by, now
	return released
}

func (h *LegalHold) erased(at time.Time) *LegalHold {
	return &LegalHold{ErasedAt: at, LegalHold: contracts.LegalHold{
		ID: h.ID, Selector: h.Selector, AddedBy: h.AddedBy, AddedAt: h.AddedAt, ReleasedBy: h.ReleasedBy, ReleasedAt: h.ReleasedAt,
	}}
}

// Event returns the event that announces that the legal hold has been added or released.
func (h *LegalHold) Event() record.Effect {
	event, by := contracts.EventLegalHoldAdded, h.AddedBy
	if !h.InForce() {
		event, by = contracts.EventLegalHoldReleased, h.ReleasedBy
	}
	data := contracts.EventData{Owner: h.AddedBy, By: by, Selector: h.Selector}
	return record.Effect{Event: &record.Event{Type: event, Subject: h.ID, Data: data}}
}

func (h *LegalHold) validate() error {
	if !record.IsID(h.ID) || h.AddedBy == "" || h.InForce() && h.Value == "" {
		return errors.New("its legal hold lacks an id, an admin or a subject")
	}
	return nil
}
