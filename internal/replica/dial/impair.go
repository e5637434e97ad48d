package dial

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/transport/netsim"
)

// impairment puts a simulated link between a core and its socket. Going up, a goroutine writes each
// datagram when it is due. Coming down needs none, since the core is told when a datagram was due.
type impairment struct {
	config netsim.Config
	socket socket
	clock  clock
	// mu guards link.Up. Only the client's own goroutine uses link.Down.
	mu   sync.Mutex
	link *netsim.Link

	wake, quit, done chan struct{}
}

func impair(s socket, c clock, config netsim.Config, seed uint64) *impairment {
	calm := config
	calm.Outages = nil // until scheduleOutages
	im := &impairment{
		config: config, socket: s, clock: c, link: netsim.NewLink(calm, seed),
		wake: make(chan struct{}, 1), quit: make(chan struct{}), done: make(chan struct{}),
	}
	go im.carryUp()
	return im
}

func (im *impairment) scheduleOutages(origin time.Duration) {
	config := im.config
	config.Outages = slices.Clone(config.Outages)
	for i := range config.Outages {
		o := &config.Outages[i]
		o.Start = origin + min(o.Start, math.MaxInt64-origin)
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	im.link.Set(config)
}

func (im *impairment) send(datagram []byte) {
	im.mu.Lock()
	im.link.Up.Send(im.clock.now(), datagram)
	im.mu.Unlock()
	select {
	case im.wake <- struct{}{}:
	default:
	}
}

func (im *impairment) carryUp() {
	defer close(im.done)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-im.wake:
		case <-im.quit:
			// The goodbyes leave early, so that closing does not take half a round trip.
			im.writeDue(math.MaxInt64)
			return
		}
		if next, waiting := im.writeDue(im.clock.now()); waiting {
			timer.Reset(next - im.clock.now())
		}
	}
}

// writeDue returns when the next datagram is due, if there is one.
func (im *impairment) writeDue(now time.Duration) (next time.Duration, waiting bool) {
	im.mu.Lock()
	defer im.mu.Unlock()
	driver.Drain(im.link.Up, now, func(_ time.Duration, datagram []byte) { im.socket.write(datagram) })
	return im.link.Up.Next()
}

func (im *impairment) close() {
	close(im.quit)
	<-im.done
}
