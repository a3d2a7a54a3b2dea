// Package markup renders untrusted text as HTML in which it remains plain text, and in which every
// character is visible.
package markup

import (
	"cmp"
	"fmt"
	"html"
	"html/template"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zwnj, zwj, textStyle, emojiStyle, keycap = 0x200C, 0x200D, 0xFE0E, 0xFE0F, 0x20E3

	// maxStacked is how many combining marks one letter may have. No script needs more, and a
	// taller stack would draw over the neighbouring lines.
	maxStacked = 5
)

// Text renders s for an element that preserves white space. A character that would be invisible, or
// would reorder its neighbours, is replaced by a mark with its code. Joiners are kept where a
// script or an emoji needs them.
func Text(s string) template.HTML {
	var out strings.Builder
	writeText(&out, s)
	return template.HTML(out.String())
}

// Line is like Text, but for a name or a title. Line breaks and tabs also become marks, and the
// text's direction does not affect the words round it.
func Line(s string) template.HTML {
	return "<bdi>" + template.HTML(strings.NewReplacer("\n", mark('\n'), "\t", mark('\t')).Replace(string(Text(s)))) + "</bdi>"
}

func writeText(out *strings.Builder, s string) {
	var before rune
	for stacked := 0; s != ""; {
		if flag := subdivisionFlag(s); flag != "" {
			out.WriteString(flag)
			s, before = s[len(flag):], 0
			continue
		}
		r, size := utf8.DecodeRuneInString(s)
		after, _ := utf8.DecodeRuneInString(s[size:])
		if unicode.In(r, unicode.Mn, unicode.Me) {
			stacked++
		} else if r != zwj && r != zwnj { // a joiner does not end a stack
			stacked = 0
		}
		switch {
		case r == 0xA0 || r == 0x202F: // French needs these, but a shell does not treat them as spaces
			fmt.Fprintf(out, `<span class="space" title="U+%04X no-break space">%c</span>`, r, r)
		case shows(r) && stacked <= maxStacked:
			out.WriteString(html.EscapeString(s[:size]))
			if unicode.Is(unicode.Inherited, r) && unicode.In(before, joining...) {
				r = before // a vowel sign belongs to its letter's script
			}
		case belongs(before, r, after):
			out.WriteRune(r)
		default:
			out.WriteString(mark(r))
			r = 0
		}
		s, before = s[size:], r
	}
}

func shows(r rune) bool {
	const blankBraille, objectPlaceholder, nullNotehead = 0x2800, 0xFFFC, 0x1D159
	blank := r == blankBraille || r == objectPlaceholder || r == nullNotehead
	ignorable := func() bool {
		return unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	}
	return r == '\n' || r == '\t' || isPictograph(r) || (unicode.IsPrint(r) && !blank && !ignorable())
}

// isPictograph reports whether r is in an emoji block, including emoji that are newer than Go's
// tables.
func isPictograph(r rune) bool { return r >= 0x1F300 && r <= 0x1F6FF || r >= 0x1F900 && r <= 0x1FAFF }

func isEmoji(r rune) bool {
	symbol := r > unicode.MaxASCII && r != utf8.RuneError && unicode.In(r, unicode.So, unicode.Sm)
	return isPictograph(r) || symbol || strings.ContainsRune("‼⁉ℹ〰〽", r)
}

// joining lists the scripts in which a joiner changes the shape of letters.
var joining = []*unicode.RangeTable{
	unicode.Arabic, unicode.Syriac, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi, unicode.Gujarati,
	unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala,
}

// belongs reports whether the invisible character r is a legitimate part of the visible characters
// round it.
func belongs(before, r, after rune) bool {
	switch r {
	case textStyle, emojiStyle:
		return isEmoji(before) || (after == keycap && strings.ContainsRune("0123456789#*", before))
	case zwj, zwnj:
		inEmoji := r == zwj && (isEmoji(before) || before == emojiStyle) && isEmoji(after)
		return inEmoji || (unicode.In(before, joining...) && unicode.In(after, joining...))
	default:
		return false
	}
}

// subdivisionFlag returns the flag of England, Scotland or Wales if s starts with one. These flags
// use tag characters, which in any other place are hidden text.
func subdivisionFlag(s string) string {
	const britain, end = "\U0001F3F4\U000E0067\U000E0062", "\U000E007F"
	if strings.HasPrefix(s, britain) {
		for _, part := range []string{"\U000E0065\U000E006E\U000E0067", "\U000E0073\U000E0063\U000E0074", "\U000E0077\U000E006C\U000E0073"} {
			if flag := britain + part + end; strings.HasPrefix(s, flag) {
				return flag
			}
		}
	}
	return ""
}

func mark(r rune) string {
	var direction string
	if unicode.Is(unicode.Bidi_Control, r) {
		direction = "Changes the direction of text"
	}
	return fmt.Sprintf(`<span class="mark" title="%s">U+%04X</span>`, cmp.Or(direction, "Hidden character"), r)
}
