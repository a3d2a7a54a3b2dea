package mcpproxy

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// noteURI names the embedded resource that contains a note.
const noteURI = "countersign:approval"

// withNote returns a response that also tells the model about an edit. If the response announces a task, the
// note is kept for that task's result.
func (p *proxy) withNote(response *message, note string) *message {
	if note == "" {
		return response
	}
	task := stringMember(response.Result, "task", "taskId")
	if stringMember(response.Result, "resultType") == "task" {
		task = stringMember(response.Result, "taskId")
	}
	if task != "" {
		p.taskNotes.Store(task, note)
		return response
	}
	noted := *response
	noted.addNote(note)
	return &noted
}

// addNote adds a note to the result or the error of a tool call.
func (m *message) addNote(note string) {
	m.Result, m.Error = resultWithNote(m.Result, note), errorWithNote(m.Error, note)
}

// taskWithNote adds a note to the result or the error in the state of a task, if the task has ended.
func taskWithNote(task jsontext.Value, note string) jsontext.Value {
	if result := member(task, "result"); result != nil {
		return withMember(task, "result", resultWithNote(result, note))
	} else if failure := member(task, "error"); failure != nil {
		return withMember(task, "error", errorWithNote(failure, note))
	}
	return task
}

// resultWithNote appends a note to the content of a tool's result.
//
// If a result has structuredContent, Claude Code gives the model that instead of the text blocks, but keeps
// blocks of other types. Such a result therefore also gets the note as an embedded resource. The note cannot go
// into structuredContent, because clients check that against the tool's output schema.
func resultWithNote(result jsontext.Value, note string) jsontext.Value {
	var content []jsontext.Value
	_ = json.Unmarshal(member(result, "content"), &content, verbatim)
	structured := member(result, "structuredContent") != nil
	if content == nil && !structured {
		return result
	}
	content = append(content, textBlock(note))
	if structured {
		resource := map[string]string{"uri": noteURI, "mimeType": "text/plain", "text": note}
		content = append(content, encode(map[string]any{"type": "resource", "resource": resource}))
	}
	return withMember(result, "content", content)
}

func errorWithNote(failure jsontext.Value, note string) jsontext.Value {
	return withMember(failure, "message", stringMember(failure, "message")+" ("+note+")")
}

// taskNote returns the note for the task that a message is about, or "".
func (p *proxy) taskNote(m *message) string {
	stored, _ := p.taskNotes.Load(stringMember(m.Params, "taskId"))
	note, _ := stored.(string)
	return note
}
