package congestion

import "time"

const (
	// standingWait is the least wait that counts as a queue on a link with no jitter.
	standingWait = 30 * time.Millisecond
	// The base rises by one part in this many of the time that passes, which is more than two clocks drift apart.
	baseCreep = 1000
)

// A delayMeter tells how long each update waited in a queue. Delays are between two clocks, so only their differences
// mean anything.
type delayMeter struct {
	started bool
	// base is the least delay, which a datagram of baseSize had.
	base     time.Duration
	baseSize int

	lastSent, lastWait time.Duration
	// jitter is the range of the waits where there is no queue, from the last so many samples.
	jitter  time.Duration
	samples int
	falling bool
}

// wait takes a delay, and a rate that the link has at least. A larger datagram takes longer with no queue at all.
func (m *delayMeter) wait(sent, delay time.Duration, size int, rate float64) time.Duration {
	if m.base += (sent - m.lastSent) / baseCreep; !m.started || delay <= m.base {
		m.started, m.base, m.baseSize = true, delay, size
	}
	m.lastSent = sent
	return max(delay-m.base-timeToSend(max(size-m.baseSize, 0), rate), 0)
}

// noteJitter counts only the fall from each peak, since a queue that grows or drains has hardly any. For even jitter
// that comes to an eighth of its range.
func (m *delayMeter) noteJitter(wait time.Duration) {
	fall := min(max(m.lastWait-wait, 0), 2*m.threshold())
	if m.falling {
		fall = 0
	}
	m.samples, m.falling = min(m.samples+1, 48), wait < m.lastWait
	m.jitter += (8*fall - m.jitter) / time.Duration(m.samples+16)
}

// threshold is a wait that jitter alone seldom keeps up.
func (m *delayMeter) threshold() time.Duration { return max(standingWait, m.jitter) }

// A streak is some updates in a row.
type streak struct {
	samples int
	// The first and the last were received at these times, and bytes arrived after the first.
	first, last time.Duration
	bytes       int
	firstWait   time.Duration
	// quickest is the one with the least wait.
	quickest sample
}

type sample struct {
	delay, wait time.Duration
	size        int
}

func (s *streak) add(received time.Duration, x sample) {
	if s.samples == 0 {
		*s = streak{first: received, firstWait: x.wait, quickest: x}
	}
	if s.samples, s.last = s.samples+1, received; x.wait < s.quickest.wait {
		s.quickest = x
	}
}

func (s *streak) lasts(samples int, d time.Duration) bool {
	return s.samples >= samples && s.last-s.first >= d
}

// delivered is in bytes a second. If every one of them had to wait, it is the link's rate.
func (s *streak) delivered() float64 { return float64(s.bytes) / (s.last - s.first).Seconds() }
