package toolrules

import (
	"regexp"
	"strings"
)

// wildcard converts a pattern to a regular expression, replacing each * with the expression star.
func wildcard(pattern, star string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, star)
}

// compileAnchored compiles a regular expression that matches a text if one of the expressions matches
// all of it. Unless strict is true, it ignores letter case.
func compileAnchored(strict bool, expressions ...string) *regexp.Regexp {
	flags := "(?si)"
	if strict {
		flags = "(?s)"
	}
	return regexp.MustCompile(flags + "^(?:" + strings.ToValidUTF8(strings.Join(expressions, "|"), "\uFFFD") + ")$")
}

// safeWildcard is what * matches in an allow rule. It excludes shell operators and control characters,
// because the tool may pass the text to a shell.
const safeWildcard = "[^;&|<>()$`\\x00-\\x1f]*"

// parentReference matches a .. that refers to a parent directory. It does not match the .. in
// main..topic.
var parentReference = regexp.MustCompile(`(?i)(^|[^\w.]|%2f|%5c|^-\w+)(\.|%2e){2}($|[^\w.])|(\.|%2e){2}([/\\]|%2f|%5c)`)

// textPattern returns the test for a pattern in which * is a wildcard.
func textPattern(pattern string, strict bool) func(string) bool {
	matches := scalarPattern(pattern, strict)
	return func(s string) bool { return matches(&scalar{text: s, folded: foldLetters(s)}) }
}

// scalarPattern is like textPattern, but tests the text of a scalar.
func scalarPattern(pattern string, strict bool) func(*scalar) bool {
	loose := newGlob(pattern)
	switch {
	case pattern == "*":
		return func(*scalar) bool { return true }
	case strict:
		form := compileAnchored(true, wildcard(pattern, safeWildcard))
		return func(v *scalar) bool { // The glob is only a quick way to rule out most texts.
			return v.text == pattern || loose.matches(v.folded) && form.MatchString(v.text) && !parentReference.MatchString(v.text)
		}
	default:
		return func(v *scalar) bool {
			trimmed := strings.TrimSpace(v.folded)
			return loose.matches(v.folded) || len(trimmed) < len(v.folded) && loose.matches(trimmed)
		}
	}
}

// valuePattern returns the test for a pattern under a rule's args key, which is either a numeric
// comparison or text.
func valuePattern(pattern string, strict bool) (func(*scalar) bool, error) {
	if comparison.MatchString(pattern) {
		return comparisonPattern(pattern, strict)
	}
	matches := scalarPattern(pattern, strict)
	wanted, err := number(pattern)
	if err == nil && !strict {
		return func(v *scalar) bool { return matches(v) || v.isNumber && v.number.Cmp(wanted) == 0 }, nil
	}
	return matches, nil
}
