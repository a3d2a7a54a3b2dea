package main

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// asGate decodes the content of a request about a plan. It reports false if the content has
// anything that this release would not display, so that the caller shows the whole content as JSON
// instead.
func asGate(r *contracts.Request) (g contracts.GateContent, ok bool) {
	ok = r.Requester == "replanner" && r.Origin != "" &&
		json.Unmarshal(r.Content, &g, json.RejectUnknownMembers(true)) == nil && string(g.Gate) == r.Origin
	known := map[string]bool{"": true}
	// The tree would omit a node whose parent is unknown, so each node must be unique and follow
	// its parent.
	for _, n := range g.Nodes {
		ok = ok && known[n.Parent] && !known[n.ID]
		known[n.ID] = true
	}
	return g, ok
}

// describeGate adds every field of g to the view. The question comes last, so that it is next to
// the prompt.
func describeGate(view *detailView, g contracts.GateContent) {
	view.text.WriteString("\n")
	view.field("Lineage", fmt.Sprintf("%s, revision %d", g.LineageID, g.Revision))
	view.field("Head", g.Head)
	view.field("Task", fmt.Sprintf("%s, scope revision %d", g.TaskFingerprint, g.ScopeRevision))
	view.field("Budget", fmt.Sprintf("%s, revision %d", g.BudgetName, g.BudgetRevision))
	view.field("Plan", g.PlanID)
	describeTrigger(view, g.Choice)
	f := g.Fingerprints
	view.table("Fingerprints that the answer is bound to", "OF FINGERPRINT", [][]string{
		{"plan", f.Plan}, {"requirements", f.Requirements}, {"task", f.Task},
		{"catalogue", f.Catalogue}, {"policy", f.Policy}, {"justification", f.Justification},
	})
	describeTree(view, g.Currency, g.Nodes)
	describeArithmetic(view, g.Arithmetic, g.Choice)
	view.text.WriteString("\n")
	view.field("Host says", g.Justification)
	view.field("Gate", string(g.Gate))
	for _, item := range g.Items {
		view.field("  To allow", item)
	}
	view.field("Question", g.Question)
}
