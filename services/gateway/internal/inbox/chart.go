package inbox

import (
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
)

// segment is the part of a bar that shows one figure. Its lengths are percentages of the whole scale.
type segment struct {
	Class      string
	From, Size float64
}

// Top returns the distance from the top of a chart to a segment of a bar that rises from its bottom.
func (s segment) Top() float64 { return max(100-s.From-s.Size, 0) }

// used returns what counts towards a cap. It is for drawing, so it need not be exact.
func used(s contracts.Spending) float64 { return float(s.Spent) + float(s.Unknown) + float(s.InFlight) }

func float(d contracts.Decimal) float64 {
	f, _ := rat(d).Float64()
	return f
}

// stack returns the segments of a bar on which the amount scale is 100%.
func stack(s contracts.Spending, scale float64) (segments []segment) {
	var from float64
	for _, part := range []segment{
		{Class: "spent", Size: float(s.Spent)}, {Class: "unknown", Size: float(s.Unknown)}, {Class: "in-flight", Size: float(s.InFlight)},
	} {
		if part.Size > 0 {
			size := 100 * part.Size / scale
			segments = append(segments, segment{part.Class, from, size})
			from += size
		}
	}
	return segments
}

// Gauge returns the segments of a bar whose length is the total, or what was used if that is more.
func (b budgetView) Gauge() []segment {
	return stack(b.Spending, max(float(b.Total), used(b.Spending)))
}

// chart has a column for each day of a month.
type chart struct {
	Columns []column
	Peak    contracts.DaySpend // the day that used the most
	Width   float64            // of a column's bar, as a percentage of the chart's width
}

type column struct {
	contracts.DaySpend
	Label        int // the day of the month, or 0 if the axis has no room for it
	Left, Middle float64
	Segments     []segment
}

// Chart returns the chart of the month that contains the period.
func (b budgetView) Chart() (c chart) {
	spending := map[string]contracts.Spending{}
	for _, day := range b.ByDay {
		spending[day.Day] = day.Spending
		if c.Peak.Day == "" || used(day.Spending) > used(c.Peak.Spending) {
			c.Peak = day
		}
	}
	first, _ := time.Parse(monthLayout, b.Month()) // the replanner has checked it
	days := first.AddDate(0, 1, -1).Day()
	step := 100 / float64(days)
	c.Width = step * 3 / 4
	for i := range days {
		day := fmt.Sprintf("%s-%02d", b.Month(), i+1)
		col := column{DaySpend: contracts.DaySpend{Day: day, Spending: spending[day]}, Middle: step * (float64(i) + 0.5)}
		col.Left, col.Segments = col.Middle-c.Width/2, stack(col.Spending, used(c.Peak.Spending))
		if i%7 == 0 {
			col.Label = i + 1
		}
		c.Columns = append(c.Columns, col)
	}
	return c
}
