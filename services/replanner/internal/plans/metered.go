package plans

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/work"
)

// Deposits returns pointers to the fields of f.
func Deposits(f *contracts.Features) map[work.Feature]*contracts.Decimal {
	return map[work.Feature]*contracts.Decimal{
		work.WebSearch: &f.WebSearch, work.Files: &f.Files, work.StoredContext: &f.StoredContext, work.ExtraRuns: &f.ExtraRuns,
		work.Background: &f.Background, work.ServerTools: &f.ServerTools, work.OtherModels: &f.OtherModels, work.Audio: &f.Audio,
	}
}

// unreported lists the features whose cost cannot be derived from the usage, so that their deposit is kept.
var unreported = []work.Feature{work.ServerTools, work.OtherModels, work.Audio}

// Quote is the worst case of a metered call.
type Quote struct {
	Candidate       string
	Deposit         exact.Number
	Tariff          work.Tariff
	MaxOutputTokens int64 // as in work.Admission
}

// Quote returns the most that a call can cost under a budget. It refuses a call whose cost cannot be
// bounded, and one that the policy forbids.
func (c *Catalogue) Quote(call work.Call, budget contracts.Budget, policy contracts.PutPolicyInput, now time.Time) (q Quote, err error) {
	// Price lists put the provider before the names of models that several providers offer.
	model := cmp.Or(c.byID[call.Provider+"/"+call.Model], c.byID[call.Model])
	if model == nil {
		const detail = "the model %q has no price in the catalogue %s; an admin can add it with countersign catalogue add"
		return q, contracts.Forbidden.Errorf(detail, call.Model, budget.Catalogue).WithField("model")
	}
	if why := model.objection(call.Modes, policy, now); why != "" {
		return q, contracts.Forbidden.Errorf("the model %s cannot be used under the budget %s, because %s", model.ID, budget.Name, why)
	}
	q.Candidate, q.Tariff = model.ID, work.Tariff{Prices: model.Prices, Tiers: model.Tiers, Multipliers: model.Multipliers}

	outputTokens := *cmp.Or(call.OutputTokens, &model.MaxOutputTokens)
	unbounded := call.OutputTokens == nil && outputTokens == 0
	if limit := budget.MaxOutputTokens; limit > 0 && (unbounded || outputTokens > limit) {
		outputTokens, q.MaxOutputTokens = limit, limit
	} else if unbounded {
		const detail = "the request sets no limit on its output, so its cost has no bound; " +
			"set one, or have an admin set max_output_tokens on the budget %s or on the model %s"
		return q, contracts.Forbidden.Errorf(detail, budget.Name, model.ID)
	}
	call.Modes = slices.Concat(call.Modes, call.ProviderModes)
	q.Deposit = worstCase(q.Tariff, call.Demand, whole(outputTokens).Mul(*whole(call.Choices)))
	return q, q.addFeatures(call.Features, budget)
}

// objection says why a metered call may not use the candidate, or returns "".
func (c *candidate) objection(modes []string, policy contracts.PutPolicyInput, now time.Time) string {
	timed := func(unit int) bool { return c.rates[unit] != nil && c.rates[unit].Sign() > 0 }
	unpriced := slices.IndexFunc(modes, func(mode string) bool { return !c.pricesMode(mode) })
	switch {
	case !available(c.Candidate):
		return "the catalogue marks it as unavailable"
	case c.PlansOnly:
		return "the catalogue marks it as plans_only; an admin can give it its real prices with countersign catalogue add"
	case !fresh(c.ObservedAt, c.ValidUntil, now):
		return "its prices are stale; an admin must set the catalogue again"
	case slices.Contains(policy.DeniedCandidates, c.ID):
		return "the policy denies it"
	case slices.Contains(policy.ApprovePrivacy, c.Privacy):
		return "the policy allows its privacy class only in a plan that a person has approved"
	case c.rates[input] == nil || c.rates[output] == nil:
		return "it needs a price for both input_token and output_token"
	case timed(second) || timed(minute):
		return "it is priced by time, which a call does not report"
	case unpriced >= 0:
		return "it has no tier or multiplier for the mode " + strconv.Quote(modes[unpriced])
	}
	return ""
}

// worstCase returns the highest cost among the tiers that a call can reach, and among the ways in which
// its input can be charged. A provider may ignore a mode, so the prices without the modes count too.
func worstCase(t work.Tariff, d work.Demand, outputTokens exact.Number) (worst exact.Number) {
	ways := []int{input, cachedInput}
	if d.CacheWrite {
		ways = append(ways, cacheWrite)
	}
	if d.CacheWrite1h {
		ways = append(ways, cacheWrite1h)
	}
	reachable := []figures{ratesFor(t, 0, nil), ratesFor(t, 0, d.Modes)}
	for _, tier := range t.Tiers {
		if size := tier.AboveInputTokens; 0 < size && size < d.InputTokens {
			reachable = append(reachable, ratesFor(t, size+1, nil), ratesFor(t, size+1, d.Modes))
		}
	}
	for _, rates := range reachable {
		for _, way := range ways {
			quantities := figures{output: &outputTokens}
			quantities[way] = whole(d.InputTokens)
			worst = exact.Max(worst, chargeCall(quantities, rates))
		}
	}
	return worst
}

func (q *Quote) addFeatures(features []work.Feature, budget contracts.Budget) error {
	if len(features) == 0 {
		return nil
	}
	deposits := Deposits(&budget.Features)
	q.Tariff.Fees = map[work.Feature]contracts.Decimal{}
	for _, feature := range features {
		amount, err := exact.Parse(*cmp.Or(deposits[feature], new(contracts.Decimal)))
		if err != nil {
			const detail = "the request uses the feature %s, whose cost has no bound; " +
				"an admin can allow it with countersign budget set %s --feature %[1]s=AMOUNT"
			return contracts.Forbidden.Errorf(detail, feature, budget.Name)
		}
		q.Deposit, q.Tariff.Fees[feature] = q.Deposit.Add(amount), *deposits[feature]
	}
	return nil
}

// Metered returns the cost of a call at the tier that it used, and its usage in the public form.
func Metered(t work.Tariff, used work.Used) (cost exact.Number, usage contracts.Usage) {
	var quantities figures
	counts := [len(Units)]int64{
		input: used.Input, cachedInput: used.CachedInput, cacheWrite: used.CacheWrite, cacheWrite1h: used.CacheWrite1h,
		output: used.Output, toolCall: used.Searches,
	}
	for unit, quantity := range Quantities(&usage) {
		if counts[unit] > 0 {
			quantities[unit], *quantity = whole(counts[unit]), contracts.Decimal(strconv.FormatInt(counts[unit], 10))
		}
	}
	rates := ratesFor(t, used.Input+used.CachedInput+used.CacheWrite+used.CacheWrite1h, used.Modes)
	kept := unreported
	if used.Searches > 0 && rates[toolCall] == nil {
		quantities[toolCall], kept = nil, append(slices.Clip(kept), work.WebSearch)
	}
	cost = chargeCall(quantities, rates)
	for _, feature := range kept {
		fee, _ := exact.Parse(t.Fees[feature]) // a feature that the call did not use adds 0
		cost = cost.Add(fee)
	}
	return cost, usage
}

// chargeCall returns the cost of one call with the given quantities, all of which have a price.
func chargeCall(quantities, rates figures) exact.Number {
	if rates[request] != nil {
		quantities[request] = whole(1)
	}
	cost, _ := charge(quantities, rates)
	return cost
}

func whole(n int64) *exact.Number { return new(exact.Int(uint64(max(n, 0)))) }
