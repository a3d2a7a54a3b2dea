package markup

import (
	"cmp"
	"fmt"
	"html/template"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// word matches a run of letters and digits, or one other character with its combining marks and
// joiners.
var word = regexp.MustCompile(`(?s)[\pL\pN\pM\x{200C}\x{200D}]+|.(?:[\pM\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So})*`)

// line matches a line with its line break, if it has one.
var line = regexp.MustCompile(`[^\n]*\n|[^\n]+`)

// Diff returns a word-by-word diff that contains both texts in full. Removed words are in del
// elements, and added words are in ins elements.
func Diff(before, after string) template.HTML {
	var out strings.Builder
	compare(before, after, word, 1, func(element string, words []string) {
		text := string(Text(strings.Join(words, "")))
		if element != "" {
			text = "<" + element + ">" + text + "</" + element + ">"
		}
		out.WriteString(text)
	})
	return template.HTML(out.String())
}

// DiffLines is like Diff, but compares whole lines, which suits code. Each line has its own element, which is
// a span if the line is unchanged. A line break that is added or removed thus changes a visible line.
func DiffLines(before, after string) template.HTML {
	var out strings.Builder
	compare(before, after, line, 0, func(element string, lines []string) {
		element = cmp.Or(element, "span")
		for _, l := range lines {
			fmt.Fprintf(&out, "<%s>%s</%s>", element, Text(l), element)
		}
	})
	return template.HTML(out.String())
}

// Changes returns the number of changes in the result of [Diff] or [DiffLines]. Removed and added text that
// stand together are one change.
func Changes(diff template.HTML) int {
	text := strings.ReplaceAll(string(diff), "del>", "ins>")
	return strings.Count(text, "<ins>") - strings.Count(text, "</ins><ins>")
}

// compare splits both texts into the pieces that unit matches, and passes each run of pieces to write. The
// element is del, ins or "". Changes that are at most gap pieces apart count as one.
func compare(before, after string, unit *regexp.Regexp, gap int, write func(element string, pieces []string)) {
	// The library compares characters, so encode each distinct piece as one four-byte character.
	const firstCode, size = 0x10000, 4
	var pieces []string
	codes := map[string]rune{}
	encode := func(s string) string {
		var encoded strings.Builder
		for _, p := range unit.FindAllString(s, -1) {
			if codes[p] == 0 {
				codes[p], pieces = firstCode+rune(len(pieces)), append(pieces, p)
			}
			encoded.WriteRune(codes[p])
		}
		return encoded.String()
	}
	decode := func(element, encoded string) {
		var run []string
		for _, code := range encoded {
			run = append(run, pieces[code-firstCode])
		}
		if run != nil {
			write(element, run)
		}
	}
	old, done := encode(before), 0
	for _, edit := range joinNeighbours(old, udiff.Strings(old, encode(after)), gap*size) {
		decode("", old[done:edit.Start])
		decode("del", old[edit.Start:edit.End])
		decode("ins", edit.New)
		done = edit.End
	}
	decode("", old[done:])
}

// joinNeighbours merges edits that are at most gap bytes apart. A rewritten phrase then shows as
// one change, and is not broken up by the spaces that it happens to keep.
func joinNeighbours(old string, edits []udiff.Edit, gap int) (joined []udiff.Edit) {
	for len(edits) > 0 {
		var text strings.Builder
		edit := udiff.Edit{Start: edits[0].Start, End: edits[0].Start}
		for ; len(edits) > 0 && edits[0].Start-edit.End <= gap; edits = edits[1:] {
			text.WriteString(old[edit.End:edits[0].Start] + edits[0].New)
			edit.End = edits[0].End
		}
		edit.New = text.String()
		joined = append(joined, edit)
	}
	return joined
}
