package yamlfile

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// decode returns a field as maps, slices, strings and nil.
func decode(r *Reader, f Field) any {
	switch f.Kind {
	case Scalar:
		text, _ := r.Text(f)
		return text
	case List:
		list := []any{}
		for _, item := range r.Items(f) {
			list = append(list, decode(r, item))
		}
		return list
	case Mapping:
		s, _ := r.Section(f)
		mapping := map[string]any{}
		for _, entry := range s.Entries {
			mapping[entry.Key] = decode(r, entry)
		}
		return mapping
	default:
		return nil
	}
}

func load(text string) (any, error) {
	r, root := OpenConfig([]byte(text), nil)
	value := decode(r, root)
	return value, r.Err("f")
}

// spellings pairs files that must keep loading with the same values in JSON.
var spellings = [][2]string{
	{"{a: https://h/in?x=1&y=2, b: what ? x, c: [?a, b?]}", `{"a": "https://h/in?x=1&y=2", "b": "what ? x", "c": ["?a", "b?"]}`},
	{"{a: ::1, b: :8080, c: [:/a, h:80]}", `{"a": "::1", "b": ":8080", "c": [":/a", "h:80"]}`},
	{"{a: b: c, d: e], f: %g}", `{"a": "b: c", "d": "e]", "f": "%g"}`},
	{"a: ,b\nc: }d\ne:\n  - %f\n  - [g}, h]", `{"a": ",b", "c": "}d", "e": ["%f", ["g}", "h"]]}`},
	{`{a:b,c:{d:"e, f"},g:[h],i:,j:k:l}`, `{"a": "b", "c": {"d": "e, f"}, "g": ["h"], "i": null, "j": "k:l"}`},
	{`{a: - b, c: - "d"}`, `{"a": ["b"], "c": ["d"]}`},
	{"a:\nb\nc:\n  d:\n  [e]\n  f:\n  g: h", `{"a": "b", "c": {"d": ["e"], "f": null, "g": "h"}}`},
	{"a: &b.c d\ne: &é:f g\nh: [*b.c, *é:f]", `{"a": "d", "e": "g", "h": ["d", "g"]}`},
	{`a: ["\/", "\\/", '\/', \/, "\ud83d\ude00"]`, `{"a": ["/", "\\/", "\\/", "\\/", "😀"]}`},
	{"a: [b\u2028c, 'd''\u0085e', \"f \u2029 \x1b\"]", `{"a": ["b\u2028c", "d'\u0085e", "f \u2029 \u001b"]}`},
	{"# comment\u2028a: b\x0c\nc: d", `{"c": "d"}`},
	{"%YAML 1.2 # comment\n%OTHER x\n--- {a: b}", `{"a": "b"}`},
	{"...\na: b\n...\n...\n", `{"a": "b"}`},
	{"-\ta\n\t\n\t# comment\n- \tb:\tc\t", `["a", {"b": "c"}]`},
	{"a: |-\n  b  \n  c  \n\nd: |\n  e  \n", `{"a": "b  \nc", "d": "e  \n"}`},
	{"a: [0123, 1.10, 1234567890123456789, 0x1F, no, null, ~, 'null']", `{"a": ["0123", "1.10", "1234567890123456789", "0x1F", "no", null, null, "null"]}`},
	{"a: [b?\n  c, :d\n\n  'e' \\]\nf: %g\n  h", `{"a": ["b? c", ":d\n'e' \\"], "f": "%g h"}`},
	{"a: {b:\n  - c\n  -  'd'\n  - -e?}", `{"a": {"b": ["c", "d", "-e?"]}}`},
	{"- \na\n-\n{b: &c d}\n- e:\n  *c", `["a", {"b": "d"}, {"e": "d"}]`},
	{"a:\n  \tb: c\n  d:\n   \t [e]", `{"a": {"b": "c", "d": ["e"]}}`},
	{"a: |+\n  b\n # comment\nc: d", `{"a": "b\n", "c": "d"}`},
	{"a: |\n    \n  # b\nc: > # d\x0c\n  e", `{"a": "\n# b\n", "c": "e\n"}`},
	{"a: git push\n  --force\n  --all\n# comment", `{"a": "git push --force --all"}`},
	{"a: b\ufeffc # d\ufeff", `{"a": "b\ufeffc"}`},
	{"a: b\n%c: d", `{"a": "b", "%c": "d"}`},
	{"{~: a, 'null': b}", `{"": "a", "null": "b"}`},
	{"\ufeffa: 2030-01-31\r\nb: on\rc: 0o17", `{"a": "2030-01-31", "b": "on", "c": "0o17"}`},
	{"\xff\xfea\x00:\x00 \x00\xe9\x00", `{"a": "é"}`},

	// Text that only looks like the syntax above is not changed.
	{"a: b{c:d} [e?] &f *g\nh: '{i:j} #k'", `{"a": "b{c:d} [e?] &f *g", "h": "{i:j} #k"}`},
	{"- a: |\n    {b:c} # d\n    -\t\"\\/\n  e: {f:g}", `[{"a": "{b:c} # d\n-\t\"\\/\n", "e": {"f": "g"}}]`},
	{"a: b\n  {c:d}\n\n  'e # comment\nf: {g:h}", `{"a": "b {c:d}\n'e", "f": {"g": "h"}}`},
}

