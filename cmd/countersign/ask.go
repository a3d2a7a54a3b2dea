package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const gateHelp = `The exit status is 0 for an approval and for nothing else, not even this help:
3 is rejected or changes requested, 4 expired, 5 cancelled, and 1 or 2 an error.
On approval it prints the content that was approved, which may be an edit.`

func (a *app) askCommand() *cobra.Command {
	var in contracts.OpenInput
	var text string
	cmd := &cobra.Command{
		Use:   "ask TITLE",
		Short: "Ask a person, and wait for the answer",
		Long: "Ask a person, and wait for the answer through restarts and escalations.\n" +
			"Interrupting it cancels the request, unless it has a --key to come back with.\n\n" + gateHelp,
		Example: `  countersign ask --as agent "Deploy v2 to production?" --timeout 15m && ./deploy
  countersign ask "Refund order 1042?" --content @refund.json --role finance --quorum 2`,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && !cmd.Flags().Changed("title") {
				in.Title = args[0]
			} else if len(args) > 0 || in.Title == "" {
				return errors.New("give the question once, in quotes: as the argument, or with --title")
			}
			return refuseEmptyFlags(cmd, in.Quorum)
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) (err error) {
			if text != "" {
				if in.Content, err = jsontext.AppendQuote(nil, text); err != nil {
					return errors.New("--text: the text is not UTF-8; convert it, and check that it was not cut inside a character")
				}
			}
			return a.ask(ctx, c, in)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Title, "title", "", "the `question`, in place of the argument")
	flags.Var(jsonFlag{&in.Content, a.in}, "content", "what is to be approved: JSON, @FILE, or @- for standard input")
	flags.StringVar(&text, "text", "", "what is to be approved, as plain `text`")
	flags.Var((*millis)(&in.TimeoutMS), "timeout", "how long people have, such as 90s, 15m or 7d (default 24h)")
	flags.Func("priority", "its `place` in the inbox, from P0 to P3 (default P2)", func(s string) error {
		in.Priority = strings.ToUpper(s)
		return nil
	})
	flags.StringVar(&in.Role, "role", "", "the `role` that a decider must hold")
	flags.IntVar(&in.Quorum, "quorum", 0, "how many `people` must approve (default 1)")
	flags.StringVar((*string)(&in.Kind), "kind", "", "the `kind`: approve, or review, which may end in changes requested")
	flags.BoolVar(&in.Editable, "editable", false, "let an approver replace the content")
	flags.Var((*escalations)(&in.Escalate), "escalate", "whom to ask next when time runs out, such as manager:1h; may be repeated")
	flags.Var((*millis)(&in.RemindAfterMS), "remind-after", "remind people once if it is still pending after this long, such as 1h")
	flags.StringVar(&in.Callback, "callback", "", "post the resolution to the server's callback of this `name`")
	flags.StringVar(&in.OnBehalfOf, "on-behalf-of", "", "the `name` of a principal who may not decide this")
	flags.StringVar(&in.Key, "key", "", "with the same `key`, asking again joins the same request")
	flags.Var(jsonFlag{&in.Continuation, a.in}, "continuation", "a bookmark to get back on approval, in the output of --json")
	flags.Var(jsonFlag{&in.OnExpired, a.in}, "on-expired", "what to get back on expiry, in the output of --json")
	flags.StringVar(&in.RunID, "run", "", "the `id` of the run that this belongs to")
	flags.StringVar(&in.Branch, "branch", "", "the `name` of the run's branch")
	flags.BoolVar(&in.DistinctFromPrevious, "distinct-from-previous", false, "bar whoever signed the run's previous request")
	cmd.MarkFlagsMutuallyExclusive("content", "text")
	completeWith(cmd, "kind", "approve", "review")
	return cmd
}

