package server

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http/httptrace"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/deploy/e2e/rig"
	"github.com/countersign/countersign/pkg/client"
)

const anyPort = "127.0.0.1:0"

func TestServeNeedsNoConfiguration(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	data := filepath.Join(home, ".countersign")
	countersign := func(args ...string) *exec.Cmd {
		cmd := rig.Command(t, rig.Binary, args...)
		cmd.Env = append(cmd.Env, "HOME="+home)
		return cmd
	}
	server := rig.Start(t, countersign("serve", "--http", anyPort, "--nats", anyPort))
	server.Await(`countersign ask --as agent "Deploy v2 to production?"`)
	banner := server.Stdout.String()
	mustContain(t, banner, data)

	mustHaveMode(t, data, 0o700)
	for _, file := range []string{"admin.token", "agent.token", "host.token", "keys.json"} {
		mustHaveMode(t, filepath.Join(data, file), 0o600)
	}
	noted := decode[map[string]string](t, string(rig.Got(os.ReadFile(filepath.Join(data, "server.json")))(t)))
	for _, scheme := range []string{"http", "nats"} {
		url := regexp.MustCompile(scheme + `://127\.0\.0\.1:[1-9]\d*`).FindString(banner)
		if url == "" || url != noted[scheme] {
			t.Fatalf("the data folder has %q for %s, and the banner says:\n%s", noted[scheme], scheme, banner)
		}
		succeed(t, countersign("list", "--as", "agent", "--url", url))
	}

	// Each command that is suggested works as it is printed.
	ask := rig.Start(t, countersign("ask", "--as", "agent", "Deploy v2 to production?"))
	id := waitingOn(ask)
	ask.Await("countersign approve --as admin " + id)
	approveAtThePrompt(t, countersign("approve", "--as", "admin", id))
	mustEndApproved(t, ask)
}

func mustHaveMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if got := rig.Got(os.Stat(path))(t).Mode().Perm(); got != want {
		t.Errorf("%s has mode %o, want %o", path, got, want)
	}
}

func TestServeStopsCleanlyOnASignal(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]os.Signal{"SIGTERM": syscall.SIGTERM, "SIGINT": syscall.SIGINT} {
		t.Run(name, func(t *testing.T) {
			s := rig.Serve(t)
			r := rig.Got(s.Connect(s.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Deploy?"}))(t)
			stream := eventStream(t, s.HTTP, s.Token("agent"), "0")
			defer stream.Body.Close()
			httpAnswer, natsAnswer := waitOverHTTP(t, s, r.ID), waitOverNATS(t, s, r.ID)

			s.Signal(signal)
			if status := s.Wait().Status; status != 0 {
				t.Errorf("exit status %d, want 0", status)
			}
			if _, err := io.ReadAll(stream.Body); err != nil {
				t.Errorf("the event stream was cut, and not ended: %v", err)
			}
			if err := <-httpAnswer; !errors.Is(err, client.ErrUnavailable) {
				t.Errorf("the waiter on HTTP got %v, want %v", err, client.ErrUnavailable)
			}
			mustContain(t, string(rig.Got(natsAnswer.NextMsg(rig.WaitLimit))(t).Data), `"code":"unavailable"`, "stopping")
			for line := range strings.Lines(s.Stderr.String()) {
				if decode[logLine](t, line).Level != "info" {
					t.Errorf("the log has a complaint: %s", line)
				}
			}
			mustContain(t, s.Stderr.String(), `"msg":"stopped"`)

			s.Start()
			rig.Got(s.Connect(s.HTTP, "admin").Decide(t.Context(), approval(r)))(t)
		})
	}
}

// waitOverHTTP returns when it has sent a get that waits for the request.
func waitOverHTTP(t *testing.T, s *rig.Server, id string) <-chan error {
	agent, sent, answer := s.Connect(s.HTTP, "agent"), make(chan struct{}), make(chan error, 1)
	markSent := sync.OnceFunc(func() { close(sent) })
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { markSent() }})
	go func() {
		defer markSent()
		_, err := agent.Wait(ctx, id, time.Minute)
		answer <- err
	}()
	<-sent
	return answer
}

// waitOverNATS returns when the service holds a get that waits for the request.
func waitOverNATS(t *testing.T, s *rig.Server, id string) *nats.Subscription {
	conn, subject := logIn(t, s, "agent"), contracts.ApprovalGet.Subject("agent")
	answer := rig.Got(conn.SubscribeSync(conn.NewInbox()))(t)
	rig.Must(t, conn.PublishRequest(subject, answer.Subject, []byte(`{"id":"`+id+`","wait_ms":60000}`)))
	rig.Got(conn.Request(subject, []byte(`{"id":"`+id+`"}`), rig.WaitLimit))(t) // commands begin in order
	return answer
}

