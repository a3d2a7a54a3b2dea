package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/document"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const decideHelp = `The command shows the request and asks you to confirm. Your decision is bound to the
digest (a hash) of what it showed, so nothing is decided if the request changes before
you confirm.

To decide from a script, pass --digest with the digest from a 'countersign show' that a
person has read. There is no flag for deciding a request without reading it.`

// decision contains the verdict and the edits that a person gave on the command line.
type decision struct {
	contracts.DecideInput
	draftEdit
	topUp contracts.TopUpContent // topUp has only the amount of --top-up.
}

func (a *app) approveCommand() *cobra.Command {
	in := decision{DecideInput: contracts.DecideInput{Verdict: contracts.Approve}}
	cmd := a.decideCommand("approve", "Approve a request", &in)
	cmd.Flags().Var(jsonFlag{&in.EditedContent, a.in}, "edit",
		"approve this content instead, as JSON or @FILE; the request must be editable")
	var text, subject string
	textFlags(cmd, &text, a.in, "edit a draft: approve this message instead")
	cmd.Flags().StringVar(&subject, "subject", "", "edit a draft: approve this `subject` instead")
	cmd.Flags().Func("top-up", "edit a request for a top-up: allow this `amount` instead", func(amount string) error {
		return document.Set(&in.topUp, "top_up", amount)
	})
	grantFlags(cmd, &in.Grant)
	cmd.MarkFlagsMutuallyExclusive("edit", "top-up", "text", "file", "grant")
	cmd.MarkFlagsMutuallyExclusive("edit", "top-up", "subject", "grant")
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
	changes := cmd.Flags().Bool("request-changes", false, "ask for changes instead of rejecting; only for drafts, tool calls and other reviews")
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
		Args:              argsOfUsage,
		ValidArgsFunction: a.completeRequests(contracts.StatePending),
		RunE: a.withClient(func(ctx context.Context, c *client.Client, args []string) error {
			in.ID = args[0]
			return a.decide(ctx, c, *in)
		}),
	}
	cmd.Flags().StringVarP(&in.Comment, "comment", "m", "", "a `comment` for the requester, which is stored with the decision")
	cmd.Flags().StringVar(&in.Digest, "digest", "", "skip the confirmation, and decide only if the request has this `digest`")
	return cmd
}

func (a *app) decide(ctx context.Context, c *client.Client, in decision) error {
	// A program's token cannot decide, so say that before asking anyone to read and confirm.
	self, err := c.Whoami(ctx)
	if err != nil {
		return err
	}
	if err := contracts.ApprovalDecide.CheckKind(*self); err != nil {
		return err
	}
	r, err := findRequest(ctx, c, in.ID)
	if err != nil {
		return err
	}
	in.ID = r.ID
	if !r.ErasedAt.IsZero() {
		return contracts.Gone.Errorf("request %s has been erased, so it cannot be decided", r.ID)
	}
	if err := checkGrant(r, in.Grant); err != nil {
		return err
	}
	if amount := in.topUp.TopUp; amount != "" {
		in.EditedContent, err = withTopUp(r, amount)
	} else if in.EditedContent == nil {
		in.EditedContent, err = in.apply(r)
	}
	if err != nil {
		return err
	}
	if in.Digest == "" {
		in.Digest, err = a.confirm(ctx, c, r, in.DecideInput)
		if err != nil {
			return err
		}
	}
	before := r
	r, err = c.Decide(ctx, in.DecideInput)
	if err != nil {
		return err
	}
	if r.Title != before.Title {
		a.logf("The title is now: %s", r.Title)
	}
	a.logWarnings(r)
	if in.Grant != (contracts.GrantTerms{}) {
		a.logf("%s", grantOutcome(r))
	}
	voted := slices.ContainsFunc(r.Votes, func(v contracts.Vote) bool { return v.By == c.Name() })
	switch {
	case r.State == contracts.StatePending && !voted:
		err = a.printResult(r, "Your edit is saved, but it is not an approval. Request %s now needs %s.", r.ID, formatApprovers(r))
	case r.State == contracts.StatePending && (r.Role != before.Role || r.Quorum != before.Quorum):
		const text = "Your approval counts: %d of %d for request %s. After your edit, it needs %s."
		err = a.printResult(r, text, len(r.Votes), r.Quorum, r.ID, formatApprovers(r))
	case r.State == contracts.StatePending:
		err = a.printResult(r, "Your approval counts: %d of %d for request %s.", len(r.Votes), r.Quorum, r.ID)
	case r.State == contracts.StateChangesRequested:
		err = a.printResult(r, "Request %s is sent back for changes.", r.ID)
	default:
		err = a.printResult(r, "Request %s is %s.", r.ID, formatState(r))
	}
	return cmp.Or(err, a.reportDraftOutcome(ctx, c, r))
}

var verdictPrompts = map[contracts.Verdict]string{
	contracts.Approve: "Approve", contracts.Reject: "Reject", contracts.RequestChanges: "Ask for changes to",
}

// confirm shows the request and asks the person to confirm. If the person agrees, it returns the
// digest of what it showed.
func (a *app) confirm(ctx context.Context, c *client.Client, r *contracts.Request, in contracts.DecideInput) (digest string, err error) {
	if r.State != contracts.StatePending {
		return "", notPending(r)
	}
	view := describeRequest(newDetailView(a.screen()), r, readContext(ctx, c, r))
	if edit, ok := asDraft(r.Origin, in.EditedContent); ok {
		view.text.WriteString("\nYour edit, which is sent instead:\n")
		view.field("Subject", edit.Subject)
		view.block("Text", edit.Text)
		describeLinks(view, edit)
	} else if amount := editedTopUp(r, in.EditedContent); amount != "" {
		view.field("Your edit", "allow "+amount+" more instead")
	} else {
		view.jsonBlock("Your edit, which replaces the content", in.EditedContent)
	}
	if r.Action != "" && in.EditedContent != nil {
		view.text.WriteString("\nThe rules judge your edit, and may ask other people.\n")
	}
	if terms := formatGrantTerms(in.Grant); terms != "" {
		view.block("You also allow "+r.Requester+" these calls in this session, "+terms, r.Grantable.Pattern)
	}
	if err := a.confirmView(ctx, view, verdictPrompts[in.Verdict]+" the request", c.Name()); err != nil {
		return "", err
	}
	return r.ComputeDigest(), nil
}

// screen returns the stream on which a person is asked to confirm. The question and its subject go to
// the same stream, so that the person cannot see one without the other.
func (a *app) screen() io.Writer {
	if a.json {
		return a.errOut
	}
	return a.out
}

// confirmView prints the view, and asks whether to take the action on it under this name. It returns
// an error unless the person agrees.
func (a *app) confirmView(ctx context.Context, view *detailView, action, name string) error {
	screen, lineCount := a.screen(), strings.Count(view.text.String(), "\n")
	fmt.Fprintf(&view.text, "\n%s in the %d lines above, as %s? [y/N] ", action, lineCount, name)
	if err := view.print(screen); err != nil {
		return err
	}
	answer, err := a.readLine(ctx)
	if !isTerminal(screen) || err != nil {
		fmt.Fprintln(screen)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	switch {
	case answer == "y" || answer == "yes":
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("nothing was decided, because the input ended without an answer; in a script, pass --digest")
	case err != nil:
		return err
	default:
		return errors.New("nothing was decided")
	}
}

// notPending returns the error that the server would give for a decision on r, so that the person
// is not asked to confirm a decision that cannot succeed.
func notPending(r *contracts.Request) error {
	code, detail := contracts.AlreadyResolved, "request "+r.ID+" is "+formatState(r)
	switch r.State {
	case contracts.StateQueued:
		code, detail = contracts.WrongState, detail+" behind another request of the same run; decide it when it becomes pending"
	case contracts.StateExpired:
		code = contracts.Expired
	case contracts.StateSuperseded:
		code = contracts.Stale
		if r.Origin == contracts.DraftOrigin {
			detail += ", because its draft has been closed or filed again; see 'countersign draft show " + r.ID + "'"
		}
	}
	if r.EscalatedTo != "" {
		detail += ", and was escalated to request " + r.EscalatedTo
	}
	return code.Errorf("%s", detail).WithRecord(r.ID, string(r.State))
}

// readLine reads one line from standard input, or returns early if ctx ends.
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
