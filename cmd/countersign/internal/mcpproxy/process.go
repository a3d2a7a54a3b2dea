package mcpproxy

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/countersign/countersign/cmd/countersign/internal/gate"
)

// Upstream is a connection to the upstream server. StartProcess and NewRemote return one.
type Upstream interface {
	// receive calls handle with each piece of the server's output, which may be a message, a batch or
	// something else. It returns the reason why the connection ended. handle must be safe for concurrent
	// use, and must not keep the text.
	receive(handle func(text []byte)) error

	// send sends a message once. listed is the input schema of the tool that it calls, if that is known.
	send(m *message, listed []byte) error

	close()
}

const (
	// exitGrace is how long a server may take to exit after its input has closed.
	exitGrace = 5 * time.Second
	// terminateGrace is how long a server may take to exit after it has been told to.
	terminateGrace = 2 * time.Second
)

// process is an upstream server that speaks MCP on its standard input and output.
type process struct {
	cmd     *exec.Cmd
	group   *processGroup
	out     *os.File
	drained chan struct{} // It is closed when receive returns.

	mu sync.Mutex // It keeps the lines that are written to in apart.
	in io.WriteCloser
}

// StartProcess starts cmd as the upstream server. The server and all the processes that it starts are stopped when
// the proxy ends, so cmd may be a launcher such as npx.
func StartProcess(cmd *exec.Cmd) (Upstream, error) {
	// The pipe that cmd.StdoutPipe returns would be closed as soon as a launcher exits.
	out, serverOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer serverOut.Close()
	cmd.Stdout = serverOut
	p := &process{cmd: cmd, out: out, drained: make(chan struct{})}
	p.in, err = cmd.StdinPipe()
	if err == nil {
		p.group, err = startGroup(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, out.Close())
	}
	return p, nil
}

func (p *process) receive(handle func([]byte)) error {
	defer close(p.drained)
	if err := eachLine(p.out, handle); err != nil {
		return err
	}
	return errors.New("it closed its output")
}

func (p *process) send(m *message, _ []byte) error {
	line := m.line()
	p.mu.Lock()
	defer p.mu.Unlock()
	_, err := p.in.Write(line)
	return err
}

// close ends the server's input, and then stops whatever is left of its process group. The server's exit
// status does not affect the proxy's.
func (p *process) close() {
	_ = p.in.Close()
	ended, markEnded := context.WithCancel(context.Background())
	go func() {
		defer markEnded()
		_ = p.cmd.Wait()
		<-p.drained
	}()
	gate.Sleep(ended, exitGrace)
	p.group.terminate()
	gate.Sleep(ended, terminateGrace)
	p.group.kill()
}
