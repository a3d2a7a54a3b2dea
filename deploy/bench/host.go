package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A host owns the temporary folder and the servers of one trial.
type host struct {
	dir     string
	user    *syscall.Credential // nil runs servers as the current user
	closers []func()
}

func (h *host) onClose(f func()) { h.closers = append(h.closers, f) }

func (h *host) close() {
	for _, f := range slices.Backward(h.closers) {
		f()
	}
	os.RemoveAll(h.dir)
}

// command prepares a program that does not inherit the caller's settings.
func (h *host) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = h.dir, os.Stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.dir, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.user, Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// A server is a process that runs until the trial ends, or it is stopped.
type server struct {
	cmd   *exec.Cmd
	alive context.Context
}

// serve starts a server, to be ended by the given signal.
func (h *host) serve(cmd *exec.Cmd, end os.Signal) server {
	check(cmd.Start())
	alive, exited := context.WithCancelCause(context.Background())
	go func() { exited(fmt.Errorf("%s ended: %w", cmd.Path, cmp.Or(cmd.Wait(), os.ErrProcessDone))) }()
	s := server{cmd, alive}
	h.onClose(func() { s.stop(end) })
	return s
}

// await returns when ready succeeds.
func (s server) await(ctx context.Context, ready func() error) {
	for ; ready() != nil; time.Sleep(5 * time.Millisecond) {
		check(cmp.Or(context.Cause(s.alive), ctx.Err()))
	}
}

func (s server) stop(signal os.Signal) {
	_ = s.cmd.Process.Signal(signal) // The process may have ended already.
	<-s.alive.Done()
}

func freePort() string {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}
