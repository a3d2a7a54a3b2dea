package main

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
)

// meteringFlags adds the flags of "budget set" for the total and for metered calls.
func meteringFlags(in *input[shownBudget]) {
	in.flagFunc("total", "what all tasks together may spend, as `amount/period`, such as 200/month or 20/day, or none", setTotal)
	in.flagFunc("top-up", "the `amount` that a person is asked for at a cap, or default, which is --amount", setOrClear("top_up", "default"))
	in.flagFunc("wait:wait_ms", "how long a metered call waits for that person, as a `duration` such as 90s or 0, or default (4m)", setWait)
	in.flagFunc("max-output-tokens", "lower each metered call's output limit to this `number`, or none", setOrClear("max_output_tokens", "none"))
	in.flagFunc("overshoot", "`one_call` lets one metered call at a time pass a cap while anything is left, and none lets no call do so",
		setOrClear("overshoot", "none"))
	names, _ := features(contracts.Features{})
	in.flagFunc("feature:features", "allow a feature of unbounded cost with a deposit, as `name=amount`, or forbid it with name=; "+
		"may be repeated; the names are "+joinCommas(names), setFeature)
	completeWith(in.cmd, "overshoot", contracts.OvershootOneCall, "none")
}

func isWord(value, word string) bool { return strings.EqualFold(strings.TrimSpace(value), word) }

// setOrClear returns a function that parses a value into the named field, or clears that field if the
// value is the given word.
func setOrClear(field, word string) func(*shownBudget, string) error {
	return func(b *shownBudget, value string) error {
		if isWord(value, word) {
			return document.Clear(b, field)
		}
		if err := document.Set(b, field, value); err != nil {
			return fmt.Errorf("%w; to remove the setting, write %s", err, word)
		}
		return nil
	}
}

var (
	totalForm = regexp.MustCompile(`^(.*?)\s*(?:/|\sper\s|\sa\s)\s*(\S+)$`)
	periods   = map[string]string{
		"day": contracts.PerDay, "daily": contracts.PerDay, "d": contracts.PerDay,
		"month": contracts.PerMonth, "monthly": contracts.PerMonth, "mo": contracts.PerMonth,
	}
)

func setTotal(b *shownBudget, value string) error {
	parts := totalForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(value)))
	switch {
	case isWord(value, "none"):
		b.Total = contracts.Total{}
		return nil
	case parts == nil:
		return errors.New("write an amount and its period, such as 200/month or 20/day, or write none")
	case periods[parts[2]] == "":
		return fmt.Errorf("the period must be day or month, and not %.40q", parts[2])
	}
	b.Total.Per = periods[parts[2]]
	return document.Set(&b.Total, "amount", parts[1])
}

var zeroDuration = regexp.MustCompile(`(?i)^\s*0+\s*(ms|s|m|h|d)?\s*$`)

func setWait(b *shownBudget, value string) error {
	var wait millis
	if isWord(value, "default") {
		b.WaitMS = nil
		return nil
	}
	if err := wait.Set(value); err != nil && !zeroDuration.MatchString(value) {
		return errors.New("write a duration with its unit, such as 90s or 4m, or write 0 or default")
	}
	if wait.duration() > time.Hour {
		return errors.New("a call can wait for 1h at most")
	}
	b.WaitMS = new(int64(wait))
	return nil
}

func setFeature(b *shownBudget, value string) error {
	name, amount, ok := strings.Cut(value, "=")
	switch {
	case !ok || strings.Contains(amount, "="):
		return errors.New("write one NAME=AMOUNT for each --feature, such as web_search=0.50, or NAME= to forbid the feature")
	case strings.TrimSpace(amount) == "" || isWord(amount, "none"):
		return document.Clear(&b.Features, name)
	}
	return document.Set(&b.Features, name, amount)
}

// features returns the names of all features, and NAME=AMOUNT for each feature that f allows.
func features(f contracts.Features) (names, allowed []string) {
	for field, amount := range reflect.ValueOf(f).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
		if !amount.IsZero() {
			allowed = append(allowed, name+"="+amount.String())
		}
	}
	return names, allowed
}

// describeMetering adds the settings that meteringFlags sets to the view.
func describeMetering(view *detailView, b *contracts.Budget) {
	if b.Total.Per != "" {
		view.field("Total", fmt.Sprintf("%s %s for each %s", b.Total.Amount, b.Currency, b.Total.Per))
	}
	if b.TopUp != "" {
		view.field("Top-up", string(b.TopUp)+" "+b.Currency)
	}
	view.field("Wait", formatLatency(b.WaitMS))
	view.field("Max output", formatNonZero(b.MaxOutputTokens))
	view.field("Overshoot", b.Overshoot)
	_, allowed := features(b.Features)
	view.field("Features", joinCommas(allowed))
}
