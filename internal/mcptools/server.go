// Package mcptools exposes Countersign as an MCP server, with tools that let a model ask for
// approval, file drafts and price plans, and with a tool for each action of the caller's rule set.
// The package stores nothing and works over any transport.
package mcptools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
)

// Backend makes API calls as one principal. It has no method that decides a request, so no tool
// can decide one, regardless of the principal's kind. A method returns a [*contracts.Problem] if
// the server refused the call. After any other error, the call may have taken effect.
type Backend interface {
	Name() string
	Whoami(context.Context) (*contracts.Principal, error)
	GetRuleSet(context.Context, contracts.GetRuleSetInput) (*contracts.RuleSet, error)
	Open(context.Context, contracts.OpenInput) (*contracts.Request, error)
	Wait(ctx context.Context, id string, d time.Duration) (*contracts.Request, error)
	Resume(context.Context, contracts.ResumeInput) (*contracts.Resumption, error)
	File(context.Context, contracts.FileInput) (*contracts.Filing, error)
	WaitObligation(ctx context.Context, id string, d time.Duration) (*contracts.Obligation, error)
	Select(context.Context, contracts.SelectInput) (*contracts.Selection, error)
}

// Config configures the MCP server. It is set by the program that runs the server, and no tool
// argument can change it.
type Config struct {
	// Backend returns the backend for a call, given that call's context.
	Backend func(context.Context) (Backend, error)

	// Internal declares that no outsider can see what the model sees. The tools then
	// report who decided, and what happened to a draft.
	Internal bool
}

// callTimeout limits the duration of one tool call. MCP clients time out after about a minute.
const callTimeout = 45 * time.Second

// keyPrefix separates a model's idempotency keys from those of the principal's other programs.
// Without it, a model could open another program's request in advance, or resume its approval.
const keyPrefix = "mcp-tool:"

const instructions = "Countersign gets a person's approval for your actions. Before you take an action that needs approval, call ask_approval " +
	"and then wait_for_approval, and act only if the status is approved. If there is a tool for the action itself, call that in place of ask_approval. " +
	"To send a message to someone outside the organization, call file_draft. You cannot approve anything yourself."

// NewServer returns an MCP server that offers the approval, draft and pricing tools, and the caller's
// actions. It may have many callers. It reads the actions for each list, and sends no notifications.
func NewServer(config Config) *mcp.Server { return newServer(config, false).server }

// Run serves one client on transport, until the client disconnects or ctx ends. It offers the same
// tools as [NewServer], and also notifies the client when the actions change.
func Run(ctx context.Context, config Config, transport mcp.Transport) error {
	actions := newServer(config, true)
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	polling.Go(func() { actions.poll(ctx) })
	return actions.server.Run(ctx, transport)
}

func newServer(config Config, polled bool) *actionList {
	server := mcp.NewServer(&mcp.Implementation{Name: "countersign", Title: "Countersign", Version: "1"}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: polled}},
	})
	t := tools{server: server, Config: config, registered: map[string]bool{}, polled: polled}
	addTool(t, askApproval, ask)
	addTool(t, waitForApproval, t.wait)
	if config.Internal {
		addTool(t, fileDraftInternal, fileInternal)
		addTool(t, checkDraftInternal, checkInternal)
	} else {
		addTool(t, fileDraft, file, forceField)
		addTool(t, checkDraft, check)
	}
	addTool(t, pricePlans, price)
	addTool(t, callAction, t.act)
	actions := &actionList{tools: t}
	server.AddReceivingMiddleware(actions.intercept)
	return actions
}

type tools struct {
	server *mcp.Server
	Config
	registered map[string]bool // the names of the built-in tools; constant once the server runs
	polled     bool            // whether Run notifies the client of changes to the actions
}

// addTool adds a built-in tool, before the server runs.
func addTool[In, Out any](t tools, tool mcp.Tool, run func(context.Context, Backend, In) (Out, error), hidden ...string) {
	t.registered[tool.Name] = true
	register(t, tool, run, hidden...)
}

// register registers a tool. It decodes the arguments with package schema, because the SDK's typed
// handlers would round numbers by converting them to float64. The hidden fields are left out of
// the schema that the tool advertises.
func register[In, Out any](t tools, tool mcp.Tool, run func(context.Context, Backend, In) (Out, error), hidden ...string) {
	input := inputOf[In]()
	tool.InputSchema = toolSchema[In](hidden)
	t.server.AddTool(&tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		arguments := call.Params.Arguments
		if len(arguments) == 0 {
			arguments = []byte("{}")
		}
		var in In
		if err := input.Decode(arguments, &in); err != nil {
			return errorResult(err), nil
		}
		backend, err := t.Backend(ctx)
		if err != nil {
			return errorResult(err), nil
		}
		out, err := run(ctx, backend, in)
		if err != nil {
			return errorResult(err), nil
		}
		return successResult(out)
	})
}

// successResult returns out as JSON text. It sets no structured content, because clients would parse
// that content and round its numbers.
func successResult(out any) (*mcp.CallToolResult, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(encoded.Bytes())
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, nil
}

// errorResult returns the tool result for an error.
func errorResult(err error) *mcp.CallToolResult {
	if outcomeUnknown(err) {
		err = contracts.Unavailable.Errorf("Countersign did not answer. This is not an approval, so do not act. Call again with the same arguments")
	}
	result := &mcp.CallToolResult{}
	result.SetError(err)
	return result
}

// outcomeUnknown reports whether a call that failed with err may still have taken effect.
func outcomeUnknown(err error) bool {
	problem, refused := errors.AsType[*contracts.Problem](err)
	return !refused || problem.Code == contracts.Unavailable
}
