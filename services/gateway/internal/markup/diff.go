package markup

import (
	"html/template"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// word matches a run of letters and digits, or one other character with its combining marks and
// joiners.
var word = regexp.MustCompile(`(?s)[\pL\pN\pM\x{200C}\x{200D}]+|.(?:[\pM\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So})*`)

// Diff returns a word-by-word diff that contains both texts in full. Removed words are in del
// elements, and added words are in ins elements.
func Diff(before, after string) template.HTML {
	// The library compares characters, so encode each distinct word as one four-byte character.
	const firstCode, size = 0x10000, 4
	var words []string
	codes := map[string]rune{}
	encode := func(s string) string {
		var encoded strings.Builder
		for _, w := range word.FindAllString(s, -1) {
			if codes[w] == 0 {
				codes[w], words = firstCode+rune(len(words)), append(words, w)
			}
			encoded.WriteRune(codes[w])
		}
		return encoded.String()
	}
	var out strings.Builder
	write := func(opening, encoded, closing string) {
		var text strings.Builder
		for _, code := range encoded {
			text.WriteString(words[code-firstCode])
		}
		if encoded != "" {
			out.WriteString(opening + string(Text(text.String())) + closing)
		}
	}
	old, done := encode(before), 0
	for _, edit := range joinNeighbours(old, udiff.Strings(old, encode(after)), size) {
		write("", old[done:edit.Start], "")
		write("<del>", old[edit.Start:edit.End], "</del>")
		write("<ins>", edit.New, "</ins>")
		done = edit.End
	}
	write("", old[done:], "")
	return template.HTML(out.String())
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
