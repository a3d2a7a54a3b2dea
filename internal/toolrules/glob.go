package toolrules

import (
	"strings"
	"unicode"
)

// glob is a pattern that has been passed through foldLetters and split at each *. It matches the same
// texts as a regular expression that ignores letter case. It is several times faster, which matters
// because a rule set may test one value against a thousand patterns.
type glob []string

func newGlob(pattern string) glob {
	return strings.Split(foldLetters(strings.ToValidUTF8(pattern, "\uFFFD")), "*")
}

// matches reports whether the pattern matches all of a text that has been passed through foldLetters.
func (g glob) matches(folded string) bool {
	rest, found := strings.CutPrefix(folded, g[0])
	if !found || len(g) == 1 {
		return found && rest == ""
	}
	for _, literal := range g[1 : len(g)-1] {
		_, rest, found = strings.Cut(rest, literal)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, g[len(g)-1])
}

// foldLetters replaces each letter with one fixed case of it, so that two texts give the same result
// if strings.EqualFold reports that they are equal.
func foldLetters(s string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, s)
}
