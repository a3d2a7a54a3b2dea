package search

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestASearchFindsTextAsAPersonReadsIt(t *testing.T) {
	padded := func(n int, end string) string { return strconv.Quote(strings.Repeat("x", n) + end) }
	for _, c := range []struct {
		content, typed string
		isDraft, want  bool
	}{
		{content: `{"note":"Caf\u00e9 \"Nord\"\nsecond"}`, typed: `CAFÉ "nord" note`, want: true},
		{content: `"a\nb"`, typed: `\n`},
		{content: `"Caf\u00e9"`, typed: "u00e9"},
		{content: `"Cafe\u0301"`, typed: "café", want: true},
		{content: `"pay\u200bment"`, typed: "payment", want: true},
		{content: `["Straße","οδός","Иван","İstanbul","ılık"]`, typed: "STRASSE ΟΔΌΣ иВАН istanbul ILIK", want: true},
		{content: `{"amount":840.50,"urgent":true}`, typed: "840.50 true", want: true},
		{content: `["ab","cd"]`, typed: "bc"},
		{content: `"one"`, typed: "one two"},
		{content: padded(1020, "last"), typed: "last", want: true},
		{content: padded(1021, "last"), typed: "last"},
		{content: padded(1023, "é"), typed: "é", want: true},
		{content: `{"obligation_id":"X","destination":{"channel":"a@b.c"},"text":"Hi"}`, typed: "hi a@b.c", isDraft: true, want: true},
		{content: `{"obligation_id":"X","text":"Hi"}`, typed: "obligation", isDraft: true},
	} {
		if got := Parse(c.typed).Matches(Text(Excerpt([]byte(c.content), c.isDraft))); got != c.want {
			t.Errorf("%q in %.80s: got %v", c.typed, c.content, got)
		}
	}
}

func TestContainsAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := func(n int) (s []byte) {
		for range n {
			s = append(s, "\x00\x01`a\x80\xff"[random.IntN(6)])
		}
		return s
	}
	for range 50_000 {
		text, word := letters(random.IntN(60)), letters(1+random.IntN(4))
		if contains(text, word) != bytes.Contains(text, word) {
			t.Fatalf("%q in %q", word, text)
		}
	}
}
