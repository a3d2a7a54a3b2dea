package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/requestview"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftShowCommand() *cobra.Command {
	var history bool
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a message in full, with its decision and its delivery",
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeObligations(),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			switch o, err := findObligation(ctx, c, args[0]); {
			case err != nil:
				return err
			case history:
				return a.showHistory(c.ObligationHistory(ctx, o.ID))
			case a.json:
				return writeJSON(a.out, o)
			default:
				return describeObligation(newDetailView(a.out), o).print(a.out)
			}
		}),
	}
	cmd.Flags().BoolVar(&history, "history", false, "show the message's history of events instead")
	return cmd
}

func describeObligation(view *detailView, o *contracts.Obligation) *detailView {
	view.field("Obligation", o.ID)
	view.field("State", describeState(o))
	view.holdNotice(o.Held)
	view.field("Filed by", o.Owner)
	view.field("Teams", strings.Join(o.Teams, ", "))
	view.field("Updated", formatTime(o.UpdatedAt))
	if o.Epoch == 0 {
		view.field("Direction", string(o.Direction))
	} else {
		view.field("Epoch", strconv.FormatInt(o.Epoch, 10))
	}
	view.field("Received", formatTime(o.ReceivedAt))
	view.field("Due", formatTime(o.DueAt))
	view.field("Handled by", o.HandledBy)
	view.field("Answers", o.SignalObligationID)
	view.field("Request", o.ApprovalID)
	view.field("SHA-256", o.DraftSHA256)
	if !o.ErasedAt.IsZero() {
		view.field("Platform", o.Destination.Platform)
		view.field("Erased", formatTime(o.ErasedAt))
		describeProgress(view, o)
		view.text.WriteString("\nIts recipient, text, attachments and comments have been erased, and nothing more can be done with it.\n")
		return view
	}
	describeDraftContext(view, o)
	describeProgress(view, o)
	describeMessage(view, requestview.Message(*o))
	describeFiledText(view, o)
	for _, act := range o.Refused {
		view.textBlock("Text of the refused filing", act.Text)
	}
	if o.State == contracts.ObligationApproved && o.Settled() {
		fmt.Fprintf(&view.text, "\nThe message may have been sent. Look for its reference at the provider, and then run\n"+
			"'countersign draft reconcile' if it is there, or 'countersign draft abandon' if you give up.\n")
	}
	if requestview.Unsent(*o) && o.Closure == nil && o.RepeatedBy == "" {
		view.text.WriteString("\nThe message was not sent. An approver can send it with 'countersign draft send-again'.\n")
	}
	return view
}

// describeFiledText adds the filer's own words, if an approver has edited them.
func describeFiledText(view *detailView, o *contracts.Obligation) {
	if o.FiledText == "" {
		return
	}
	heading := " as " + o.Owner + " filed it, before the edit by " + o.EditedBy + " (not sent)"
	if o.FiledSubject != o.Subject {
		view.block("The subject"+heading, o.FiledSubject)
	}
	if o.FiledText != o.Text {
		view.block("The text"+heading, o.FiledText)
	}
}

// describeDraftContext adds the details that accompany a draft but are not sent with it.
func describeDraftContext(view *detailView, o *contracts.Obligation) {
	view.field("Counterparty", o.Counterparty)
	view.field("Data subject", o.DataSubject)
	view.field("Priority", o.Priority)
	view.field("Summary", o.Summary)
	view.field("Origin user", o.OriginUser)
	for line := range strings.SplitSeq(o.FilerContext, "\n") {
		view.field("Filer says", line)
	}
	for _, f := range o.Facts {
		view.field("On record", f.At.Format(time.DateOnly)+" "+f.Text)
	}
	view.field("Send by", formatTime(o.SendBy))
	if requestview.NeverApproved(*o) {
		view.field("Not sent", "its send-by time passed before anybody approved it")
	}
	if d := o.Delay; d != nil {
		view.field("Delayed", "because "+requestview.DelayCause(*d))
		view.field("  Reason", d.Reason)
		view.field("  Since", formatTime(d.Since))
		view.field("  Until", formatTime(d.Until))
	}
	view.field("Repeats", o.Repeats)
	view.field("Repeated by", o.RepeatedBy)
	for _, warning := range o.LateWarnings {
		view.field("WARNING", warning.Detail)
	}
	if o.AutoSendHeld != "" {
		view.field("Timed", "held, because "+o.AutoSendHeld)
	} else if o.State == contracts.ObligationDrafted && !o.Settled() {
		view.field("Timed", formatTime(o.AutoSendAfter))
	}
}

// describeProgress adds the decision on a draft, and everything that happened to the draft
// afterwards.
func describeProgress(view *detailView, o *contracts.Obligation) {
	if d := o.Decision; d != nil {
		view.field("Decision", fmt.Sprintf("%s by %s, %s", d.Verdict, d.By, formatTime(d.At)))
		view.field("  Comment", d.Comment)
	}
	view.field("Edited by", o.EditedBy)
	if c := o.Claim; c != nil {
		view.field("Claim", fmt.Sprintf("%s; claimed by %s, %s", c.State, c.By, formatTime(c.At)))
		view.field("  Attempted", formatTime(c.BeganAt))
		view.field("  Reference", c.Reference)
		view.field("  Evidence", c.Evidence)
	} else {
		view.field("Reference", o.Reference)
	}
	if r := o.Receipt; r != nil {
		view.field("Receipt", fmt.Sprintf("%s, recorded by %s, %s", r.ID, r.By, formatTime(r.At)))
		view.field("  Coordinate", r.Coordinate)
		view.field("  Provider id", r.ProviderID)
		view.field("  Evidence", r.Evidence)
	}
	describeAct := func(label string, act contracts.Act) {
		view.field(label, fmt.Sprintf("%s by %s, %s", act.Verb, act.By, formatTime(act.At)))
		view.field("  Evidence", act.Evidence)
	}
	if o.Closure != nil {
		describeAct("Closed", *o.Closure)
	}
	for _, act := range o.Refused {
		describeAct("Too late", act)
	}
	for _, n := range o.Notices {
		if n.Kind == contracts.NoticeUnreleased {
			view.field("Notice", n.Text)
		}
	}
}

// describeMessage adds a message's warnings, and everything that is sent.
func describeMessage(view *detailView, m contracts.DraftContent) {
	view.text.WriteString("\n")
	for _, w := range m.Warnings {
		view.field("WARNING", w.Detail)
	}
	view.field("Platform", m.Destination.Platform)
	view.field("Channel", m.Destination.Channel)
	describeRecipients(view, m)
	view.field("Thread", m.Destination.Thread)
	view.field("Subject", m.Subject)
	view.textBlock("Text", m.Text)
	describeEnclosed(view, m)
}
