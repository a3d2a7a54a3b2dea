package markup_test

import (
	"html"
	"html/template"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/countersign/countersign/services/gateway/internal/markup"
)

var (
	mark = regexp.MustCompile(`<span class="mark"[^>]*>U\+(\w+)</span>`)
	tag  = regexp.MustCompile(`<[^>]*>`)
)

// seen returns what a reader sees, with each mark in brackets.
func seen(h template.HTML) string {
	return html.UnescapeString(tag.ReplaceAllString(mark.ReplaceAllString(string(h), "[$1]"), ""))
}

func TestLanguagesAndEmojiReadNormally(t *testing.T) {
	for _, s := range []string{
		"مرحبًا، سيصل طلبك غدًا.", "می\u200cخواهم", "نُه\u064e\u200cتا", "क्\u200dष", "Tiếng Việt", "l’œuvre coûte 1\u202f200\u00a0€", "two\n\tlines",
		"👩\u200d👩\u200d👧 👩🏽\u200d💻 ❤\ufe0f ❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 🇫🇷 1\ufe0f\u20e3 ↔\ufe0f",
		"\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F", `<script>alert("&amp;")</script>`,
	} {
		if got := seen(markup.Text(s)); got != s {
			t.Errorf("got %+q, want %+q", got, s)
		}
	}
}

func TestWhatWouldHideOrReorderIsAMark(t *testing.T) {
	for s, want := range map[string]string{
		"pay \u202egnp.exe": "pay [202E]gnp.exe", "a\u2066b\u2069\u200f\u061c": "a[2066]b[2069][200F][061C]",
		"pay\u200bpal\u200d\u00ad": "pay[200B]pal[200D][00AD]", "a\u200cb": "a[200C]b", "a\r\x00\x1b\u2028": "a[000D][0000][001B][2028]",
		"\u3164\u2800\u2003\ufeff": "[3164][2800][2003][FEFF]", "a\ufe0f": "a[FE0F]", "1\ufe0f": "1[FE0F]",
		"🙂\ufe0f\ufe0f\ufe01\U000E0100":            "🙂\ufe0f[FE0F][FE01][E0100]",
		"🙂\u200d\u200d🙂":                           "🙂[200D][200D]🙂",
		"\U0001F3F4\U000E0068\U000E0069\U000E007F": "\U0001F3F4[E0068][E0069][E007F]",
		"e" + strings.Repeat("\u0301", 7):          "e" + strings.Repeat("\u0301", 5) + "[0301][0301]",
	} {
		if got := seen(markup.Text(s)); got != want {
			t.Errorf("got %+q, want %+q", got, want)
		}
	}
	stack := strings.Repeat("\u0610", 5)
	if got := seen(markup.Text("ب" + stack + "\u200d\u0610")); !strings.HasSuffix(got, "[0610]") {
		t.Errorf("a joiner lets a stack grow: %+q", got)
	}
	if got := seen(markup.Line("a\nb\tc")); got != "a[000A]b[0009]c" {
		t.Error(got)
	}
}

func TestJSONKeepsItsOrderItsNumbersAndItsTypes(t *testing.T) {
	got := string(markup.JSON([]byte(`{"z<":1.50e3,"a":["1",null,{},[]," x"]}`)))
	want := `<dl class="json"><dt><span class="text">z&lt;</span></dt><dd><code class="literal">1.50e3</code> <span class="written-out">= 1500</span></dd><dt><span class="text">a</span></dt><dd><ol class="json">` +
		`<li><span class="text">1</span></li><li><code class="literal">null</code></li><li><code class="literal">{}</code></li><li><code class="literal">[]</code></li>` +
		`<li><span class="text quoted"> x</span></li></ol></dd></dl>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestJSONTooDeepToLayOutIsAllThereAsText(t *testing.T) {
	got := markup.JSON([]byte(`[[[[[{"<b>":["\u0072m\u202e",1.50]},"next"]]]]]`))
	if want := `{"<b>": ["rm[202E]", 1.50]}next`; seen(got) != want || strings.Count(string(got), "<ol") != 5 {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestADiffGoesByWordsAndJoinsAPhrase(t *testing.T) {
	got := string(markup.Diff("Refund 120 EUR within ten days.", "Refund 1200 EUR by <Friday>."))
	if want := "Refund <del>120</del><ins>1200</ins> EUR <del>within ten days</del><ins>by &lt;Friday&gt;</ins>."; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestADiffOfLinesShowsARemovedLineBreak(t *testing.T) {
	got := string(markup.DiffLines("a\n# check\nauth()\n<b>", "a\n# checkauth()\n<b>"))
	want := "<span>a\n</span><del># check\n</del><del>auth()\n</del><ins># checkauth()\n</ins><span>&lt;b&gt;</span>"
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestADiffHoldsTheWholeOfBothTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "bc", "7", " ", "\n", "<ins>", "é", "غد", "🙂", "\u202e"}
	text := func() (s string) {
		for range random.IntN(300) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	removed, added := regexp.MustCompile(`(?s)<del>.*?</del>`), regexp.MustCompile(`(?s)<ins>.*?</ins>`)
	for range 200 {
		before, after := text(), text()
		diff := string(markup.Diff(before, after))
		if seen(template.HTML(added.ReplaceAllString(diff, ""))) != seen(markup.Text(before)) || seen(template.HTML(removed.ReplaceAllString(diff, ""))) != seen(markup.Text(after)) {
			t.Fatalf("%q to %q: %s", before, after, diff)
		}
	}
}

// BenchmarkDiff compares two unrelated texts of 256 KiB.
func BenchmarkDiff(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts [2]strings.Builder
	for i := range texts {
		for texts[i].Len() < 256<<10 {
			texts[i].WriteString(string(rune('a'+random.IntN(26))) + " ")
		}
	}
	for b.Loop() {
		markup.Diff(texts[0].String(), texts[1].String())
	}
}
