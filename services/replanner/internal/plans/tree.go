package plans

import (
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// tree is a proposal whose numbers have been parsed.
type tree struct {
	*contracts.Proposal
	nodes []node
	order []*node // from the root down; nil unless the nodes form a tree
}

type node struct {
	*contracts.Node
	quantities    figures
	probabilities []exact.Number // of its outcomes

	parent *node
	odds   exact.Number // the probability of reaching this node from its parent

	candidate *candidate // nil if the catalogue lacks it
	cost      exact.Number

	expectedBelow, maximumBelow exact.Number // the costs of the subtree below it, set by costs
	untilMS                     int64        // the time from the root's start to its end, set by latency
}

// read parses a proposal's numbers, and fails if one is invalid. A malformed tree is not an error
// here, but a reason to reject that one proposal.
func read(p *contracts.Proposal) (*tree, *BadField) {
	t := &tree{Proposal: p, nodes: make([]node, len(p.Nodes))}
	for i := range t.nodes {
		if bad := t.nodes[i].read(&p.Nodes[i]); bad != nil {
			bad.Field = fmt.Sprintf("nodes[%d].%s", i, bad.Field)
			return nil, bad
		}
	}
	return t, nil
}

func (n *node) read(written *contracts.Node) (bad *BadField) {
	n.Node, n.probabilities = written, make([]exact.Number, len(written.Outcomes))
	for i, o := range n.Outcomes {
		var err error
		if n.probabilities[i], err = exact.ParseSigned(o.Probability); err != nil {
			return &BadField{fmt.Sprintf("outcomes[%d].probability", i), err}
		}
	}
	n.quantities, bad = readUsage(n.Usage)
	return bad
}

// link connects the nodes into a tree. If they do not form one, it returns the reason.
func (t *tree) link() (flaw string) {
	byID := make(map[string]*node, len(t.nodes))
	for i := range t.nodes {
		n := &t.nodes[i]
		switch {
		case byID[n.ID] != nil:
			return "two nodes have the id " + n.ID
		case (n.Role == contracts.RolePrimary) != (n.ID == t.Root):
			return "node " + n.ID + ": the root's role is primary, and no other node's"
		}
		byID[n.ID] = n
	}
	if byID[t.Root] == nil {
		return "no node has the root's id"
	}
	order := append(make([]*node, 0, len(t.nodes)), byID[t.Root])
	for i := 0; i < len(order); i++ {
		n := order[i]
		if flaw := n.checkOutcomes(); flaw != "" {
			return "node " + n.ID + ": " + flaw
		}
		for j, o := range n.Outcomes {
			next := byID[o.Next]
			switch {
			case o.Next == "":
				continue
			case next == nil:
				return "node " + n.ID + ": no node has the id " + o.Next
			case next == order[0] || (next.parent != nil && next.parent != n):
				return "node " + next.ID + " has two parents, or is in a cycle"
			case next.parent == nil:
				order = append(order, next)
			}
			next.parent, next.odds = n, next.odds.Add(n.probabilities[j])
		}
	}
	if len(order) < len(t.nodes) {
		orphan := slices.IndexFunc(t.nodes, func(n node) bool { return n.parent == nil && n.ID != t.Root })
		return "nothing leads from the root to node " + t.nodes[orphan].ID
	}
	t.order = order
	return ""
}

var certain = exact.Int(1)

func (n *node) checkOutcomes() (flaw string) {
	var sum exact.Number
	for i, o := range n.Outcomes {
		switch {
		case n.probabilities[i].Sign() <= 0:
			return "a probability is not above 0"
		case slices.ContainsFunc(n.Outcomes[:i], func(earlier contracts.NodeOutcome) bool { return earlier.Code == o.Code }):
			return "it has " + string(o.Code) + " twice"
		}
		sum = sum.Add(n.probabilities[i])
	}
	if sum.Cmp(certain) != 0 {
		return "its probabilities do not sum to exactly 1"
	}
	return ""
}

// costs returns the tree's expected and maximum cost. It must be called only once. It works from
// the leaves up, so that it never needs the probability of reaching a node, which can be a very
// long fraction.
func (t *tree) costs() (expected, maximum exact.Number) {
	for _, n := range slices.Backward(t.order) {
		expected, maximum = n.cost.Add(n.expectedBelow), n.cost.Add(n.maximumBelow)
		if p := n.parent; p != nil {
			p.expectedBelow, p.maximumBelow = p.expectedBelow.Add(n.odds.Mul(expected)), exact.Max(p.maximumBelow, maximum)
		}
	}
	return expected, maximum
}

// latency returns the latency of the slowest path, or nil if it is unknown.
func (t *tree) latency() *int64 {
	if t.order == nil {
		return nil
	}
	var slowest int64
	for _, n := range t.order {
		if n.LatencyMS == nil {
			return nil
		}
		n.untilMS = *n.LatencyMS
		if n.parent != nil {
			n.untilMS += n.parent.untilMS
		}
		slowest = max(slowest, n.untilMS)
	}
	return &slowest
}
