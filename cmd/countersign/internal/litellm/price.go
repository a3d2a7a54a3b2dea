package litellm

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
)

type unit int

const (
	input unit = iota
	output
	cached
	reasoning
	request
	secondIn
	secondOut
	units
)

const inputCost = "input_cost_per_token"

var unitOf = map[string]unit{
	inputCost:                          input,
	"output_cost_per_token":            output,
	"cache_read_input_token_cost":      cached,
	"input_cost_per_token_cache_hit":   cached,
	"output_cost_per_reasoning_token":  reasoning,
	"input_cost_per_request":           request,
	"input_cost_per_query":             request,
	"input_cost_per_second":            secondIn,
	"output_cost_per_second":           secondOut,
	"output_cost_per_video_per_second": secondOut,
}

var (
	// sizeTierSuffix matches the end of the name of a price that applies to calls above a certain
	// size.
	sizeTierSuffix = regexp.MustCompile(`_above_\d+[km]?_tokens$|_\d+[pk]$`)

	// discountOrDuplicate matches a price that cannot raise the cost: a discount that the caller must
	// request, or the same price in a provider's own credits.
	discountOrDuplicate = regexp.MustCompile(`_batches$|_flex$|_dbu_`)

	// optional matches a charge for a feature that a call does not have to use.
	optional = regexp.MustCompile(`_priority$|^cache_creation_|^(search_context|code_interpreter|file_search|vector_store|computer_use)_`)

	// mediaInput matches a charge for input other than text tokens. It is optional for a model that
	// charges for text tokens.
	mediaInput = regexp.MustCompile(`^(input|cache_read)_.*(image|audio|video|character)`)

	textModes = []string{"", "chat", "completion", "responses", "embedding", "rerank", "moderation"}
)

// minPlausible and maxPlausible bound the price of one token, and equal 0.001 and 1,000 USD per
// million. A price outside this range was probably given for the wrong number of tokens.
var minPlausible, maxPlausible = big.NewRat(1, 1e9), big.NewRat(1, 1e3)

// rates contains the price of one of each unit, or nil if the unit has no price.
type rates [units]*big.Rat

func positive(n *big.Rat) bool { return n != nil && n.Sign() > 0 }

// raise sets the price of u to n, unless u already has a higher price. It reports whether n replaced a
// lower price.
func (r *rates) raise(u unit, n *big.Rat) (raised bool) {
	raised = r[u] != nil && n.Cmp(r[u]) > 0
	if raised || r[u] == nil {
		r[u] = n
	}
	return raised
}

// bill contains an entry's costs, divided into those that a catalogue can express and the others.
type bill struct {
	rates
	notes []Reason
	other []string // other lists the charges whose units a catalogue does not support.
}

func (e *entry) price() (_ contracts.Prices, notes []Reason, skip Reason) {
	b, ok := readBill(e.costs)
	switch {
	case !ok:
		return contracts.Prices{}, nil, BadPrice
	case b.rates == rates{} && len(b.other) == 0:
		return contracts.Prices{}, nil, NoPrice
	// Some image models list their price per step as a price per token.
	case b.rates == rates{} || strings.HasPrefix(e.mode, "image") || slices.ContainsFunc(b.other, func(name string) bool { return !e.isOptionalCharge(name, b.rates) }):
		return contracts.Prices{}, nil, OtherUnits
	case len(b.other) > 0:
		b.notes = append(b.notes, Extras)
	}
	b.combine()
	b.noteSuspectPrices(e.mode)
	prices, ok := b.prices()
	if !ok {
		return prices, nil, BadPrice
	}
	return prices, b.notes, ""
}

func readBill(costs []cost) (b bill, ok bool) {
	var lowest rates
	for _, c := range costs {
		n, err := document.Number(text(c.value))
		u, supported := unitOf[sizeTierSuffix.ReplaceAllString(c.name, "")]
		switch {
		case !supported && (discountOrDuplicate.MatchString(c.name) || err == nil && n.Sign() == 0):
		case !supported:
			b.other = append(b.other, c.name)
		case err != nil || n.Sign() < 0:
			return b, false
		default:
			if b.raise(u, n); lowest[u] == nil || n.Cmp(lowest[u]) < 0 {
				lowest[u] = n
			}
		}
	}
	tiered := slices.ContainsFunc(costs, func(c cost) bool { return c.tiered || sizeTierSuffix.MatchString(c.name) })
	if tiered && lowest != b.rates {
		b.notes = append(b.notes, HighestTier)
	}
	return b, true
}

// isOptionalCharge reports whether the full cost of an ordinary call can be computed without the named
// charge. It returns false for a charge that it does not recognize.
func (e *entry) isOptionalCharge(charge string, r rates) bool {
	isTextMode := slices.Contains(textModes, e.mode)
	switch {
	case optional.MatchString(charge):
		return true
	case mediaInput.MatchString(charge):
		return isTextMode && positive(r[input])
	default:
		return charge == "output_cost_per_image" && isTextMode && e.textOnly && positive(r[output])
	}
}

// combine merges the price list's units into the units that a catalogue supports.
func (b *bill) combine() {
	// Providers count reasoning tokens as output tokens, and any share of the output may be reasoning.
	if n := b.rates[reasoning]; n != nil && b.rates[output] != nil && b.raise(output, n) {
		b.notes = append(b.notes, Reasoning)
	}
	in, out := b.rates[secondIn], b.rates[secondOut]
	if positive(in) && positive(out) {
		b.notes = append(b.notes, SecondsSum)
	}
	if out != nil {
		b.rates[secondIn] = new(big.Rat).Add(cmp.Or(in, new(big.Rat)), out)
	}
}

// noteSuspectPrices adds a warning if the prices are likely to be wrong.
func (b *bill) noteSuspectPrices(mode string) {
	r := b.rates
	zero := func(u unit) bool { return r[u] != nil && r[u].Sign() == 0 }
	outlier := func(n *big.Rat) bool { return positive(n) && (n.Cmp(minPlausible) < 0 || n.Cmp(maxPlausible) > 0) }
	generatesText := mode == "chat" || mode == "completion" || mode == "responses"
	switch {
	case !slices.ContainsFunc(r[:], positive):
		b.notes = append(b.notes, Free)
	case outlier(r[input]) || outlier(r[output]):
		b.notes = append(b.notes, Implausible)
	case generatesText && !positive(r[request]) && !positive(r[secondIn]) && (zero(input) || zero(output) || zero(cached)):
		b.notes = append(b.notes, PartlyFree)
	}
}

// prices returns the bill as catalogue prices, with tokens priced per million as providers quote them.
// The result ok is false if an amount has too many digits.
func (b *bill) prices() (_ contracts.Prices, ok bool) {
	ok = true
	price := func(u unit, per int64) contracts.Price {
		if b.rates[u] == nil {
			return contracts.Price{}
		}
		amount := document.Plain(new(big.Rat).Mul(b.rates[u], big.NewRat(per, 1)))
		_, err := document.Number(string(amount))
		ok = ok && err == nil
		return contracts.Price{Amount: amount, Per: per}
	}
	const million = 1_000_000
	prices := contracts.Prices{
		InputToken: price(input, million), OutputToken: price(output, million), CachedInputToken: price(cached, million),
		Request: price(request, 1), Second: price(secondIn, 1),
	}
	return prices, ok
}
