package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/claudecode"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

const (
	// exitBlock is the only exit status that makes Claude Code block the tool call.
	exitBlock = 2

	// defaultHookWait is shorter than Claude Code's default hook timeout of 10 minutes, because
	// Claude Code lets the call through when a hook times out.
	defaultHookWait = 9 * time.Minute
	// cancelTimeout is how long the hook may spend cancelling its request after the wait has ended.
	cancelTimeout = 5 * time.Second
)

// hookFlags contains the flags of "hook claude-code". "hook install" accepts the same flags, and
// writes them into the hook's command line.
type hookFlags struct {
	rules rulesFile
	wait  millis
}

func (f *hookFlags) addTo(cmd *cobra.Command) {
	f.rules.addTo(cmd)
	f.wait = millis(defaultHookWait.Milliseconds())
	cmd.Flags().Var(&f.wait, "wait", "deny a call that nobody has decided after this long; keep it below the hook's timeout")
}

func (a *app) hookCommand() *cobra.Command {
	var flags hookFlags
	hook := &cobra.Command{
		Use:   "claude-code",
		Short: "Check one tool call; Claude Code runs this as its PreToolUse hook",
		Long: `Read a tool call from standard input, and allow it, deny it or ask a person about it,
according to the rules file. Claude Code runs this command as its PreToolUse hook after
you set it up with 'countersign hook install'.

After a denial or any error, the exit status is 2, which makes Claude Code block the
call.`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{gateAnnotation: "yes"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			answer, err := a.answerWithDeadline(cmd.Context(), flags)
			if err == nil {
				err = writeJSON(a.out, answer)
			}
			if err != nil {
				a.printError(err)
				a.logf("The call is blocked, since Countersign could not check it. Tell the user.")
				return exitStatus(exitBlock)
			}
			// The JSON answer is not enough to block the call, because Claude Code ignores it if
			// the user's shell prints a greeting first.
			if reason, denied := answer.Denial(); denied {
				a.logf("%s", reason)
				return exitStatus(exitBlock)
			}
			return nil
		},
	}
	flags.addTo(hook)
	return parentCommand("hook", "Require approval for Claude Code's tool calls", hook, a.hookInstallCommand())
}

var errHookTimeout = errors.New("the hook's input, rules or server did not answer in time")

// answerWithDeadline calls answerHook, and returns soon after the wait has ended even if that call
// hangs.
func (a *app) answerWithDeadline(ctx context.Context, flags hookFlags) (claudecode.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, flags.wait.duration())
	defer cancel()
	var answer claudecode.Answer
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = a.answerHook(ctx, flags)
		done <- err
	}()
	context.AfterFunc(ctx, func() {
		time.AfterFunc(cancelTimeout+time.Second, func() { done <- errHookTimeout })
	})
	if err := <-done; errors.Is(err, context.DeadlineExceeded) {
		return claudecode.Answer{}, errHookTimeout
	} else if err != nil {
		return claudecode.Answer{}, err
	}
	return answer, nil
}

// answerHook reads a tool call, applies the rules, and asks a person if the rules require it.
func (a *app) answerHook(ctx context.Context, flags hookFlags) (none claudecode.Answer, _ error) {
	in, err := claudecode.ReadInput(a.in)
	if err != nil {
		return none, err
	}
	rules, err := flags.rules.read()
	if err != nil {
		return none, err
	}
	call := flags.rules.call(in.Tool, in.Arguments, in.Folder)
	call.Root = os.Getenv("CLAUDE_PROJECT_DIR")
	verdict := rules.Judge(call)
	switch verdict.Ruling {
	case toolrules.Allow:
		return none, ctx.Err()
	case toolrules.Deny:
		return denial(verdict.Reason), nil
	}
	verdict.Terms.Timeout = min(verdict.Terms.Timeout, flags.wait.duration())
	question, err := call.Request(verdict.Terms)
	if err != nil {
		return none, err
	}
	// The key makes this tool use run at most once, even if its session is resumed twice.
	if in.ToolUse != "" {
		identity := fmt.Appendf(nil, "%q %q %q %v %s", in.Session, in.ToolUse, flags.rules, verdict.Terms, question.Content)
		question.Key = fmt.Sprintf("claude-code:%x", sha256.Sum256(identity))
	}
	out, err := a.askOrCancel(ctx, question)
	if out == nil {
		return none, err
	}
	if rules, err = flags.rules.read(); err != nil { // The file may have changed during the wait.
		return none, err
	}
	release, err := rules.Release(call, out)
	if err != nil {
		return denial(err.Error()), nil
	} else if !release.Edited {
		release.Arguments = nil
	}
	return claudecode.Allow(release.Note, release.Arguments), ctx.Err()
}

func denial(reason string) claudecode.Answer {
	return claudecode.Deny("Countersign blocked this call: " + reason + ".")
}

// askOrCancel opens a request and returns its outcome. If ctx ends first, it cancels the request,
// because an approval could no longer release anything.
func (a *app) askOrCancel(ctx context.Context, question contracts.OpenInput) (*contracts.Resumption, error) {
	c, err := a.connect(ctx, a.serverURL())
	if err != nil {
		return nil, err
	}
	defer c.Close()
	var id string
	out, err := c.Ask(ctx, question, client.OnRequest(func(r *contracts.Request) { id = r.ID }))
	if out != nil || ctx.Err() == nil || id == "" {
		return out, err
	}
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	// If this fails, the request expires instead.
	_, _ = c.CancelRun(ctx, contracts.CancelInput{ID: id, Reason: "the hook stopped waiting"})
	if timedOut {
		return &contracts.Resumption{ID: id, Outcome: contracts.StateExpired}, nil
	}
	return nil, err
}
