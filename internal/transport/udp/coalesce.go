package udp

import "time"

// gnet wakes a thread, makes three system calls and allocates five times for each datagram, which on a busy
// server costs as much as the ticks. So once datagrams come thick and fast, the event loop stays where it is
// and fetches them in batches, with a short sleep between, as a network card holds back its interrupts.
const (
	// Coalescing begins when coalesceCount datagrams come within coalesceWindow, which takes about 200 players.
	coalesceCount  = 16
	coalesceWindow = 4 * time.Millisecond
	// coalescePause is what a datagram may wait. Go's timers stretch it to a millisecond on an idle machine.
	coalescePause = 500 * time.Microsecond
	// coalesceLength bounds the time for which gnet cannot notice that it is to stop.
	coalesceLength = 100 * time.Millisecond
	// floodTime is how long there are no pauses after one has filled much of the socket's buffer.
	floodTime = time.Second
	// floodCost is four times the most that the kernel charges the buffer for a datagram.
	floodCost = 4 * 2304 / bufferAccounting
)

// A coalescer decides when to fetch in batches, and does. It belongs to the event loop.
type coalescer struct {
	// fetch delivers a batch of what is waiting, and returns its size and whether more may be.
	fetch func() (n int, more bool)
	now   func() time.Time
	sleep func(time.Duration)
	// flood is how many waiting datagrams make a pause a risk.
	flood int

	count          int
	since, flooded time.Time
}

// arrived is called after each datagram that gnet has read.
func (c *coalescer) arrived() {
	if c.count++; c.count < coalesceCount {
		return
	}
	if now := c.now(); now.Sub(c.since) <= coalesceWindow {
		c.coalesce(now.Add(coalesceLength))
	}
	c.count, c.since = 0, c.now()
}

func (c *coalescer) coalesce(until time.Time) {
	for now := c.now(); now.Before(until); now = c.now() {
		if now.Sub(c.flooded) >= floodTime {
			c.sleep(coalescePause)
		}
		total := 0
		for n, more := 0, true; more && total < c.flood; total += n {
			n, more = c.fetch()
		}
		switch {
		case total == 0:
			return
		case total >= c.flood:
			c.flooded = now
		}
	}
}
