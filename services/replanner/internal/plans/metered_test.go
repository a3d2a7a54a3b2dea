package plans_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

func tokenPrices(in, out contracts.Decimal) contracts.Prices {
	return contracts.Prices{InputToken: contracts.Price{Amount: in}, OutputToken: contracts.Price{Amount: out}}
}

// tiered costs more above 100 tokens of input, and has a priority tier for small calls alone.
func tiered() contracts.Candidate {
	c := contracts.Candidate{
		ID: "m", Prices: tokenPrices("1", "10"), Multipliers: map[string]contracts.Decimal{"fast": "2", "us": "1.1"},
		Tiers: []contracts.Tier{
			{AboveInputTokens: 100, Prices: tokenPrices("3", "15")},
			{Mode: "priority", Prices: tokenPrices("2", "20")},
			{Mode: "flex", Prices: tokenPrices("0.5", "5")},
		},
	}
	c.Prices.CachedInputToken.Amount, c.Prices.CacheWriteToken.Amount, c.Prices.CacheWrite1hToken.Amount = "0.1", "1.25", "4"
	return c
}

func quote(t *testing.T, d work.Demand, budget contracts.PutBudgetInput, candidates ...contracts.Candidate) (plans.Quote, error) {
	t.Helper()
	c, err := plans.NewCatalogue("USD", candidates)
	if err != nil {
		t.Fatal(err)
	}
	d.Model, d.Choices = "m", max(d.Choices, 1)
	policy := contracts.PutPolicyInput{DeniedCandidates: []string{"acme/m"}, ApprovePrivacy: []string{"public"}}
	return c.Quote(work.Call{Provider: "acme", Demand: d}, contracts.Budget{PutBudgetInput: budget}, policy, now)
}

func TestAMeteredCallPaysTheTierThatItUsed(t *testing.T) {
	q, _ := quote(t, work.Demand{OutputTokens: new(int64(1))}, contracts.PutBudgetInput{}, tiered())
	for want, used := range map[contracts.Decimal]work.Used{
		"110":   {Input: 100, Output: 1},
		"318":   {Input: 101, Output: 1},
		"28":    {Input: 1, CachedInput: 100, Output: 1}, // cached input counts towards the size
		"5.25":  {CacheWrite: 1, CacheWrite1h: 1},
		"22":    {Input: 1, Output: 1, Modes: []string{"priority", "global"}},
		"323":   {Input: 101, Output: 1, Modes: []string{"priority"}},
		"5.5":   {Input: 1, Output: 1, Modes: []string{"flex"}},
		"699.6": {Input: 101, Output: 1, Modes: []string{"us", "fast", "us"}},
	} {
		cost, _ := plans.Metered(q.Tariff, used)
		same(t, cost.Decimal(), want)
	}
}

func TestAPlanPaysTheHighestTierAndMayOmitCacheWrites(t *testing.T) {
	s := newSetting()
	s.candidates = []contracts.Candidate{tiered()}
	s.candidates[0].Tiers[0].Prices.ToolCall.Amount = "1" // a price that is just in a tier needs no quantity
	p := single("p", "m", "")
	p.Nodes[0].Usage = contracts.Tokens(1, 1)
	node := s.choose(t, p).Winner().Plan.Nodes[0]
	same(t, []any{node.Cost, plans.Cost(&node).Decimal()}, "[18 18]")
	p.Nodes[0].Usage.CacheWriteToken, p.Nodes[0].Usage.CacheWrite1hToken = "4", "1"
	same(t, s.choose(t, p).Winner().Plan.Maximum, "27")
}

func TestADepositCoversEveryUsageThatItsDemandAllows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		d := work.Demand{InputTokens: random.Int64N(200), OutputTokens: new(random.Int64N(20)), Choices: 1 + random.Int64N(3)}
		d.CacheWrite = random.IntN(2) == 0
		d.CacheWrite1h = d.CacheWrite && random.IntN(2) == 0
		d.Modes = [][]string{nil, {"priority"}, {"fast", "us"}, {"flex"}}[random.IntN(4)]
		q, err := quote(t, d, contracts.PutBudgetInput{}, tiered())
		if err != nil {
			t.Fatal(err)
		}
		left := d.InputTokens
		some := func(allowed bool) (n int64) {
			if allowed {
				n = min(random.Int64N(2*left+1), left)
			}
			left -= n
			return n
		}
		used := work.Used{CacheWrite1h: some(d.CacheWrite1h), CacheWrite: some(d.CacheWrite), Input: some(true), CachedInput: some(true)}
		used.Output, used.Modes = *d.OutputTokens*d.Choices, [][]string{nil, d.Modes}[random.IntN(2)]
		if cost, _ := plans.Metered(q.Tariff, used); cost.Cmp(q.Deposit) > 0 {
			t.Fatalf("%+v has the deposit %s, and %+v costs %s", d, q.Deposit.Decimal(), used, cost.Decimal())
		}
	}
}

