package toolrules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/assessment"
	"github.com/countersign/countersign/internal/yamlfile"
)

// This file finds the parts of a rules file that are well formed but cannot do what their author meant.

// checkArgument records an error if a rule that is only about actions tests an argument that none of
// their schemas has. A misspelt name would otherwise turn a deny or an ask rule off.
func (r reader) checkArgument(f yamlfile.Field, of *rule, argument string) {
	mayHaveIt := func(name string) bool {
		a := r.defined[name]
		return a == nil || !a.schema.forbids(argument)
	}
	if argument != "" && len(of.names) > 0 && !slices.ContainsFunc(of.names, mayHaveIt) {
		r.Fail(f, "the schema of %s has no such property; correct the name, or add the property", strings.Join(of.names, ", "))
	}
}

// Strays returns a warning for each rule that names no action, in a file that defines actions. Such a
// rule is valid, because it may be about a tool.
func (r *Rules) Strays() (warnings []string) {
	for _, rule := range r.rules {
		if len(r.actions) > 0 && len(rule.actions) == 0 {
			names := truncate(strings.Join(rule.names, ", "), 100)
			warnings = append(warnings, fmt.Sprintf("line %d: no action is named %s, so the rule applies only to tool calls", rule.line, names))
		}
	}
	return warnings
}

// Approvers returns the terms of the defaults under the key 0, and those of each ask rule under its line.
func (r *Rules) Approvers() map[int]assessment.Terms {
	all := map[int]assessment.Terms{0: r.Defaults()}
	for _, rule := range r.rules {
		if rule.ruling == Ask {
			all[rule.line] = rule.forRequest()
		}
	}
	return all
}