// logIn returns a plain NATS connection.
func logIn(t *testing.T, s *rig.Server, name string) *nats.Conn {
	conn := rig.Got(nats.Connect(s.NATS, nats.UserInfo(name, s.Token(name)), nats.CustomInboxPrefix(contracts.InboxPrefix(name)),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))(t)
	t.Cleanup(conn.Close)
	return conn
}

func TestASecondServerOnTheFolderIsRefused(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	token := s.Token("admin")

	second := rig.Command(t, rig.Binary, "serve", "--data", s.Data, "--http", anyPort, "--nats", anyPort, "--reset-admin-token")
	mustNotStart(t, second, s.Data, "in use by another server")

	if s.Token("admin") != token {
		t.Error("the server that was refused replaced admin's token")
	}
	succeed(t, s.As("admin", "list")) // the folder still leads to the first
}

func mustNotStart(t *testing.T, serve *exec.Cmd, complaint ...string) {
	t.Helper()
	p := rig.Start(t, serve)
	rig.Eventually(t, "the server ends or starts", func() bool { return p.Ended() || p.Stdout.String() != "" })
	if banner := p.Stdout.String(); banner != "" {
		t.Fatalf("the server started:\n%s", banner)
	}
	result := p.Wait()
	if result.Status != 1 {
		t.Errorf("exit status %d, want 1", result.Status)
	}
	mustContain(t, result.Stderr, complaint...)
}

// busyAddress returns an address on which the test itself listens.
func busyAddress(t *testing.T) string {
	listener := rig.Got(net.Listen("tcp", anyPort))(t)
	t.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func TestABusyPortIsNamedWithItsFlag(t *testing.T) {
	t.Parallel()
	data, busy := t.TempDir(), busyAddress(t)
	for flag, other := range map[string]string{"--http": "--nats", "--nats": "--http"} {
		serve := rig.Command(t, rig.Binary, "serve", "--data", data, flag, busy, other, anyPort)
		mustNotStart(t, serve, busy, "address already in use", "choose another address with "+flag)
	}
}

func TestFlagsBeatVariables(t *testing.T) {
	t.Parallel()
	data, unused, http, nats := t.TempDir(), filepath.Join(t.TempDir(), "unused"), rig.Address(t), rig.Address(t)
	serve := rig.Command(t, rig.Binary, "serve", "--data", data, "--http", http, "--nats", nats)
	serve.Env = append(serve.Env,
		"COUNTERSIGN_DATA="+unused, "COUNTERSIGN_HTTP="+busyAddress(t), "COUNTERSIGN_NATS="+busyAddress(t),
		"COUNTERSIGN_MAX_PENDING_APPROVALS=1", // this one has no flag against it
	)
	server := rig.Start(t, serve)
	server.Await("Countersign is ready")

	mustContain(t, server.Stdout.String(), data, "http://"+http, "nats://"+nats)
	if _, err := os.Stat(unused); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder that the variable names: got %v, want that it does not exist", err)
	}
	token := rig.Got(os.ReadFile(filepath.Join(data, "agent.token")))(t)
	agent := rig.Got(client.Connect(t.Context(), "http://"+http, string(token)))(t)
	defer agent.Close()
	rig.Got(agent.Open(t.Context(), contracts.OpenInput{Title: "One?"}))(t)
	if _, err := agent.Open(t.Context(), contracts.OpenInput{Title: "Two?"}); !errors.Is(err, client.ErrCapacityExceeded) {
		t.Errorf("a second request: got %v, want %v", err, client.ErrCapacityExceeded)
	}
}

func TestResetAdminTokenReplacesThatTokenAlone(t *testing.T) {
	t.Parallel()
	s := rig.Serve(t)
	lost := s.Token("admin")
	r := rig.Got(s.Connect(s.HTTP, "agent").Open(t.Context(), contracts.OpenInput{Title: "Deploy?"}))(t)
	agent := s.Token("agent")
	s.Kill()
	rig.Must(t, os.Remove(filepath.Join(s.Data, "admin.token")))

	reset := rig.Start(t, rig.Command(t, rig.Binary, "serve", "--data", s.Data, "--http", anyPort, "--nats", anyPort, "--reset-admin-token"))
	reset.Await("Countersign is ready")
	reset.Kill()
	s.Start()

	mustHaveMode(t, filepath.Join(s.Data, "admin.token"), 0o600)
	for _, url := range []string{s.HTTP, s.NATS} {
		if _, err := client.Connect(t.Context(), url, lost); !errors.Is(err, client.ErrUnauthenticated) {
			t.Errorf("the old token at %s: got %v, want %v", url, err, client.ErrUnauthenticated)
		}
		rig.Got(client.Connect(t.Context(), url, agent))(t).Close()
		rig.Got(s.Connect(url, "admin").Decide(t.Context(), approval(r)))(t)
	}
}
