package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) resumeCommand() *cobra.Command {
	var key string
	var wait bool
	cmd := &cobra.Command{
		Use:               "resume ID",
		Short:             "Take the outcome of your own request",
		Long:              "Take the outcome of a request that you opened. It is given to one key.\n\n" + gateHelp,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRequests(""),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			if wait {
				return a.printOutcome(c.Await(ctx, args[0], a.progressOptions(new(string))...))
			}
			key = cmp.Or(key, rand.Text())
			out, err := c.Resume(ctx, contracts.ResumeInput{ID: args[0], Key: key})
			if errors.Is(err, client.ErrUnavailable) {
				a.logf("The outcome may have been taken. Try again with --key %s", key)
			}
			if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.NotResolved {
				problem.Detail = "request " + problem.RecordID + " is still " + problem.State + "; add --wait to wait for it"
			}
			return a.printOutcome(out, err)
		}),
	}
	cmd.Flags().StringVar(&key, "key", "", "the `key` that takes the outcome; the same one gets it again (default random)")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for the resolution, through escalations")
	cmd.MarkFlagsMutuallyExclusive("key", "wait")
	return cmd
}
