// Package mcpproxy is a proxy between an MCP client and an MCP server. It delays the tool calls
// that need approval until a person has decided.
//
// The proxy relays JSON-RPC messages, and is not itself an MCP client or server. The client and the
// server therefore negotiate the protocol version directly, schemas and numbers pass through
// unchanged, and the proxy never repeats a tool call.
package mcpproxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

// shutdownTimeout is how long Serve waits for the last answers and their acknowledgements.
const shutdownTimeout = 5 * time.Second

// Config configures a proxy. Every field is required unless it says otherwise.
type Config struct {
	// Rules judge each call. An approved call must also pass the rules that CurrentRules returns at that time.
	// If Rules is nil, the principal's rule set is read from the server for each of those two steps.
	Rules        *toolrules.Rules
	CurrentRules func() (*toolrules.Rules, error)
	RulesFile    string // RulesFile is the absolute path of the rules, if they are from a file.

	// Name and Folder are shown to approvers with each call. Together with Command they identify
	// the upstream server, so that a retried call finds its request again after the proxy restarts.
	// For a server that speaks HTTP, Command is its URL.
	Name, Folder string
	Command      []string

	// ServerRoot is the folder in which the upstream server resolves relative paths, if the user has stated it.
	// Approvers then see it instead of Folder.
	ServerRoot string

	Wait          time.Duration // Wait is how long a call blocks before the client is told to retry.
	Keep          time.Duration // Keep is how long a decision or a result is kept for a retry.
	WithdrawAfter time.Duration // WithdrawAfter is how long a request stays pending while no call waits for it.

	// Connect connects to Countersign. It is not called until a tool call needs the server.
	Connect func(context.Context) (*client.Client, error)
	// OnRequest is called with each request that the proxy opens or joins.
	OnRequest func(*contracts.Request)
	// HowToDecide returns a sentence that tells the client's user where to decide a request.
	HowToDecide func(*contracts.Request) string
	// Logf prints a line for the person who runs the proxy.
	Logf func(format string, args ...any)
	// OnExit is called if requests are pending when the session ends. It should arrange for Withdraw to run
	// in a process that outlives the proxy.
	OnExit func([]Withdrawal)
}

type proxy struct {
	Config
	sessionID  string // It limits a grant to this run of the proxy.
	downstream *downstream
	upstream   Upstream
	store      *requestStore
	pending    *callTable
	open       *openRequests
	tools      *toolList
	otherRoots atomic.Bool // The client has named a root that is not ServerRoot.
	taskNotes  sync.Map    // It maps the id of a task to the note about the edit of its call.

	endSession  context.CancelFunc // It cancels all waiting calls, and makes Serve return.
	upstreamCtx context.Context    // It ends when the upstream server does.
	shutdownCtx context.Context    // It ends at most shutdownTimeout after the session.
	handlers    sync.WaitGroup

	mu       sync.Mutex
	closing  bool                         // No more handlers may start.
	waiting  map[idKey]context.CancelFunc // These gated calls are keyed by the client's id.
	running  map[idKey]chan *message      // These upstream calls are keyed by the proxy's id.
	watchers map[idKey]func(*message)     // These read or amend the response to a forwarded request.
}

