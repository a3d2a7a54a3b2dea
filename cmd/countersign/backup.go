package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/outfile"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/maintenance"
)

// storeFlags adds the flags of a command that opens the store directly, using the keys in the data
// folder. It returns a function that builds the configuration after the flags have been parsed.
func (a *app) storeFlags(cmd *cobra.Command) func() (maintenance.Config, error) {
	var cfg maintenance.Config
	cmd.Flags().StringVar(&cfg.NATSURL, "nats-url", "",
		"use the NATS server or cluster at this `URL` instead of the data folder's embedded server")
	return func() (_ maintenance.Config, err error) {
		cfg.TLSCA = a.tlsCA
		cfg.Dir, err = a.dir()
		return cfg, err
	}
}

// progressReporter returns a callback that logs the percentage done, at most once a second.
func (a *app) progressReporter(doing string) maintenance.Progress {
	last := time.Now()
	return func(done, total uint64) {
		if time.Since(last) >= time.Second {
			last = time.Now()
			a.logf("%s: %d%% of %d writes", doing, 100*done/max(total, 1), total)
		}
	}
}

// writeFile creates a file that only its owner can read, and calls write to fill it. The file
// appears complete or not at all, and an existing file is replaced only after the new one is on
// disk.
func (a *app) writeFile(path string, write func(io.Writer) error) error {
	if dir, err := a.dir(); err == nil && dir.Needs(path) {
		return fmt.Errorf("--out: %s belongs to the server; name a file outside the data folder", path)
	}
	if info, err := os.Stat(path); path == "" || path == "-" || (err == nil && !info.Mode().IsRegular()) {
		return errors.New("--out: name a file")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return outfile.Write(path, write)
}

func outFlag(cmd *cobra.Command) *string {
	out := cmd.Flags().String("out", "", "the `file` to write")
	_ = cmd.MarkFlagRequired("out") // This cannot fail, because the flag exists.
	return out
}

func (a *app) backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup --out FILE",
		Short: "Back up all records to a file",
		Long: `Back up all records to a file. This works whether or not the server is running.

The file contains the content of every request and message, but no keys or tokens.`,
		Args: cobra.NoArgs,
	}
	config, out := a.storeFlags(cmd), outFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var writes uint64
		err := a.writeFile(*out, func(w io.Writer) error {
			cfg, err := config()
			if err == nil {
				writes, err = maintenance.Backup(cmd.Context(), cfg, w, a.progressReporter("Backing up"))
			}
			return err
		})
		if err != nil {
			return err
		}
		return a.printResult(map[string]any{"file": *out, "writes": writes}, "Backed up %d writes to %s.", writes, *out)
	}
	return cmd
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup into a new data folder or cluster",
		Long: `Restore a backup into a new data folder or cluster.

A draft may have been sent, a token revoked or money spent after the backup was made.
Every unfinished record, every token, and every budget that has a total or has paid for a
metered call is therefore put on hold until an admin confirms it with 'countersign held
confirm'. The principal admin gets a new token, which is written to the data folder.

A backup has the content of whatever was erased after it was made. Name the old data
folder's erasures.jsonl with --erasures, so that none of that content is restored.`,
		Example: `  countersign restore monday.backup --data /var/lib/countersign --erasures erasures.jsonl
  countersign restore monday.backup --data cluster/data --nats-url tls://127.0.0.1:4222`,
		Args: argsOfUsage,
	}
	config := a.storeFlags(cmd)
	replicas := cmd.Flags().Int("replicas", 0, "the number of copies to keep of each stored record (default 3 on a cluster)")
	erasures := cmd.Flags().String("erasures", "", "apply the erasures in this `file` again, which is a copy of the newest erasures.jsonl")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("erasures") && *erasures == "" {
			return errors.New("--erasures: name a file")
		}
		cfg, err := config()
		if err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		cfg.Replicas, cfg.Erasures = *replicas, *erasures
		restored, err := maintenance.Restore(cmd.Context(), cfg, file, a.progressReporter("Restoring"))
		if err != nil {
			return err
		}
		if restored.Erased == nil {
			defer a.logf("If anything was erased after this backup was made, it is readable again. In that case, restore into " +
				"another folder or cluster with --erasures, and name the old data folder's erasures.jsonl.")
		}
		defer a.warnAboutErasures(restored.Erased)
		return a.printRestored(restored)
	}
	return cmd
}

// warnAboutErasures reports the parts of a file of erasures that were not applied. e is nil if there was no file.
func (a *app) warnAboutErasures(e *maintenance.Erased) {
	if e == nil {
		return
	}
	if e.TornLine > 0 {
		a.logf("Warning: line %d of the file of erasures is incomplete, so it was not applied. If a crash cut it short, repeat "+
			"the last erasure. If the copy is incomplete, start again with a whole one.", e.TornLine)
	}
	if e.Foreign > 0 {
		a.logf("Warning: the file has %s of another server, which matched nothing here.", pluralize(e.Foreign, "erasure", "erasures"))
	}
}

func (a *app) printErased(e *maintenance.Erased) {
	if e == nil || e.Erasures == 0 {
		return
	}
	fmt.Fprintf(a.out, "Applied %s.\n", pluralize(e.Erasures, "erasure", "erasures"))
	if e.Unlisted > 0 {
		fmt.Fprintf(a.out, "Also erased %s that had been retired before the erasure.\n", pluralize(e.Unlisted, "record", "records"))
	}
	if len(e.Ended) > 0 {
		fmt.Fprint(a.out, "These erased records were unfinished, and have been ended. What became of them is not known:\n")
	}
	for _, id := range e.Ended {
		fmt.Fprintf(a.out, "  %s\n", id)
	}
}

func (a *app) printRestored(r *maintenance.Restored) error {
	if a.json {
		return writeJSON(a.out, r)
	}
	fmt.Fprintf(a.out, "Restored %d writes from the backup made at %s.\n", r.Writes, formatTime(r.TakenAt))
	a.printErased(r.Erased)
	fmt.Fprint(a.out, "\nOn hold:\n")
	var budgets [][]string
	for _, h := range r.Held[contracts.HeldLineages] {
		if h.State == contracts.BudgetMetered {
			budgets = append(budgets, []string{h.ID, h.Summary})
		}
	}
	for _, kind := range holdKinds {
		var including string
		if kind == string(contracts.HeldLineages) && len(budgets) > 0 {
			including = ", including " + pluralize(len(budgets), "budget", "budgets")
		}
		fmt.Fprintf(a.out, "  %-11s %d%s\n", kind, len(r.Held[contracts.HoldKind(kind)]), including)
	}
	if len(budgets) > 0 {
		fmt.Fprint(a.out, "\nLower the total of each of these budgets by what it spent after the backup, before you confirm it:\n\n")
		if err := printTable(a.out, "ID BUDGET", budgets); err != nil {
			return err
		}
	}
	if drafts := r.Held[contracts.HeldDrafts]; len(drafts) > 0 {
		fmt.Fprint(a.out, "\nThese drafts may already have been sent. Look for each at its provider before you confirm it:\n\n")
		var rows [][]string
		for _, h := range drafts {
			rows = append(rows, []string{h.ID, h.State, h.Summary})
		}
		if err := printTable(a.out, "ID STATE MESSAGE", rows); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(a.out, "\n%s has a new token in the data folder. Start the server, and then:\n\n"+
		"  countersign held list%s --as %[1]s\n",
		r.Admin, a.dataFlag())
	return err
}
