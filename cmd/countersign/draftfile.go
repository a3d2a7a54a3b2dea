package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

func (a *app) draftFileCommand() *cobra.Command {
	var in contracts.FileInput
	var mail mailFlags
	var wait bool
	cmd := &cobra.Command{
		Use:   "file --counterparty NAME --channel CHANNEL",
		Short: "Submit a draft message for a person's approval",
		Long: `Submit a draft message, which is sent only after a person approves it, and print its id.
The draft replaces your open draft to the same counterparty on the same platform and
channel. The text comes from --text, --file or standard input.

With --wait, the exit status is 0 if the message was sent, 3 if it was rejected or sent
back for changes, 5 if it was closed or replaced, and 6 if it is unknown whether the
message was sent.`,
		Example: `  countersign draft file --as agent --counterparty Acme --channel orders --text "Your order has shipped."
  countersign draft file --counterparty Acme --platform mail --channel orders@example.com \
    --subject "Order 1042" --file reply.txt --wait`,
		Args: checkRepeatable,
	}
	cmd.RunE = a.withClient(func(ctx context.Context, c *client.Client, _ []string) error {
		if !cmd.Flags().Changed("text") && !cmd.Flags().Changed("file") {
			if isTerminal(a.in) {
				return errors.New("give the text with --text or --file, or on standard input")
			}
			if err := cmd.Flags().Set("file", "-"); err != nil {
				return err
			}
		}
		if err := mail.apply(ctx, c, &in); err != nil {
			return err
		}
		return a.fileDraft(ctx, c, in, wait)
	})
	draftAndSignalFlags(cmd, &in.Counterparty, &in.Destination, &in.Summary, &in.Key)
	textFlags(cmd, &in.Text, a.in, "the message")
	mail.add(cmd, &in)
	flags := cmd.Flags()
	flags.StringVar(&in.Subject, "subject", "", "the message's `subject`")
	flags.StringVar(&in.Context, "context", "", "background `text` for the approver; it is not sent")
	flags.StringVar(&in.Priority, "priority", "", "the draft's `priority` in the inbox, from P0 (highest) to P3 (default P2)")
	flags.StringVar(&in.OriginUser, "origin-user", "", "the `person` whose message led to this draft, for the approver to see")
	flags.StringVar(&in.DataSubject, "data-subject", "", "the `person` whom the message is about, by whom an erasure can find it")
	flags.StringVar(&in.SignalObligationID, "signal", "", "the `id` of the inbound item that this draft answers, from 'draft signal'")
	flags.Var(&timeFlag{into: &in.SendBy}, "send-by", "do not send after this time, given as 2030-01-31T09:00Z or as a delay such as 4h")
	flags.Var(&timeFlag{into: &in.AutoSendAfter}, "auto-send-after",
		"approve automatically at this time or after this delay, if the platform allows it and nobody objects")
	flags.BoolVar(&in.ForceDespiteSignedContract, "force-despite-signed-contract", false,
		"submit the draft even if the counterparty has a contract; the approver sees a warning")
	flags.BoolVar(&wait, "wait", false, "wait until the message is sent, or until it is clear that it will not be")
	completeWith(cmd, "priority", "P0", "P1", "P2", "P3")
	return cmd
}

// draftAndSignalFlags adds the flags that "draft file" and "draft signal" share.
func draftAndSignalFlags(cmd *cobra.Command, counterparty *string, d *contracts.Destination, summary, key *string) {
	flags := cmd.Flags()
	flags.StringVar(counterparty, "counterparty", "", "the `name` of the outside person or company")
	flags.StringVar(&d.Platform, "platform", "local", "the `name` of a platform in the server's configuration; local writes to a file")
	flags.StringVar(&d.Channel, "channel", "", "the `channel` on the platform: an e-mail address, a Slack channel id, or a name")
	flags.StringVar(&d.Thread, "thread", "", "the `thread` to reply in: an e-mail's Message-ID, or a Slack message's timestamp")
	flags.StringVar(summary, "summary", "", "a one-line `summary` for your own team; it is not sent")
	flags.StringVar(key, "key", "", "an idempotency `key`; repeating the command with it changes nothing")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("counterparty"), cmd.MarkFlagRequired("channel")))
}

func (a *app) fileDraft(ctx context.Context, c *client.Client, in contracts.FileInput, wait bool) error {
	filing, err := c.File(ctx, in)
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.BaselineRefused && !a.json {
		problem.Detail += " (here, --force-despite-signed-contract)"
	}
	if err != nil {
		return err
	}
	o := &filing.Obligation
	for _, w := range o.Warnings {
		a.logf("Warning: %s", w.Detail)
	}
	if o.AutoSendHeld != "" {
		a.logf("It will not be approved automatically: %s.", o.AutoSendHeld)
	}
	if o.State == contracts.ObligationDrafted && !o.Settled() {
		verb := map[bool]string{false: "Filed", true: "Re-filed"}[filing.Refiled]
		a.logf("%s as epoch %d, sha256 %.8s. Nothing is sent until it is approved. To decide:", verb, o.Epoch, o.DraftSHA256)
		a.logf("  countersign approve%s %s", a.deciderFlags(&contracts.Request{OnBehalfOf: o.Owner}), o.ApprovalID)
	}
	if !wait {
		return a.printResult(filing, "%s", o.ID)
	}
	o, err = c.AwaitObligation(ctx, o.ID)
	if err != nil {
		return err
	}
	sentence, status := draftOutcome(o)
	if o.Epoch != filing.Epoch {
		sentence, status = "Not sent: a later filing replaced it.", exitCancelled
	}
	a.logf("%s", sentence)
	if err := a.printResult(o, "%s", o.ID); err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

// draftOutcome returns a sentence that describes what happened to a decided or closed draft, and
// the exit status that "draft file --wait" gives for that result.
func draftOutcome(o *contracts.Obligation) (sentence string, status int) {
	switch {
	case o.Receipt != nil:
		return describeSent(o), 0
	case o.Claim != nil && o.Claim.State == contracts.ClaimUnknown:
		return "It may have been sent, and is not tried again: " + o.Claim.Evidence +
			". See 'countersign draft show " + o.ID + "'.", exitUnknown
	case o.Claim != nil && o.Claim.State == contracts.ClaimFailed:
		return "Not sent: " + o.Claim.Evidence + ". To try again, file it again.", exitCancelled
	case o.State == contracts.ObligationApproved:
		return "It is approved, and has no receipt yet. See 'countersign draft show " + o.ID + "'.", exitFailed
	case o.State == contracts.ObligationClosed || o.Decision == nil:
		return "Not sent: it is " + describeState(o) + ".", exitCancelled
	case o.Decision.Comment != "":
		return "Not sent: it is " + describeState(o) + ". " + o.Decision.By + " says: " + o.Decision.Comment, exitRejected
	default:
		return "Not sent: it is " + describeState(o) + ".", exitRejected
	}
}

func describeSent(o *contracts.Obligation) string {
	sentence := "Sent"
	if o.EditedBy != "" {
		sentence += " with an edit by " + o.EditedBy
	}
	if !o.ErasedAt.IsZero() {
		return sentence + ", and since erased."
	}
	if o.Destination.Platform == "local" && !o.Receipt.Reconciled {
		return sentence + ", as sent/" + o.Receipt.Coordinate + " in the data folder."
	}
	return sentence + ", as " + o.Receipt.Coordinate + "."
}
