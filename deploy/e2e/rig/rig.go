// Package rig builds the countersign binary, and runs it as real processes on
// loopback for the tests in this module.
package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// WaitLimit bounds each wait in a test. Its purpose is to end a test that hangs, and it asserts
// nothing about speed.
const WaitLimit = 2 * time.Minute

// Binary is the path of the countersign binary, once Main has built it.
var Binary string

// Main builds the binary and runs a package's tests. Call it from TestMain.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "countersign-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "countersign")
	build := exec.Command("go", "build", "-o", Binary, "github.com/countersign/countersign/cmd/countersign")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build the binary: %v\n%s", err, out)
		return 1
	}
	return m.Run()
}

// Command returns a command that is killed when the test ends. It does not inherit the COUNTERSIGN_
// and NATS_ variables or the home folder of the user who runs the tests.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "COUNTERSIGN_") || strings.HasPrefix(v, "NATS_") || strings.HasPrefix(v, "OTEL_")
	})
	home := t.TempDir()
	cmd.Env = append(cmd.Env, "HOME="+home, "XDG_CONFIG_HOME="+filepath.Join(home, ".config"))
	return cmd
}

// File writes a file that lasts as long as the test, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Config writes a configuration file, and returns the flag that names it.
func Config(t testing.TB, format string, args ...any) string {
	t.Helper()
	return "--config=" + File(t, "countersign.yaml", fmt.Sprintf(format, args...))
}

// Result holds the output and the exit status of a command.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs cmd to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	Must(t, cmd.Start())
	defer time.AfterFunc(WaitLimit, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatalf("run %s: %v", cmd, err)
		}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Eventually blocks until condition is true.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for giveUp := time.After(WaitLimit); !condition(); {
		select {
		case <-poll.C:
		case <-giveUp:
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Got unwraps the result of a call that must succeed: Got(call())(t).
func Got[T any](v T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		Must(t, err)
		return v
	}
}
