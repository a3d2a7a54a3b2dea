package plans

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// Result is the result of a selection. Its Winner method turns the selected proposal into a plan.
type Result struct {
	contracts.Selection
	winner *contender // nil if none qualifies
	policy contracts.PutPolicyInput
}

// contender is a proposal that qualifies.
type contender struct {
	*tree
	expected, maximum exact.Number
	latencyMS         *int64
}

// Select checks and ranks proposals. Their order does not affect the result. It returns an error
// only for an invalid number.
func Select(terms Terms, proposals []contracts.Proposal) (Result, error) {
	r := Result{Selection: contracts.Selection{Currency: terms.Catalogue.Currency}, policy: terms.Policy}
	q, uses := newQualifier(terms), map[string]int{}
	for _, p := range proposals {
		uses[p.ID]++
	}
	var contenders []*contender
	for i := range proposals {
		t, bad := read(&proposals[i])
		if bad != nil {
			return r, bad.Under(fmt.Sprintf("proposals[%d].", i))
		}
		objections := q.qualify(t)
		if uses[t.ID] > 1 {
			objections.add(contracts.RejectionInvalidProposal, "another proposal has the same id")
		}
		if len(objections) > 0 {
			r.Rejected = append(r.Rejected, objections.rejection(t.ID))
			continue
		}
		c := &contender{tree: t, latencyMS: t.latency()}
		c.expected, c.maximum = t.costs()
		contenders = append(contenders, c)
	}
	slices.SortFunc(r.Rejected, func(a, b contracts.Rejection) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), slices.Compare(a.Codes, b.Codes), slices.Compare(a.Reasons, b.Reasons))
	})
	r.rank(contenders)
	return r, nil
}

func (r *Result) rank(contenders []*contender) {
	rules := slices.Concat([]string{contracts.RankExpected}, r.policy.TieBreakers, []string{contracts.RankID})
	compare := func(a, b *contender) (order int, rule string) {
		for _, rule := range rules {
			if order := orders[rule](a, b); order != 0 {
				return order, rule
			}
		}
		return 0, ""
	}
	slices.SortFunc(contenders, func(a, b *contender) int {
		order, _ := compare(a, b)
		return order
	})
	for _, c := range contenders {
		r.winner, r.Selected = contenders[0], contenders[0].ID
		_, lostOn := compare(r.winner, c)
		r.Ranked = append(r.Ranked, contracts.Ranked{
			ID: c.ID, Expected: c.expected.Decimal(), Maximum: c.maximum.Decimal(), LatencyMS: c.latencyMS, LostOn: lostOn,
		})
	}
}

// orders has a comparison for each ranking rule, which sorts the better contender first.
var orders = map[string]func(a, b *contender) int{
	contracts.RankExpected:         func(a, b *contender) int { return a.expected.Cmp(b.expected) },
	contracts.TieBreakLowerMaximum: func(a, b *contender) int { return a.maximum.Cmp(b.maximum) },
	contracts.TieBreakLowerLatency: lower(func(c *contender) int64 { return *cmp.Or(c.latencyMS, new(int64(math.MaxInt64))) }),
	contracts.TieBreakFewerNodes:   lower(func(c *contender) int { return len(c.nodes) }),
	contracts.TieBreakPreferLocal: lower(func(c *contender) (remote int) {
		for i := range c.nodes {
			if !c.nodes[i].candidate.Local {
				remote++
			}
		}
		return remote
	}),
	contracts.TieBreakHigherEffort: lower(func(c *contender) int { return -efforts[c.order[0].candidate.Effort] }),
	contracts.RankID:               lower(func(c *contender) string { return c.ID }),
}

func lower[T cmp.Ordered](measure func(*contender) T) func(a, b *contender) int {
	return func(a, b *contender) int { return cmp.Compare(measure(a), measure(b)) }
}

// Why returns a sentence that explains why the selected proposal won.
func Why(s contracts.Selection) string {
	if len(s.Ranked) == 1 {
		return s.Selected + " was the one proposal that qualified."
	}
	winner, next := s.Ranked[0], s.Ranked[1]
	switch next.LostOn {
	case contracts.RankExpected:
		return fmt.Sprintf("%s has the lowest expected cost: %s %s, against %s for %s.", winner.ID, winner.Expected, s.Currency, next.Expected, next.ID)
	case contracts.RankID:
		return fmt.Sprintf("%s ties with %s at an expected %s %s, and its id sorts earlier.", winner.ID, next.ID, winner.Expected, s.Currency)
	default:
		return fmt.Sprintf("%s ties with %s at an expected %s %s, and wins on %s.", winner.ID, next.ID, winner.Expected, s.Currency, next.LostOn)
	}
}
