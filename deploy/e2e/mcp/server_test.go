package mcp_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestNoMCPToolDecides(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("admin")
		var names []string
		for _, tool := range rig.Got(m.ListTools(t.Context(), nil))(t).Tools {
			names = append(names, tool.Name)
			schema := string(rig.Got(json.Marshal(tool.InputSchema))(t))
			for _, unwanted := range []string{"$ref", "auto_send", "force_despite", "callback", "verdict"} {
				equal(t, tool.Name+" has "+unwanted, strings.Contains(schema, unwanted), false)
			}
		}
		equal(t, "the tools", strings.Join(names, " "), "ask_approval check_draft file_draft price_plans wait_for_approval")

		id := m.ask("a", `1`)
		m.refused("unknown tool", "decide", `{"id":%q,"verdict":"approve"}`, id)
		m.refused("unknown field", "wait_for_approval", `{"id":%q,"verdict":"approve"}`, id)
		m.refused("unknown field", "file_draft", strings.Replace(shipped, "{", `{"auto_send_after":"2000-01-01T00:00:00Z",`, 1), "b")
		equal(t, "the state", w.get(id).State, contracts.StatePending)
	})
}

func TestMCPToolsNameTheMistakeInTheirInput(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		m.refused("key: this field is required", "ask_approval", `{"title":"Refund?"}`)
		m.refused("title", "ask_approval", `{"title":" ","key":"a"}`)
		m.refused("twice", "ask_approval", `{"title":"Refund?","key":"a","content":{"to":1,"to":2}}`)
		m.refused("too_large", "ask_approval", `{"title":"Refund?","key":"a","content":%q}`, strings.Repeat("x", 300<<10))
		m.refused("wait_seconds", "wait_for_approval", `{"id":%q,"wait_seconds":46}`, strings.Repeat("0", 26))
		m.refused("not_found", "wait_for_approval", `{"id":%q}`, strings.Repeat("0", 26))
		equal(t, "requests", len(rig.Got(w.reviewer.List(t.Context(), contracts.ListInput{}))(t).Items), 0)
	})
}

func TestAModelPricesPlans(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		w.admin("catalogue", "set", "models", rig.File(t, "models.yaml", "currency: USD\ncandidates:\n  - id: small\n    prices: {input_token: {amount: 0.1, per: 1}}\n"))
		proposal := func(candidate string) string {
			return `{"id":"` + candidate + `","root":"read","nodes":[{"id":"read","role":"primary","candidate":"` + candidate +
				`","usage":{"input_token":"3"},"outcomes":[{"code":"success","probability":"1"}]}]}`
		}
		priced := w.model("agent").call("price_plans", `{"catalogue":"models","proposals":[%s,%s]}`, proposal("tiny"), proposal("small"))
		contains(t, priced.Text, `"selected":"small"`, `"expected":"0.3"`, "the catalogue has no tiny")
	})
}

func TestTheMCPRouteRefusesAForeignOrigin(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t, "--public-url", "https://approvals.example.com")
	for origin, status := range map[string]int{
		"": http.StatusOK, s.HTTP: http.StatusOK, "https://approvals.example.com": http.StatusOK, "https://Approvals.example.com:443": http.StatusOK,
		"https://other.invalid": http.StatusForbidden, "null": http.StatusForbidden, "http://127.0.0.1:1": http.StatusForbidden,
		"http://approvals.example.com": http.StatusForbidden, "https://approvals.example.com.other.invalid": http.StatusForbidden,
	} {
		body := strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)
		request := rig.Got(http.NewRequestWithContext(t.Context(), http.MethodPost, s.HTTP+"/mcp", body))(t)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		if origin != "" {
			request.Header.Set("Origin", origin)
		}
		response, err := bearer(s.Token("agent")).RoundTrip(request)
		rig.Must(t, err)
		rig.Must(t, response.Body.Close())
		equal(t, "the status for "+origin, response.StatusCode, status)
	}
}

func TestTheMCPRouteChecksTheTokenOnEachCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, false)
	post := func(token, body string) int {
		request := rig.Got(http.NewRequestWithContext(t.Context(), http.MethodPost, w.HTTP+"/mcp", strings.NewReader(body)))(t)
		request.Host = "approvals.example.com" // as a TLS proxy passes it on
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := bearer(token).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		rig.Got(io.Copy(io.Discard, response.Body))(t)
		return response.StatusCode
	}
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	equal(t, "without a token", post("", list), http.StatusUnauthorized)
	equal(t, "with a wrong token", post("cs_agent_"+strings.Repeat("A", 26), list), http.StatusUnauthorized)
	equal(t, "with the token", post(w.Token("agent"), list), http.StatusOK)
	equal(t, "with broken JSON", post(w.Token("agent"), "{"), http.StatusBadRequest)
	equal(t, "with too much", post(w.Token("agent"), strings.Repeat(" ", 5<<20)+list), http.StatusRequestEntityTooLarge)

	m := w.model("agent")
	id := m.ask("a", `1`)
	answer := m.await(id)
	equal(t, "the status", m.call("wait_for_approval", `{"id":%q,"wait_seconds":1}`, id).Status, "pending")
	w.admin("principal", "rotate", "agent")
	w.decide(id, contracts.DecideInput{Verdict: contracts.Reject, Comment: "For the token's holder"})
	equal(t, "the wait under the old token failed", (<-answer).Failed, true)
}
