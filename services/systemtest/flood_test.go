package systemtest

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services"
	"github.com/countersign/countersign/services/internal/directory"
)

func limitedTo(perSecond int) func(*services.Config) {
	return func(cfg *services.Config) { cfg.RateLimit = perSecond }
}

// flood repeats send from several goroutines until stop is called, and returns when
// send has reported a refusal.
func (w *world) flood(senders int, send func(context.Context) (refused bool)) (stop func()) {
	w.Helper()
	ctx, cancel := context.WithCancel(w.ctx)
	var running sync.WaitGroup
	var refused atomic.Bool
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	for range senders {
		running.Go(func() {
			for ctx.Err() == nil {
				if send(ctx) {
					refused.Store(true)
				}
			}
		})
	}
	w.eventually("the flood is being refused", refused.Load)
	return stop
}

// floodNATS has the agent publish gets, and wait for no answer.
func (w *world) floodNATS(body string) (stop func()) {
	conn, data := w.plainNATS("agent"), []byte(body)
	inbox := conn.NewInbox()
	var refused atomic.Bool
	got(conn.Subscribe(inbox, func(msg *nats.Msg) {
		if msg.Header.Get("Nats-Service-Error") == string(contracts.RateLimited) {
			refused.Store(true)
		}
	}))(w)
	return w.flood(1, func(context.Context) bool {
		return conn.PublishRequest(contracts.ApprovalGet.Subject("agent"), inbox, data) == nil && refused.Load()
	})
}

func (w *world) floodHTTP(name, route, body string, refusal int) (stop func()) {
	transport := &http.Transport{MaxIdleConnsPerHost: 32}
	w.Cleanup(transport.CloseIdleConnections)
	return w.flood(32, func(ctx context.Context) bool {
		response, err := transport.RoundTrip(w.request(name, route, body).WithContext(ctx))
		if err != nil {
			return false
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode == refusal
	})
}

// It is not parallel, since a flood takes the processor from other tests.
func TestAnOperatorDecidesDuringAFlood(t *testing.T) {
	costly := `{"id":[` + strings.Repeat("1,", 500_000) + `1]}`
	for name, flood := range map[string]func(w *world, id string) (stop func()){
		"NATS reads":        func(w *world, id string) func() { return w.floodNATS(`{"id":"` + id + `"}`) },
		"NATS waits":        func(w *world, id string) func() { return w.floodNATS(`{"id":"` + id + `","wait_ms":60000}`) },
		"NATS large bodies": func(w *world, _ string) func() { return w.floodNATS(costly) },
		"HTTP reads":        func(w *world, id string) func() { return w.floodHTTP("agent", "GET /v1/approvals/"+id, "", 429) },
		"HTTP large bodies": func(w *world, _ string) func() { return w.floodHTTP("agent", "POST /v1/approvals", costly, 429) },
		"a wrong token in the operator's name": func(w *world, id string) func() {
			w.tokens["impostor"] = directory.NewToken("reviewer")
			return w.floodHTTP("impostor", "GET /v1/approvals/"+id, "", 401)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := startWorld(t, limitedTo(20))
			read, others := w.open(contracts.OpenInput{}), []*contracts.Request{w.open(contracts.OpenInput{}), w.open(contracts.OpenInput{})}
			overHTTP := w.overHTTP("reviewer")
			defer flood(w, read.ID)()
			w.same(w.approve(others[0]).State, contracts.StateApproved)
			for _, r := range []*contracts.Request{others[1], read} {
				w.same(got(overHTTP.Decide(w.ctx, approval(got(overHTTP.Get(w.ctx, r.ID))(w))))(w).State, contracts.StateApproved)
			}
		})
	}
}

