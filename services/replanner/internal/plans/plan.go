package plans

import (
	"maps"
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// Winner is the selected proposal as a plan, with the facts that decide its authority.
type Winner struct {
	Plan              contracts.Plan
	Expected, Maximum exact.Number
	ValidUntil        time.Time // when the first of its prices or estimates expires, or zero

	// Gated lists, by kind of gate, what needs a person's approval regardless of cost.
	Gated map[contracts.GateKind][]string
}

// Winner returns the selected plan. It must be called only if a proposal was selected.
func (r Result) Winner() Winner {
	c := r.winner
	w := Winner{Expected: c.expected, Maximum: c.maximum, Plan: contracts.Plan{
		ID: c.ID, Root: c.Root, Expected: r.Ranked[0].Expected, Maximum: r.Ranked[0].Maximum, LatencyMS: c.latencyMS,
	}}
	chances := map[*node]exact.Number{c.order[0]: certain}
	for _, n := range c.order {
		if n.parent != nil {
			chances[n] = chances[n.parent].Mul(n.odds)
		}
		planned := contracts.PlanNode{Node: *n.Node, Prices: n.candidate.planned, Cost: n.cost.Decimal(), Chance: chance(chances[n])}
		planned.ObservedAt, planned.ValidUntil = n.ObservedAt.UTC(), n.ValidUntil.UTC()
		w.Plan.Nodes = append(w.Plan.Nodes, planned)
		w.ValidUntil = Earliest(w.ValidUntil, Earliest(planned.ValidUntil, n.candidate.ValidUntil))
	}
	listed := func(used map[string]bool, list []string) []string {
		maps.DeleteFunc(used, func(item string, _ bool) bool { return !slices.Contains(list, item) })
		return slices.Sorted(maps.Keys(used))
	}
	w.Gated = map[contracts.GateKind][]string{
		contracts.GatePrivacy:     listed(c.gather(func(n *node) []string { return []string{n.candidate.Privacy} }), r.policy.ApprovePrivacy),
		contracts.GateTools:       listed(c.gather(func(n *node) []string { return n.Tools }), r.policy.ApproveTools),
		contracts.GateSideEffects: slices.Sorted(maps.Keys(c.gather(func(n *node) []string { return n.SideEffects }))),
	}
	return w
}

// Cost returns the exact cost of a plan's node. The node's own Cost field is rounded.
func Cost(n *contracts.PlanNode) exact.Number {
	cost, _ := Actual(n.Usage, n.Prices) // the plan qualified, so every quantity has a price
	return cost
}

// Named returns the ids of the candidates that proposals name.
func Named(proposals []contracts.Proposal) (ids []string) {
	for _, p := range proposals {
		for i := range p.Nodes {
			ids = append(ids, p.Nodes[i].Candidate)
		}
	}
	return ids
}

// Used returns the ids of a plan's candidates.
func Used(p *contracts.Plan) (ids []string) {
	for i := range p.Nodes {
		ids = append(ids, p.Nodes[i].Candidate)
	}
	return ids
}

// chance writes a probability. It rounds up like an amount, but never to 1, which would promise a certainty.
func chance(p exact.Number) contracts.Decimal {
	if written := p.Decimal(); written != "1" || p.Cmp(certain) == 0 {
		return written
	}
	return "0.999999999999"
}
