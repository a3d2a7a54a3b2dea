package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

var units = [...]string{"input_token", "output_token", "cached_input_token", "request", "second", "minute", "tool_call"}

// quantities returns those that usage has, as --usage takes them.
func quantities(u contracts.Usage) (all []string) {
	for i, quantity := range [len(units)]contracts.Decimal{u.InputToken, u.OutputToken, u.CachedInputToken, u.Request, u.Second, u.Minute, u.ToolCall} {
		if quantity != "" {
			all = append(all, units[i]+"="+string(quantity))
		}
	}
	return all
}

func formatUsage(u contracts.Usage) string { return strings.Join(quantities(u), ",") }

// pricesByUnit returns prices in the order of units.
func pricesByUnit(p contracts.Prices) [len(units)]contracts.Price {
	return [...]contracts.Price{p.InputToken, p.OutputToken, p.CachedInputToken, p.Request, p.Second, p.Minute, p.ToolCall}
}

// formatPrice returns a price such as 3/1M, or "" if there is none.
func formatPrice(p contracts.Price) string {
	switch {
	case p.Amount == "" || p.Per <= 1:
		return string(p.Amount)
	case p.Per%1e6 == 0:
		return fmt.Sprintf("%s/%dM", p.Amount, p.Per/1e6)
	default:
		return fmt.Sprintf("%s/%d", p.Amount, p.Per)
	}
}

func formatLatency(ms *int64) string {
	if ms == nil {
		return ""
	}
	return (time.Duration(*ms) * time.Millisecond).String()
}

// formatNonZero returns a number that is set.
func formatNonZero[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

// pluralize returns "1 entry" or "2 entries".
func pluralize(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

func joinCommas[S ~string](items []S) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return strings.Join(texts, ", ")
}

func describeChange(view *detailView, c contracts.Change) {
	view.field("Revision", fmt.Sprintf("%d, by %s, %s", c.Revision, c.UpdatedBy, formatTime(c.UpdatedAt)))
}
