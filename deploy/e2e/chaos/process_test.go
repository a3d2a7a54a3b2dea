//go:build chaos

package chaos

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/countersign/countersign/deploy/e2e/rig"
)

// natsWasAway matches the last words of a service that started while NATS could not
// serve it. A service manager would start it again, and so does the trial.
var natsWasAway = regexp.MustCompile(`connect to NATS|check that JetStream has a leader`)

// appendLost is in the warning of a server whose outbox has lost events in a crash.
const appendLost = "a subscriber may get them twice"

// selfCompacted is in the log of a server that has compacted its store by itself.
const selfCompacted = `"msg":"compacted the store"`

// process is a program that is started again whenever it ends.
type process struct {
	name      string
	readyText string
	log       *os.File
	busy      sync.Mutex // held by the fault that has it

	afterPowerCut atomic.Bool // the process has not been ready since its power was cut
	mayRepeat     atomic.Bool // a power cut has cost the process an append to its outbox

	compactions atomic.Int64 // those that it has made by itself

	mu      sync.Mutex
	current *os.Process
	ready   bool
	tail    []byte        // the end of what this run has printed
	release chan struct{} // set by a kill, and closed when it may start again
}

// supervise starts template, and keeps it running until the test ends.
func (tr *trial) supervise(name, readyText string, template *exec.Cmd) *process {
	p := &process{name: name, readyText: readyText, log: rig.Got(os.Create(filepath.Join(tr.logs, name+".log")))(tr.t)}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer p.log.Close()
		for tr.ctx.Err() == nil {
			cmd := exec.CommandContext(tr.ctx, template.Path, template.Args[1:]...)
			if tr.retention.Load() {
				cmd.Args = append(cmd.Args, "--retention=1s")
			}
			cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = template.Dir, template.Env, p, p
			p.runOnce(tr, cmd)
		}
	}()
	tr.t.Cleanup(func() { <-ended })
	tr.processes = append(tr.processes, p)
	return p
}

func (p *process) runOnce(tr *trial, cmd *exec.Cmd) {
	p.mu.Lock()
	err := cmd.Start()
	p.current = cmd.Process
	p.mu.Unlock()
	if err == nil {
		err = cmd.Wait()
	}
	p.mu.Lock()
	wasReady, tail, release := p.ready, p.tail, p.release
	p.current, p.ready, p.tail, p.release = nil, false, nil, nil
	if wasReady {
		p.afterPowerCut.Store(false)
	}
	p.mu.Unlock()
	switch {
	case release != nil:
		<-release
	case !wasReady && natsWasAway.Match(tail):
		tr.pass(250 * time.Millisecond)
	case p.afterPowerCut.Load():
		tr.breach(nothingLost, "%s does not start after a power cut (%v), and prints:\n%s", p.name, err, tail)
		tr.abandon()
	default:
		tr.breach(noSurprise, "%s ended by itself (%v), after printing:\n%s", p.name, err, tail)
		tr.abandon()
	}
}

func (p *process) Write(text []byte) (int, error) {
	const kept = 2000
	p.mu.Lock()
	defer p.mu.Unlock()
	p.compactions.Add(int64(bytes.Count(text, []byte(selfCompacted))))
	p.tail = append(p.tail, text...)
	p.ready = p.ready || bytes.Contains(p.tail, []byte(p.readyText))
	if p.afterPowerCut.Load() && bytes.Contains(p.tail, []byte(appendLost)) {
		p.mayRepeat.Store(true)
	}
	p.tail = p.tail[max(0, len(p.tail)-kept):]
	return p.log.Write(text)
}

func (p *process) isReady() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ready && p.release == nil
}

func (p *process) hasEnded() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current == nil
}

// kill is kill -9. The process stays down until undo. It returns nil if the process is down already.
func (p *process) kill() (undo func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil || p.release != nil || p.current.Kill() != nil {
		return nil
	}
	release := make(chan struct{})
	p.release = release
	return func() { close(release) }
}

// pause stops the process until undo. It returns nil if the process is down.
func (p *process) pause() (undo func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	paused := p.current
	if paused == nil || p.release != nil || paused.Signal(syscall.SIGSTOP) != nil {
		return nil
	}
	return func() { _ = paused.Signal(syscall.SIGCONT) } // the test's end may have killed it
}

func (tr *trial) awaitProcesses() {
	for _, p := range tr.processes {
		tr.await(p.name+" is ready", p.isReady)
	}
}
