package mcp_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

const (
	builtIn = "ask_approval check_draft file_draft price_plans wait_for_approval"

	shopRules = `actions:
  refund:
    title: "Refund {amount} for order {order}"
    description: Pays money back to a customer.
    schema: {required: [order, amount], additionalProperties: false, properties: {order: {type: integer}, amount: {type: number}}}
    editable: true
    redeemers: [host]
  ping: {}
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be positive}
  - {allow: refund, args: {amount: "> 0 <= 50"}}
  - {allow: ping}
defaults: {role: finance}
`
)

// bind stores the rule set shop, and binds agent to it.
func (w *world) bind(source string) {
	w.t.Helper()
	w.admin("rules", "set", "shop", rig.File(w.t, "rules.yaml", source))
	w.admin("principal", "update", "agent", "--ruleset", "shop")
}

func (m model) tools() (names string, byName map[string]*mcp.Tool) {
	m.t.Helper()
	byName = map[string]*mcp.Tool{}
	for _, tool := range rig.Got(m.ListTools(m.t.Context(), nil))(m.t).Tools {
		names, byName[tool.Name] = names+" "+tool.Name, tool
	}
	return strings.TrimSpace(names), byName
}

// offers checks the list of tools after a change. On stdio, it first waits for the notification.
func (w *world) offers(m model, want string) {
	w.t.Helper()
	if w.stdio {
		rig.Eventually(w.t, "the client is notified", func() bool { return len(m.changed) > 0 })
		<-m.changed
	}
	names, _ := m.tools()
	equal(w.t, "the tools", names, want)
}

// askPerson calls the tool refund, and decides its request while the call waits.
func (w *world) askPerson(m model, arguments string, decision contracts.DecideInput) result {
	w.t.Helper()
	answer := make(chan result, 1)
	go func() { answer <- m.try(w.t.Context(), "refund", "%s", arguments) }()
	var pending []contracts.Request
	rig.Eventually(w.t, "the request is pending", func() bool {
		pending = rig.Got(w.reviewer.List(w.t.Context(), contracts.ListInput{State: contracts.StatePending}))(w.t).Items
		return len(pending) == 1
	})
	w.decide(pending[0].ID, decision)
	return <-answer
}

func (w *world) redeem(proof string) string {
	w.t.Helper()
	in := contracts.RedeemInput{Proof: proof, Key: "k", Action: "refund"}
	return string(rig.Got(w.Connect(w.HTTP, "host").Redeem(w.t.Context(), in))(w.t).Content)
}

func TestAnActionIsAToolThatReturnsAProof(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		w.bind(shopRules)
		m := w.model("agent")
		names, tools := m.tools()
		equal(t, "the tools", names, builtIn+" ping refund")
		contains(t, tools["refund"].Description, "Pays money back to a customer.", "does not perform it")
		contains(t, string(rig.Got(json.Marshal(tools["refund"].InputSchema))(t)), `"required":["order","amount"]`, `"amount":{"type":"number"}`)
		names, _ = w.model("insider").tools()
		equal(t, "the tools of another principal", names, builtIn)

		const exact = `{"order":9007199254740993,"amount":19.90}`
		allowed := m.call("refund", exact)
		equal(t, "the answer", allowed.Status+" "+string(allowed.Content), "approved "+exact)
		equal(t, "the content of the proof", w.redeem(allowed.Proof), exact)
		again := m.wait(allowed.ID)
		equal(t, "the second answer", again.Status+again.Proof, "already_taken")
		equal(t, "the same call is a new request", m.call("refund", exact).ID != allowed.ID, true)
		for _, nothing := range []any{nil, json.RawMessage("null"), json.RawMessage("{}")} {
			out := rig.Got(m.CallTool(t.Context(), &mcp.CallToolParams{Name: "ping", Arguments: nothing}))(t)
			contains(t, out.Content[0].(*mcp.TextContent).Text, `"status":"approved","content":{}`)
		}

		const edited = `{"order":7,"amount":300.10}`
		asked := w.askPerson(m, `{"order":7,"amount":400}`, contracts.DecideInput{Verdict: contracts.Approve, EditedContent: []byte(edited)})
		if asked.Status != "approved" { // It is already approved only if the person was quicker than the call's first read.
			equal(t, "the answer of a call that waited", asked.Status+asked.Proof, "decided")
			asked = m.wait(asked.ID)
		}
		contains(t, asked.Text, `"content":`+edited+`,"edited":true`, "has not been performed")
		equal(t, "the content of the proof", w.redeem(asked.Proof), edited)

		rejected := w.askPerson(m, `{"order":8,"amount":400}`, contracts.DecideInput{Verdict: contracts.Reject, Comment: "Too late"})
		equal(t, "a rejection", rejected.Status+" "+rejected.Reason+rejected.Proof, "rejected Too late")
	})
}

