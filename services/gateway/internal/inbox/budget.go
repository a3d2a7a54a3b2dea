package inbox

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/internal/spendview"
)

// maxTopUps limits the waiting requests on a budget's page, because each of them takes a call.
const maxTopUps = 20

const monthLayout = "2006-01"

// budgetView is a budget with its spending in one period.
type budgetView struct {
	contracts.Spend
	Terms contracts.Budget
	Now   time.Time

	// These fields are set for the budget's own page.
	TopUps       []requestView
	MoreTopUps   bool
	UnknownCalls contracts.Page[contracts.ModelCall]
}

func (v *visit) budget(err *error, terms contracts.Budget, period string) budgetView {
	spend := fetch(v, err, contracts.ReplannerSpend, contracts.SpendInput{Name: terms.Name, Period: period})
	return budgetView{Spend: spend, Terms: terms, Now: v.env.Clock.Now().UTC()}
}

func (v *visit) budgetsPage() (err error) {
	budgets := fetch(v, &err, contracts.ReplannerListBudgets, contracts.ListBudgetsInput{Cursor: v.r.URL.Query().Get("after")})
	view := contracts.Page[budgetView]{Next: budgets.Next}
	for _, terms := range budgets.Items {
		view.Items = append(view.Items, v.budget(&err, terms, ""))
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "budgets", "Budgets", view)
}

func (v *visit) budgetPage() (err error) {
	name, query := v.r.PathValue("name"), v.r.URL.Query()
	terms := fetch(v, &err, contracts.ReplannerGetBudget, contracts.NameInput{Name: name})
	b := v.budget(&err, terms, query.Get("period"))
	unknown := contracts.ListCallsInput{Name: name, State: contracts.CallUnknown, Cursor: query.Get("after")}
	b.UnknownCalls = fetch(v, &err, contracts.ReplannerListCalls, unknown)
	if err == nil {
		err = v.addTopUps(&b)
	}
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "budget", "The budget "+name, b)
}

// addTopUps adds the pending requests to b. The accounts list a request for a moment before the approval
// service has it, and for a moment after it is resolved.
func (v *visit) addTopUps(b *budgetView) error {
	b.MoreTopUps = len(b.Requests) > maxTopUps
	for _, id := range b.Requests[:min(len(b.Requests), maxTopUps)] {
		r, err := call(v, contracts.ApprovalGet, contracts.GetInput{ID: id})
		if err != nil && !errors.Is(err, contracts.NotFound) && !errors.Is(err, contracts.Gone) {
			return err
		}
		if r.State == contracts.StatePending {
			b.TopUps = append(b.TopUps, requestView{Request: r, TopUp: decode[contracts.TopUpContent](r.Content)})
		}
	}
	slices.SortFunc(b.TopUps, func(a, b requestView) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return nil
}

func (v *visit) reconcileCall() error {
	_, err := call(v, contracts.ReplannerReconcileCall, contracts.ReconcileCallInput{
		Name: v.r.PathValue("name"), ID: v.id(), Cost: contracts.Decimal(v.trimmed("cost")), Evidence: v.trimmed("evidence"),
	})
	return v.redirect(v.next(), err)
}

// OtherTeams returns the part of the total that is used by teams that the person cannot see, or "".
func (b budgetView) OtherTeams() contracts.Decimal { return spendview.OtherTeams(&b.Spend) }

// Month returns the month that contains the period.
func (b budgetView) Month() string { return b.Period[:len(monthLayout)] }

// Periods returns the periods that the page links to, in order. They are the period itself, its neighbours,
// the current month and the current day. A period that has not begun is left out.
func (b budgetView) Periods() []string {
	layout, months, days := time.DateOnly, 0, 1
	if b.Period == b.Month() {
		layout, months, days = monthLayout, 1, 0
	}
	start, _ := time.Parse(layout, b.Period) // the replanner has checked it
	today := b.Now.Format(time.DateOnly)
	periods := []string{
		start.AddDate(0, -months, -days).Format(layout), b.Period, start.AddDate(0, months, days).Format(layout),
		b.Month(), b.Now.Format(monthLayout), today,
	}
	slices.Sort(periods)
	return slices.DeleteFunc(slices.Compact(periods), func(period string) bool { return period > today })
}

// money formats an amount for a person. It rounds up as the title of a top-up does, and writes at least two
// decimal places, so that the amounts in a column line up.
func money(amount contracts.Decimal) string {
	n, err := exact.Parse(amount)
	if err != nil {
		return string(amount)
	}
	whole, fraction, _ := strings.Cut(string(n.Brief()), ".")
	return whole + "." + fraction + strings.Repeat("0", max(2-len(fraction), 0))
}