// refuseEmptyFlags refuses a flag whose value would read as no flag at all. A script's
// unset variable, as in --role "$ROLE", must not open a request that anyone may decide.
func refuseEmptyFlags(cmd *cobra.Command, quorum int) error {
	for _, name := range []string{"role", "on-behalf-of", "callback", "run", "key", "text"} {
		if f := cmd.Flags().Lookup(name); f != nil && f.Changed && f.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave the flag out", name)
		}
	}
	if cmd.Flags().Changed("quorum") && quorum == 0 {
		return errors.New("--quorum is 0; give 1 or more, or leave the flag out")
	}
	return nil
}

func (a *app) ask(ctx context.Context, c *client.Client, in contracts.OpenInput) error {
	var waiting string
	out, err := c.Ask(ctx, in, a.progressOptions(&waiting)...)
	if ctx.Err() != nil && out == nil && waiting != "" && in.Key == "" {
		// Nobody is left to act on an answer, so nobody should be asked for one.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if _, err := c.Cancel(ctx, contracts.CancelInput{ID: waiting, Reason: "the asker was interrupted"}); err != nil {
			return err
		}
		a.logf("Interrupted; request %s is cancelled.", waiting)
		return exitStatus(exitCancelled)
	}
	if ctx.Err() != nil && out == nil && waiting != "" {
		a.logf("Request %s is not cancelled; run the same command to join it again.", waiting)
	}
	return a.printOutcome(out, err)
}

// progressOptions tells the person what a wait is doing, and keeps the id of the
// request that it is on in waiting.
func (a *app) progressOptions(waiting *string) []client.AskOption {
	var lastWarning time.Time
	return []client.AskOption{
		client.OnRequest(func(r *contracts.Request) {
			if *waiting = r.ID; r.State.Resolved() {
				return
			}
			if r.EscalatedFrom != "" {
				a.logf("Nobody decided in time; escalated to the role %s.", r.Role)
			}
			if r.State == contracts.StateQueued {
				a.logf("Request %s is queued behind another of its run.", r.ID)
				return
			}
			a.logf("Request %s is waiting until %s. To decide:", r.ID, formatTime(r.Deadline))
			a.logf("  countersign approve%s %s", a.deciderFlags(r), r.ID)
		}),
		client.OnRetry(func(err error) {
			if time.Since(lastWarning) > 30*time.Second {
				lastWarning = time.Now()
				a.logf("Still trying: %v", err)
			}
		}),
	}
}

// deciderFlags suggests who decides, to somebody who has the data folder.
func (a *app) deciderFlags(r *contracts.Request) string {
	switch {
	case a.as == "":
		return ""
	case r.Role == "" && r.Requester != "admin" && r.OnBehalfOf != "admin":
		return a.dataFlag() + " --as admin"
	default:
		return a.dataFlag() + " --as OPERATOR"
	}
}

// printOutcome prints how a request ended, and returns nil if it was approved.
func (a *app) printOutcome(out *contracts.Resumption, err error) error {
	if out == nil {
		return err
	}
	status, verdict := exitFailed, "Not approved: "+string(out.Outcome)
	switch out.Outcome {
	case contracts.StateApproved:
		status, verdict = 0, "Approved by "+strings.Join(out.Signers, ", ")
	case contracts.StateRejected:
		status, verdict = exitRejected, "Rejected by "+out.Decision.By
	case contracts.StateChangesRequested:
		status, verdict = exitRejected, "Changes requested by "+out.Decision.By
	case contracts.StateExpired:
		status, verdict = exitExpired, "Expired: nobody decided in time"
	case contracts.StateCancelled:
		status, verdict = exitCancelled, "Cancelled"
	}
	if out.EscalatedTo != "" {
		verdict += "; it was escalated to request " + out.EscalatedTo
	}
	if out.Decision != nil && out.Decision.Comment != "" {
		a.logf("%s: %s", verdict, out.Decision.Comment)
	} else {
		a.logf("%s.", verdict)
	}

	var printErr error
	if a.json {
		printErr = writeJSON(a.out, out)
	} else if len(out.Content) > 0 {
		printErr = writeJSON(a.out, out.Content)
	}
	if printErr != nil || status == 0 {
		return printErr
	}
	return exitStatus(status)
}
