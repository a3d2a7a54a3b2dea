package toolrules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/countersign/countersign/contracts"
)

// These limit the names in the argument that an action's data_subject names. An erasure cannot name a longer one.
const maxDataSubjects, maxDataSubjectLength = 32, 200

// dataSubjectArgument returns a function that checks the name of the argument that has an action's data subject.
func dataSubjectArgument(s *schema) func(string) (string, error) {
	return func(name string) (string, error) {
		switch {
		case name == "" || strings.ContainsAny(name, "{} \t\n"):
			return "", fmt.Errorf("%q is not the name of an argument; write it without braces, such as customer.email", name)
		case s.forbids(name):
			return "", fmt.Errorf("the schema has no property for %s; correct the name, or add the property", name)
		}
		return name, nil
	}
}

// dataSubjects returns the people whom a call of the action is about. It takes every value that a tool could use for the
// argument, as a rule does, so that a caller cannot hide a person in a list or under another spelling of the argument's name.
func (a *action) dataSubjects(arguments *arguments, field string) (names []string, _ *contracts.Problem) {
	if a.DataSubject == "" {
		return nil, nil
	}
	found := arguments.lookUp(a.DataSubject)
	field += "." + a.DataSubject
	for _, value := range slices.Concat(found.values, found.decoded) {
		name := strings.TrimSpace(value.text)
		if value.isNumber && !value.isString {
			name = plainNumber(json.Number(name))
		}
		switch {
		case name == "" || slices.Contains(names, name):
		case utf8.RuneCountInString(name) > maxDataSubjectLength:
			return nil, invalid(field, "this argument names the data subject, so it can have up to %d characters", maxDataSubjectLength)
		case len(names) == maxDataSubjects:
			return nil, invalid(field, "this argument names the data subjects, so it can have up to %d values", maxDataSubjects)
		default:
			names = append(names, name)
		}
	}
	return names, nil
}

// plainNumber writes 5e3 and 5000.0 as 5000.
func plainNumber(n json.Number) string {
	text := withoutExponent(n)
	if strings.Contains(text, ".") {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}
