package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/report"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) reportCommand() *cobra.Command {
	return parentCommand("report", "Report who decided what, and when", a.reportDecisionsCommand())
}

func (a *app) reportDecisionsCommand() *cobra.Command {
	var since, until time.Time
	var asCSV bool
	var out string
	cmd := &cobra.Command{
		Use:   "decisions",
		Short: "List every decision of a period, oldest first",
		Long: `List every decision of a period, oldest first. There is a row for each vote and edit, for
what a rule, a grant or a timer decided, and for each request that expired or was cancelled.
The report covers the requests that you may read.

The period includes --since, and ends just before --until. A date means the start of that
day in UTC, and a duration means that long ago. The table has the main columns, and --csv
and --json have all of them.`,
		Example: `  countersign report decisions --as admin --since 7d
  countersign report decisions --as admin --since 2030-01-01 --until 2030-04-01 --csv --out q1.csv`,
		Args: func(cmd *cobra.Command, args []string) error {
			if asCSV && a.json {
				return errors.New("choose one of --csv and --json")
			}
			return cobra.NoArgs(cmd, args)
		},
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
		pages := report.Decisions(ctx, c.Decisions, since, until)
		write := func(w io.Writer) error {
			if asCSV {
				return report.WriteCSV(w, pages)
			}
			return a.printDecisions(w, pages)
		}
		if cmd.Flags().Changed("out") {
			return a.writeFile(out, write)
		}
		return write(a.out)
	})
	pastTime := func(into *time.Time) func(string) error {
		return func(s string) (err error) {
			*into, err = settings.PastTime(s, time.Now())
			return err
		}
	}
	flags := cmd.Flags()
	flags.Func("since", "start at this `time`, which is "+timeForms, pastTime(&since))
	flags.Func("until", "end just before this `time`, in the same forms", pastTime(&until))
	flags.BoolVar(&asCSV, "csv", false, "write CSV, for a spreadsheet")
	flags.StringVar(&out, "out", "", "write to this `file`, which appears only if the report is complete")
	return cmd
}

// printDecisions prints each decision as a line of JSON, or else a table for each page.
func (a *app) printDecisions(w io.Writer, pages report.Pages) error {
	printed := 0
	for page, err := range pages {
		if err != nil && printed > 0 {
			return fmt.Errorf("the report is incomplete after %d decisions: %w", printed, err)
		} else if err != nil {
			return err
		}
		if err := a.printDecisionPage(w, page); err != nil {
			return err
		}
		printed += len(page)
	}
	if printed == 0 && !a.json {
		a.logf("No decisions.")
	}
	return nil
}

func (a *app) printDecisionPage(w io.Writer, page []contracts.DecisionEntry) error {
	var rows [][]string
	for _, d := range page {
		if !a.json {
			rows = append(rows, decisionRow(d))
		} else if err := writeJSON(w, d); err != nil {
			return err
		}
	}
	if len(rows) == 0 {
		return nil
	}
	return printTable(w, "TIME REQUEST VERDICT BY ROLE OUTCOME TITLE", rows)
}

func decisionRow(d contracts.DecisionEntry) []string {
	verdict, by := string(d.Verdict), contracts.Vote{By: d.By, For: d.For}.Signer()
	if d.Voided {
		verdict += " (voided)"
	}
	if by == "" {
		by = "(" + string(d.Decider) + ")" // No principal's name has parentheses.
	}
	if !d.ErasedAt.IsZero() {
		d.Title = erasedTitle
	}
	return []string{d.At.UTC().Format(time.RFC3339), d.RequestID, verdict, by, d.Role, string(d.Outcome), d.Title}
}
