package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) cancelCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "cancel ID",
		Short:             "Cancel an unresolved request, and the run that it belongs to",
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeRequests(contracts.StatePending),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := findRequest(ctx, c, args[0])
			if err != nil {
				return err
			}
			r, err = c.Cancel(ctx, contracts.CancelInput{ID: r.ID, Reason: reason})
			if err != nil {
				return err
			}
			return a.printResult(r, "Request %s is cancelled.", r.ID)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` to record about why the request was cancelled")
	return cmd
}
