package inbox

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
)

// period is a time before now that the overview can cover.
type period struct {
	Name, Label string
	length      time.Duration // 0 for all time
}

var periods = []period{
	{"day", "Last 24 hours", 24 * time.Hour},
	{"week", "Last 7 days", 7 * 24 * time.Hour},
	{"month", "Last 30 days", 30 * 24 * time.Hour},
	{"year", "Last 365 days", 365 * 24 * time.Hour},
	{"all", "All time", 0},
}

type overviewView struct {
	contracts.Overview
	Period  period
	Periods []period
	Since   time.Time // zero for all time
}

// Waited returns a waiting time in words, rounded down.
func (overviewView) Waited(ms int64) string { return span(time.Duration(ms)*time.Millisecond, true) }

// History returns the address of the page of History that has what a person decided, from the day on which the period starts.
func (o overviewView) History(decider string) string {
	fields := map[string]string{"by": decider}
	if !o.Since.IsZero() {
		fields["from"] = o.Since.UTC().Format(time.DateOnly)
	}
	return "/history" + queryOf(fields)
}

func (v *visit) overviewPage() (err error) {
	name := cmp.Or(v.r.URL.Query().Get("period"), "week")
	chosen := slices.IndexFunc(periods, func(p period) bool { return p.Name == name })
	if chosen < 0 {
		return contracts.Invalid.Errorf("there is no such period; choose one on the Overview page")
	}
	view := overviewView{Period: periods[chosen], Periods: periods}
	if view.Period.length > 0 {
		view.Since = v.env.Clock.Now().Add(-view.Period.length)
	}
	if view.Overview, err = call(v, contracts.ApprovalOverview, contracts.OverviewInput{Since: view.Since}); err != nil {
		return err
	}
	return v.render(http.StatusOK, "overview", "Overview", view)
}
