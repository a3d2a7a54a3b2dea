// Package services starts and stops Countersign's services in one process. It runs either all of
// them on an embedded NATS server, or some of them on an external server. In both cases each
// service has its own connection, and the services communicate only through NATS.
//
// This package is meant for the countersign command. To run the server inside your own program, use
// pkg/embedded. Backup, restore and audit export are in the package maintenance.
package services

import (
	"cmp"
	"context"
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
	"github.com/countersign/countersign/services/internal/cluster"
	"github.com/countersign/countersign/services/internal/health"
	"github.com/countersign/countersign/services/internal/keypair"
	"github.com/countersign/countersign/services/internal/natsconn"
	"github.com/countersign/countersign/services/internal/platform"
	"github.com/countersign/countersign/services/internal/quota"
	"github.com/countersign/countersign/services/internal/service"
	"github.com/countersign/countersign/services/internal/topology"
	"github.com/countersign/countersign/services/internal/traces"
	"github.com/countersign/countersign/services/models"
	"github.com/countersign/countersign/services/notifier"
	"github.com/countersign/countersign/services/replanner"
)

// System is the set of services that are running in one process.
type System struct {
	// Endpoints are the URLs at which callers reach the system.
	Endpoints datadir.Endpoints

	// Gateway is the HTTP API, if that service runs here. Like Handler, it stays valid across compactions.
	Gateway *gateway.Gateway

	// Handler serves the gateway and the metered endpoints, as far as they run here. It is nil if
	// neither does.
	Handler http.Handler

	// MetricsURL is the URL of the metrics listener, if Config.Metrics is set.
	MetricsURL string

	cfg         Config
	monitor     monitor
	certificate *keypair.Pair // the listeners' certificate, or nil without TLS
	platforms   *platform.Set
	disk        diskSpace
	http        *http.Server
	listening   atomic.Pointer[string] // the URL of http
	ready       chan struct{}          // closed when Start has opened the listeners
	background  service.Env            // the goroutines that outlast a pause

	// A pause for a compaction replaces these. Just the goroutine that starts, pauses or stops the system uses them.
	nats     *natsconn.Server // nil while it is closed
	envs     []*service.Env
	starting servers

	serving atomic.Pointer[servers] // those of the services that last started completely
	pauses  pauses

	// The limits on storage outlast a pause.
	storage, callStorage *quota.Storage

	failed context.Context
	fail   context.CancelCauseFunc
	stop   func() error
}

// Start starts the services, and returns when they have loaded their state and are listening. If a
// service fails to start, the HTTP and NATS listeners are never opened. ctx applies only to the
// start.
func Start(ctx context.Context, cfg Config) (*System, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	s := &System{
		cfg: cfg, storage: quota.NewStorage(cfg.StorageLimit), callStorage: quota.NewStorage(cfg.StorageLimit),
		ready: make(chan struct{}), pauses: newPauses(cfg),
	}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	s.stop = sync.OnceValue(s.shutDown)
	// A step that waits for a store which has failed would otherwise never end.
	starting, abort := context.WithCancel(ctx)
	defer abort()
	defer context.AfterFunc(s.failed, abort)()
	if err := s.start(starting); err != nil {
		if s.failed.Err() != nil && errors.Is(err, context.Canceled) {
			err = context.Cause(s.failed)
		}
		return nil, errors.Join(err, s.Stop())
	}
	close(s.ready)
	return s, nil
}

func (s *System) start(ctx context.Context) (err error) {
	if err := s.cfg.Dir.CheckNotRestoring(); err != nil {
		return err
	}
	if err := s.startMonitor(ctx); err != nil {
		return err
	}
	if s.platforms, err = platform.Open(s.cfg.Settings, s.cfg.Dir); err != nil {
		return err
	}
	for _, warning := range s.cfg.Settings.Warnings() {
		s.cfg.Log.Warn(warning)
	}
	if err := s.loadCertificate(); err != nil {
		return err
	}
	if s.cfg.runs("gateway") {
		s.Gateway = &gateway.Gateway{Handler: s.held(s.serveGateway), EndWaits: s.endWaits}
	}
	if err := s.openNATS(ctx); err != nil {
		return err
	}
	if err := s.startServices(ctx); err != nil {
		return err
	}
	s.Handler = s.routes()
	if err := s.listen(ctx); err != nil {
		return err
	}
	return s.startRetention(ctx)
}

func (s *System) openNATS(ctx context.Context) (err error) {
	natsConfig := s.cfg.nats()
	natsConfig.ListenTLS, natsConfig.Fail = s.serverTLS(), s.fail
	s.nats, err = natsconn.Open(ctx, natsConfig)
	return err
}

