package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) grantCommand() *cobra.Command {
	return parentCommand("grant", "Manage grants, which allow tool calls for a while", a.grantListCommand(), a.grantRevokeCommand())
}

func (a *app) grantListCommand() *cobra.Command {
	var in contracts.ListGrantsInput
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the grants that are in force, newest first",
		Long:    "List the grants that are in force, newest first. To give one, use 'countersign approve --grant'.",
		Example: "  countersign grant list --as admin --principal agent",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListGrants(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "grants", "ID PRINCIPAL SESSION USES ENDS GRANTERS PATTERN", func(g contracts.Grant) []string {
				uses := strconv.Itoa(g.Uses)
				if g.MaxUses > 0 {
					uses += "/" + strconv.Itoa(g.MaxUses)
				}
				return []string{g.ID, g.Principal, g.Session, uses, formatRelative(g.ExpiresAt), joinCommas(g.Granters), g.Pattern}
			})
		}),
	}
	cmd.Flags().StringVar(&in.Principal, "principal", "", "list only the grants of the principal with this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

func (a *app) grantRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke ID",
		Short:             "End a grant, so that its calls need a person again",
		Args:              argsOfUsage,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			g, err := c.RevokeGrant(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printResult(g, "Grant %s is revoked. It allowed %s.", g.ID, pluralize(g.Uses, "call", "calls"))
		}),
	}
}

// grantFlags adds the flags with which an approval also gives a grant. Both refuse zero, which the server
// would take for no grant, or for no limit.
func grantFlags(cmd *cobra.Command, terms *contracts.GrantTerms) {
	cmd.Flags().Var((*millis)(&terms.DurationMS), "grant", "for a tool call: also allow its rule's pattern for this long, such as 1h")
	cmd.Flags().Func("uses", "with --grant: allow at most this `number` of further calls", func(s string) (err error) {
		terms.Uses, err = strconv.Atoi(s)
		if err != nil || terms.Uses < 1 {
			return errors.New("write a whole number above 0")
		}
		return nil
	})
}

// checkGrant returns an error if r cannot be granted on these terms, so that the person is not asked to
// confirm a decision that the server would refuse.
func checkGrant(r *contracts.Request, terms contracts.GrantTerms) error {
	switch {
	case terms == contracts.GrantTerms{}:
		return nil
	case r.Grantable.Pattern == "":
		return contracts.Invalid.Errorf("no rule lets request %s be granted; approve it without --grant", r.ID)
	case terms.DurationMS == 0:
		return contracts.Invalid.Errorf("--uses needs --grant with a time, which can be up to %s", milliseconds(r.Grantable.MaxMS))
	case terms.DurationMS > r.Grantable.MaxMS:
		return contracts.Invalid.Errorf("the rule can be granted for %s at most; pass a shorter --grant", milliseconds(r.Grantable.MaxMS))
	}
	return nil
}

// formatGrantTerms formats terms as in "for 1h0m0s, or up to 3 calls". It returns "" if they are zero.
func formatGrantTerms(terms contracts.GrantTerms) string {
	switch {
	case terms.DurationMS == 0:
		return ""
	case terms.Uses == 0:
		return fmt.Sprintf("for %s", milliseconds(terms.DurationMS))
	}
	return fmt.Sprintf("for %s, or up to %s", milliseconds(terms.DurationMS), pluralize(terms.Uses, "call", "calls"))
}

// describeGrant adds the grant that r can give, has given or was allowed by to the view.
func describeGrant(view *detailView, r *contracts.Request) {
	switch {
	case requestview.AllowedByGrant(*r):
		view.field("Grant", r.GrantID)
	case r.GrantID != "":
		view.field("Granted", r.Grantable.Pattern)
	case r.State == contracts.StatePending && r.Grantable.Pattern != "" && requestview.ApproverWithoutGrant(*r) == "":
		view.field("Grantable", r.Grantable.Pattern)
		limit := fmt.Sprintf("%s, with approve --grant", milliseconds(r.Grantable.MaxMS))
		if r.Quorum > 1 {
			limit += "; every approver must grant it"
		}
		view.field("  For up to", limit)
	}
}

// grantOutcome says what came of an approval that asked for a grant.
func grantOutcome(r *contracts.Request) string {
	switch name := requestview.ApproverWithoutGrant(*r); {
	case r.GrantID != "":
		return "The grant is given. To end it early, run: countersign grant revoke " + r.GrantID
	case name != "":
		return "No grant is given, because " + name + " approved without one."
	case r.State == contracts.StatePending:
		return "The grant is given only if every other approver grants it too."
	}
	return "No grant is given, because an approver no longer has the role."
}
