package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/oklog/ulid/v2"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) eraseCommand() *cobra.Command {
	var in contracts.EraseInput
	var yes bool
	cmd := &cobra.Command{
		Use:   "erase [ID]",
		Short: "Erase the records about a person or a counterparty, or one record",
		Long: `Erase the records about a person or a counterparty, or the request, run, draft, signal or
lineage that has an id. Their titles, content, comments, addresses and attachments can then
no longer be read. Their states, times and digests stay, and so does who decided.

Unfinished records must be ended first, and a legal hold exempts the records that it covers.
On a terminal, the command shows what it would erase, and asks. In a script, it does not ask.

An erasure cannot be undone. The bytes stay on the disk until you run 'countersign compact'.`,
		Example: `  countersign erase --as admin --data-subject ann@example.com --dry-run
  countersign erase --as admin --counterparty "Acme Ltd" --yes`,
		Args:              selectionArgs(&in.DataSubject, &in.Counterparty, &in.ID),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			if in.DryRun {
				return a.previewErasure(ctx, c, in)
			}
			if !yes {
				if err := a.confirmErasure(ctx, c, in); err != nil {
					return err
				}
			}
			return a.erase(ctx, c, in)
		}),
	}
	selectionFlags(cmd, "erase", &in.DataSubject, &in.Counterparty, &in.ID)
	cmd.Flags().BoolVar(&in.DryRun, "dry-run", false, "show what would be erased, and what stands in the way, and change nothing")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "on a terminal, do not ask")
	cmd.AddCommand(a.eraseListCommand())
	return cmd
}

// selectionFlags adds the flags by which an erasure or a legal hold finds its records.
func selectionFlags(cmd *cobra.Command, verb string, dataSubject, counterparty, id *string) {
	cmd.Flags().Var(singleString{dataSubject}, "data-subject", verb+" the records about this `person`")
	cmd.Flags().Var(singleString{counterparty}, "counterparty", verb+" the counterparty with this `name`, and its drafts and signals")
	cmd.Flags().Var(singleString{id}, "id", verb+" the record with this `id`, as an alternative to the ID argument")
}

// singleString is a string flag that can be given once. An ordinary flag would keep its last value, and so would
// silently leave out one of two people.
type singleString struct{ into *string }

func (s singleString) Type() string   { return "string" }
func (s singleString) String() string { return *s.into }

func (s singleString) Set(value string) error {
	if *s.into != "" {
		return errors.New("the flag is given twice; run the command once for each value")
	}
	*s.into = value
	return nil
}

// selectionArgs checks that a command has exactly one of those flags or an ID argument, which it stores in *id.
func selectionArgs(dataSubject, counterparty, id *string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := argsAndNoEmptyFlags(cmd, args); err != nil {
			return err
		}
		given := len(args)
		for _, value := range []string{*dataSubject, *counterparty, *id} {
			if value != "" {
				given++
			}
		}
		if given != 1 {
			return errors.New("give exactly one of --data-subject, --counterparty and the id of a record")
		}
		if len(args) == 0 {
			return nil
		}
		if _, err := ulid.ParseStrict(args[0]); err != nil {
			return errors.New("the argument is not the id of a record; name a person with --data-subject, or a company with --counterparty")
		}
		*id = args[0]
		return nil
	}
}

func (a *app) previewErasure(ctx context.Context, c *client.Client, in contracts.EraseInput) error {
	preview, err := c.Erase(ctx, in)
	if err != nil {
		return err
	}
	if a.json {
		return writeJSON(a.out, preview)
	}
	defer a.logf("This was a dry run, so nothing was erased.")
	return printPreview(a.out, preview)
}

