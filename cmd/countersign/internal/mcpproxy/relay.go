// Package mcpproxy is a proxy between an MCP client and an MCP server. It delays the tool calls
// that need approval until a person has decided.
//
// The proxy relays JSON-RPC messages, and is not itself an MCP client or server. The client and the
// server therefore negotiate the protocol version directly, schemas and numbers pass through
// unchanged, and the proxy never repeats a tool call.
package mcpproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

// shutdownTimeout is how long Serve waits for the last answers and their acknowledgements.
const shutdownTimeout = 5 * time.Second

// Config configures a proxy. Every field is required.
type Config struct {
	Rules *toolrules.Rules

	// Name and Folder are shown to approvers with each call. Together with Command they identify
	// the upstream server, so that a retried call finds its request again after the proxy restarts.
	Name, Folder string
	Command      []string

	Wait time.Duration // Wait is how long a call blocks before the client is told to retry.
	Keep time.Duration // Keep is how long a decision or a result is kept for a retry.

	// Connect connects to Countersign. It is not called until a tool call needs approval.
	Connect func(context.Context) (*client.Client, error)
	// OnRequest is called with each request that the proxy opens or joins.
	OnRequest func(*contracts.Request)
}

type proxy struct {
	Config
	downstream, upstream mcp.Connection
	store                *requestStore
	pending              *callTable

	// It ends when the upstream server does.
	upstreamCtx context.Context
	shutdownCtx context.Context // It ends at most shutdownTimeout after the session.
	handlers    sync.WaitGroup

	mu      sync.Mutex
	waiting map[jsonrpc.ID]context.CancelFunc     // These gated calls are keyed by the client's id.
	running map[jsonrpc.ID]chan *jsonrpc.Response // These upstream calls are keyed by the proxy's id.
}

// Serve relays messages until ctx ends or either connection closes, and then closes upstream. It
// returns nil unless the upstream server ended or a message could not be read.
func Serve(ctx context.Context, config Config, downstream, upstream mcp.Connection) error {
	shutdownCtx, endShutdown := context.WithCancel(context.WithoutCancel(ctx))
	defer endShutdown()
	upstreamCtx, endUpstream := context.WithCancelCause(context.WithoutCancel(ctx))
	defer endUpstream(nil)
	p := &proxy{
		Config: config, downstream: downstream, upstream: upstream, upstreamCtx: upstreamCtx, shutdownCtx: shutdownCtx,
		store: &requestStore{connect: config.Connect, keep: config.Keep}, pending: newCallTable(config.Keep),
		waiting: map[jsonrpc.ID]context.CancelFunc{}, running: map[jsonrpc.ID]chan *jsonrpc.Response{},
	}
	defer p.store.close()
	go func() { endUpstream(p.fromUpstream()) }()

	session, endSession := context.WithCancel(ctx)
	defer endSession()
	err := p.fromClient(session)
	if upstreamCtx.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the MCP server ended, or wrote something that is not MCP: %w", context.Cause(upstreamCtx))
	} else {
		endSession() // No client is waiting any more, so no further call may be released.
	}
	go func() {
		p.handlers.Wait()
		endShutdown()
	}()
	select {
	case <-shutdownCtx.Done():
	case <-time.After(shutdownTimeout):
	}
	_ = upstream.Close() // The upstream server's exit status does not affect the proxy's.
	return err
}

func (p *proxy) fromUpstream() error {
	for {
		message, err := p.upstream.Read(context.Background())
		if err != nil {
			return err
		}
		if response, ok := message.(*jsonrpc.Response); ok && p.acceptResult(response) {
			continue
		}
		// If the client has disconnected, fromClient notices it.
		_ = p.downstream.Write(context.Background(), message)
	}
}

func (p *proxy) fromClient(session context.Context) error {
	readCtx, stop := context.WithCancel(session)
	defer stop()
	defer context.AfterFunc(p.upstreamCtx, stop)()
	for {
		message, err := p.downstream.Read(readCtx)
		if errors.Is(err, io.EOF) || readCtx.Err() != nil {
			return nil
		} else if err != nil {
			return fmt.Errorf("read from the MCP client: %w", err)
		}
		if request, ok := message.(*jsonrpc.Request); !ok || p.filterRequest(session, request) {
			// If the server has disconnected, fromUpstream notices it.
			_ = p.upstream.Write(readCtx, message)
		}
	}
}

