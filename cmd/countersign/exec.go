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

// The exit statuses of exec when the command did not run. They are ones that commands
// seldom use, and the last three are those of env and timeout.
const (
	execRejected       exitStatus = 121
	execExpired        exitStatus = 122
	execCancelled      exitStatus = 123
	execAlreadyResumed exitStatus = 124
	execFailed         exitStatus = 125
	execCannotRun      exitStatus = 126
	execNotFound       exitStatus = 127
)

var execStatuses = map[exitStatus]exitStatus{exitRejected: execRejected, exitExpired: execExpired, exitCancelled: execCancelled}

// invocation is the content of exec's request.
type invocation struct {
	Command []string `json:"command"`
	Program string   `json:"program"`
	Folder  string   `json:"folder"`
}

func (a *app) execCommand() *cobra.Command {
	var in contracts.OpenInput
	cmd := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command once a person has approved it",
		Long: `Show a person a command and its folder, and run it if they approve. No shell reads it.

The exit status is the command's. If it did not run, the status is 121 for rejected,
122 expired, 123 cancelled, 124 taken by an earlier run with this --key, 125 an error,
126 not executable, 127 not found, and 2 for wrong usage or this help.`,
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
	flags.StringVar(&in.Title, "title", "", "the `question` (default \"Run PROGRAM?\")")
	flags.Var((*millis)(&in.TimeoutMS), "timeout", "how long people have, such as 90s, 15m or 7d (default 24h)")
	flags.StringVar(&in.Role, "role", "", "the `role` that a decider must hold")
	flags.IntVar(&in.Quorum, "quorum", 0, "how many `people` must approve (default 1)")
	flags.Var((*escalations)(&in.Escalate), "escalate", "whom to ask next when time runs out, such as manager:1h; may be repeated")
	flags.StringVar(&in.OnBehalfOf, "on-behalf-of", "", "the `name` of a principal who may not decide this")
	flags.StringVar(&in.Key, "key", "", "with the same `key`, a second run joins the request, and the command does not run twice")
	return cmd
}

// commandAfterDashes insists on --, without which a command's flags would be taken for ours.
func commandAfterDashes(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || cmd.ArgsLenAtDash() != 0 {
		return errors.New("put -- after the flags, and then the command")
	}
	return nil
}

// exec returns only if the command did not run. Otherwise the command has taken this
// process's place, and with it the signals, the terminal and the exit status.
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
	} else if errors.Is(err, client.ErrAlreadyResumed) {
		return execAlreadyResumed, errors.New("an earlier run with this --key took the outcome, and ran the command if it was approved; use a new key to ask again")
	} else if err != nil {
		return execFailed, err
	}
	signal.Reset()
	if ctx.Err() != nil {
		return execFailed, ctx.Err()
	}
	return execCannotRun, fmt.Errorf("run %s: %w", program, syscall.Exec(program, command, environmentWithout(token)))
}

func describeInvocation(in *contracts.OpenInput, program string, command []string) error {
	folder, err := syscall.Getwd() // os.Getwd would show $PWD, in which a link can hide the folder
	if err != nil {
		return err
	}
	if !filepath.IsAbs(program) {
		program = strings.TrimSuffix(folder, "/") + "/" + strings.TrimPrefix(program, "./")
	}
	if in.Title == "" {
		in.Title = fmt.Sprintf("Run %.150s?", filepath.Base(program))
	}
	if in.Content, err = json.Marshal(invocation{command, program, folder}); err != nil {
		return errors.New("the command or its folder is not UTF-8, so a person could not be shown it exactly")
	}
	return nil
}

// askWithoutOutput is ask without its output, since standard output is the command's. The
// request is not editable, so what is approved is what was asked.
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

// environmentWithout returns the environment for a gated program, which must not act as its gate.
func environmentWithout(token string) []string {
	token = strings.TrimSpace(token)
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return name == "COUNTERSIGN_TOKEN" || name == "COUNTERSIGN_AS" || token != "" && strings.Contains(value, token)
	})
}
