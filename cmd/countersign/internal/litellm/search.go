package litellm

import (
	"math/big"
	"path"
	"regexp"
	"strings"
)

// searchCost is the list's name for the price of a web search. The list uses it both for a tool that a
// call may ask for and for a fee that every call pays, so only a model's name tells the two apart.
const searchCost = "search_context_cost_per_query"

var (
	// searchesOnce matches the family of a model that pays one fee for searching on every call.
	searchesOnce = regexp.MustCompile(`(^|[-.])sonar\b|-search-(preview|api)\b|[-:]online$`)

	dateSuffix = regexp.MustCompile(`[-@]\d{4}-?\d\d-?\d\d$`)
)

// family returns a model's name without its provider, its gateway and its date.
func family(name string) string {
	return dateSuffix.ReplaceAllString(path.Base(strings.ToLower(name)), "")
}

// alwaysSearches reports whether each call to a family of models pays a fee for searching. Perplexity's
// older sonar-*-chat models do not search.
func alwaysSearches(family string) bool {
	return searchesOnce.MatchString(family) && !strings.HasSuffix(family, "-chat")
}

// searchesRepeatedly reports whether a family of models pays for as many searches as it chooses to make.
func searchesRepeatedly(family string) bool { return strings.Contains(family, "deep-research") }

// searchFees returns the highest price of a search in each family of models. The list omits that price
// from dated versions of a model, and from a gateway's entries for it.
func searchFees(entries map[string]entry) map[string]*big.Rat {
	fees := map[string]*big.Rat{}
	for name, e := range entries {
		for _, c := range e.costs {
			if c.name != searchCost {
				continue
			}
			if n, known := readPrice(c), fees[family(name)]; positive(n) && (known == nil || n.Cmp(known) > 0) {
				fees[family(name)] = n
			}
		}
	}
	return fees
}

// chargeSearches makes the price of a search part of the price of a request, if each call to the family
// pays it. The family's fee stands in for a price that the entry lacks. The result is false if the list
// does not bound what such a call pays for searching.
func (b *bill) chargeSearches(family string, familyFee *big.Rat) (bounded bool) {
	if searchesRepeatedly(family) || !alwaysSearches(family) {
		return !searchesRepeatedly(family)
	}
	base := b.listed[level{}]
	fee := base[search]
	if fee == nil && !positive(base[request]) {
		fee = familyFee
	}
	if fee != nil {
		base[request], base[search] = add(base[request], fee), nil
		b.listed[level{}], b.notes = base, append(b.notes, SearchFee)
	}
	return positive(base[request])
}
