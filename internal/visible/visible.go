// Package visible makes untrusted text safe to print. The result cannot move the cursor, reorder
// the text round it, or contain an invisible character.
//
// Such characters are written as JSON escapes, so escaping a line of JSON does not change its
// meaning.
package visible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"
)

// maxMarks is how many combining marks one letter may have. No script needs more, and a taller
// stack would draw over the neighbouring lines.
const maxMarks = 5

// Line returns s as one line in which every character is visible.
func Line(s string) string {
	var out strings.Builder
	marks := 0
	for _, r := range s {
		marks++
		if !unicode.In(r, unicode.Mn, unicode.Me) {
			marks = 0
		}
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case r == '\r':
			out.WriteString(`\r`)
		case shows(r) && marks <= maxMarks:
			out.WriteRune(r)
		default:
			for _, unit := range utf16.Encode([]rune{r}) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
	}
	return out.String()
}

func shows(r rune) bool {
	const blankBraille, objectPlaceholder, nullNotehead = 0x2800, 0xFFFC, 0x1D159
	return unicode.IsPrint(r) && r != blankBraille && r != objectPlaceholder && r != nullNotehead &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Wrap breaks a line from Line into pieces that are at most the given number of columns wide. If
// the terminal wrapped it instead, untrusted text could start a line and look like the program's
// own output. If columns is 0, Wrap returns one piece.
func Wrap(line string, columns int) (pieces []string) {
	start, used := 0, 0
	for i, r := range line {
		need := 1
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth || unicode.Is(unicode.So, r) {
			need = 2
		}
		if columns > 0 && used+need > columns && i > start {
			pieces, start, used = append(pieces, line[start:i]), i, 0
		}
		used += need
	}
	return append(pieces, line[start:])
}