// Serve relays messages between upstream and a client that writes to in and reads from out, until ctx ends or
// either side closes. It then closes upstream. It returns nil unless the upstream server ended or a message could
// not be read.
func Serve(ctx context.Context, config Config, in, out *os.File, upstream Upstream) error {
	shutdownCtx, endShutdown := context.WithCancel(context.WithoutCancel(ctx))
	defer endShutdown()
	upstreamCtx, endUpstream := context.WithCancelCause(context.WithoutCancel(ctx))
	defer endUpstream(nil)
	session, endSession := context.WithCancel(ctx)
	defer endSession()
	store := &requestStore{connect: config.Connect, keep: config.Keep}
	defer store.close()
	p := &proxy{
		Config: config, downstream: &downstream{in: in, out: out, batches: map[idKey]*batch{}}, upstream: upstream,
		sessionID: rand.Text(), store: store, pending: newCallTable(config.Keep),
		open:       &openRequests{store: store, after: config.WithdrawAfter, requests: map[string]*openRequest{}},
		tools:      &toolList{schemas: map[string][]byte{}, upToDate: map[string]bool{}},
		endSession: endSession, upstreamCtx: upstreamCtx, shutdownCtx: shutdownCtx,
		waiting: map[idKey]context.CancelFunc{}, running: map[idKey]chan *message{}, watchers: map[idKey]func(*message){},
	}
	go func() { endUpstream(upstream.receive(p.fromUpstream)) }()
	inputEnded := make(chan error, 1)
	go func() { inputEnded <- p.downstream.read(func(m *message) { p.fromClient(session, m) }) }()

	var err error
	select {
	case <-session.Done():
	case <-upstreamCtx.Done():
		err = fmt.Errorf("the MCP server ended: %w", context.Cause(upstreamCtx))
	case err = <-inputEnded:
		endSession() // No client is waiting any more, so no further call may be released.
		if err != nil {
			err = fmt.Errorf("read from the MCP client: %w", err)
		}
	}
	p.shutDown(endShutdown)
	return err
}

// shutDown hands over the pending requests first, because a client may kill the proxy soon after it has told it to exit.
func (p *proxy) shutDown(endShutdown context.CancelFunc) {
	p.mu.Lock()
	p.closing = true
	p.mu.Unlock()
	if withdrawals := p.open.handOver(); len(withdrawals) > 0 {
		p.OnExit(withdrawals)
	}
	go func() {
		p.handlers.Wait()
		endShutdown()
	}()
	gate.Sleep(p.shutdownCtx, shutdownTimeout)
	p.upstream.close()
}

// fromUpstream relays the messages in one piece of the upstream server's output. A response without an id answers
// no request, and some clients would exit on it, so it counts as stray output.
func (p *proxy) fromUpstream(text []byte) {
	text = trimLine(text)
	if len(text) == 0 {
		return
	}
	items, _ := splitBatch(text)
	stray := false
	for _, item := range items {
		if m := parseMessage(item); m == nil || m.isResponse() && m.ID == nil {
			stray = true
		} else {
			p.toClient(m)
		}
	}
	if stray {
		p.Logf("The MCP server wrote: %.4000s", text)
	}
}

func (p *proxy) toClient(m *message) {
	switch m.Method {
	case "":
		if p.acceptResult(m) {
			return
		} else if watch := p.takeWatcher(keyOf(m.ID)); watch != nil {
			watch(m)
		}
	case "notifications/tools/list_changed":
		p.tools.markChanged()
	case "notifications/tasks":
		if note := p.taskNote(m); note != "" {
			m.Params = taskWithNote(m.Params, note)
		}
	}
	if p.downstream.write(m) != nil {
		p.endSession()
	}
}

func (p *proxy) fromClient(session context.Context, m *message) {
	p.noteRoots(m.Result)
	p.noteRootsInAnswers(m)
	if session.Err() == nil && (m.isResponse() || p.filterRequest(session, m)) {
		_ = p.send(m) // If the server has disconnected, its receive method returns.
	}
}

func (p *proxy) send(m *message) error {
	var listed []byte
	if m.Method == methodCall {
		listed, _ = p.tools.schema(stringMember(m.Params, "name"))
	}
	return p.upstream.send(m, listed)
}

