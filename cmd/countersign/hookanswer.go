package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/claudecode"
	"github.com/countersign/countersign/cmd/countersign/internal/gate"
	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/internal/toolrules"
	"github.com/countersign/countersign/pkg/client"
)

const (
	// restartTime is how long the hook waits for a server that is down before it has asked anybody.
	restartTime = 10 * time.Second

	// watchInterval is how often a waiting hook checks that Claude Code is still running.
	watchInterval = 250 * time.Millisecond
)

var errClientGone = errors.New("the Claude Code session ended while the call was waiting")

// hookCall is one run of the hook.
type hookCall struct {
	*app
	flags  hookFlags
	input  claudecode.Input
	call   toolrules.Call
	client *client.Client // nil until the server is needed
}

// blocked is a reason why a call does not run, which is written for the model to read.
type blocked struct{ error }

// answerHook reads a tool call, applies the rules, and asks a person if the rules require it.
func (a *app) answerHook(ctx context.Context, flags hookFlags) (none claudecode.Answer, err error) {
	h := &hookCall{app: a, flags: flags}
	if h.input, err = claudecode.ReadInput(a.in); err != nil {
		return none, err
	}
	h.call = flags.rules.call(h.input.Tool, h.input.Arguments, h.input.Folder)
	h.call.Root, h.call.Session = os.Getenv("CLAUDE_PROJECT_DIR"), h.input.Session
	answer, err := h.answer(ctx)
	if h.client != nil {
		h.client.Close()
	}
	if why, ok := errors.AsType[blocked](err); ok {
		return claudecode.Deny("Countersign blocked this call: " + why.Error() + "."), nil
	}
	return answer, err
}

func (h *hookCall) answer(ctx context.Context) (none claudecode.Answer, _ error) {
	rules, err := h.rules(ctx)
	if err != nil {
		return none, err
	}
	verdict := rules.Judge(h.call)
	switch verdict.Ruling {
	case toolrules.Allow:
		return none, ctx.Err()
	case toolrules.Deny:
		return none, blocked{errors.New(verdict.Reason)}
	}
	var earlier string
	err = h.onServer(ctx, func() (err error) {
		earlier, err = gate.EarlierAnswer(ctx, h.client, h.call)
		return err
	})
	if err != nil {
		return none, err
	} else if earlier != "" {
		return none, blocked{errors.New(earlier)}
	}
	verdict.Terms.Timeout = min(verdict.Terms.Timeout, h.flags.wait.duration())
	question, err := rules.Request(h.call, verdict)
	if err != nil {
		return none, err
	}
	// The key makes this tool use run at most once, even if its session is resumed twice.
	if in := h.input; in.ToolUse != "" {
		identity := fmt.Appendf(nil, "%q %q %q %v %s", in.Session, in.ToolUse, h.flags.rules, verdict.Terms, question.Content)
		question.Key = fmt.Sprintf("claude-code:%x", sha256.Sum256(identity))
	}
	release, err := h.ask(ctx, question)
	if err != nil {
		return none, err
	} else if !release.Edited {
		release.Arguments = nil
	}
	return claudecode.Allow(release.Note, release.Arguments), ctx.Err()
}

// rules returns the rules as they are now, from the file or else from the server.
func (h *hookCall) rules(ctx context.Context) (rules *toolrules.Rules, err error) {
	if h.flags.rules != "" {
		return h.flags.rules.read()
	}
	err = h.onServer(ctx, func() (err error) {
		rules, err = gate.BoundRules(ctx, h.client)
		return err
	})
	return rules, err
}

// onServer connects to the server if necessary, and runs a step that changes nothing. It repeats the step
// while the server may be restarting.
func (h *hookCall) onServer(ctx context.Context, step func() error) (err error) {
	if h.client == nil {
		if h.client, err = h.connect(ctx, h.serverURL()); err != nil {
			return err
		}
	}
	for giveUp := time.Now().Add(restartTime); ; {
		err := step()
		if !errors.Is(err, client.ErrUnavailable) && !errors.Is(err, client.ErrRateLimited) || time.Now().After(giveUp) {
			return err
		}
		if !gate.Sleep(ctx, 100*time.Millisecond) {
			return err
		}
	}
}

// ask opens a request and returns the call that its approval releases. The approval is checked against the
// rules as they are after the wait. If the call does not run for a reason that the server cannot know, ask
// cancels the request's run, so that the request shows that reason.
func (h *hookCall) ask(ctx context.Context, question contracts.OpenInput) (release toolrules.Release, _ error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var id string
	out, err := h.client.Ask(ctx, question,
		client.OnRequest(func(r *contracts.Request) {
			if id == "" { // The watch starts here, because cancelling the request needs its ID.
				go h.watchClient(ctx, stop)
			}
			id = r.ID
		}),
		client.OnApproval(func(r *contracts.Request) error {
			rules, err := h.rules(ctx)
			if err != nil {
				return err
			}
			if release, err = rules.Release(h.call, gate.Preview(r)); err != nil {
				return blocked{err}
			} else if h.clientGone() {
				return errClientGone
			}
			return nil
		}))
	problem, isProblem := errors.AsType[*contracts.Problem](err)
	switch {
	case err == nil:
		return release, nil
	case out != nil:
		return release, blocked{toolrules.NotApproved(out)}
	case errors.Is(err, client.ErrDenied) && isProblem:
		return release, blocked{errors.New(problem.Detail)}
	case errors.Is(err, client.ErrGone): // The key names this one tool use, so another key could run it twice.
		return release, blocked{errors.New("its request has been erased or retired, and it may already have run; tell the user")}
	case id == "" || errors.Is(err, client.ErrAlreadyResumed):
		return release, err
	}
	return release, h.withdraw(ctx, id, err)
}

// clientGone reports whether nobody reads the hook's answer any more. A killed Claude Code sends no signal, and
// the hook's parent is a shell that outlives it, so the closed output is the only sign.
func (h *hookCall) clientGone() bool {
	out, isFile := h.out.(*os.File)
	return isFile && gate.ReaderGone(out)
}

// watchClient calls stop once Claude Code is gone. It returns when ctx ends.
func (h *hookCall) watchClient(ctx context.Context, stop context.CancelCauseFunc) {
	for !h.clientGone() {
		if !gate.Sleep(ctx, watchInterval) {
			return
		}
	}
	stop(errClientGone)
}

// withdraw cancels the run of a request that can no longer release anything, and returns the error to report.
func (h *hookCall) withdraw(ctx context.Context, id string, cause error) error {
	reason, timedOut := "the hook stopped waiting", errors.Is(ctx.Err(), context.DeadlineExceeded)
	if errors.Is(context.Cause(ctx), errClientGone) {
		cause = errClientGone
	}
	if errors.Is(cause, errClientGone) {
		reason = cause.Error()
	} else if ctx.Err() == nil {
		reason = fmt.Sprintf("the hook did not let the call run: %.1000v", cause)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
	defer cancel()
	_, err := h.client.CancelRun(ctx, contracts.CancelInput{ID: id, Reason: reason}) // If this fails, the request expires instead.
	switch {
	case !timedOut:
		return cause
	case errors.Is(err, client.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the Countersign server cannot be reached, so the decision on request %s is not known", id)
	}
	return blocked{toolrules.NotApproved(&contracts.Resumption{ID: id, Outcome: contracts.StateExpired})}
}
