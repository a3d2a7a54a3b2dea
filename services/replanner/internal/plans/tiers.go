package plans

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/work"
)

// readTiers validates all of a candidate's prices, and returns those that a plan pays. For each unit
// that the candidate prices, that is the highest price among its tiers without a mode.
func readTiers(c *contracts.Candidate) (planned contracts.Prices, _ *BadField) {
	highest, bad := readPrices(c.Prices)
	if bad != nil {
		return planned, bad
	}
	planned = c.Prices
	for i, tier := range c.Tiers {
		rates, bad := readPrices(tier.Prices)
		twin := func(t contracts.Tier) bool { return t.Mode == tier.Mode && t.AboveInputTokens == tier.AboveInputTokens }
		if slices.ContainsFunc(c.Tiers[:i], twin) {
			bad = &BadField{"above_input_tokens", errors.New("an earlier tier has the same size and mode")}
		}
		if bad != nil {
			return planned, &BadField{fmt.Sprintf("tiers[%d].%s", i, bad.Field), bad.Err}
		}
		for unit, rate := range rates {
			if tier.Mode == "" && rate != nil && highest[unit] != nil && rate.Cmp(*highest[unit]) > 0 {
				highest[unit], *unitPrices(&planned)[unit] = rate, *unitPrices(&tier.Prices)[unit]
			}
		}
	}
	for _, mode := range slices.Sorted(maps.Keys(c.Multipliers)) {
		if _, err := exact.Parse(c.Multipliers[mode]); err != nil {
			return planned, &BadField{"multipliers", fmt.Errorf("%.40q: %w", mode, err)}
		}
	}
	return planned, nil
}

// ratesFor returns what one of each unit costs in a call with the given input and modes. The tariff's
// prices were validated with their catalogue, which also sorted the tiers by size.
func ratesFor(t work.Tariff, inputTokens int64, modes []string) figures {
	modes = slices.Compact(slices.Sorted(slices.Values(modes)))
	rates, _ := readPrices(t.Prices)
	ordinary := rates.applyTiers(t.Tiers, "", inputTokens)
	for _, mode := range modes {
		before := rates
		// If the mode has no tier for a call of this size, it must not undo the higher prices of that size.
		if rates.applyTiers(t.Tiers, mode, inputTokens) < ordinary {
			rates.raiseTo(before)
		}
	}
	for _, mode := range modes {
		if factor, err := exact.Parse(t.Multipliers[mode]); err == nil {
			rates.multiplyTokens(factor)
		}
	}
	return rates
}

// applyTiers applies the tiers of one mode that cover a call, and returns the size of the last one.
func (f *figures) applyTiers(tiers []contracts.Tier, mode string, inputTokens int64) (above int64) {
	for _, tier := range tiers {
		if tier.Mode != mode || max(inputTokens, 1) <= tier.AboveInputTokens {
			continue
		}
		above = tier.AboveInputTokens
		rates, _ := readPrices(tier.Prices)
		for unit, rate := range rates {
			if rate != nil {
				f[unit] = rate
			}
		}
	}
	return above
}

// raiseTo raises each figure to the one in floor. f must have every figure that floor has.
func (f *figures) raiseTo(floor figures) {
	for unit, least := range floor {
		if least != nil {
			f[unit] = new(exact.Max(*f[unit], *least))
		}
	}
}

func (f *figures) multiplyTokens(factor exact.Number) {
	for _, unit := range [...]int{input, output, cachedInput, cacheWrite, cacheWrite1h} {
		if f[unit] != nil {
			f[unit] = new(f[unit].Mul(factor))
		}
	}
}

// pricesMode reports whether the candidate says what a mode costs.
func (c *candidate) pricesMode(mode string) bool {
	return c.Multipliers[mode] != "" || slices.ContainsFunc(c.Tiers, func(t contracts.Tier) bool { return t.Mode == mode })
}
