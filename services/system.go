// Package services starts Countersign's services in one process: all of them on
// an embedded NATS server, or some of them on a server elsewhere. Either way each
// has its own connection, and they meet through NATS alone.
//
// It is not part of the public API. Programs use pkg/embedded.
package services

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/countersign/countersign/internal/clock"
	"github.com/countersign/countersign/internal/datadir"
	"github.com/countersign/countersign/services/approval"
	"github.com/countersign/countersign/services/delivery"
	"github.com/countersign/countersign/services/gateway"
	"github.com/countersign/countersign/services/identity"
	"github.com/countersign/countersign/services/internal/health"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/traces"
	"github.com/countersign/countersign/services/notifier"
	"github.com/countersign/countersign/services/replanner"
)

// System is the running services of one process.
type System struct {
	// Endpoints are the URLs at which callers reach the system.
	Endpoints datadir.Endpoints

	// Gateway is the HTTP API, if that service runs here.
	Gateway *gateway.Gateway

	// MetricsURL is where Config.Metrics listens, if it is set.
	MetricsURL string

	cfg         Config
	monitor     monitor
	certificate *tls.Certificate // of the listeners; nil without TLS
	platforms   *platform.Set
	nats        *natsconn.Server
	disk        diskSpace
	envs        []*service.Env
	http        *http.Server
	listening   atomic.Pointer[string] // its URL
	ready       chan struct{}          // closed once it listens, if it is going to

	failed context.Context
	fail   context.CancelCauseFunc
	stop   func() error
}

// Start returns once the services have recovered their state, and listen. If one
// cannot, nothing has listened. ctx governs the start alone.
func Start(ctx context.Context, cfg Config) (*System, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	s := &System{cfg: cfg, ready: make(chan struct{})}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	s.stop = sync.OnceValue(s.shutDown)
	if err := s.start(ctx); err != nil {
		return nil, errors.Join(err, s.Stop())
	}
	close(s.ready)
	return s, nil
}

func (s *System) start(ctx context.Context) (err error) {
	if err := s.startMonitor(ctx); err != nil {
		return err
	}
	if s.platforms, err = platform.Open(s.cfg.Settings, s.cfg.Dir); err != nil {
		return err
	}
	if err := s.loadCertificate(); err != nil {
		return err
	}
	natsConfig := s.cfg.nats()
	natsConfig.ListenTLS, natsConfig.Fail = s.serverTLS(), s.fail
	if s.nats, err = natsconn.Open(ctx, natsConfig); err != nil {
		return err
	}
	for _, probe := range s.monitor.probes {
		if err := s.nats.Retry(ctx, func() error { return s.startService(ctx, probe) }); err != nil {
			return fmt.Errorf("start the %s service: %w", probe.Name, err)
		}
	}
	return s.listen(ctx)
}

// startService starts one service. If it fails, nothing of it is left running.
func (s *System) startService(ctx context.Context, probe *health.Probe) (err error) {
	name := probe.Name
	env := &service.Env{
		Name: name, Dir: s.cfg.Dir, Clock: s.cfg.Clock, Started: clock.Stamp(s.cfg.Clock), Log: s.cfg.Log.WithField("service", name), Replicas: s.nats.Replicas,
		RateLimit: s.cfg.RateLimit, StorageLimit: s.cfg.StorageLimit, CheckDiskSpace: s.checkDiskSpace, Fail: s.fail,
		Meter: s.monitor.meter, Tracer: traces.New(s.cfg.Traces, name),
	}
	defer func() {
		if err != nil {
			env.Stop()
		} else {
			s.envs = append(s.envs, env)
			probe.Started(env)
		}
	}()
	if env.JS, err = s.nats.Connect(env, s.nats.Keys.Services); err != nil {
		return err
	}
	env.Conn = env.JS.Conn()
	env.Dial = func() (*nats.Conn, error) {
		js, err := s.nats.Connect(env, s.nats.Keys.Services)
		if err != nil {
			return nil, err
		}
		return js.Conn(), nil
	}
	if err := probe.Answer(env); err != nil {
		return err
	}
	if err := topology.CheckNotRestoring(ctx, env.JS); err != nil {
		return err
	}
	switch name {
	case "identity":
		return s.startIdentity(ctx, env)
	case "approval":
		return approval.Start(ctx, env, approval.Config{
			MaxPendingApprovals: s.cfg.MaxPendingApprovals, MaxSessions: s.cfg.MaxSessions, Callbacks: s.cfg.Settings.Callbacks,
		})
	case "delivery":
		return delivery.Start(ctx, env, delivery.Config{Platforms: s.platforms, CRM: s.cfg.Settings.Baseline, MaxOpenDrafts: s.cfg.MaxOpenDrafts})
	case "replanner":
		return replanner.Start(ctx, env)
	case "notifier":
		return notifier.Start(ctx, env, notifier.Config{Platforms: s.platforms, InboxURL: s.InboxURL, Ready: s.ready})
	default:
		s.Gateway, err = gateway.Start(ctx, env, gateway.Config{
			PublicURL: s.cfg.PublicURL, MCPInternal: s.cfg.MCPInternal, Services: slices.DeleteFunc(Names(), func(other string) bool { return other == name }),
		})
		return err
	}
}

func (s *System) startIdentity(ctx context.Context, env *service.Env) error {
	callers, err := s.nats.Connect(env, s.nats.Keys.Steward)
	if err != nil {
		return err
	}
	system, err := s.nats.Connect(env, s.nats.Keys.System)
	if err != nil {
		return err
	}
	return identity.Start(ctx, env, identity.Config{
		Dir: s.cfg.Dir, Issuer: s.nats.Keys.Issuer, Callers: callers, System: system.Conn(), PublicURL: s.cfg.PublicURL, ResetAdminToken: s.cfg.ResetAdminToken,
	})
}

// InboxURL returns where people reach the inbox, with no slash at its end. It is empty
// if there is no PublicURL, and no gateway listens here yet.
func (s *System) InboxURL() string {
	return cmp.Or(s.cfg.PublicURL, *cmp.Or(s.listening.Load(), new(string)))
}

// InProcessConn returns a connection to the embedded NATS server that uses no
// socket. Its user logs in like any other.
func (s *System) InProcessConn() (net.Conn, error) {
	if s.nats.Embedded == nil {
		return nil, errors.New("this system has no embedded NATS server")
	}
	return s.nats.Embedded.InProcessConn()
}

// Failed is done, with the reason as its cause, when a service cannot go on. The
// system must then be stopped.
func (s *System) Failed() context.Context { return s.failed }

// Stop finishes the commands that have begun, and stops everything.
func (s *System) Stop() error { return s.stop() }

func (s *System) shutDown() error {
	defer s.monitor.stopping()()
	if s.http != nil {
		s.stopHTTP()
	}
	for _, env := range slices.Backward(s.envs) {
		env.Stop()
	}
	if s.nats != nil {
		return s.nats.Close()
	}
	return nil
}
