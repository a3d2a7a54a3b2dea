// Package standin runs real servers on 127.0.0.1 that stand in for the providers to which messages
// are sent, so that a test can count what arrived. Each server stops when its test ends, and is
// safe for concurrent use.
package standin

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Server is the interface that every stand-in implements.
type Server interface {
	// Received returns the messages that the server has accepted so far, in order.
	Received() []Message

	// Await waits for n messages and returns them. It fails the test if they do not arrive.
	Await(n int) []Message

	// Down drops every connection and stops listening. Up listens again, on the
	// same port. Either may be repeated.
	Down()
	Up()

	// Behave sets what the server does with the following messages.
	Behave(Behavior)

	// Platform returns the configuration of a platform that sends to this server, as the contents
	// of a YAML flow mapping.
	Platform() string
}

// Message is one message that a server accepted.
type Message struct {
	Channel, Thread, Subject, Text string // These are decoded, as the recipient would read them.

	Coordinate string // Coordinate is the provider's id for the message.
	Raw        string // Raw is everything that was sent, including the envelope and the headers.
}

// Behavior is what a server does with a message.
type Behavior int

// These are the behaviors that a server can have.
const (
	Accept Behavior = iota // Accept records the message and confirms it.
	Refuse                 // Refuse rejects the message.
	HangUp                 // HangUp records the message and disconnects without a response.
	Stall                  // Stall records the message and never responds.
)

// waitLimit makes a test fail that would otherwise hang.
const waitLimit = time.Minute

// server is the part of a stand-in that is independent of the protocol.
type server struct {
	t     testing.TB
	addr  *net.TCPAddr
	serve func(net.Listener) error

	mu       sync.Mutex
	listener net.Listener // It is nil while the server is down.
	conns    []net.Conn
	behavior Behavior
	received []Message
	arrival  chan struct{} // It is closed and replaced when a message arrives or a socket changes.
}

func (s *server) start(t testing.TB, serve func(net.Listener) error) {
	t.Helper()
	s.t, s.serve, s.arrival = t, serve, make(chan struct{})
	s.addr = reservePort(t)
	s.Up()
	t.Cleanup(s.Down)
}

// reservePort finds a free port and keeps an idle connection on it. That lets us
// listen there, yet stops the system from giving the port to another test while
// the server is down.
func reservePort(t testing.TB) *net.TCPAddr {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	near, err := net.Dial("tcp", l.Addr().String())
	must(t, err)
	t.Cleanup(func() { near.Close() })
	far, err := l.Accept()
	must(t, err)
	t.Cleanup(func() { far.Close() })
	return l.Addr().(*net.TCPAddr)
}

func (s *server) Up() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		return
	}
	// A process that another test is starting has a copy of each closed listener until it calls
	// exec.
	l, err := net.ListenTCP("tcp", s.addr)
	for giveUp := time.Now().Add(waitLimit); errors.Is(err, syscall.EADDRINUSE) && time.Now().Before(giveUp); {
		time.Sleep(time.Millisecond)
		l, err = net.ListenTCP("tcp", s.addr)
	}
	if err != nil {
		s.t.Errorf("stand-in: %v", err)
		return
	}
	s.listener = l
	go func() { _ = s.serve(tracker{l, s}) }() // It returns an error when Down closes the listener.
}

func (s *server) Down() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listener != nil {
		s.listener.Close()
	}
	for _, conn := range s.conns {
		conn.Close()
	}
	s.listener, s.conns = nil, nil
}

// tracker is a listener whose connections Down can drop.
type tracker struct {
	net.Listener
	server *server
}

func (l tracker) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	if l.server.listener != l.Listener { // Down was called in the meantime.
		conn.Close()
		return nil, net.ErrClosed
	}
	l.server.conns = append(l.server.conns, conn)
	return conn, nil
}

func (s *server) Behave(b Behavior) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.behavior = b
}

// offer records m unless the server is set to refuse it, and returns how to respond.
func (s *server) offer(m Message) Behavior {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.behavior != Refuse {
		s.received = append(s.received, m)
		close(s.arrival)
		s.arrival = make(chan struct{})
	}
	return s.behavior
}

func (s *server) Received() []Message { return s.Await(0) }

func (s *server) Await(n int) []Message {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), waitLimit)
	defer cancel()
	for {
		s.mu.Lock()
		received, arrival := slices.Clone(s.received), s.arrival
		s.mu.Unlock()
		if len(received) >= n {
			return received
		}
		select {
		case <-arrival:
		case <-ctx.Done():
			s.t.Errorf("stand-in: received %d messages, want %d", len(received), n)
			return received
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("stand-in: %v", err)
	}
}
