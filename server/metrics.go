package server

import (
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/retick/retick/internal/transport/link"
)

const (
	// maxSystemLabels bounds the series, since a game may name its systems after a session's parameters.
	maxSystemLabels = 64
	maxScrapes      = 4
)

// metrics are sums over the whole server. No label holds a session's name or anything else that a client chose.
type metrics struct {
	registry *prometheus.Registry
	census   census

	tick, rtt, loss                         prometheus.Histogram
	sentBytes, receivedBytes                prometheus.Counter
	resultsLost                             prometheus.Counter
	relayGaps, relayMalformed, relaySkipped prometheus.Counter
	ended                                   *prometheus.CounterVec

	mu      sync.Mutex
	systems *prometheus.HistogramVec
	labels  map[string]bool
}

func (m *metrics) init(s *Server) {
	m.registry, m.labels = prometheus.NewRegistry(), map[string]bool{}
	prefixed := prometheus.WrapRegistererWithPrefix("retick_", m.registry)
	add := promauto.With(prefixed)
	histogram := func(name, help string, buckets ...float64) prometheus.Histogram {
		return add.NewHistogram(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets})
	}
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	m.tick = histogram("tick_seconds", "Time from the start of a tick to its last update being sent.", prometheus.ExponentialBuckets(0.000125, 2, 13)...)
	m.rtt = histogram("rtt_seconds", "Each player's round trip, once a second.", 0.01, 0.02, 0.04, 0.06, 0.1, 0.15, 0.2, 0.3, 0.5, 1)
	m.loss = histogram("loss_ratio", "The share of each player's packets that do not arrive, once a second.", 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
	m.sentBytes = counter("sent_bytes_total", "Bytes of datagrams sent, without IP and UDP headers.")
	m.receivedBytes = counter("received_bytes_total", "Bytes of datagrams received, junk included, without IP and UDP headers.")
	m.resultsLost = counter("result_failures_total", "Results whose hook failed, ran out of time or could not be called.")
	m.relayGaps = counter("relay_gaps_total", "Times that a relay missed messages, and waited for a key frame.")
	m.relayMalformed = counter("relay_malformed_total", "Messages that a relay dropped as malformed or repeated.")
	m.relaySkipped = counter("relay_skipped_total", "Ticks that a host left out of a stream, because their coding had fallen behind.")
	m.systems = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "system_seconds", Help: "Time that a system takes in a tick.", Buckets: prometheus.ExponentialBuckets(0.000016, 4, 7),
	}, []string{"system"})
	m.ended = add.NewCounterVec(prometheus.CounterOpts{Name: "sessions_ended_total", Help: "Sessions that have ended."}, []string{"reason"})
	// A series that first appears at 1 shows no increase, and would raise no alert.
	for _, reason := range []link.Reason{link.Ended, link.Draining, link.Failed} {
		m.ended.WithLabelValues(reason.String())
	}
	m.census.init(s)
	prefixed.MustRegister(s.plugs().Metrics...)
	prefixed.MustRegister(&m.census, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
}

func (m *metrics) system(name string) prometheus.Observer {
	m.mu.Lock()
	defer m.mu.Unlock()
	series, err := m.systems.GetMetricWithLabelValues(m.label(name))
	if err != nil { // the name is not UTF-8
		return m.systems.WithLabelValues("other")
	}
	return series
}

// label needs m.mu held.
func (m *metrics) label(name string) string {
	if !m.labels[name] && len(m.labels) >= maxSystemLabels {
		return "other"
	}
	m.labels[name] = true
	return name
}

// metricsHandler is open unless there is an operator key: Prometheus is seldom on the same machine, and the
// figures name nobody.
func (s *Server) metricsHandler() http.HandlerFunc {
	serve := promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}).ServeHTTP
	if s.config.OperatorKey == "" {
		return serve
	}
	return operatorOnly(serve)
}

// A meter is one session's share of the metrics. It keeps the series at hand, so that a tick looks nothing up,
// takes no lock and allocates nothing.
type meter struct {
	systems      []timedSystem
	linksSampled time.Duration
}

type timedSystem struct {
	name   string
	series prometheus.Observer
}

// measure follows the tick that began at the given time.
func (m *match) measure(began time.Duration) {
	all, own, now := &m.server.metrics, &m.meter, m.server.now()
	m.ticked.Store(int64(now))
	all.tick.Observe((now - began).Seconds())
	for i, lap := range m.core.Laps() {
		if i == len(own.systems) || own.systems[i].name != lap.Name {
			own.systems = append(own.systems[:i], timedSystem{lap.Name, all.system(lap.Name)})
		}
		own.systems[i].series.Observe(lap.Spent.Seconds())
	}
	m.countSent()
	if now-own.linksSampled >= time.Second {
		own.linksSampled = now
		for rtt, loss := range m.core.Links {
			all.rtt.Observe(rtt.Seconds())
			all.loss.Observe(loss)
		}
	}
}

func (m *match) countSent() {
	sent := 0
	for i := range m.batch.Len() {
		_, datagram := m.batch.At(i)
		sent += len(datagram)
	}
	m.server.metrics.sentBytes.Add(float64(sent))
}
