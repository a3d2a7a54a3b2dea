package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/countersign/countersign/contracts"
)

// units lists the names of the billing units. The first three have columns of their own in a catalogue's table.
var units = [...]string{
	"input_token", "output_token", "cached_input_token", "cache_write_token", "cache_write_1h_token", "request", "second", "minute", "tool_call",
}

// quantities returns the quantities that are set in u, each as UNIT=QUANTITY, which is the form
// that --usage accepts.
func quantities(u contracts.Usage) (all []string) {
	values := [len(units)]contracts.Decimal{
		u.InputToken, u.OutputToken, u.CachedInputToken, u.CacheWriteToken, u.CacheWrite1hToken, u.Request, u.Second, u.Minute, u.ToolCall,
	}
	for i, quantity := range values {
		if quantity != "" {
			all = append(all, units[i]+"="+string(quantity))
		}
	}
	return all
}

func formatUsage(u contracts.Usage) string { return strings.Join(quantities(u), ",") }

// pricesByUnit returns the prices in the same order as the units array.
func pricesByUnit(p contracts.Prices) [len(units)]contracts.Price {
	return [...]contracts.Price{
		p.InputToken, p.OutputToken, p.CachedInputToken, p.CacheWriteToken, p.CacheWrite1hToken, p.Request, p.Second, p.Minute, p.ToolCall,
	}
}

// formatPrice formats a price as in "3/1M". It returns "" if the price is not set.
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
	return milliseconds(*ms).String()
}

func milliseconds(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

// formatNonZero formats n in decimal, and returns "" for zero.
func formatNonZero[N int | int64](n N) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

// pluralize returns n followed by the singular or the plural noun, as in "1 entry" or "2 entries".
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
