package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/models/internal/api"
)

func events(data ...string) string {
	return "data: " + strings.Join(data, "\n\n: a comment\nevent: name\ndata: ") + "\n\n"
}

// pass sends a response through a meter in pieces of the given size. It returns what the caller gets, and
// the result as "state input cached write write1h output searches modes".
func pass(m *api.Meter, response string, size int, whole bool) (passed, result string) {
	m.Begin(map[bool]string{true: "application/json", false: "Text/Event-Stream; charset=utf-8"}[strings.HasPrefix(response, "{")])
	var out []byte
	for piece := range slices.Chunk([]byte(response), size) {
		out = append(out, m.Pass(piece)...)
	}
	if whole {
		out = append(out, m.End()...)
	}
	state, u := m.Result()
	if state != contracts.CallSettled {
		return string(out), string(state)
	}
	return string(out), fmt.Sprint(u.Input, u.CachedInput, u.CacheWrite, u.CacheWrite1h, u.Output, u.Searches, u.Modes)
}

func TestUsageIsReadHoweverTheResponseIsCut(t *testing.T) {
	const (
		start = `{"type":"message_start","message":{"usage":{"input_tokens":10,"output_tokens":1,"cache_read_input_tokens":20,` +
			`"cache_creation_input_tokens":7,"cache_creation":{"ephemeral_5m_input_tokens":3,"ephemeral_1h_input_tokens":4},"speed":"fast"}}}`
		early = `{"type":"message_delta","delta":{"stop_reason":null},"usage":{"output_tokens":5}}`
		final = `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":12,"cache_read_input_tokens":null,` +
			`"output_tokens":9,"server_tool_use":{"web_search_requests":2}}}`
		stop   = `{"type":"message_stop"}`
		forged = `{"type":"content_block_delta","delta":{"text":"\n\ndata: {\"usage\":{}}","usage":{"output_tokens":0}}}`
		plain  = `"usage":{"input_tokens":1,"output_tokens":2,"cache_creation_input_tokens":5}`
		unused = `"stop_reason":"refusal","usage":{"input_tokens":9,"output_tokens":0}`

		counted = `"usage":{"prompt_tokens":30,"completion_tokens":9,"prompt_tokens_details":{"cached_tokens":20,"cache_write_tokens":4}}`
		usage   = `"usage":{"input_tokens":30,"output_tokens":9,"input_tokens_details":{"cached_tokens":20}}`
		asks    = `"stream":true,"stream_options":{"include_usage":true}`
	)
	for _, c := range []struct {
		endpoint, request, response, want string
		broken                            bool
	}{
		{"messages", "", events(start, forged, early, final, stop), "12 20 3 4 9 2 [fast]", false},
		{"messages", "", events(start, final), "12 20 3 4 9 2 [fast]", true},
		{"messages", "", events(start, early, stop), "10 20 3 4 5 0 [fast]", false},
		{"messages", "", strings.TrimSpace(events(start, final)), "12 20 3 4 9 2 [fast]", false},
		{"messages", "", events(start, early), "unknown", false},
		{"messages", "", events(start, stop), "unknown", false},
		{"messages", "", events(start, `{"type":"error","error":{"type":"overloaded_error"}}`), "unknown", false},
		{"messages", "", events(start, final[:len(final)-1]), "unknown", false},
		{"messages", "", "{" + plain + "}", "1 0 5 0 2 0 []", false},
		{"messages", "", "{" + plain + "}", "unknown", true},
		{"messages", `"cache_control":{"ttl":"1h"},"inference_geo":"us"`, "{" + plain + "}", "1 0 0 5 2 0 [us]", false},
		{"messages", `"speed":"fast"`, `{"usage":{"input_tokens":1,"output_tokens":2,"speed":"standard"}}`, "1 0 0 0 2 0 [standard]", false},
		{"messages", "", `{"usage":{"input_tokens":1,"output_tokens":2,"iterations":[{"input_tokens":90,"output_tokens":8},{"input_tokens":1,"output_tokens":2}]}}`, "91 0 0 0 10 0 []", false},
		{"messages", "", `{"usage":{"input_tokens":-1,"output_tokens":2}}`, "unknown", false},
		{"messages", "", `{"usage":{"input_tokens":1}}`, "unknown", false},
		{"messages", "", "{" + unused + "}", "refunded", false},
		{"messages", "", "{" + unused + `,"stop_details":{"category":"bio"}}`, "9 0 0 0 0 0 []", false},
		{"messages", "", `{"stop_reason":"refusal",` + plain + "}", "1 0 5 0 2 0 []", false},

		{"chat", "", `{"service_tier":"fast",` + counted + "}", "6 20 4 0 9 0 [priority]", false},
		{"chat", `"web_search_options":{}`, `{"usage":{"prompt_tokens":1,"completion_tokens":2,"total_tokens":50}}`, "1 0 0 0 49 1 []", false},
		{"chat", asks, events(`{"service_tier":"flex","usage":null}`, `{"choices":[],`+counted+`}`), "6 20 4 0 9 0 [flex]", true},
		{"chat", asks, events(`{"choices":[{}],`+counted+`}`, "[DONE]"), "6 20 4 0 9 0 []", false},
		{"chat", asks, events(`{"choices":[{}],` + counted + `}`), "unknown", false},
		{"chat", asks, events(`{"choices":[{}],"usage":null}`, "[DONE]"), "unknown", false},

		{"responses", "", `{"status":"completed","output":[{"type":"web_search_call"},{"type":"message"}],` + usage + "}", "10 20 0 0 9 1 []", false},
		{"responses", "", `{"status":"queued",` + usage + "}", "unknown", false},
		{"responses", "", events(`{"type":"response.incomplete","response":{` + usage + `}}`), "10 20 0 0 9 0 []", true},
		{"responses", "", events(`{"type":"response.failed","response":{"usage":null}}`), "unknown", false},
		{"responses", "", events(`{"type":"response.in_progress","response":{` + usage + `}}`), "unknown", false},
	} {
		for _, response := range []string{c.response, strings.ReplaceAll(c.response, "\n", "\r\n"), strings.ReplaceAll(c.response, "data: ", "data:")} {
			for _, size := range []int{1, 7, len(response)} {
				passed, got := pass(mustRead(t, c.endpoint, c.request).Meter(), response, size, !c.broken)
				if got != c.want || passed != response {
					t.Fatalf("%q in pieces of %d: got %q, want %q; the caller got %q", response, size, got, c.want, passed)
				}
			}
		}
	}
}

func TestTheChunkWithTheUsageIsLeftOutForACallerThatDidNotAskForIt(t *testing.T) {
	const before, usage, after = "data: {\"choices\":[{}],\"usage\":null}\n\n: ping\n\n",
		"data: {\"choices\":[],\ndata: \"usage\":{\"prompt_tokens\":1,\"completion_tokens\":2}}\n\n", "data: [DONE]\n"
	for size := 1; size < len(before+usage+after); size++ {
		passed, got := pass(mustRead(t, "chat", `"stream":true`).Meter(), before+usage+after, size, true)
		if passed != before+after || got != "1 0 0 0 2 0 []" {
			t.Fatalf("in pieces of %d: got %q and %q", size, passed, got)
		}
	}
	if passed, _ := pass(mustRead(t, "chat", `"stream":true`).Meter(), before, len(before), false); passed != before {
		t.Fatalf("whole events were held back: %q", passed)
	}
}
