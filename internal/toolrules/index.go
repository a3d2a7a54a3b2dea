package toolrules

import (
	"slices"
	"strings"
)

// index finds the rules of an action that could match a call, so that judging it does not visit every
// rule. Large rule sets mostly name things such as customers or accounts, so the index lists a rule
// under the text with which one of its arguments must start. It never changes a verdict.
type index struct {
	rules    []*rule
	unlisted []bool           // For each rule, it is true if the rule must be tested for every call.
	listed   map[prefix][]int // The values are positions in rules.
	lengths  map[string][]int // For each argument, it has the lengths of its prefixes in listed.
}

// prefix is text with which an argument starts, after foldText and without white space around it.
type prefix struct{ argument, text string }

// prefixOf returns the text with which a value must start to match a pattern under args, in the form
// of a prefix. It returns "" if there is none, as for a number, a boolean or a host,
// which have several spellings.
func prefixOf(pattern string) string {
	if _, err := number(pattern); err == nil || comparison.MatchString(pattern) || isBoolean(pattern) || namesPlace(pattern) {
		return ""
	}
	return strings.TrimSpace(looseGlob(pattern)[0])
}

// add appends a rule. A rule about a command line is never listed, because it affects how a call is
// split even if its conditions do not match.
func (x *index) add(r *rule) {
	by := condition{}
	for _, c := range r.conditions {
		if shortest(c.prefixes) > shortest(by.prefixes) && r.shell == nil {
			by = c
		}
	}
	if x.listed == nil {
		x.listed, x.lengths = map[prefix][]int{}, map[string][]int{}
	}
	for _, text := range by.prefixes {
		key := prefix{by.argument, text}
		x.listed[key] = append(x.listed[key], len(x.rules))
		if !slices.Contains(x.lengths[by.argument], len(text)) {
			x.lengths[by.argument] = append(x.lengths[by.argument], len(text))
		}
	}
	x.rules, x.unlisted = append(x.rules, r), append(x.unlisted, len(by.prefixes) == 0)
}

// shortest returns the length of the shortest text, or 0 if there is none.
func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

// candidates returns, in their order in the file, all rules but those that cannot match the arguments.
func (x *index) candidates(arguments *arguments) (rules []*rule) {
	wanted := slices.Clone(x.unlisted)
	for argument, lengths := range x.lengths {
		found := arguments.lookUp(argument)
		if found.ambiguous {
			return x.rules
		}
		for _, value := range slices.Concat(found.values, found.decoded) {
			for _, text := range value.readings().folded {
				x.mark(wanted, argument, strings.TrimSpace(text), lengths)
			}
		}
	}
	for i, r := range x.rules {
		if wanted[i] {
			rules = append(rules, r)
		}
	}
	return rules
}

// mark sets the positions of the rules that are listed under a prefix of text.
func (x *index) mark(wanted []bool, argument, text string, lengths []int) {
	for _, length := range lengths {
		for _, i := range x.listed[prefix{argument, text[:min(length, len(text))]}] {
			wanted[i] = true
		}
	}
}
