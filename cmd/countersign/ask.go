package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

const gateHelp = `If the request is approved, the command prints the approved content, which the approver
may have edited, and exits with 0. Otherwise the exit status is 3 if the request was
rejected or denied or changes were requested, 4 if it expired, 5 if it was cancelled, 1
for an error, and 2 for wrong usage. This help also exits with 2, so that a script cannot
mistake it for an approval.`

func (a *app) askCommand() *cobra.Command {
	var in contracts.OpenInput
	var text string
	cmd := &cobra.Command{
		Use:   "ask TITLE",
		Short: "Ask a person for approval, and wait for the answer",
		Long: `Open a request for a person to decide, and wait for the answer. The command keeps
waiting if the server restarts or the request is escalated.

With --action, give no TITLE. The content is then the action's arguments, and your rule
set chooses the title and the approvers. It may also allow or deny the action at once.

If you interrupt the command, it cancels the request. With --key, the request stays open
instead, and running the same command again continues to wait for it.

` + gateHelp,
		Example: `  countersign ask --as agent "Deploy v2 to production?" --timeout 15m && ./deploy
  countersign ask "Refund order 1042?" --content @refund.json --role finance --quorum 2
  proof=$(countersign ask --action refund --content @refund.json --proof)`,
		Annotations:       map[string]string{gateAnnotation: "yes"},
		ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			switch titleFlag := cmd.Flags().Changed("title"); {
			case cmd.Flags().Changed("action"):
				if len(args) > 0 || titleFlag {
					return errors.New("the rule set writes the title of an action; leave it out, and give the arguments with --content")
				}
			case a.proofOnly:
				return errors.New("--proof needs --action, because only an action gets a proof")
			case len(args) == 1 && !titleFlag:
				in.Title = args[0]
			case len(args) > 0 || in.Title == "":
				return errors.New("give the question once, in quotes: as the argument, or with --title")
			}
			return refuseEmptyFlags(cmd, in.Quorum)
		},
		RunE: a.withClient(func(ctx context.Context, c *client.Client, _ []string) (err error) {
			if text != "" {
				in.Content, err = jsontext.AppendQuote(nil, text)
				if err != nil {
					return errors.New("--text: the text is not UTF-8; convert it, and check that it was not cut inside a character")
				}
			}
			if in.Action != "" && in.Content == nil {
				in.Content = json.RawMessage("{}")
			}
			return a.ask(ctx, c, in)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Title, "title", "", "the `question` to ask, as an alternative to the TITLE argument")
	flags.StringVar(&in.Action, "action", "", "ask for the action with this `name` in your rule set, with --content as its arguments")
	a.proofFlag(cmd)
	flags.Var(jsonFlag{&in.Content, a.in}, "content", "the content to be approved, as JSON, @FILE, or @- for standard input")
	flags.StringVar(&text, "text", "", "the content to be approved, as plain `text`")
	flags.Var((*millis)(&in.TimeoutMS), "timeout", "how long people have to decide, such as 90s, 15m or 7d (default 24h)")
	flags.Func("priority", "the request's `priority` in the inbox, from P0 (highest) to P3 (default P2)", func(s string) error {
		in.Priority = strings.ToUpper(s)
		return nil
	})
	flags.StringVar(&in.Role, "role", "", "only people who have this `role` may decide")
	flags.IntVar(&in.Quorum, "quorum", 0, "the `number` of different people who must approve (default 1)")
	flags.StringVar((*string)(&in.Kind), "kind", "",
		"the request's `kind`: approve (the default), or review, which lets people request changes")
	flags.BoolVar(&in.Editable, "editable", false, "allow the approver to edit the content before approving it")
	flags.Var((*escalations)(&in.Escalate), "escalate",
		"if the request expires, ask this role next, such as manager:1h; may be repeated")
	flags.Var((*millis)(&in.RemindAfterMS), "remind-after",
		"send one reminder if the request is still pending after this long, such as 1h")
	flags.StringVar(&in.Callback, "callback", "", "post the outcome to the callback with this `name` in the server's configuration")
	flags.StringVar(&in.OnBehalfOf, "on-behalf-of", "",
		"the `name` of the person or program that you are asking for, who may not decide")
	flags.StringVar(&in.DataSubject, "data-subject", "", "the `person` whom the request is about, by whom an erasure can find it")
	flags.StringVar(&in.Key, "key", "", "an idempotency `key`; asking again with it waits for the same request")
	flags.Var(jsonFlag{&in.Continuation, a.in}, "continuation",
		"a value of your own that --json prints back if the request is approved")
	flags.Var(jsonFlag{&in.OnExpired, a.in}, "on-expired", "a value of your own that --json prints back if the request expires")
	flags.StringVar(&in.RunID, "run", "", "add the request to the run with this `id`")
	flags.StringVar(&in.Branch, "branch", "", "a `name` for the request within its run")
	flags.BoolVar(&in.DistinctFromPrevious, "distinct-from-previous", false,
		"do not let anyone who signed the run's previous request decide this one")
	cmd.MarkFlagsMutuallyExclusive("content", "text")
	cmd.MarkFlagsMutuallyExclusive("action", "text")
	completeWith(cmd, "kind", "approve", "review")
	a.completeFlag(cmd, "action", actionNames)
	return cmd
}

func (a *app) proofFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.proofOnly, "proof", false, "print the proof of an approved action instead of its content; --json prints both")
}

