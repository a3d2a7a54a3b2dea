package main

import (
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// costing returns one proposal, with one node of the given cost in USD.
func costing(id string, cost contracts.Decimal) []contracts.Proposal {
	return []contracts.Proposal{client.InOrder(id, client.Try{Candidate: "small", Usage: contracts.Usage{Request: cost}, Success: "0.5"})}
}

func (w *writer) start(task string, cost contracts.Decimal) string {
	in := contracts.StartInput{Budget: "team", TaskFingerprint: task, Key: task, Proposals: costing("first", cost)}
	return got(w.host.StartLineage(w.ctx, in)).ID
}

func (w *writer) dispatch(id string) (node string) {
	return got(w.host.Dispatch(w.ctx, contracts.DispatchInput{ID: id, Permit: got(w.host.Permit(w.ctx, id)).ID, Key: "mine"})).Node
}

// ran starts a lineage, and reports the outcome of its first node.
func (w *writer) ran(task string, cost contracts.Decimal, outcome contracts.Outcome) *contracts.Lineage {
	id := w.start(task, cost)
	return got(w.host.Report(w.ctx, contracts.ReportInput{ID: id, Node: w.dispatch(id), Outcome: outcome, LatencyMS: new(int64(120))}))
}

// challenged returns a lineage that has reserved 6 of its 10 USD, and asks a person for a plan that needs 5 more.
func (w *writer) challenged(task string) *contracts.Lineage {
	l := w.ran(task, "6", "execution_failed")
	l = got(w.host.Replan(w.ctx, contracts.ReplanInput{
		ID: l.ID, Head: l.Head, Trigger: contracts.TriggerExecutionFailed, Node: "try-1", Proposals: costing("second", "5"), Justification: "It timed out",
	}))
	w.awaitRequest(l.Authority.ApprovalID)
	return l
}

func (w *writer) storeLineages() {
	candidates := []contracts.Candidate{
		{ID: "small", Prices: contracts.Prices{Request: contracts.Price{Amount: "1"}}},
		{ID: "large", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "0.25", Per: 1_000_000}}, Capabilities: []string{"vision"}},
	}
	got(w.admin.PutCatalogue(w.ctx, contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: candidates}))
	got(w.admin.PutPolicy(w.ctx, contracts.PutPolicyInput{Name: "careful", PermitTTLMS: day, DeniedCandidates: []string{"large"}}))
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "team", Currency: "USD", Amount: "10", Catalogue: "models", Policy: "careful"}))

	w.ran("completed", "2", "success")
	got(w.host.CancelLineage(w.ctx, contracts.CancelLineageInput{ID: w.start("cancelled", "1"), Reason: "No longer needed"}))
	reconciled := w.ran("reconciled", "1", "outcome_unknown")
	got(w.host.ReconcileLineage(w.ctx, contracts.ReconcileLineageInput{ID: reconciled.ID, Outcome: "success", Evidence: "On the bill"}))
	for task, verdict := range map[string]contracts.Verdict{"granted": contracts.Approve, "refused": contracts.Reject} {
		l := w.challenged(task)
		w.decide(l.Authority.ApprovalID, verdict)
		w.IDs[task+" lineage"] = got(w.host.AwaitLineage(w.ctx, l.ID)).ID
	}

	w.IDs["blocked lineage"] = w.ran("blocked", "1", "outcome_unknown").ID
	w.IDs["challenged lineage"] = w.challenged("challenged").ID
	w.IDs["permitted lineage"] = w.start("permitted", "3")
	w.IDs["permit"] = got(w.host.Permit(w.ctx, w.IDs["permitted lineage"])).ID
	w.IDs["dispatched lineage"] = w.start("dispatched", "4")
	w.dispatch(w.IDs["dispatched lineage"])
}

// storeTotal spends 4 of a budget's total of 5.
func (w *writer) storeTotal() {
	total := contracts.Total{Amount: "5", Per: contracts.PerMonth}
	got(w.admin.PutBudget(w.ctx, contracts.PutBudgetInput{Name: "capped", Currency: "USD", Amount: "10", Catalogue: "models", Total: total}))
	l := got(w.host.StartLineage(w.ctx, contracts.StartInput{Budget: "capped", TaskFingerprint: "capped", Proposals: costing("first", "4")}))
	got(w.host.Report(w.ctx, contracts.ReportInput{ID: l.ID, Node: w.dispatch(l.ID), Outcome: contracts.OutcomeSuccess}))
}
