//go:build unix

package mcpproxy

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript stops its own process group once its input ends. Only the proxy has the other end of that
// input, so this happens even if the proxy is killed.
const watchdogScript = `trap '' HUP INT TERM; read -r _; sleep 2; kill -s TERM 0; sleep 2; kill -s KILL 0`

// processGroup contains the upstream server, the processes that it starts, and a watchdog.
type processGroup struct {
	id       int
	lifeline io.Closer // It is the watchdog's input, which must stay open until the group is killed.
}

// startGroup starts cmd in a new process group. On a system without a shell, the group has no watchdog.
func startGroup(cmd *exec.Cmd) (*processGroup, error) {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript)
	watchdog.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	g := &processGroup{lifeline: lifeline}
	if watchdog.Start() == nil {
		// The proxy never waits for the watchdog, so no other process can be given the group's id.
		g.id = watchdog.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.kill()
		return nil, err
	}
	g.id = cmp.Or(g.id, cmd.Process.Pid)
	return g, nil
}

func (g *processGroup) terminate() { g.signal(syscall.SIGTERM) }

func (g *processGroup) kill() {
	g.signal(syscall.SIGKILL)
	_ = g.lifeline.Close()
}

func (g *processGroup) signal(signal syscall.Signal) {
	if g.id > 0 {
		_ = syscall.Kill(-g.id, signal) // The group may be empty already.
	}
}

// StartDetached starts cmd so that it outlives this process, its process group and its terminal.
func StartDetached(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}
