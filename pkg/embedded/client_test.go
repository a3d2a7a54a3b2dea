package embedded_test

// These are the tests of pkg/client. They are in this package so that a program that imports only
// the client does not download the server.

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
)

// overHTTP adds an agent that reaches cs through handler.
func overHTTP(t *testing.T, cs *embedded.Test, handler http.Handler) *client.Client {
	t.Helper()
	credential, err := cs.Admin.AddPrincipal(t.Context(), contracts.AddPrincipalInput{Name: "remote", Kind: contracts.Agent})
	check(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := client.Connect(t.Context(), server.URL, credential.Token)
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

func eachTransport(t *testing.T, test func(*testing.T, *embedded.Test, *client.Client)) {
	t.Parallel()
	t.Run("NATS", func(t *testing.T) {
		t.Parallel()
		cs := embedded.StartTest(t)
		test(t, cs, cs.Agent)
	})
	t.Run("HTTP", func(t *testing.T) {
		t.Parallel()
		cs := embedded.StartTest(t)
		test(t, cs, overHTTP(t, cs, cs.Handler()))
	})
}

func decide(t *testing.T, by *client.Client, r *contracts.Request, verdict contracts.Verdict) {
	t.Helper()
	_, err := by.Decide(t.Context(), contracts.DecideInput{ID: r.ID, Digest: r.Digest, Verdict: verdict, Comment: "because"})
	check(t, err)
}

func TestAskWaitsThroughRestartsAndEscalations(t *testing.T) {
	eachTransport(t, func(t *testing.T, cs *embedded.Test, agent *client.Client) {
		treasurer := cs.Add("treasurer", contracts.Operator, "finance")
		requests, done := make(chan *contracts.Request, 2), make(chan error, 1)
		var out *contracts.Resumption
		go func() {
			var err error
			out, err = agent.Ask(t.Context(), contracts.OpenInput{
				Title: "Pay?", Content: json.RawMessage(`5`), TimeoutMS: 60_000, Escalate: []contracts.Escalation{{Role: "finance"}},
			}, client.OnRequest(func(r *contracts.Request) { requests <- r }))
			done <- err
		}()
		first := <-requests
		cs.Restart(time.Hour)
		second := <-requests
		cs.Restart(time.Hour)
		decide(t, treasurer, second, contracts.Approve)

		check(t, <-done)
		if second.EscalatedFrom != first.ID || out.ID != second.ID || string(out.Content) != `5` || out.Role != "finance" {
			t.Fatalf("got %+v after %s and %s", out, first.ID, second.ID)
		}
	})
}

func TestAskReturnsAnErrorForAllButAnApproval(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	cancelRun := func(r *contracts.Request) {
		_, err := cs.Admin.CancelRun(t.Context(), contracts.CancelInput{ID: r.RunID})
		check(t, err)
	}
	for _, c := range []struct {
		want error
		act  func(*contracts.Request)
	}{
		{client.ErrRejected, func(r *contracts.Request) { decide(t, cs.Admin, r, contracts.Reject) }},
		{client.ErrChangesRequested, func(r *contracts.Request) { decide(t, cs.Admin, r, contracts.RequestChanges) }},
		{client.ErrExpired, func(*contracts.Request) { cs.Clock.Advance(24 * time.Hour) }},
		{client.ErrCancelled, cancelRun},
		{client.ErrCancelled, func(r *contracts.Request) { decide(t, cs.Admin, r, contracts.Approve); cancelRun(r) }},
	} {
		in := contracts.OpenInput{Title: "Pay?", Kind: contracts.KindReview, Content: json.RawMessage(`5`)}
		out, err := cs.Agent.Ask(t.Context(), in, client.OnRequest(c.act))
		if !errors.Is(err, c.want) || !errors.Is(err, client.ErrNotApproved) || out == nil || out.Content != nil {
			t.Errorf("got %+v (%v), want %v", out, err, c.want)
		}
	}
}

func TestAskWithAKeyJoinsTheRequestAndTakesItsOutcomeOnce(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	in := contracts.OpenInput{Title: "Pay?", Key: "invoice-7"}
	dying, die := context.WithCancel(t.Context())
	var first string
	if _, err := cs.Agent.Ask(dying, in, client.OnRequest(func(r *contracts.Request) { first = r.ID; die() })); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	out, err := cs.Agent.Ask(t.Context(), in, client.OnRequest(func(r *contracts.Request) { decide(t, cs.Admin, r, contracts.Approve) }))
	if err != nil || out.ID != first {
		t.Fatalf("got %+v (%v), want request %s", out, err, first)
	}
	if out, err := cs.Agent.Ask(t.Context(), in); !errors.Is(err, client.ErrAlreadyResumed) || out != nil {
		t.Fatalf("got %+v (%v)", out, err)
	}
}

func TestAskSurvivesTheLossOfEachAnswer(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	var lost sync.Map
	agent := overHTTP(t, cs, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, again := lost.LoadOrStore(r.URL.Path, true); again || r.URL.Path == "/v1/whoami" {
			cs.Handler().ServeHTTP(w, r)
			return
		}
		cs.Handler().ServeHTTP(httptest.NewRecorder(), r)
		w.WriteHeader(http.StatusBadGateway)
	}))
	retries := 0
	out, err := agent.Ask(t.Context(), contracts.OpenInput{Title: "Pay?"},
		client.OnRequest(func(r *contracts.Request) { decide(t, cs.Admin, r, contracts.Approve) }),
		client.OnRetry(func(error) { retries++ }))
	check(t, err)
	page, err := agent.List(t.Context(), contracts.ListInput{})
	check(t, err)
	if retries != 3 || !out.Replayed || len(page.Items) != 1 {
		t.Fatalf("%d retries, replayed %t, %d requests", retries, out.Replayed, len(page.Items))
	}
}

