package main

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) runCommand() *cobra.Command {
	return parentCommand("run", "Inspect and cancel runs, which group the requests of one piece of work",
		a.runListCommand(), a.runShowCommand(), a.runCancelCommand())
}

func (a *app) runListCommand() *cobra.Command {
	var in contracts.ListRunsInput
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List runs, newest first",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			page, err := c.ListRuns(ctx, in)
			if err != nil {
				return err
			}
			return printPage(a, page, "runs", "ID STATE OWNER BRANCHES STARTED SESSION", func(r contracts.Run) []string {
				return []string{r.ID, string(r.State), r.Owner, strconv.Itoa(len(r.Branches)), formatRelative(r.CreatedAt), r.Session}
			})
		}),
	}
	cmd.Flags().StringVar((*string)(&in.State), "state", "", "list only runs in this `state`, such as running")
	cmd.Flags().StringVar(&in.Owner, "owner", "", "list only runs of the principal with this `name`")
	pageFlags(cmd, &in.Limit, &in.Cursor)
	completeWith(cmd, "state", "running", "awaiting_human", "interrupted", "completed", "failed", "expired", "cancelled")
	return cmd
}

func (a *app) runShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show a run, with its open requests and its saved checkpoint",
		Args:              argsOfUsage,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := c.GetRun(ctx, args[0])
			if err != nil {
				return err
			}
			if a.json {
				return writeJSON(a.out, r)
			}
			view := newDetailView(a.out)
			view.field("Run", r.ID)
			view.field("State", string(r.State))
			view.field("Owner", r.Owner)
			view.field("Teams", strings.Join(r.Teams, ", "))
			view.field("Session", r.Session)
			view.field("Data subject", r.DataSubject)
			view.field("Erased", formatTime(r.ErasedAt))
			view.field("Started", formatTime(r.CreatedAt))
			view.field("Last active", formatTime(r.ActiveAt))
			view.field("Idle timeout", new(millis(r.IdleTimeoutMS)).String())
			view.field("Ended", formatTime(r.EndedAt))
			view.field("Reason", r.Reason)
			for _, b := range r.Branches {
				view.field("Branch", strings.TrimSpace(b.RequestID+" "+string(b.State)+" "+b.Name))
			}
			view.jsonBlock("Checkpoint, revision "+strconv.FormatInt(r.Revision, 10), r.Checkpoint)
			return view.print(a.out)
		}),
	}
}

func (a *app) runCancelCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "cancel ID",
		Short: "Cancel a run and its unresolved requests",
		Long: `Cancel a run and its unresolved requests. Approvals in the run that have not been
collected can no longer be used.

A request that was opened without a run has a run of its own, with the same id as the
request.`,
		Args:              argsOfUsage,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			r, err := c.CancelRun(ctx, contracts.CancelInput{ID: args[0], Reason: reason})
			if err != nil {
				return err
			}
			return a.printResult(r, "Run %s is cancelled.", r.ID)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` to record about why the run was cancelled")
	return cmd
}