// watchResponse arranges for the proxy to see the response to a request, if it needs to.
func (p *proxy) watchResponse(request *message) {
	var watch func(*message)
	switch note := p.taskNote(request); {
	case request.Method == "tools/list":
		watch = p.tools.record
	case request.Method == "tasks/result" && note != "":
		watch = func(response *message) { response.addNote(note) }
	case request.Method == "tasks/get" && note != "":
		watch = func(response *message) { response.Result = taskWithNote(response.Result, note) }
	default:
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watchers[keyOf(request.ID)] = watch
}

func (p *proxy) takeWatcher(id idKey) func(*message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	watch := p.watchers[id]
	delete(p.watchers, id)
	return watch
}

// forwardedMethods lists the methods that MCP defines, except for tools/call. Other methods are
// refused, because an unknown method might be another way to call a tool.
var forwardedMethods = []string{
	methodInitialize, "server/discover", "ping", "logging/setLevel", "subscriptions/listen", "completion/complete",
	"tools/list", "prompts/list", "prompts/get",
	"resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
	"tasks/list", "tasks/get", "tasks/result", "tasks/update", "tasks/cancel",
}

// filterRequest reports whether a request should be forwarded upstream unchanged. If it returns
// false, it has already handled or dropped the request.
func (p *proxy) filterRequest(session context.Context, request *message) bool {
	switch {
	case !request.isRequest() && request.Method == methodCancelled:
		id := cancelledID(request)
		p.takeWatcher(id)
		p.downstream.cancelled(id)
		return !p.stopWaiting(id)
	case !request.isRequest():
		return strings.HasPrefix(request.Method, "notifications/")
	case request.Method == methodCall:
		return p.filterToolCall(session, request)
	case slices.Contains(forwardedMethods, request.Method):
		p.watchResponse(request)
		return true
	}
	_ = p.answer(request.ID, rpcError(codeMethodNotFound, "Countersign passes on the methods that MCP defines, and no others"))
	return false
}

// filterToolCall applies the rules to a tools/call request, and reports whether they allow it.
// Otherwise it either answers with an error or starts waiting for a decision.
func (p *proxy) filterToolCall(session context.Context, request *message) bool {
	c, err := p.readCall(request)
	if err != nil {
		_ = p.answer(request.ID, notRun(err))
		return false
	}
	if p.Rules != nil {
		err = c.judge(p.Rules)
	}
	if err == nil {
		err = p.startWaiting(session, c)
	}
	if errors.Is(err, errAllowed) {
		return true
	} else if err != nil {
		_ = p.answer(request.ID, notRun(err))
	}
	return false
}

// maxWaiting limits the number of calls that wait for a decision, and so the memory that they use.
const maxWaiting = 256

func (p *proxy) startWaiting(session context.Context, c *call) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closing:
		return errors.New("the proxy is exiting")
	case p.waiting[keyOf(c.id)] != nil:
		return errors.New("a call with this id is waiting already")
	case len(p.waiting) >= maxWaiting:
		return fmt.Errorf("%d calls are waiting already; try again when some have ended", maxWaiting)
	}
	ctx, cancel := context.WithCancel(session)
	p.waiting[keyOf(c.id)] = cancel
	p.handlers.Go(func() {
		defer cancel()
		p.serveGatedCall(ctx, c)
	})
	return nil
}

// stopWaiting cancels the waiting call with this client id, and reports whether there was one.
func (p *proxy) stopWaiting(id idKey) bool {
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
func (p *proxy) commitToAnswer(ctx context.Context, id jsontext.Value) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if ctx.Err() == nil {
		delete(p.waiting, keyOf(id))
		return true
	}
	return false
}

func (p *proxy) answer(id jsontext.Value, r *message) error {
	return p.downstream.write(&message{ID: id, Result: r.Result, Error: r.Error})
}

// sendUpstream sends an approved call to the upstream server, and returns a channel for its
// response. The call has an id that the proxy chose, so a cancellation from the client does not
// stop it halfway, and its result is available for a retry.
func (p *proxy) sendUpstream(request *message) <-chan *message {
	result := make(chan *message, 1)
	p.mu.Lock()
	p.running[keyOf(request.ID)] = result
	p.mu.Unlock()
	if p.send(request) != nil {
		p.acceptResult(&message{ID: request.ID, Result: outcomeUnknown().Result})
	}
	return result
}

// acceptResult passes a response to the approved call that is waiting for it. It reports false if
// the response is not for a call that sendUpstream sent.
func (p *proxy) acceptResult(response *message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	result := p.running[keyOf(response.ID)]
	if result != nil {
		result <- response
		delete(p.running, keyOf(response.ID))
	}
	return result != nil
}
