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
it again.`,
		Example: `  countersign compact --data /var/lib/countersign
  countersign compact --data /var/lib/countersign --older-than 90d
  countersign compact --data cluster/data --nats-url tls://127.0.0.1:4222`,
		Args: cobra.NoArgs,
	}
	config := a.storeFlags(cmd)
	cmd.Flags().Var(&olderThan, "older-than", "retire finished records that are older than this, such as 90d (default retire none)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config()
		if err != nil {
			return err
		}
		keep := maintenance.Retention{OlderThan: olderThan.duration()}
		if warning := keep.Warning(); warning != "" {
			fmt.Fprintf(a.errOut, "Warning: %s.\n", warning)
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
		pluralize(c.Retired, "finished record", "finished records"), formatTime(c.RetiredBefore), c.Kept)
	if c.HeldBackBy != "" {
		text += fmt.Sprintf(" Older events are kept, because the consumer %s has not acknowledged them.", c.HeldBackBy)
	}
	return text
}
