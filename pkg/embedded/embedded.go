// Package embedded runs the whole Countersign server inside your program or your test.
//
// In a program:
//
//	system, err := embedded.Start(ctx, embedded.Config{DataDir: "data", HTTP: "127.0.0.1:8420"})
//	if err != nil {
//		return err
//	}
//	defer system.Close()
//	agent, err := system.Client(ctx, "agent")
//
// This is the same server as `countersign serve`, with the same data folder, so an operator can use
// the command line with it: countersign approve --data data --as admin <id>.
//
// In a test, use [StartTest], which opens no port and provides a clock that the test moves.
//
// Any code in the same process can read the data folder, and so is in effect an administrator. Do
// not embed the server in a process that runs code written by a model.
package embedded

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/sirupsen/logrus"

	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/internal/settings"
	"github.com/countersign/countersign/pkg/client"
	"github.com/countersign/countersign/services"
)

// Config says where a system keeps its data and listens.
type Config struct {
	// DataDir is the data folder. Start creates it if necessary, and locks it. Required.
	DataDir string

	// HTTP and NATS are the addresses to listen on, such as "127.0.0.1:8420". Port 0 picks a free
	// port. By default the server does not listen at all.
	HTTP, NATS string

	// PublicURL is the address at which people reach the inbox, if it differs from HTTP. Links
	// start with it.
	PublicURL string

	// MaxPendingApprovals limits the open runs plus unresolved standalone requests. MaxSessions
	// limits the sessions that have an unfinished run. The default of each is 100.
	MaxPendingApprovals, MaxSessions int

	// MaxOpenDrafts limits the drafts that are waiting for a person. The default is 10,000.
	MaxOpenDrafts int

	// RunIdleTimeout ends a run that has been idle for this long, unless the run has a timeout of its own. By
	// default there is no timeout.
	RunIdleTimeout time.Duration

	// Retention makes the server retire each finished record that has not changed for this long, and take erased
	// content off the disk. Calls wait while it pauses to do so. By default it does neither.
	Retention time.Duration

	// AgentCapacityPercent is the share of those three limits for a new agent that is added without one. The
	// default is 100.
	AgentCapacityPercent int

	// YAML is the text of a configuration file, which defines the platforms, the internal
	// destination, the baseline, the callbacks and single sign-on. By default there is just the platform local.
	YAML string

	// RateLimit is the number of calls a second that one principal may make, and is 1,000 by
	// default. StorageLimit is the number of bytes an hour that it may store, and is 1 GiB by
	// default. A negative value turns a limit off.
	RateLimit    int
	StorageLimit int64

	// Clock, if set, replaces the machine's clock for deadlines and timestamps.
	Clock *Clock

	// Log receives the server's log. By default the log is discarded.
	Log logrus.FieldLogger
}

func (c Config) services() (cfg services.Config, err error) {
	cfg = services.Config{
		Dir: datadir.Dir(c.DataDir), HTTP: c.HTTP, NATS: c.NATS, PublicURL: c.PublicURL, Log: c.Log,
		RunIdleTimeout: c.RunIdleTimeout, AgentCapacityPercent: c.AgentCapacityPercent, Retention: c.Retention,
		MaxPendingApprovals: cmp.Or(c.MaxPendingApprovals, services.DefaultMaxPendingApprovals),
		MaxSessions:         cmp.Or(c.MaxSessions, services.DefaultMaxSessions),
		DiskReserve:         services.DefaultDiskReserve,
		MaxOpenDrafts:       cmp.Or(c.MaxOpenDrafts, services.DefaultMaxOpenDrafts),
		RateLimit:           max(cmp.Or(c.RateLimit, services.DefaultRateLimit), 0),
		StorageLimit:        max(cmp.Or(c.StorageLimit, services.DefaultStorageLimit), 0),
	}
	if c.Clock != nil {
		cfg.Clock = c.Clock.manual
	}
	cfg.Settings, err = settings.Parse("Config.YAML", []byte(c.YAML), os.LookupEnv, nil)
	return cfg, err
}

// System is a running Countersign server.
type System struct {
	cfg     Config
	running atomic.Pointer[services.System]

	mu      sync.Mutex
	clients []*client.Client
}

// Start starts the server. It returns when the server has loaded its state, and has expired the
// requests whose deadlines passed while it was down. ctx applies only to the start.
func Start(ctx context.Context, cfg Config) (*System, error) {
	s := &System{cfg: cfg}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *System) start(ctx context.Context) error {
	cfg, err := s.cfg.services()
	if err != nil {
		return fmt.Errorf("start Countersign: %w", err)
	}
	running, err := services.Start(ctx, cfg)
	if err != nil {
		return fmt.Errorf("start Countersign: %w", err)
	}
	s.running.Store(running)
	// Stop the system if a service fails, so that it does not answer from outdated state.
	context.AfterFunc(running.Failed(), func() { _ = running.Stop() }) // Close reports the error
	return nil
}

// Client connects as admin, agent or host, whose tokens are in the data folder.
func (s *System) Client(ctx context.Context, name string) (*client.Client, error) {
	token, err := datadir.Dir(s.cfg.DataDir).Token(name)
	if err != nil {
		return nil, fmt.Errorf("read the token of %s: %w; for a principal that you added, use Connect", name, err)
	}
	return s.Connect(ctx, token)
}

// Connect returns a client for a token, over an in-process connection. The client has only that
// principal's rights. [System.Close] closes the client, if you have not done so.
func (s *System) Connect(ctx context.Context, token string) (*client.Client, error) {
	var server nats.InProcessConnProvider = pipe{s}
	if s.cfg.Retention > 0 {
		server = pausingPipe{pipe{s}}
	}
	c, err := client.Connect(ctx, "nats://in-process", token, client.WithNATS(nats.InProcessServer(server)))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients = append(s.clients, c)
	return c, nil
}

// Handler returns the handler of the HTTP API, the metered endpoints and the inbox, so that you can
// serve them from your own server. The inbox works only at the root of a host.
func (s *System) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.running.Load().Handler.ServeHTTP(w, r) })
}

// HTTPURL returns the URL of the HTTP API, or "" if Config.HTTP was not set.
func (s *System) HTTPURL() string { return s.running.Load().Endpoints.HTTP }

// SetBanner shows a line of plain text at the top of every page of the inbox, to everybody who is signed in. Pages
// that are open show it at once. An empty text removes it. The text is not stored, so it ends when the server stops.
func (s *System) SetBanner(text string) { s.running.Load().Gateway.SetBanner(text) }

// NATSURL returns the URL of the NATS server, or "" if Config.NATS was not set.
func (s *System) NATSURL() string { return s.running.Load().Endpoints.NATS }

// Close closes the system's clients, stops the server, and unlocks its data folder. If the server
// had already stopped by itself, for example because of damaged data, the error gives the reason.
func (s *System) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.clients {
		c.Close()
	}
	s.clients = nil
	return s.stop()
}

func (s *System) stop() error {
	running := s.running.Load()
	return cmp.Or(context.Cause(running.Failed()), running.Stop())
}
