package fleet

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	all []prometheus.Collector

	errors, malformed, disputes prometheus.Counter
	sent, sentBytes, unsent     prometheus.Counter
	resultsLost                 prometheus.Counter
}

func (m *metrics) init(up func() bool) {
	counter := func(name, help string) prometheus.Counter {
		c := prometheus.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
		m.all = append(m.all, c)
		return c
	}
	m.errors = counter("redis_errors_total", "Commands that Redis refused, or did not answer in time.")
	m.malformed = counter("directory_malformed_total", "Entries and messages of other servers that were dropped as malformed.")
	m.disputes = counter("directory_disputes_total", "Sessions here whose name turned out to be another server's, after an outage.")
	m.sent = counter("relay_published_total", "Messages published for relays.")
	m.sentBytes = counter("relay_published_bytes_total", "Bytes published for relays.")
	m.unsent = counter("relay_dropped_total", "Messages for relays that were dropped, as Redis was slow or away or they were too large.")
	m.resultsLost = counter("leaderboard_failures_total", "Results that went to the log and perhaps not to the leaderboard.")
	m.all = append(m.all, prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "redis_up", Help: "1 if the last heartbeat reached Redis, and no subscription is lost."}, func() float64 {
		if up() {
			return 1
		}
		return 0
	}))
}
