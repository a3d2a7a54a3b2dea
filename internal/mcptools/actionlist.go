package mcptools

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/countersign/countersign/contracts"
)

const (
	// listTimeout limits how long reading the actions may delay a list or a call.
	listTimeout = 5 * time.Second

	// pollEvery is how often Run looks for a change to the actions. It has to poll, because an agent
	// does not receive the events of rule sets.
	pollEvery = 5 * time.Second
)

// actionList offers the actions of the caller's rule set as tools. They are not registered with the
// server, because one server can have callers with different rule sets.
type actionList struct {
	tools

	mu     sync.Mutex
	listed bool               // whether the client of Run has listed the tools
	known  []contracts.Action // the actions that Run read last
}

// read returns the actions of the caller's current rule set.
func (l *actionList) read(ctx context.Context) ([]contracts.Action, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	b, err := l.Backend(ctx)
	if err != nil {
		return nil, err
	}
	me, err := b.Whoami(ctx)
	if err != nil || me.RuleSet == "" {
		return nil, err
	}
	set, err := b.GetRuleSet(ctx, contracts.GetRuleSetInput{Name: me.RuleSet})
	if err != nil {
		return nil, err
	}
	return set.Actions, nil
}

// toolName returns the name of an action's tool. If a built-in tool has the action's name, it adds a
// leading underscore, which no action's name can have.
func (l *actionList) toolName(a contracts.Action) string {
	if l.registered[a.Name] {
		return "_" + a.Name
	}
	return a.Name
}

// intercept is the middleware that lists the actions and routes their calls.
func (l *actionList) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && !l.registered[call.Params.Name] {
			// Reading the actions counts towards the call's time limit.
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, callTimeout)
			defer cancel()
			if err := l.route(ctx, call.Params); err != nil {
				return errorResult(err), nil
			}
		}
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			return list, l.addTo(ctx, list)
		}
		return result, err
	}
}

// route turns the call of an action's tool into a call of callAction. It leaves any other call alone.
func (l *actionList) route(ctx context.Context, call *mcp.CallToolParamsRaw) error {
	actions, err := l.read(ctx)
	if i := slices.IndexFunc(actions, func(a contracts.Action) bool { return l.toolName(a) == call.Name }); i >= 0 {
		arguments := cmp.Or(string(call.Arguments), "null")
		call.Name, call.Arguments = callAction.Name, fmt.Appendf(nil, `{"action":%q,"content":%s}`, actions[i].Name, arguments)
	}
	return err
}

// addTo adds a tool for each action to the list of the built-in tools.
func (l *actionList) addTo(ctx context.Context, list *mcp.ListToolsResult) error {
	actions, err := l.read(ctx)
	if l.polled {
		// The server may not have started yet. The client is notified when its actions can be read.
		actions = l.keep(actions, err)
	} else if err != nil {
		return fmt.Errorf("read the actions of the rule set: %w", err)
	}
	list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return t.Name == callAction.Name })
	for _, a := range actions {
		list.Tools = append(list.Tools, &mcp.Tool{
			Name: l.toolName(a), Description: strings.TrimSpace(a.Description + "\n\n" + actionInstructions), InputSchema: a.Schema,
			Annotations: &mcp.ToolAnnotations{Title: "Ask for " + a.Name, DestructiveHint: new(false)},
		})
	}
	list.CacheScope = "private" // Another principal gets another list.
	return nil
}

// keep records the result of a read for a list, and returns the newest actions that are known.
func (l *actionList) keep(actions []contracts.Action, err error) []contracts.Action {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listed = true
	if err == nil {
		l.known = actions
	}
	return l.known
}

// poll notifies the client whenever the actions change after it has listed them, until ctx ends.
func (l *actionList) poll(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		l.mu.Lock()
		listed, known := l.listed, l.known
		l.mu.Unlock()
		if !listed {
			continue
		}
		if actions, err := l.read(ctx); err == nil && !reflect.DeepEqual(actions, known) {
			l.keep(actions, nil)
			register(l.tools, callAction, l.act) // The SDK notifies its clients when a tool is replaced.
		}
	}
}
