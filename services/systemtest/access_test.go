package systemtest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services/internal/topology"
)

func TestAnAgentCannotReachAnothersRequests(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		w.add("other", contracts.Agent)
		run := got(w.agent.StartRun(w.ctx, contracts.StartRunInput{}))(w)
		r := w.approve(w.open(contracts.OpenInput{RunID: run.ID, Key: "k"}))
		before := w.writes()
		for _, other := range []*client.Client{as("other"), as("host")} {
			for _, err := range []error{
				failure(other.Get(w.ctx, r.ID)),
				failure(other.History(w.ctx, r.ID)),
				failure(other.Cancel(w.ctx, contracts.CancelInput{ID: r.ID})),
				failure(other.Resume(w.ctx, contracts.ResumeInput{ID: r.ID, Key: "k"})),
				failure(other.GetRun(w.ctx, run.ID)),
				failure(other.Open(w.ctx, contracts.OpenInput{Title: "t", RunID: run.ID})),
				failure(other.CheckpointRun(w.ctx, contracts.CheckpointInput{ID: run.ID, Checkpoint: raw(`1`)})),
				failure(other.FinishRun(w.ctx, contracts.FinishRunInput{ID: run.ID, Outcome: contracts.RunFailed})),
				failure(other.CancelRun(w.ctx, contracts.CancelInput{ID: run.ID})),
			} {
				w.same(w.is(err, client.ErrNotFound).State, "")
			}
			w.same(len(got(other.List(w.ctx, contracts.ListInput{Key: "k", RunID: run.ID}))(w).Items), 0)
			w.same(len(got(other.ListRuns(w.ctx, contracts.ListRunsInput{}))(w).Items), 0)
		}
		w.same(w.writes(), before)
	})
}

func TestOverHTTPAnAgentCannotDecideOrActAsAnother(t *testing.T) {
	w := newWorld(t)
	w.add("keen", contracts.Agent, "finance")
	r := w.open(contracts.OpenInput{Role: "finance"})
	decision := fmt.Sprintf(`{"verdict":"approve","digest":%q`, r.Digest)
	before := w.writes()
	for _, name := range []string{"agent", "keen", "host"} {
		w.call(name, "POST /v1/approvals/"+r.ID+"/decide", decision+`}`).expect(403, "forbidden")
		w.call(name, "POST /v1/principals", `{"name":"mine","kind":"admin"}`).expect(403, "forbidden")
		w.call(name, "PATCH /v1/principals/"+name, `{"roles":["finance"]}`).expect(403, "forbidden")
		w.call(name, "POST /v1/principals/admin/rotate", ``).expect(403, "forbidden")
		w.call(name, "GET /v1/principals", ``).expect(403, "forbidden")
	}
	w.call("agent", "POST /v1/approvals", `{"title":"t","requester":"admin"}`).expect(400, "requester")
	w.call("agent", "GET /v1/events?filter=approval.*.admin", ``).expect(403, "forbidden")

	w.tokens["forged"] = strings.Replace(w.tokens["agent"], "agent", "admin", 1)
	w.call("forged", "POST /v1/approvals/"+r.ID+"/decide", decision+`}`).expect(401, "unauthenticated")
	w.call("nobody", "GET /v1/approvals", ``).expect(401, "unauthenticated")
	w.same(w.writes(), before)
}

func TestOverNATSAPrincipalLogsInUnderItsOwnNameAlone(t *testing.T) {
	w := newWorld(t)
	for _, login := range []nats.Option{
		nats.UserInfo("admin", w.tokens["agent"]),
		nats.UserInfo("admin", strings.Replace(w.tokens["agent"], "agent", "admin", 1)),
		nats.UserInfo("agent", ""),
		nats.UserInfo(got(w.cfg.Dir.Keys())(w).Services.Public, ""),
		nats.Name("no login"),
	} {
		w.is(failure(nats.Connect(w.system.Endpoints.NATS, login)), nats.ErrAuthorization)
	}
}

