package metrics

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/countersign/countersign/services/internal/health"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("countersign_"+name, help, labels, nil)
}

var (
	ready    = describe("ready", "1 if this replica is ready, and otherwise 0.", "service")
	indexLag = describe("index_lag_seconds", "The age of the oldest write that this replica has not indexed.", "service")
	relayLag = describe("relay_lag_seconds", "The age of the oldest write whose events and work messages are not published.", "service")
	overdue  = describe("timer_overdue_seconds", "How long the earliest timer has been due.", "service")
	waiting  = describe("requests_waiting", "Pending requests.")
	oldest   = describe("oldest_waiting_seconds", "The age of the oldest pending request.")
	unsent   = describe("deliveries_unsent", "Approved messages that have not been sent.")
	unknown  = describe("deliveries_unknown", "Messages whose delivery is unknown, and that wait for a person.")
)

// statsCollector reads the services' stats at each scrape. It leaves out any value that cannot be
// read.
type statsCollector []*health.Probe

func (statsCollector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{ready, indexLag, relayLag, overdue, waiting, oldest, unsent, unknown, budgetTotal} {
		out <- desc
	}
	for _, desc := range slices.Concat(byBudget[:], byPrincipal[:], byModel[:]) {
		out <- desc
	}
}

func (v statsCollector) Collect(out chan<- prometheus.Metric) {
	var reading sync.WaitGroup
	defer reading.Wait()
	for _, probe := range v {
		reading.Go(func() { collect(probe.Name, probe.Read(), out) })
	}
}

func collect(service string, r health.Status, out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	if r.Reason == health.Ready {
		gauge(ready, 1, service)
	} else {
		gauge(ready, 0, service)
	}
	if r.Env == nil {
		return
	}
	if r.Store != nil {
		gauge(indexLag, r.Store.IndexLag.Seconds(), service)
		gauge(relayLag, r.Store.RelayLag.Seconds(), service)
	}
	stats := r.Env.Stats
	if stats.Overdue != nil {
		gauge(overdue, stats.Overdue().Seconds(), service)
	}
	if stats.Waiting != nil {
		count, since := stats.Waiting()
		var age float64
		if count > 0 {
			age = max(r.Env.Clock.Now().Sub(since).Seconds(), 0)
		}
		gauge(waiting, float64(count))
		gauge(oldest, age)
	}
	if stats.Deliveries != nil {
		notLeft, inDoubt := stats.Deliveries()
		gauge(unsent, float64(notLeft))
		gauge(unknown, float64(inDoubt))
	}
	if stats.Budgets != nil {
		for _, spend := range stats.Budgets() {
			collectBudget(spend, gauge)
		}
	}
}
