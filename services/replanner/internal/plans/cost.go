// Package plans prices proposals, checks them against the requirements, and selects among them. Its
// functions are pure, and its arithmetic is exact.
package plans

import (
	"cmp"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// Units names the quantities, in the order of Quantities.
var Units = [...]string{
	"input_token", "output_token", "cached_input_token", "request", "second", "minute", "tool_call", "cache_write_token", "cache_write_1h_token",
}

// These are the indexes of Units.
const (
	input = iota
	output
	cachedInput
	request
	second
	minute
	toolCall
	cacheWrite
	cacheWrite1h
)

// cacheUnits are the units that a plan may omit although they have a price.
var cacheUnits = []int{cachedInput, cacheWrite, cacheWrite1h}

// Quantities returns pointers to the fields of u, in the order of Units.
func Quantities(u *contracts.Usage) [len(Units)]*contracts.Decimal {
	return [...]*contracts.Decimal{
		&u.InputToken, &u.OutputToken, &u.CachedInputToken, &u.Request, &u.Second, &u.Minute, &u.ToolCall, &u.CacheWriteToken, &u.CacheWrite1hToken,
	}
}

// unitPrices returns pointers to the fields of p, in the order of Units.
func unitPrices(p *contracts.Prices) [len(Units)]*contracts.Price {
	return [...]*contracts.Price{
		&p.InputToken, &p.OutputToken, &p.CachedInputToken, &p.Request, &p.Second, &p.Minute, &p.ToolCall, &p.CacheWriteToken, &p.CacheWrite1hToken,
	}
}

// figures has a number for each unit, or nil where there is none.
type figures [len(Units)]*exact.Number

// BadField describes an input field that is not a valid number, or that cannot be priced.
type BadField struct {
	Field string
	Err   error
}

// Under returns the error for the field, with parent as the prefix of its name. It returns nil if b
// is nil.
func (b *BadField) Under(parent string) error {
	if b == nil {
		return nil
	}
	field := parent + b.Field
	return contracts.Invalid.Errorf("%s: %v", field, b.Err).WithField(field)
}

func readUsage(u contracts.Usage) (quantities figures, _ *BadField) {
	for unit, written := range Quantities(&u) {
		if *written == "" {
			continue
		}
		n, err := exact.Parse(*written)
		if err != nil {
			return quantities, &BadField{"usage." + Units[unit], err}
		}
		quantities[unit] = &n
	}
	return quantities, nil
}

// readPrices returns what one of each unit costs.
func readPrices(p contracts.Prices) (rates figures, _ *BadField) {
	for unit, price := range unitPrices(&p) {
		if price.Amount == "" {
			continue
		}
		amount, err := exact.Parse(price.Amount)
		if err != nil {
			return rates, &BadField{"prices." + Units[unit] + ".amount", err}
		}
		rates[unit] = new(amount.Per(max(price.Per, 1)))
	}
	return rates, nil
}

// estimate returns the cost of the planned quantities. If a price or a quantity is missing, it says
// so in lacks, and never assumes zero.
func estimate(quantities, rates figures) (cost exact.Number, lacks string) {
	if rates == (figures{}) {
		return cost, "it has no price at all"
	}
	for unit, quantity := range quantities {
		switch rate := rates[unit]; {
		case quantity != nil && rate == nil:
			return cost, Units[unit] + " has no price"
		case quantity != nil:
			cost = cost.Add(quantity.Mul(*rate))
		case rate != nil && rate.Sign() > 0 && !slices.Contains(cacheUnits, unit):
			return cost, Units[unit] + " has a price and no quantity"
		}
	}
	return cost, ""
}

// Actual returns the cost of reported usage.
func Actual(u contracts.Usage, p contracts.Prices) (exact.Number, error) {
	rates, _ := readPrices(p) // the prices were validated with their catalogue
	quantities, bad := readUsage(u)
	if bad != nil {
		return exact.Number{}, bad.Under("")
	}
	return charge(quantities, rates)
}

// charge returns the cost of quantities that were used. A read or a write of the cache that has no
// price of its own is charged as ordinary input, and a write for an hour as an ordinary write.
func charge(quantities, rates figures) (cost exact.Number, _ error) {
	rates[cachedInput] = cmp.Or(rates[cachedInput], rates[input])
	rates[cacheWrite] = cmp.Or(rates[cacheWrite], rates[input])
	rates[cacheWrite1h] = cmp.Or(rates[cacheWrite1h], rates[cacheWrite])
	for unit, quantity := range quantities {
		switch field := "usage." + Units[unit]; {
		case quantity == nil || quantity.Sign() == 0:
		case rates[unit] == nil:
			return cost, contracts.Invalid.Errorf("%s: the node's candidate has no price for this; report without it", field).WithField(field)
		default:
			cost = cost.Add(quantity.Mul(*rates[unit]))
		}
	}
	return cost, nil
}
