package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/mcpproxy"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) mcpProxyCommand() *cobra.Command {
	var file rulesFile
	var name string
	wait, keep := millis((45 * time.Second).Milliseconds()), millis(time.Hour.Milliseconds())
	cmd := &cobra.Command{
		Use:   "mcp-proxy [flags] -- COMMAND [ARGUMENT...]",
		Short: "Require approval for the tool calls that are sent to an MCP server",
		Long: `Start COMMAND as a Model Context Protocol (MCP) server, and act as a proxy for it on
standard input and output. Configure your MCP client to run this command in place of the
server.

The rules file decides whether each tool call is allowed, is denied, or waits for a
person's approval. Other MCP messages pass through unchanged.`,
		Example: `  countersign mcp-proxy --as agent --rules rules.yaml --name shop -- node shop-server.js`,
		Args:    commandAfterDashes,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			config := mcpproxy.Config{
				Name: cmp.Or(name, filepath.Base(args[0])), Command: args, Wait: wait.duration(), Keep: keep.duration(),
			}
			config.Rules, err = file.read()
			if err != nil {
				return err
			}
			config.Folder, err = os.Getwd()
			if err != nil {
				return err
			}
			return a.proxy(cmd.Context(), config)
		},
	}
	file.addTo(cmd)
	cmd.Flags().StringVar(&name, "name", "", "the MCP server's `name`, as approvers see it (default the program's name)")
	cmd.Flags().Var(&wait, "wait", "how long a call waits before the model is told to call again; keep it below the client's timeout")
	cmd.Flags().Var(&keep, "keep", "how long to keep a decision or a result for the client's next identical call")
	return cmd
}

func (a *app) proxy(ctx context.Context, config mcpproxy.Config) error {
	token, err := a.credential()
	if err != nil {
		return err
	} else if !tokenInText.MatchString(token) {
		return errors.New("that is not a token; a token looks like cs_<name>_<26 letters and digits>")
	}
	config.Connect = func(ctx context.Context) (*client.Client, error) { return a.connect(ctx, a.serverURL()) }
	config.OnRequest = func(r *contracts.Request) {
		if !r.State.Resolved() {
			a.logWarnings(r)
			a.logf("%s To decide: countersign approve%s %s", r.Title, a.deciderFlags(r), r.ID)
		}
	}
	server := exec.Command(config.Command[0], config.Command[1:]...)
	server.Env, server.Stderr = environmentWithout(token), a.errOut
	upstream, err := (&mcp.CommandTransport{Command: server}).Connect(ctx)
	if err != nil {
		return fmt.Errorf("start the MCP server: %w", err)
	}
	downstream, err := (&mcp.StdioTransport{}).Connect(ctx)
	if err != nil {
		return errors.Join(err, upstream.Close())
	}
	return mcpproxy.Serve(ctx, config, downstream, upstream)
}
