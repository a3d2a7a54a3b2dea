package systemtest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/sirupsen/logrus"
	logtest "github.com/sirupsen/logrus/hooks/test"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

const minuteMS = 60_000

// world is the whole system on loopback, with a clock that the test moves.
type world struct {
	*testing.T
	ctx    context.Context
	cfg    services.Config
	system *services.System
	clock  *clock.Manual
	logged *logtest.Hook
	tokens map[string]string

	// These are connected over NATS.
	admin, agent, reviewer *client.Client
}

func newWorld(t *testing.T, adjust ...func(*services.Config)) *world {
	t.Parallel()
	return startWorld(t, adjust...)
}

func startWorld(t *testing.T, adjust ...func(*services.Config)) *world {
	ctx, cancel := context.WithTimeout(t.Context(), 15*time.Minute)
	t.Cleanup(cancel)
	log, logged := logtest.NewNullLogger()
	log.SetLevel(logrus.DebugLevel)
	w := &world{T: t, ctx: ctx, clock: clock.NewManual(time.Date(2030, 1, 1, 9, 0, 0, 0, time.UTC)), logged: logged, tokens: map[string]string{}}
	w.cfg = services.Config{
		Dir: datadir.Dir(t.TempDir()), HTTP: "127.0.0.1:0", NATS: "127.0.0.1:0",
		MaxPendingApprovals: 100, MaxSessions: 100, MaxOpenDrafts: 100, Clock: w.clock, Log: log,
	}
	for _, f := range adjust {
		f(&w.cfg)
	}
	w.system = w.start(w.cfg)
	for _, name := range []string{"admin", "agent", "host"} {
		w.tokens[name] = got(w.cfg.Dir.Token(name))(w)
	}
	w.admin, w.agent = w.overNATS("admin"), w.overNATS("agent")
	w.reviewer = w.add("reviewer", contracts.Operator)
	return w
}

// deafClock is a clock whose timers never fire.
type deafClock struct{ clock.Clock }

func (deafClock) Alarm(time.Time) (<-chan time.Time, func()) { return nil, func() {} }

func withoutTimers(cfg *services.Config) { cfg.Clock = deafClock{cfg.Clock} }

func (w *world) start(cfg services.Config) *services.System {
	w.Helper()
	system := got(services.Start(w.ctx, cfg))(w)
	w.Cleanup(func() { w.must(system.Stop()) })
	return system
}

// addReplica starts one more approval service, as another process would.
func (w *world) addReplica() *services.System {
	cfg := w.cfg
	cfg.NATSURL, cfg.Only = w.system.Endpoints.NATS, []string{"approval"}
	return w.start(cfg)
}

func (w *world) stop() {
	w.Helper()
	for _, c := range []*client.Client{w.admin, w.agent, w.reviewer} {
		c.Close()
	}
	w.must(w.system.Stop())
}

// restart starts the system again, on new ports and with new clients.
func (w *world) restart(downtime time.Duration) {
	w.Helper()
	w.stop()
	w.clock.Advance(downtime)
	w.system = w.start(w.cfg)
	w.admin, w.agent, w.reviewer = w.overNATS("admin"), w.overNATS("agent"), w.overNATS("reviewer")
}

func (w *world) connect(url, name string) *client.Client {
	w.Helper()
	c := got(client.Connect(w.ctx, url, w.tokens[name]))(w)
	w.Cleanup(c.Close)
	return c
}

func (w *world) overNATS(name string) *client.Client { return w.connect(w.system.Endpoints.NATS, name) }
func (w *world) overHTTP(name string) *client.Client { return w.connect(w.system.Endpoints.HTTP, name) }

// eachTransport runs a test once over NATS and once over HTTP.
func eachTransport(t *testing.T, test func(w *world, as func(name string) *client.Client), adjust ...func(*services.Config)) {
	t.Parallel()
	t.Run("NATS", func(t *testing.T) { w := newWorld(t, adjust...); test(w, w.overNATS) })
	t.Run("HTTP", func(t *testing.T) { w := newWorld(t, adjust...); test(w, w.overHTTP) })
}

func (w *world) add(name string, kind contracts.Kind, roles ...string) *client.Client {
	w.Helper()
	w.tokens[name] = got(w.admin.AddPrincipal(w.ctx, contracts.AddPrincipalInput{Name: name, Kind: kind, Roles: roles}))(w).Token
	return w.overNATS(name)
}

// plainNATS logs in as a principal with nothing but the NATS client.
func (w *world) plainNATS(name string) *nats.Conn {
	w.Helper()
	conn := got(nats.Connect(w.system.Endpoints.NATS,
		nats.UserInfo(name, w.tokens[name]), nats.CustomInboxPrefix(contracts.InboxPrefix(name)),
		nats.NoReconnect(), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	))(w)
	w.Cleanup(conn.Close)
	return conn
}

