package server

import (
	"net/netip"
	"sync/atomic"

	"github.com/retick/retick/internal/transport/link"
)

// maxWaitingHellos is twice the burst that the gate will answer.
const maxWaitingHellos = 512

// intake is the state of the path from the socket to the sessions.
type intake struct {
	hellos     chan waitingHello
	hellosShed atomic.Uint64
	// scratch belongs to the socket's event loop.
	scratch []byte
}

// waitingHello holds its bytes by value, so that a flood of hellos allocates nothing.
type waitingHello struct {
	from  link.Addr
	size  int
	bytes [link.DefaultDatagram]byte
}

func (in *intake) init() {
	in.hellos, in.scratch = make(chan waitingHello, maxWaitingHellos), make([]byte, 0, link.MaxDatagram)
}

// receive runs on the socket's event loop for every datagram, so it never waits for a tick or a handshake.
func (s *Server) receive(sender netip.AddrPort, datagram []byte) {
	s.receiveFrom(link.Addr{AddrPort: sender}, datagram, s.intake.scratch)
}

// receiveFrom is also called by each browser's connection, with scratch of its own.
func (s *Server) receiveFrom(from link.Addr, datagram, scratch []byte) {
	s.metrics.receivedBytes.Add(float64(len(datagram)))
	// An oversized hello goes on to the gate, which drops and counts it at no cost.
	if link.IsHello(datagram) && len(datagram) <= link.DefaultDatagram {
		s.intake.queueHello(from, datagram)
		return
	}
	arrival := s.now()
	event := s.gate.Receive(arrival, from, datagram, scratch)
	s.reply(&event)
	if event.Kind == link.Nothing || s.lobby.deliver(arrival, &event) {
		return
	}
	// A session that has just ended says goodbye itself to every peer that it has heard of.
	if event.Kind == link.Connected {
		s.turnAway(event.Peer)
	}
}

func (in *intake) queueHello(from link.Addr, datagram []byte) {
	hello := waitingHello{from: from}
	hello.size = copy(hello.bytes[:], datagram)
	select {
	case in.hellos <- hello:
	default:
		in.hellosShed.Add(1) // a client repeats its hello
	}
}

// answerHellos keeps the cost of handshakes away from the players who are already in.
func (s *Server) answerHellos() {
	var hello waitingHello
	scratch := make([]byte, 0, link.MaxDatagram)
	for {
		select {
		case hello = <-s.intake.hellos:
			event := s.gate.Receive(s.now(), hello.from, hello.bytes[:hello.size], scratch)
			s.reply(&event)
		case <-s.stopping.Done():
			return
		}
	}
}

func (s *Server) reply(event *link.GateEvent) {
	if event.Reply != nil {
		s.metrics.sentBytes.Add(float64(len(event.Reply)))
		s.sendTo(event.ReplyTo, event.Reply)
	}
}

// turnAway ends a connection whose session has ended since its welcome.
func (s *Server) turnAway(peer *link.Peer) {
	why := link.Refusal{Reason: link.Ended, Detail: "the session ended while this client was joining"}
	goodbye := &link.Batch{}
	peer.SealClose(goodbye, why)
	s.gate.Forget(peer)
	for i := range goodbye.Len() {
		s.sendTo(goodbye.At(i))
	}
}

// dropped counts the datagrams that the whole server has discarded, by cause.
func (s *Server) dropped() map[string]uint64 {
	counts := map[string]uint64{"hello_queue_full": s.intake.hellosShed.Load(), "send_failed": s.socket.SendErrors()}
	counts["browser_too_slow"] = s.browsers.hub.Dropped()
	for cause, n := range s.gate.Drops() {
		counts[link.Drop(cause).String()] = n
	}
	return counts
}
