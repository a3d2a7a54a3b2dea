package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	// modelName is the model that every gateway knows.
	modelName = "bench-model"

	// firstPrompt is the text of a request's first message.
	firstPrompt = "Make the tests pass."

	// requestSize is the least number of bytes in a request to that model.
	requestSize = 100_000
)

type object = map[string]any

// agentRequest returns a streamed call of the Messages API, as a coding agent sends it in the middle of a
// session. It has a long system prompt, 24 tools, about 150 messages and three cache markers.
func agentRequest() []byte {
	marker := object{"type": "ephemeral"}
	prose := func(sentences int) string {
		return strings.Repeat("Read a file before you change it, and say \"done\" when its tests pass.\n", sentences)
	}
	var tools []object
	for i := range 24 {
		properties := object{}
		for _, name := range []string{"path", "pattern", "command", "reason"} {
			properties[name] = object{"type": "string", "description": prose(1)}
		}
		schema := object{"type": "object", "properties": properties, "required": []string{"path"}, "additionalProperties": false}
		tools = append(tools, object{"name": fmt.Sprint("tool_", i), "description": prose(9), "input_schema": schema})
	}
	tools[len(tools)-1]["cache_control"] = marker
	system := []object{{"type": "text", "text": prose(2)}, {"type": "text", "text": prose(150), "cache_control": marker}}

	messages := []object{{"role": "user", "content": firstPrompt}}
	for turn := 0; ; turn++ {
		id, source := fmt.Sprint("toolu_", turn), strings.Repeat("\tif err != nil {\n\t\treturn fmt.Errorf(\"read: %w\", err)\n\t}\n", 7)
		use := object{"type": "tool_use", "id": id, "name": "tool_0", "input": object{"path": fmt.Sprintf("src/file%d.go", turn)}}
		result := object{"type": "tool_result", "tool_use_id": id, "content": source, "cache_control": marker}
		messages = append(messages,
			object{"role": "assistant", "content": []object{{"type": "text", "text": prose(1)}, use}},
			object{"role": "user", "content": []object{result}})
		body := must(json.Marshal(object{
			"model": modelName, "max_tokens": 32_000, "stream": true, "system": system, "tools": tools, "messages": messages,
		}))
		if len(body) >= requestSize {
			return body
		}
		delete(result, "cache_control") // An agent marks its last message.
	}
}
