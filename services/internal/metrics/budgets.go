package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/countersign/countersign/contracts"
)

// spendingGauges describes the gauges for spent, in_flight, unknown and above_deposit, in that order.
type spendingGauges [4]*prometheus.Desc

// Each breakdown has its own names, so that a sum over one metric never counts a call twice. There is no
// breakdown by task, because an agent chooses the names of its tasks.
var (
	byBudget    = describeSpending("budget_")
	byPrincipal = describeSpending("budget_principal_", "principal")
	byModel     = describeSpending("budget_model_", "model")
	budgetTotal = describe("budget_total", "The budget's total for the current period, including top-ups.", "budget", "currency")
)

func describeSpending(prefix string, labels ...string) spendingGauges {
	labels = append([]string{"budget", "currency"}, labels...)
	return spendingGauges{
		describe(prefix+"spent", "What calls cost and lineages reserved in the current period.", labels...),
		describe(prefix+"in_flight", "The deposits of the current period's calls that have not ended.", labels...),
		describe(prefix+"unknown", "The deposits of the current period's calls whose usage never arrived.", labels...),
		describe(prefix+"above_deposit", "The amount by which the current period's calls cost more than their deposits.", labels...),
	}
}

func collectBudget(spend contracts.Spend, gauge func(*prometheus.Desc, float64, ...string)) {
	amount := func(desc *prometheus.Desc, d contracts.Decimal, labels ...string) {
		if value, err := strconv.ParseFloat(string(d), 64); err == nil { // a budget may have no total
			gauge(desc, value, append([]string{spend.Budget, spend.Currency}, labels...)...)
		}
	}
	spending := func(gauges spendingGauges, s contracts.Spending, labels ...string) {
		for i, d := range [...]contracts.Decimal{s.Spent, s.InFlight, s.Unknown, s.AboveDeposit} {
			amount(gauges[i], d, labels...)
		}
	}
	amount(budgetTotal, spend.Total)
	spending(byBudget, spend.Spending)
	for _, p := range spend.ByPrincipal {
		spending(byPrincipal, p.Spending, p.Principal)
	}
	for _, m := range spend.ByModel {
		spending(byModel, m.Spending, m.Model)
	}
}
