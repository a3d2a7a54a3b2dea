package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/mend"
	"github.com/countersign/countersign/services/internal/record"
)

// Fixes makes the slots and the filings agree with the obligations.
func Fixes(records map[string]*Record, facts mend.Facts) []mend.Fix[Record] {
	m := &mending{records: records}
	inSlot, filings := map[string][]*Obligation{}, map[string]*Obligation{}
	for id, rec := range records {
		switch o := rec.Obligation; {
		case o != nil && o.IsErased(): // It has no slot, and its filings release nothing.
		case o != nil && !o.IsSignal():
			inSlot[o.SlotID], filings[o.Draft.ApprovalID] = append(inSlot[o.SlotID], o), o
		case rec.Slot != nil && inSlot[id] == nil:
			inSlot[id] = nil
		case rec.Filing != nil && filings[rec.Filing.ApprovalID] == nil:
			filings[rec.Filing.ApprovalID] = nil
		}
	}
	for _, id := range facts.Answered {
		if filings[id] == nil {
			filings[id] = nil
		}
	}
	for _, id := range slices.Sorted(maps.Keys(inSlot)) {
		m.slot(id, inSlot[id])
	}
	for _, id := range slices.Sorted(maps.Keys(filings)) {
		m.filing(id, filings[id])
	}
	return m.fixes
}

type mending struct {
	records map[string]*Record
	fixes   []mend.Fix[Record]
}

func (m *mending) put(rec Record, reason string) {
	m.fixes = append(m.fixes, mend.Fix[Record]{ID: rec.ID(), State: &rec, Reason: reason})
}

// slot gives a slot the draft and the claim that its obligations have. If several have the same place,
// all but the newest left it in a write that is lost.
func (m *mending) slot(id string, obligations []*Obligation) {
	slices.SortFunc(obligations, func(a, b *Obligation) int { return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID)) })
	var stored Slot
	if rec := m.records[id]; rec != nil {
		stored = *rec.Slot
	}
	slot, displaced := stored, false
	if stored.ID == "" {
		slot = Slot{ID: id, Channel: ChannelKey(obligations[0].Destination), Teams: record.SetOf(obligations[0].Teams)}
	}
	slot.Drafted, slot.Claimed = "", ""
	for _, o := range obligations {
		switch drafted := o.State == contracts.ObligationDrafted; {
		case drafted && slot.Drafted == "":
			slot.Drafted = o.ID
		case o.claimed() && slot.Claimed == "":
			slot.Claimed = o.ID
		case drafted || o.claimed():
			m.close(*o)
			displaced = true
		}
	}
	if slot != stored || displaced {
		slot.Abandoned, slot.Opposed, slot.ErasedAt = true, true, time.Time{}
		if len(obligations) > 0 {
			slot.Channel, slot.Latest = ChannelKey(obligations[0].Destination), obligations[0].ID
		}
		m.put(Record{Slot: &slot}, "the slot did not agree with its drafts, so the next draft to "+slot.Channel+" gets a warning")
	}
}

func (m *mending) close(o Obligation) {
	o.Version++
	switch {
	case o.begun():
		o.ClosedReason, o.Claim.State = contracts.ClosedAbandoned, contracts.ClaimUnknown
	case o.claimed():
		o.ClosedReason, o.Claim.State = contracts.ClosedRevoked, contracts.ClaimCancelled
	default:
		o.ClosedReason = contracts.ClosedRevoked
	}
	o.State = contracts.ObligationClosed
	m.put(Record{Obligation: &o}, "a later draft has taken its place, so it is closed; it may have been sent, with the reference "+o.Reference())
}

// filing mends the filing of a request. o is the obligation whose current draft opened the request, or nil.
//
// A resolved request keeps a filing even if its obligation is lost. A repeat of the call would otherwise
// create the obligation again, and the old approval could release it.
func (m *mending) filing(approvalID string, o *Obligation) {
	stored := Filing{}
	filing := Filing{ApprovalID: approvalID, ObligationID: approvalID, Epoch: 1}
	if rec := m.records[FilingID(approvalID)]; rec != nil {
		stored, filing = *rec.Filing, *rec.Filing
	} else if o != nil {
		filing.ObligationID, filing.Epoch = o.ID, o.Draft.Epoch
		filing.Replaces, filing.DataSubject = o.Draft.Replaces, o.DataSubject
		filing.attach(o)
	}
	reason := "the filing did not agree with its draft, so it is corrected"
	switch {
	case o != nil && o.Decision != nil && o.Decision.Epoch == o.Draft.Epoch:
		filing.Answered = true
	case o != nil && o.State == contracts.ObligationDrafted:
		filing.Answered = false
	case m.records[filing.ObligationID] == nil:
		filing.Answered = true
		reason = "the draft of this filing is lost, so a repeat of the filing is refused"
	}
	if stored.ApprovalID == "" || filing.Answered != stored.Answered {
		m.put(Record{Filing: &filing}, reason)
	}
}
