package rules

import (
	"cmp"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// Reference returns the id that is sent along with a notice.
func Reference(notice string) string { return record.DeriveID("reference", notice) }

// Describe says what a compaction may do with a record.
//
// Receipts, released notices and ended callbacks are Finished. Their tombstones keep a work message that arrives
// again from posting anything.
func Describe(id string, rec *Record) forget.Facts {
	facts := forget.Facts{Life: forget.Finished, ErasedAt: rec.ErasedAt}
	switch {
	case rec.Callback != nil:
		facts.About = about(rec.Callback.Resolution.ID, "")
		if rec.Callback.Pending() {
			facts.Life = forget.Lasting
		}
	case rec.Deferred != nil:
		facts.About = about(rec.Deferred.Notice.RequestID, rec.Deferred.Notice.ObligationID)
		if !rec.Deferred.Due.IsZero() {
			facts.Life = forget.Lasting
		}
	case rec.Receipt != nil:
		facts.About, facts.Sent = about(rec.RequestID, rec.ObligationID), []string{Reference(id)}
		// A topic in format 1 does not say what it is about, so the receipt of its notice keeps it.
		facts.Needs = []forget.Ref{{Service: "notifier", ID: sharedTopicID(cmp.Or(rec.ObligationID, rec.RequestID))}}
	case rec.Topic != nil:
		facts.Life, facts.About = forget.Replaceable, about(rec.Topic.RequestID, rec.Topic.ObligationID)
	default:
		facts.Life, facts.History = forget.Replaceable, forget.Rolling
	}
	return facts
}

func about(request, obligation string) (refs []forget.Ref) {
	if request != "" {
		refs = append(refs, forget.Ref{Service: "approval", ID: request})
	}
	if obligation != "" {
		refs = append(refs, forget.Ref{Service: "delivery", ID: obligation})
	}
	return refs
}

// Erase returns a record without the words of callers and people. A deferred notice is never released after that.
// A callback has no content, so a pending one is still posted. Erase does not modify rec.
func Erase(rec Record, at time.Time) Record {
	rec.ErasedAt = at
	if d := rec.Deferred; d != nil {
		n := d.Notice
		rec.Deferred = &Deferred{OfDraft: d.OfDraft, Notice: work.Notice{
			Notice:       contracts.Notice{ID: n.ID, Kind: n.Kind, DecisionID: n.DecisionID, At: n.At},
			ObligationID: n.ObligationID, RequestID: n.RequestID, Role: n.Role, Owner: n.Owner, Teams: n.Teams,
		}}
	}
	if rec.Callback != nil {
		rec.Callback = rec.Callback.Erased()
	}
	return rec
}

// Erased returns c without the reason for which a person abandoned it.
func (c Callback) Erased() *Callback {
	if act := c.Abandonment; act != nil {
		c.Abandonment = &contracts.Act{Verb: act.Verb, By: act.By, At: act.At}
	}
	return &c
}
