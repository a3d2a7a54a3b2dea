package plans_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

func TestANodeCostsItsUsageAtItsPrices(t *testing.T) {
	s := newSetting()
	perMillion := func(amount contracts.Decimal) contracts.Price { return contracts.Price{Amount: amount, Per: 1_000_000} }
	s.small.Prices = contracts.Prices{
		InputToken: perMillion("3"), OutputToken: perMillion("15"), CachedInputToken: perMillion("0.3"),
		Request: contracts.Price{Amount: "0.5"}, Second: contracts.Price{Amount: "1", Per: 3}, Minute: contracts.Price{Amount: "10"}, ToolCall: contracts.Price{Amount: "100"},
	}
	s.a.Usage = contracts.Usage{InputToken: "12000", OutputToken: "2000", CachedInputToken: "1000", Request: "1", Second: "1", Minute: "2", ToolCall: "3"}
	plan := s.choose(t, s.proposal).Winner().Plan
	same(t, []any{plan.Nodes[0].Cost, plan.Nodes[1].Chance, plan.Expected, plan.Maximum}, "[320.899633333334 0.25 321.899633333334 324.899633333334]")
}

func TestAChanceIsNeverRoundedToACertainty(t *testing.T) {
	s := newSetting()
	for i, o := range s.a.Outcomes {
		s.a.Outcomes[i].Probability = "0.0000000000000001"
		if o.Next != "" {
			s.a.Outcomes[i].Probability = "0.9999999999999999"
		}
	}
	nodes := s.choose(t, s.proposal).Winner().Plan.Nodes
	same(t, []any{nodes[0].Chance, nodes[1].Chance}, "[1 0.999999999999]")
}

func TestComparisonIsExactBeyondWhatIsPrinted(t *testing.T) {
	result := newSetting().choose(t, single("a", "small", "0.10000000000000000002"), single("b", "small", "0.10000000000000000001"))
	same(t, []any{result.Selected, result.Ranked[0].Expected, result.Ranked[1].Expected, result.Ranked[1].LostOn}, "[b 0.100000000001 0.100000000001 expected]")
}

func TestTiesAreBrokenInThePolicysOrderAndThenByID(t *testing.T) {
	s := newSetting() // its proposal has E = 3 and M = 6
	s.proposal.ID, s.a.LatencyMS, s.b.LatencyMS = "a-quick", new(int64(1)), new(int64(1))
	s.candidates = append(s.candidates, contracts.Candidate{ID: "home", Prices: s.small.Prices, Local: true}, contracts.Candidate{ID: "deep", Prices: s.small.Prices, Effort: "max"})
	proposals := []contracts.Proposal{single("d-deep", "deep", "3"), single("c-home", "home", "3"), single("b-plain", "small", "3"), s.proposal, single("dear", "home", "3.01")}
	for want, breakers := range map[string]list{
		"a-quick id":            nil,
		"a-quick lower_latency": {"lower_latency", "fewer_nodes"},
		"b-plain id":            {"lower_maximum"},
		"c-home prefer_local":   {"fewer_nodes", "prefer_local", "higher_effort"},
		"d-deep higher_effort":  {"fewer_nodes", "higher_effort", "prefer_local"},
	} {
		s.Policy.TieBreakers = breakers
		result := s.choose(t, proposals...)
		same(t, result.Selected+" "+result.Ranked[1].LostOn, want)
		same(t, result.Ranked[4].ID+" "+result.Ranked[4].LostOn, "dear expected")
	}
}

// randomSetting has candidates whose prices do not all divide into decimals.
func randomSetting(random *rand.Rand, candidates int) *setting {
	s := &setting{Terms: plans.Terms{Now: now}}
	price := func() contracts.Price {
		return contracts.Price{Amount: contracts.Decimal(fmt.Sprintf("%d.%02d", random.IntN(30), random.IntN(100))), Per: []int64{1000, 1_000_000, 1_000_000, 3600}[random.IntN(4)]}
	}
	for i := range candidates {
		s.candidates = append(s.candidates, contracts.Candidate{ID: "model-" + strconv.Itoa(i), Prices: contracts.Prices{InputToken: price(), OutputToken: price()}})
	}
	return s
}

// randomTree hangs each node on a free outcome among the last reach that were made.
func randomTree(random *rand.Rand, s *setting, id string, size, reach int) contracts.Proposal {
	p := contracts.Proposal{ID: id, Root: "n0"}
	var free []*contracts.NodeOutcome
	for i := range size {
		n := contracts.Node{
			ID: "n" + strconv.Itoa(i), Role: "primary", Candidate: s.candidates[random.IntN(len(s.candidates))].ID,
			Usage: contracts.Tokens(random.Int64N(100_000), random.Int64N(4000)), LatencyMS: new(random.Int64N(1000)),
		}
		if i > 0 {
			at := len(free) - 1 - random.IntN(min(reach, len(free)))
			n.Role, free[at].Next = "fallback", n.ID
			free = slices.Delete(free, at, at+1)
		}
		a, b := 1+random.IntN(400), 1+random.IntN(400)
		for j, thousandths := range []int{1000 - a - b, a, b} {
			code := []contracts.Outcome{"success", "execution_failed", "validation_failed"}[j]
			n.Outcomes = append(n.Outcomes, contracts.NodeOutcome{Code: code, Probability: contracts.Decimal(fmt.Sprintf("0.%03d", thousandths))})
		}
		p.Nodes, free = append(p.Nodes, n), append(free, &n.Outcomes[0], &n.Outcomes[1], &n.Outcomes[2])
	}
	return p
}

