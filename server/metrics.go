package server

import (
	"cmp"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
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
	prefixed prometheus.Registerer
	census   census
	limits   limits
	calls    callMetrics

	tick, rtt, loss                         prometheus.Histogram
	sentBytes, receivedBytes                prometheus.Counter
	resultsLost, savesFailed                prometheus.Counter
	relayGaps, relayMalformed, relaySkipped prometheus.Counter
	ended                                   *prometheus.CounterVec

	mu      sync.Mutex
	systems *prometheus.HistogramVec
	labels  map[string]bool
}

func newMetrics(extra []prometheus.Collector) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), labels: map[string]bool{}}
	m.prefixed = prometheus.WrapRegistererWithPrefix("retick_", m.registry)
	add := promauto.With(m.prefixed)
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
	m.savesFailed = counter("save_failures_total", "Times that a session's save could not be written or removed, or was skipped for a busy disk.")
	m.relayGaps = counter("relay_gaps_total", "Times that a relay missed messages, and waited for a key frame.")
	m.relayMalformed = counter("relay_malformed_total", "Messages that a relay dropped as malformed or repeated.")
	m.relaySkipped = counter("relay_skipped_total", "Ticks that a host left out of a stream, because their coding had fallen behind.")
	m.calls = newCallMetrics(add)
	m.systems = add.NewHistogramVec(prometheus.HistogramOpts{
		Name: "system_seconds", Help: "Time that a system takes in a tick.", Buckets: prometheus.ExponentialBuckets(0.000016, 4, 7),
	}, []string{"system"})
	m.ended = add.NewCounterVec(prometheus.CounterOpts{Name: "sessions_ended_total", Help: "Sessions that have ended."}, []string{"reason"})
	// A series that first appears at 1 shows no increase, and would raise no alert.
	for _, reason := range []link.Reason{link.Ended, link.Draining, link.Failed} {
		m.ended.WithLabelValues(reason.String())
	}
	m.census.live, m.census.past = map[*match]bool{}, nameStats(session.Stats{})
	m.census.past["skipped_ticks"] = 0
	m.prefixed.MustRegister(extra...)
	// Stock dashboards need the standard names, and the prefixed ones are promised.
	for _, registerer := range []prometheus.Registerer{m.registry, m.prefixed} {
		registerer.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	}
	return m
}

// watch adds the figures that the sessions and the sockets keep anyway. They are read when Prometheus asks.
func (m *metrics) watch(sessions *sessionTable, sockets *sockets, web *httpService, maxSessions int) {
	m.prefixed.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		gauge := func(name, help string, value int) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, float64(value))
		}
		h := m.census.count()
		gauge("sessions", "Sessions that are running.", h.sessions)
		gauge("relays", "Sessions of other servers that are shown here.", h.relays)
		gauge("max_sessions", "The most sessions that may run.", maxSessions)
		gauge("stalled_sessions", "Sessions, started or not, with no tick for "+stalledAfter.String()+".", len(sessions.stalled()))
		gauge("players", "Players with a slot, frozen ones included.", h.players)
		gauge("spectators", "Spectators with a slot.", h.spectators)
		gauge("connections", "Connections, unfinished handshakes included.", sockets.gate.Len())
		gauge("http_connections", "Open HTTP connections, without WebSockets.", int(web.open.Load()))
		gauge("draining", "1 while the server is shutting down.", oneIf(sessions.isDraining()))
		for name, n := range h.stats {
			help := cmp.Or(statHelp[name], "The sum of every session's "+name+", as in GET /sessions/NAME.")
			desc := prometheus.NewDesc(name+"_total", help, nil, nil)
			out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n))
		}
		drops := prometheus.NewDesc("dropped_datagrams_total", "Datagrams that were discarded, coming or going.", []string{"reason"}, nil)
		for reason, n := range sockets.dropped() {
			out <- prometheus.MustNewConstMetric(drops, prometheus.CounterValue, float64(n), reason)
		}
		reached := prometheus.NewDesc("limit_reached_total", "Times that something was turned away at a limit.", []string{"limit"}, nil)
		for which, n := range m.limits.counts() {
			out <- prometheus.MustNewConstMetric(reached, prometheus.CounterValue, float64(n), which)
		}
	}))
}

var statHelp = map[string]string{
	"missed_ticks":       "Ticks that began a whole period late, or were given up.",
	"too_slow":           "Clients that were removed for leaving too many events unacknowledged.",
	"skipped_ticks":      "Ticks that were given up, because a session had fallen too far behind.",
	"over_budget":        "Seconds in which a player was sent more than the bandwidth budget. Its rate is the number of such players.",
	"rate_limited":       "Seconds in which a player was sent less than was due, to fit its link or the ceiling. Its rate is the number of such players.",
	"datagram_limited":   "Seconds in which a player's path was known to drop large datagrams. Its rate is the number of such players.",
	"desyncs":            "Checksums that clients in an input-only mode said were not theirs.",
	"states_sent":        "States that clients in an input-only mode were sent, to join or as a repair.",
	"waited_ticks":       "Tick periods for which a session in an input-only mode stood still for a late input.",
	"shots_clamped":      "Shots that were not tested at the time that the client claimed.",
	"recordings_stopped": "Recordings that could not begin or go on.",
}