// refuseEmptyFlags returns an error if a flag was given a value that the server would treat as
// absent. An unset variable in a script, as in --role "$ROLE", must not open a request that anyone
// may decide.
func refuseEmptyFlags(cmd *cobra.Command, quorum int) error {
	for _, name := range []string{"action", "role", "on-behalf-of", "callback", "run", "key", "text", "data-subject"} {
		if f := cmd.Flags().Lookup(name); f != nil && f.Changed && f.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave the flag out", name)
		}
	}
	if cmd.Flags().Changed("quorum") && quorum == 0 {
		return errors.New("--quorum is 0; give 1 or more, or leave the flag out")
	}
	return nil
}

// ask opens a request, waits for it and prints the outcome. If the wait is interrupted, it cancels
// the request, unless the request has a key with which the caller can continue to wait.
func (a *app) ask(ctx context.Context, c *client.Client, in contracts.OpenInput) error {
	var waiting string
	out, err := c.Ask(ctx, in, a.progressOptions(&waiting)...)
	if problem, ok := errors.AsType[*contracts.Problem](err); ok && problem.Code == contracts.Denied {
		out = deniedOutcome(ctx, c, problem)
	}
	if ctx.Err() != nil && out == nil && waiting != "" && in.Key == "" {
		// No process is left to act on the answer, so people should not be asked for one.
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

// deniedOutcome returns the outcome of a request that a rule has denied, so that a denial is printed
// like any other outcome. If the request cannot be read, the outcome lacks its details.
func deniedOutcome(ctx context.Context, c *client.Client, denial *contracts.Problem) *contracts.Resumption {
	out := &contracts.Resumption{ID: denial.RecordID, Outcome: contracts.StateDenied, Signers: []string{}}
	out.Rule = &contracts.Rule{Text: denial.Detail}
	if r, err := c.Get(ctx, denial.RecordID); err == nil {
		out.Digest, out.RunID, out.Branch, out.Action, out.Rule = r.Digest, r.RunID, r.Branch, r.Action, r.Rule
	}
	return out
}

// progressOptions returns options that log the progress of a wait. They store the id of the request
// that is being waited for in *waiting.
func (a *app) progressOptions(waiting *string) []client.AskOption {
	var lastWarning time.Time
	return []client.AskOption{
		client.OnRequest(func(r *contracts.Request) {
			*waiting = r.ID
			if r.State.Resolved() {
				return
			}
			if r.EscalatedFrom != "" {
				a.logf("Nobody decided in time; escalated to the role %s.", r.Role)
			}
			if r.Action != "" {
				a.logf(`"%s" needs the approval of %s.`, r.Title, formatApprovers(r))
			}
			a.logWarnings(r)
			if r.State == contracts.StateQueued {
				a.logf("Request %s is queued behind another request of the same run.", r.ID)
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

// deciderFlags returns the flags to put in a suggested "countersign approve" command for r. It
// returns "" unless --as shows that the user can read the data folder.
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
