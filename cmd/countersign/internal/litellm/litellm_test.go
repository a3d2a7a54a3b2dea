package litellm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
)

func read(t *testing.T, text string) *List {
	t.Helper()
	l, err := Read([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// outcome summarizes a price list that has one entry. It returns the entry's prices and notes, or the
// reason why it was skipped.
func outcome(l *List) string {
	var words []string
	for _, c := range l.Candidates {
		for unit, price := range reflect.ValueOf(c.Prices).Fields() {
			if amount := price.Interface().(contracts.Price).Amount; amount != "" {
				words = append(words, fmt.Sprintf("%s=%s", strings.TrimSuffix(unit.Name, "Token"), amount))
			}
		}
	}
	for _, reason := range slices.Concat(slices.Sorted(maps.Keys(l.Noted)), slices.Sorted(maps.Keys(l.Skipped))) {
		words = append(words, string(reason))
	}
	return strings.Join(words, " ")
}

func TestAnEntryIsPricedInFullOrSkipped(t *testing.T) {
	const chat = `"mode": "chat", "input_cost_per_token": 1e-06, "output_cost_per_token": 4e-06`
	for fields, want := range map[string]string{
		chat: "Input=1 Output=4",
		`"input_cost_per_token": 1.2345678901234567891e-06, "output_cost_per_token": "0.000002"`: "Input=1.2345678901234567891 Output=2",
		chat + `, "cache_read_input_token_cost": 1e-07, "input_cost_per_token_cache_hit": 2e-07`: "Input=1 Output=4 CachedInput=0.2",
		chat + `, "input_cost_per_token_batches": 5e-07, "input_dbu_cost_per_token": 0.1`:        "Input=1 Output=4",
		chat + `, "input_cost_per_request": 0.005, "input_cost_per_image": 0, "x_cost": null`:    "Input=1 Output=4 Request=0.005",
		`"mode": "rerank", "input_cost_per_query": 0.002, "input_cost_per_token": 0`:             "Input=0 Request=0.002",
		`"mode": "embedding", "input_cost_per_token": 2e-08, "output_cost_per_token": 0.0`:       "Input=0.02 Output=0",
		`"mode": "video_generation", "output_cost_per_video_per_second": 0.3`:                    "Second=0.3",
		`"input_cost_per_second": 0.01, "output_cost_per_second": 0.02`:                          "Second=0.03 seconds_added",

		chat + `, "output_cost_per_token_above_200k_tokens": 6e-06`:                                            "Input=1 Output=6 highest_tier",
		`"input_cost_per_token_above_128k_tokens": 2e-06, ` + chat:                                             "Input=2 Output=4 highest_tier",
		chat + `, "input_cost_per_token_above_128k_tokens": 0`:                                                 "Input=1 Output=4 highest_tier",
		`"output_cost_per_second": 0.05, "output_cost_per_second_1080p": 0.08`:                                 "Second=0.08 highest_tier",
		`"tiered_pricing": [{"input_cost_per_token": 3e-06, "range": [0, 9]}, {"input_cost_per_token": 1e-6}]`: "Input=3 highest_tier",
		chat + `, "tiered_pricing": {"large": 1}`:                                                              "bad_price",
		chat + `, "output_cost_per_reasoning_token": 9e-06`:                                                    "Input=1 Output=9 reasoning_price",
		chat + `, "output_cost_per_reasoning_token": 1e-06`:                                                    "Input=1 Output=4",
		chat + `, "output_cost_per_token": 1e-06`:                                                              "Input=1 Output=4",

		chat + `, "cache_creation_input_token_cost": 2e-06`:                                   "Input=1 Output=4 extras_not_priced",
		chat + `, "input_cost_per_token_above_200k_tokens_priority": 9e-06`:                   "Input=1 Output=4 extras_not_priced",
		chat + `, "search_context_cost_per_query": {"search_context_size_low": 0.01}`:         "Input=1 Output=4 extras_not_priced",
		chat + `, "input_cost_per_image": 0.001`:                                              "Input=1 Output=4 extras_not_priced",
		chat + `, "output_cost_per_image": 0.04, "supported_output_modalities": [ "text" ]`:   "Input=1 Output=4 extras_not_priced",
		chat + `, "output_cost_per_image": 0.04`:                                              "other_units",
		chat + `, "output_cost_per_audio_token": 8e-05`:                                       "other_units",
		chat + `, "cost_per_something_new": 1`:                                                "other_units",
		`"input_cost_per_token": 0, "output_cost_per_token": 0, "output_cost_per_image": 0.1`: "other_units",
		`"input_cost_per_token": 0, "input_cost_per_character": 1e-06`:                        "other_units",
		`"mode": "image_generation", "input_cost_per_pixel": 0, "output_cost_per_token": 0`:   "other_units",
		`"mode": "ocr", "ocr_cost_per_page": 0.001`:                                           "other_units",

		`"mode": "audio_transcription", "input_cost_per_token": 1e-06, "input_cost_per_audio_token": 5e-06`: "other_units",

		`"mode": "chat"`: "no_price",
		`"mode": "chat", "input_cost_per_token": null`: "no_price",
		`"rules": []`:                         "not_a_model",
		`"input_cost_per_token": -1`:          "bad_price",
		`"input_cost_per_token": "ask"`:       "bad_price",
		`"input_cost_per_token": 1e999999999`: "bad_price",
		`"input_cost_per_token": 1e60`:        "bad_price",

		`"input_cost_per_token": 0, "output_cost_per_token": 0.0`:                   "Input=0 Output=0 free",
		`"mode": "chat", "input_cost_per_token": 1e-06, "output_cost_per_token": 0`: "Input=1 Output=0 partly_free",
		`"input_cost_per_token": 0.05`:                                              "Input=50000 implausible",
		`"input_cost_per_token": 2e-12`:                                             "Input=0.000002 implausible",
	} {
		if got := outcome(read(t, `{"m": {`+fields+`}}`)); got != want {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestNamesFlagsAndLimitsCarryOver(t *testing.T) {
	const priced = `{"input_cost_per_query": 1}`
	l := read(t, `{
		"sample_spec": {"mode": "one of several", "input_cost_per_token": 0.0},
		"version": 3,
		"acme/@eu/large:2": {"litellm_provider": "acme", "max_input_tokens": 2000000.0, "input_cost_per_token": 1e-06,
			"supports_vision": true, "supports_audio_input": false, "supports_function_calling": true},
		"with space": `+priced+`, "alike": `+priced+`, "alike": `+priced+`, "unlike": `+priced+`, "unlike": {"input_cost_per_query": 2}}`)
	want := &List{
		Entries: 6,
		Candidates: []contracts.Candidate{
			{
				ID: "acme/@eu/large:2", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "1", Per: 1_000_000}},
				Capabilities: []string{"function_calling", "vision"}, ContextTokens: 2_000_000, Domain: "acme",
			},
			{ID: "alike", Prices: contracts.Prices{Request: contracts.Price{Amount: "1", Per: 1}}},
		},
		Skipped: map[Reason][]string{NotAModel: {"sample_spec", "version"}, BadName: {"with space"}, Repeated: {"unlike"}},
		Noted:   map[Reason][]string{},
	}
	if !reflect.DeepEqual(l, want) {
		t.Errorf("got  %+v\nwant %+v", l, want)
	}
}

func TestWhatIsNoListIsRefused(t *testing.T) {
	for _, text := range []string{"", "[]", `{"m": {`, "{} {}", "currency: USD"} {
		if _, err := Read([]byte(text)); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}