func TestAnAnswerThatIsNotOursIsNoApproval(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	for _, reply := range []string{`<html>Sign in</html>`, `{}`, `{"state":"granted","outcome":"granted"}`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply) }))
		credential, err := cs.Admin.RotateToken(t.Context(), "host")
		check(t, err)
		c, err := client.Connect(t.Context(), server.URL, credential.Token)
		if err == nil {
			_, err = c.Ask(t.Context(), contracts.OpenInput{Title: "Pay?"})
		}
		if server.Close(); err == nil {
			t.Errorf("%s passed for an approval", reply)
		}
	}
}

func TestErrorsWorkWithErrorsIsAndAs(t *testing.T) {
	eachTransport(t, func(t *testing.T, _ *embedded.Test, agent *client.Client) {
		ctx := t.Context()
		_, err := agent.Open(ctx, contracts.OpenInput{Title: "t", Quorum: 99})
		if problem, ok := errors.AsType[*contracts.Problem](err); !ok || problem.Field != "quorum" || !errors.Is(err, client.ErrInvalid) {
			t.Errorf("got %v", err)
		}
		_, notJSON := agent.Open(ctx, contracts.OpenInput{Title: "t", Content: json.RawMessage(`{`)})
		_, huge := agent.Open(ctx, contracts.OpenInput{Title: strings.Repeat("x", 9<<20)})
		_, noID := agent.Get(ctx, "")
		_, decided := agent.Decide(ctx, contracts.DecideInput{})
		agent.Close()
		_, closed := agent.Ask(ctx, contracts.OpenInput{Title: "t"})
		for got, want := range map[error]error{
			notJSON: client.ErrInvalid, huge: client.ErrTooLarge, noID: client.ErrInvalid, decided: client.ErrForbidden, closed: client.ErrClosed,
		} {
			if !errors.Is(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
	})
}

func open(t *testing.T, c *client.Client) string {
	t.Helper()
	r, err := c.Open(t.Context(), contracts.OpenInput{Title: "Pay?", TimeoutMS: 60_000})
	check(t, err)
	return r.ID
}

func TestADurableSubscriptionMissesNothing(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	subscription, err := cs.Agent.Subscribe(t.Context(), "expiries", contracts.EventExpired.Filter())
	check(t, err)
	first := open(t, cs.Agent)
	cs.Restart(time.Hour) // it expires while nobody listens

	broken := errors.New("the handler failed")
	if err := cs.Agent.Consume(t.Context(), subscription, func(contracts.Event) error { return broken }); !errors.Is(err, broken) {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	seen, done := make(chan string, 4), make(chan error)
	go func() {
		done <- cs.Agent.Consume(ctx, subscription, func(e contracts.Event) error { seen <- e.Subject; return nil })
	}()
	if id := <-seen; id != first {
		t.Fatalf("got %s, want %s again", id, first)
	}

	second := open(t, cs.Agent)
	cs.Restart(time.Hour) // and now while the consumer waits
	for id := <-seen; id != second; id = <-seen {
		if id != first {
			t.Fatalf("got %s, want %s", id, second)
		}
	}
	stop()
	if err := <-done; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func TestAWatchOverHTTPCarriesOnWhereItWas(t *testing.T) {
	t.Parallel()
	cs := embedded.StartTest(t)
	agent := overHTTP(t, cs, cs.Handler())
	events, err := agent.Watch(t.Context(), "approval")
	check(t, err)
	open(t, agent)
	cs.Restart(time.Hour)
	var types []string
	for e, err := range events {
		check(t, err)
		if types = append(types, e.Type.Filter()); e.Type == contracts.EventRunEnded {
			break
		}
	}
	if !slices.Equal(types, []string{"approval.requested", "approval.run_paused", "approval.expired", "approval.run_ended"}) {
		t.Fatal(types)
	}
}
