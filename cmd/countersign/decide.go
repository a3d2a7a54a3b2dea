package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const decideHelp = `It shows the request, asks you to confirm, and signs the digest of what it showed.
If the request changes in between, nothing is decided.

A script passes --digest, from a 'countersign show' that a person has read. There is
no flag that signs whatever the request says now.`

// decision is what the person's flags say.
type decision struct {
	contracts.DecideInput
	draftEdit
}

func (a *app) approveCommand() *cobra.Command {
	in := decision{DecideInput: contracts.DecideInput{Verdict: contracts.Approve}}
	cmd := a.decideCommand("approve", "Approve a request", &in)
	cmd.Flags().Var(jsonFlag{&in.EditedContent, a.in}, "edit", "approve this content instead, if the request is editable: JSON or @FILE")
	var text, subject string
	textFlags(cmd, &text, a.in, "for a draft: approve this message instead")
	cmd.Flags().StringVar(&subject, "subject", "", "for a draft: approve this `subject` instead")
	cmd.MarkFlagsMutuallyExclusive("edit", "text", "file")
	cmd.MarkFlagsMutuallyExclusive("edit", "subject")
	cmd.PreRun = func(*cobra.Command, []string) {
		if cmd.Flags().Changed("text") || cmd.Flags().Changed("file") {
			in.text = &text
		}
		if cmd.Flags().Changed("subject") {
			in.subject = &subject
		}
	}
	return cmd
}

func (a *app) rejectCommand() *cobra.Command {
	in := decision{DecideInput: contracts.DecideInput{Verdict: contracts.Reject}}
	cmd := a.decideCommand("reject", "Reject a request, or ask for changes", &in)
	changes := cmd.Flags().Bool("request-changes", false, "send a review back for changes")
	cmd.PreRun = func(*cobra.Command, []string) {
		if *changes {
			in.Verdict = contracts.RequestChanges
		}
	}
	return cmd
}

func (a *app) decideCommand(verb, short string, in *decision) *cobra.Command {
	cmd := &cobra.Command{
		Use:               verb + " ID",
		Short:             short,
		Long:              short + ".\n\n" + decideHelp,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRequests(contracts.StatePending),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID = args[0]
			return a.decide(ctx, c, *in)
		}),
	}
	cmd.Flags().StringVarP(&in.Comment, "comment", "m", "", "`text` for the requester, and for the record")
	cmd.Flags().StringVar(&in.Digest, "digest", "", "sign this `digest`, which you have from reading the request, and do not ask")
	return cmd
}

func (a *app) decide(ctx context.Context, c *client.Client, in decision) error {
	r, err := findRequest(ctx, c, in.ID)
	if err != nil {
		return err
	}
	if in.ID = r.ID; in.EditedContent == nil {
		if in.EditedContent, err = in.apply(r); err != nil {
			return err
		}
	}
	if in.Digest == "" {
		if in.Digest, err = a.confirm(ctx, c, r, in.DecideInput); err != nil {
			return err
		}
	}
	switch r, err = c.Decide(ctx, in.DecideInput); {
	case err != nil:
		return err
	case r.State == contracts.StatePending:
		err = a.printResult(r, "Your approval counts: %d of %d for request %s.", len(r.Votes), r.Quorum, r.ID)
	case r.State == contracts.StateChangesRequested:
		err = a.printResult(r, "Request %s is sent back for changes.", r.ID)
	default:
		err = a.printResult(r, "Request %s is %s.", r.ID, r.State)
	}
	return cmp.Or(err, a.reportDraftOutcome(ctx, c, r))
}

var verdictPrompts = map[contracts.Verdict]string{
	contracts.Approve: "Approve", contracts.Reject: "Reject", contracts.RequestChanges: "Ask for changes to",
}

// confirm shows the request, and returns the digest of what it showed if the
// person then agrees.
func (a *app) confirm(ctx context.Context, c *client.Client, r *contracts.Request, in contracts.DecideInput) (digest string, err error) {
	if r.State != contracts.StatePending {
		return "", notPending(r)
	}
	// The question goes wherever the request does, so neither is seen without the other.
	screen := a.out
	if a.json {
		screen = a.errOut
	}
	view := describeRequest(newDetailView(screen), r, currentObligation(ctx, c, r))
	if edit, ok := asDraft(r.Origin, in.EditedContent); ok {
		view.text.WriteString("\nYour edit, which is sent instead:\n")
		view.field("Subject", edit.Subject)
		view.block("Text", edit.Text)
	} else {
		view.jsonBlock("Your edit, which replaces the content", in.EditedContent)
	}
	fmt.Fprintf(&view.text, "\n%s the request in the %d lines above, as %s? [y/N] ", verdictPrompts[in.Verdict], strings.Count(view.text.String(), "\n"), c.Name())
	if err := view.print(screen); err != nil {
		return "", err
	}
	answer, err := a.readLine(ctx)
	if !isTerminal(screen) || err != nil {
		fmt.Fprintln(screen)
	}
	switch answer = strings.ToLower(strings.TrimSpace(answer)); {
	case answer == "y" || answer == "yes":
		return r.ComputeDigest(), nil
	case errors.Is(err, io.EOF):
		return "", errors.New("nothing was decided, since no answer came; in a script, pass --digest")
	case err != nil:
		return "", err
	default:
		return "", errors.New("nothing was decided")
	}
}

// notPending spares the person a question that the server would refuse.
func notPending(r *contracts.Request) error {
	code, detail := contracts.AlreadyResolved, "request "+r.ID+" is "+string(r.State)
	switch r.State {
	case contracts.StateQueued:
		code, detail = contracts.WrongState, detail+" behind another of its run; decide it when it is presented"
	case contracts.StateExpired:
		code = contracts.Expired
	case contracts.StateSuperseded:
		code = contracts.Stale
	}
	if r.EscalatedTo != "" {
		detail += ", and was escalated to request " + r.EscalatedTo
	}
	return code.Errorf("%s", detail).WithRecord(r.ID, string(r.State))
}

func (a *app) readLine(ctx context.Context) (string, error) {
	type read struct {
		line string
		err  error
	}
	done := make(chan read, 1)
	go func() {
		line, err := bufio.NewReader(io.LimitReader(a.in, 1024)).ReadString('\n')
		done <- read{line, err}
	}()
	select {
	case r := <-done:
		return r.line, r.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