// forwardedMethods lists the methods that MCP defines, except for tools/call. Other methods are
// refused, because an unknown method might be another way to call a tool.
var forwardedMethods = []string{
	"initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen", "completion/complete",
	"tools/list", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"tasks/list", "tasks/get", "tasks/result", "tasks/cancel",
}

// filterRequest reports whether a request should be forwarded upstream unchanged. If it returns
// false, it has already handled or dropped the request.
func (p *proxy) filterRequest(session context.Context, request *jsonrpc.Request) bool {
	switch {
	case !request.IsCall():
		if request.Method == "notifications/cancelled" && p.stopWaiting(cancelledID(request)) {
			return false
		}
		return strings.HasPrefix(request.Method, "notifications/")
	case request.Method == methodCall:
		return p.filterToolCall(session, request)
	case slices.Contains(forwardedMethods, request.Method):
		return true
	}
	_ = p.answer(request.ID, &jsonrpc.Response{Error: &jsonrpc.Error{
		Code: jsonrpc.CodeMethodNotFound, Message: "Countersign passes on the methods that MCP defines, and no others",
	}})
	return false
}

// filterToolCall applies the rules to a tools/call request, and reports whether they allow it.
// Otherwise it either answers with an error or starts waiting for a decision.
func (p *proxy) filterToolCall(session context.Context, request *jsonrpc.Request) bool {
	c, err := p.readCall(request)
	if err != nil {
		_ = p.answer(request.ID, notRun(err))
		return false
	}
	verdict := p.Rules.Judge(c.Call)
	c.terms = verdict.Terms
	switch verdict.Ruling {
	case toolrules.Allow:
		return true
	case toolrules.Ask:
		err = p.startWaiting(session, c)
	default:
		err = errors.New(verdict.Reason)
	}
	if err != nil {
		_ = p.answer(request.ID, notRun(err))
	}
	return false
}

// maxWaiting limits the number of calls that wait for a decision, and so the memory that they use.
const maxWaiting = 256

func (p *proxy) startWaiting(session context.Context, c *call) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting[c.id] != nil {
		return errors.New("a call with this id is waiting already")
	} else if len(p.waiting) >= maxWaiting {
		return fmt.Errorf("%d calls are waiting already; try again when some have ended", maxWaiting)
	}
	ctx, cancel := context.WithCancel(session)
	p.waiting[c.id] = cancel
	p.handlers.Go(func() {
		defer cancel()
		p.serveGatedCall(ctx, c)
	})
	return nil
}

// stopWaiting cancels the waiting call with this client id, and reports whether there was one.
func (p *proxy) stopWaiting(id jsonrpc.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	cancel := p.waiting[id]
	if cancel != nil {
		cancel()
		delete(p.waiting, id)
	}
	return cancel != nil
}

// commitToAnswer reports whether the client still wants an answer to the call whose context is ctx.
// After it returns true, the call can no longer be cancelled.
func (p *proxy) commitToAnswer(ctx context.Context, id jsonrpc.ID) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		delete(p.waiting, id)
		return true
	}
	return false
}

func (p *proxy) answer(id jsonrpc.ID, r *jsonrpc.Response) error {
	return p.downstream.Write(context.Background(), &jsonrpc.Response{ID: id, Result: r.Result, Error: r.Error})
}

// sendUpstream sends an approved call to the upstream server, and returns a channel for its
// response. The call has an id that the proxy chose, so a cancellation from the client does not
// stop it halfway, and its result is available for a retry.
func (p *proxy) sendUpstream(request *jsonrpc.Request) <-chan *jsonrpc.Response {
	result := make(chan *jsonrpc.Response, 1)
	p.mu.Lock()
	p.running[request.ID] = result
	p.mu.Unlock()
	if p.upstream.Write(context.Background(), request) != nil {
		p.acceptResult(&jsonrpc.Response{ID: request.ID, Result: outcomeUnknown().Result})
	}
	return result
}

// acceptResult passes a response to the approved call that is waiting for it. It reports false if
// the response is not for a call that sendUpstream sent.
func (p *proxy) acceptResult(response *jsonrpc.Response) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	result := p.running[response.ID]
	if result != nil {
		result <- response
		delete(p.running, response.ID)
	}
	return result != nil
}