func (s *System) startServices(ctx context.Context) error {
	s.starting = servers{broker: s.nats.Embedded}
	for _, probe := range s.monitor.probes {
		if err := s.nats.Retry(ctx, func() error { return s.startService(ctx, probe) }); err != nil {
			return fmt.Errorf("start the %s service: %w", probe.Name, err)
		}
	}
	for _, env := range s.envs { // A service that started later may have published old work messages.
		if env.TakeBacklog != nil {
			env.TakeBacklog(ctx)
		}
	}
	s.serving.Store(new(s.starting))
	return nil
}

// startService starts one service. If that fails, it leaves nothing of the service running.
func (s *System) startService(ctx context.Context, probe *health.Probe) (err error) {
	name := probe.Name
	env := &service.Env{
		Name: name, Dir: s.cfg.Dir, Clock: s.cfg.Clock, Started: clock.Stamp(s.cfg.Clock),
		Log: s.cfg.Log.WithField("service", name), Replicas: s.nats.Replicas,
		RateLimit: s.cfg.RateLimit, Storage: s.storage, CheckDiskSpace: s.checkDiskSpace, Fail: s.fail,
		Meter: s.monitor.meter, Tracer: traces.New(s.cfg.Traces, name),
	}
	s.pauses.prepare(env)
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
			Issuer: cmp.Or(s.cfg.PublicURL, "countersign"), ProofSecret: s.nats.Keys.ProofSecret(), RunIdleTimeout: s.cfg.RunIdleTimeout,
		})
	case "delivery":
		return delivery.Start(ctx, env, delivery.Config{
			Platforms: s.platforms, CRM: s.cfg.Settings.Baseline, MaxOpenDrafts: s.cfg.MaxOpenDrafts,
		})
	case "replanner":
		return replanner.Start(ctx, env)
	case "notifier":
		return notifier.Start(ctx, env, notifier.Config{Platforms: s.platforms, InboxURL: s.InboxURL, Ready: s.ready})
	case "models":
		s.starting.models = models.Start(env, models.Config{Providers: s.platforms.Providers, Storage: s.callStorage, InboxURL: s.InboxURL})
		return nil
	default:
		// The gateway does not use the models service, which a cluster need not run.
		others := slices.DeleteFunc(Names(), func(other string) bool { return other == name || other == "models" })
		s.starting.gateway, err = gateway.Start(ctx, env, gateway.Config{
			PublicURL: s.cfg.PublicURL, MCPInternal: s.cfg.MCPInternal, Services: others, ProofSecret: s.nats.Keys.ProofSecret(),
			SSO: s.cfg.Settings.SSO, BannerOf: s.Gateway,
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
	if s.nats.Embedded == nil {
		env.Stats.NodeStores = func(ctx context.Context) []service.NodeStore { return cluster.Stores(ctx, system.Conn()) }
	}
	return identity.Start(ctx, env, identity.Config{
		Dir: s.cfg.Dir, Issuer: s.nats.Keys.Issuer, Callers: callers, System: system.Conn(),
		PublicURL: s.cfg.PublicURL, ResetAdminToken: s.cfg.ResetAdminToken && env.PausedAt.IsZero(),
		AgentCapacityPercent: s.cfg.AgentCapacityPercent, SSO: s.cfg.Settings.SSO,
	})
}

// InboxURL returns the address at which people reach the inbox, without a trailing slash. It is
// empty if PublicURL is not set and no gateway is listening in this process yet.
func (s *System) InboxURL() string {
	return cmp.Or(s.cfg.PublicURL, *cmp.Or(s.listening.Load(), new(string)))
}

// InProcessConn returns a connection to the embedded NATS server that uses no socket. A client must
// still log in on it. During the pause of a compaction, it waits.
func (s *System) InProcessConn() (net.Conn, error) {
	if s.cfg.NATSURL != "" {
		return nil, errors.New("this system has no embedded NATS server")
	}
	leave, err := s.BeginCall(context.Background())
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.serving.Load().broker.InProcessConn()
}

// Failed returns a context that is cancelled when a service cannot continue, with the reason as its
// cause. The caller must then stop the system.
func (s *System) Failed() context.Context { return s.failed }

// Stop finishes the commands that are in progress, and then stops everything.
func (s *System) Stop() error { return s.stop() }

func (s *System) shutDown() error {
	defer s.monitor.stopping()()
	s.background.Stop()
	if s.http != nil {
		s.stopHTTP()
	}
	s.stopServices()
	return s.closeNATS()
}

func (s *System) stopServices() {
	if s.nats != nil && s.nats.Embedded != nil {
		if err := s.nats.Embedded.TurnAwayLogins(); err != nil {
			s.cfg.Log.WithError(err).Warn("cannot turn logins away, so one may delay the stop of NATS")
		}
	}
	for _, env := range slices.Backward(s.envs) {
		env.Stop()
	}
	s.envs = nil
}

func (s *System) closeNATS() error {
	server := s.nats
	if server == nil {
		return nil
	}
	s.nats = nil
	return server.Close()
}
