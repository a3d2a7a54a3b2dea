package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/oklog/ulid/v2"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// verification is what verify prints for a chain that holds.
type verification struct {
	ID      string                 `json:"id"`
	State   contracts.LineageState `json:"state"`
	Entries int                    `json:"entries"`
	Head    string                 `json:"head"`
	Kept    int                    `json:"kept_entry,omitzero"` // the one that --head names, from 1
}

func (a *app) planVerifyCommand() *cobra.Command {
	var knownHead string
	cmd := &cobra.Command{
		Use:   "verify ID|FILE",
		Short: "Recompute a lineage's hash chain",
		Long: `Recompute a lineage's hash chain, and check its head, state and attempts against it.
FILE, or - for standard input, holds the output of 'plan explain --json', and needs no server.

Whoever can rewrite the whole chain can rewrite its head too. So keep a head elsewhere
and pass it as --head: that entry, and all before it, are then as they were.`,
		Example: "  countersign plan verify --as admin $id\n  countersign plan verify lineage.json --head $head",
		Args:    exactly(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
			ids, _ := a.completeLineages("")(cmd, args, prefix)
			return ids, cobra.ShellCompDirectiveDefault
		},
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := ulid.ParseStrict(args[0]); err != nil {
			return a.verifyFile(args[0], knownHead)
		}
		return a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			x, err := c.Explain(ctx, args[0])
			if err != nil {
				return err
			} else if !strings.EqualFold(x.ID, args[0]) {
				return fmt.Errorf("what came back is lineage %s; check what stands between you and the server", x.ID)
			}
			return a.verify(x, knownHead)
		})(cmd, args)
	}
	cmd.Flags().StringVar(&knownHead, "head", "", "a `hash` that was once the lineage's head, and must be in the chain")
	return cmd
}

func (a *app) verifyFile(path, knownHead string) error {
	text, err := readText(path, a.in)
	if err != nil {
		return err
	}
	// This reader refuses a repeated name, of which a person could read one value and the hash cover the other.
	var x contracts.Explanation
	if err := json.Unmarshal(text, &x); err != nil {
		return fmt.Errorf("%s is not the output of 'plan explain --json': %w", fileName(path), notJSON(text, err))
	} else if len(x.Entries) == 0 {
		return fmt.Errorf("%s has no entries; save the output of 'plan explain --json'", fileName(path))
	}
	return a.verify(&x, knownHead)
}

func (a *app) verify(x *contracts.Explanation, knownHead string) error {
	if err := x.Verify(); err != nil {
		return fmt.Errorf("lineage %s FAILS verification: %w", x.ID, err)
	}
	v := verification{ID: x.ID, State: x.State, Entries: len(x.Entries), Head: x.Head}
	sentence := fmt.Sprintf("The chain of lineage %s holds: %s, head %s.", v.ID, pluralize(v.Entries, "entry", "entries"), v.Head)
	if knownHead != "" {
		var hashes []string
		for _, attempt := range x.Attempts {
			hashes = append(hashes, attempt.Hash)
		}
		if v.Kept = 1 + slices.Index(append(hashes, x.Head), strings.ToLower(strings.TrimSpace(knownHead))); v.Kept == 0 {
			return fmt.Errorf("lineage %s FAILS verification: no entry has the hash %s; the chain was rewritten or cut short, or the hash is another lineage's", x.ID, knownHead)
		}
		sentence += fmt.Sprintf(" Your hash is that of entry %d.", v.Kept)
	}
	if x.State == contracts.LineageActive {
		sentence += " It is active, so its last plan's gates and steps are not sealed yet."
	}
	return a.printResult(v, "%s", sentence)
}
