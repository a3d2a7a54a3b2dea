// Package assessment defines what a rule set says about one call of an action. The package toolrules
// produces an Assessment, and the approval service's rules apply it. It is plain data, so that those
// rules depend on no parser.
package assessment

import (
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/exact"
)

// Assessment is the result of checking and judging the arguments of an action. It depends only on
// the rules file and the arguments. What a principal has already used of a Limit is not part of it.
type Assessment struct {
	Title      string
	Editable   bool
	ProofTTLMS int64

	// DataSubjects has the values of the argument that the action names as its data_subject.
	DataSubjects []string

	// Judgement applies unless one of Limits allows the call. Rule is the rule that led to it.
	contracts.Judgement
	Rule contracts.Rule

	// Terms are those under which people are asked. If the call is allowed, they are the rule set's
	// defaults, which apply if the caller asks for people anyway.
	Terms Terms

	// Limits has an entry for each allow rule with up_to that would allow the call.
	Limits []Limit

	// Meters contains the Meter of every rule with up_to in the rule set. It must not be modified.
	Meters map[string]bool

	// Frame is set for a tool call. It is the same for two calls that differ in nothing but their arguments.
	Frame string

	// Place is a short text that names a tool call's project and machine.
	Place string

	// Grantable is set if a grant of one rule would allow the tool call.
	Grantable *Grantable
}

// Grantable is a rule that can be granted, together with the agent session that a grant would be for.
type Grantable struct {
	contracts.Grantable
	Rule    string `json:"rule"` // it stays the same while the rule's patterns and approvers do
	Session string `json:"session"`
}

// Terms say who must approve a request, and how long they have.
type Terms struct {
	Team      string // the team that the request is sent to, if any
	Role      string
	Quorum    int
	TimeoutMS int64
	Escalate  []contracts.Escalation
}

// Limit is the up_to of an allow rule that matches a call.
type Limit struct {
	Rule contracts.Rule

	// Meter identifies what the rule counts. It depends on the rule's names, its conditions and Sum,
	// so it stays the same if the rule moves or if its maximum or its window changes.
	Meter string

	// Actions lists the actions that the rule names. It must not be modified.
	Actions []string

	Sum    string       // the argument that is added up, or "" if calls are counted
	Amount exact.Number // what this call adds, which is never negative
	Max    exact.Number
	Per    time.Duration
}
