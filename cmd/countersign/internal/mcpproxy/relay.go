// Package mcpproxy stands between an MCP client and a server, and holds back the
// tool calls that need a person.
//
// It relays JSON-RPC messages, and is not itself an MCP client or server. So the two
// ends agree on a protocol version by themselves, schemas and numbers pass as they
// were written, and nothing here repeats a call.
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

// shutdownTimeout is how long the last answers and their receipts may take.
const shutdownTimeout = 5 * time.Second

// Config is what a proxy needs. Every field is required.
type Config struct {
	Rules *toolrules.Rules

	// Name and Folder are shown with each call. With Command they tell this upstream
	// server from others, so that its calls are joined again after a restart.
	Name, Folder string
	Command      []string

	Wait time.Duration // how long one call is held
	Keep time.Duration // how long an answer is kept for a repeat

	// Connect reaches Countersign. It is not called before a call asks.
	Connect   func(context.Context) (*client.Client, error)
	OnRequest func(*contracts.Request)
}

type proxy struct {
	Config
	downstream, upstream mcp.Connection
	store                *requestStore
	pending              *callTable

	upstreamCtx context.Context
	shutdownCtx context.Context // ends windDown after the session
	handlers    sync.WaitGroup

	mu      sync.Mutex
	waiting map[jsonrpc.ID]context.CancelFunc     // by the client's id
	running map[jsonrpc.ID]chan *jsonrpc.Response // by ours
}

// Serve relays until ctx or one of the connections ends, and closes upstream. It
// returns nil unless the upstream server ended, or a message could not be read.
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
		endSession() // nobody waits any more, so nothing more is released
	}
	go func() {
		p.handlers.Wait()
		endShutdown()
	}()
	select {
	case <-shutdownCtx.Done():
	case <-time.After(shutdownTimeout):
	}
	_ = upstream.Close() // its exit status says nothing about ours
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
		_ = p.downstream.Write(context.Background(), message) // fromClient sees the client go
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
			_ = p.upstream.Write(readCtx, message) // fromUpstream sees the server go
		}
	}
}

// forwardedMethods are the methods that MCP defines, but for tools/call. Any other might be
// a second way to call a tool.
var forwardedMethods = []string{
	"initialize", "server/discover", "ping", "logging/setLevel", "subscriptions/listen", "completion/complete",
	"tools/list", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"tasks/list", "tasks/get", "tasks/result", "tasks/cancel",
}

// filterRequest reports whether a request goes upstream as it is. If not, it is dealt with.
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

func (p *proxy) filterToolCall(session context.Context, request *jsonrpc.Request) bool {
	c, err := p.readCall(request)
	if err != nil {
		_ = p.answer(request.ID, notRun(err))
		return false
	}
	verdict := p.Rules.Judge(c.Call)
	switch c.terms = verdict.Terms; verdict.Action {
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

// maxWaiting bounds the memory that held calls take.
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

// stopWaiting ends the wait of the client's call, and reports whether there was one.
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

// commitToAnswer reports whether the client wants an answer to the call that has ctx.
// From then on, a cancellation comes too late.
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

// sendUpstream sends a released call upstream. It has an id of our own, so the client's
// giving up does not stop it halfway, and its result is there for the repeat.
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

// acceptResult takes the response to a released call, and reports whether it is one.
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
