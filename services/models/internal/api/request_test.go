package api_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/models/internal/api"
)

var endpoints = map[string]*api.Endpoint{"messages": api.Messages, "chat": api.ChatCompletions, "responses": api.Responses}

func body(members string) string {
	if members == "" {
		return `{"model":"m"}`
	}
	return `{"model":"m",` + members + `}`
}

func read(endpoint, body string) (*api.Request, error) {
	r, err := api.Parse([]byte(body))
	if err == nil {
		err = r.Read(endpoints[endpoint])
	}
	return r, err
}

func mustRead(t *testing.T, endpoint, members string) *api.Request {
	t.Helper()
	r, err := read(endpoint, body(members))
	if err != nil {
		t.Fatalf("%s %s: %v", endpoint, members, err)
	}
	return r
}

// demands describes a request. Its input is given as the difference from the size of the body.
func demands(r *api.Request, size int) string {
	d, words := r.Demand, []string{}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(d.InputTokens != int64(size), "in%+d", d.InputTokens-int64(size))
	if d.OutputTokens != nil {
		add(true, "out=%d", *d.OutputTokens)
	}
	add(d.Choices != 1, "x%d", d.Choices)
	add(len(d.Modes) > 0, "%v", d.Modes)
	for _, feature := range d.Features {
		add(true, "%s", feature)
	}
	return strings.Join(words, " ")
}

