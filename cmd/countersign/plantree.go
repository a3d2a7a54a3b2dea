package main

import (
	"fmt"

	"github.com/countersign/countersign/contracts"
)

func describePlan(view *detailView, p contracts.Plan, currency string) {
	nodes, parents, via := make([]contracts.GateNode, len(p.Nodes)), map[string]string{}, map[string][]contracts.Outcome{}
	for i, n := range p.Nodes {
		nodes[i] = contracts.GateNode{
			ID: n.ID, Parent: parents[n.ID], On: via[n.ID], Role: n.Role, Candidate: n.Candidate, Cost: n.Cost, Chance: n.Chance,
		}
		for _, o := range n.Outcomes {
			parents[o.Next], via[o.Next] = n.ID, append(via[o.Next], o.Code)
		}
	}
	describeTree(view, currency, nodes)
}

// describeTree adds a table that shows each node under its parent, with the probability of reaching
// the node.
func describeTree(view *detailView, currency string, nodes []contracts.GateNode) {
	children := map[string][]contracts.GateNode{}
	for _, n := range nodes {
		children[n.Parent] = append(children[n.Parent], n)
	}
	var rows [][]string
	var add func(parent, indent string)
	add = func(parent, indent string) {
		siblings := children[parent]
		delete(children, parent) // This ends the recursion even if the server sent a cycle.
		for i, n := range siblings {
			branch, below := "├─ ", "│  "
			if parent == "" {
				branch, below = "", ""
			} else if i == len(siblings)-1 {
				branch, below = "└─ ", "   "
			}
			label := fmt.Sprintf("%s%s%s (%s)", indent, branch, n.ID, n.Role)
			if len(n.On) > 0 {
				label += ", after " + joinCommas(n.On)
			}
			rows = append(rows, []string{string(n.Cost), string(n.Chance), n.Candidate, label})
			add(n.ID, indent+below)
		}
	}
	add("", "")
	view.table("The plan, in "+currency, "COST CHANCE CANDIDATE NODE", rows)
}
