package litellm

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/countersign/countersign/contracts"
)

// maxTiers is the number of tiers that a candidate may have. It may have as many multipliers.
const maxTiers = 32

// level identifies the calls to which a price applies. They have more input tokens than size, and use
// the mode. The zero level covers ordinary calls of every size.
type level struct {
	size int64
	mode string
}

// tier is the complete set of prices at one level.
type tier struct {
	level
	rates
}

// ordinaryTiers returns the prices of ordinary calls at each size that the list names, smallest first.
// A price that the list omits for a size carries over from the size below, and no price falls.
func (b *bill) ordinaryTiers() (tiers []tier) {
	sizes := []int64{0}
	for l := range b.listed {
		sizes = append(sizes, l.size)
	}
	slices.Sort(sizes)
	var below rates
	for _, size := range slices.Compact(sizes) {
		r, listed := below, b.listed[level{size: size}]
		for u := range cacheWrite {
			r.raise(u, listed[u])
		}
		// A write never costs less than input. The list has such a price, often 0, where writing adds
		// nothing or where only the storage is priced.
		floor := r[input]
		for _, u := range []unit{cacheWrite, cacheWrite1h} {
			if positive(listed[u]) && (floor == nil || listed[u].Cmp(floor) >= 0) {
				r.raise(u, listed[u])
			} else {
				r.raise(u, scale(below[u], ratio(r[input], below[input])))
			}
			floor = cmp.Or(r[u], floor)
		}
		tiers, below = append(tiers, tier{level{size: size}, r}), r
	}
	return tiers
}

// modeTiers returns a mode's prices at each size of the ordinary tiers, or nil if the list has none.
func (b *bill) modeTiers(mode string, ordinary []tier) (tiers []tier) {
	if !slices.ContainsFunc(ordinary, func(t tier) bool { return b.listed[level{t.size, mode}] != rates{} }) {
		return nil
	}
	for _, t := range ordinary {
		t.mode = mode
		for _, u := range tokenUnits {
			t.rates[u] = cmp.Or(b.listed[t.level][u], scale(t.rates[u], b.modeFactor(t.level, u, ordinary)), t.rates[u])
		}
		tiers = append(tiers, t)
	}
	return tiers
}

// modeFactor returns the ratio of a mode's price for u to the ordinary price, from the nearest size that
// has both. It prefers a size below l. If the mode has no price for u at any size, it returns the factor
// of a related unit, provided that this is no discount. The result is nil if there is no such factor.
func (b *bill) modeFactor(l level, u unit, ordinary []tier) (factor *big.Rat) {
	for _, t := range ordinary {
		if f := ratio(b.listed[level{t.size, l.mode}][u], t.rates[u]); f != nil && (factor == nil || t.size <= l.size) {
			factor = f
		}
	}
	if factor != nil || u == input {
		return factor
	}
	related := input
	if u == reasoning {
		related = output
	}
	if f := b.modeFactor(l, related, ordinary); f != nil && f.Cmp(big.NewRat(1, 1)) > 0 {
		return f
	}
	return nil
}

// ratio returns a / b, or nil unless both are positive.
func ratio(a, b *big.Rat) *big.Rat {
	if !positive(a) || !positive(b) {
		return nil
	}
	return new(big.Rat).Quo(a, b)
}

// scale returns price × factor, rounded up to a millionth of a USD for a million tokens. It returns nil
// if either is nil.
func scale(price, factor *big.Rat) *big.Rat {
	if price == nil || factor == nil {
		return nil
	}
	steps, n := big.NewInt(1e12), new(big.Rat).Mul(price, factor)
	whole, rest := new(big.Int).QuoRem(new(big.Int).Mul(n.Num(), steps), n.Denom(), new(big.Int))
	return new(big.Rat).SetFrac(whole.Add(whole, big.NewInt(int64(rest.Sign()))), steps)
}

// setTiers gives c the tiers. The result is false if a catalogue cannot hold them.
func setTiers(c *contracts.Candidate, tiers []tier) bool {
	for _, t := range tiers {
		t.combine()
		prices, ok := t.prices()
		if !ok {
			return false
		}
		c.Tiers = append(c.Tiers, contracts.Tier{AboveInputTokens: t.size, Mode: t.mode, Prices: prices})
	}
	return len(c.Tiers) <= maxTiers
}