func TestARequestDemandsTheMostThatItCanUse(t *testing.T) {
	content := func(list, parts string) string { return `"` + list + `":[{"role":"user","content":[` + parts + `]}]` }
	const (
		image = `{"type":"image","source":{"type":"base64","data":"12345678"}}`
		pdf   = `{"type":"document","source":{"type":"base64","data":"12345678"}}`
		png   = `"data:image/png;1,2"`
	)
	for endpoint, cases := range map[string]map[string]string{
		"messages": {
			`"max_tokens":0`:                        "out=0",
			`"max\u005ftokens":9,"speed":null`:      "out=9",
			`"speed":"fast","inference_geo":"us"`:   "[fast us]",
			`"speed":"standard","fallbacks":[]`:     "",
			`"fallbacks":"default"`:                 "other_models",
			`"thread":{"type":"continue"}`:          "stored_context",
			`"mcp_servers":[{}]`:                    "server_tools",
			`"container":"c"`:                       "server_tools",
			`"output_config":{"format":{}}`:         "in+1000",
			`"tools":[{"name":"web_search"}]`:       "in+1000",
			`"tools":[{"type":"bash_20250124"}]`:    "in+2000",
			`"tools":[{"type":"computer_2025"}]`:    "in+8000",
			`"tools":[{"type":"web_fetch_1"}]`:      "in+1000 web_search",
			`"tools":[{"t\u0079pe":"advisor_1"}]`:   "in+1000 other_models",
			`"tools":[{"type":"something_new_30"}]`: "in+1000 server_tools",

			`"context_management":{"edits":[{"type":"clear_thinking_20251015"}]}`: "",
			`"context_management":{"edits":[{"type":"compact_20260112"}]}`:        "extra_runs",

			content("messages", image): "in+4990",
			content("messages", pdf):   "in-10 files",
			content("messages", `{"type":"image","source":{"type":"url","url":"u"}}`):                               "files",
			content("messages", `{"type":"document","source":{"type":"text","data":"words"}}`):                      "",
			content("messages", `{"type":"document","source":{"type":"content","content":[`+image+`]}}`):            "in+4990",
			content("messages", `{"type":"tool_result","content":[`+pdf+`]}`):                                       "in-10 files",
			content("messages", `{"type":"tool_use","input":`+pdf+`}`):                                              "",
			content("messages", `{"type":"search_result","source":"u","content":[{"type":"text"}]}`):                "",
			content("messages", `{"type":"tool_addition","tool":{"definition":{"type":"code_execution_1"}}}`):       "server_tools",
			`"tools":[{"name":"ab"}],` + content("messages", `{"type":"tool_reference"},{"type":"tool_reference"}`): "in+1026",
		},
		"chat": {
			`"max_tokens":5,"max_completion_tokens":9,"n":3`: "out=9 x3",
			`"max_tokens":9.0,"max_completion_tokens":5`:     "out=9",
			`"best_of":4,"n":null`:                           "x4",
			`"service_tier":"fast"`:                          "[priority]",
			`"service_tier":"flex"`:                          "",
			`"prompt_cache_options":{"ttl":"12h"}`:           "[cache_12h]",
			`"web_search_options":{}`:                        "web_search",
			`"modalities":["text","audio"]`:                  "audio",
			`"modalities":["text"]`:                          "",
			`"audio":{"voice":"v"}`:                          "audio",
			`"tools":[{"type":"function"}]`:                  "",
			`"messages":[{"audio":{"id":"a"}}]`:              "audio",

			content("messages", `{"type":"text","prompt_cache_breakpoint":{"ttl":"12h"}}`): "[cache_12h]",
			content("messages", `{"type":"image_url","image_url":{"url":`+png+`}}`):        "in+49980",
			content("messages", `{"type":"image_url","image_url":{"url":"https://u"}}`):    "files",
			content("messages", `{"type":"file","file":{"file_data":"12345678"}}`):         "in-10 files",
			content("messages", `{"type":"video_url"}`):                                    "files",
		},
		"responses": {
			`"input":"text","max_output_tokens":16,"background":false`:   "out=16",
			`"previous_response_id":"r"`:                                 "stored_context",
			`"prompt":{"id":"p"}`:                                        "stored_context",
			`"input":[{"id":"msg_1"}]`:                                   "stored_context",
			`"input":[{"type":"reasoning","id":"r","summary":[]}]`:       "stored_context",
			`"input":[{"id":"r","encrypted_content":"e"}]`:               "",
			`"input":[{"type":"function_call","id":"f","arguments":""}]`: "",
			`"background":true`:                                          "background",
			`"reasoning":{"mode":"pro"}`:                                 "extra_runs",
			`"tools":[{"type":"web_search_preview"},{"type":"mcp"}]`:     "web_search server_tools",
			`"tools":[{"type":"namespace","tools":[{"type":"shell"}]}]`:  "server_tools",
			`"input":[{"tools":[{"type":"image_generation"}]}]`:          "server_tools",

			content("input", `{"type":"input_image","image_url":`+png+`}`):                      "in+49980",
			content("input", `{"type":"input_image","image_url":`+png+`,"file_id":"f"}`):        "files",
			`"input":[{"type":"function_call_output","output":[{"type":"input_file"}],"id":1}]`: "files",
		},
	} {
		for members, want := range cases {
			if got := demands(mustRead(t, endpoint, members), len(body(members))); got != want {
				t.Errorf("%s %s: got %q, want %q", endpoint, members, got, want)
			}
		}
	}
}

func TestCacheMarkersRaiseTheDeposit(t *testing.T) {
	const short, long = `"cache_control":{"type":"ephemeral"}`, `"cache_control":{"ttl":"1h"}`
	for members, want := range map[string]string{
		`"system":"cache_control"`: "false false",
		short:                      "true false",
		`"system":[{` + short + `}],"tools":[{` + long + `}]`:     "true true",
		`"messages":[{"content":[{"content":[{` + long + `}]}]}]`: "true true",
	} {
		if d := mustRead(t, "messages", members).Demand; fmt.Sprint(d.CacheWrite, d.CacheWrite1h) != want {
			t.Errorf("%s: got %t %t, want %s", members, d.CacheWrite, d.CacheWrite1h, want)
		}
	}
}

