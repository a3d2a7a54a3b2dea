package yamlfile

import (
	"fmt"
	"reflect"
	"regexp"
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
