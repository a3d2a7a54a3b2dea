package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/proof"
)

const proofHelp = `PROOF may be - for standard input. If the proof is accepted, the command prints the approved
arguments and exits with 0. Act on those arguments, and never on any that the agent sent
beside the proof. Otherwise the exit status is 1, or 2 for wrong usage. This help also
exits with 2, so that a proof of "--help" cannot look like an approval.`

func (a *app) proofCommand() *cobra.Command {
	return parentCommand("proof", "Check and redeem the proofs of approved actions, and manage their keys",
		a.proofRedeemCommand(), a.proofVerifyCommand(), a.proofKeysCommand(), a.proofRotateCommand())
}

func (a *app) proofRedeemCommand() *cobra.Command {
	var in contracts.RedeemInput
	cmd := &cobra.Command{
		Use:   "redeem PROOF",
		Short: "Check a proof with the server, and use it up",
		Long: `Check a proof with the server, and use it up. The caller must be one of the action's
redeemers. A proof can be redeemed once: repeating the command with the same --key prints
the arguments again, and any other key is refused.

` + proofHelp,
		Example:           `  arguments=$(countersign proof redeem --as payments --action refund --ruleset shop -- "$proof") || exit`,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) (err error) {
			in.Proof, err = a.readProof(args[0])
			if err != nil {
				return err
			}
			in.Key = cmp.Or(in.Key, rand.Text())
			out, err := c.Redeem(ctx, in)
			if err != nil && ctx.Err() != nil {
				a.logf("The proof may have been redeemed. Try again with --key %s", in.Key)
			}
			if err != nil {
				return err
			}
			verb := "Redeemed"
			if out.Replayed {
				verb = "This key has already redeemed"
			}
			a.logf("%s the proof of %s for request %s, %s.", verb, out.Action, out.ID, formatSigners(out.Signers))
			return a.printApproved(out, out.Content)
		}),
	}
	a.expectationFlags(cmd, &in.Action, &in.RuleSet)
	cmd.Flags().StringVar(&in.Key, "key", "", "the `key` to redeem the proof with; the same key gets the answer again (default a random key)")
	return cmd
}

func (a *app) proofVerifyCommand() *cobra.Command {
	var keysFile string
	var want proof.Expected
	cmd := &cobra.Command{
		Use:   "verify PROOF --keys FILE --action NAME --ruleset NAME",
		Short: "Check a proof offline, with no server and no token",
		Long: `Check a proof's signature, action, rule set and expiry, with no server and no token. The
command cannot see whether the proof has been used before, whether its run has been
cancelled, or whether its key has been withdrawn since you saved the keys. Use
'countersign proof redeem' if any of these matters.

` + proofHelp,
		Example: `  countersign proof keys --as payments > keys.json
  countersign proof verify --keys keys.json --action refund --ruleset shop -- "$proof"`,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		Args:              argsAndNoEmptyFlags,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			if keysFile == "-" && args[0] == "-" {
				return errors.New("the keys and the proof cannot both come from standard input; put the keys in a file")
			}
			keys, err := a.readProofKeys(keysFile)
			if err != nil {
				return fmt.Errorf("--keys: %w", err)
			}
			text, err := a.readProof(args[0])
			if err != nil {
				return err
			}
			approval, err := proof.Verify(text, keys, want)
			if errors.Is(err, proof.ErrUnknownKey) {
				return fmt.Errorf("%w; if the server has rotated its key, fetch the keys again", err)
			} else if err != nil {
				return err
			}
			a.logf("The proof of %s for request %s, %s, is valid until %s. It may have been used before.",
				approval.Action, approval.ID, formatSigners(approval.Signers), formatTime(approval.ExpiresAt))
			return a.printApproved(approval, approval.Content)
		},
	}
	cmd.Flags().StringVar(&keysFile, "keys", "", "the `file` with the server's public keys, from 'proof keys' or "+contracts.ProofKeysPath)
	a.expectationFlags(cmd, &want.Action, &want.RuleSet)
	for _, name := range []string{"keys", "action", "ruleset"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

// expectationFlags adds the flags that say what a proof must be for.
func (a *app) expectationFlags(cmd *cobra.Command, action, ruleSet *string) {
	cmd.Flags().StringVar(action, "action", "", "refuse the proof unless it is for the action with this `name`")
	cmd.Flags().StringVar(ruleSet, "ruleset", "", "refuse the proof unless it comes from the rule set with this `name`")
	a.completeFlag(cmd, "action", actionNames)
	a.completeFlag(cmd, "ruleset", ruleSetNames)
}

// readProof returns the proof that an argument gives, without white space around it.
func (a *app) readProof(argument string) (string, error) {
	if argument == "-" {
		data, err := readText(argument, a.in)
		if err != nil {
			return "", err
		}
		argument = string(data)
	}
	text := strings.TrimSpace(argument)
	if text == "" {
		return "", errors.New("the proof is empty; 'countersign ask --proof' prints one only if the action was approved")
	}
	return text, nil
}

func (a *app) readProofKeys(path string) (keys contracts.ProofKeys, _ error) {
	data, err := readText(path, a.in)
	if err != nil {
		return keys, err
	}
	if err := json.Unmarshal(data, &keys); err != nil || len(keys.Keys) == 0 {
		return keys, fmt.Errorf("%s is not a JSON Web Key Set; save the output of 'countersign proof keys'", fileName(path))
	}
	return keys, nil
}

// printApproved prints the whole result if --json is set, and otherwise only the approved arguments.
func (a *app) printApproved(result any, arguments json.RawMessage) error {
	if a.json {
		return writeJSON(a.out, result)
	}
	return writeJSON(a.out, arguments)
}

func formatSigners(signers []string) string {
	if len(signers) == 0 {
		return "allowed by a rule"
	}
	return "approved by " + joinCommas(signers)
}

func (a *app) proofKeysCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "keys",
		Short: "Print the public keys that verify proofs",
		Long: `Print the public keys that verify proofs, as a JSON Web Key Set. The key that signs new
proofs comes first. The server also publishes the keys at ` + contracts.ProofKeysPath + `,
which needs no token.`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			keys, err := c.ProofKeys(ctx)
			if err != nil {
				return err
			}
			return writeJSON(a.out, keys)
		}),
	}
}

func (a *app) proofRotateCommand() *cobra.Command {
	var in contracts.RotateProofKeyInput
	cmd := &cobra.Command{
		Use:   "rotate",
		Short: "Replace the key that signs proofs",
		Long: `Make the server sign proofs with a new key. Proofs that it has already issued stay valid
until they expire, unless you pass --void-earlier. Services that check proofs offline must
fetch the keys again.`,
		Args: cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			keys, err := c.RotateProofKey(ctx, in)
			if err != nil {
				return err
			}
			if in.VoidEarlier {
				return a.printResult(keys, "The server signs proofs with a new key. All earlier proofs are void.")
			}
			return a.printResult(keys, "The server signs proofs with a new key. Earlier proofs stay valid until they expire.")
		}),
	}
	cmd.Flags().BoolVar(&in.VoidEarlier, "void-earlier", false, "withdraw the earlier keys, so that no earlier proof can be redeemed")
	return cmd
}
