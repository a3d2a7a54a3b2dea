package rig

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// Server is `countersign serve`, on a folder and ports of its own.
type Server struct {
	*Process

	Data    string
	HTTP    string `json:"http"`
	NATS    string `json:"nats"`
	Metrics string `json:"metrics"`

	t         testing.TB
	args, env []string
}

// Serve starts a server, and returns when it is ready.
func Serve(t testing.TB, args ...string) *Server {
	t.Helper()
	return ServeWith(t, nil, args...)
}

// ServeWith is Serve, with more variables in the server's environment.
func ServeWith(t testing.TB, env []string, args ...string) *Server {
	t.Helper()
	s := &Server{t: t, env: env, Data: filepath.Join(t.TempDir(), "data")}
	s.args = append([]string{"serve", "--json", "--data", s.Data, "--http", Address(t), "--nats", Address(t)}, args...)
	s.Start()
	return s
}

// Our ports are below the system's ephemeral range, so that a port is still free when its server
// restarts.
const firstPort, lastPort = 10_000, 32_000

// Address returns a free address on loopback.
func Address(t testing.TB) string {
	t.Helper()
	for range 100 {
		if address := fmt.Sprintf("127.0.0.1:%d", firstPort+rand.N(lastPort-firstPort)); claim(address) {
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}

var claimed sync.Map

// claim reports whether address is free and has not been given to another test.
func claim(address string) bool {
	if _, taken := claimed.LoadOrStore(address, true); taken {
		return false
	}
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}

// Start starts the server again, on the same folder and ports.
func (s *Server) Start() {
	s.t.Helper()
	cmd := Command(s.t, Binary, s.args...)
	cmd.Env = append(cmd.Env, s.env...)
	s.Process = Start(s.t, cmd)
	Eventually(s.t, "the server is ready", func() bool {
		if s.Ended() {
			s.t.Fatal("the server ended before it was ready")
		}
		return json.Unmarshal([]byte(s.Stdout.String()), s) == nil
	})
}

// RetireRequests compacts the store with the shortest window, and starts the server again. A record whose events are not
// published yet is kept, so it repeats that until no request is left.
func (s *Server) RetireRequests() {
	s.t.Helper()
	Eventually(s.t, "every request is retired", func() bool {
		s.Signal(os.Interrupt)
		s.Wait()
		if r := Run(s.t, Command(s.t, Binary, "compact", "--data", s.Data, "--older-than", "1ms")); r.Status != 0 {
			s.t.Fatalf("compact: %s", r.Stderr)
		}
		s.Start()
		return len(Got(s.Connect(s.HTTP, "admin").List(s.t.Context(), contracts.ListInput{}))(s.t).Items) == 0
	})
}

// Token returns a principal's token from the data folder.
func (s *Server) Token(name string) string {
	s.t.Helper()
	return strings.TrimSpace(string(Got(os.ReadFile(filepath.Join(s.Data, name+".token")))(s.t)))
}

// Connect returns a client for the named principal; url is s.HTTP or s.NATS.
func (s *Server) Connect(url, name string) *client.Client {
	s.t.Helper()
	c := Got(client.Connect(s.t.Context(), url, s.Token(name)))(s.t)
	s.t.Cleanup(c.Close)
	return c
}

// Add adds a principal, and saves its token in the data folder.
func (s *Server) Add(name string, kind contracts.Kind, roles ...string) {
	s.t.Helper()
	added := Run(s.t, s.As("admin", "principal", "add", name, "--save", "--kind", string(kind), "--role", strings.Join(roles, ",")))
	if added.Status != 0 {
		s.t.Fatalf("add %s: %s", name, added.Stderr)
	}
}

// As returns a countersign command that acts on this server as the named principal.
func (s *Server) As(name string, args ...string) *exec.Cmd {
	return Command(s.t, Binary, append([]string{"--data", s.Data, "--as", name}, args...)...)
}
