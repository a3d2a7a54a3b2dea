package embedded

import (
	"context"
	"io"
	"net"
)

// pipe connects to the system's current server, which changes when a test restarts it.
type pipe struct{ system *System }

// InProcessConn returns the server's in-process connection, with a buffer in each direction.
// Without one, a server that is refusing a login and a client that is still sending it would each
// wait for the other to read.
func (p pipe) InProcessConn() (net.Conn, error) {
	server, err := p.system.running.Load().InProcessConn()
	if err != nil {
		return nil, err
	}
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(server, far) // a failure at either end closes the connection
		_ = server.Close()
	}()
	go func() {
		_, _ = io.Copy(far, server)
		_ = far.Close()
	}()
	return near, nil
}

// pausingPipe is the pipe of a system that has a retention window. A client that uses it waits for a pause to end.
type pausingPipe struct{ pipe }

// BeginCall waits while the server is paused, and makes the next pause wait for end.
func (p pausingPipe) BeginCall(ctx context.Context) (end func(), _ error) {
	return p.system.running.Load().BeginCall(ctx)
}
