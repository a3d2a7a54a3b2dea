package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

// staleReason is one way in which the current plan's evidence is out of date.
type staleReason struct {
	trigger contracts.Trigger
	cause   string
}

// staleReasons compares the current plan with the current evidence. Each difference blocks a
// dispatch, and justifies a replan with its trigger.
func (st *step) staleReasons(e Evidence) (found []staleReason) {
	a, used := &st.Lineage.Current, plans.Used(st.Plan)
	check := func(ok bool, trigger contracts.Trigger, cause string) {
		if !ok {
			found = append(found, staleReason{trigger, cause})
		}
	}
	const stale = contracts.TriggerStaleEvidence
	check(plans.Fingerprint(e.Policy) == a.Fingerprints.Policy, contracts.TriggerPolicyChanged, "the policy has changed")
	check(!slices.ContainsFunc(used, func(id string) bool { return !e.Catalogue.Offers(id) }),
		contracts.TriggerCandidateUnavailable, "the catalogue no longer offers one of the plan's candidates")
	check(e.Catalogue.Fingerprint(used) == a.Entries, stale, "the catalogue's entry for one of the plan's candidates has changed")
	check(e.Budget.Revision == a.BudgetRevision, stale, "the budget has changed")
	check(a.ValidUntil.IsZero() || st.now.Before(a.ValidUntil), stale, "a price, an estimate or the budget has expired")
	check(a.Reason != contracts.ReasonStaleEvidence, stale, "what a person approved had changed")
	check(a.Next == "" || st.Lineage.Account.Total().Add(plans.Cost(st.node(a.Next))).Cmp(a.Ceiling) <= 0,
		stale, "reported costs were above their estimates, and the next node would exceed what was authorized")
	return found
}

// StaleCauses describes each reason why the current plan of s can no longer be dispatched.
func (s State) StaleCauses(e Evidence, now time.Time) (causes []string) {
	for _, reason := range (&step{State: s, now: now}).staleReasons(e) {
		causes = append(causes, reason.cause)
	}
	return causes
}
