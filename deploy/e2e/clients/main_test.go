//go:build clients

package clients

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/internal/standin/provider"
	"github.com/countersign/countersign/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// world is a server whose agent has the budget team, with a stand-in behind the providers anthropic and openai.
type world struct {
	*testing.T
	server *rig.Server
	admin  *client.Client
	calls  atomic.Int64 // the calls that have reached the provider
}

// newWorld starts a world. It passes answer the number of each call, which starts at 1.
func newWorld(t *testing.T, model contracts.Candidate, budget contracts.PutBudgetInput, answer func(int64, provider.Call) provider.Reply) *world {
	const key = "sk-dummy-provider-key"
	w := &world{T: t}
	upstream := httptest.NewServer(provider.Handler(key, func(c provider.Call) provider.Reply { return answer(w.calls.Add(1), c) }))
	t.Cleanup(upstream.Close)
	const file = "providers: {anthropic: {api: anthropic, url: %[1]q, key: %[2]s}, openai: {api: openai, url: %[1]q, key: %[2]s}}"
	w.server = rig.Serve(t, rig.Config(t, file, upstream.URL, key))
	w.admin = w.server.Connect(w.server.HTTP, "admin")
	budget.Name, budget.Currency, budget.Catalogue = "team", "USD", "models"
	rig.Got(w.admin.PutCatalogue(t.Context(), contracts.PutCatalogueInput{Name: "models", Currency: "USD", Candidates: []contracts.Candidate{model}}))(t)
	rig.Got(w.admin.PutBudget(t.Context(), budget))(t)
	rig.Got(w.admin.UpdatePrincipal(t.Context(), contracts.UpdatePrincipalInput{Name: "agent", Budget: new("team")}))(t)
	return w
}

// examples returns the absolute path of a file in the folder examples.
func (w *world) examples(path string) string {
	return rig.Got(filepath.Abs(filepath.Join("../../../examples", path)))(w)
}

// command returns a command that has its own home folder, and knows of no provider but the server.
func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd, token := rig.Command(w, program, args...), w.server.Token("agent")
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.TempDir(),
		"ANTHROPIC_BASE_URL=" + w.server.HTTP + "/models/anthropic", "ANTHROPIC_API_KEY=" + token,
		"OPENAI_BASE_URL=" + w.server.HTTP + "/models/openai/v1", "OPENAI_API_KEY=" + token,
	}
	return cmd
}

func (w *world) spend() *contracts.Spend {
	return rig.Got(w.admin.Spend(w.Context(), contracts.SpendInput{Name: "team"}))(w)
}

// counts checks the budget's figures, once no call is in flight.
func (w *world) counts(spent, unknown contracts.Decimal, calls int) {
	w.Helper()
	rig.Eventually(w, "no call is in flight", func() bool { return w.spend().InFlight == "0" })
	s := w.spend()
	w.same([]any{s.Spent, s.Unknown, s.Calls, w.calls.Load()}, []any{spent, unknown, calls, calls})
}

func (w *world) requests() []contracts.Request {
	return rig.Got(w.admin.List(w.Context(), contracts.ListInput{}))(w).Items
}

// question returns the first request, once there is one. It fails if the agent ends before that.
func (w *world) question(agent *rig.Process) contracts.Request {
	w.Helper()
	rig.Eventually(w, "a person is asked", func() bool { return agent.Ended() || len(w.requests()) > 0 })
	if agent.Ended() {
		w.Fatal("the agent ended without waiting for a person")
	}
	return w.requests()[0]
}

func (w *world) decide(r contracts.Request, verdict contracts.Verdict) {
	w.Helper()
	rig.Got(w.admin.Decide(w.Context(), contracts.DecideInput{ID: r.ID, Verdict: verdict, Digest: r.Digest}))(w)
}

func (w *world) same(have, want any) {
	w.Helper()
	if fmt.Sprint(have) != fmt.Sprint(want) {
		w.Fatalf("got  %v\nwant %v", have, want)
	}
}

// ended checks a client's exit status, and that it printed each of the texts.
func (w *world) ended(r rig.Result, status int, texts ...string) {
	w.Helper()
	for _, text := range texts {
		if r.Status != status || !strings.Contains(r.Stdout, text) {
			w.Fatalf("got status %d, want status %d and the text %q:\n%s%s", r.Status, status, text, r.Stdout, r.Stderr)
		}
	}
}
