package requestview

import (
	"bytes"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/contracts"
)

// ToolCall returns the content of r as a tool call, or nil if it is anything else or has a member that a
// tool call lacks. A gate with a rules file names no action, so any caller can open a request that counts as
// a tool call, and a reader must be told that all of it is the requester's word.
func ToolCall(r contracts.Request) *contracts.ToolCall {
	var call contracts.ToolCall
	if r.Origin != "" || r.Action != "" && r.Action != contracts.ToolCallAction {
		return nil
	}
	err := json.Unmarshal(r.Content, &call, json.RejectUnknownMembers(true))
	if err != nil || call.Tool == "" || call.Folder == "" || jsontext.Value(call.Arguments).Kind() != '{' {
		return nil
	}
	// The inbox gives little room to Seen, which is safe only if the server's rules are its reader.
	if r.Action == "" && !reflect.ValueOf(call.Seen).IsZero() {
		return nil
	}
	return &call
}

// Detail is one fact about a tool call, with a label for it.
type Detail struct{ Label, Value string }

// Source returns what the call says about where it comes from, without the parts that are empty.
func Source(call *contracts.ToolCall) (details []Detail) {
	for _, d := range []Detail{{"Machine", call.Machine}, {"Project", call.Project}, {"Folder", call.Folder}, {"Session", call.Session}} {
		if d.Value != "" {
			details = append(details, d)
		}
	}
	return details
}

// Argument is one member of a JSON object.
type Argument struct {
	Name  string
	Value jsontext.Value
}

// Text returns the argument's value if that is a string.
func (a Argument) Text() (text string, ok bool) {
	ok = a.Value.Kind() == '"' && json.Unmarshal(a.Value, &text) == nil
	return text, ok
}

// Arguments returns the members of a JSON object in their original order. It returns nil for any other value.
func Arguments(object []byte) (arguments []Argument) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(object))
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil
	}
	for dec.PeekKind() != '}' {
		token, err := dec.ReadToken()
		if err != nil {
			return nil
		}
		name := token.String()
		value, err := dec.ReadValue()
		if err != nil {
			return nil
		}
		arguments = append(arguments, Argument{name, value.Clone()})
	}
	return arguments
}

// Command returns the text of the call's argument named command, and the other arguments as a JSON object.
// The object is nil if there are no others. If the call has no command, all arguments are returned.
func Command(call *contracts.ToolCall) (command string, others []byte) {
	var members [][]byte
	for _, a := range Arguments(call.Arguments) {
		if text, ok := a.Text(); ok && a.Name == "command" {
			command = text
			continue
		}
		name, _ := jsontext.AppendQuote(nil, a.Name) // It was decoded from JSON.
		members = append(members, append(append(name, ':'), a.Value...))
	}
	switch {
	case command == "":
		return "", call.Arguments
	case members == nil:
		return command, nil
	}
	return command, []byte("{" + string(bytes.Join(members, []byte(","))) + "}")
}

// AllowedByGrant reports whether a grant that was given earlier allowed r, so that nobody was asked.
func AllowedByGrant(r contracts.Request) bool { return r.GrantID != "" && r.GrantID != r.ID }

// ApproverWithoutGrant returns the name of a person who approved r without asking for a grant, or "". Such a vote means
// that r gives no grant.
func ApproverWithoutGrant(r contracts.Request) string {
	for _, v := range r.Votes {
		if v.Grant == (contracts.GrantTerms{}) {
			return v.By
		}
	}
	return ""
}