func printPreview(w io.Writer, e *contracts.Erasure) error {
	if len(e.Records)+len(e.Unfinished)+len(e.Exempt) == 0 {
		_, err := fmt.Fprintln(w, noMatch)
		return err
	}
	view := newDetailView(w)
	describeErasureRecords(view, "Would erase", e.Records)
	describeErasureRecords(view, "Exempt", e.Exempt)
	describeErasureRecords(view, "Unfinished", e.Unfinished)
	if e.Remaining > 0 {
		view.field("Not listed", pluralize(e.Remaining, "further record", "further records"))
	}
	return view.print(w)
}

const noMatch = "No record matches, apart from any that are erased already. " +
	"Check the spelling. A data subject and a counterparty are matched separately, each by its own flag."

func describeErasureRecords(view *detailView, label string, records []contracts.ErasureRecord) {
	for _, r := range records {
		text := r.Kind + " " + r.ID
		if r.State != "" {
			text += " (" + r.State + ")"
		}
		view.field(label, text)
		view.field("  Because", r.HowToEnd)
		view.field("  Legal hold", r.LegalHoldID)
	}
}

// confirmErasure shows a person at the terminal what would be erased, and returns an error unless they agree. It asks
// nothing if the server would refuse or has nothing to erase.
func (a *app) confirmErasure(ctx context.Context, c *client.Client, in contracts.EraseInput) error {
	screen := a.screen()
	if !isTerminal(screen) { // The output may go through a pipe while a person watches.
		screen = a.errOut
	}
	if !isTerminal(a.in) || !isTerminal(screen) {
		return nil
	}
	in.DryRun = true
	preview, err := c.Erase(ctx, in)
	if err != nil || len(preview.Records)+len(preview.Unfinished) == 0 {
		return err
	}
	if err := printPreview(screen, preview); err != nil {
		return err
	}
	if len(preview.Unfinished) > 0 {
		return contracts.WrongState.Errorf("nothing was erased; end the unfinished records first")
	}
	fmt.Fprintf(screen, "\nErase these records as %s? This cannot be undone. [y/N] ", c.Name())
	answer, _ := a.readLine(ctx) // Without an answer, nothing is erased.
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was erased")
	}
	return nil
}

// erase repeats the call until no record remains. With --json, it prints the answer to each call on a line.
func (a *app) erase(ctx context.Context, c *client.Client, in contracts.EraseInput) error {
	for erased := 0; ; {
		e, err := c.Erase(ctx, in)
		if err != nil && erased > 0 {
			return fmt.Errorf("erase the rest, after %s: %w", pluralize(erased, "record", "records"), err)
		} else if err != nil {
			return err
		}
		erased += len(e.Records)
		if e.ID == "" {
			return a.printResult(e, noMatch)
		} else if erased == 0 && e.Remaining == 0 && len(e.Exempt) == 0 {
			const recorded = " The call is recorded as erasure %s, because a backup may have retired records with this name."
			return a.printResult(e, noMatch+recorded, e.ID)
		}
		if err := a.printResult(e, "Erasure %s erased %s.", e.ID, pluralize(len(e.Records), "record", "records")); err != nil {
			return err
		}
		if e.Remaining > 0 {
			continue
		}
		for _, r := range e.Exempt {
			a.logf("Warning: the %s %s is not erased, because of the legal hold %s. Repeat this erasure when that is released.",
				r.Kind, r.ID, r.LegalHoldID)
		}
		a.logf("The erased content can no longer be read. A server with --retention takes its bytes off the disk within minutes. "+
			"Otherwise, stop the server and run: countersign compact%s", a.dataFlag())
		return nil
	}
}

func (a *app) eraseListCommand() *cobra.Command {
	var in contracts.ListErasuresInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the erasures that have been made, newest first",
		Long:  "List the erasures that have been made, newest first. With --json, each has the ids of its records.",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListErasures(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "erasures", "ID BY SELECTOR RECORDS TIME", func(e contracts.Erasure) []string {
				return []string{e.ID, e.By, string(e.Selector), strconv.Itoa(len(e.Records)), formatTime(e.At)}
			})
		}),
	}
	pageFlags(cmd, &in.Limit, &in.Cursor)
	return cmd
}
