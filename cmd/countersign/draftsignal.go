package main

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftSignalCommand() *cobra.Command {
	var in contracts.SignalInput
	cmd := &cobra.Command{
		Use:   "signal --counterparty NAME --channel CHANNEL --summary LINE",
		Short: "Record an inbound item, such as a customer's question",
		Long: `Record an inbound item, such as a customer's question, and print its id. The record is
called a signal. To answer it, pass that id to 'countersign draft file --signal'.`,
		Args: checkRepeatable,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			o, err := c.Signal(ctx, in)
			if err != nil {
				return err
			}
			return a.printResult(o, "%s", o.ID)
		}),
	}
	draftAndSignalFlags(cmd, &in.Counterparty, &in.Destination, &in.Summary, &in.Key)
	cmd.Flags().StringVar((*string)(&in.Direction), "direction", "",
		"the `direction` in which a reply is owed: we_owe_them (the default) or they_owe_us")
	cmd.Flags().StringVar(&in.DataSubject, "data-subject", "", "the `person` whom the item is about, by whom an erasure can find it")
	cmd.Flags().Var(&timeFlag{into: &in.DueAt}, "due", "when a reply is due, given as 2030-01-31T09:00Z or as a delay such as 4h")
	cobra.CheckErr(cmd.MarkFlagRequired("summary"))
	completeWith(cmd, "direction", "we_owe_them", "they_owe_us")
	return cmd
}

func (a *app) draftLatencyCommand() *cobra.Command {
	var last millis
	cmd := &cobra.Command{
		Use:   "latency",
		Short: "Show how long inbound items wait for a draft, a decision and a delivery",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
			var in contracts.LatencyInput
			if last > 0 {
				in.Since = time.Now().Add(-time.Duration(last) * time.Millisecond)
			}
			report, err := c.Latency(ctx, in)
			if err != nil {
				return err
			}
			if a.json {
				return writeJSON(a.out, report)
			}
			row := func(step string, s contracts.Spread) []string {
				cells := []string{step, strconv.Itoa(s.Count), "", "", ""}
				for i, ms := range []int64{s.P50MS, s.P95MS, s.MaxMS} {
					if s.Count > 0 {
						cells[2+i] = (time.Duration(ms) * time.Millisecond).String()
					}
				}
				return cells
			}
			a.logf("Signals: %d. Waiting for a draft: %d.", report.Signals, report.Open)
			return printTable(a.out, "TO COUNT P50 P95 MAX", [][]string{
				row("draft", report.ToDraft), row("decision", report.ToDecision), row("delivery", report.ToDelivery),
			})
		}),
	}
	cmd.Flags().Var(&last, "last", "count only the items from this recent period, such as 7d (default all)")
	return cmd
}