func rat(d contracts.Decimal) *big.Rat {
	r, _ := new(big.Rat).SetString(string(d))
	return r
}

// walk visits every way in which a plan can end, with its chance, cost and latency.
func walk(s *setting, p contracts.Proposal, id string, chance, spent *big.Rat, ms int64, end func(chance, spent *big.Rat, ms int64)) {
	if id == "" {
		end(chance, spent, ms)
		return
	}
	n := p.Nodes[slices.IndexFunc(p.Nodes, func(n contracts.Node) bool { return n.ID == id })]
	prices := s.candidates[slices.IndexFunc(s.candidates, func(c contracts.Candidate) bool { return c.ID == n.Candidate })].Prices
	cost := func(quantity contracts.Decimal, p contracts.Price) *big.Rat {
		c := rat(quantity)
		return c.Mul(c, rat(p.Amount)).Quo(c, big.NewRat(p.Per, 1))
	}
	total := new(big.Rat).Add(spent, cost(n.Usage.InputToken, prices.InputToken))
	total.Add(total, cost(n.Usage.OutputToken, prices.OutputToken))
	for _, o := range n.Outcomes {
		walk(s, p, o.Next, new(big.Rat).Mul(chance, rat(o.Probability)), total, ms+*n.LatencyMS, end)
	}
}

func TestExpectedAndMaximumMatchAWalkOfEveryPath(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := randomSetting(random, 5)
		p := randomTree(random, s, "p", 1+random.IntN(24), 1+random.IntN(20))
		expected, maximum, slowest := new(big.Rat), new(big.Rat), int64(0)
		walk(s, p, p.Root, big.NewRat(1, 1), new(big.Rat), 0, func(chance, spent *big.Rat, ms int64) {
			if expected.Add(expected, new(big.Rat).Mul(chance, spent)); spent.Cmp(maximum) > 0 {
				maximum = spent
			}
			slowest = max(slowest, ms)
		})
		w := s.choose(t, p).Winner()
		e, _ := w.Expected.MarshalText()
		m, _ := w.Maximum.MarshalText()
		same(t, []any{seed, string(e), string(m), *w.Plan.LatencyMS}, []any{seed, expected.RatString(), maximum.RatString(), slowest})
	}
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestShuffledInputSelectsTheSamePlan(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := randomSetting(random, 8)
		s.Policy.DeniedCandidates, s.Policy.TieBreakers = list{"model-0"}, list{"lower_maximum", "fewer_nodes"}
		var proposals []contracts.Proposal
		for i := range 12 { // with few seeds for the trees, many tie
			proposals = append(proposals, randomTree(rand.New(rand.NewPCG(seed, random.Uint64N(4))), s, "p"+strconv.Itoa(i), 3, 3))
		}
		want := plans.Fingerprint(s.choose(t, proposals...).Selection)
		shuffle(random, proposals)
		shuffle(random, s.candidates)
		for _, p := range proposals {
			shuffle(random, p.Nodes)
			shuffle(random, p.Nodes[0].Outcomes)
		}
		same(t, []any{seed, plans.Fingerprint(s.choose(t, proposals...).Selection)}, []any{seed, want})
	}
}

// BenchmarkSelect chooses among 64 proposals of 128 nodes, over 3,000 candidates.
func BenchmarkSelect(b *testing.B) {
	for name, reach := range map[string]int{"chains": 1, "bushes": 1000} {
		b.Run(name, func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 0))
			s := randomSetting(random, 3000)
			var proposals []contracts.Proposal
			for i := range 64 {
				proposals = append(proposals, randomTree(random, s, "p"+strconv.Itoa(i), 128, reach))
			}
			same(b, len(s.choose(b, proposals...).Ranked), 64)
			for b.Loop() {
				result, _ := plans.Select(s.Terms, proposals)
				result.Winner()
			}
		})
	}
}

func TestOutcomesThatShareANextNodeAddTheirChances(t *testing.T) {
	s := newSetting()
	s.a.Outcomes[0].Probability = "0.625"
	s.a.Outcomes = append(s.a.Outcomes, contracts.NodeOutcome{Code: "validation_failed", Probability: "0.125", Next: "b"})
	plan := s.choose(t, s.proposal).Winner().Plan
	same(t, []any{plan.Nodes[1].Chance, plan.Expected, plan.Maximum}, "[0.375 3.5 6]")
}