func (m *metrics) system(name string) prometheus.Observer {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.labels[name] || len(m.labels) < maxSystemLabels {
		m.labels[name] = true
		if series, err := m.systems.GetMetricWithLabelValues(name); err == nil { // it fails unless the name is UTF-8
			return series
		}
	}
	return m.systems.WithLabelValues("other")
}

func (m *metrics) countSent(batch *link.Batch) {
	sent := 0
	for i := range batch.Len() {
		_, datagram := batch.At(i)
		sent += len(datagram)
	}
	m.sentBytes.Add(float64(sent))
}

func (m *metrics) handler() http.HandlerFunc {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}).ServeHTTP
}

// A meter is one session's share of the metrics. It keeps the series at hand, so that a tick looks nothing up,
// takes no lock and allocates nothing.
type meter struct {
	metrics      *metrics
	systems      []timedSystem
	linksSampled time.Duration
}

type timedSystem struct {
	name   string
	series prometheus.Observer
}

// measure follows each tick.
func (m *meter) measure(core *session.Session, sent *link.Batch, began, now time.Duration) {
	m.metrics.tick.Observe((now - began).Seconds())
	for i, lap := range core.Laps() {
		if i == len(m.systems) || m.systems[i].name != lap.Name {
			m.systems = append(m.systems[:i], timedSystem{lap.Name, m.metrics.system(lap.Name)})
		}
		m.systems[i].series.Observe(lap.Spent.Seconds())
	}
	m.metrics.countSent(sent)
	for _, change := range core.Turn().Changes {
		// In its first tick, a resumed session freezes players who have not been silent.
		if g := core.Game(); change.Kind == game.Disconnect && g.Now() > g.Config().Start+1 {
			m.metrics.limits.reach(limitSilence)
		}
	}
	if now-m.linksSampled >= time.Second {
		m.linksSampled = now
		for rtt, loss := range core.Links {
			m.metrics.rtt.Observe(rtt.Seconds())
			m.metrics.loss.Observe(loss)
		}
	}
}

// A census adds up what the sessions count, those that have ended too.
type census struct {
	// A match moves from live to past at once, so that no scrape sees a counter fall.
	mu   sync.Mutex
	live map[*match]bool
	past map[string]uint64
}

func (c *census) enter(m *match) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live[m] = true
}

func (c *census) retire(m *match) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live[m] {
		delete(c.live, m)
		addCounts(c.past, m)
	}
}

type headcount struct {
	sessions, relays, players, spectators int
	stats                                 map[string]uint64
}

func (c *census) count() headcount {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := headcount{stats: maps.Clone(c.past)}
	for m := range c.live {
		status := m.core.Status()
		h.players, h.spectators = h.players+status.Players, h.spectators+status.Spectators
		h.sessions, h.relays = h.sessions+oneIf(!m.relayed), h.relays+oneIf(m.relayed)
		addCounts(h.stats, m)
	}
	return h
}

func addCounts(totals map[string]uint64, m *match) {
	for name, n := range m.counts() {
		totals[name] += n
	}
}

// nameStats gives the counts the names that they have in metrics and in JSON.
func nameStats(s session.Stats) map[string]uint64 {
	return map[string]uint64{
		"missed_ticks": s.MissedTicks, "dropped_packets": s.DroppedPackets, "held_ticks": s.HeldTicks,
		"inputs_lost": s.InputsLost, "inputs_invalid": s.InputsInvalid, "inputs_excess": s.InputsExcess,
		"commands": s.Commands, "commands_invalid": s.CommandsInvalid, "commands_throttled": s.CommandsThrottled, "kicks": s.Kicks,
		"too_slow": s.TooSlow, "desyncs": s.Desyncs, "states_sent": s.StatesSent, "waited_ticks": s.WaitedTicks,
		"false_claims": s.FalseClaims, "resyncs": s.Resyncs, "due": s.Due, "deferred": s.Deferred,
		"over_budget": s.OverBudget, "cleaned": s.Sanitized, "recordings_stopped": s.RecordingsStopped,
		"rate_limited": s.RateLimited, "datagram_limited": s.DatagramLimited,
		"shots": s.Shots, "shots_clamped": s.ShotsClamped, "shots_refused": s.ShotsRefused, "false_origins": s.FalseOrigins,
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
