package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftCommand() *cobra.Command {
	return parentCommand("draft", "Submit outbound messages for approval, and track their delivery",
		a.draftFileCommand(), a.draftListCommand(), a.draftShowCommand(), a.draftAttachmentCommand(),
		a.draftStopTimerCommand(), a.draftRevokeCommand(), a.draftReconcileCommand(), a.draftAbandonCommand(),
		a.draftSendAgainCommand(), a.draftFileAgainCommand(), a.draftDismissCommand(),
		a.draftSignalCommand(), a.draftLatencyCommand())
}

func (a *app) draftListCommand() *cobra.Command {
	var in contracts.ListObligationsInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List messages, newest first",
		Long: `List obligations, newest first. An obligation is the record of one outbound message, from
its draft to its delivery, or of an inbound item that was recorded with 'draft signal'.`,
		Example: `  countersign draft list --as admin --state drafted
  countersign draft list --as admin --state approved --claim unknown
  countersign draft list --as admin --attention`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListObligations(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "obligations", "ID STATE PRIORITY WARNINGS UPDATED TO NOTES", func(o contracts.Obligation) []string {
				var warnings string
				if len(o.Warnings) > 0 {
					warnings = strconv.Itoa(len(o.Warnings))
				}
				to := formatDestination(o.Destination) + " (" + o.Counterparty + ")"
				if !o.ErasedAt.IsZero() {
					to = o.Destination.Platform + " (erased)"
				}
				return []string{o.ID, describeState(&o), o.Priority, warnings, formatRelative(o.UpdatedAt), to, listNotes(&o)}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.State), "state", "", "list only messages in this `state`, such as drafted")
	flags.StringVar((*string)(&in.Claim), "claim", "", "list only messages whose delivery attempt is in this `state`, such as unknown")
	flags.StringVar(&in.Platform, "platform", "", "list only messages on the platform with this `name`")
	flags.BoolVar(&in.Attention, "attention", false, "list only messages that need a person, because they failed or their delivery is unknown")
	cmd.Flags().StringVar(&in.Owner, "owner", "", "list only obligations of the principal with this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state", "open", "drafted", "approved", "rejected", "sent", "closed")
	completeWith(cmd, "claim", "claimed", "dispatching", "delivered", "failed", "unknown", "cancelled")
	return cmd
}

// listNotes returns what a list says about o besides its state, with the most urgent first.
func listNotes(o *contracts.Obligation) string {
	var notes []string
	note := func(label, value string) {
		if value != "" {
			notes = append(notes, label+" "+value)
		}
	}
	if o.Delay != nil {
		note("delayed:", string(o.Delay.Cause))
	}
	note("repeated by", o.RepeatedBy)
	note("repeats", o.Repeats)
	note("edited by", o.EditedBy)
	note("reference", o.Reference)
	if o.Receipt != nil {
		note("provider id", o.Receipt.ProviderID)
	}
	return strings.Join(notes, "; ")
}

func (a *app) draftStopTimerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop-timer ID",
		Short: "Make a draft wait for a person in place of its timed approval",
		Long: `Stop the timed approval of a waiting draft, so that you have time to read or correct it.
A draft that replaces it also needs a person's approval.`,
		Example: "  countersign draft stop-timer --as admin $id",
		Args:    cobra.ExactArgs(1),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			o, err := c.StopTimer(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printResult(o, "%s: waits for a person.", o.ID)
		}),
	}
}

func (a *app) draftRevokeCommand() *cobra.Command {
	return a.evidenceCommand("revoke", "Withdraw a message before sending has begun",
		"why the message must not be sent", (*client.Client).RevokeObligation)
}

func (a *app) draftAbandonCommand() *cobra.Command {
	return a.evidenceCommand("abandon", "Close a message whose delivery is unknown, without sending it again",
		"where you looked for the message", (*client.Client).AbandonObligation)
}

func (a *app) draftReconcileCommand() *cobra.Command {
	var coordinate string
	cmd := a.evidenceCommand("reconcile", "Record that a message whose delivery is unknown was sent", "where you found the message",
		func(c *client.Client, ctx context.Context, in contracts.EvidenceInput) (*contracts.Obligation, error) {
			return c.ReconcileObligation(ctx, contracts.ReconcileInput{ID: in.ID, Coordinate: coordinate, Evidence: in.Evidence})
		})
	cmd.Flags().StringVar(&coordinate, "coordinate", "", "the provider's `id` for the message")
	cobra.CheckErr(cmd.MarkFlagRequired("coordinate"))
	return cmd
}

// evidenceCommand returns a command that ends an obligation by calling call with the required
// --evidence flag. The evidence argument completes that flag's help text.
func (a *app) evidenceCommand(
	verb, short, evidence string,
	call func(*client.Client, context.Context, contracts.EvidenceInput) (*contracts.Obligation, error),
) *cobra.Command {
	var in contracts.EvidenceInput
	cmd := &cobra.Command{
		Use:               verb + " ID --evidence TEXT",
		Short:             short,
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeObligations(),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			o, err := findObligation(ctx, c, args[0])
			if err != nil {
				return err
			}
			in.ID = o.ID
			o, err = call(c, ctx, in)
			if err != nil {
				return err
			}
			return a.printResult(o, "Obligation %s is %s.", o.ID, describeState(o))
		}),
	}
	cmd.Flags().StringVar(&in.Evidence, "evidence", "", "`text` to record about "+evidence)
	cobra.CheckErr(cmd.MarkFlagRequired("evidence"))
	return cmd
}

// describeState returns an obligation's state, followed by any detail in parentheses, as in
// "approved (unknown)".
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
