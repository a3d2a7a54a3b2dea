package rules

import (
	"errors"
	"fmt"
	"slices"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/record"
	"github.com/countersign/countersign/services/internal/work"
)

// Record is the value that is stored under one id. It is a request, a run, a standalone request
// together with its run, or one of the other fields.
type Record struct {
	Request *Request `json:"request,omitzero"`
	Run     *Run     `json:"run,omitzero"`

	RuleSet   *RuleSet          `json:"ruleset,omitzero"`
	Allowance *Allowance        `json:"allowance,omitzero"`
	ProofKeys *record.ProofKeys `json:"proof_keys,omitzero"`

	Erasure        *Erasure        `json:"erasure,omitzero"`
	LegalHold      *LegalHold      `json:"legal_hold,omitzero"`
	LegalHoldOrder *LegalHoldOrder `json:"legal_hold_order,omitzero"`
}

// Validate returns an error if the record breaks an invariant that the rules depend on.
func (r Record) Validate() error {
	switch {
	case r.RuleSet != nil:
		return r.RuleSet.validate()
	case r.Allowance != nil:
		return r.Allowance.validate()
	case r.Erasure != nil:
		return r.Erasure.validate()
	case r.LegalHold != nil:
		return r.LegalHold.validate()
	case r.LegalHoldOrder != nil:
		return nil
	case r.Request == nil && r.Run == nil && (r.ProofKeys == nil || r.ProofKeys.Salt == ""):
		return errors.New("it holds neither a request nor a run")
	}
	if r.Request != nil {
		if err := r.Request.validate(); err != nil {
			return fmt.Errorf("its request %w", err)
		}
		if (r.Request.RunID == r.Request.ID) != (r.Run != nil) {
			return errors.New("its request and its run do not belong together")
		}
	}
	if r.Run != nil {
		if err := r.Run.validate(); err != nil {
			return fmt.Errorf("its run %w", err)
		}
	}
	return nil
}

var settledStates = map[contracts.Ruling]contracts.State{
	contracts.RulingAllow: contracts.StateApproved, contracts.RulingDeny: contracts.StateDenied,
}

func (r *Request) validate() error {
	_, final := resolutionEvents[r.State]
	switch {
	case !record.IsID(r.ID) || !record.IsID(r.RunID) || r.Owner() == "" || r.Version < 1:
		return errors.New("lacks an id, a run, an owner or a version")
	case r.State.Resolved() && !final:
		return errors.New("has an unknown state")
	case r.ErasedAt.IsZero() && r.Digest != r.digest():
		return errors.New("does not match its digest")
	case r.Action != "" && (r.RuleSet == "" || r.Rule == nil || r.Judged == nil):
		return errors.New("is an action that no rule set has judged")
	case r.settledByRule() && r.State != settledStates[r.Judged.Opened.Ruling] && (r.GrantID == "" || r.State != contracts.StateApproved):
		return errors.New("has no quorum, and is not in the state that its rule gave it")
	case r.Quorum < 1 && !r.settledByRule():
		return errors.New("has no quorum")
	case r.State == contracts.StatePending && r.Deadline.IsZero() && r.Origin == "":
		return errors.New("is pending without a deadline")
	case r.decided() && len(r.Votes) == 0:
		return errors.New("is decided without a vote")
	case r.State == contracts.StateApproved && len(r.signers()) < r.Quorum && !r.approvedByTimer():
		return errors.New("is approved without its quorum")
	}
	return nil
}

// approvedByTimer reports whether r, which must be approved, is a draft's request that its timer
// approved in place of a person.
func (r *Request) approvedByTimer() bool {
	return r.Origin == work.OriginDraft && r.decision().By == work.AutoTTL
}

func (r *Run) validate() error {
	endings := []contracts.RunState{"", contracts.RunCompleted, contracts.RunFailed, contracts.RunExpired, contracts.RunCancelled}
	switch {
	case !record.IsID(r.ID) || r.Owner == "" || r.Version < 1:
		return errors.New("lacks an id, an owner or a version")
	case !slices.Contains(endings, r.Ended):
		return errors.New("has an unknown state")
	case r.Ended != "" && len(r.Open) > 0:
		return errors.New("has ended with open requests")
	}
	return nil
}

// Consistent reports whether the records in s belong to the same moment. The run must list each of
// its open requests at the version that s has, and s must have no unresolved request that the run
// does not list.
func (s State) Consistent() bool {
	open := map[string]bool{}
	if s.Run != nil {
		for _, o := range s.Run.Open {
			open[o.ID] = true
			if s.Requests[o.ID].Version != o.Version {
				return false
			}
		}
	}
	for id, r := range s.Requests {
		if s.Run == nil || (!r.State.Resolved() && !open[id]) {
			return false
		}
	}
	return true
}

// Records returns the records to store for the change: its allowance and its requests, followed by its run.
func (c Change) Records() (records []Record) {
	if !c.Changed {
		return nil
	}
	run := Record{Run: c.State.Run}
	if standalone, ok := c.State.Requests[run.Run.ID]; ok {
		run.Request = &standalone
	}
	if c.Charged {
		records = append(records, Record{Allowance: c.State.Allowance})
	}
	for _, id := range c.Requests {
		if id != run.Run.ID {
			records = append(records, Record{Request: new(c.State.Requests[id])})
		}
	}
	return append(records, run)
}

// ID returns the id under which one of a change's records is stored.
func (r Record) ID() string {
	switch {
	case r.Allowance != nil:
		return AllowanceID(r.Allowance.Owner)
	case r.Run != nil:
		return r.Run.ID
	default:
		return r.Request.ID
	}
}

// AllowanceID returns the id of a principal's allowance. It is not a ULID, so no caller can name it
// as a request or a run.
func AllowanceID(owner string) string { return "allowance/" + owner }

// Belongs returns the owner and the teams of a run or a request.
func (r Record) Belongs() (owner string, teams []string) {
	switch {
	case r.Run != nil:
		return r.Run.Owner, r.Run.Teams
	case r.Request != nil:
		return r.Request.Owner(), r.Request.Teams
	default:
		return "", nil
	}
}
