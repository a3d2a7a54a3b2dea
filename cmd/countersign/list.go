package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/pkg/client"
)

// erasedTitle stands for the title of an erased request in a table.
const erasedTitle = "(erased)"

func (a *app) listCommand() *cobra.Command {
	var in contracts.ListInput
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List approval requests, newest first",
		Example: "  countersign list --as admin --state pending",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.List(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "requests", "ID STATE REQUESTER ROLE VOTES DEADLINE TITLE", func(r contracts.Request) []string {
				var votes, deadline string
				if r.State == contracts.StatePending {
					votes = fmt.Sprintf("%d/%d", len(r.Votes), r.Quorum)
					if !r.Deadline.IsZero() {
						deadline = formatRelative(r.Deadline)
					}
				}
				if requestview.AllowedByGrant(r) {
					votes = "grant"
				} else if requestview.SettledByRule(r.Action, r.Quorum) {
					votes = "rule"
				}
				if !r.ErasedAt.IsZero() {
					r.Title = erasedTitle
				} else if requestview.InOwnWords(r) {
					r.Title = "(own words) " + r.Title
				}
				return []string{r.ID, formatState(&r), r.Requester, r.Role, votes, deadline, r.Title}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.State), "state", "", "list only requests in this `state`, such as pending")
	flags.StringVar(&in.Owner, "owner", "", "list only requests of the principal with this `name`")
	flags.StringVar(&in.Role, "role", "", "list only requests for this `role`")
	flags.StringVar(&in.RunID, "run", "", "list only requests of the run with this `id`")
	flags.StringVar(&in.Key, "key", "", "list only requests that were opened with this idempotency `key`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state",
		"queued", "pending", "approved", "rejected", "changes_requested", "expired", "cancelled", "superseded", "denied")
	return cmd
}

func pageFlags(cmd *cobra.Command, limit *int, cursor *string) {
	cmd.Flags().IntVar(limit, "limit", 50, "the maximum number of items to list, up to 500")
	cmd.Flags().StringVar(cursor, "cursor", "", "continue from the `cursor` that the previous page printed")
}

// printPage prints a page as JSON or as a table. After a table, it tells the user how to get the
// next page, if there is one.
func printPage[T any](a *app, page *contracts.Page[T], plural, heading string, row func(T) []string) error {
	if a.json {
		return writeJSON(a.out, page)
	}
	if page.Next != "" {
		defer a.logf("There are more: add --cursor %s", page.Next)
	} else if len(page.Items) == 0 {
		a.logf("No %s.", plural)
		return nil
	}
	rows := make([][]string, len(page.Items))
	for i, item := range page.Items {
		rows[i] = row(item)
	}
	return printTable(a.out, heading, rows)
}
