package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) principalCommand() *cobra.Command {
	return parentCommand("principal", "Manage the people and programs that hold tokens",
		a.principalAddCommand(), a.principalListCommand(), a.principalUpdateCommand(),
		a.principalRotateCommand(), a.principalRevokeCommand())
}

func (a *app) principalAddCommand() *cobra.Command {
	var in contracts.AddPrincipalInput
	issuer := &tokenIssuer{app: a}
	cmd := &cobra.Command{
		Use:   "add NAME --kind KIND",
		Short: "Add a principal, and print its token this once",
		Long: `Add a principal, and print its token this once.

  agent     asks, and sees its own requests and events; never decides
  host      a trusted program: an agent that sees every event; never decides
  operator  a person: reads everything, decides and cancels
  admin     an operator and host who also manages principals`,
		Example:           "  countersign principal add --as admin treasurer --kind operator --role finance --nats-context treasurer",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if in.Name = args[0]; in.CapacityPercent == 0 { // which the server would take for absent, and so for all
				return errors.New("--capacity-percent must be from 1 to 100")
			}
			return issuer.issue(in.Name, func() (*contracts.Credential, error) { return c.AddPrincipal(ctx, in) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.Kind), "kind", "", "the `kind`: agent, host, operator or admin")
	detailFlags(cmd, &in.Roles, &in.Platforms, &in.Email, &in.SlackUser, &in.CapacityPercent)
	issuer.flags(cmd)
	cobra.CheckErr(cmd.MarkFlagRequired("kind"))
	completeWith(cmd, "kind", "agent", "host", "operator", "admin")
	return cmd
}

func detailFlags(cmd *cobra.Command, roles, platforms *[]string, email, slackUser *string, percent *int) {
	flags := cmd.Flags()
	flags.StringSliceVar(roles, "role", nil, "the `roles` for which it may decide; may be repeated")
	flags.StringSliceVar(platforms, "platform", nil, "the `platforms` tied to it; may be repeated")
	flags.StringVar(email, "email", "", "its e-mail `address`")
	flags.StringVar(slackUser, "slack-user", "", "its Slack member `id`")
	flags.IntVar(percent, "capacity-percent", 100, "its share, in `percent`, of --max-pending-approvals, --max-sessions and --max-open-drafts")
}

func (a *app) principalListCommand() *cobra.Command {
	var in contracts.ListPrincipalsInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the principals",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListPrincipals(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "principals", "NAME KIND STATE ROLES EMAIL CAPACITY", func(p contracts.Principal) []string {
				state := "active"
				if !p.RevokedAt.IsZero() {
					state = "revoked"
				}
				return []string{p.Name, string(p.Kind), state, strings.Join(p.Roles, ","), p.Email, fmt.Sprintf("%d%%", cmp.Or(p.CapacityPercent, 100))}
			})
		}),
	}
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

func (a *app) principalUpdateCommand() *cobra.Command {
	var in contracts.UpdatePrincipalInput
	var email, slackUser string
	var percent int
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Replace a principal's roles, contact details or share of the capacity",
		Long: `Replace a principal's roles, contact details or share of the capacity.
An empty value, as in --role "", clears one.`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
		if in.Name = args[0]; cmd.Flags().Changed("email") {
			in.Email = &email
		}
		if cmd.Flags().Changed("slack-user") {
			in.SlackUser = &slackUser
		}
		if cmd.Flags().Changed("capacity-percent") {
			in.CapacityPercent = &percent
		}
		p, err := c.UpdatePrincipal(ctx, in)
		if err != nil {
			return err
		}
		return a.printResult(p, "Updated %s. Its roles are: %v", p.Name, p.Roles)
	})
	detailFlags(cmd, &in.Roles, &in.Platforms, &email, &slackUser, &percent)
	cmd.MarkFlagsOneRequired("role", "platform", "email", "slack-user", "capacity-percent")
	return cmd
}

func (a *app) principalRotateCommand() *cobra.Command {
	issuer := &tokenIssuer{app: a}
	cmd := &cobra.Command{
		Use:               "rotate NAME",
		Short:             "Replace a principal's token, and close its connections",
		Long:              "Replace a principal's token, and close its connections. With --as, its file in the data folder\nis replaced too, if it has one.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if dir, err := a.dir(); err == nil && a.as != "" {
				_, readErr := dir.Token(args[0])
				issuer.save = issuer.save || readErr == nil
			}
			return issuer.issue(args[0], func() (*contracts.Credential, error) { return c.RotateToken(ctx, args[0]) })
		}),
	}
	issuer.flags(cmd)
	return cmd
}

func (a *app) principalRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME",
		Short:             "End a principal for good, and close its connections",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			p, err := c.RevokePrincipal(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printResult(p, "Revoked %s.", p.Name)
		}),
	}
}
