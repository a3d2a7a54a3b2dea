// Package toolrules says whether a tool call is allowed, denied, or put to a person.
//
// The caller is taken to be hostile, so matching is lopsided: a rule that allows
// matches what a call surely does, and one that denies or asks, what it may do.
package toolrules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Action is what a call gets.
type Action string

// The actions. Deny beats ask, and ask beats allow.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// defaultTimeout is far below the server's: an agent is waiting, and a request
// holds one of the server's slots.
const defaultTimeout = time.Hour

// Terms say who must approve a call, and how long they have.
type Terms struct {
	Role    string
	Quorum  int
	Timeout time.Duration
}

// Rules is a rules file that has been checked. It is safe for concurrent use.
type Rules struct {
	defaults Terms
	rules    []*rule
}

// None returns the rules under which every call asks.
func None() *Rules { return &Rules{defaults: Terms{Quorum: 1, Timeout: defaultTimeout}} }

type rule struct {
	Terms
	action     Action
	line       int
	reason     string
	tools      *regexp.Regexp
	conditions []condition // all must hold
	shell      *shellCondition
}

// Verdict is what the rules make of a call.
type Verdict struct {
	Action Action
	Terms  Terms  // if it asks
	Reason string // if it denies: for the model

	// Findings are how it came about.
	Findings []Finding
}

// Finding is a rule that matched, or the lack of one.
type Finding struct {
	Action Action `json:"action"`
	Line   int    `json:"line,omitzero"`  // of the rule; 0 if there is none
	Part   string `json:"part,omitempty"` // of a shell command line
	Note   string `json:"note,omitempty"` // the rule's reason, or why no rule applies

	terms Terms
}

// Judge returns the verdict on a call. It reads the file system, to follow
// symbolic links in the paths that a rule is about.
func (r *Rules) Judge(call Call) Verdict {
	arguments, err := call.parseArguments()
	if err != nil {
		return strictestVerdict([]Finding{{Action: Deny, Note: err.Error()}})
	}
	var matching []*rule
	var shellArguments []string
	for _, rule := range r.rules {
		if !rule.tools.MatchString(call.Tool) {
			continue
		}
		if rule.shell != nil && !slices.Contains(shellArguments, rule.shell.argument) {
			shellArguments = append(shellArguments, rule.shell.argument)
		}
		if rule.matchesCall(call, arguments) {
			matching = append(matching, rule)
		}
	}
	parts, err := split(arguments, shellArguments)
	if err != nil {
		return strictestVerdict([]Finding{{Action: Deny, Note: err.Error()}})
	}
	var findings []Finding
	for _, p := range parts {
		findings = append(findings, r.find(matching, p)...)
	}
	return strictestVerdict(findings)
}

func (r *rule) matchesCall(call Call, arguments map[string]any) bool {
	return !slices.ContainsFunc(r.conditions, func(c condition) bool { return !c.matchesCall(call, arguments) })
}

// find returns the rules that match one part of a call, or else that it asks.
func (r *Rules) find(rules []*rule, p part) (findings []Finding) {
	for _, rule := range rules {
		if rule.action == Allow && p.notAllowable != "" || rule.shell != nil && !rule.shell.matches(p) {
			continue
		}
		findings = append(findings, Finding{Action: rule.action, Line: rule.line, Part: p.text, Note: rule.reason, terms: rule.Terms})
	}
	if len(findings) == 0 {
		return []Finding{{Action: Ask, Part: p.text, Note: cmp.Or(p.notAllowable, "no rule matches"), terms: r.defaults}}
	}
	return findings
}

// conclude takes the strictest of the findings. Every one that asks must be
// satisfied, or a caller could choose its approver by adding to a command line.
func strictestVerdict(findings []Finding) Verdict {
	if i := slices.IndexFunc(findings, func(f Finding) bool { return f.Action == Deny }); i >= 0 {
		return Verdict{Action: Deny, Reason: findings[i].denialReason(), Findings: findings}
	}
	v := Verdict{Action: Allow, Findings: findings}
	for _, f := range findings {
		if f.Action != Ask {
			continue
		}
		role := cmp.Or(v.Terms.Role, f.terms.Role)
		if f.terms.Role != "" && f.terms.Role != role {
			return Verdict{Action: Deny, Findings: findings, Reason: fmt.Sprintf(
				"it needs both the role %s and the role %s, and a request has one; split it into simpler calls", role, f.terms.Role)}
		}
		v.Action = Ask
		v.Terms = Terms{role, max(v.Terms.Quorum, f.terms.Quorum), min(cmp.Or(v.Terms.Timeout, f.terms.Timeout), f.terms.Timeout)}
	}
	return v
}

func (f Finding) denialReason() string {
	if f.Line == 0 {
		return f.Note
	}
	what := "it"
	if f.Part != "" {
		what = "`" + truncate(f.Part, 80) + "`"
	}
	return strings.TrimSuffix(fmt.Sprintf("the rule on line %d denies %s: %s", f.Line, what, f.Note), ": ")
}

func truncate(text string, limit int) string {
	if cut := fmt.Sprintf("%.*s", limit, text); cut != text {
		return cut + "…"
	}
	return text
}