func TestADepositIsNoLargerThanItMustBe(t *testing.T) {
	bounded := tiered()
	bounded.MaxOutputTokens = 50
	for want, c := range map[contracts.Decimal]struct {
		work.Demand
		limit, lowered int64
	}{
		"120": {Demand: work.Demand{InputTokens: 100, OutputTokens: new(int64(2))}, limit: 2},
		"145": {Demand: work.Demand{InputTokens: 100, OutputTokens: new(int64(9)), CacheWrite: true}, limit: 2, lowered: 2},
		"500": {},
		"300": {limit: 30, lowered: 30},
	} {
		q, err := quote(t, c.Demand, contracts.PutBudgetInput{MaxOutputTokens: c.limit}, bounded)
		same(t, []any{q.Deposit.Decimal(), q.MaxOutputTokens, err}, []any{want, c.lowered, nil})
	}
}

func TestACallWithoutAPriceOrABoundIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*contracts.Candidate, *work.Demand){
		"has no price":     func(c *contracts.Candidate, _ *work.Demand) { c.ID = "other" },
		"policy denies":    func(c *contracts.Candidate, _ *work.Demand) { c.ID = "acme/m" },
		"privacy class":    func(c *contracts.Candidate, _ *work.Demand) { c.Privacy = "public" },
		"unavailable":      func(c *contracts.Candidate, _ *work.Demand) { c.Available = new(false) },
		"stale":            func(c *contracts.Candidate, _ *work.Demand) { c.ValidUntil = now },
		"output_token":     func(c *contracts.Candidate, _ *work.Demand) { c.Prices.OutputToken.Amount = "" },
		"priced by time":   func(c *contracts.Candidate, _ *work.Demand) { c.Prices.Second.Amount = "1" },
		`mode "ultrafast"`: func(_ *contracts.Candidate, d *work.Demand) { d.Modes = []string{"ultrafast"} },
		"no limit":         func(_ *contracts.Candidate, d *work.Demand) { d.OutputTokens = nil },
		"feature audio":    func(_ *contracts.Candidate, d *work.Demand) { d.Features = []work.Feature{work.Files, work.Audio} },
	} {
		c, d := tiered(), work.Demand{OutputTokens: new(int64(1))}
		spoil(&c, &d)
		_, err := quote(t, d, contracts.PutBudgetInput{Features: contracts.Features{Files: "1"}}, c)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFeaturesDepositIsKeptIfTheUsageOmitsItsCost(t *testing.T) {
	budget := contracts.PutBudgetInput{Features: contracts.Features{WebSearch: "100", Files: "200", ServerTools: "400"}}
	d := work.Demand{OutputTokens: new(int64(0)), Features: []work.Feature{work.WebSearch, work.Files, work.ServerTools}}
	searching := tiered()
	searching.Prices.ToolCall.Amount = "0.01"
	cost := func(c contracts.Candidate, searches int64) exact.Number {
		q, _ := quote(t, d, budget, c)
		same(t, q.Deposit.Decimal(), "700")
		cost, _ := plans.Metered(q.Tariff, work.Used{Searches: searches})
		return cost
	}
	same(t, []any{cost(tiered(), 0).Decimal(), cost(tiered(), 3).Decimal(), cost(searching, 3).Decimal()}, "[400 500 400.03]")
}

func TestBadTiersAreRefusedWithTheirField(t *testing.T) {
	for field, spoil := range map[string]func(*contracts.Candidate){
		"tiers[1].prices.input_token.amount": func(c *contracts.Candidate) { c.Tiers[1].Prices.InputToken.Amount = "-1" },
		"tiers[2].above_input_tokens":        func(c *contracts.Candidate) { c.Tiers[2].Mode = "priority" },
		"multipliers":                        func(c *contracts.Candidate) { c.Multipliers["us"] = "1,1" },
	} {
		c := tiered()
		spoil(&c)
		if _, err := plans.NewCatalogue("USD", []contracts.Candidate{c}); err == nil || !strings.Contains(err.Error(), "candidates[0]."+field) {
			t.Errorf("got %v, want the field %s", err, field)
		}
	}
}
