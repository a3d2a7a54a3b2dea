// Package requestview derives facts from a request's fields, so that the command line, the inbox and
// notices tell a person the same thing.
package requestview

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// SettledByRule reports whether a rule allowed or denied a request, so that nobody was asked. The
// action and the quorum may come from the request, from one of its events or from its outcome.
func SettledByRule(action string, quorum int) bool { return action != "" && quorum == 0 }

// Lapsed reports whether r was allowed, but was not resumed before its resume_by time.
func Lapsed(r contracts.Request, now time.Time) bool {
	if !r.ResumedAt.IsZero() {
		now = r.ResumedAt
	}
	return !r.ResumeBy.IsZero() && !now.Before(r.ResumeBy)
}

// InOwnWords reports whether a principal that is bound to a rule set wrote r's title itself. A reader
// could otherwise mistake that title for one that the server wrote.
func InOwnWords(r contracts.Request) bool {
	return r.RuleSet != "" && r.Action == "" && r.ErasedAt.IsZero()
}

// TooLittle reports whether a top-up is less than the next call needs in its worst case.
func TooLittle(t contracts.TopUpContent) bool {
	topUp, _ := exact.Parse(t.TopUp) // the server has checked both amounts
	needed, _ := exact.Parse(t.Needed)
	return topUp.Cmp(needed) < 0
}

// Owner returns the principal whose call led to r. That is the requester, unless a service opened r.
func Owner(r contracts.Request) string {
	if r.Origin != "" {
		return r.OnBehalfOf
	}
	return r.Requester
}

// WhyVoided returns a clause that says why v no longer counts.
func WhyVoided(v contracts.VoidedVote) string {
	switch v.Cause {
	case contracts.VoidedByEdit:
		return v.VoidedBy + " edited the request afterwards"
	case contracts.VoidedByVoter:
		return v.VoidedBy + " gave another verdict afterwards"
	default:
		return v.VoidedBy + " voided it"
	}
}
