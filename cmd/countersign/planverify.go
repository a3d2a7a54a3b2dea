package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/oklog/ulid/v2"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// verification is the result that "plan verify" prints for a valid chain.
type verification struct {
	ID      string                 `json:"id"`
	State   contracts.LineageState `json:"state"`
	Entries int                    `json:"entries"`
	Head    string                 `json:"head"`
	// Kept is the position, counted from 1, of the entry whose hash --head gives.
	Kept int `json:"kept_entry,omitzero"`
}

func (a *app) planVerifyCommand() *cobra.Command {
	var knownHead string
	cmd := &cobra.Command{
		Use:   "verify ID|FILE",
		Short: "Check that a lineage's history has not been altered",
		Long: `Recompute a lineage's hash chain, and check the lineage's head, state and plans against
it. Give a lineage's ID to read it from the server. To check without a server, give a
FILE that contains the output of 'plan explain --json', or - for standard input.

Someone who can rewrite the whole chain can also rewrite its head, which is the hash of
its newest entry. To detect that, keep a copy of a head elsewhere, and pass it as
--head. The check then proves that this entry and all earlier entries are unchanged.`,
		Example: "  countersign plan verify --as admin $id\n  countersign plan verify lineage.json --head $head",
		Args:    argsAndNoEmptyFlags,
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
				return fmt.Errorf("the server returned a different lineage, %s; check any proxy between you and the server", x.ID)
			}
			return a.verify(x, knownHead)
		})(cmd, args)
	}
	cmd.Flags().StringVar(&knownHead, "head", "", "a `hash` that you saved from the lineage's head; fail unless it is in the chain")
	return cmd
}

func (a *app) verifyFile(path, knownHead string) error {
	text, err := readText(path, a.in)
	if err != nil {
		return err
	}
	// This decoder refuses duplicate names. With a duplicate, a person could read one value while
	// the hash covers the other.
	var x contracts.Explanation
	if err := json.Unmarshal(text, &x); err != nil {
		return fmt.Errorf("%s is not the output of 'plan explain --json': %w", fileName(path), notJSON(text, err))
	} else if len(x.Entries) == 0 && x.ErasedAt.IsZero() {
		return fmt.Errorf("%s has no entries; save the output of 'plan explain --json'", fileName(path))
	}
	return a.verify(&x, knownHead)
}

func (a *app) verify(x *contracts.Explanation, knownHead string) error {
	if err := x.Verify(); errors.Is(err, contracts.Gone) {
		return err // An erasure is no sign of tampering, and yet nothing was verified.
	} else if err != nil {
		return fmt.Errorf("lineage %s FAILS verification: %w", x.ID, err)
	}
	v := verification{ID: x.ID, State: x.State, Entries: len(x.Entries), Head: x.Head}
	sentence := fmt.Sprintf("The chain of lineage %s is valid: %s, head %s.", v.ID, pluralize(v.Entries, "entry", "entries"), v.Head)
	if knownHead != "" {
		var hashes []string
		for _, attempt := range x.Attempts {
			hashes = append(hashes, attempt.Hash)
		}
		v.Kept = 1 + slices.Index(append(hashes, x.Head), strings.ToLower(strings.TrimSpace(knownHead)))
		if v.Kept == 0 {
			return fmt.Errorf("lineage %s FAILS verification: no entry has the hash %s; "+
				"the chain was rewritten or cut short, or the hash belongs to another lineage", x.ID, knownHead)
		}
		sentence += fmt.Sprintf(" Your hash is that of entry %d.", v.Kept)
	}
	if x.State == contracts.LineageActive {
		sentence += " It is active, so its last plan's gates and steps are not sealed yet."
	}
	return a.printResult(v, "%s", sentence)
}
