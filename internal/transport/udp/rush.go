package udp

import "time"

// gnet wakes a thread, makes three system calls and allocates five times for each datagram, which on a busy
// server costs as much as the ticks. So once datagrams come thick and fast, the event loop stays where it is
// and fetches them in batches, with a short sleep between, as a network card holds back its interrupts.
const (
	// A rush begins when rushCount datagrams come within rushWindow, which takes about 200 players.
	rushCount  = 16
	rushWindow = 4 * time.Millisecond
	// rushPause is what a datagram may wait. Go's timers stretch it to a millisecond on an idle machine.
	rushPause = 500 * time.Microsecond
	// rushLength bounds the time for which gnet cannot notice that it is to stop.
	rushLength = 100 * time.Millisecond
	// floodTime is how long there are no pauses after one has filled much of the socket's buffer.
	floodTime = time.Second
	// floodCost is four times the most that the kernel charges the buffer for a datagram.
	floodCost = 4 * 2304 / bufferAccounting
)

// A rush belongs to the event loop.
type rush struct {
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
func (r *rush) arrived() {
	if r.count++; r.count < rushCount {
		return
	}
	if now := r.now(); now.Sub(r.since) <= rushWindow {
		r.ride(now.Add(rushLength))
	}
	r.count, r.since = 0, r.now()
}

func (r *rush) ride(until time.Time) {
	for now := r.now(); now.Before(until); now = r.now() {
		if now.Sub(r.flooded) >= floodTime {
			r.sleep(rushPause)
		}
		total := 0
		for n, more := 0, true; more && total < r.flood; total += n {
			n, more = r.fetch()
		}
		switch {
		case total == 0:
			return
		case total >= r.flood:
			r.flooded = now
		}
	}
}
