package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftShowCommand() *cobra.Command {
	var history bool
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show an obligation in full, with its claim and its receipt",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeObligations(),
		RunE: a.connected(func(ctx context.Context, c *client.Client, args []string) error {
			switch o, err := findObligation(ctx, c, args[0]); {
			case err != nil:
				return err
			case history:
				return a.showHistory(c.ObligationHistory(ctx, o.ID))
			case a.json:
				return writeJSON(a.out, o)
			default:
				return describeObligation(newSheet(a.out), o).print(a.out)
			}
		}),
	}
	cmd.Flags().BoolVar(&history, "history", false, "show its events")
	return cmd
}

func describeObligation(s *sheet, o *contracts.Obligation) *sheet {
	s.field("Obligation", o.ID)
	s.field("State", describeState(o))
	s.held(o.Held)
	s.field("Filed by", o.Owner)
	s.field("Updated", when(o.UpdatedAt))
	if o.Epoch == 0 {
		s.field("Direction", string(o.Direction))
	} else {
		s.field("Epoch", strconv.FormatInt(o.Epoch, 10))
	}
	s.field("Received", when(o.ReceivedAt))
	s.field("Due", when(o.DueAt))
	s.field("Handled by", o.HandledBy)
	s.field("Answers", o.SignalObligationID)
	s.field("Request", o.ApprovalID)
	s.field("SHA-256", o.DraftSHA256)
	describeBackground(s, o)
	describeProgress(s, o)
	describeMessage(s, contracts.DraftContent{Warnings: o.Warnings, Destination: o.Destination, Subject: o.Subject, Text: o.Text})
	for _, act := range o.Refused {
		s.passage("Text of the refused filing", act.Text)
	}
	if o.State == contracts.ObligationApproved && o.Settled() {
		fmt.Fprintf(&s.text, "\nThe message may have left. Look for its reference at the provider, and then run\n"+
			"'countersign draft reconcile' if it is there, or 'countersign draft abandon' if you give up.\n")
	}
	return s
}

// describeBackground lays out what goes with a draft, and is not sent.
func describeBackground(s *sheet, o *contracts.Obligation) {
	s.field("Counterparty", o.Counterparty)
	s.field("Priority", o.Priority)
	s.field("Summary", o.Summary)
	s.field("Origin user", o.OriginUser)
	for line := range strings.SplitSeq(o.FilerContext, "\n") {
		s.field("Filer says", line)
	}
	for _, f := range o.Facts {
		s.field("On record", f.At.Format(time.DateOnly)+" "+f.Text)
	}
	s.field("Send by", when(o.SendBy))
	if o.AutoSendHeld != "" {
		s.field("Timed", "held, because "+o.AutoSendHeld)
	} else if o.State == contracts.ObligationDrafted && !o.Settled() {
		s.field("Timed", when(o.AutoSendAfter))
	}
}

func describeProgress(s *sheet, o *contracts.Obligation) {
	if d := o.Decision; d != nil {
		s.field("Decision", fmt.Sprintf("%s by %s, %s", d.Verdict, d.By, when(d.At)))
		s.field("  Comment", d.Comment)
	}
	s.field("Edited by", o.EditedBy)
	if c := o.Claim; c != nil {
		s.field("Claim", fmt.Sprintf("%s; claimed by %s, %s", c.State, c.By, when(c.At)))
		s.field("  Reference", c.Reference)
		s.field("  Evidence", c.Evidence)
	}
	if r := o.Receipt; r != nil {
		s.field("Receipt", fmt.Sprintf("%s by %s, %s", r.ID, r.By, when(r.At)))
		s.field("  Coordinate", r.Coordinate)
		s.field("  Evidence", r.Evidence)
	}
	describeAct := func(label string, act contracts.Act) {
		s.field(label, fmt.Sprintf("%s by %s, %s", act.Verb, act.By, when(act.At)))
		s.field("  Evidence", act.Evidence)
	}
	if o.Closure != nil {
		describeAct("Closed", *o.Closure)
	}
	for _, act := range o.Refused {
		describeAct("Too late", act)
	}
	for _, n := range o.Notices {
		if n.Kind == contracts.NoticeUnreleased {
			s.field("Notice", n.Text)
		}
	}
}

// describeMessage lays out what is sent, and where.
func describeMessage(s *sheet, m contracts.DraftContent) {
	s.text.WriteString("\n")
	for _, w := range m.Warnings {
		s.field("WARNING", w.Detail)
	}
	s.field("Platform", m.Destination.Platform)
	s.field("Channel", m.Destination.Channel)
	s.field("Thread", m.Destination.Thread)
	s.field("Subject", m.Subject)
	s.passage("Text", m.Text)
}
