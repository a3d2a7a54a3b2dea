// Package toolrules decides whether a tool call is allowed, is denied, or needs a person's approval.
//
// The caller is assumed to be hostile, so matching is asymmetric. An allow rule matches only if the
// call certainly does what the rule describes. A deny or ask rule matches if the call might do so.
package toolrules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Action is the decision that a rule makes about a call.
type Action string

// These are the actions. Deny takes precedence over Ask, and Ask takes precedence over Allow.
const (
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// defaultTimeout is much shorter than the server's default, because an agent is waiting and each open
// request counts against the server's limit.
const defaultTimeout = time.Hour

// Terms say who must approve a call, and how long they have.
type Terms struct {
	Role    string
	Quorum  int
	Timeout time.Duration
}

// Rules is a validated rules file. It is safe for concurrent use.
type Rules struct {
	defaults Terms
	rules    []*rule
}

// None returns an empty set of rules, under which every valid call needs approval.
func None() *Rules { return &Rules{defaults: Terms{Quorum: 1, Timeout: defaultTimeout}} }

type rule struct {
	Terms
	action     Action
	line       int
	reason     string
	tools      *regexp.Regexp
	conditions []condition // Every condition must match.
	shell      *shellCondition
}

// Verdict is the result of applying the rules to a call.
type Verdict struct {
	Action Action
	Terms  Terms  // Terms is set if Action is Ask.
	Reason string // Reason is set if Action is Deny, and is written for the model to read.

	// Findings explain how the verdict was reached.
	Findings []Finding
}

// Finding records that a rule matched, or that no rule did.
type Finding struct {
	Action Action `json:"action"`
	Line   int    `json:"line,omitzero"`  // Line is the line of the rule, or 0 if there is no rule.
	Part   string `json:"part,omitempty"` // Part is the command that was judged, within a shell command line.
	Note   string `json:"note,omitempty"` // Note is the rule's reason, or explains why no rule applies.

	terms Terms
}

// Judge returns the verdict on a call. It reads the file system to resolve symbolic links in the paths
// that the rules test.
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

// find returns a finding for each rule that matches one part of a call. If no rule matches, it returns
// one finding with the action Ask.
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

// strictestVerdict combines findings into the strictest verdict. The terms of every Ask finding must
// be satisfied. Otherwise a caller could choose its approver by adding a command to a command line.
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
