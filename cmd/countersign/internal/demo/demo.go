// Package demo is a scripted agent that gives a new inbox one of everything. It uses
// the public client alone, on a real system. No model runs, and no mail leaves.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/pkg/embedded"
)

// YAML is the configuration that the script needs. The script is the platform's sender.
const YAML = "platforms: {demo-mail: {type: external}}"

// Script is the agent at work.
type Script struct {
	admin, agent, host *client.Client

	logf  func(format string, args ...any)
	ctx   context.Context
	group *errgroup.Group
	ready sync.WaitGroup
}

// Start returns once everything waits in the inbox. The agent then acts on each
// decision until ctx ends, and tells say what it does.
func Start(ctx context.Context, system *embedded.System, logf func(format string, args ...any)) (_ *Script, err error) {
	s := &Script{logf: logf}
	s.group, s.ctx = errgroup.WithContext(ctx)
	for name, c := range map[string]**client.Client{"admin": &s.admin, "agent": &s.agent, "host": &s.host} {
		if *c, err = system.Client(ctx, name); err != nil {
			return nil, err
		}
	}
	s.group.Go(func() error { return s.host.Deliver(s.ctx, client.Sender{Platform: "demo-mail", Send: s.send}) })
	for _, scenario := range []func(ready func()) error{s.deploy, s.reply, s.expiring, s.topUp, s.unknownDelivery} {
		s.ready.Add(1)
		ready := sync.OnceFunc(s.ready.Done)
		s.group.Go(func() error {
			defer ready()
			return scenario(ready)
		})
	}
	s.ready.Wait()
	return s, context.Cause(s.ctx)
}

// Wait returns when the script's context has ended, or the script has failed.
func (s *Script) Wait() error {
	if err := s.group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// unresponsiveAddress is where the pretended mail server takes a message and does not answer.
const unresponsiveAddress = "accounts@example.org"

func (s *Script) send(_ context.Context, m contracts.Outbound) (string, error) {
	if m.Destination.Channel == unresponsiveAddress {
		return "", errors.New("the mail server took the message, and hung up without an answer")
	}
	return fmt.Sprintf("<%s@example.com>", rand.Text()), nil
}

// reportOutcome says how a wait ended, and passes on an error that is no outcome.
func (s *Script) reportOutcome(what string, err error) error {
	if errors.Is(err, client.ErrNotApproved) || errors.Is(err, client.ErrCancelled) {
		s.logf("%s was not approved, so the agent leaves it.", what)
		return nil
	}
	return err
}
