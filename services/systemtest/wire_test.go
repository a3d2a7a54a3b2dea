package systemtest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	cloudevent "github.com/cloudevents/sdk-go/v2/event"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/topology"
)

// answer is an HTTP response.
type answer struct {
	w      *world
	status int
	header http.Header
	body   string
}

func (w *world) request(name, route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	request := got(http.NewRequestWithContext(w.ctx, method, w.system.Endpoints.HTTP+path, strings.NewReader(body)))(w)
	if token := w.tokens[name]; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request
}

// call makes an HTTP request as a principal, or with no token if it has none.
func (w *world) call(name, route, body string) answer {
	w.Helper()
	response, err := http.DefaultClient.Do(w.request(name, route, body))
	w.must(err)
	defer response.Body.Close()
	return answer{w, response.StatusCode, response.Header, string(got(io.ReadAll(response.Body))(w))}
}

func (a answer) expect(status int, parts ...string) answer {
	a.w.Helper()
	if a.status != status {
		a.w.Fatalf("got %d %s, want %d", a.status, a.body, status)
	}
	a.w.contains(a.body, parts...)
	return a
}

func TestBadInputGetsAProblemThatNamesTheFieldAndChangesNothing(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{Editable: true})
	conn, before := w.plainNATS("admin"), w.writes()
	id := `"id":"` + r.ID + `",`
	for _, c := range []struct {
		op          contracts.Operation
		body, field string
		status      int
	}{
		{contracts.ApprovalOpen.Operation, `{}`, "title", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","titel":"t"}`, "titel", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","title":"u"}`, "title", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","timeout_ms":0}`, "timeout_ms", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","escalate":[{"role":"A"}]}`, "escalate[0].role", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","callback":"billing","content":` + string(large("x")) + `}`, "callback", 400},
		{contracts.ApprovalOpen.Operation, `{"title":"t","content":` + string(large(strings.Repeat("x", 60))) + `}`, "content", 413},
		{contracts.ApprovalOpen.Operation, `{"title":"t","content":` + string(large(strings.Repeat("x", 300))) + `}`, "", 413},
		{contracts.ApprovalOpen.Operation, `title=t`, "", 400},
		{contracts.ApprovalDecide.Operation, `{` + id + `"verdict":"approve"}`, "digest", 400},
		{contracts.ApprovalDecide.Operation, `{` + id + `"verdict":"yes","digest":"` + r.Digest + `"}`, "verdict", 400},
		{contracts.ApprovalDecide.Operation, `{` + id + `"verdict":"approve","digest":"` + r.Digest + `","edited_content":{"a":1,"a":2}}`, "edited_content.a", 400},
		{contracts.ApprovalResume.Operation, `{` + id + `"key":""}`, "key", 400},
		{contracts.ApprovalStartRun.Operation, `{"present":"some"}`, "present", 400},
	} {
		a := w.call("admin", c.op.Method+" "+strings.Replace(c.op.Path, "{id}", r.ID, 1), c.body).expect(c.status)
		var overHTTP contracts.Problem
		w.must(json.Unmarshal([]byte(a.body), &overHTTP))
		w.same([]any{a.header.Get("Content-Type"), overHTTP.Field, overHTTP.Status}, []any{"application/problem+json", c.field, c.status})

		msg := got(conn.RequestWithContext(w.ctx, c.op.Subject("admin"), []byte(c.body)))(w)
		var overNATS contracts.Reply[any]
		w.must(json.Unmarshal(msg.Data, &overNATS))
		w.same(*overNATS.Error, overHTTP)
		w.same([]any{msg.Header.Get("Nats-Service-Error"), msg.Header.Get("Nats-Service-Error-Code")}, []any{overHTTP.Code, c.status})
	}
	w.same(w.writes(), before)
}

func TestRoutesAndTheirParameters(t *testing.T) {
	w := newWorld(t)
	r, other := w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{})
	w.call("", "GET /healthz", "").expect(200)
	w.call("", "GET /readyz", "").expect(200)
	w.same(w.call("", "GET /openapi.json", "").expect(200).body, contracts.OpenAPI())
	w.call("agent", "GET /v1/nothing", "").expect(404, "not_found")
	w.same(w.call("agent", "GET /v1/approvals/"+r.ID+"/cancel", "").expect(405).header.Get("Allow"), "POST")
	for query, field := range map[string]string{
		"?stat=pending": "stat", "?state=pending&state=queued": "state", "?limit=ten": "limit", "?limit=0": "limit",
		"/nonsense": "id", "/" + r.ID + "?wait_ms=-1": "wait_ms", "/" + r.ID + "?id=" + other.ID: "id",
	} {
		w.call("agent", "GET /v1/approvals"+query, "").expect(400, `"field":"`+field+`"`)
	}
	w.call("agent", "POST /v1/approvals/"+r.ID+"/cancel", `{"id":"`+other.ID+`"}`).expect(400, `"field":"id"`)
	w.call("agent", "POST /v1/approvals/"+r.ID+"/cancel?reason=x", ``).expect(400, `"field":"reason"`)
	w.call("agent", "POST /v1/approvals/"+r.ID+"/cancel", ``).expect(200, `"state":"cancelled"`)
	w.call("agent", "GET /v1/approvals?key=5", "").expect(200, `{"items":[]}`)
}

func TestAPlainPublishDecidesAndShowsAsAnEvent(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{})
	agent := w.plainNATS("agent")
	approvals := got(agent.SubscribeSync("countersign.v1.events.approval.approved.agent"))(w)
	w.must(agent.Flush())
	w.must(w.plainNATS("reviewer").Publish("countersign.v1.cmd.approval.decide.reviewer", got(json.Marshal(approval(r)))(w)))

	msg := got(approvals.NextMsgWithContext(w.ctx))(w)
	var e cloudevent.Event
	w.must(json.Unmarshal(msg.Data, &e))
	w.must(e.Validate())
	w.same([]any{msg.Header.Get("Content-Type"), e.Type(), e.Subject()}, []any{cloudevent.ApplicationCloudEventsJSON, contracts.EventApproved, r.ID})
}

func TestEventsAndLogsHoldNoTextOrToken(t *testing.T) {
	w := newWorld(t)
	const secret = "Private words"
	body := raw(`"` + secret + `"`)
	run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{Key: secret, Session: secret}))(w)
	got(w.agent.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: body}))(w)
	in := contracts.OpenInput{Title: secret, Content: raw(`1`), Continuation: body, OnExpired: body, Branch: secret, RunID: run.ID, Editable: true}
	first, second := w.open(in), w.open(in)
	got(w.reviewer.Decide(w.ctx, contracts.DecideInput{
		ID: first.ID, Verdict: contracts.Approve, Digest: first.Digest, EditedContent: body, Comment: secret, Nonce: secret,
	}))(w)
	got(w.agent.Resume(w.ctx, contracts.ResumeInput{ID: first.ID, Key: secret}))(w)
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: second.ID, Reason: secret}))(w)
	w.call("agent", "POST /v1/approvals", `{"`+secret+`":1}`).expect(400)

	events := w.events()
	w.same(names(events), "run_started run_checkpointed requested run_paused queued edited approved resumed requested run_paused cancelled run_ended")
	everything := string(got(json.Marshal(events))(w))
	for _, e := range w.logged.AllEntries() {
		everything += fmt.Sprint(e.Message, e.Data)
	}
	if strings.Contains(everything, secret) || strings.Contains(everything, w.tokens["agent"]) {
		t.Fatal(everything)
	}
}

func TestAnEventStreamCarriesOnFromItsLastID(t *testing.T) {
	w := newWorld(t)
	var want []string
	for range 120 { // more than the stream reads at a time
		r := w.open(contracts.OpenInput{})
		got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: r.ID}))(w)
		want = append(want, r.ID)
	}
	lastID := "0"
	read := func(n int) (subjects []string) {
		request := w.request("agent", "GET /v1/events?filter=approval.cancelled", "")
		request.Header.Set("Last-Event-ID", lastID)
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		defer response.Body.Close()
		w.same(response.Header.Get("Content-Type"), "text/event-stream")
		for lines := bufio.NewScanner(response.Body); len(subjects) < n && lines.Scan(); {
			var e contracts.Event
			if name, value, _ := strings.Cut(lines.Text(), ": "); name == "id" {
				lastID = value
			} else if name == "data" && json.Unmarshal([]byte(value), &e) == nil {
				subjects = append(subjects, e.Subject)
			}
		}
		return subjects
	}
	w.same(read(7), want[:7])
	w.same(read(113), want[7:])
}

func TestAnEventStreamRefusesWhatItCannotHonour(t *testing.T) {
	w := newWorld(t)
	// HEAD, so that a stream which is not refused ends all the same.
	status := func(query, lastID string) int {
		request := w.request("agent", "HEAD /v1/events"+query, "")
		request.Header.Set("Last-Event-ID", lastID)
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		defer response.Body.Close()
		return response.StatusCode
	}
	w.same(status("?filter=approval.expired", "0"), 200)
	for _, query := range []string{"?filter=approval.expired;", "?filter=approval.%", "?filter=a&filter=b", "?type=approval"} {
		w.same([]any{query, status(query, "0")}, []any{query, 400})
	}

	w.open(contracts.OpenInput{})
	w.events()
	newest := got(w.private().Stream(w.ctx, topology.Outbox))(w).CachedInfo().State.LastSeq
	w.same(status("", fmt.Sprint(newest)), 200)
	w.same(status("", fmt.Sprint(newest+1000)), 400)
}
