// Package demo is a scripted agent that fills a new inbox with one example of each kind of item. It
// uses only the public client, against a real system. It calls no real model, sends no mail and moves no
// money.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
)

// Configure starts a stand-in for a provider of models, which runs until ctx ends, and returns the
// server configuration that the script needs. The script itself acts as the sender for the platform
// that the configuration defines.
func Configure(ctx context.Context) (yaml string, _ error) {
	url, err := serve(ctx, standInProvider())
	if err != nil {
		return "", fmt.Errorf("start the stand-in provider: %w", err)
	}
	return fmt.Sprintf("platforms: {demo-mail: {type: external}}\nproviders: {anthropic: {api: anthropic, url: %q}}", url), nil
}

// serve runs handler on a loopback port until ctx ends, and returns its URL.
func serve(ctx context.Context, handler http.Handler) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // The demo is ending, so a failure changes nothing.
	go func() { _ = server.Serve(listener) }()            // If serving fails, the script's next call reports it.
	return "http://" + listener.Addr().String(), nil
}

// Script is a running demo agent.
type Script struct {
	system             *embedded.System
	admin, agent, host *client.Client

	logf  func(format string, args ...any)
	ctx   context.Context
	group *errgroup.Group
	ready sync.WaitGroup

	// introduced is closed once the caller has printed its introduction, which the log should follow.
	introduced chan struct{}

	hungUp atomic.Bool // the simulated mail server has hung up once

	mu   sync.Mutex
	left []string // the names of the examples that still wait for a person
}

// Start starts the script, and returns when all of its items are in the inbox. The agent then acts
// on each decision until ctx ends, and reports what it does through logf.
func Start(ctx context.Context, system *embedded.System, logf func(format string, args ...any)) (_ *Script, err error) {
	s := &Script{system: system, logf: logf, introduced: make(chan struct{})}
	s.group, s.ctx = errgroup.WithContext(ctx)
	for name, c := range map[string]**client.Client{"admin": &s.admin, "agent": &s.agent, "host": &s.host} {
		*c, err = system.Client(ctx, name)
		if err != nil {
			return nil, err
		}
	}
	if err := s.setPrices(); err != nil {
		return nil, err
	}
	s.group.Go(func() error { return s.host.Deliver(s.ctx, client.Sender{Platform: "demo-mail", Send: s.send}) })
	for _, e := range s.examples() {
		s.left = append(s.left, e.name)
	}
	system.SetBanner(describeProgress(s.left))
	for _, e := range s.examples() {
		s.ready.Add(1)
		ready := sync.OnceFunc(s.ready.Done)
		s.group.Go(func() error {
			defer ready()
			err := e.run(ready)
			if err == nil {
				s.finish(e.name)
			}
			return err
		})
	}
	s.ready.Wait()
	return s, context.Cause(s.ctx)
}

// Wait lets the agent make its first call to the payments service, and then blocks until the script's
// context ends or the script fails. Call it once.
func (s *Script) Wait() error {
	close(s.introduced)
	if err := s.group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// unresponsiveAddress is the address for which the simulated mail server accepts the first message and
// never replies, which makes the delivery unknown.
const unresponsiveAddress = "accounts@example.org"

func (s *Script) send(_ context.Context, m contracts.Outbound) (string, error) {
	if m.Destination.Channel == unresponsiveAddress && !s.hungUp.Load() {
		s.hungUp.Store(true)
		return "", errors.New("the mail server took the message, and hung up without an answer " +
			"(this demo has no real mail server to look in, so give either answer below, with any words as evidence)")
	}
	return fmt.Sprintf("<%s@example.com>", rand.Text()), nil
}

// reportOutcome logs that an action was not approved, if err means that. It returns any other
// error.
func (s *Script) reportOutcome(what string, err error) error {
	if errors.Is(err, client.ErrNotApproved) || errors.Is(err, client.ErrCancelled) {
		s.logf("%s was not approved, so the agent does not go ahead.", what)
		return nil
	}
	return err
}
