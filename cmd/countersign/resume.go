package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) resumeCommand() *cobra.Command {
	var key string
	var wait bool
	cmd := &cobra.Command{
		Use:   "resume ID",
		Short: "Collect the outcome of a request that you opened",
		Long: `Collect the outcome of a request that you opened. The outcome can be collected only
once: repeating the command with the same --key prints it again, and any other key is
refused.

` + gateHelp,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeRequests(""),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if a.proofOnly {
				if err := checkHasProof(ctx, c, args[0]); err != nil {
					return err
				}
			}
			if wait {
				return a.printOutcome(c.Await(ctx, args[0], a.progressOptions(new(string))...))
			}
			key = cmp.Or(key, rand.Text())
			out, err := c.Resume(ctx, contracts.ResumeInput{ID: args[0], Key: key})
			if errors.Is(err, client.ErrUnavailable) {
				a.logf("The outcome may have been collected. Try again with --key %s", key)
			}
			if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.NotResolved {
				problem.Detail = "request " + problem.RecordID + " is still " + problem.State + "; add --wait to wait for it"
			}
			return a.printOutcome(out, err)
		}),
	}
	cmd.Flags().StringVar(&key, "key", "", "the `key` to collect the outcome with; the same key gets it again (default a random key)")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until the request is resolved, following any escalations")
	a.proofFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("key", "wait")
	return cmd
}

// checkHasProof returns an error unless the request is an action. Resuming any other request for its
// proof would use up the outcome and print nothing.
func checkHasProof(ctx context.Context, c *client.Client, id string) error {
	r, err := c.Get(ctx, id)
	if err == nil && r.Action == "" {
		return fmt.Errorf("request %s is not an action, so it gets no proof; leave --proof out", r.ID)
	}
	return err
}
