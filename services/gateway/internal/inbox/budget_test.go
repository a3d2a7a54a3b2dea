package inbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

func TestAChartHasEachDayOfItsMonthAndIsScaledToTheHighest(t *testing.T) {
	c := budgetView{Spend: contracts.Spend{Period: "2028-02-10", ByDay: []contracts.DaySpend{
		{Day: "2028-02-01", Spending: contracts.Spending{Spent: "5"}},
		{Day: "2028-02-02", Spending: contracts.Spending{Spent: "0", Calls: 1}},
		{Day: "2028-02-29", Spending: contracts.Spending{Spent: "4", Unknown: "5", InFlight: "1"}},
	}}}.Chart()
	have := fmt.Sprintln(len(c.Columns), c.Peak.Day, c.Columns[0].Segments, c.Columns[1].Segments, c.Columns[28].Segments)
	if want := "29 2028-02-29 [{spent 0 50}] [] [{spent 0 40} {unknown 40 50} {in-flight 90 10}]\n"; have != want {
		t.Errorf("got %swant %s", have, want)
	}
}

func TestABudgetLinksToNeighbouringAndCurrentPeriods(t *testing.T) {
	for period, want := range map[string]string{
		"2030-03":    "2030-02 2030-03 2030-03-31",
		"2030-03-31": "2030-03 2030-03-30 2030-03-31",
		"2030-01-01": "2029-12-31 2030-01 2030-01-01 2030-01-02 2030-03 2030-03-31",
	} {
		b := budgetView{Spend: contracts.Spend{Period: period}, Now: time.Date(2030, 3, 31, 9, 0, 0, 0, time.UTC)}
		if have := strings.Join(b.Periods(), " "); have != want {
			t.Errorf("%s links to %s, want %s", period, have, want)
		}
	}
}

func TestMoneyIsRoundedUpAndASmallAmountIsNotZero(t *testing.T) {
	for amount, want := range map[contracts.Decimal]string{"0": "0.00", "4.6": "4.60", "4.611": "4.62", "0.000123": "0.00013"} {
		if have := money(amount); have != want {
			t.Errorf("%s is shown as %s, want %s", amount, have, want)
		}
	}
}
