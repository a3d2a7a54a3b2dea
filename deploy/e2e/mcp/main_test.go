// Package mcp_test calls the MCP tools of the real binary with the official Go client,
// on standard input and output and over HTTP.
package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m)) }

// world is a server and a reviewer. The principal insider is set up as internal.
type world struct {
	*rig.Server
	t        *testing.T
	stdio    bool
	reviewer *client.Client
}

func onBothTransports(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, transport == "stdio"))
		})
	}
}

func newWorld(t *testing.T, stdio bool) *world {
	s := rig.Serve(t, "--mcp-internal", "insider")
	s.Add("reviewer", contracts.Operator, "finance")
	s.Add("insider", contracts.Agent)
	return &world{Server: s, t: t, stdio: stdio, reviewer: s.Connect(s.HTTP, "reviewer")}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// model is an MCP client.
type model struct {
	*mcp.ClientSession
	t       *testing.T
	changed <-chan struct{} // receives when the server says that its tools have changed
}

func (w *world) model(principal string) model {
	w.t.Helper()
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: w.HTTP + "/mcp", HTTPClient: &http.Client{Transport: bearer(w.Token(principal))}}
	if w.stdio {
		transport = &mcp.CommandTransport{Command: w.As(principal, "mcp", fmt.Sprintf("--internal=%t", principal == "insider"))}
	}
	changed := make(chan struct{}, 16)
	options := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} }}
	session := rig.Got(mcp.NewClient(&mcp.Implementation{Name: "model"}, options).Connect(w.t.Context(), transport, nil))(w.t)
	w.t.Cleanup(func() { _ = session.Close() }) // the server may be gone
	return model{session, w.t, changed}
}

// result is a tool's answer, read from its text as a model would.
type result struct {
	Text   string `json:"-"`
	Failed bool   `json:"-"`

	ID, Status, Reason, Next, Proof string
	Content                         json.RawMessage
}

func (m model) try(ctx context.Context, tool, format string, args ...any) result {
	out, err := m.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(format, args...))})
	if err != nil {
		return result{Text: err.Error(), Failed: true}
	}
	var r result
	for _, content := range out.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			r.Text += text.Text
		}
	}
	r.Failed = out.IsError || json.Unmarshal([]byte(r.Text), &r) != nil
	return r
}

func (m model) call(tool, format string, args ...any) result {
	m.t.Helper()
	r := m.try(m.t.Context(), tool, format, args...)
	if r.Failed {
		m.t.Fatalf("%s failed: %s", tool, r.Text)
	}
	return r
}

func (m model) refused(says, tool, format string, args ...any) string {
	m.t.Helper()
	r := m.try(m.t.Context(), tool, format, args...)
	if !r.Failed || !strings.Contains(r.Text, says) {
		m.t.Fatalf("%s answered %s, want a failure with %q", tool, r.Text, says)
	}
	return r.Text
}

func (m model) ask(key, content string) string {
	m.t.Helper()
	return m.call("ask_approval", `{"title":"Refund?","key":%q,"editable":true,"content":%s}`, key, content).ID
}

func (m model) wait(id string) result {
	m.t.Helper()
	return m.call("wait_for_approval", `{"id":%q}`, id)
}

// await calls until there is a final answer, as the tool's description says to.
func (m model) await(id string) <-chan result {
	final := make(chan result, 1)
	go func() {
		for {
			if r := m.try(m.t.Context(), "wait_for_approval", `{"id":%q}`, id); r.Status != "pending" && r.Status != "decided" {
				final <- r
				return
			}
		}
	}()
	return final
}

func (w *world) decide(id string, in contracts.DecideInput) {
	w.t.Helper()
	in.ID, in.Digest = id, w.get(id).Digest
	rig.Got(w.reviewer.Decide(w.t.Context(), in))(w.t)
}

func (w *world) approve(id string) {
	w.t.Helper()
	w.decide(id, contracts.DecideInput{Verdict: contracts.Approve})
}

func (w *world) get(id string) *contracts.Request {
	w.t.Helper()
	return rig.Got(w.reviewer.Get(w.t.Context(), id))(w.t)
}

func (w *world) admin(args ...string) {
	w.t.Helper()
	if r := rig.Run(w.t, w.As("admin", args...)); r.Status != 0 {
		w.t.Fatalf("%v: %s", args, r.Stderr)
	}
}

func contains(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in %.2000s", text, output)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}
