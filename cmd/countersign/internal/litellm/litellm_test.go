package litellm

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
)

var today = time.Date(2030, time.March, 15, 12, 0, 0, 0, time.UTC)

func read(t *testing.T, text string) *List {
	t.Helper()
	l, err := Read([]byte(text), today)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func amounts(p contracts.Prices) (words []string) {
	for unit, price := range reflect.ValueOf(p).Fields() {
		if amount := price.Interface().(contracts.Price).Amount; amount != "" {
			words = append(words, fmt.Sprintf("%s=%s", strings.TrimSuffix(unit.Name, "Token"), amount))
		}
	}
	return words
}

// outcome summarizes a price list that has one entry. It returns the entry's prices and notes, or the
// reason why it was skipped.
func outcome(l *List) string {
	var words []string
	for _, c := range l.Candidates {
		words = append(words, amounts(c.Prices)...)
	}
	for _, reason := range slices.Concat(slices.Sorted(maps.Keys(l.Noted)), slices.Sorted(maps.Keys(l.Skipped))) {
		words = append(words, string(reason))
	}
	return strings.Join(words, " ")
}

const chat = `"mode": "chat", "input_cost_per_token": 1e-06, "output_cost_per_token": 4e-06`

func TestAnEntryIsPricedInFullOrSkipped(t *testing.T) {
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

		chat + `, "cache_creation_input_token_cost": 2e-06`:                                   "Input=1 Output=4 CacheWrite=2",
		chat + `, "input_cost_per_token_above_200k_tokens_priority": 9e-06`:                   "Input=1 Output=4",
		chat + `, "search_context_cost_per_query": {"search_context_size_low": 0.01}`:         "Input=1 Output=4",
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
		`"rules": []`: "not_a_model",
		chat + `, "regional_processing_uplift_multiplier_eu": "10%"`: "bad_price",
		`"input_cost_per_token": -1`:                                 "bad_price",
		`"input_cost_per_token": "ask"`:                              "bad_price",
		`"input_cost_per_token": 1e999999999`:                        "bad_price",
		`"input_cost_per_token": 1e60`:                               "bad_price",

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
			"max_output_tokens": "64000", "provider_specific_entry": {"fast": 6.0, "schema": "v2"}, "regional_processing_uplift_multiplier_eu": 1.10,
			"supports_vision": true, "supports_audio_input": false, "supports_function_calling": true},
		"with space": `+priced+`, "alike": `+priced+`, "alike": `+priced+`, "unlike": `+priced+`, "unlike": {"input_cost_per_query": 2}}`)
	want := &List{
		Entries: 6,
		Candidates: []contracts.Candidate{
			{
				ID: "acme/@eu/large:2", Prices: contracts.Prices{InputToken: contracts.Price{Amount: "1", Per: 1_000_000}},
				Capabilities: []string{"function_calling", "vision"}, ContextTokens: 2_000_000, Domain: "acme",
				MaxOutputTokens: 64_000, Multipliers: map[string]contracts.Decimal{"fast": "6", "eu": "1.1"},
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
		if _, err := Read([]byte(text), today); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestSizesAndModesBecomeTiers(t *testing.T) {
	const long = chat + `, "input_cost_per_token_above_200k_tokens": 2e-06, "output_cost_per_token_above_200k_tokens": 6e-06`
	for fields, want := range map[string][]string{
		chat: nil,
		long: {"0 Input=1 Output=4", "200000 Input=2 Output=6"},
		chat + `, "search_context_cost_per_query": {"low": 0.01, "high": 0.03}`:             {"0 Input=1 Output=4 ToolCall=0.03"},
		chat + `, "input_cost_per_token_priority": 0, "cache_creation_input_token_cost": 0`: nil,
		chat + `, "input_cost_per_token_above_1m_tokens": 0`:                                {"0 Input=1 Output=4", "1000000 Input=1 Output=4"},

		// The write for an hour rises as input does, and a write that is cheaper than input is ignored.
		long + `, "cache_creation_input_token_cost": 1.25e-06, "cache_creation_input_token_cost_above_200k_tokens": 3e-06,
			"cache_creation_input_token_cost_above_1hr": 2e-06`: {
			"0 Input=1 Output=4 CacheWrite=1.25 CacheWrite1h=2", "200000 Input=2 Output=6 CacheWrite=3 CacheWrite1h=4",
		},
		long + `, "cache_creation_input_token_cost": 1e-07, "cache_creation_input_token_cost_above_1hr_above_200k_tokens": 5e-06`: {
			"0 Input=1 Output=4", "200000 Input=2 Output=6 CacheWrite1h=5",
		},

		// A mode's missing price follows the ratio at another size, and else a surcharge on input.
		long + `, "input_cost_per_token_flex": 5e-07, "output_cost_per_token_flex": 2e-06, "output_cost_per_token_above_200k_tokens_flex": 5e-06`: {
			"0 Input=1 Output=4", "200000 Input=2 Output=6", "0flex Input=0.5 Output=2", "200000flex Input=1 Output=5",
		},
		long + `, "output_cost_per_token_above_200k_tokens_priority": 8e-06, "input_cost_per_token_priority": 3e-06`: {
			"0 Input=1 Output=4", "200000 Input=2 Output=6", "0priority Input=3 Output=5.333334", "200000priority Input=6 Output=8",
		},
		chat + `, "input_cost_per_token_priority": 2e-06, "input_cost_per_token_flex": 5e-07, "output_cost_per_reasoning_token": 5e-06`: {
			"0priority Input=2 Output=10", "0flex Input=0.5 Output=5",
		},

		`"tiered_pricing": [{"range": [32000.0, 64000.0], "input_cost_per_token": 2e-06, "output_cost_per_reasoning_token": 9e-06},
			{"range": [0, 32000.0], "input_cost_per_token": 1e-06, "output_cost_per_token": 3e-06}]`: {"0 Input=1 Output=3", "32000 Input=2 Output=9"},
		`"tiered_pricing": [{"max_results_range": [0, 25], "input_cost_per_query": 1}, {"max_results_range": [26, 99], "input_cost_per_query": 2}]`: nil,
	} {
		var got []string
		for _, tier := range read(t, `{"m": {`+fields+`}}`).Candidates[0].Tiers {
			got = append(got, fmt.Sprintf("%d%s %s", tier.AboveInputTokens, tier.Mode, strings.Join(amounts(tier.Prices), " ")))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", fields, got, want)
		}
	}
}

func TestAFeeThatEveryCallPaysIsThePriceOfARequest(t *testing.T) {
	const plain, fee = `{` + chat + `}`, `{` + chat + `, "search_context_cost_per_query": {"low": 0.005, "high": 0.012, "medium": 0.008}}`
	l := read(t, `{"perplexity/sonar": `+fee+`, "gateway/perplexity/sonar": `+plain+`, "perplexity/sonar-small-chat": `+plain+`,
		"perplexity/sonar-small-online": {"input_cost_per_request": 0.005}, "perplexity/sonar-unpriced": {"mode": "chat"},
		"a-search-preview": `+fee+`, "a-search-preview-2030-01-31": `+plain+`, "a": `+fee+`, "NousResearch/b": `+plain+`,
		"b-search-api": `+plain+`, "b:online": `+plain+`, "b-deep-research": `+fee+`}`)
	requests := map[string]contracts.Decimal{}
	for _, c := range l.Candidates {
		requests[c.ID] = c.Prices.Request.Amount
		if optional := len(c.Tiers) > 0; optional != (c.ID == "a") || c.Prices.ToolCall.Amount != "" {
			t.Errorf("%s has the prices %v and the tiers %v", c.ID, c.Prices, c.Tiers)
		}
	}
	want := map[string]contracts.Decimal{
		"perplexity/sonar": "0.012", "gateway/perplexity/sonar": "0.012", "perplexity/sonar-small-chat": "", "perplexity/sonar-small-online": "0.005",
		"a-search-preview": "0.012", "a-search-preview-2030-01-31": "0.012", "a": "", "NousResearch/b": "",
	}
	skipped := map[Reason][]string{UnboundedFee: {"b-deep-research", "b-search-api", "b:online"}, NoPrice: {"perplexity/sonar-unpriced"}}
	if !maps.Equal(requests, want) || !reflect.DeepEqual(l.Skipped, skipped) {
		t.Errorf("got the prices %v, and skipped %v", requests, l.Skipped)
	}
}

func TestAModelPastItsDeprecationDateIsImportedWithAWarning(t *testing.T) {
	for want, dates := range map[string][]string{
		"": {"", "2030-03-16", "2031/1/5", "05/06/2030", "April 1st, 2030"},
		" deprecated": {
			"2030-03-15", " 2030-3-1 ", "2030/01/31", "2030.01.31", "20300131", "2030-01-31T09:00:00Z", "2030-01-31 09:00", "2029-12",
			"01/02/2030", "31.01.2030", "1/31/2030", "Jan 31, 2030", "31st JANUARY 2030", "31-Jan-2030",
		},
		" unclear_date": {"01/04/2030", "soon", "2030-02-30"},
	} {
		for _, date := range dates {
			if got := outcome(read(t, fmt.Sprintf(`{"m": {%s, "deprecation_date": %q}}`, chat, date))); got != "Input=1 Output=4"+want {
				t.Errorf("%q: got %q, want the note %q", date, got, want)
			}
		}
	}
}

func TestAHostedModelAtAPriceOfZeroIsForPlansAlone(t *testing.T) {
	for _, c := range []struct {
		name, provider, input, output string
		plansOnly                     bool
	}{
		{"openrouter/auto", "openrouter", "0", "0.0", true},
		{"gemini/trial", "gemini", "1e-6", "0", true},
		{"gemini/other", "gemini", "0", "1e-6", true},
		{"gemini/paid", "gemini", "1e-6", "2e-6", false},
		{"openrouter/small:free", "openrouter", "0", "0", false},
		{"ollama/small", "ollama", "0", "0", false},
	} {
		const list = `{%q: {"mode": "chat", "litellm_provider": %q, "input_cost_per_token": %s, "output_cost_per_token": %s}}`
		if got := read(t, fmt.Sprintf(list, c.name, c.provider, c.input, c.output)).Candidates[0].PlansOnly; got != c.plansOnly {
			t.Errorf("%s: plans_only is %v, want %v", c.name, got, c.plansOnly)
		}
	}
}
