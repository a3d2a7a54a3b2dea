package document

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func encoded(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEverySpellingOfAValueReadsTheSame(t *testing.T) {
	for want, spellings := range map[string][]string{
		`"amount":"0.8"`:                       {`prices: {request: {amount: 0.8}}`, `prices: {request: {amount: "0.8"}}`, `prices: {request: {amount: +.80}}`, `prices: {request: {amount: 8E-1}}`},
		`"amount":"0.1000000000000000000001"`:  {`prices: {request: {amount: 0.1000000000000000000001}}`, `{"prices": {"request": {"amount": 0.1000000000000000000001}}}`},
		`"amount":"1.25"`:                      {`prices: {input_token: {amount: 1.250}}`},
		`"context_tokens":1000000`:             {`context_tokens: 1_000_000`, `context_tokens: 1e6`, `context_tokens: 1000000.0`, `Context-Tokens: "1000000"`},
		`"context_tokens":10`:                  {`context_tokens: 010`},
		`"retention_days":0`:                   {`retention_days: 0`},
		`"available":false`:                    {`available: false`, `available: No`, `{"available": "false"}`},
		`"tools":["shell"]`:                    {`tools: shell`, `tools: [shell]`, "tools:\r\n  - shell\r\n", "---\ntools: shell\n---\n"},
		`"id":"0123"`:                          {`id: 0123`},
		`"id":"4.10"`:                          {`id: 4.10`, `{"id": 4.10}`},
		`"id":"a/b😀"`:                          {`{"id": "a\/b\ud83d\ude00"}`},
		`"effort":"high"`:                      {`effort: High`},
		`"valid_until":"2030-01-31T00:00:00Z"`: {`valid_until: 2030-01-31`, `valid_until: 2030/1/31`, `valid_until: 2030-01-31 01:00 +01:00`, `valid_until: 2030-01-31 00:00:00 UTC`, `valid_until: 2030-01-31t00:00:00.000z`},
		`{"id":"a","prices":{}}`:               {"id: a\n<<: {id: !unused b}", "id: a\n<<: {!unused id: b}", `{"id": "a", "privacy": null, "retention_days": null}`, "id: a\ntools:\n  # - shell\n"},

		`"input_token":{"amount":"1","per":10},"output_token":{"amount":"2","per":10}`: {
			`prices: {input_token: &p {amount: 1, per: 10}, output_token: {amount: 2, <<: *p}}`,
		},
	} {
		for _, text := range spellings {
			var c contracts.Candidate
			if _, err := Read("f", []byte(text), &c); err != nil || !strings.Contains(encoded(t, c), want) {
				t.Errorf("%q reads as %s (%v), want %s", text, encoded(t, c), err, want)
			}
		}
	}
}

func TestAMistakeNamesItsLineAndField(t *testing.T) {
	const node = "proposals:\n  id: p\n  root: n\n  nodes:\n    - id: n\n      role: primary\n      candidate: c\n"
	const parseInteger, at = node + "      outcomes: {code: success, probability: 1}\n", "proposals[0].nodes[0]."
	for text, want := range map[string]string{
		node + "      outcomes:\n        - code: success\n          probability: 0,8": "f:10: " + at + `outcomes[0].probability: "0,8": a comma`,
		node + "      outcomes: {code: success, probability: 0,8}":                    "f:8: " + at + "outcomes[0].probability: a comma",
		node + "      outcomes: {code: success, probability: 80%}":                    "f:8: " + at + `outcomes[0].probability: "80%": expected a decimal`,
		node + "      outcomes: {code: success}":                                      "f:8: " + at + "outcomes[0].probability: this field is required",
		node + "      outcomes: {code: won, probability: 1}":                          "f:8: " + at + `outcomes[0].code: "won" is not one of success,`,
		parseInteger + "      usage: {input_token: 1,000,000}":                        "f:9: " + at + "usage.input_token: a comma",
		parseInteger + "      usage: {input_token: 12.000}":                           "f:9: " + at + `usage.input_token: "12.000": the point could separate`,
		parseInteger + "      usage: {second: 1e999999999}":                           "f:9: " + at + `usage.second: "1e999999999": a decimal has 64 digits`,
		parseInteger + "      usage: {second: 0x10}":                                  "f:9: " + at + `usage.second: "0x10": expected a decimal`,
		parseInteger + "      usage: 12000":                                           "f:9: " + at + "usage: the value is not a mapping",
		parseInteger + "      valid_until: 01/02/2030":                                "f:9: " + at + `valid_until: "01/02/2030" is not a date`,
		parseInteger + "      valid_until: 2030-01-31 09:00":                          "f:9: " + at + `valid_until: "2030-01-31 09:00" is not a date`,
		parseInteger + "      valid_until: 0001-01-01":                                "f:9: " + at + `valid_until: "0001-01-01" is not a date`,
		parseInteger + "      side_effect: pay":                                       `f:9: proposals[0].nodes[0]: unknown field "side_effect"; use one of id,`,

		"max_attempts: 0":                              "f:1: max_attempts: 0 is too small",
		"max_attempts: 1.5":                            `f:1: max_attempts: "1.5" is not a whole number`,
		"max_attempts: 1.000":                          `f:1: max_attempts: "1.000": the point could separate`,
		"budget: a\npolicy: # careful":                 "f:2: policy: the value is blank",
		"budget: a\npolicy: ''":                        "f:2: policy: the value is empty",
		"budget: [a, b]":                               "f:1: budget: the value is not a single value",
		"justification: !urgent call":                  "f:1: justification: tags are not supported",
		"budget: a\nBudget: b":                         "f:2: budget: this key is already set on line 1",
		"{\n\"budget\": \"a\",\n\"budget\": \"b\"\n}":  "f:3: budget: this key is already set on line 2",
		"budget: a\n---\npolicy: b":                    "f:2: a second document",
		"budget: a\n\tpolicy: b":                       "f:2: a tab indents this line",
		"budget: a\n policy: b":                        "f:2: the text is not YAML or JSON",
		"budget: a\njustification: Zo\xeb":             "f:2: this line is not UTF-8",
		"budget:\u00a0a\npolicy: b":                    "f:1: a no-break space",
		"```yaml\nbudget: a\n```":                      "f:1: a Markdown fence",
		"{\n// why\n\"budget\": \"a\"}":                "f:2: a comment starts with #",
		"# nothing\n":                                  "f:1: the file is empty",
		"&a {<<: *a}":                                  "f:1: << merges a mapping into itself",
		"evidence: [" + strings.Repeat("a,", 17) + "]": "f:1: evidence: the list has 17 items, and the limit is 16",
	} {
		if _, err := Read("f", []byte(text), new(contracts.StartInput)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestOneRunShowsSeveralMistakesAndStopsAtTwenty(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "key%d: 1\n", i)
	}
	_, err := Read("f", []byte(text.String()), new(contracts.StartInput))
	if lines := strings.Split(fmt.Sprint(err), "\n"); len(lines) != 21 || lines[20] != "f:21: there are more errors; fix the others and try again" {
		t.Errorf("got %v", err)
	}
}

func TestAliasesCannotMakeASmallFileHuge(t *testing.T) {
	long := "proposals: [&p {id: p, root: n, nodes: [&n {id: " + strings.Repeat("n", 10_000) + ", role: primary, candidate: c, outcomes: []}" +
		strings.Repeat(", *n", 127) + "]}" + strings.Repeat(", *p", 63) + "]"
	if _, err := Read("f", []byte(long), new(contracts.StartInput)); err == nil || !strings.Contains(err.Error(), "aliases make it too large") {
		t.Errorf("got %.200v", err)
	}
}

func TestAMappingThatIsMergedManyTimesIsReadOnce(t *testing.T) {
	merges := "&m0 {budget: a}"
	for i := range 12 {
		merges = fmt.Sprintf("&m%d {<<: [%s%s]}", i+1, merges, strings.Repeat(fmt.Sprintf(", *m%d", i), 9))
	}
	var in contracts.StartInput
	if _, err := Read("f", []byte(merges), &in); err != nil || in.Budget != "a" {
		t.Errorf("got %+v (%v)", in, err)
	}
}

func TestPlaceFindsTheLineOfAField(t *testing.T) {
	d, err := Read("f", []byte(`currency: usd
candidates:
  - &a
    id: a
    prices: {}
    tools: shell
  - <<: *a
    id: b`), new(contracts.PutCatalogueInput))
	if err != nil {
		t.Fatal(err)
	}
	for field, want := range map[string]string{
		"currency": "f:1", "candidates[0].tools[0]": "f:6", "candidates[1].id": "f:8", "candidates[1].prices": "f:5",
		"candidates[1].domain": "f:7", "candidates[2].id": "f:2", "name": "",
	} {
		if got := d.Place(field); got != want {
			t.Errorf("%s is at %q, want %q", field, got, want)
		}
	}
}

// largest returns an input with that many proposals of 128 nodes.
func largest(proposals int) (in contracts.SelectInput) {
	for i := range proposals {
		p := contracts.Proposal{ID: fmt.Sprint("p", i), Root: "n0"}
		for j := range 128 {
			p.Nodes = append(p.Nodes, contracts.Node{
				ID: fmt.Sprint("n", j), Role: contracts.RoleFallback, Candidate: "small", Usage: contracts.Tokens(12000, 2000),
				Outcomes: []contracts.NodeOutcome{{Code: "success", Probability: "0.8"}, {Code: "execution_failed", Probability: "0.2", Next: fmt.Sprint("n", j+1)}},
			})
		}
		in.Proposals = append(in.Proposals, p)
	}
	in.Catalogue = "models"
	return in
}

// Adding a comment to JSON makes the reader parse it as YAML.
var formats = map[string]string{"json": "", "yaml": "# plans\n"}

func TestTheLargestInputIsRead(t *testing.T) {
	want := largest(64)
	for name, prefix := range formats {
		var got contracts.SelectInput
		if _, err := Read("f", []byte(prefix+encoded(t, want)), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s reads as another value (%v)", name, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for name, prefix := range formats {
		for _, proposals := range []int{4, 16, 64} {
			text, _ := json.Marshal(largest(proposals))
			text = append([]byte(prefix), text...)
			b.Run(fmt.Sprint(name, "/", proposals), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					if _, err := Read("f", text, new(contracts.SelectInput)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
