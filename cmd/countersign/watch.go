package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const eventTime = "2006-01-02T15:04:05.000Z07:00"

func (a *app) watchCommand() *cobra.Command {
	var durable string
	var count int
	var unchecked bool
	cmd := &cobra.Command{
		Use:   "watch [FILTER]",
		Short: "Print events as they happen",
		Long: `Print events as they happen. An agent sees only its own events.

FILTER selects events. It has the form SERVICE, SERVICE.EVENT or SERVICE.EVENT.OWNER,
such as approval or approval.expired.`,
		Example: `  countersign watch --as admin
  countersign watch --as agent approval.expired --durable expiries`,
		Args:              argsOfUsage,
		ValidArgsFunction: completeFilters,
		RunE: func(cmd *cobra.Command, args []string) error {
			filter := strings.Join(args, "")
			if !unchecked {
				if err := knownEvents().check(filter); err != nil {
					return fmt.Errorf("%w. If the server is a later release that has it, add --no-check", err)
				}
			}
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			err := a.watch(ctx, filter, durable, func(e contracts.Event) error {
				err := a.printEvent(e)
				count--
				if count == 0 {
					stop()
				}
				return err
			})
			if ctx.Err() != nil {
				return nil // An interrupt or --count is the normal way for a watch to end.
			}
			return err
		},
	}
	cmd.Flags().StringVar(&durable, "durable", "",
		"use the durable subscription with this `name`, which starts at the oldest event and continues where it stopped")
	cmd.Flags().IntVar(&count, "count", 0, "stop after this many `events`")
	cmd.Flags().BoolVar(&unchecked, "no-check", false, "accept a filter for events that this release does not know")
	return cmd
}

func (a *app) watch(ctx context.Context, filter, durable string, each func(contracts.Event) error) error {
	url := a.serverURL()
	if durable != "" {
		url = a.natsURL()
		if url == "" {
			return errors.New("--durable reads over NATS; give the server's nats:// URL with --url")
		}
	}
	c, err := a.connect(ctx, url)
	if err != nil {
		return err
	}
	defer c.Close()
	if durable == "" {
		return a.watchLive(ctx, c, filter, each)
	}
	subscription, err := c.Subscribe(ctx, durable, filter)
	if err != nil {
		return err
	}
	a.logf("Watching %s through the consumer %s.", subscription.Filter, subscription.Consumer)
	return c.Consume(ctx, subscription, each)
}

func (a *app) watchLive(ctx context.Context, c *client.Client, filter string, each func(contracts.Event) error) error {
	events, err := c.Watch(ctx, filter)
	if err != nil {
		return err
	}
	a.logf("Watching.")
	for e, err := range events {
		if err == nil {
			err = each(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) printEvent(e contracts.Event) error {
	details := "owner=" + e.Data.Owner
	if e.Data.By != "" {
		details += " by=" + e.Data.By
	}
	if e.Data.Action != "" {
		details += " action=" + e.Data.Action
	}
	if e.Data.RuleLine != 0 {
		details += fmt.Sprintf(" rule=%s:%d", e.Data.RuleSet, e.Data.RuleLine)
	}
	return a.printResult(e, "%s  %-26s  %s  %s", e.Time.Format(eventTime), e.Type.Filter(), e.Subject, details)
}
