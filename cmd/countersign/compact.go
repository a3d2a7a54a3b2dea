package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/services/maintenance"
)

func (a *app) compactCommand() *cobra.Command {
	var olderThan windowFlag
	cmd := &cobra.Command{
		Use:   "compact",
		Short: "Take erased content off the disk, and retire old records",
		Long: `Take erased content off the disk. With --older-than, also retire every finished record
that has not changed for that long, unless it is under a legal hold. A retired record
cannot be brought back. Its id and its key get the error gone, and an audit export still
says who decided it.

Stop the server first. On a cluster, stop every Countersign process and leave the NATS
nodes running. The command builds a new store in the data folder, which needs room for it,
verifies it, and puts it in the place of the old one. If the command is interrupted, run
it again. --dry-run changes nothing, and also works while the server runs.`,
		Example: `  countersign compact --data /var/lib/countersign
  countersign compact --data /var/lib/countersign --older-than 90d --dry-run
  countersign compact --data /var/lib/countersign --older-than 90d
  countersign compact --data cluster/data --nats-url tls://127.0.0.1:4222`,
		Args: cobra.NoArgs,
	}
	config := a.storeFlags(cmd)
	cmd.Flags().Var(&olderThan, "older-than", "retire finished records that are older than this, such as 90d (default retire none)")
	dryRun := cmd.Flags().Bool("dry-run", false, "count what would be retired, say whether erased content is on the disk, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config()
		if err != nil {
			return err
		}
		keep := maintenance.Retention{OlderThan: olderThan.duration()}
		if warning := keep.Warning(); warning != "" {
			fmt.Fprintf(a.errOut, "Warning: %s.\n", warning)
		}
		if *dryRun {
			preview, err := maintenance.PreviewCompaction(cmd.Context(), cfg, keep, nil)
			if err != nil {
				return err
			}
			return a.printResult(preview, "%s", describePreview(preview))
		}
		done, err := maintenance.Compact(cmd.Context(), cfg, keep, a.progressReporter("Compacting"))
		if err != nil {
			return err
		}
		return a.printResult(done, "%s", describeCompaction(done))
	}
	return cmd
}

func describeCompaction(c *maintenance.Compacted) string {
	if c.Resumed {
		return "Finished the compaction that was interrupted. You can start the services."
	}
	text := fmt.Sprintf("Compacted the store from %d writes to %d, and took the content of %s off the disk.",
		c.WritesBefore, c.WritesAfter, pluralize(c.Erased, "erased record", "erased records"))
	if c.RetiredBefore.IsZero() {
		return text + " Nothing was retired, because --older-than was not given."
	}
	text += fmt.Sprintf(" Retired %s from before %s, and kept %d.",
		pluralize(c.Retired, "finished record", "finished records"), formatTime(c.RetiredBefore), c.Kept) + describeOverdue(c.Overdue)
	if c.HeldBackBy != "" {
		text += fmt.Sprintf(" Older events are kept, because the consumer %s has not acknowledged them.", c.HeldBackBy)
	}
	return text
}

func describePreview(p *maintenance.Preview) string {
	text := "This was a dry run, so nothing was changed. No erased content is on the disk."
	if p.ErasedOnDisk {
		text = "This was a dry run, so nothing was changed. Erased content is still on the disk."
	}
	if p.RetiredBefore.IsZero() {
		return text
	}
	return text + fmt.Sprintf(" A compaction would retire %s from before %s, and keep %d.",
		pluralize(p.Retired, "finished record", "finished records"), formatTime(p.RetiredBefore), p.Kept) + describeOverdue(p.Overdue)
}

func describeOverdue(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" What is kept includes %s a person or a counterparty. Unfinished work, recorded counterparties, "+
		"records under a legal hold and whatever a kept record needs are not retired.",
		pluralize(n, "older record that names", "older records that name"))
}
