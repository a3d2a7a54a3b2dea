// Package provider stands in for a provider of models. Its handler speaks Anthropic's Messages API and
// OpenAI's Chat Completions and Responses APIs, streamed or not. It does not import testing, so that the
// demo and the benchmark can use it too.
package provider

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// Call is a request that the provider has received.
type Call struct {
	*http.Request
	Body []byte
}

// Reply describes how the provider answers a call.
type Reply struct {
	Text string

	// Tool and ToolInput, if set, make a reply of the Messages API ask for a tool. The input is JSON.
	Tool, ToolInput string

	// Input does not include the tokens that were read from the cache or written to it.
	Input, CachedInput, CacheWrite, Output int64

	// Pause, if set, runs in the middle of the reply. In a stream that is after the text and before the
	// usage. If it returns false, the connection is dropped.
	Pause func() bool

	// Instead, if set, writes the whole response.
	Instead http.HandlerFunc
}

// Handler returns a provider that requires the given key, and calls answer for each call that costs money.
// answer must be safe for concurrent use.
func Handler(key string, answer func(Call) Reply) http.Handler {
	mux := http.NewServeMux()
	for path, write := range map[string]func(*writer){"messages": messages, "chat/completions": chat, "responses": responses} {
		mux.HandleFunc("POST /v1/"+path, func(w http.ResponseWriter, r *http.Request) {
			out := &writer{ResponseWriter: w}
			body, err := io.ReadAll(r.Body)
			if err != nil || json.Unmarshal(body, &out.request) != nil {
				fail(w, http.StatusBadRequest, "invalid_request_error", "the body is not a request")
				return
			}
			out.Reply = answer(Call{r, body})
			if out.Instead != nil {
				out.Instead(w, r)
				return
			}
			w.Header().Set("Request-Id", "req_standin")
			w.Header().Set("Content-Type", "application/json")
			if out.request.Stream {
				w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			}
			write(out)
		})
	}
	free := func(body object) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, body) }
	}
	mux.Handle("POST /v1/messages/count_tokens", free(object{"input_tokens": 1}))
	mux.Handle("POST /v1/responses/input_tokens", free(object{"object": "response.input_tokens", "input_tokens": 1}))
	mux.Handle("GET /v1/models", free(object{"object": "list", "data": []object{{"id": "standin", "type": "model", "object": "model"}}, "has_more": false}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if given := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")); given != key {
			fail(w, http.StatusUnauthorized, "authentication_error", "the key "+given+" is wrong")
			return
		}
		mux.ServeHTTP(w, r)
	})
}

type object = map[string]any

func fail(w http.ResponseWriter, status int, kind, message string) {
	writeJSON(w, status, object{"type": "error", "error": object{"type": kind, "message": message}})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client may have disconnected.
}