func TestSyntaxThatAConfigurationMayUse(t *testing.T) {
	for _, pair := range spellings {
		reference := NewReader(Options{MaxSize: 1 << 20})
		want := decode(reference, reference.Parse([]byte(pair[1])))
		if got, err := load(pair[0]); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %q (%v)\nwant %q", pair[0], got, err, want)
		}
	}
}

func TestTextThatCouldChangeItsMeaningIsRejected(t *testing.T) {
	const ambiguous, syntax = "f:2: the white space or a comment", "not YAML"
	for text, want := range map[string]string{
		"\na: rm\n  -rf # comment":        ambiguous,
		"\na: rm\n  -rf\n  # comment":     ambiguous,
		"\na: rm\n  -r\n    -f":           ambiguous,
		"\na: b\n  \n  \n  c":             ambiguous,
		"\na: 'b\t\n  c'":                 ambiguous,
		"\na: >\n  b\n     \n\n  c":       ambiguous,
		"a:\n  b: c\n% d\n  e: f":         syntax,
		"a:\n  ? b: c":                    "f:2: a: a key is a list or a mapping",
		"a: {[b]: c}":                     "f:1: a: a key is a list or a mapping",
		"\na: 'b\n  '' c'":                ambiguous,
		"\na: \"b\\ \n  c\"":              ambiguous,
		"\na: \"b \\\n\n  c\"":            ambiguous,
		"```yaml\na:\n  - b\n\nc: d\n```": "f:1: a Markdown fence",
		"a: %b\n  c: d":                   syntax,
		"a: {b:\n  - c\n   - d}":          syntax,
		"a:\n  b: c\n  \td: e":            "f:3: a tab indents",
		"a: &x {b: c}\nd: &x {<<: *x}":    "merges a mapping into itself",
	} {
		if got, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q (%v), want %s", text, got, err, want)
		}
	}
}

// The pieces look like the syntax that normalize rewrites. Each generated text is placed in quotes, in a
// comment and in a block scalar, where it must reach the parser byte for byte and load as it was written.
func TestQuotedTextCommentsAndBlockScalarsAreNotRewritten(t *testing.T) {
	pieces := strings.Split("{a:b}|[|]|{|}|,|:|: |?|- |&a.b|*a.b|!|#| #|%YAML 1.2|---|...|'|\"|\\|\\/|\\ud83d\\ude00|\t| |>|é", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var b strings.Builder
		for range 1 + random.IntN(6) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		text := b.String()
		single, double := "'"+strings.ReplaceAll(text, "'", "''")+"'", strconv.Quote(text)
		block := "x" + text + "\n    " + text + "x"
		file := fmt.Sprintf("# %[1]s\n- %[2]s # %[1]s\n- [%[3]s, # %[1]s\n  %[2]s]\n- %[3]s: | # %[1]s\n    %[4]s\n", text, single, double, block)

		out, _, err := normalize(file)
		if err != nil || string(out) != file {
			t.Fatalf("%q became %q (%v)", file, out, err)
		}
		r := NewReader(Options{MaxSize: 1 << 20})
		want := []any{text, []any{text, text}, map[string]any{text: "x" + text + "\n" + text + "x\n"}}
		if got := decode(r, r.Parse(out)); !reflect.DeepEqual(got, want) {
			t.Fatalf("%q: got %q (%v)", file, got, r.Err("f"))
		}
	}
}

func TestAListItemHasTheLineOfItsDash(t *testing.T) {
	r, root := OpenConfig([]byte("-\n  a: b\n- # comment\n\n  c: d\n- [e]"), nil)
	var lines []int
	for _, item := range r.Items(root) {
		lines = append(lines, item.Line)
	}
	if want := []int{1, 3, 6}; !reflect.DeepEqual(lines, want) {
		t.Errorf("got %v, want %v", lines, want)
	}
}

func FuzzAConfigurationLoadsOrItsLineIsNamed(f *testing.F) {
	for _, pair := range spellings {
		f.Add(pair[0])
	}
	form := regexp.MustCompile(`^(f:[1-9]\d*: .+; .+\n?)+$`)
	f.Fuzz(func(t *testing.T, text string) {
		r, root := OpenConfig([]byte(text), nil)
		r.options.MaxSize = 10_000 // An alias may contain itself, and decode follows it up to the limit.
		decode(r, root)
		if err := r.Err("f"); err != nil && !form.MatchString(err.Error()) {
			t.Error(err)
		}
	})
}

func BenchmarkOpenConfig(b *testing.B) {
	for _, rules := range []int{100, 1000, 10_000} {
		text := "rules:\n" + strings.Repeat("  - deny: Bash\n    shell: {command: \"rm *\"} # comment\n", rules)
		b.Run(fmt.Sprint(rules), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := load(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