func TestInvalidCallsCountAgainstTheRate(t *testing.T) {
	w := newWorld(t, limitedTo(3))
	conn := w.plainNATS("agent")
	w.eventually("the agent is limited over NATS", func() bool {
		reply := got(conn.RequestWithContext(w.ctx, contracts.ApprovalOpen.Subject("agent"), []byte("not JSON")))(w)
		return reply.Header.Get("Nats-Service-Error") == string(contracts.RateLimited)
	})
	for name, route := range map[string]string{"agent": "POST /v1/approvals", "host": "GET /v1/events?nonsense", "admin": "POST /mcp"} {
		w.eventually(route+" is limited", func() bool { return w.call(name, route, "not JSON").status == http.StatusTooManyRequests })
	}
	w.call("reviewer", "GET /v1/whoami", "").expect(200)
}

func TestAimedRepliesSpendNobodysAllowance(t *testing.T) {
	w := newWorld(t, limitedTo(5))
	mine := got(w.agent.Subscribe(w.ctx, "mine", "approval"))(w)
	r, conn := w.open(contracts.OpenInput{}), w.plainNATS("agent")
	target, inside := contracts.ApprovalDecide.Subject("reviewer"), w.private().Conn()
	landed := got(inside.SubscribeSync(target))(w)
	w.must(inside.Flush())
	for range 100 { // each pull aims an event at the operator's subject, or a status once there are none
		w.must(conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+mine.Stream+"."+mine.Consumer, target, []byte(`{"batch":1,"no_wait":true}`)))
		got(landed.NextMsgWithContext(w.ctx))(w)
	}
	w.approve(r)
}

func TestAWaitLeavesItsTurnToThePrincipalsOtherCalls(t *testing.T) {
	w := newWorld(t, limitedTo(1000))
	r, conn := w.open(contracts.OpenInput{}), w.plainNATS("agent")
	answers := got(conn.SubscribeSync(conn.NewInbox()))(w)
	for range 200 {
		w.must(conn.PublishRequest(contracts.ApprovalGet.Subject("agent"), answers.Subject, []byte(`{"id":"`+r.ID+`","wait_ms":60000}`)))
	}
	w.must(conn.Flush())
	got(w.agent.Cancel(w.ctx, contracts.CancelInput{ID: r.ID}))(w)
	for range 200 {
		w.contains(string(got(answers.NextMsgWithContext(w.ctx))(w).Data), `"state":"cancelled"`)
	}
}

func TestUnansweredHTTPRequestsAreBoundedForEachPrincipal(t *testing.T) {
	w := newWorld(t)
	transport := &http.Transport{ExpectContinueTimeout: time.Hour}
	for range 63 { // uploads that never end, each of which may be 1 MiB
		body, feed := io.Pipe()
		w.Cleanup(func() { feed.Close() })
		request := w.request("agent", "POST /v1/approvals", "")
		request.Body, request.ContentLength, request.GetBody = body, -1, nil
		request.Header.Set("Expect", "100-continue")
		go func() {
			if response, err := transport.RoundTrip(request); err == nil {
				response.Body.Close()
			}
		}()
		got(io.WriteString(feed, " "))(w) // returns once the gateway has admitted it, and asks for the body
	}
	oneMore := `{"title":"t"}` + strings.Repeat(" ", 100<<10)
	w.call("agent", "POST /v1/approvals", oneMore).expect(429, "too many unanswered calls")
	w.call("reviewer", "POST /v1/approvals", oneMore).expect(200)
}

func TestNATSConnectionsAreBoundedForEachPrincipal(t *testing.T) {
	w := newWorld(t)
	var last *nats.Conn
	for range 1024 {
		last = got(nats.Connect("", nats.InProcessServer(w.system), nats.UserInfo("host", w.tokens["host"]), nats.NoReconnect(), nats.Timeout(time.Minute)))(w)
		w.Cleanup(last.Close)
	}
	// Over TCP, since a pipe may close before the refusal is read.
	oneMore := func() error {
		conn, err := nats.Connect(w.system.Endpoints.NATS, nats.UserInfo("host", w.tokens["host"]), nats.Timeout(time.Minute))
		if err == nil {
			conn.Close()
		}
		return err
	}
	w.is(oneMore(), nats.ErrAuthorization)
	w.overNATS("reviewer")

	last.Close()
	w.eventually("the connection that ended has made room", func() bool { return oneMore() == nil })
}
