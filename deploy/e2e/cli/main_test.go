// Package cli_test runs the countersign command against a real server.
package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// absentID is well formed, and no record has it.
const absentID = "01ARZ3NDEKTSV4RRFFQ69G5FAV"

var idForm = regexp.MustCompile(`\b[0-9A-Z]{26}\b`)

// world is a server, with clients that prepare its state and check what a command did.
type world struct {
	*rig.Server
	t            *testing.T
	agent, admin *client.Client
}

// newWorld starts a server that only t uses, and lets t run in parallel with other tests.
func newWorld(t *testing.T, args ...string) *world {
	t.Helper()
	t.Parallel()
	return around(t, rig.Serve(t, args...))
}

func around(t *testing.T, s *rig.Server) *world {
	t.Helper()
	return &world{Server: s, t: t, agent: s.Connect(s.HTTP, "agent"), admin: s.Connect(s.HTTP, "admin")}
}

// step runs a subtest on the same server.
func (w *world) step(name string, f func(t *testing.T, w *world)) {
	w.t.Run(name, func(t *testing.T) {
		inner := *w
		inner.t = t
		f(t, &inner)
	})
}

// run runs a command as the named principal, to its end.
func (w *world) run(name string, args ...string) result {
	w.t.Helper()
	return run(w.t, w.As(name, args...))
}

// withToken runs a command that has a token and the server's URL, and no data folder.
func (w *world) withToken(token string, args ...string) result {
	w.t.Helper()
	return run(w.t, withEnv(bare(w.t, args...), "COUNTERSIGN_URL="+w.HTTP, "COUNTERSIGN_TOKEN="+token))
}

// start starts a command as the named principal.
func (w *world) start(name string, args ...string) process {
	w.t.Helper()
	return start(w.t, w.As(name, args...))
}

// ask starts the agent's ask, and returns once its request is open.
func (w *world) ask(args ...string) (p process, id string) {
	w.t.Helper()
	p = w.start("agent", append([]string{"ask"}, args...)...)
	p.Await("countersign approve")
	return p, idForm.FindString(p.Stderr.String())
}

// open opens a request as the agent.
func (w *world) open(in contracts.OpenInput) *contracts.Request {
	w.t.Helper()
	if in.Title == "" {
		in.Title = "Deploy?"
	}
	return rig.Got(w.agent.Open(w.t.Context(), in))(w.t)
}

func (w *world) get(id string) *contracts.Request {
	w.t.Helper()
	return rig.Got(w.admin.Get(w.t.Context(), id))(w.t)
}

func (w *world) requests() []contracts.Request {
	w.t.Helper()
	return rig.Got(w.admin.List(w.t.Context(), contracts.ListInput{}))(w.t).Items
}

// escalated returns a request that has expired, and gone on to the role manager.
func (w *world) escalated() *contracts.Request {
	w.t.Helper()
	id := w.open(contracts.OpenInput{TimeoutMS: 1, Escalate: []contracts.Escalation{{Role: "manager"}}}).ID
	rig.Eventually(w.t, "the request is escalated", func() bool { return w.get(id).EscalatedTo != "" })
	return w.get(id)
}

// decide gives admin's verdict on a request without editing it.
func (w *world) decide(id string, in contracts.DecideInput) {
	w.t.Helper()
	in.ID, in.Digest = id, w.get(id).Digest
	rig.Got(w.admin.Decide(w.t.Context(), in))(w.t)
}

func (w *world) approve(id string) {
	w.t.Helper()
	w.decide(id, contracts.DecideInput{Verdict: contracts.Approve})
}

// undecided checks that a request is pending, with no vote.
func (w *world) undecided(id string) {
	w.t.Helper()
	if r := w.get(id); r.State != contracts.StatePending || len(r.Votes) > 0 {
		w.t.Errorf("the request is %s, with the votes %+v", r.State, r.Votes)
	}
}

// bare returns a command with no identity and no data folder. By default it connects to a port on
// which nothing listens. It never uses the default port, where a developer's own server may be
// listening.
func bare(t *testing.T, args ...string) *exec.Cmd {
	return withEnv(rig.Command(t, rig.Binary, args...), "COUNTERSIGN_URL=http://"+rig.Address(t))
}

func withEnv(cmd *exec.Cmd, variables ...string) *exec.Cmd {
	cmd.Env = append(cmd.Env, variables...)
	return cmd
}

func withInput(cmd *exec.Cmd, input string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(input)
	return cmd
}

type process struct {
	*rig.Process
	t *testing.T
}

func start(t *testing.T, cmd *exec.Cmd) process {
	t.Helper()
	return process{rig.Start(t, cmd), t}
}

func (p process) wait() result {
	p.t.Helper()
	return result{p.Wait(), p.t}
}

// result is how a command ended. Its checks can be chained.
type result struct {
	rig.Result
	t *testing.T
}

func run(t *testing.T, cmd *exec.Cmd) result {
	t.Helper()
	return result{rig.Run(t, cmd), t}
}

func (r result) exits(status int) result {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("exit status %d, want %d\nstdout: %q\nstderr: %q", r.Status, status, r.Stdout, r.Stderr)
	}
	return r
}

// prints checks that standard output holds each of the texts.
func (r result) prints(texts ...string) result {
	r.t.Helper()
	contains(r.t, r.Stdout, texts...)
	return r
}

// printsOnly checks the whole of standard output.
func (r result) printsOnly(text string) result {
	r.t.Helper()
	equal(r.t, "standard output", r.Stdout, text)
	return r
}

// says checks that standard error holds each of the texts.
func (r result) says(texts ...string) result {
	r.t.Helper()
	contains(r.t, r.Stderr, texts...)
	return r
}

// column returns one cell of each row that a table has under its heading.
func (r result) column(n int) (cells []string) {
	for _, row := range slices.Collect(strings.Lines(r.Stdout))[min(1, len(r.Stdout)):] {
		cells = append(cells, strings.Fields(row)[n])
	}
	return cells
}

// decode reads output that must be one line of JSON.
func decode[T any](t *testing.T, output string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &v); err != nil || strings.Count(output, "\n") != 1 {
		t.Fatalf("not one line of JSON (%v): %q", err, output)
	}
	return v
}

func contains(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in %q", text, output)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

func same(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}
