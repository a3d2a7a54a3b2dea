package embedded

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/pkg/client"
)

// TB is the part of testing.TB that StartTest uses.
type TB interface {
	Helper()
	Context() context.Context
	TempDir() string
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// Test is a system that runs for the duration of one test. Where the methods of System return an
// error, those of Test fail the test instead.
type Test struct {
	*System

	// Clock is the system's clock. It stands still until the test moves it.
	Clock *Clock

	// Admin and Agent are connected as those principals.
	Admin, Agent *client.Client

	tb TB
}

// StartTest starts a real server in a temporary folder. It opens no port, and has no rate limit or
// storage limit:
//
//	cs := embedded.StartTest(t)
//	request, _ := cs.Agent.Open(ctx, contracts.OpenInput{Title: "Deploy?", TimeoutMS: 60_000})
//	cs.Clock.Advance(time.Minute)
//	request, _ = cs.Agent.Get(ctx, request.ID) // expired
//
// If you pass a Config, the fields that are set in it override those defaults.
func StartTest(tb TB, config ...Config) *Test {
	tb.Helper()
	var cfg Config
	if len(config) > 1 {
		tb.Fatalf("StartTest takes one Config at most")
	} else if len(config) == 1 {
		cfg = config[0]
	}
	if cfg.DataDir == "" {
		cfg.DataDir = tb.TempDir()
	}
	cfg.Clock = cmp.Or(cfg.Clock, NewClock(time.Now().Truncate(time.Second)))
	cfg.RateLimit, cfg.StorageLimit = cmp.Or(cfg.RateLimit, -1), cmp.Or(cfg.StorageLimit, -1)

	t := &Test{Clock: cfg.Clock, tb: tb}
	var err error
	t.System, err = Start(tb.Context(), cfg)
	t.check(err)
	tb.Cleanup(func() { t.check(t.Close()) })
	t.Admin, err = t.Client(tb.Context(), "admin")
	t.check(err)
	t.Agent, err = t.Client(tb.Context(), "agent")
	t.check(err)
	return t
}

// Add adds a principal, and connects as it.
func (t *Test) Add(name string, kind contracts.Kind, roles ...string) *client.Client {
	t.tb.Helper()
	credential, err := t.Admin.AddPrincipal(t.tb.Context(), contracts.AddPrincipalInput{Name: name, Kind: kind, Roles: roles})
	t.check(err)
	c, err := t.Connect(t.tb.Context(), credential.Token)
	t.check(err)
	return c
}

// Restart stops the server, moves the clock forward by downtime, and starts the server again on the
// same data. It returns when the system's clients have reconnected.
func (t *Test) Restart(downtime time.Duration) {
	t.tb.Helper()
	t.check(t.stop())
	t.Clock.Advance(downtime)
	t.check(t.start(t.tb.Context()))
	t.check(t.awaitClients())
}

// awaitClients returns when no client is still trying to reconnect.
func (t *Test) awaitClients() error {
	ctx, cancel := context.WithTimeout(t.tb.Context(), time.Minute)
	defer cancel()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clients {
		for _, err := c.Whoami(ctx); errors.Is(err, client.ErrUnavailable); _, err = c.Whoami(ctx) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return ctx.Err()
}

func (t *Test) check(err error) {
	t.tb.Helper()
	if err != nil {
		t.tb.Fatalf("embedded Countersign: %v", err)
	}
}