func TestARefusedActionIsAToolError(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		w.bind(shopRules)
		m := w.model("agent")
		m.refused("invalid: amount: ", "refund", `{"order":1,"amount":"20"}`)
		m.refused("amount", "refund", `{"order":1}`)
		m.refused("role", "refund", `{"order":1,"amount":20,"role":"support"}`)
		m.refused("twice", "refund", `{"order":1,"amount":20,"amount":9000}`)
		m.refused("object", "refund", `[1]`)
		m.refused("too_large", "ping", `{"text":%q}`, strings.Repeat("x", 300<<10))
		w.model("insider").refused("unknown tool", "refund", `{"order":1,"amount":20}`)
		equal(t, "requests", len(rig.Got(w.reviewer.List(t.Context(), contracts.ListInput{}))(t).Items), 0)

		m.refused("denied: A refund must be positive (rule set shop, line 10). Do not act", "refund", `{"order":1,"amount":-5}`)
		denied := rig.Got(w.reviewer.List(t.Context(), contracts.ListInput{}))(t).Items[0]
		contains(t, m.wait(denied.ID).Text, `"status":"denied","reason":"A refund must be positive","next":"Do not act`)

		in := contracts.OpenInput{Action: "ping", Key: "mcp-tool:a"}
		uncollected := rig.Got(w.Connect(w.HTTP, "agent").Open(t.Context(), in))(t)
		w.bind(strings.Replace(shopRules, "allow: ping", "deny: ping", 1))
		m.refused("stale", "wait_for_approval", `{"id":%q}`, uncollected.ID)
	})
}

func TestALapsedAllowanceGivesAModelNoProof(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	w.bind("actions: {ping: {}}\nrules: [{allow: ping, up_to: {count: 1, per: 1s}}]")
	r := rig.Got(w.Connect(w.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Action: "ping", Key: "mcp-tool:a"}))(t)
	rig.Eventually(t, "it has lapsed", func() bool { return time.Now().After(r.ResumeBy) })
	lapsed := w.model("agent").wait(r.ID)
	equal(t, "the status and the proof", lapsed.Status+lapsed.Proof, "expired")
	contains(t, lapsed.Next, "not collected in time")
}

func TestTheBuiltInToolsWorkForABoundPrincipalAndCannotBeShadowed(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		w.bind("actions: {ask_approval: {}, wait_for_approval: {}}\nrules: [{allow: ask_approval}]\ndefaults: {role: finance}")
		m := w.model("agent")
		names, _ := m.tools()
		equal(t, "the tools", names, builtIn+" _ask_approval _wait_for_approval")
		equal(t, "the action", w.get(m.call("_ask_approval", `{}`).ID).Action, "ask_approval")

		id := m.ask("a", `1`)
		equal(t, "the role and the action", w.get(id).Role+w.get(id).Action, "finance")
		w.approve(id)
		approved := m.wait(id)
		equal(t, "the status and the proof", approved.Status+approved.Proof, "approved")
		m.refused("role", "ask_approval", `{"title":"Refund?","key":"b","role":"support"}`)
		m.call("check_draft", `{"id":%q}`, m.call("file_draft", shipped, "c").ID)

		stuck := m.call("ask_approval", `{"title":"Refund?","key":"d","quorum":2}`)
		contains(t, stuck.Text, "unreachable_quorum")
		contains(t, m.call("wait_for_approval", `{"id":%q,"wait_seconds":0}`, stuck.ID).Text, "unreachable_quorum")
	})
}

func TestTheToolsFollowTheRuleSetWithoutARestart(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		names, _ := m.tools()
		equal(t, "the tools", names, builtIn)
		w.bind(shopRules)
		w.offers(m, builtIn+" ping refund")
		w.bind(strings.ReplaceAll(shopRules, "ping", "pong"))
		m.refused("unknown tool", "ping", `{}`)
		equal(t, "a tool that has not been listed yet", m.call("pong", `{}`).Status, "approved")
		w.offers(m, builtIn+" pong refund")
		w.admin("principal", "update", "agent", "--ruleset", "")
		w.offers(m, builtIn)
	})
}

func TestActionsAppearOnStdioOnceTheServerHasStarted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.bind(shopRules)
	w.Kill()
	m := w.model("agent")
	names, _ := m.tools()
	equal(t, "the tools", names, builtIn)
	m.refused("This is not an approval", "ping", `{}`)
	w.Start()
	w.offers(m, builtIn+" ping refund")
}
