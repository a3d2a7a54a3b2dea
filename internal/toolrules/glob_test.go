package toolrules

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAGlobAgreesWithARegularExpressionThatIgnoresCase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(length int, alphabet ...string) string {
		var out strings.Builder
		for range random.IntN(length + 1) {
			out.WriteString(alphabet[random.IntN(len(alphabet))])
		}
		return out.String()
	}
	matched := 0
	for _, letters := range [][]string{{"a", "A", "b"}, {"k", "K", "\u212a", "\n", "."}, {"i", "I", "ı", "İ"}, {"σ", "ς", "Σ", "\xff", "\uFFFD"}} {
		for range 500 {
			pattern := strings.ToValidUTF8(text(5, append(letters, "*", "*")...), "\uFFFD")
			form, g := compileAnchored(false, wildcard(pattern, ".*")), newGlob(pattern)
			for range 20 {
				s := text(5, append(letters, "*")...)
				want := form.MatchString(s)
				if got := g.matches(foldLetters(s)); got != want {
					t.Fatalf("%q matches %q: got %t, want %t", pattern, s, got, want)
				}
				if want {
					matched++
				}
			}
		}
	}
	if matched < 1000 {
		t.Errorf("only %d texts matched", matched)
	}
}
