// Package search matches the words that a person searches for against the text of a request. It ignores letter
// case, the difference between composed and decomposed letters, and invisible formatting characters.
//
// The results of Text and Excerpt are saved in summaries, so a change to them needs a new version of index.Summarizer.
package search

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/countersign/countersign/contracts"
)

// excerptBytes is how much of a content's text can be searched.
const excerptBytes = 1024

// Excerpt returns the start of a content's text. For a draft, that text is its subject and its message, and its
// recipients are added. For any other content, it is the names and the values in the JSON, without quotes and escapes.
func Excerpt(content []byte, isDraft bool) string {
	if len(content) == 0 {
		return ""
	}
	var d contracts.DraftContent
	if isDraft && json.Unmarshal(content, &d) == nil {
		return strings.Join(slices.Concat([]string{cut(d.Subject + " " + d.Text), d.Destination.Channel}, d.CC, d.BCC), " ")
	}
	var text strings.Builder
	decoder := jsontext.NewDecoder(bytes.NewBuffer(content), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for text.Len() < excerptBytes {
		token, err := decoder.ReadToken()
		if err != nil {
			break
		}
		if !strings.ContainsRune("{}[]", rune(token.Kind())) {
			text.WriteString(cut(token.String()))
			text.WriteByte(' ')
		}
	}
	return cut(text.String())
}

// cut returns the characters of s that start within its first excerptBytes.
func cut(s string) string {
	end := min(len(s), excerptBytes)
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end++
	}
	return s[:end]
}

// Text returns the given parts in the form that [Query.Matches] takes. Results can be concatenated.
func Text(parts ...string) []byte { return []byte(fold(strings.Join(parts, " ") + " ")) }

func fold(s string) string {
	s = strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		// The upper case unites letters that have two lower cases, such as the Greek sigma.
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFC.String(s))
	return strings.ReplaceAll(s, "ß", "ss")
}

// Query is the words of a search. An empty Query matches every text.
type Query [][]byte

// Parse splits what a person typed into words.
func Parse(typed string) Query { return bytes.Fields(Text(typed)) }

// Matches reports whether each word occurs in a result of [Text].
func (q Query) Matches(text []byte) bool {
	for _, word := range q {
		if !contains(text, word) {
			return false
		}
	}
	return true
}

// contains is bytes.Contains for a word that is not empty. It tests eight positions at a time for the word's first,
// middle and last bytes, whereas bytes.Contains stops at each occurrence of the first byte, which is slow for a common letter.
func contains(text, word []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if len(text) < len(word) {
		return false
	}
	end := len(word) - 1
	first, middle, last := ones*uint64(word[0]), ones*uint64(word[end/2]), ones*uint64(word[end])
	lasts := text[end:]
	firsts, middles := text[:len(lasts)], text[end/2:][:len(lasts)]
	at := 0
	for ; at <= len(lasts)-8; at += 8 {
		differs := binary.LittleEndian.Uint64(firsts[at:at+8]) ^ first
		differs |= binary.LittleEndian.Uint64(middles[at:at+8]) ^ middle
		differs |= binary.LittleEndian.Uint64(lasts[at:at+8]) ^ last
		// This marks each byte of differs that is zero, and sometimes also the byte after it.
		for marks := (differs - ones) &^ differs & highs; marks != 0; marks &= marks - 1 {
			if bytes.HasPrefix(text[at+bits.TrailingZeros64(marks)/8:], word) {
				return true
			}
		}
	}
	return bytes.Contains(text[at:], word)
}
