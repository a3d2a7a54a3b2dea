package rules

import (
	"errors"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
	"github.com/countersign/countersign/services/replanner/internal/accounts"
)

// Record is the value that is stored under one key. Exactly one field is set.
type Record struct {
	Lineage *Lineage `json:"lineage,omitzero"`
	Task    *Task    `json:"task,omitzero"`
	Spent   *Spent   `json:"spent,omitzero"`
	Asked   *Asked   `json:"asked,omitzero"`

	Page *accounts.Page `json:"page,omitzero"`

	Catalogue *Catalogue        `json:"catalogue,omitzero"`
	Policy    *contracts.Policy `json:"policy,omitzero"`
	Budget    *Budget           `json:"budget,omitzero"`
}

// Asked maps a request's id to the lineage that opened the request.
type Asked struct {
	ApprovalID string `json:"approval_id"`
	LineageID  string `json:"lineage_id"`
}

// The following functions return the keys of the records. A lineage's key is its id.

// TaskID returns the key of a task in format 1, which is a plain hash of its fingerprint. A task that is stored
// under that key keeps it, and a new one gets a [KeyedTaskID].
func TaskID(budget, fingerprint string) string {
	return "task." + record.DeriveID("task", budget+"\n"+fingerprint)
}

// KeyedTaskID returns the key of a new task. keyed must be the ledger's keyed hash, because a task's record outlasts
// the erasure of its lineages.
func KeyedTaskID(keyed func(purpose, value string) string, budget, fingerprint string) string {
	return "task." + keyed("task", budget+"\n"+fingerprint)
}

// SpentID returns the key of a permit's dispatch.
func SpentID(permit string) string { return "spent." + permit }

// AskedID returns the key of a request's Asked.
func AskedID(approvalID string) string { return "asked." + approvalID }

// CatalogueID returns the key of a catalogue.
func CatalogueID(name string) string { return "catalogue." + name }

// PolicyID returns the key of a policy.
func PolicyID(name string) string { return "policy." + name }

// BudgetID returns the key of a budget.
func BudgetID(name string) string { return work.BudgetID(name) }

// ID returns the key under which the record is stored.
func (r Record) ID() string {
	switch {
	case r.Lineage != nil:
		return r.Lineage.ID
	case r.Task != nil:
		return r.Task.ID
	case r.Spent != nil:
		return SpentID(r.Spent.Permit)
	case r.Asked != nil:
		return AskedID(r.Asked.ApprovalID)
	case r.Page != nil:
		return r.Page.ID()
	case r.Catalogue != nil:
		return CatalogueID(r.Catalogue.Name)
	case r.Policy != nil:
		return PolicyID(r.Policy.Name)
	default:
		return BudgetID(r.Budget.Name)
	}
}

// Validate returns an error if the record breaks an invariant that the rules depend on.
func (r Record) Validate() error {
	switch {
	case r.Lineage != nil:
		return r.Lineage.validate()
	case r.Page != nil:
		return r.Page.Validate()
	case r.Task != nil && r.Task.ID != "" && r.Task.Account.valid():
	case r.Spent != nil && record.IsID(r.Spent.Permit) && record.IsID(r.Spent.LineageID):
	case r.Asked != nil && record.IsID(r.Asked.ApprovalID) && record.IsID(r.Asked.LineageID):
	case r.Catalogue != nil && r.Catalogue.Currency != "" && !r.Catalogue.Body.IsZero():
	case r.Policy != nil && r.Policy.Name != "":
	case r.Budget != nil && r.Budget.Currency != "" && r.Budget.Limit.Sign() >= 0:
		return normalizeMetering(new(r.Budget.PutBudgetInput))
	default:
		return errors.New("it holds no whole lineage, task, dispatch, request, catalogue, policy or budget")
	}
	return nil
}

var (
	states   = []contracts.LineageState{contracts.LineageActive, contracts.LineageCompleted, contracts.LineageCancelled, contracts.LineageBlocked}
	statuses = []contracts.AuthorityStatus{contracts.Authorized, contracts.ApprovalRequired, contracts.AuthorityRejected}
)

func (l *Lineage) validate() error {
	switch a := &l.Current; {
	case !record.IsID(l.ID) || l.Owner == "" || l.Revision < 1 || !l.Account.valid():
		return errors.New("it lacks an id, an owner, a revision or an account")
	case !slices.Contains(states, l.State) || !slices.Contains(statuses, a.Status):
		return errors.New("its state, or its authority's, is unknown")
	case l.Head == "" || (!l.Erased() && (len(l.Begun) == 0 || l.End.IsZero() != (l.State == contracts.LineageActive))):
		return errors.New("its entries do not fit its state")
	case a.Status == contracts.Authorized && slices.ContainsFunc(a.Gates, Gate.unmet):
		return errors.New("it is authorized with a gate that is not met")
	case l.State == contracts.LineageBlocked && len(a.Steps) == 0:
		return errors.New("it is blocked without a dispatch")
	}
	return nil
}

// Belongs returns the owner and the teams of a lineage.
func (r Record) Belongs() (owner string, teams []string) {
	if r.Lineage == nil {
		return "", nil
	}
	return r.Lineage.Owner, r.Lineage.Teams
}
