package wording

import (
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/internal/visible"
)

const (
	commandLabel = "Command"

	// maxCode is the length in bytes up to which a command is shown as code.
	maxCode = 300
)

// toolCallFields returns all of a tool call, with its command and its source apart from the rest.
func toolCallFields(call *contracts.ToolCall) []field {
	fields := []field{{"Tool", withBar(visible.Line(call.Tool))}}
	if call.Server != "" {
		fields = append(fields, field{"On the MCP server", withBar(visible.Line(call.Server))})
	}
	command, others := requestview.Command(call)
	label := "Arguments"
	if command != "" {
		fields, label = append(fields, field{commandLabel, withBar(command)}), "Other arguments"
	}
	if others != nil {
		fields = append(fields, jsonField(label, others))
	}
	if call.FollowUp != nil {
		fields = append(fields, jsonField("Sent after the tool asked for more", []byte(call.FollowUp)))
	}
	var source []string
	for _, d := range requestview.Source(call) {
		source = append(source, d.Label+": "+visible.Line(d.Value))
	}
	if seen, _ := json.Marshal(call.Seen); string(seen) != "{}" { // It was decoded from JSON.
		source = append(source, "For the rules: "+string(seen))
	}
	return append(fields, field{"Where it comes from, in the asker's own word", withBar(strings.Join(source, "\n"))})
}

// grantNotes says whether r can be granted or has been. A card has no button for a grant, because an
// approver has to choose its terms.
func grantNotes(r *contracts.Request) []string {
	switch {
	case r.GrantID == r.ID:
		return []string{"Its approvers also allowed the same for later calls. The inbox lists the grants that are in force."}
	case r.State == contracts.StatePending && r.Grantable.Pattern != "" && requestview.ApproverWithoutGrant(*r) == "":
		return []string{"To also allow the same for a while, approve it in the inbox. An approval here gives no grant."}
	}
	return nil
}
