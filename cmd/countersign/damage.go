package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/visible"
	"github.com/countersign/countersign/services/maintenance"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Look for damage in a stopped server's store, without changing it",
		Long: `Read every write in the data folder's store, and name the files, writes and records that are
damaged. The command changes nothing. The server must be stopped.

The exit status is 0 if the store is whole, and 1 if it is damaged or cannot be read.`,
		Example: "  countersign check --data /var/lib/countersign",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := a.dir()
			if err != nil {
				return err
			}
			report, err := maintenance.Check(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if err := a.printCheck(dir, report); err != nil || report.Whole {
				return err
			}
			return exitStatus(exitFailed)
		},
	}
}

func (a *app) printCheck(dir datadir.Dir, r *maintenance.Report) (err error) {
	if a.json {
		return writeJSON(a.out, r)
	}
	a.printDamage(r)
	switch {
	case r.Whole:
		_, err = fmt.Fprintf(a.out, "The store is whole, with %d writes.\n", r.Writes)
	case r.NeedsSalvage():
		_, err = fmt.Fprintf(a.out, "The store is damaged, and has %d intact writes. To carry them into a new data folder:\n\n"+
			"  countersign salvage --data %s --out NEW\n", r.Writes, dir)
	default:
		_, err = fmt.Fprintf(a.out, "The records are whole, with %d writes. Start the server, which rebuilds what is damaged.\n", r.Writes)
	}
	return err
}

func (a *app) printDamage(r *maintenance.Report) {
	for _, stream := range r.Streams {
		fmt.Fprintf(a.out, "%s is damaged:\n", stream.Name)
		for _, problem := range stream.Problems {
			fmt.Fprintf(a.out, "  %s\n", visible.Line(problem))
		}
		fmt.Fprintln(a.out)
	}
	if len(r.Records) > 0 {
		fmt.Fprintln(a.out, "These records are known to be concerned, and others may be:")
		for _, record := range r.Records {
			fmt.Fprintf(a.out, "  %s %s: %s\n", record.Service, visible.Line(record.ID), visible.Line(record.Problem))
		}
		fmt.Fprintln(a.out)
	}
	for _, note := range r.Notes {
		fmt.Fprintf(a.out, "%s\n\n", note)
	}
}

func (a *app) salvageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "salvage --out FOLDER",
		Short: "Carry every intact write of a damaged store into a new data folder",
		Long: `Carry every intact write of the store in --data into a new data folder. The old folder is
not changed, and its server must be stopped.

A lost write may have recorded that something was resumed, sent, spent or revoked. As after
a restore, every unfinished record and every token is therefore put on hold until an admin
confirms it with 'countersign held confirm'. The principal admin gets a new token, which is
written to the new folder.

A lost write may also be an erasure, so the old folder's erasures.jsonl is applied again.`,
		Example: "  countersign salvage --data /var/lib/countersign --out /var/lib/countersign-new",
		Args:    cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "the new data `folder`")
	erasures := cmd.Flags().String("erasures", "", "apply the erasures in this `file`, in place of the old folder's erasures.jsonl")
	_ = cmd.MarkFlagRequired("out") // This cannot fail, because the flag exists.
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out == "" {
			return errors.New("--out: name a new folder")
		}
		old, err := a.dir()
		if err != nil {
			return err
		}
		cfg := maintenance.Config{Dir: datadir.Dir(*out), Erasures: *erasures}
		salvaged, err := maintenance.Salvage(cmd.Context(), old, cfg, a.progressReporter("Salvaging"))
		if err != nil {
			return err
		}
		defer a.warnAboutErasures(salvaged.Restored.Erased)
		return a.printSalvaged(*out, salvaged)
	}
	return cmd
}

const salvageLimits = `A salvage cannot know what the lost writes said. Before you confirm a hold, find out whether
the request was resumed, the draft sent, the money spent or the principal revoked. Check the
rule sets, grants and budgets too, since each may have fallen back to an earlier revision.
`

func (a *app) printSalvaged(dir string, s *maintenance.Salvaged) error {
	if a.json {
		return writeJSON(a.out, s)
	}
	a.printDamage(s.Found)
	fmt.Fprintf(a.out, "Stored %d writes in %s.\n", s.Restored.Writes, dir)
	a.printErased(s.Restored.Erased)
	fmt.Fprint(a.out, "\nOn hold:\n")
	for _, kind := range holdKinds {
		fmt.Fprintf(a.out, "  %-11s %d\n", kind, len(s.Restored.Held[contracts.HoldKind(kind)]))
	}
	if s.Found.NeedsSalvage() {
		fmt.Fprint(a.out, "\n", salvageLimits)
	}
	_, err := fmt.Fprintf(a.out, "\n%s has a new token in the new folder. Start the server there, and then:\n\n"+
		"  countersign held list --data %s --as %[1]s\n", s.Restored.Admin, dir)
	return err
}
