package contracts

import "encoding/json"

// ToolCallAction is the action with which a gate asks about a tool call under its principal's rule set.
// It needs no entry under actions, its content is a [ToolCall], and it gets no proof. No rule allows such a
// request, because a gate asks only if it cannot allow the call itself. A [Grant] can.
const ToolCallAction = "tool:call"

// ToolCall is the content of a gate's request. An approver may edit its arguments, and nothing else.
// Everything in it is the requester's own word.
type ToolCall struct {
	Server    string          `json:"server,omitempty" doc:"The name of the MCP server that has the tool, if the call came through the proxy."`
	Tool      string          `json:"tool" doc:"The name of the tool."`
	Arguments json.RawMessage `json:"arguments" doc:"The arguments of the call, as an object."`
	FollowUp  json.RawMessage `json:"follow_up,omitzero" doc:"The additional input that the caller sent after the tool asked for more."`
	Folder    string          `json:"folder" doc:"The working folder of the tool."`

	Machine string `json:"machine,omitempty" doc:"The user and the host on which the gate runs, as user@host."`
	Project string `json:"project,omitempty" doc:"The folder in which relative patterns start."`
	Session string `json:"session,omitempty" doc:"The agent's session, to which a grant is limited."`

	Seen Seen `json:"seen,omitzero" doc:"What the gate found on its own machine, for the server to take into account."`
}

// Seen has the facts about a tool call that the server cannot find out by itself.
type Seen struct {
	Home     string   `json:"home,omitempty" doc:"The home folder, in which patterns with ~/ start."`
	Unrooted bool     `json:"unrooted,omitzero" doc:"Whether the tool may resolve a relative path in another folder than the working folder."`
	Rules    []string `json:"rules,omitempty" doc:"The text of each ask rule about paths that applies once symbolic links and wildcards are resolved. The server applies these rules in addition to its own findings."`
	Plain    bool     `json:"plain,omitzero" doc:"Whether the call certainly fits the pattern of a grantable rule, and needs a person for no other reason. No grant applies to a call without it."`
}