// inside logs in to NATS with one of the services' own keys.
func (w *world) inside(key func(datadir.Keys) datadir.Key) jetstream.JetStream {
	w.Helper()
	k := key(got(w.cfg.Dir.Keys())(w))
	conn := got(nats.Connect("", nats.InProcessServer(w.system), nats.Nkey(k.Public, k.Sign), nats.NoReconnect()))(w)
	w.Cleanup(conn.Close)
	return got(jetstream.New(conn))(w)
}

func (w *world) private() jetstream.JetStream {
	return w.inside(func(k datadir.Keys) datadir.Key { return k.Services })
}

func (w *world) steward() jetstream.JetStream {
	return w.inside(func(k datadir.Keys) datadir.Key { return k.Steward })
}

// writes returns the number of writes that the approval service has stored so far.
func (w *world) writes() (n uint64) {
	js := w.private()
	for _, stream := range []string{"KV_countersign_approval", "KV_countersign_approval_bodies"} {
		n += got(js.Stream(w.ctx, stream))(w).CachedInfo().State.LastSeq
	}
	return n
}

func (w *world) open(in contracts.OpenInput) *contracts.Request {
	w.Helper()
	if in.Title == "" {
		in.Title = "Go ahead?"
	}
	return got(w.agent.Open(w.ctx, in))(w)
}

func approval(r *contracts.Request) contracts.DecideInput {
	return contracts.DecideInput{ID: r.ID, Verdict: contracts.Approve, Digest: r.Digest}
}

func (w *world) approve(r *contracts.Request) *contracts.Request {
	w.Helper()
	return got(w.reviewer.Decide(w.ctx, approval(r)))(w)
}

func (w *world) state(id string) contracts.State {
	w.Helper()
	return got(w.admin.Get(w.ctx, id))(w).State
}

var errEnd = errors.New("that was the last event")

// events returns the approval events in the callers' stream. It opens one more request and reads up
// to that request's events. The stream keeps order, so no earlier event is still on its way.
func (w *world) events() (events []contracts.Event) {
	w.Helper()
	last := got(w.admin.Open(w.ctx, contracts.OpenInput{Title: "The end"}))(w)
	got(w.admin.Cancel(w.ctx, contracts.CancelInput{ID: last.ID}))(w)
	subscription := got(w.admin.Subscribe(w.ctx, strings.ToLower(last.ID), "approval"))(w)
	err := w.admin.Consume(w.ctx, subscription, func(e contracts.Event) error {
		if e.Subject == last.ID {
			return errEnd
		}
		if e.Data.Owner != "admin" {
			events = append(events, e)
		}
		return nil
	})
	w.is(err, errEnd)
	return events
}

func names(events []contracts.Event) string {
	var all []string
	for _, e := range events {
		all = append(all, strings.TrimPrefix(e.Type.Filter(), "approval."))
	}
	return strings.Join(all, " ")
}

// eventually blocks until condition is true.
func (w *world) eventually(what string, condition func() bool) {
	w.Helper()
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for giveUp := time.After(time.Minute); !condition(); {
		select {
		case <-poll.C:
		case <-giveUp:
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

func raw(s string) json.RawMessage { return json.RawMessage(s) }

// checker is a world, or a fixture that is built on one.
type checker interface {
	Helper()
	must(error)
}

// got unwraps the result of a call that must succeed: got(call())(w).
func got[T any](v T, err error) func(checker) T {
	return func(w checker) T {
		w.Helper()
		w.must(err)
		return v
	}
}

// failure is the error of a call whose result does not matter.
func failure[T any](_ T, err error) error { return err }

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("unexpected error: %v", err)
	}
}

func (w *world) is(err, want error) contracts.Problem {
	w.Helper()
	if !errors.Is(err, want) {
		w.Fatalf("got %v, want %v", err, want)
	}
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		return *problem
	}
	return contracts.Problem{}
}

func (w *world) same(have, want any) {
	w.Helper()
	if fmt.Sprint(have) != fmt.Sprint(want) {
		w.Fatalf("got  %.2000s\nwant %.2000s", fmt.Sprint(have), fmt.Sprint(want))
	}
}

func (w *world) contains(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Fatalf("%q lacks %q", text, part)
		}
	}
}

// sameJSON compares two answers field by field.
func (w *world) sameJSON(have, want any) {
	w.Helper()
	w.same(string(got(json.Marshal(have))(w)), string(got(json.Marshal(want))(w)))
}
