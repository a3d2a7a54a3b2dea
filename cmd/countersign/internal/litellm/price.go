package litellm

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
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
	search
	cacheWrite
	cacheWrite1h
	units
)

var tokenUnits = []unit{input, output, cached, reasoning, cacheWrite, cacheWrite1h}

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
	searchCost:                         search,

	"cache_creation_input_token_cost":           cacheWrite,
	"cache_creation_input_token_cost_above_1hr": cacheWrite1h,
}

var (
	// priceName splits the name of a price into its unit, the size of call above which it applies (a
	// number and k or m), the resolution of a video, and its mode.
	priceName = regexp.MustCompile(`(?s)^(.*?)(?:_above_(\d{1,12})([km]?)_tokens|(_\d+[pk]))?(?:_(priority|flex))?$`)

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

// add returns a + b. A nil a counts as 0.
func add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(cmp.Or(a, new(big.Rat)), b) }

// raise sets the price of u to n, unless n is nil or u already has a higher price. It reports whether n
// replaced a lower price.
func (r *rates) raise(u unit, n *big.Rat) (raised bool) {
	raised = n != nil && r[u] != nil && n.Cmp(r[u]) > 0
	if raised || r[u] == nil {
		r[u] = n
	}
	return raised
}

// bill contains an entry's costs, divided into those that a catalogue can express and the others.
type bill struct {
	listed map[level]rates
	notes  []Reason
	other  []string // other lists the charges whose units a catalogue does not support.

	// pricesCalls is false if the entry has prices for options alone, or none at all.
	pricesCalls bool
}

// price sets the prices and the tiers of c. familyFee is the price of a search in c's family of models.
func (e *entry) price(c *contracts.Candidate, familyFee *big.Rat) (notes []Reason, skip Reason) {
	b, ok := readBill(e.costs)
	if !ok {
		return nil, BadPrice
	}
	bounded := b.chargeSearches(family(c.ID), familyFee)
	ordinary := b.ordinaryTiers()
	highest := ordinary[len(ordinary)-1].rates
	// A plan would need a quantity for an optional search if the candidate's own prices included it.
	highest[search] = nil
	unsupported := func(name string) bool { return !e.isOptionalCharge(name, highest) }
	switch {
	case !b.pricesCalls && len(b.other) == 0:
		return nil, NoPrice
	// Some image models list their price per step as a price per token.
	case !b.pricesCalls || strings.HasPrefix(e.mode, "image") || slices.ContainsFunc(b.other, unsupported):
		return nil, OtherUnits
	case !bounded:
		return nil, UnboundedFee
	case len(b.other) > 0:
		b.notes = append(b.notes, Extras)
	}
	notes = slices.Concat(b.notes, highest.combine())
	notes = append(notes, highest.suspicions(e.mode)...)
	tiers := slices.Concat(ordinary, b.modeTiers("priority", ordinary), b.modeTiers("flex", ordinary))
	if len(ordinary) == 1 && ordinary[0].rates[search] == nil {
		tiers = tiers[1:]
	}
	c.Prices, ok = highest.prices()
	if !ok || !setTiers(c, tiers) {
		return nil, BadPrice
	}
	return notes, ""
}

func readBill(costs []cost) (b bill, ok bool) {
	b.listed = map[level]rates{}
	var first rates
	var tiered, varies bool
	for _, c := range costs {
		name := priceName.FindStringSubmatch(c.name)
		u, supported := unitOf[name[1]]
		size, _ := strconv.ParseInt(name[2], 10, 64) // A name without a size gives 0.
		l := level{max(c.above, size*map[string]int64{"": 1, "k": 1e3, "m": 1e6}[name[3]]), name[5]}
		// The list often has a zero as a placeholder, so only a model's basic prices can be 0.
		basic := supported && l.mode == "" && u < search
		switch n := readPrice(c); {
		case !supported && discountOrDuplicate.MatchString(c.name), !basic && n != nil && n.Sign() == 0:
		case !supported:
			b.other = append(b.other, c.name)
		case n == nil:
			return b, false
		default:
			r := b.listed[l]
			r.raise(u, n)
			b.listed[l] = r
			if basic {
				first[u] = cmp.Or(first[u], n)
				b.pricesCalls = true
				tiered, varies = tiered || c.tiered || name[1] != c.name, varies || n.Cmp(first[u]) != 0
			}
		}
	}
	if tiered && varies {
		b.notes = append(b.notes, HighestTier)
	}
	return b, true
}

// readPrice returns a price, or the highest in an object that has one for each size of a search. It
// returns nil if a price is not a number or is negative.
func readPrice(c cost) *big.Rat {
	values := []member{{value: c.value}}
	if c.name == searchCost && c.value.Kind() == '{' {
		values = members(c.value)
	}
	highest := new(big.Rat)
	for _, m := range values {
		n, err := document.Number(text(m.value))
		if err != nil || n.Sign() < 0 {
			return nil
		}
		if n.Cmp(highest) > 0 {
			highest = n
		}
	}
	return highest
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

// combine merges the price list's units into the units that a catalogue supports, and returns the notes
// about that.
func (r *rates) combine() (notes []Reason) {
	// Providers count reasoning tokens as output tokens, and any share of the output may be reasoning.
	if r[output] != nil && r.raise(output, r[reasoning]) {
		notes = append(notes, Reasoning)
	}
	in, out := r[secondIn], r[secondOut]
	if positive(in) && positive(out) {
		notes = append(notes, SecondsSum)
	}
	if out != nil {
		r[secondIn] = add(in, out)
	}
	return notes
}

// suspicions returns a warning if the prices are likely to be wrong.
func (r *rates) suspicions(mode string) []Reason {
	zero := func(u unit) bool { return r[u] != nil && r[u].Sign() == 0 }
	outlier := func(n *big.Rat) bool { return positive(n) && (n.Cmp(minPlausible) < 0 || n.Cmp(maxPlausible) > 0) }
	generatesText := mode == "chat" || mode == "completion" || mode == "responses"
	switch {
	case !slices.ContainsFunc(r[:search], positive):
		return []Reason{Free}
	case outlier(r[input]) || outlier(r[output]):
		return []Reason{Implausible}
	case generatesText && !positive(r[request]) && !positive(r[secondIn]) && (zero(input) || zero(output) || zero(cached)):
		return []Reason{PartlyFree}
	}
	return nil
}

// prices returns the rates as catalogue prices, with tokens priced per million as providers quote them.
// The result ok is false if an amount has too many digits.
func (r *rates) prices() (_ contracts.Prices, ok bool) {
	ok = true
	price := func(u unit, per int64) contracts.Price {
		if r[u] == nil {
			return contracts.Price{}
		}
		amount := document.Plain(new(big.Rat).Mul(r[u], big.NewRat(per, 1)))
		_, err := document.Number(string(amount))
		ok = ok && err == nil
		return contracts.Price{Amount: amount, Per: per}
	}
	const million = 1_000_000
	prices := contracts.Prices{
		InputToken: price(input, million), OutputToken: price(output, million), CachedInputToken: price(cached, million),
		CacheWriteToken: price(cacheWrite, million), CacheWrite1hToken: price(cacheWrite1h, million),
		Request: price(request, 1), Second: price(secondIn, 1), ToolCall: price(search, 1),
	}
	return prices, ok
}
