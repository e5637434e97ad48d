package benchmark

import (
	"time"

	"github.com/retick/retick/internal/base/measure"
)

// A QueueMeter measures the queues of links that have a rate.
type QueueMeter struct {
	waits   measure.Series
	dropped uint64
}

// A QueueReport is how long datagrams waited for their turn, and the share that found no room.
type QueueReport struct {
	LinkQueueMS      measure.Summary `json:"link_queue_ms"`
	LinkDroppedShare float64         `json:"link_dropped_share"`
}

// Add counts one datagram.
func (m *QueueMeter) Add(wait time.Duration, dropped bool) {
	if dropped {
		m.dropped++
	} else {
		m.waits.Add(milliseconds(wait))
	}
}

// Merge adds another meter's counts.
func (m *QueueMeter) Merge(other *QueueMeter) {
	m.waits.Merge(&other.waits)
	m.dropped += other.dropped
}

// Report sums the counts up.
func (m *QueueMeter) Report() QueueReport {
	return QueueReport{m.waits.Summary(), measure.Share(m.dropped, m.dropped+m.waits.Count())}
}
