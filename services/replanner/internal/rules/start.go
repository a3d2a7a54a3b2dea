package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/text"
	"github.com/countersign/countersign/services/replanner/internal/plans"
)

const defaultMaxAttempts, defaultMaxReplans = 8, 4

// NewKeyed returns the Keyed of a call, or the zero value if the call has no key.
func NewKeyed(by, key string, input any) Keyed {
	if key == "" {
		return Keyed{}
	}
	return Keyed{keyHash(by, key), plans.Fingerprint(input)}
}

func keyHash(by, key string) string { return record.Sum([]byte(by + "\n" + key)) }

// Offer is the input that Start and Replan have in common, which is mainly the proposals to select
// from.
type Offer struct {
	By       string
	Keyed    Keyed
	Evidence Evidence

	Proposals     []contracts.Proposal // calibrated
	ScopeRevision int64
	Justification string
	References    []string
}

// Start opens a lineage. If its key was used before, its State has the existing lineage.
type Start struct {
	Offer
	ID              string
	Teams           []string // those of the caller
	Sources         Sources
	TaskFingerprint string
	TaskKey         string // the key of the task's record
	DataSubject     string
	Requirements    contracts.Requirements
	MaxAttempts     int
	MaxReplans      *int
}

func (c Start) apply(st *step) error {
	if l := st.Lineage; l != nil {
		return l.repeat(l.Begun[0], c.Keyed)
	}
	if err := c.Sources.Check(c.Evidence.Budget); err != nil {
		return err
	}
	st.Lineage = &Lineage{
		ID: c.ID, Owner: c.By, State: contracts.LineageActive, CreatedAt: st.now, Teams: c.Teams, DataSubject: c.DataSubject,
		Sources: c.Sources, TaskFingerprint: c.TaskFingerprint, TaskKey: c.TaskKey, Requirements: c.Requirements,
		MaxAttempts: cmp.Or(c.MaxAttempts, defaultMaxAttempts), MaxReplans: *cmp.Or(c.MaxReplans, new(defaultMaxReplans)),
	}
	if err := st.acquireTask(st.Task); err != nil {
		return err
	}
	return st.accept(c.Offer, contracts.Choice{}, contracts.EventLineageStarted)
}

func (l *Lineage) repeat(earlier Begun, call Keyed) error {
	if earlier.Keyed != call {
		const detail = "this key was used on lineage %s with different input; repeat that input, or use a new key"
		return l.refuse(contracts.KeyConflict, detail, l.ID).WithField("key")
	}
	return nil
}

// selectAmong selects among proposals, using the given evidence and the lineage's requirements.
func (st *step) selectAmong(proposals []contracts.Proposal, e Evidence) (plans.Result, error) {
	return plans.Select(plans.Terms{
		Catalogue: e.Catalogue, Policy: e.Policy, Requirements: st.Lineage.Requirements, Currency: e.Budget.Currency, Now: st.now,
	}, proposals)
}

// accept selects a plan and begins a new attempt. Only the account carries over from the previous
// attempt. Its requests are superseded, and its permits are voided.
func (st *step) accept(o Offer, choice contracts.Choice, event contracts.EventType) error {
	l, e := st.Lineage, o.Evidence
	result, err := st.selectAmong(o.Proposals, e)
	if err != nil {
		return err
	} else if result.Selected == "" {
		return noPlan(result.Rejected)
	}
	winner, justification := result.Winner(), text.Line(o.Justification)
	choice.PlanID, choice.Expected, choice.Maximum = winner.Plan.ID, winner.Plan.Expected, winner.Plan.Maximum
	choice.ScopeRevision, choice.BudgetRevision, choice.Evidence = o.ScopeRevision, e.Budget.Revision, o.References
	choice.Fingerprints = contracts.Fingerprints{
		Plan: plans.Fingerprint(winner.Plan), Requirements: plans.Fingerprint(l.Requirements), Task: l.TaskFingerprint,
		Catalogue: e.Catalogue.Fingerprint(plans.Named(o.Proposals)), Policy: plans.Fingerprint(e.Policy),
	}
	if justification != "" {
		choice.Fingerprints.Justification = record.Sum([]byte(justification))
	}

	st.withdraw()
	entry := st.appendEntry(contracts.Entry{By: o.By, Choice: &choice})
	l.Sources, st.Plan = l.Under(e.Budget), &winner.Plan
	l.Current = Attempt{
		Choice: choice, By: o.By, Next: winner.Plan.Root,
		Entries: e.Catalogue.Fingerprint(plans.Used(st.Plan)), ValidUntil: plans.Earliest(winner.ValidUntil, e.Budget.ValidUntil),
	}
	needed := st.setAuthority(winner, e.Budget)
	l.Begun = append(l.Begun, Begun{Entry: entry, Keyed: o.Keyed, Reasoning: st.keep(encode(contracts.Reasoning{
		Plan: winner.Plan, Why: plans.Why(result.Selection), Selection: result.Selection, Arithmetic: l.Current.Arithmetic,
	}))})
	data := st.emit(event, o.By)
	data.Trigger, data.Node = choice.Trigger, choice.FailedNode
	if len(needed) > 0 {
		l.Current.Proposals = st.keep(encode(o.Proposals))
	}
	for _, kind := range needed {
		st.ask(kind, winner.Gated[kind], justification, e.Budget)
	}
	return nil
}

func noPlan(rejected []contracts.Rejection) error {
	const named = 3
	var some []string
	for _, r := range rejected[:min(len(rejected), named)] {
		some = append(some, fmt.Sprintf("%s has %s (%s)", r.ID, strings.Join(r.Codes, ", "), r.Reasons[0]))
	}
	if more := len(rejected) - named; more > 0 {
		some = append(some, fmt.Sprintf("and %d more", more))
	}
	problem := contracts.NoQualifiedPlan.Errorf("no proposal qualifies, and nothing changed: %s", strings.Join(some, "; "))
	problem.Rejected = rejected
	return problem
}
