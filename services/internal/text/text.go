// Package text cleans and checks text that will be sent to somebody. It keeps joiners and direction
// marks, because some languages need them.
package text

import (
	"strings"
	"unicode"
)

// Body drops control characters other than newline and tab, so CRLF becomes LF.
func Body(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, s)
}

// Line drops control characters, and collapses white space to single spaces.
func Line(s string) string { return strings.Join(strings.Fields(Body(s)), " ") }
