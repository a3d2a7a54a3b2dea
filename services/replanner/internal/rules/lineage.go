package rules

import (
	"slices"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
	"github.com/countersign/countersign/services/internal/record"
)

// Lineage is the stored form of a lineage. Earlier attempts are stored only in its chain entries.
type Lineage struct {
	ID        string                 `json:"id"`
	Owner     string                 `json:"owner"`
	State     contracts.LineageState `json:"state"`
	Revision  int64                  `json:"revision"`
	CreatedAt time.Time              `json:"created_at"`
	UpdatedAt time.Time              `json:"updated_at"`

	Teams []string `json:"teams,omitempty"` // those of its owner when it started

	DataSubject string    `json:"data_subject,omitzero"`
	ErasedAt    time.Time `json:"erased_at,omitzero"`

	// TaskKey is the key of the lineage's task. If it is empty, the key is the TaskID of the fingerprint.
	TaskKey string `json:"task_key,omitzero"`

	Sources
	TaskFingerprint string                 `json:"task_fingerprint"`
	Requirements    contracts.Requirements `json:"requirements,omitzero"`
	MaxAttempts     int                    `json:"max_attempts"`
	MaxReplans      int                    `json:"max_replans"`
	Account         Account                `json:"account"`

	Head    string      `json:"head"`
	Begun   []Begun     `json:"begun"`        // one for each attempt
	End     record.Body `json:"end,omitzero"` // the last entry, once it has ended
	Current Attempt     `json:"current"`

	Cancellation   *contracts.Cancellation   `json:"cancellation,omitzero"`
	Reconciliation *contracts.Reconciliation `json:"reconciliation,omitzero"`
}

// Begun records the call that began an attempt.
type Begun struct {
	Entry     record.Body `json:"entry"`
	Reasoning record.Body `json:"reasoning"` // a contracts.Reasoning, which has the plan
	Keyed     Keyed       `json:"keyed,omitzero"`
}

// Keyed identifies a call that came with an idempotency key.
type Keyed struct {
	Key   string `json:"key"`   // a hash of the caller and the key
	Input string `json:"input"` // a hash of the call's input
}

// Attempt is the current plan's authority and progress.
type Attempt struct {
	contracts.Choice
	By         string      `json:"by"`
	Entries    string      `json:"entries"`              // the fingerprint of the plan's own catalogue entries
	ValidUntil time.Time   `json:"valid_until,omitzero"` // when the first of its prices, estimates or budget expires
	Proposals  record.Body `json:"proposals,omitzero"`   // the calibrated proposals, kept if an approval must select again

	Arithmetic contracts.Arithmetic `json:"arithmetic"` // as of when the plan was accepted
	Limit      exact.Number         `json:"limit"`      // the budget
	// the most that the account may reach once the plan is authorized
	Ceiling exact.Number              `json:"ceiling"`
	Status  contracts.AuthorityStatus `json:"status"`
	Reason  string                    `json:"reason,omitzero"`
	Gates   []Gate                    `json:"gates,omitzero"`

	Next    string             `json:"next,omitzero"`
	Permits []contracts.Permit `json:"permits,omitzero"` // those that are unused, oldest first
	Steps   []Step             `json:"steps,omitzero"`
}

// Step is a dispatch of the current attempt.
type Step struct {
	contracts.Step
	Workload   string `json:"workload,omitzero"`
	ReportedIn int64  `json:"reported_in,omitzero"` // the lineage's revision in which the outcome was reported
}

// clone copies the lineage, including every slice and map that a command modifies.
func (l *Lineage) clone() *Lineage {
	c := *l
	a := &c.Current
	c.Account, c.Begun = l.Account.joined(nil), slices.Clone(l.Begun)
	a.Gates, a.Permits, a.Steps = slices.Clone(a.Gates), slices.Clone(a.Permits), slices.Clone(a.Steps)
	return &c
}

// TaskID returns the key of the lineage's task.
func (l *Lineage) TaskID() string {
	if l.TaskKey != "" {
		return l.TaskKey
	}
	return TaskID(l.Budget, l.TaskFingerprint)
}

// Reasoning returns the body that contains the current plan.
func (l *Lineage) Reasoning() record.Body { return l.Begun[len(l.Begun)-1].Reasoning }

// Unreconciled reports whether l is blocked and not yet reconciled, and so still blocks its task.
func (l *Lineage) Unreconciled() bool {
	return l.State == contracts.LineageBlocked && l.Reconciliation == nil
}

// Finished reports whether l has ended and no longer holds its task. Only an erasure changes it after that.
func (l *Lineage) Finished() bool { return l.State != contracts.LineageActive && !l.Unreconciled() }

// Settled reports whether l is not waiting for a person.
func (l *Lineage) Settled() bool {
	return l.State != contracts.LineageActive || l.Current.Status != contracts.ApprovalRequired
}

// JustReported returns the step that got its outcome in this revision, or nil.
func (l *Lineage) JustReported() *Step {
	if steps := l.Current.Steps; len(steps) > 0 && steps[len(steps)-1].ReportedIn == l.Revision {
		return &steps[len(steps)-1]
	}
	return nil
}

// running returns the step that is not reported yet, or nil.
func (l *Lineage) running() *Step {
	if steps := l.Current.Steps; len(steps) > 0 && steps[len(steps)-1].Outcome == "" {
		return &steps[len(steps)-1]
	}
	return nil
}

// step returns the dispatch of a node of the current plan, or nil.
func (l *Lineage) step(node string) *Step {
	if i := slices.IndexFunc(l.Current.Steps, func(s Step) bool { return s.Node == node }); i >= 0 {
		return &l.Current.Steps[i]
	}
	return nil
}

// node returns a node of the current plan. The node must exist.
func (s State) node(id string) *contracts.PlanNode {
	return &s.Plan.Nodes[slices.IndexFunc(s.Plan.Nodes, func(n contracts.PlanNode) bool { return n.ID == id })]
}

// View returns the lineage as callers see it, without its plan and its attempts.
func (l *Lineage) View() contracts.Lineage {
	a, committed := &l.Current, l.Account.Total()
	view := contracts.Lineage{
		ID: l.ID, State: l.State, Revision: l.Revision, Head: l.Head, Owner: l.Owner, CreatedAt: l.CreatedAt, UpdatedAt: l.UpdatedAt,
		Budget: l.Budget, Catalogue: l.Catalogue, Policy: l.Policy, TaskFingerprint: l.TaskFingerprint, ScopeRevision: a.ScopeRevision,
		Requirements: l.Requirements, MaxAttempts: l.MaxAttempts, MaxReplans: l.MaxReplans, NextNode: a.Next,
		Cancellation: l.Cancellation, Reconciliation: l.Reconciliation, Teams: l.Teams, DataSubject: l.DataSubject, ErasedAt: l.ErasedAt,
		Authority: contracts.Authority{
			Status: a.Status, Reason: a.Reason, Arithmetic: a.Arithmetic,
			DispatchAuthorized: l.State == contracts.LineageActive && a.Status == contracts.Authorized,
		},
	}
	view.Authority.Committed, view.Authority.Remaining = committed.Decimal(), a.Limit.Excess(committed).Decimal()
	if s := l.running(); s != nil {
		view.Dispatched = s.Node
	}
	for _, g := range a.Gates {
		if g.Kind == contracts.GateChallenge {
			view.Authority.ApprovalID = g.ApprovalID
		} else {
			view.Authority.Gates = append(view.Authority.Gates, g.Gate)
		}
	}
	return view
}
