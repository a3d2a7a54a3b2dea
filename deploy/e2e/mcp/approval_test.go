package mcp_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
)

func TestParallelMCPWaitsEachGetTheirOwnAnswer(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		const exact = `{"z":9007199254740993,"amount":1.10,"fee":1e2,"note":"<a & b>"}`
		ids := []string{m.ask("a", exact), m.ask("b", `{"order":2}`), m.ask("c", `{"order":3}`)}
		answers := []<-chan result{m.await(ids[0]), m.await(ids[1]), m.await(ids[2])}

		w.decide(ids[2], contracts.DecideInput{Verdict: contracts.Approve, EditedContent: []byte(`{"order":3.0}`)})
		contains(t, (<-answers[2]).Text, ids[2], `"status":"approved","content":{"order":3.0},"edited":true`)

		w.decide(ids[1], contracts.DecideInput{Verdict: contracts.Reject, Comment: "Refunded last week"})
		rejected := <-answers[1]
		contains(t, rejected.Text, ids[1], `"status":"rejected","reason":"Refunded last week","next":"Do not act`)
		equal(t, "a rejection, read again", m.wait(ids[1]).Text, rejected.Text)

		w.approve(ids[0])
		approved := <-answers[0]
		equal(t, "the content", string(approved.Content), exact)
		equal(t, "the reviewer is named", strings.Contains(approved.Text, "reviewer"), false)
	})
}

func TestAnMCPApprovalIsHandedOutOnce(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("insider")
		id := m.ask("a", `1`)
		equal(t, "the id of a repeat", m.ask("a", `1`), id)
		m.refused("key_conflict", "ask_approval", `{"title":"Refund?","key":"a","content":2}`)
		w.approve(id)

		count := map[string]int{}
		for _, answer := range []<-chan result{m.await(id), w.model("insider").await(id), m.await(id)} {
			r := <-answer
			count[fmt.Sprint(r.Status, " ", string(r.Content), " ", strings.Contains(r.Text, `"by":["reviewer"]`))]++
		}
		equal(t, "the answers", fmt.Sprint(count), "map[already_taken  false:2 approved 1 true:1]")
		equal(t, "the same question under a new key", m.call("wait_for_approval", `{"id":%q,"wait_seconds":1}`, m.ask("b", `1`)).Status, "pending")
	})
}

func TestAnMCPWaitFollowsEscalations(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		id := m.call("ask_approval", `{"title":"Refund?","key":"a","content":1,"timeout_ms":1,"escalate":[{"role":"finance"}]}`).ID
		answer := m.await(id)
		rig.Eventually(t, "it is escalated", func() bool { return w.get(id).EscalatedTo != "" })
		w.approve(w.get(id).EscalatedTo)
		contains(t, (<-answer).Text, id, `"status":"approved","content":1`)

		contains(t, m.wait(m.call("ask_approval", `{"title":"Refund?","key":"b","timeout_ms":1}`).ID).Text, `"expired"`, "Do not act")
		id = m.ask("c", `1`)
		rig.Got(w.reviewer.Cancel(t.Context(), contracts.CancelInput{ID: id, Reason: "Wrong order"}))(t)
		contains(t, m.wait(id).Text, `"cancelled"`, "Wrong order", "Do not act")
	})
}

func TestAnMCPWaitOutlivesARestart(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		id := m.ask("a", `1`)
		answer := m.await(id)
		equal(t, "the status", m.call("wait_for_approval", `{"id":%q,"wait_seconds":1}`, id).Status, "pending")
		w.Signal(syscall.SIGTERM)
		equal(t, "the server's exit status", w.Wait().Status, 0)
		if !w.stdio { // its call went down with the gateway
			equal(t, "the call failed", (<-answer).Failed, true)
		}
		w.Start()
		if !w.stdio {
			answer = w.model("agent").await(id)
		}
		w.approve(id)
		equal(t, "the status", (<-answer).Status, "approved")
	})
}

func TestMCPOnStdioStartsBeforeTheServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, true)
	w.Kill()
	m := w.model("agent")
	m.refused("This is not an approval", "ask_approval", `{"title":"Refund?","key":"a"}`)
	w.Start()
	equal(t, "the state", w.get(m.ask("a", `1`)).State, contracts.StatePending)
}

func TestMCPToolsLeaveOtherRequestsAlone(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *world) {
		m := w.model("agent")
		mine := m.ask("a", `1`)
		gates := rig.Got(w.Connect(w.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Run rm?", Key: "a"}))(t).ID
		w.approve(gates)
		drafts := w.draft(m.call("file_draft", shipped, "b").ID).ApprovalID

		m.refused("not an id that ask_approval gave you", "wait_for_approval", `{"id":%q}`, gates)
		m.refused("not an id that ask_approval gave you", "wait_for_approval", `{"id":%q}`, drafts)
		w.model("admin").refused("not an id that ask_approval gave you", "wait_for_approval", `{"id":%q}`, mine)
		equal(t, "the gate's approval is untaken", w.get(gates).ResumedAt.IsZero(), true)
	})
}
