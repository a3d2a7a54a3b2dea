package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

var holdKinds = []string{string(contracts.HeldPrincipals), string(contracts.HeldRequests), string(contracts.HeldDrafts), string(contracts.HeldLineages)}

func (a *app) heldCommand() *cobra.Command {
	return parentCommand("held", "See and confirm what a restore has put on hold", a.heldListCommand(), a.heldConfirmCommand())
}

// heldItem is a hold, and what it is on.
type heldItem struct {
	Kind contracts.HoldKind `json:"kind"`
	contracts.Hold
}

func allHeld(ctx context.Context, c *client.Client, kinds ...string) (items []heldItem, _ error) {
	for _, kind := range kinds {
		for in, more := (contracts.ListHeldInput{Limit: 500}), true; more; more = in.Cursor != "" {
			page, err := c.ListHeld(ctx, contracts.HoldKind(kind), in)
			if err != nil {
				return nil, err
			}
			for _, hold := range page.Items {
				items = append(items, heldItem{contracts.HoldKind(kind), hold})
			}
			in.Cursor = page.Next
		}
	}
	return items, nil
}

func (a *app) heldListCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "list [KIND...]",
		Short:     "List what is on hold: " + strings.Join(holdKinds, ", "),
		ValidArgs: holdKinds,
		Args:      cobra.OnlyValidArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, kinds []string) error {
			if len(kinds) == 0 {
				kinds = holdKinds
			}
			items, err := allHeld(ctx, c, kinds...)
			if err != nil {
				return err
			}
			return printPage(a, &contracts.Page[heldItem]{Items: append([]heldItem{}, items...)}, "holds", "KIND ID STATE SUMMARY", func(h heldItem) []string {
				return []string{string(h.Kind), h.ID, h.State, h.Summary}
			})
		}),
	}
}

func (a *app) heldConfirmCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "confirm KIND ID...",
		Short: "Let what is on hold go on",
		Long: `Let what is on hold go on, once you have checked what became of it after the backup.

What must not go on is ended in the usual way, and needs no confirming: principal revoke,
cancel, draft revoke or plan cancel. An approved draft is sent as soon as it is confirmed.`,
		Example:   "  countersign held confirm --as admin principals agent host\n  countersign held confirm --as admin requests --all",
		ValidArgs: holdKinds,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || !slices.Contains(holdKinds, args[0]) || all != (len(args) == 1) {
				return errors.New("name a kind (" + strings.Join(holdKinds, ", ") + "), and then ids or --all")
			}
			return nil
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			kind, ids := contracts.HoldKind(args[0]), args[1:]
			if all {
				items, err := allHeld(ctx, c, args[0])
				if err != nil {
					return err
				}
				for _, h := range items {
					ids = append(ids, h.ID)
				}
			}
			for _, id := range ids {
				hold, err := c.Confirm(ctx, kind, id)
				if err == nil {
					err = a.printResult(heldItem{kind, *hold}, "Confirmed %s (%s).", hold.ID, hold.Summary)
				}
				if err != nil {
					return fmt.Errorf("%s: %w", id, err)
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "confirm every hold of that kind")
	return cmd
}

func (view *detailView) holdNotice(held bool) {
	if held {
		view.field("On hold", "restored from a backup, so it may have been acted on since; see countersign held")
	}
}