func TestARequestThatParsersMayReadDifferentlyIsRefused(t *testing.T) {
	for _, text := range []string{
		``, `[]`, `{"model":"m"} {}`, `{"model":"m",}`, "\xef\xbb\xbf" + body(""), `{}`, `{"model":7}`, `{"model":["m"]}`,
		body(`"model":"dear"`), body(`"mod\u0065l":"dear"`), body(`"Model":"dear"`), body(`"messages":[{"a":1,"a":2}]`),
		body(`"MAX_TOKENS":9`), body(`"max_to\u212aens":9`), body(`"Tools":[{"type":"web_search"}]`),
		body(`"max_tokens":"9"`), body(`"max_tokens":1e3`), body(`"max_tokens":-1`), body(`"max_tokens":0`), body(`"max_tokens":1.5`),
		body(`"max_tokens":18446744073709551617`), body(`"n":true`), body(`"stream":"true"`), body(`"stream":1`), body(`"service_tier":1`),
		body(`"messages":` + strings.Repeat("[", 100) + strings.Repeat("]", 100)),
	} {
		if _, err := read("chat", text); !errors.Is(err, contracts.Invalid) {
			t.Errorf("%.80s: got %v", text, err)
		}
	}
}

func TestOnlyTheLimitAndTheRequestForUsageAreRewritten(t *testing.T) {
	const odd = ` "x" : [ 1.10, 12345678901234567890, "\ud83d" ]`
	if got := mustRead(t, "messages", odd).Body(); got != body(odd) {
		t.Errorf("an untouched body became %s", got)
	}
	for _, c := range []struct {
		endpoint, members string
		limit             int64
		want              string
	}{
		{"messages", `"max_tokens":9999,"x":[ 1.10 ]`, 2000, `"x":[ 1.10 ],"max_tokens":2000`},
		{"messages", `"thinking":{"budget_tokens":1999}`, 2000, `"thinking":{"budget_tokens":1999},"max_tokens":2000`},
		{"messages", `"thinking":{"budget_tokens":2000,"type":"enabled"}`, 2000, `"max_tokens":2000,"thinking":{"type":"enabled","budget_tokens":1999}`},
		{"messages", `"thinking":{"budget_tokens":2000}`, 1024, `"max_tokens":1024,"thinking":{"type":"disabled"}`},
		{"chat", `"max_tokens":9,"max_completion_tokens":2`, 5, `"max_completion_tokens":2,"max_tokens":5`},
		{"chat", `"max_tokens":null`, 5, `"max_tokens":null,"max_completion_tokens":5`},
		{"chat", `"stream":true,"stream_options":{"Include_Usage":false,"a":1}`, 0, `"stream":true,"stream_options":{"a":1,"include_usage":true}`},
		{"chat", `"stream":false`, 0, `"stream":false`},
		{"responses", ``, 5, `"max_output_tokens":5`},
	} {
		r := mustRead(t, c.endpoint, c.members)
		if c.limit > 0 {
			r.LimitOutput(c.limit)
		}
		if got := r.Body(); got != body(c.want) {
			t.Errorf("%s: got %s, want %s", c.members, got, body(c.want))
		}
	}
}

func FuzzALimitedRequestDemandsNoMoreThanItsLimit(f *testing.F) {
	f.Add(body(`"max_tokens":99,"stream":true,"thinking":{"budget_tokens":50},"messages":[{"content":[{"type":"image","source":{"data":"1"}}]}]`))
	f.Add(body(`"stream_options":[],"input":[{"output":{"type":"input_image","image_url":"data:image/"}}],"max_output_tokens":null`))
	f.Fuzz(func(t *testing.T, text string) {
		for endpoint := range endpoints {
			r, err := read(endpoint, text)
			if err != nil {
				continue
			}
			r.LimitOutput(7)
			sent, err := read(endpoint, r.Body())
			if errors.Is(err, contracts.TooLarge) {
				continue // the limit was one member too many
			}
			if err != nil || r.Demand.InputTokens <= 0 || sent.Demand.Model != r.Demand.Model || *sent.Demand.OutputTokens > 7 {
				t.Fatalf("%s became %s: %v", text, r.Body(), err)
			}
		}
	})
}
