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
		Short: "Give a model tools to ask for approval, file drafts and price plans",
		Long: "Serve MCP on standard input and output. No tool decides, whatever the token.\n" +
			"The server has the same tools at /mcp.",
		Example: `  countersign mcp --as agent`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if token, err := a.credential(); err != nil {
				return err
			} else if !tokenInText.MatchString(token) {
				return errors.New("that is not a token; one looks like cs_<name>_<26 letters and digits>")
			}
			config.Backend = a.connectOnDemand()
			err := mcptools.NewServer(config).Run(cmd.Context(), &mcp.StdioTransport{})
			if cmd.Context().Err() == nil {
				return err
			}
			return nil // a signal is how many clients end their servers
		},
	}
	cmd.Flags().BoolVar(&config.Internal, "internal", false, "no outsider sees the model's results, so show it drafts' states and people's names")
	return cmd
}

// connectOnDemand lets an MCP client start before the server, since few start a
// command twice. The connection lasts as long as the process.
func (a *app) connectOnDemand() func(context.Context) (mcptools.Backend, error) {
	var mu sync.Mutex
	var c *client.Client
	return func(ctx context.Context) (_ mcptools.Backend, err error) {
		mu.Lock()
		defer mu.Unlock()
		if c == nil {
			if c, err = a.connect(ctx, a.serverURL()); err != nil {
				a.printError(err)
			}
		}
		return c, err
	}
}
