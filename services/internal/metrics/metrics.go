// Package metrics exports the metrics of one process to Prometheus. Label values are services,
// operations, error codes and names that an admin has set, so an agent cannot add to their number.
package metrics

import (
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/countersign/countersign/contracts"
	"github.com/countersign/countersign/services/internal/health"
)

// Metrics implements service.Meter, and is the HTTP handler for /metrics.
type Metrics struct {
	http.Handler

	commands *prometheus.CounterVec
	took     *prometheus.HistogramVec
	lateness prometheus.Histogram

	retained prometheus.Gauge
	paused   prometheus.Counter
}

// New returns the metrics of the probes' services, in a new registry.
func New(probes []*health.Probe) *Metrics {
	seconds := []float64{.001, .005, .025, .1, .25, 1, 2.5, 10}
	m := &Metrics{
		commands: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "countersign_commands_total", Help: "The number of calls, by result: ok or an error code.",
		}, []string{"operation", "code"}),
		took: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "countersign_command_seconds", Help: "The time taken to answer a call, not counting wait_ms.", Buckets: seconds,
		}, []string{"operation"}),
		lateness: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "countersign_expiry_lateness_seconds", Help: "The time from a request's deadline to its expiry.", Buckets: append(seconds, 60, 600),
		}),
		retained: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "countersign_retention_last_success_timestamp_seconds",
			Help: "When --retention last compacted the store or found that no compaction was due, or 0 without that flag.",
		}),
		paused: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "countersign_compaction_pause_seconds_total", Help: "The time for which compactions have paused the services.",
		}),
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.commands, m.took, m.lateness, m.retained, m.paused, statsCollector(probes),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
	return m
}

// Refused counts a call that was refused before it was handled.
func (m *Metrics) Refused(operation string, err error) {
	m.commands.WithLabelValues(operation, codeOf(err)).Inc()
}

// Answered counts a command, and the time that it took.
func (m *Metrics) Answered(operation string, err error, took time.Duration) {
	m.commands.WithLabelValues(operation, codeOf(err)).Inc()
	m.took.WithLabelValues(operation).Observe(took.Seconds())
}

// Expired counts a request that was expired this long after its deadline.
func (m *Metrics) Expired(late time.Duration) { m.lateness.Observe(late.Seconds()) }

// Retention records the outcome of a check for records to retire or erase, and how long it paused the services.
func (m *Metrics) Retention(succeeded bool, pause time.Duration) {
	if succeeded {
		m.retained.SetToCurrentTime()
	}
	m.paused.Add(pause.Seconds())
}

func codeOf(err error) string {
	if problem, ok := errors.AsType[*contracts.Problem](err); ok {
		return string(problem.Code)
	} else if err != nil {
		return string(contracts.Unavailable)
	}
	return "ok"
}
