package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const pushPattern = "allow Bash where command is git push *"

// newCoding starts a server whose agent has a rule that can be granted.
func newCoding(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.setRules("rules: [{ask: Bash, shell: {command: git push}, grantable: 1h}]").exits(0)
	w.run("admin", "principal", "update", "agent", "--ruleset", "shop").exits(0)
	return w
}

func (w *world) openBash(command string) *contracts.Request {
	w.t.Helper()
	arguments := rig.Got(json.Marshal(map[string]any{"command": command, "timeout": 5}))(w.t)
	content := rig.Got(json.Marshal(contracts.ToolCall{
		Tool: "Bash", Arguments: arguments, Folder: "/app", Machine: "dev@laptop", Session: "one", Seen: contracts.Seen{Plain: true},
	}))(w.t)
	in := contracts.OpenInput{Action: contracts.ToolCallAction, Kind: contracts.KindReview, Content: content}
	return rig.Got(w.agent.Open(w.t.Context(), in))(w.t)
}

func TestApproveGivesAGrantThatCanBeListedAndRevoked(t *testing.T) {
	w := newCoding(t)
	r := w.openBash("git push")
	w.run("admin", "show", r.ID).exits(0).prints(pushPattern, "1h0m0s", "dev@laptop", "Command\n  | git push\n", `"timeout": 5`)
	w.run("admin", "approve", r.ID, "--grant", "2h").exits(1).says("1h0m0s at most")
	w.run("admin", "approve", r.ID, "--uses", "2").exits(1).says("--uses needs --grant")
	w.run("admin", "approve", r.ID, "--grant", "0s").exits(2).says("1ms or more")
	w.run("admin", "approve", r.ID, "--grant", "1h", "--uses", "0").exits(2).says("above 0")
	w.run("admin", "approve", w.openBash("make").ID, "--grant", "1h").exits(1).says("without --grant")

	run(t, withInput(w.As("admin", "approve", r.ID, "--grant", "30m", "--uses", "2"), "y\n")).exits(0).
		prints("You also allow agent these calls in this session, for 30m0s, or up to 2 calls\n  | " + pushPattern).says("The grant is given")
	w.run("admin", "show", w.openBash("git push origin").ID).exits(0).prints("approved by a grant", r.ID)
	w.run("admin", "grant", "list").exits(0).prints(r.ID, "1/2", pushPattern)
	w.run("admin", "grant", "revoke", r.ID).exits(0).prints("It allowed 1 call.")
	w.run("admin", "grant", "list").exits(0).says("No grants")
	equal(t, "the next call", w.openBash("git push").State, contracts.StatePending)
}

func TestRejectAsksForChangesToAToolCall(t *testing.T) {
	w := newCoding(t)
	const input = `{"session_id":"s","cwd":"/project","hook_event_name":"PreToolUse","tool_name":"Bash",` +
		`"tool_input":{"command":"make"},"tool_use_id":"u"}`
	hook := start(t, withInput(w.As("agent", "hook", "claude-code"), input))
	rig.Eventually(t, "the hook asks", func() bool { return len(w.requests()) == 1 })
	r := w.requests()[0]
	w.run("admin", "show", r.ID).exits(0).prints("Machine ", "Session       s\n", "Command\n  | make\n")
	w.run("admin", "reject", r.ID, "--digest", r.Digest, "--request-changes", "-m", "Only the tests").exits(0).prints("sent back")
	hook.wait().exits(2).says("admin asked for changes", "Only the tests", "try again")
}

func TestAVoidedRequestIsNotPrintedAsApproved(t *testing.T) {
	w := newCoding(t)
	r := w.openBash("make")
	w.approve(r.ID)
	rig.Got(w.agent.CancelRun(t.Context(), contracts.CancelInput{ID: r.ID, Reason: "the client has gone"}))(t)
	w.run("admin", "show", r.ID).exits(0).prints("State         voided\n", "agent ended its run after the approval: the client has gone")
	same(t, "the states", w.run("admin", "list").exits(0).column(1), "voided")
}
