package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// This file describes what a rule set has done with a request.

// whyNotReleased returns the reason why the approved request r has released nothing, or "" if the
// request does not show one.
func whyNotReleased(r *contracts.Request) string {
	switch {
	case r.Voided != nil && r.Voided.By != "":
		return r.Voided.By + " ended its run after the approval: " + cmp.Or(r.Voided.Reason, "the reason is erased")
	case r.Voided != nil:
		return "its run ended after the approval: " + cmp.Or(r.Voided.Reason, "the reason is erased")
	case requestview.Lapsed(*r, time.Now()):
		return "it lapsed, because it was not resumed by " + formatTime(r.ResumeBy)
	case !r.StaleAt.IsZero():
		return "the rules had changed when it was resumed, " + formatTime(r.StaleAt)
	}
	return ""
}

// formatState returns the state of r, or its label if r was approved and has released nothing.
func formatState(r *contracts.Request) string {
	if whyNotReleased(r) != "" {
		return requestview.Status(*r, time.Now())
	}
	return string(r.State)
}

// formatRule formats a rule as in "line 12: deny refund where amount is <= 0". It returns "" for nil.
func formatRule(rule *contracts.Rule) string {
	switch {
	case rule == nil:
		return ""
	case rule.Line == 0:
		return rule.Text
	}
	return fmt.Sprintf("line %d: %s", rule.Line, rule.Text)
}

// explainRule returns the end of a sentence about what a rule did, as in "the rule on line 12: A refund
// must be positive". It gives the rule's text if the rule has no reason.
func explainRule(rule *contracts.Rule) string {
	switch {
	case rule == nil:
		return "the rule set"
	case rule.Line == 0:
		return "the rule set: " + cmp.Or(rule.Reason, rule.Text)
	}
	return fmt.Sprintf("the rule on line %d: %s", rule.Line, cmp.Or(rule.Reason, rule.Text))
}

// formatApprovers says who must approve r, as in "2 people with the role finance".
func formatApprovers(r *contracts.Request) string {
	people := pluralize(r.Quorum, "person", "people")
	if r.Role == "" {
		return people
	}
	return people + " with the role " + r.Role
}

// describeRuleSet adds the rule set that judged r to the view, if there is one.
func describeRuleSet(view *detailView, r *contracts.Request) {
	if r.RuleSet == "" {
		return
	}
	if r.Action != contracts.ToolCallAction {
		view.field("Action", r.Action)
	}
	if r.Rule == nil {
		view.field("Rule set", fmt.Sprintf("%s, revision %d", r.RuleSet, r.RuleSetRevision))
		return
	}
	view.field("Rule set", fmt.Sprintf("%s, revision %d", r.Rule.RuleSet, r.Rule.Revision))
	view.field("Rule", formatRule(r.Rule))
	view.field("  Reason", r.Rule.Reason)
}

// logWarnings prints the reasons why r may never be approved.
func (a *app) logWarnings(r *contracts.Request) {
	for _, warning := range r.Warnings {
		a.logf("Warning: %s", warning.Detail)
	}
}
