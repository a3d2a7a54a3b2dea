package main

import (
	"context"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/mcptools"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) mcpCommand() *cobra.Command {
	var config mcptools.Config
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP tools with which a model can request approvals",
		Long: `Run a Model Context Protocol (MCP) server on standard input and output. Its tools let a
model request approvals, submit draft messages and price plans. If the principal is bound
to a rule set, each of its actions is also a tool. No tool can decide a request, whichever
token you use.

'countersign serve' offers the same tools over HTTP at /mcp.`,
		Example: `  countersign mcp --as agent`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if token, err := a.credential(); err != nil {
				return err
			} else if !tokenInText.MatchString(token) {
				return errors.New("that is not a token; a token looks like cs_<name>_<26 letters and digits>")
			}
			config.Backend = a.connectOnDemand()
			err := mcptools.Run(cmd.Context(), config, &mcp.StdioTransport{})
			if cmd.Context().Err() == nil {
				return err
			}
			return nil // Many MCP clients stop their servers with a signal, so this is not an error.
		},
	}
	cmd.Flags().BoolVar(&config.Internal, "internal", false,
		"show the model the states of drafts and the names of people; use only if no outsider sees its output")
	return cmd
}

// connectOnDemand returns a function that connects to Countersign on first use. This lets an MCP
// client start before the Countersign server does, which matters because few clients restart a
// command that failed. The connection stays open until the process exits.
func (a *app) connectOnDemand() func(context.Context) (mcptools.Backend, error) {
	var mu sync.Mutex
	var c *client.Client
	var printed string // The MCP server polls, so the same error would otherwise fill the log.
	return func(ctx context.Context) (_ mcptools.Backend, err error) {
		mu.Lock()
		defer mu.Unlock()
		if c == nil {
			c, err = a.connect(ctx, a.serverURL())
			if err != nil && err.Error() != printed {
				printed = err.Error()
				a.printError(err)
			}
		}
		return c, err
	}
}
