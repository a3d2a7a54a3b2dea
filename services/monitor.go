package services

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/countersign/countersign/services/gateway"
	"github.com/countersign/countersign/services/internal/health"
	"github.com/countersign/countersign/services/internal/metrics"
	"github.com/countersign/countersign/services/internal/service"
)

// monitor serves the metrics and health checks of a process.
type monitor struct {
	probes []*health.Probe // one for each service in this process, in starting order
	meter  service.Meter
	http   *http.Server // nil without Config.Metrics

	// retention records the outcome of a check for records to retire or erase, and how long it paused the services.
	retention func(succeeded bool, pause time.Duration)
}

// startMonitor opens the metrics listener. It runs before anything else, so that a long start can
// be observed.
func (s *System) startMonitor(ctx context.Context) error {
	m := &s.monitor
	for _, name := range Names() {
		if s.cfg.runs(name) {
			m.probes = append(m.probes, health.NewProbe(name))
		}
	}
	m.meter, m.retention = service.NoMeter{}, func(bool, time.Duration) {}
	if s.cfg.Metrics == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.cfg.Metrics)
	if err != nil {
		return fmt.Errorf("listen for scrapes: %w; choose another address with --metrics", err)
	}
	exporter, mux := metrics.New(m.probes), m.probeRoutes()
	mux.Handle("GET /metrics", exporter)
	m.meter, m.http, s.MetricsURL = exporter, s.newHTTPServer(mux), "http://"+listener.Addr().String()
	m.retention = exporter.Retention
	go func() {
		if err := m.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(fmt.Errorf("serve metrics: %w", err))
		}
	}()
	return nil
}

// probeRoutes returns the health checks of this process.
func (m *monitor) probeRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", gateway.Probe(nil))
	mux.Handle("GET /readyz", gateway.Probe(health.Process(m.probes)))
	return mux
}

// stopping marks every service as not ready, and returns a function that closes the listener.
func (m *monitor) stopping() (stopped func()) {
	for _, p := range m.probes {
		p.Stopping()
	}
	return func() {
		if m.http != nil {
			_ = m.http.Close() // an interrupted scrape is harmless
		}
	}
}
