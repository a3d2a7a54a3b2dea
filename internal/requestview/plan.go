package requestview

import (
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// More returns the amount that a challenge adds to what the task may spend. It is less than the path increment
// if the task is already over its budget, because that excess is reserved whatever a person decides.
func More(a contracts.Arithmetic, planMaximum contracts.Decimal) contracts.Decimal {
	increment, _ := exact.Parse(a.PathIncrement) // The replanner wrote both amounts.
	maximum, _ := exact.Parse(planMaximum)
	if maximum.Cmp(increment) < 0 {
		return planMaximum
	}
	return a.PathIncrement
}

// These are the labels of a plan's approved request, apart from StatusStale.
const (
	StatusChecking   = "being checked"
	StatusPlanRuns   = "granted"
	StatusPlanWaits  = "approved, plan still waits"
	StatusPlanDenied = "approved, plan refused"
	StatusPlanEnded  = "approved, plan ended"
)

// GateStatus returns the label of the approved request id of the lineage l, and the attempt that opened that request.
func GateStatus(id string, l contracts.Lineage) (string, contracts.Attempt) {
	for i, a := range l.Attempts {
		at := slices.IndexFunc(a.Gates, func(g contracts.Gate) bool { return g.ApprovalID == id })
		if at < 0 {
			continue
		}
		isPending := func(g contracts.Gate) bool { return g.State == contracts.StatePending }
		isRefused := func(g contracts.Gate) bool { return !isPending(g) && g.State != contracts.StateApproved }
		ended := i < len(l.Attempts)-1 || l.State != contracts.LineageActive
		switch state := a.Gates[at].State; {
		case state == contracts.StatePending:
			return StatusChecking, a
		case state != contracts.StateApproved:
			return StatusStale, a
		case len(a.Steps) > 0:
			return StatusPlanRuns, a
		case ended:
			return StatusPlanEnded, a
		case slices.ContainsFunc(a.Gates, isRefused):
			return StatusPlanDenied, a
		case slices.ContainsFunc(a.Gates, isPending):
			return StatusPlanWaits, a
		default:
			return StatusPlanRuns, a
		}
	}
	return StatusChecking, contracts.Attempt{}
}
