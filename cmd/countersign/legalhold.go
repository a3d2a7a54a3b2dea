package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) legalHoldCommand() *cobra.Command {
	return parentCommand("legal-hold", "Exempt records from erasure and from retirement",
		a.legalHoldAddCommand(), a.legalHoldListCommand(), a.legalHoldReleaseCommand())
}

func (a *app) legalHoldAddCommand() *cobra.Command {
	var in contracts.AddLegalHoldInput
	cmd := &cobra.Command{
		Use:   "add [ID] --reason TEXT",
		Short: "Keep the records about a person or a counterparty, or one record",
		Long: `Keep the records about a person or a counterparty, or the request, run, draft, signal or
lineage that has an id. They are neither erased nor retired until the legal hold is released.
A legal hold on a name also covers the records that are created later.`,
		Example:           `  countersign legal-hold add --as admin --data-subject ann@example.com --reason "Case 2031-17"`,
		Args:              selectionArgs(&in.DataSubject, &in.Counterparty, &in.ID),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			h, err := c.AddLegalHold(ctx, in)
			if err != nil {
				return err
			}
			defer a.warnIfNothingIsHeld(ctx, c, in)
			return a.printResult(h, "Legal hold %s is in force.", h.ID)
		}),
	}
	selectionFlags(cmd, "keep", &in.DataSubject, &in.Counterparty, &in.ID)
	cmd.Flags().StringVar(&in.Reason, "reason", "", "`text` to record about why the records must be kept")
	_ = cmd.MarkFlagRequired("reason") // The flag exists.
	return cmd
}

// warnIfNothingIsHeld warns about a legal hold that covers no record, because a misspelt name protects nothing. It
// looks for the records with the dry run of an erasure.
func (a *app) warnIfNothingIsHeld(ctx context.Context, c *client.Client, in contracts.AddLegalHoldInput) {
	found, err := c.Erase(ctx, contracts.EraseInput{DataSubject: in.DataSubject, Counterparty: in.Counterparty, ID: in.ID, DryRun: true})
	switch {
	case err != nil:
		a.logf("Warning: the command could not check that the legal hold covers any record: %v", err)
	case len(found.Exempt)+len(found.Records)+len(found.Unfinished)+found.Remaining > 0:
	case in.ID != "":
		a.logf("Warning: the content of this record has been erased already.")
	default:
		a.logf("Warning: no record has this name, apart from any that are erased already. Check the spelling.")
	}
}

func (a *app) legalHoldListCommand() *cobra.Command {
	var in contracts.ListLegalHoldsInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the legal holds that are in force, newest first",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListLegalHolds(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "legal holds", "ID BY ADDED SELECTOR VALUE REASON", func(h contracts.LegalHold) []string {
				return []string{h.ID, h.AddedBy, formatRelative(h.AddedAt), string(h.Selector), h.Value, h.Reason}
			})
		}),
	}
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}

func (a *app) legalHoldReleaseCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "release ID",
		Short:             "End a legal hold, and erase its name and its reason",
		Args:              argsOfUsage,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			h, err := c.ReleaseLegalHold(ctx, args[0])
			if err != nil {
				return err
			}
			return a.printResult(h, "Legal hold %s is released. If it kept records from an erasure, repeat that erasure.", h.ID)
		}),
	}
}