func TestOverNATSAnAgentIsKeptToItsOwnSubjects(t *testing.T) {
	w := newWorld(t)
	got(w.agent.Subscribe(w.ctx, "mine", ""))(w)
	theirs := got(w.admin.Subscribe(w.ctx, "all", ""))(w).Consumer
	r := w.open(contracts.OpenInput{})
	conn, before := w.plainNATS("agent"), w.writes()
	denied := func(subject string) {
		t.Helper()
		w.must(conn.Flush())
		if err := conn.LastError(); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("%q", subject)) {
			t.Errorf("%s was not refused: %v", subject, err)
		}
	}
	const events = contracts.EventStream
	for _, subject := range []string{
		"countersign.v1.cmd.approval.decide.agent",
		"countersign.v1.cmd.approval.decide.admin",
		"countersign.v1.cmd.approval.cancel.admin",
		"countersign.v1.cmd.identity.add.agent",
		"countersign.v1.events.approval.approved.agent",
		"countersign.v1.live.approval.approved.agent",
		"countersign.v1.work.approval.question",
		"_INBOX_admin.reply",
		"$KV.countersign_approval.rec." + r.ID,
		"$JS.API.STREAM.INFO." + events,
		"$JS.API.STREAM.MSG.GET." + events,
		"$JS.API.DIRECT.GET." + events,
		"$JS.API.STREAM.DELETE." + events,
		"$JS.API.STREAM.CREATE.MINE",
		"$JS.API.CONSUMER.CREATE." + events + ".agent~mine",
		"$JS.API.CONSUMER.MSG.NEXT." + events + "." + theirs,
		"$JS.ACK." + events + "." + theirs + ".1.1.1.1.0",
		"$JS.ACK." + events + "." + theirs + "." + events + ".agent~mine.1.1.0",
		topology.MirrorAPI + ".CONSUMER.CREATE." + topology.Outbox + ".mine",
		topology.MirrorDelivery + ".M.x",
		"$SYS.REQ.USER.AUTH",
		"$SYS.REQ.ACCOUNT.PING.CONNZ",
	} {
		w.must(conn.Publish(subject, got(json.Marshal(approval(r)))(w)))
		denied(subject)
	}
	for _, subject := range []string{
		">", "_INBOX.>", "_INBOX_admin.>", "_R_.>", "countersign.v1.cmd.>", "countersign.v1.events.>",
		"countersign.v1.events.approval.expired.admin", topology.MirrorDelivery + ".>", "$SYS.>",
	} {
		got(conn.SubscribeSync(subject))(w)
		denied(subject)
	}
	w.same(w.writes(), before)
}

// The services check for themselves, whatever NATS let through.
func TestAServiceRefusesAnAgentsDecision(t *testing.T) {
	w := newWorld(t)
	r := w.open(contracts.OpenInput{})
	for name, code := range map[string]string{"host": "forbidden", "agent": "forbidden", "nobody": "unauthenticated"} {
		reply := got(w.private().Conn().RequestWithContext(w.ctx, contracts.ApprovalDecide.Subject(name), got(json.Marshal(approval(r)))(w)))(w)
		w.same(reply.Header.Get("Nats-Service-Error"), code)
	}
	w.same(w.state(r.ID), contracts.StatePending)
}

// NATS does not check reply subjects against permissions.
func TestAReplyAimedElsewhereChangesNothing(t *testing.T) {
	w := newWorld(t)
	mine := got(w.agent.Subscribe(w.ctx, "mine", "approval"))(w)
	r := w.open(contracts.OpenInput{})
	live := got(w.admin.Watch(w.ctx, "approval.approved"))(w)
	conn, before := w.plainNATS("agent"), w.writes()
	overheard := got(conn.SubscribeSync("countersign.v1.events.approval.approved.agent"))(w)
	for _, target := range []string{
		"$KV.countersign_approval.rec." + r.ID,
		"countersign.v1.work.approval.question",
		"countersign.v1.relay.approval",
		"countersign.v1.cmd.approval.decide.admin",
		"countersign.v1.cmd.approval.start_run.admin", // which needs no field
		"countersign.v1.events.approval.approved.agent",
	} {
		consumer := mine.Stream + "." + mine.Consumer
		w.must(conn.PublishRequest(contracts.ApprovalGet.Subject("agent"), target, []byte(`{"id":"`+r.ID+`"}`)))
		w.must(conn.PublishRequest("$JS.API.CONSUMER.INFO."+consumer, target, nil))
		w.must(conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+consumer, target, []byte(`{"batch":1,"no_wait":true}`)))
	}
	// Aiming does work: a reply reaches those who listen live. It is not an event.
	for heard := ""; !strings.HasPrefix(heard, `{"result":`); {
		heard = string(got(overheard.NextMsgWithContext(w.ctx))(w).Data)
	}
	w.must(conn.Flush())

	w.same(w.writes(), before)
	w.approve(r)
	for e, err := range live {
		w.same([]any{e.Subject, e.Data.By, err}, []any{r.ID, "reviewer", nil})
		break
	}
	w.same(names(w.events()), "requested run_paused approved")
	w.same(len(got(w.admin.ListRuns(w.ctx, contracts.ListRunsInput{}))(w).Items), 0)
}

func TestAStatusMessageIsNeverACommand(t *testing.T) {
	w := newWorld(t)
	conn, subject := w.private().Conn(), contracts.ApprovalStartRun.Subject("admin")
	w.must(conn.PublishMsg(&nats.Msg{Subject: subject, Header: nats.Header{"Status": {"404"}}, Data: []byte(`{}`)}))
	w.must(conn.Publish(subject, nil))
	got(conn.RequestWithContext(w.ctx, subject, []byte(`{}`)))(w)
	w.restart(0) // which finishes every command that has begun
	w.same(len(got(w.admin.ListRuns(w.ctx, contracts.ListRunsInput{}))(w).Items), 1)
}

