// Package claudecode is Claude Code's side of a PreToolUse hook: what the hook is
// given, what it answers, and its entry in a settings file.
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

// Input is a tool call that is about to be made.
type Input struct {
	Event     string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	ToolUse   string          `json:"tool_use_id"`
	Folder    string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	Arguments json.RawMessage `json:"tool_input"`
}

// ReadInput reads the hook's standard input. Names are matched to the letter, and
// one that comes twice is refused.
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

// Answer is what the hook prints. The zero Answer decides nothing, and so leaves
// the call to Claude Code's own permissions.
type Answer struct {
	Output *output `json:"hookSpecificOutput,omitempty"`
}

type output struct {
	Event     string          `json:"hookEventName"`
	Decision  string          `json:"permissionDecision"`
	Reason    string          `json:"permissionDecisionReason"`
	Arguments json.RawMessage `json:"updatedInput,omitempty"`
	Context   string          `json:"additionalContext,omitempty"`
}

// Deny blocks the call. The model reads the reason.
func Deny(reason string) Answer {
	return Answer{&output{Event: event, Decision: "deny", Reason: reason}}
}

// Denial returns the reason of an answer that blocks the call.
func (a Answer) Denial() (reason string, denied bool) {
	if a.Output == nil || a.Output.Decision != "deny" {
		return "", false
	}
	return a.Output.Reason, true
}

// Allow lets the call run without a prompt, with the edited arguments if there are
// any. The model is not shown the reason for an allowance, so it goes as context too.
func Allow(note string, edited json.RawMessage) Answer {
	return Answer{&output{Event: event, Decision: "allow", Reason: note, Arguments: edited, Context: note}}
}
