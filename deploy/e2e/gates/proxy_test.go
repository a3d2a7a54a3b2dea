package gates_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestAllButGatedCallsPassThroughTheProxy(t *testing.T) {
	w := newWorld(t)
	direct, s := w.connect(rig.Command(t, w.shop()[0], w.shop()[1:]...)), w.proxy()
	tools := func(s *session) string {
		return string(rig.Got(json.Marshal(rig.Got(s.ListTools(t.Context(), nil))(t)))(t))
	}
	equal(t, "the tools", tools(s), tools(direct))
	contains(t, s.received.String(), `"x-limit":9007199254740993`)
	equal(t, "the resource", rig.Got(s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "shop:hours"}))(t).Contents[0].Text, "9 to 5")
	equal(t, "the prompt", rig.Got(s.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet"}))(t).Description, "A greeting")

	s.call("grow", `{"n":1.10}`).succeeds(`done {"n":1.10}`)
	rig.Eventually(t, "the list has changed", func() bool { return len(s.listChanged) > 0 })
	contains(t, tools(s), "The new tool")
	equal(t, "requests", len(w.requests()), 0)

	added := s.call("new", `{}`) // no rule knows it
	w.approve(w.next())
	added.succeeds("done")
}

func TestTheProxyServesClientsOfEarlierVersions(t *testing.T) {
	w := newWorld(t)
	for _, w.protocol = range []string{"2024-11-05", "2025-11-25"} {
		s := w.proxy()
		equal(t, "the version", s.InitializeResult().ProtocolVersion, w.protocol)
		s.call("wipe", `{}`).fails("denies it")
		c := s.call("refund", `{}`)
		w.approve(w.next())
		c.succeeds("done")
		s.end()
	}
	w.ran("refund {}", "refund {}")
}

func TestTheUpstreamServerGetsNoToken(t *testing.T) {
	w := newWorld(t)
	cmd := w.proxyCommand()
	cmd.Env = append(cmd.Env, "COPY=Bearer "+w.Token("agent"), "SHOP_KEY=kept")
	environment := w.connect(cmd).call("environment", `{}`).text()
	contains(t, environment, "SHOP_KEY=kept")
	equal(t, "the token is there", strings.Contains(environment, w.Token("agent")), false)
}

func TestParallelCallsEachGetTheirOwnAnswer(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	first, r1 := s.call("refund", `{"order":1}`), w.next()
	second, r2 := s.call("refund", `{"order":2}`), w.next()
	third, r3 := s.call("refund", `{"order":3}`), w.next()
	contains(t, string(r1.Content), fmt.Sprintf(`{"server":"shop","tool":"refund","arguments":{"order":1},"folder":%q,`, w.dir))
	equal(t, "the role", r1.Role, "finance")

	w.approve(r3)
	third.succeeds(`done {"order":3}`)
	w.reject(r2, "It was refunded in May")
	second.fails("reviewer rejected it", "It was refunded in May")
	w.ran(`refund {"order":3}`)
	w.approve(r1)
	first.succeeds(`done {"order":1}`)
	w.ran(`refund {"order":3}`, `refund {"order":1}`)
}

func TestIdenticalParallelCallsEachNeedAnApproval(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	first, r1 := s.call("refund", `{}`), w.next()
	second, r2 := s.call("refund", `{}`), w.next()
	third, r3 := s.call("refund", `{}`), w.next()
	w.reject(r3, "the third")
	third.fails("the third")
	w.approve(r2)
	second.succeeds("done")
	w.reject(r1, "the first")
	first.fails("the first")
	w.ran("refund {}")
}

func TestAnEarlierAnswerNeverServesALaterCall(t *testing.T) {
	w := newWorld(t, "--max-pending-approvals", "2") // what is done with holds no slot
	s := w.proxy()
	var want []string
	for round := range 9 {
		c, r := s.call("refund", `{}`), w.next()
		w.ran(want...)
		if round%3 == 2 {
			rig.Got(w.reviewer.Cancel(t.Context(), contracts.CancelInput{ID: r.ID, Reason: "not now"}))(t) // A rejection would be repeated.
			c.fails("request " + r.ID + " was cancelled")
		} else {
			w.approve(r)
			c.succeeds("done")
			want = append(want, "refund {}")
		}
		if round%2 == 1 {
			s.end()
			s = w.proxy()
		}
	}
	w.ran(want...)
}

func TestADecisionSlowerThanTheClientEndsInOneRun(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c, r := s.call("refund", `{"a":1,"b":2}`), w.next()
	c.timeOut()
	s.call("refund", `{"a":1,"b":2}`).timeOut()
	repeat := s.call("refund", `{"b":2, "\u0061":1}`)
	w.approve(r)
	repeat.succeeds("done")
	w.ran(`refund {"a":1,"b":2}`)
	equal(t, "requests", len(w.requests()), 1)
}

func TestARepeatThatOvertakesItsCancellationJoins(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c, r := s.call("refund", `{}`), w.next()
	repeat := s.call("refund", `{}`)
	c.timeOut()
	w.approve(r)
	repeat.succeeds("done")
	w.ran("refund {}")
}

func TestTheProxyAnswersBeforeTheClientGivesUp(t *testing.T) {
	w := newWorld(t)
	s := w.proxy("--wait", "300ms")
	until := func(text string) {
		rig.Eventually(t, "the answer is "+text, func() bool { return strings.Contains(s.call("slow", `{}`).text(), text) })
	}
	until("waiting for a person")
	r := w.next()
	s.call("slow", `{}`).fails("has not run", "again with exactly the same arguments")
	w.approve(r)
	until("still running")
	rig.Must(t, os.WriteFile(w.dir+"/go", nil, 0o600))
	until("done")
	w.ran("slow {}")
	equal(t, "requests", len(w.requests()), 1)
}

func TestNothingRunsWhileNoClientWaits(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c, r := s.call("refund", `{"order":1}`), w.next()
	c.timeOut()
	w.approve(r)
	later := s.call("refund", `{"order":2}`)
	w.approve(w.next())
	later.succeeds()
	w.ran(`refund {"order":2}`)
	equal(t, "the approval is untaken", w.get(r.ID).ResumedAt.IsZero(), true)

	s.end()
	w.proxy().call("refund", `{"order":1}`).succeeds("done")
	w.ran(`refund {"order":2}`, `refund {"order":1}`)
}

func TestAnUncollectedApprovalLapses(t *testing.T) {
	w := newWorld(t)
	s := w.proxy("--keep", "1ms")
	c, r := s.call("refund", `{}`), w.next()
	c.timeOut()
	w.approve(r)
	s.end()
	later := w.proxy("--keep", "1ms").call("refund", `{}`)
	w.reject(w.next(), "not now")
	later.fails("not now")
	w.ran()
}

func TestAResultWaitsForTheRepeat(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c := s.call("slow", `{}`)
	w.approve(w.next())
	rig.Eventually(t, "the tool runs", func() bool { return len(w.runs()) > 0 })
	c.timeOut()
	rig.Must(t, os.WriteFile(w.dir+"/go", nil, 0o600))
	other := s.call("slow", `{"other":1}`)
	w.approve(w.next())
	other.succeeds()

	s.call("slow", `{}`).succeeds("done {}")
	w.ran("slow {}", `slow {"other":1}`)
	deliberate := s.call("slow", `{}`)
	w.reject(w.next(), "once is enough")
	deliberate.fails("once is enough")
}

func TestARestartOfTheServerInMidWaitEndsInOneRun(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c, r := s.call("refund", `{}`), w.next()
	w.Kill()
	s.call("look", `{}`).succeeds()
	w.Start()
	w.approve(r)
	c.succeeds("done")
	w.ran("look {}", "refund {}")
	equal(t, "requests", len(w.requests()), 1)
}

func TestOneSavedStateResumedTwiceEndsInOneRun(t *testing.T) {
	w := newWorld(t)
	saved := w.proxy()
	saved.call("refund", `{}`)
	r := w.next()
	saved.crash()

	var calls []*toolCall
	for range 2 {
		s := w.proxy()
		calls = append(calls, s.call("refund", `{}`))
		rig.Eventually(t, "the proxy has joined", func() bool { return strings.Contains(s.log.String(), r.ID) })
	}
	w.approve(r)
	contains(t, calls[0].text()+calls[1].text(), "done", "another proxy collected the decision")
	w.ran("refund {}")
	equal(t, "requests", len(w.requests()), 1)
}

func TestACrashAfterReleaseIsAnUnknownOutcome(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	first, r1 := s.call("slow", `{}`), w.next()
	s.call("slow", `{}`) // the one that is lost need not be the first of its kind
	w.approve(w.next())
	rig.Got(w.reviewer.Cancel(t.Context(), contracts.CancelInput{ID: r1.ID, Reason: "a duplicate"}))(t)
	first.fails()
	rig.Eventually(t, "the tool runs", func() bool { return len(w.runs()) > 0 })
	s.crash()
	w.Kill()
	w.Start()

	s = w.proxy()
	s.call("slow", `{}`).fails("outcome unknown")
	equal(t, "requests", len(w.requests()), 2)
	s.end()
	again := w.proxy().call("slow", `{}`)
	w.reject(w.next(), "it did run")
	again.fails("it did run")
	w.ran("slow {}")
}

func TestACrashOfTheUpstreamServerIsAnUnknownOutcome(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	waiting, r := s.call("refund", `{}`), w.next()
	c := s.call("crash", `{}`)
	w.approve(w.next())
	c.fails("outcome unknown")
	waiting.fails("did not run")
	_ = s.wait()
	equal(t, "the exit status", s.cmd.ProcessState.ExitCode(), 1)
	equal(t, "the other request", w.get(r.ID).State, contracts.StatePending)
	w.ran("crash {}")
}

func TestEditedArgumentsAreTheOnesThatRun(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	c := s.call("refund", `{"order":9007199254740993,"amount":100.10,"note":"<é>"}`)
	w.edit(w.next(), "100.10", "8.0e1")
	const edited = `{"order":9007199254740993,"amount":8.0e1,"note":"<é>"}`
	c.succeeds("done "+edited, "by reviewer, with the arguments changed to "+edited)
	w.ran("refund " + edited)
}

func TestAnEditCannotChangeTheToolOrReachADeniedCall(t *testing.T) {
	w := newWorld(t)
	s := w.proxy()
	for _, edit := range [][3]string{
		{`"refund"`, `"look"`, "more than the arguments"},
		{`"refund"`, `"wipe"`, "more than the arguments"},
		{`"customer"`, `"blocked"`, "against the rules"},
		{`"amount":5`, `"amount":5000`, "needs 2 approvers"},
	} {
		c := s.call("refund", `{"amount":5,"to":"customer"}`)
		w.edit(w.next(), edit[0], edit[1])
		c.fails("did not run", edit[2])
	}
	w.ran()
}

func TestEachRoundOfACallNeedsItsOwnApproval(t *testing.T) {
	w := newWorld(t)
	c := w.proxy().call("confirm", `{}`)
	w.approve(w.next())
	second := w.next()
	contains(t, string(second.Content), `"follow_up":{`, "second round")
	w.ran("confirm {}")
	w.approve(second)
	c.succeeds("done")
}

func TestInEveryFailureTheProxyRunsNothing(t *testing.T) {
	w := newWorld(t, "--max-pending-approvals", "1")
	s := w.proxy()
	s.call("wipe", `{}`).fails("line 4 denies it: never")
	s.call("refund", `{"To":"blocked"}`).fails("denies it")
	s.call("look", `{"a":1,"a":2}`).fails("duplicate")
	s.call("look", `[]`).fails("not a JSON object")
	s.call("refund", `{"note":"`+strings.Repeat("a", 300<<10)+`"}`).fails("too_large")
	s.call("hurry", `{}`).fails("nobody decided")
	w.next()

	c, r := s.call("refund", `{}`), w.next()
	s.call("refund", `{"order":2}`).fails("capacity_exceeded")
	rig.Got(w.reviewer.Cancel(t.Context(), contracts.CancelInput{ID: r.ID}))(t)
	c.fails("was cancelled")

	c, r = s.call("refund", `{}`), w.next()
	c.timeOut()
	w.approve(r)
	rig.Got(w.reviewer.CancelRun(t.Context(), contracts.CancelInput{ID: r.ID}))(t)
	s.call("refund", `{}`).fails("was cancelled")
	s.end()

	w.proxy("--token", wrongToken).call("refund", `{}`).fails("unauthenticated")

	s = w.proxy()
	s.call("refund", `{}`)
	r = w.next()
	rig.Must(t, s.cmd.Process.Signal(os.Interrupt))
	rig.Must(t, s.wait())
	w.approve(r)

	w.Kill()
	s = w.proxy("--wait", "200ms")
	rig.Eventually(t, "the proxy says why", func() bool { return strings.Contains(s.call("refund", `{}`).text(), "check that it is running") })
	w.ran()
}

func TestTheProxyDoesNotStartWithAMistake(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct {
		status int
		says   string
		flags  []string
	}{
		{1, "bad.yaml:2: rules.alow: unknown key", []string{"--rules", rig.File(t, "bad.yaml", "rules:\n  - alow: look")}},
		{1, "no such file", []string{"--rules", "absent.yaml"}},
		{1, "not a token", []string{"--token", "x"}},
		{2, "name a file", []string{"--rules", ""}},
		{1, "is not a folder", []string{"--root", "absent"}},
		{2, "name a folder", []string{"--root", ""}},
		{2, "either --upstream or a command", []string{"--upstream", "http://127.0.0.1:1"}},
		{2, "needs --upstream", []string{"--upstream-header", "A=B"}},
		{2, "put -- after the flags", []string{"stray"}},
	} {
		exits(t, rig.Run(t, w.command(slices.Concat([]string{"mcp-proxy"}, c.flags, []string{"--"}, job)...)), c.status, c.says)
	}
	exits(t, rig.Run(t, w.command("mcp-proxy", "--", "./absent")), 1, "start the MCP server")
	w.ran()
}

// The server here keeps every byte that reaches it, so no reader of its own hides one.
func TestNoOtherSpellingOfACallReachesTheServer(t *testing.T) {
	w := newWorld(t)
	const allowed = `{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"look"}}`
	const wipe = `"params":{"name":"wipe"}`
	for last, status := range map[string]int{"": 0, `{"a":"` + strings.Repeat("a", 17<<20) + `"}`: 1} {
		cmd := w.command("mcp-proxy", "--rules", rig.File(t, "rules.yaml", shopRules), "--", "sh", "-c", "cat 3>&1 > runs")
		cmd.Stdin = strings.NewReader(strings.Join([]string{
			`{"jsonrpc":"2.0","method":"tools/call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":null,"method":"tools/call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":1,"method":"Tools/Call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":2,"method":"tools\/call",` + wipe + `}`,
			`[{"jsonrpc":"2.0","id":3,"method":"tools/call",` + wipe + `}]`,
			`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"look","Name":"wipe"}}`,
			`{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"wipe","name":"look"}}`,
			`{"jsonrpc":"2.0","id":6,"method":"ping","method":"tools/call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":7,"method":"tools/call"}`,
			`not JSON {"jsonrpc":"2.0","id":10,"method":"tools/call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":11,"method":"ping"}` + "\r" + `{"jsonrpc":"2.0","id":12,"method":"tools/call",` + wipe + `}`,
			`[[{"jsonrpc":"2.0","id":13,"method":"tools/call",` + wipe + `}]]`,
			`{"jsonrpc":"2.0","id":14,"result":{},"method":"tools/call",` + wipe + `}`,
			`{"jsonrpc":"2.0","id":15,"method":"tools/call","params":{"name":"wipe","task":{"ttl":1}}}`,
			`{"jsonrpc":"2.0","id":16,"result":{},"Method":"tools/call",` + wipe + `}`,
			// A server that also ends lines at a carriage return would find a call in this one.
			`{"jsonrpc":"2.0","id":17,"method":"ping","params":{"a":` + "\r" + `{"method":"tools/call"}` + "\r}}",
			" \t" + strings.TrimSuffix(allowed, "}") + `,"Params":{"name":"wipe"}} ` + "\r",
			last,
		}, "\n"))
		r := rig.Run(t, cmd)
		exits(t, r, status)
		equal(t, "refusals", strings.Count(r.Stdout, "Countersign"), 12)
		w.ran(`{"jsonrpc":"2.0","id":16,"result":{}}`, `{"jsonrpc":"2.0","id":17,"method":"ping","params":{"a":{"method":"tools/call"}}}`, allowed)
	}
}