func TestAnAgentSeesItsOwnEventsAlone(t *testing.T) {
	eachTransport(t, func(w *world, as func(string) *client.Client) {
		live := got(as("agent").Watch(w.ctx, ""))(w)
		durable := got(as("agent").Subscribe(w.ctx, "everything", contracts.EventPrefix+">"))(w)
		got(w.reviewer.Open(w.ctx, contracts.OpenInput{Title: "Somebody else's"}))(w)
		r := w.open(contracts.OpenInput{})
		first := ""
		for e, err := range live {
			w.must(err)
			first = e.Subject
			break
		}
		w.same(first, r.ID)
		w.is(w.agent.Consume(w.ctx, durable, func(e contracts.Event) error {
			w.same(e.Subject, r.ID)
			return errEnd
		}), errEnd)
		w.is(failure(as("agent").Subscribe(w.ctx, "theirs", "approval.*.reviewer")), client.ErrForbidden)
	})
}

func TestAVoidTokenLosesItsConnections(t *testing.T) {
	for name, void := range map[string]func(*world) error{
		"rotated": func(w *world) error { return failure(w.admin.RotateToken(w.ctx, "reviewer")) },
		"revoked": func(w *world) error { return failure(w.admin.RevokePrincipal(w.ctx, "reviewer")) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			r := w.open(contracts.OpenInput{})
			conn, overHTTP := w.plainNATS("reviewer"), w.overHTTP("reviewer")
			stream := got(overHTTP.Watch(w.ctx, ""))(w)
			w.must(void(w))

			if conn.FlushTimeout(time.Minute) == nil {
				t.Fatal("the connection outlived the answer")
			}
			w.is(failure(overHTTP.Decide(w.ctx, approval(r))), client.ErrUnauthenticated)
			w.is(failure(client.Connect(w.ctx, w.system.Endpoints.NATS, w.tokens["reviewer"])), client.ErrUnauthenticated)
			w.is(failure(w.reviewer.Await(w.ctx, r.ID)), client.ErrUnauthenticated)
			var ended error
			for e, err := range stream {
				if ended = err; e.Subject == "reviewer" {
					w.same(e.Type, contracts.EventPrincipalAdded) // from before
				}
			}
			w.is(ended, client.ErrUnauthenticated)
			w.same(w.state(r.ID), contracts.StatePending)
		})
	}
}

// A command can be on its way to the service when its sender is revoked.
func TestARevokedRequesterCannotResume(t *testing.T) {
	w := newWorld(t)
	inside := w.private().Conn()
	r := w.approve(w.open(contracts.OpenInput{}))
	got(w.agent.Get(w.ctx, r.ID))(w) // the service has just seen the agent in good standing
	got(w.admin.RevokePrincipal(w.ctx, "agent"))(w)

	input := got(json.Marshal(contracts.ResumeInput{ID: r.ID, Key: "k"}))(w)
	reply := got(inside.RequestWithContext(w.ctx, contracts.ApprovalResume.Subject("agent"), input))(w)
	w.same(reply.Header.Get("Nats-Service-Error"), contracts.Unauthenticated)
	w.same(got(w.admin.Get(w.ctx, r.ID))(w).ResumedAt.IsZero(), true)
}

func TestAWaitOverHTTPGivesNothingToATokenThatWasRotatedMeanwhile(t *testing.T) {
	w := newWorld(t)
	r, agent, inside := w.open(contracts.OpenInput{}), w.overHTTP("agent"), w.private().Conn()
	forwarded := got(inside.SubscribeSync(topology.InternalPrefix + "approval.get.agent"))(w)
	w.must(inside.Flush())
	waited := make(chan error, 1)
	go func() { waited <- failure(agent.Wait(w.ctx, r.ID, time.Minute)) }()
	got(forwarded.NextMsgWithContext(w.ctx))(w)

	got(w.admin.RotateToken(w.ctx, "agent"))(w)
	w.approve(r)
	w.is(<-waited, client.ErrUnauthenticated)
}

func TestAnAdminWhoRotatesItsOwnTokenGetsTheNewOne(t *testing.T) {
	w := newWorld(t)
	old := w.plainNATS("admin")
	w.tokens["admin"] = got(w.admin.RotateToken(w.ctx, "admin"))(w).Token
	renewed := w.plainNATS("admin")
	w.eventually("the patrol has closed the old connection", old.IsClosed)
	w.must(renewed.Flush())
}

func TestARoleCountsFromTheMomentItChanges(t *testing.T) {
	w := newWorld(t)
	treasurer := w.add("treasurer", contracts.Operator, "finance")
	r := got(treasurer.Get(w.ctx, w.open(contracts.OpenInput{Role: "finance"}).ID))(w)
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "treasurer", Roles: []string{}}))(w)
	w.is(failure(treasurer.Decide(w.ctx, approval(r))), client.ErrForbidden)
	got(w.admin.UpdatePrincipal(w.ctx, contracts.UpdatePrincipalInput{Name: "treasurer", Roles: []string{"finance"}}))(w)
	got(treasurer.Decide(w.ctx, approval(r)))(w)
}
