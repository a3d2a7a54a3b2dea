package main

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
)

// asGate returns the content of a request about a plan. Content with anything that
// this release would not show does not count, and is shown as JSON.
func asGate(r *contracts.Request) (g contracts.GateContent, ok bool) {
	ok = r.Requester == "replanner" && r.Origin != "" &&
		json.Unmarshal(r.Content, &g, json.RejectUnknownMembers(true)) == nil && string(g.Gate) == r.Origin
	known := map[string]bool{"": true}
	for _, n := range g.Nodes { // the tree would leave out a node that hangs from none
		ok, known[n.ID] = ok && known[n.Parent] && !known[n.ID], true
	}
	return g, ok
}

// describeGate lays out every field of g. What is to be decided comes last, next to the prompt.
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
