package inbox

import (
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/services/internal/work"
)

type lineageView struct {
	contracts.Explanation
	Timeline []moment
}

func (v *visit) lineagePage() (err error) {
	in := contracts.IDInput{ID: v.id()}
	view := lineageView{fetch(v, &err, contracts.ReplannerExplain, in), timeline(fetch(v, &err, contracts.ReplannerHistory, in).Items)}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "lineage", "Plans for a task", view)
}

func (v *visit) actOnLineage() (err error) {
	switch v.r.PathValue("action") {
	case "reconcile":
		in := contracts.ReconcileLineageInput{ID: v.id(), Outcome: contracts.Outcome(v.field("outcome")), Evidence: v.trimmed("evidence")}
		_, err = call(v, contracts.ReplannerReconcile, in)
	case "cancel":
		if v.trimmed("evidence") == "" {
			return contracts.Invalid.Errorf("give a reason, so that the task's host knows what to do next")
		}
		_, err = call(v, contracts.ReplannerCancel, contracts.CancelLineageInput{ID: v.id(), Reason: v.trimmed("evidence")})
	default:
		err = errNoAction
	}
	return v.redirect(v.next(), err)
}

// statusPlanStale is the label of an approval whose plan was outdated before any of it ran.
const statusPlanStale = "approved, plan stale"

// addLineage adds the lineage of a plan's request to r. If the plan is still the current one, it also adds the reasons
// why the plan is outdated.
func (v *visit) addLineage(r *requestView, err *error) {
	l := fetch(v, err, contracts.ReplannerGet, contracts.GetInput{ID: r.Gate.LineageID})
	if *err != nil || !l.ErasedAt.IsZero() { // The request is about to be erased too.
		return
	}
	r.Lineage = &l
	if !r.PlanReplaced() {
		r.Outdated = fetch(v, err, work.StalePlan, contracts.IDInput{ID: l.ID})
	}
}

// Attempt returns the attempt of the lineage that opened the request.
func (r requestView) Attempt() contracts.Attempt {
	_, attempt := requestview.GateStatus(r.ID, *r.Lineage)
	return attempt
}

// PlanReplaced reports whether the lineage has a later plan than the one that the request is about.
func (r requestView) PlanReplaced() bool {
	return r.Attempt().Hash != r.Lineage.Attempts[len(r.Lineage.Attempts)-1].Hash
}

// planStatus returns the label of a plan's approved request.
func (r requestView) planStatus() string {
	status, attempt := requestview.GateStatus(r.ID, *r.Lineage)
	couldRun := status == requestview.StatusPlanRuns || status == requestview.StatusPlanWaits
	if couldRun && len(attempt.Steps) == 0 && len(r.Outdated) > 0 {
		return statusPlanStale
	}
	return status
}

// More returns the amount that a challenge adds to what its task may spend.
func (r requestView) More() contracts.Decimal {
	return requestview.More(r.Gate.Arithmetic, r.Gate.Maximum)
}

// bar has the positions of a challenge's figures on a bar, as percentages of its length.
type bar struct{ Reserved, Expected, Worst, Budget string }

// Bar returns the bar that illustrates the request's arithmetic.
func (r requestView) Bar() bar {
	whole := rat(r.Gate.MaximumTotal)
	if budget := rat(r.Gate.Budget); budget.Cmp(whole) > 0 {
		whole = budget
	}
	at := func(d contracts.Decimal) string {
		if whole.Sign() == 0 {
			return "0%"
		}
		share := rat(d)
		return share.Quo(share, whole).Mul(share, big.NewRat(100, 1)).FloatString(2) + "%"
	}
	return bar{at(r.Gate.Committed), at(r.Gate.ExpectedTotal), at(r.Gate.MaximumTotal), at(r.Gate.Budget)}
}

// branch is a node of a plan, with its children.
type branch struct {
	contracts.GateNode
	Currency string
	Below    []*branch
}

// When says which outcomes of its parent lead to the node.
func (b branch) When() string {
	const failures = 3
	if len(b.On) == failures && !slices.Contains(b.On, contracts.OutcomeSuccess) {
		return "On any failure"
	}
	var outcomes []string
	for _, outcome := range b.On {
		outcomes = append(outcomes, term(outcome))
	}
	return "On " + strings.Join(outcomes, ", or ")
}

// Tree returns the root of the request's plan. It relies on each node being listed after its
// parent.
func (r requestView) Tree() []*branch {
	top := &branch{}
	byID := map[string]*branch{"": top}
	for _, n := range r.Gate.Nodes {
		byID[n.ID] = &branch{GateNode: n, Currency: r.Gate.Currency}
		byID[n.Parent].Below = append(byID[n.Parent].Below, byID[n.ID])
	}
	return top.Below
}

// rat reads a decimal that the replanner printed.
func rat(d contracts.Decimal) *big.Rat {
	if r, ok := new(big.Rat).SetString(string(d)); ok {
		return r
	}
	return new(big.Rat)
}

// percent formats a probability as a whole percentage. Only 0 and 1 become 0% and 100%.
func percent(chance contracts.Decimal) string {
	r := rat(chance)
	r.Mul(r, big.NewRat(100, 1))
	switch {
	case r.IsInt():
	case r.Cmp(big.NewRat(1, 1)) < 0:
		return "under 1%"
	case r.Cmp(big.NewRat(99, 1)) > 0:
		return "over 99%"
	}
	return fmt.Sprint(r.FloatString(0), "%")
}
