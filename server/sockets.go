package server

import (
	"cmp"
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/udp"
)

const (
	// maxWaitingHellos is twice the burst that the gate will answer.
	maxWaitingHellos = 512
	webTransportOff  = "off"
)

// sockets carries datagrams between the sessions and the network: UDP, and the browsers' two transports.
type sockets struct {
	clock clock
	gate  *link.Gate
	// deliver hands a session what the gate has opened, or reports false if that session has ended.
	deliver func(arrival time.Duration, event link.GateEvent) bool
	// restarting reports whether the sessions are stopping only to go on in the next server.
	restarting func() bool
	metrics    *metrics

	udp      *udp.Socket
	browsers *browser.Transport
	// webTransport may be nil.
	webTransport *browser.Listener
	hellos       helloQueue
}

// listen opens the UDP port. A browser's WebSocket comes in through HTTP.
func (s *sockets) listen(c *Config, origins *browser.Origins) (err error) {
	s.browsers, s.hellos.waiting = browser.New(origins, c.TrustedProxies, s.receive), make(chan waitingHello, maxWaitingHellos)
	scratch := make([]byte, 0, link.MaxDatagram)
	s.udp, err = udp.Listen(udp.Config{Addr: c.Listen, Logger: c.Logger, Receive: func(from link.Addr, datagram []byte) {
		s.receive(from, datagram, scratch) // hellos, which may come on another goroutine, use no scratch
	}})
	return err
}

// listenWebTransport only logs a failure, since browsers still have the WebSocket.
func (s *sockets) listenWebTransport(c *Config, beside net.Listener, certificate browser.Certificate) {
	if !c.Web.enabled() || c.WebTransport == webTransportOff {
		return
	}
	// No other server can have this one's TCP port, so its number is the likeliest to be free for UDP too.
	addr := cmp.Or(c.WebTransport, beside.Addr().String())
	var err error
	s.webTransport, err = s.browsers.ListenWebTransport(addr, certificate)
	if host, _, _ := splitAddr(addr); err != nil && c.WebTransport == "" {
		s.webTransport, err = s.browsers.ListenWebTransport(net.JoinHostPort(host, "0"), certificate)
	}
	if err != nil {
		c.Logger.Warn("browsers will use WebSocket only", "error", err)
	}
}

func (s *sockets) closeBrowsers() {
	s.browsers.Close()
	if s.webTransport != nil {
		s.webTransport.Close()
	}
}

// receive runs for every datagram, on the UDP event loop or on a browser connection's goroutine, each with scratch
// of its own. So it never waits for a tick or a handshake.
func (s *sockets) receive(from link.Addr, datagram, scratch []byte) {
	s.metrics.receivedBytes.Add(float64(len(datagram)))
	// An oversized hello goes on to the gate, which drops and counts it at no cost.
	if link.IsHello(datagram) && len(datagram) <= link.DefaultDatagram {
		s.hellos.put(from, datagram)
		return
	}
	arrival := s.clock.now()
	event := s.gate.Receive(arrival, from, datagram, scratch)
	s.reply(&event)
	if event.Kind == link.Nothing || s.deliver(arrival, event) {
		return
	}
	// A session that has just ended says goodbye itself to every peer that it has heard of.
	if event.Kind == link.Connected {
		s.turnAway(event.Peer)
	}
}

// answerHellos keeps the cost of handshakes away from the players who are already in. It begins at a signal.
func (s *sockets) answerHellos(ctx context.Context, begin <-chan struct{}) {
	select {
	case <-begin:
	case <-ctx.Done():
		return
	}
	var hello waitingHello
	scratch := make([]byte, 0, link.MaxDatagram)
	for {
		select {
		case hello = <-s.hellos.waiting:
			event := s.gate.Receive(s.clock.now(), hello.from, hello.bytes[:hello.size], scratch)
			s.reply(&event)
		case <-ctx.Done():
			return
		}
	}
}

func (s *sockets) reply(event *link.GateEvent) {
	if event.Reply != nil {
		s.metrics.sentBytes.Add(float64(len(event.Reply)))
		s.sendTo(event.ReplyTo, event.Reply)
	}
}

// turnAway ends a connection whose session has ended since its welcome.
func (s *sockets) turnAway(peer *link.Peer) {
	why := link.Refusal{Reason: link.Ended, Detail: "the session ended while this client was joining"}
	if s.restarting() {
		why = restarting()
	}
	goodbye := &link.Batch{}
	peer.SealClose(goodbye, why)
	s.metrics.countSent(goodbye)
	s.gate.Forget(peer)
	for i := range goodbye.Len() {
		s.sendTo(goodbye.At(i))
	}
}

// sendTo sends one datagram by whichever way its address came.
func (s *sockets) sendTo(to link.Addr, datagram []byte) {
	if to.Stream != 0 {
		s.browsers.SendTo(to, datagram)
		return
	}
	s.udp.SendTo(to, datagram)
}

// dropped counts the datagrams that the whole server has discarded, by cause.
func (s *sockets) dropped() map[string]uint64 {
	counts := map[string]uint64{"hello_queue_full": s.hellos.shed.Load(), "send_failed": s.udp.SendErrors()}
	counts["browser_too_slow"] = s.browsers.Dropped()
	for cause, n := range s.gate.Drops() {
		counts[link.Drop(cause).String()] = n
	}
	return counts
}

// A helloQueue holds the hellos that wait for an answer, and counts those for which it had no room.
type helloQueue struct {
	waiting chan waitingHello
	shed    atomic.Uint64
}

// waitingHello holds its bytes by value, so that a flood of hellos allocates nothing.
type waitingHello struct {
	from  link.Addr
	size  int
	bytes [link.DefaultDatagram]byte
}

func (q *helloQueue) put(from link.Addr, datagram []byte) {
	hello := waitingHello{from: from}
	hello.size = copy(hello.bytes[:], datagram)
	select {
	case q.waiting <- hello:
	default:
		q.shed.Add(1) // a client repeats its hello
	}
}
