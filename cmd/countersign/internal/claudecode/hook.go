// Package claudecode implements the formats of a Claude Code PreToolUse hook: the hook's input, its
// answer, and its entry in a settings file.
package claudecode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	jsonv2 "github.com/go-json-experiment/json"
)

const (
	event    = "PreToolUse"
	maxInput = 16 << 20
)

// Input describes a tool call that Claude Code is about to make.
type Input struct {
	Event     string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	ToolUse   string          `json:"tool_use_id"`
	Folder    string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	Arguments json.RawMessage `json:"tool_input"`
}

// ReadInput reads the hook's standard input. It matches field names case-sensitively, and refuses
// duplicate names.
func ReadInput(r io.Reader) (in Input, err error) {
	data, err := io.ReadAll(io.LimitReader(r, maxInput+1))
	if err != nil {
		return in, fmt.Errorf("read the hook's input: %w", err)
	} else if len(data) > maxInput {
		return in, fmt.Errorf("the hook's input is over %d MiB", maxInput>>20)
	}
	switch err := jsonv2.Unmarshal(data, &in); {
	case err != nil:
		return in, fmt.Errorf("the hook's input is not what Claude Code sends: %w", err)
	case in.Event != event && in.Event != "":
		return in, fmt.Errorf("this hook is for %s, and was run for %.40q", event, in.Event)
	case in.Tool == "" || in.Arguments == nil || !filepath.IsAbs(in.Folder):
		return in, errors.New("the hook's input lacks tool_name, tool_input or an absolute cwd")
	}
	return in, nil
}

// Answer is the JSON that the hook prints. The zero Answer makes no decision, so Claude Code
// applies its own permission rules to the call.
type Answer struct {
	Output *output `json:"hookSpecificOutput,omitempty"`
	Notice string  `json:"systemMessage,omitempty"` // Notice is shown to the user, and not to the model.
}

type output struct {
	Event     string          `json:"hookEventName"`
	Decision  string          `json:"permissionDecision"`
	Reason    string          `json:"permissionDecisionReason"`
	Arguments json.RawMessage `json:"updatedInput,omitempty"`
	Context   string          `json:"additionalContext,omitempty"`
}

// Deny returns an answer that blocks the call. Claude Code shows the reason to the model.
func Deny(reason string) Answer {
	return Answer{Output: &output{Event: event, Decision: "deny", Reason: reason}}
}

// Denial reports whether the answer blocks the call, and returns the reason if it does.
func (a Answer) Denial() (reason string, denied bool) {
	if a.Output == nil || a.Output.Decision != "deny" {
		return "", false
	}
	return a.Output.Reason, true
}

// Allow returns an answer that lets the call run without a prompt, with the edited arguments if
// there are any. Claude Code does not show the model why a call was allowed, so the note is also
// sent as additional context, and as a notice for the user.
func Allow(note string, edited json.RawMessage) Answer {
	return Answer{Output: &output{Event: event, Decision: "allow", Reason: note, Arguments: edited, Context: note}, Notice: note}
}
