package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftCommand() *cobra.Command {
	return parentCommand("draft", "File messages for approval, and follow them to their receipts",
		a.draftFileCommand(), a.draftListCommand(), a.draftShowCommand(),
		a.draftRevokeCommand(), a.draftReconcileCommand(), a.draftAbandonCommand(),
		a.draftSignalCommand(), a.draftLatencyCommand())
}

func (a *app) draftListCommand() *cobra.Command {
	var in contracts.ListObligationsInput
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List obligations, newest first",
		Example: "  countersign draft list --as admin --state drafted\n  countersign draft list --as admin --state approved --claim unknown",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListObligations(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "obligations", "ID STATE PRIORITY WARNINGS UPDATED TO", func(o contracts.Obligation) []string {
				var warnings string
				if len(o.Warnings) > 0 {
					warnings = strconv.Itoa(len(o.Warnings))
				}
				return []string{o.ID, describeState(&o), o.Priority, warnings, formatRelative(o.UpdatedAt), formatDestination(o.Destination) + " (" + o.Counterparty + ")"}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.State), "state", "", "those in this `state`, such as drafted")
	flags.StringVar((*string)(&in.Claim), "claim", "", "those whose claim is in this `state`, such as unknown")
	flags.StringVar(&in.Platform, "platform", "", "those on the platform of this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state", "open", "drafted", "approved", "rejected", "sent", "closed")
	completeWith(cmd, "claim", "claimed", "dispatching", "delivered", "failed", "unknown", "cancelled")
	return cmd
}

func (a *app) draftRevokeCommand() *cobra.Command {
	return a.evidenceCommand("revoke", "Close an obligation whose sending has not begun", "why it must not leave", (*client.Client).RevokeObligation)
}

func (a *app) draftAbandonCommand() *cobra.Command {
	return a.evidenceCommand("abandon", "Give up on an unknown delivery, and free its slot; nothing is sent", "where you looked", (*client.Client).AbandonObligation)
}

func (a *app) draftReconcileCommand() *cobra.Command {
	var coordinate string
	cmd := a.evidenceCommand("reconcile", "Record that an unknown delivery did arrive", "where you found it",
		func(c *client.Client, ctx context.Context, in contracts.EvidenceInput) (*contracts.Obligation, error) {
			return c.ReconcileObligation(ctx, contracts.ReconcileInput{ID: in.ID, Coordinate: coordinate, Evidence: in.Evidence})
		})
	cmd.Flags().StringVar(&coordinate, "coordinate", "", "the provider's `id` for the message")
	cobra.CheckErr(cmd.MarkFlagRequired("coordinate"))
	return cmd
}

// evidenceCommand returns a command that ends an obligation, on evidence.
func (a *app) evidenceCommand(
	verb, short, evidence string, call func(*client.Client, context.Context, contracts.EvidenceInput) (*contracts.Obligation, error),
) *cobra.Command {
	var in contracts.EvidenceInput
	cmd := &cobra.Command{
		Use:               verb + " ID --evidence TEXT",
		Short:             short,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeObligations(),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			o, err := findObligation(ctx, c, args[0])
			if err != nil {
				return err
			}
			in.ID = o.ID
			if o, err = call(c, ctx, in); err != nil {
				return err
			}
			return a.printResult(o, "Obligation %s is %s.", o.ID, describeState(o))
		}),
	}
	cmd.Flags().StringVar(&in.Evidence, "evidence", "", "`text` for the record: "+evidence)
	cobra.CheckErr(cmd.MarkFlagRequired("evidence"))
	return cmd
}

// describeState is an obligation's state, with whatever says more about it.
func describeState(o *contracts.Obligation) string {
	switch {
	case o.State == contracts.ObligationClosed:
		return "closed (" + string(o.ClosedReason) + ")"
	case o.State == contracts.ObligationApproved && o.Claim != nil:
		return "approved (" + string(o.Claim.State) + ")"
	case o.State == contracts.ObligationDrafted && o.Decision != nil:
		return "drafted (changes requested)"
	default:
		return string(o.State)
	}
}

func formatDestination(d contracts.Destination) string { return d.Platform + ":" + d.Channel }
