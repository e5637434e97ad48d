package wire

import (
	"math"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// A LossMeter follows the share of a connection's packets that go missing, over the last several
// seconds. The zero value is ready.
type LossMeter struct {
	counts       link.Counts
	at           time.Duration
	missed, seen float64
}

const (
	lossMemory = 8 * time.Second
	// lossPrior is a number of packets assumed to have come, so that the first loss does not read as 100%.
	lossPrior = 20
	// lossNoise is the share below which a link counts as clean again.
	lossNoise = 0.0005
)

// Update takes the connection's running counts.
func (m *LossMeter) Update(now time.Duration, counts link.Counts) {
	keep := max(1-float64(now-m.at)/float64(lossMemory), 0)
	missed := float64(int64(counts.Missed - m.counts.Missed))
	m.missed = max(float64(m.missed*keep)+missed, 0)
	m.seen = max(float64(m.seen*keep)+missed+float64(counts.Received-m.counts.Received), 0)
	m.counts, m.at = counts, now
}

// Restart prepares for a new connection, whose counts begin at zero.
func (m *LossMeter) Restart() { m.counts = link.Counts{} }

// Share is the loss, from 0 to 1.
func (m *LossMeter) Share() float64 {
	if share := m.missed / (m.seen + lossPrior); share >= lossNoise {
		return min(share, 1)
	}
	return 0
}

// Percent is the loss rounded up, so that any loss shows.
func (m *LossMeter) Percent() uint8 { return uint8(math.Ceil(m.Share() * 100)) }
