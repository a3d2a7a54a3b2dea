package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/cmd/countersign/internal/claudecode"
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
according to the rules. Claude Code runs this command as its PreToolUse hook after you
set it up with 'countersign hook install'.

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
