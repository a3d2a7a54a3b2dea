package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) loginLinkCommand() *cobra.Command {
	var in contracts.LoginLinkInput
	cmd := &cobra.Command{
		Use:               "login-link [NAME]",
		Short:             "Make a link that signs a person in to the inbox, once",
		Long:              "Make a link that signs you in to the inbox, once. An admin may name another person.",
		Example:           "  countersign login-link --as admin\n  countersign login-link --as admin reviewer --valid-for 2d",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.Name = strings.Join(args, "")
			base := a.serverURL()
			if !strings.HasPrefix(strings.ToLower(base), "http") {
				base = a.endpoints().HTTP
			}
			link, err := loginLink(ctx, c, base, in)
			if err != nil {
				return err
			}
			if !a.json {
				a.logf("This signs %s in once, until %s.", link.Name, formatTime(link.ExpiresAt))
			}
			if strings.HasPrefix(link.URL, "/") {
				a.logf("Put the inbox's address before it. A server with --public-url does that for you.")
			}
			return a.printResult(link, "%s", link.URL)
		}),
	}
	cmd.Flags().Var((*millis)(&in.TTLMS), "valid-for", "how long the link lasts, up to 7d (default 1h)")
	return cmd
}

// loginLink makes a link. It starts with base, unless the server knows its public URL.
func loginLink(ctx context.Context, c *client.Client, base string, in contracts.LoginLinkInput) (*contracts.LoginLink, error) {
	link, err := c.LoginLink(ctx, in)
	if err == nil && strings.HasPrefix(link.URL, "/") {
		link.URL = strings.TrimRight(base, "/") + link.URL
	}
	return link, err
}
