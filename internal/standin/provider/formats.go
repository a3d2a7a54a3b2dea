package provider

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// writer writes the reply to one call.
type writer struct {
	http.ResponseWriter
	Reply
	request struct {
		Model         string `json:"model"`
		Stream        bool   `json:"stream"`
		StreamOptions struct {
			IncludeUsage bool `json:"include_usage"`
		} `json:"stream_options"`
	}
}

func (w *writer) pause() {
	if w.Pause != nil && !w.Pause() {
		panic(http.ErrAbortHandler)
	}
}

// whole writes a reply that is not streamed.
func (w *writer) whole(body object) {
	w.pause()
	writeJSON(w, http.StatusOK, body)
}

// event sends an event that has its type both as its name and in its data.
func (w *writer) event(kind string, data object) {
	_, _ = fmt.Fprintf(w, "event: %s\n", kind) // The client may have disconnected.
	w.data(with(data, object{"type": kind}))
}

func (w *writer) data(data object) {
	text, _ := json.Marshal(data) // It consists of strings and numbers.
	_, _ = fmt.Fprintf(w, "data: %s\n\n", text)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func with(base, changes object) object {
	merged := object{}
	maps.Copy(merged, base)
	maps.Copy(merged, changes)
	return merged
}

func messages(w *writer) {
	usage := object{
		"input_tokens": w.Input, "cache_read_input_tokens": w.CachedInput, "cache_creation_input_tokens": w.CacheWrite, "output_tokens": w.Output,
		"cache_creation": object{"ephemeral_5m_input_tokens": w.CacheWrite, "ephemeral_1h_input_tokens": 0},
	}
	block, empty, delta := object{"type": "text", "text": w.Text}, object{"text": ""}, object{"type": "text_delta", "text": w.Text}
	stop := object{"stop_reason": "end_turn", "stop_sequence": nil}
	if w.Tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": w.Tool, "input": json.RawMessage(w.ToolInput)}
		empty, delta, stop["stop_reason"] = object{"input": object{}}, object{"type": "input_json_delta", "partial_json": w.ToolInput}, "tool_use"
	}
	message := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": w.request.Model}
	if !w.request.Stream {
		w.whole(with(with(message, stop), object{"content": []object{block}, "usage": usage}))
		return
	}
	begun := object{"content": []object{}, "stop_reason": nil, "stop_sequence": nil, "usage": with(usage, object{"output_tokens": 1})}
	w.event("message_start", object{"message": with(message, begun)})
	w.event("content_block_start", object{"index": 0, "content_block": with(block, empty)})
	w.event("content_block_delta", object{"index": 0, "delta": delta})
	w.pause()
	w.event("content_block_stop", object{"index": 0})
	w.event("message_delta", object{"delta": stop, "usage": object{"output_tokens": w.Output}})
	w.event("message_stop", nil)
}

// openAIUsage returns the usage with members that start with the given words.
func (w *writer) openAIUsage(in, out string) object {
	input := w.Input + w.CachedInput + w.CacheWrite
	return object{
		in + "_tokens": input, out + "_tokens": w.Output, "total_tokens": input + w.Output,
		in + "_tokens_details":  object{"cached_tokens": w.CachedInput, "cache_write_tokens": w.CacheWrite},
		out + "_tokens_details": object{"reasoning_tokens": 0},
	}
}

func chat(w *writer) {
	usage, message := w.openAIUsage("prompt", "completion"), object{"role": "assistant", "content": w.Text}
	base := object{"id": "chatcmpl-" + rand.Text(), "object": "chat.completion", "created": 1, "model": w.request.Model}
	if !w.request.Stream {
		w.whole(with(base, object{"choices": []object{{"index": 0, "message": message, "finish_reason": "stop"}}, "usage": usage}))
		return
	}
	base["object"] = "chat.completion.chunk"
	w.data(with(base, object{"choices": []object{{"index": 0, "delta": message, "finish_reason": nil}}}))
	w.pause()
	w.data(with(base, object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": "stop"}}}))
	if w.request.StreamOptions.IncludeUsage {
		w.data(with(base, object{"choices": []object{}, "usage": usage}))
	}
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n") // The client may have disconnected.
}

func responses(w *writer) {
	part := object{"type": "output_text", "text": w.Text, "annotations": []object{}}
	item := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "status": "completed", "content": []object{part}}
	base := object{"id": "resp_" + rand.Text(), "object": "response", "created_at": 1, "model": w.request.Model}
	done := with(base, object{"status": "completed", "output": []object{item}, "usage": w.openAIUsage("input", "output")})
	if !w.request.Stream {
		w.whole(done)
		return
	}
	place := object{"item_id": item["id"], "output_index": 0, "content_index": 0}
	w.event("response.created", object{"response": with(base, object{"status": "in_progress", "output": []object{}, "usage": nil})})
	w.event("response.output_item.added", object{"output_index": 0, "item": with(item, object{"status": "in_progress", "content": []object{}})})
	w.event("response.content_part.added", with(place, object{"part": with(part, object{"text": ""})}))
	w.event("response.output_text.delta", with(place, object{"delta": w.Text}))
	w.pause()
	w.event("response.output_item.done", object{"output_index": 0, "item": item})
	w.event("response.completed", object{"response": done})
}
