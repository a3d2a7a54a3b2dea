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
		Use:   "login-link [NAME]",
		Short: "Print a one-time link that signs a person in to the inbox",
		Long: `Print a one-time link that signs you in to the inbox, which is the web application where
people decide requests. An admin may give a NAME to make a link for another person.`,
		Example:           "  countersign login-link --as admin\n  countersign login-link --as admin reviewer --valid-for 2d",
		Args:              argsOfUsage,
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
				a.logf("Put the inbox's address in front of this path. A server that has --public-url set prints whole links.")
			}
			return a.printResult(link, "%s", link.URL)
		}),
	}
	cmd.Flags().Var((*millis)(&in.TTLMS), "valid-for", "how long the link stays valid, up to 7d (default 1h)")
	return cmd
}

// loginLink creates a sign-in link. If the server does not know its public URL and returns only a
// path, loginLink puts base in front of it.
func loginLink(ctx context.Context, c *client.Client, base string, in contracts.LoginLinkInput) (*contracts.LoginLink, error) {
	link, err := c.LoginLink(ctx, in)
	if err == nil && strings.HasPrefix(link.URL, "/") {
		link.URL = strings.TrimRight(base, "/") + link.URL
	}
	return link, err
}
