package rig

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Process is a command that runs beside the test, and is killed at its end.
type Process struct {
	Stdout, Stderr Output

	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}
}

// Output is what a process has printed so far.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Start starts cmd. If the test fails, what it printed is logged.
func Start(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.Stdout, &p.Stderr
	Must(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Process.Wait reports the exit status.
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.Kill(); t.Failed() {
			t.Logf("%s printed:\n%.20000s%.20000s", cmd, &p.Stdout, &p.Stderr)
		}
	})
	return p
}

// Await blocks until the process has printed one of texts on standard output or standard error.
func (p *Process) Await(texts ...string) {
	p.t.Helper()
	Eventually(p.t, p.cmd.String()+" prints "+texts[0], func() bool {
		ended, output := p.Ended(), p.Stdout.String()+p.Stderr.String()
		printed := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(output, text) })
		if ended && !printed {
			p.t.Fatalf("%s ended without printing %q", p.cmd, texts)
		}
		return printed
	})
}

// Ended reports whether the process has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	Must(p.t, p.cmd.Process.Signal(signal))
}

// Kill sends SIGKILL and waits until the process has ended.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // The process may have ended already.
	<-p.ended
}

// Wait returns when the process has ended.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(WaitLimit):
		p.t.Fatalf("%s does not end", p.cmd)
	}
	return Result{p.Stdout.String(), p.Stderr.String(), p.cmd.ProcessState.ExitCode()}
}
