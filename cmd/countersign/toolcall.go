package main

import (
	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
)

// describeToolCall adds all of a tool call to the view, with its command as plain text.
func describeToolCall(view *detailView, call *contracts.ToolCall) {
	view.text.WriteString("\nWhere the call comes from, in the requester's own word:\n")
	for _, d := range requestview.Source(call) {
		view.field(d.Label, d.Value)
	}
	if seen, _ := json.Marshal(call.Seen); string(seen) != "{}" { // It was decoded from JSON.
		view.field("For the rules", string(seen))
	}
	view.text.WriteString("\n")
	view.field("Tool", call.Tool)
	view.field("MCP server", call.Server)
	command, others := requestview.Command(call)
	if command == "" {
		view.jsonBlock("Arguments", others)
	} else {
		view.block("Command", command)
		view.jsonBlock("Other arguments", others)
	}
	view.jsonBlock("Follow-up, sent after the tool asked for more", call.FollowUp)
}
