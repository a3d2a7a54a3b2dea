// Package server tests `countersign serve` as a process: how it starts, stops,
// dies and is deployed.
package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// boundedContext returns a context that ends if the test hangs.
func boundedContext(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), rig.WaitLimit)
	t.Cleanup(cancel)
	return ctx
}

// succeed runs cmd, and returns what it printed on standard output.
func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	result := rig.Run(t, cmd)
	if result.Status != 0 {
		t.Fatalf("%s: exit status %d\n%s%s", cmd, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func decode[T any](t *testing.T, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%q is not a %T: %v", text, v, err)
	}
	return v
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// answered repeats a call that is safe to repeat, until the server answers it.
func answered[In, Out any](ctx context.Context, call func(context.Context, In) (Out, error), in In) (Out, error) {
	retry := time.NewTicker(20 * time.Millisecond)
	defer retry.Stop()
	for {
		out, err := call(ctx, in)
		if !errors.Is(err, client.ErrUnavailable) {
			return out, err
		}
		select {
		case <-retry.C:
		case <-ctx.Done():
			return out, errors.Join(ctx.Err(), err)
		}
	}
}

func approval(r *contracts.Request) contracts.DecideInput {
	return contracts.DecideInput{ID: r.ID, Verdict: contracts.Approve, Digest: r.Digest}
}

var waitingLine = regexp.MustCompile(`Request (\w+) is waiting`)

// waitingOn returns the id of the request that an ask process has opened.
func waitingOn(ask *rig.Process) string {
	ask.Await(" is waiting")
	return waitingLine.FindStringSubmatch(ask.Stderr.String())[1]
}

// approveAtThePrompt runs an approve command, and answers its question with yes.
func approveAtThePrompt(t *testing.T, approve *exec.Cmd) {
	t.Helper()
	approve.Stdin = strings.NewReader("y\n")
	mustContain(t, succeed(t, approve), "is approved")
}

func mustEndApproved(t *testing.T, ask *rig.Process) rig.Result {
	t.Helper()
	result := ask.Wait()
	if result.Status != 0 || !strings.Contains(result.Stderr, "Approved by admin") {
		t.Fatalf("ask ended with status %d, want an approval by admin:\n%s", result.Status, result.Stderr)
	}
	return result
}

// eventStream opens the approval service's events. The caller closes its body.
func eventStream(t *testing.T, url, token, lastID string) *http.Response {
	t.Helper()
	request := rig.Got(http.NewRequestWithContext(boundedContext(t), http.MethodGet, url+"/v1/events?filter=approval", nil))(t)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Last-Event-ID", lastID)
	response, err := http.DefaultClient.Do(request)
	rig.Must(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET /v1/events: %s", response.Status)
	}
	return response
}
