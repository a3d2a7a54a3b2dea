package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/forget"
)

// finished reports whether the run can release nothing more through a resume. The run of a standalone request does not
// end until the request is resumed, but a refusal releases nothing.
func (r *Run) finished() bool {
	mayRelease := func(o OpenRequest) bool {
		return o.State != contracts.StateRejected && o.State != contracts.StateChangesRequested
	}
	return r.Ended != "" || r.Standalone && len(r.Open) > 0 && !slices.ContainsFunc(r.Open, mayRelease)
}

// openProof returns the request's proof if it has not been redeemed, and otherwise nil.
func (r *Request) openProof() *Proof {
	if r.Resumed == nil || r.Redeemed != nil {
		return nil
	}
	return r.Resumed.Proof
}

// GaveGrant reports whether the request's approvers gave a grant with it.
func (r *Request) GaveGrant() bool { return r.GrantID == r.ID }

// usableUntil returns the latest time at which the request's approval, its proof or its grant runs out by itself.
func (r *Request) usableUntil() time.Time {
	switch proof := r.openProof(); {
	case proof != nil:
		return proof.ExpiresAt
	case r.GaveGrant() && len(r.Votes) > 0: // A grant is no longer than any approver asked.
		return r.ResolvedAt.Add(time.Duration(r.Votes[0].Grant.DurationMS) * time.Millisecond)
	case r.AwaitsResume():
		return r.ResumeBy
	default:
		return time.Time{}
	}
}

// Facts says what a compaction may do with the record. A run and its requests stay or go together.
func (r Record) Facts() (facts forget.Facts) {
	switch {
	case r.Allowance != nil:
		return forget.Facts{History: forget.Rolling, Trimmed: r.Allowance.Trimmed}
	case r.LegalHoldOrder != nil:
		return forget.Facts{History: forget.Rolling}
	case r.LegalHold != nil && r.LegalHold.InForce():
		return forget.Facts{Exempts: []forget.Subject{r.LegalHold.Subject()}}
	case r.LegalHold != nil:
		return forget.Facts{Life: forget.Finished, ErasedAt: r.LegalHold.ErasedAt}
	case r.Request == nil && r.Run == nil:
		return facts
	}
	facts.Subjects = r.Subjects()
	finished := r.Run == nil || r.Run.finished()
	if r.Run != nil {
		facts.ErasedAt = r.Run.ErasedAt
	}
	if q := r.Request; q != nil {
		facts.ErasedAt, facts.Trimmed, facts.Until = cmp.Or(facts.ErasedAt, q.ErasedAt), q.Trimmed, q.usableUntil()
		finished = q.State.Resolved() && (finished || !q.ResumeBy.IsZero())
		if r.Run == nil {
			facts.With = []forget.Ref{{Service: contracts.ApprovalOpen.Service, ID: q.RunID}}
		}
	}
	if finished {
		facts.Life = forget.Finished
	}
	return facts
}
