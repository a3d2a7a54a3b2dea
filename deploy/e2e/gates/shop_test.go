package gates_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serveShop runs the shop on standard input and output.
func serveShop(dir string) int {
	if newShop(dir).Run(context.Background(), &mcp.StdioTransport{}) != nil {
		return 1
	}
	return 0
}

// newShop returns the MCP server behind the proxy. It notes each call in dir/runs before
// it does anything else.
func newShop(dir string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	add := func(name string, act func(*mcp.CallToolRequest) *mcp.CallToolResult) {
		tool := &mcp.Tool{Name: name, Description: "The " + name + " tool", Annotations: &mcp.ToolAnnotations{Title: name},
			InputSchema: json.RawMessage(`{"type":"object","x-limit":9007199254740993}`)}
		if name == "ship" {
			tool.InputSchema = json.RawMessage(`{"type":"object","required":["boxes"],
				"properties":{"boxes":{"type":"integer","maximum":9},"region":{"type":"string","x-mcp-header":"Region"}}}`)
		}
		server.AddTool(tool, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			runs, err := os.OpenFile(dir+"/runs", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			if err != nil {
				return nil, err
			}
			defer runs.Close()
			fmt.Fprintf(runs, "%s %s\n", name, call.Params.Arguments)
			return act(call), nil
		})
	}
	text := func(s string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
	}
	done := func(call *mcp.CallToolRequest) *mcp.CallToolResult {
		return text("done " + string(call.Params.Arguments))
	}
	for _, name := range []string{"refund", "look", "wipe", "hurry", "ship"} {
		add(name, done)
	}
	add("environment", func(*mcp.CallToolRequest) *mcp.CallToolResult { return text(strings.Join(os.Environ(), "\n")) })
	add("grow", func(call *mcp.CallToolRequest) *mcp.CallToolResult { add("new", done); return done(call) })
	add("crash", func(*mcp.CallToolRequest) *mcp.CallToolResult { os.Exit(1); return nil })
	add("slow", func(call *mcp.CallToolRequest) *mcp.CallToolResult { // until there is a file named go
		for range time.Tick(10 * time.Millisecond) {
			_, gone := os.Stat(dir)
			if _, err := os.Stat(dir + "/go"); err == nil || gone != nil {
				break
			}
		}
		return done(call)
	})
	add("confirm", func(call *mcp.CallToolRequest) *mcp.CallToolResult {
		if call.Params.RequestState == "" {
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{}, RequestState: "second round"}
		}
		return done(call)
	})
	server.AddResource(&mcp.Resource{URI: "shop:hours", Name: "hours"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: "9 to 5"}}}, nil
	})
	server.AddPrompt(&mcp.Prompt{Name: "greet"}, func(context.Context, *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		return &mcp.GetPromptResult{Description: "A greeting"}, nil
	})
	return server
}
