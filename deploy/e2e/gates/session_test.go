package gates_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

const shopRules = `
rules:
  - allow: [look, environment, grow]
  - deny: wipe
    reason: never
  - ask: refund
    role: finance
  - ask: refund
    args: {amount: "> 1000"}
    quorum: 2
  - deny: refund
    args: {to: blocked}
  - ask: hurry
    timeout: 1ms
`

func (w *world) shop() []string { return []string{rig.Got(os.Executable())(w.t), "shop", w.dir} }

func (w *world) proxyCommand(flags ...string) *exec.Cmd {
	ours := []string{"mcp-proxy", "--name", "shop", "--wait", "1h", "--rules", rig.File(w.t, "rules.yaml", shopRules)}
	return w.command(slices.Concat(ours, flags, []string{"--"}, w.shop())...)
}

// session is the official Go client, connected to a process.
type session struct {
	*mcp.ClientSession
	w                   *world
	cmd                 *exec.Cmd
	in                  io.Closer
	sent, received, log rig.Output
	wait                func() error
	listChanged         chan struct{}
}

func (w *world) proxy(flags ...string) *session {
	w.t.Helper()
	return w.connect(w.proxyCommand(flags...))
}

func (w *world) connect(cmd *exec.Cmd) *session {
	w.t.Helper()
	s := &session{w: w, cmd: cmd, listChanged: make(chan struct{}, 16)}
	in, out := rig.Got(cmd.StdinPipe())(w.t), rig.Got(cmd.StdoutPipe())(w.t)
	cmd.Stderr, s.in, s.wait = &s.log, in, sync.OnceValue(cmd.Wait)
	rig.Must(w.t, cmd.Start())
	c := mcp.NewClient(&mcp.Implementation{Name: "agent"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.listChanged <- struct{}{} },
	})
	s.ClientSession = rig.Got(c.Connect(w.t.Context(), &mcp.IOTransport{
		Reader: io.NopCloser(io.TeeReader(out, &s.received)),
		Writer: struct {
			io.Writer
			io.Closer
		}{io.MultiWriter(in, &s.sent), in},
	}, &mcp.ClientSessionOptions{ProtocolVersion: w.protocol}))(w.t)
	return s
}

// end closes the session, and returns when the proxy has ended.
func (s *session) end() {
	s.w.t.Helper()
	_ = s.Close()
	rig.Must(s.w.t, s.wait())
}

// crash is kill -9.
func (s *session) crash() { rig.Must(s.w.t, s.cmd.Process.Kill()) }

// settle returns when the proxy has read all that the client has sent.
func (s *session) settle() {
	s.w.t.Helper()
	rig.Got(s.ReadResource(s.w.t.Context(), &mcp.ReadResourceParams{URI: "shop:hours"}))(s.w.t)
}

// toolCall is a call that is under way.
type toolCall struct {
	s      *session
	cancel context.CancelFunc
	done   chan struct{}
	result *mcp.CallToolResult
	err    error
}

// call returns once the call is sent.
func (s *session) call(tool, arguments string) *toolCall {
	s.w.t.Helper()
	ctx, cancel := context.WithTimeout(s.w.t.Context(), rig.WaitLimit)
	c, before := &toolCall{s: s, cancel: cancel, done: make(chan struct{})}, s.count("tools/call")
	go func() {
		defer close(c.done)
		c.result, c.err = s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	}()
	rig.Eventually(s.w.t, "the call is sent", func() bool { return s.count("tools/call") > before })
	return c
}

func (s *session) count(method string) int { return strings.Count(s.sent.String(), `"`+method+`"`) }

// timeOut ends the call as its deadline would, and returns when the proxy knows.
func (c *toolCall) timeOut() {
	c.s.w.t.Helper()
	before := c.s.count("notifications/cancelled")
	c.cancel()
	rig.Eventually(c.s.w.t, "the cancellation is sent", func() bool { return c.s.count("notifications/cancelled") > before })
	c.s.settle()
}

func (c *toolCall) text() (text string) {
	c.s.w.t.Helper()
	<-c.done
	rig.Must(c.s.w.t, c.err)
	for _, content := range c.result.Content {
		text += content.(*mcp.TextContent).Text + "\n"
	}
	return text
}

func (c *toolCall) succeeds(texts ...string) {
	c.s.w.t.Helper()
	contains(c.s.w.t, c.text(), texts...)
	equal(c.s.w.t, "isError", c.result.IsError, false)
}

func (c *toolCall) fails(texts ...string) {
	c.s.w.t.Helper()
	contains(c.s.w.t, c.text(), texts...)
	equal(c.s.w.t, "isError", c.result.IsError, true)
}
