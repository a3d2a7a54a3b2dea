//go:build browser

package inbox

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func newCoding(t *testing.T) *office {
	o := newOffice(t)
	o.putRules("rules: [{ask: Bash, shell: {command: git push}, grantable: 2h}]")
	o.bind("shop")
	return o
}

func (o *office) callTool(tool, arguments string) *contracts.Request {
	o.Helper()
	content := rig.Got(json.Marshal(contracts.ToolCall{
		Tool: tool, Arguments: json.RawMessage(arguments), Folder: "/work/shop", Project: "/work/shop", Machine: "dev@laptop",
		Session: "5f0c2a9e-77b1", Seen: contracts.Seen{Plain: true},
	}))(o)
	return rig.Got(o.agent.Open(o.Context(), contracts.OpenInput{Action: contracts.ToolCallAction, Kind: contracts.KindReview, Content: content}))(o)
}

func TestAnApproverGrantsARuleAndRevokesIt(t *testing.T) {
	o := newCoding(t)
	const push = `{"command": "git push origin main"}`
	r := o.callTool("Bash", push)
	o.click(".row", "in shop on dev@laptop")
	o.sees(".call", "git push origin main")
	o.sees("#grant", "allow Bash where command is git push *", "agent", "5f0c2a9e-77b1")
	o.fill("#comment", "Release day")
	o.fill("[name=grant_uses]", "5")
	o.press("Approve, and allow the same")
	o.sees(".outcome", "also allowed the same", "0 of 5 calls", "Release day")
	o.same(o.request(r.ID).Votes[0].Grant, contracts.GrantTerms{DurationMS: time.Hour.Milliseconds(), Uses: 5})

	o.click(".outcome a", "The grant")
	o.sees(".grants", "git push *", "0 of 5 calls")
	o.same(o.callTool("Bash", push).GrantID, r.ID)
	o.sees(".grants", "1 of 5 calls")
	o.press("Revoke")
	o.press("End this grant")
	o.sees("main", "No grant is in force")
	o.same(o.callTool("Bash", push).State, contracts.StatePending)
}
