package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// These are the exit statuses of "countersign exec" when the command did not run. Other commands
// seldom use them, and the last three mean the same as they do for env and timeout.
const (
	execRejected       exitStatus = 121
	execExpired        exitStatus = 122
	execCancelled      exitStatus = 123
	execAlreadyResumed exitStatus = 124
	execFailed         exitStatus = 125
	execCannotRun      exitStatus = 126
	execNotFound       exitStatus = 127
)

// execStatuses maps the exit statuses of "countersign ask" to those of "countersign exec".
var execStatuses = map[exitStatus]exitStatus{exitRejected: execRejected, exitExpired: execExpired, exitCancelled: execCancelled}

// invocation is the content of the request that "countersign exec" opens.
type invocation struct {
	Command []string `json:"command"`
	Program string   `json:"program"`
	Folder  string   `json:"folder"`
}

func (a *app) execCommand() *cobra.Command {
	var in contracts.OpenInput
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command after a person has approved it",
		Long: `Show a person a command and its working folder, and run the command if they approve. The
command is run directly, without a shell.

The exit status is that of the command. If the command did not run, it is one of these:

  121  the request was rejected
  122  the request expired
  123  the request was cancelled
  124  an earlier run with the same --key already collected the outcome, or its request is gone
  125  an error occurred
  126  the command is not executable
  127  the command was not found
    2  the usage was wrong, or this help was printed`,
		Example: `  countersign exec --as agent --title "Deploy v2 to production?" -- ./deploy production
  countersign exec --role dba --timeout 2h --key "migrate-$PIPELINE_ID" -- make migrate`,
		Annotations: map[string]string{gateAnnotation: "yes"},
		Args: func(cmd *cobra.Command, args []string) error {
			return errors.Join(commandAfterDashes(cmd, args), refuseEmptyFlags(cmd, in.Quorum))
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := a.exec(cmd.Context(), in, args)
			if err != nil {
				a.printError(err)
			}
			return status
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&in.Title, "title", "", "the `question` to ask (default \"Run PROGRAM?\")")
	flags.Var((*millis)(&in.TimeoutMS), "timeout", "how long people have to decide, such as 90s, 15m or 7d (default 24h)")
	flags.StringVar(&in.Role, "role", "", "only people who have this `role` may decide")
	flags.IntVar(&in.Quorum, "quorum", 0, "the `number` of different people who must approve (default 1)")
	flags.Var((*escalations)(&in.Escalate), "escalate",
		"if the request expires, ask this role next, such as manager:1h; may be repeated")
	flags.StringVar(&in.OnBehalfOf, "on-behalf-of", "",
		"the `name` of the person or program that you are asking for, who may not decide")
	flags.StringVar(&in.DataSubject, "data-subject", "", "the `person` whom the request is about, by whom an erasure can find it")
	flags.StringVar(&in.Key, "key", "",
		"an idempotency `key`; runs with the same key share one request, and the command runs at most once")
	return cmd
}

// commandAfterDashes requires "--" before the command. Without it, the command's flags would be
// parsed as flags of countersign.
func commandAfterDashes(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
		return errors.New("put -- after the flags, and then the command")
	}
	return nil
}

// exec asks for approval and then replaces this process with the command, which inherits the
// terminal, receives the signals and sets the exit status. It returns only if the command did not
// run.
func (a *app) exec(ctx context.Context, in contracts.OpenInput, command []string) (exitStatus, error) {
	program, err := exec.LookPath(command[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return execNotFound, err
	} else if err != nil {
		return execCannotRun, err
	}
	token, err := a.credential()
	if err != nil {
		return execFailed, err
	}
	if err := describeInvocation(&in, program, command); err != nil {
		return execFailed, err
	}
	err = a.askWithoutOutput(ctx, in)
	if status, decided := errors.AsType[exitStatus](err); decided && execStatuses[status] != 0 {
		return execStatuses[status], nil
	}
	switch {
	case errors.Is(err, client.ErrAlreadyResumed):
		return execAlreadyResumed, errors.New("an earlier run with this --key collected the outcome, " +
			"and ran the command if it was approved; use a new key to ask again")
	case errors.Is(err, client.ErrGone):
		return execAlreadyResumed, errors.New("the request has been erased or retired, and an earlier run with the same --key " +
			"may have run the command; use a new key to ask again")
	case err != nil:
		return execFailed, err
	}
	signal.Reset()
	if ctx.Err() != nil {
		return execFailed, ctx.Err()
	}
	return execCannotRun, fmt.Errorf("run %s: %w", program, syscall.Exec(program, command, environmentWithout(token)))
}

// describeInvocation sets the request's content, and its title if it has none.
func describeInvocation(in *contracts.OpenInput, program string, command []string) error {
	folder, err := syscall.Getwd() // os.Getwd would return $PWD, in which a symbolic link can hide the real folder.
	if err != nil {
		return err
	}
	if !filepath.IsAbs(program) {
		program = strings.TrimSuffix(folder, "/") + "/" + strings.TrimPrefix(program, "./")
	}
	if in.Title == "" {
		in.Title = fmt.Sprintf("Run %.150s?", filepath.Base(program))
	}
	in.Content, err = json.Marshal(invocation{command, program, folder})
	if err != nil {
		return errors.New("the command or its folder is not UTF-8, so a person could not be shown it exactly")
	}
	return nil
}

// askWithoutOutput calls ask and discards its standard output, which is reserved for the command.
// The approved content is not needed, because the request is not editable.
func (a *app) askWithoutOutput(ctx context.Context, in contracts.OpenInput) error {
	c, err := a.connect(ctx, a.serverURL())
	if err != nil {
		return err
	}
	defer c.Close()
	quiet := *a
	quiet.out = io.Discard
	return quiet.ask(ctx, c, in)
}

// environmentWithout returns this process's environment without COUNTERSIGN_TOKEN, COUNTERSIGN_AS
// and any variable that contains token. A gated program must not be able to act with its gate's
// identity.
func environmentWithout(token string) []string {
	token = strings.TrimSpace(token)
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return name == "COUNTERSIGN_TOKEN" || name == "COUNTERSIGN_AS" || token != "" && strings.Contains(value, token)
	})
}
