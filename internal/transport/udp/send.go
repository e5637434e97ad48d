package udp

import (
	"net"
	"net/netip"
	"strconv"

	"github.com/retick/retick/internal/transport/link"
)

// SendTo sends one datagram. UDP promises nothing, so a failure is only counted.
func (s *Socket) SendTo(to link.Addr, datagram []byte) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.sendOne(to, datagram)
}

// SendErrors returns how many datagrams could not be sent: the buffer was full, the address
// unreachable, or the socket closed.
func (s *Socket) SendErrors() uint64 { return s.sendErrors.Load() }

// sendOne needs s.mu held.
func (s *Socket) sendOne(to link.Addr, datagram []byte) {
	if !s.reaches(to.AddrPort) || s.fd.sendTo(s.inFamily(to), datagram) != nil {
		s.sendErrors.Add(1)
	}
}

func (s *Socket) reaches(to netip.AddrPort) bool {
	return s.open && to.IsValid() && (s.addr.Addr().Is6() || to.Addr().Unmap().Is4())
}

// inFamily writes both addresses the way this socket's family does. It leaves out a local address that the
// client cannot be reached from, because it has moved between IPv4 and IPv6.
func (s *Socket) inFamily(to link.Addr) link.Addr {
	ip, local := to.Addr().Unmap(), to.Local
	if local.Is4() != ip.Is4() {
		local = netip.Addr{}
	}
	if s.addr.Addr().Is6() && ip.Is4() {
		ip = netip.AddrFrom16(ip.As16())
		if local.IsValid() {
			local = netip.AddrFrom16(local.As16())
		}
	}
	return link.Addr{AddrPort: netip.AddrPortFrom(ip, to.Port()), Local: local}
}

// zoneIndex returns the interface of a link-local address, or 0.
func zoneIndex(zone string) uint32 {
	if zone == "" {
		return 0
	}
	if iface, err := net.InterfaceByName(zone); err == nil {
		return uint32(iface.Index)
	}
	index, _ := strconv.ParseUint(zone, 10, 32)
	return uint32(index)
}

// Sender sends batches. Each goroutine needs its own.
type Sender struct {
	socket *Socket
	queue  sendQueue
}

// NewSender returns a sender. It needs no closing.
func (s *Socket) NewSender() *Sender { return &Sender{socket: s} }

// Send sends a batch and leaves it as it is. A datagram that fails is counted and does not hold up
// the others. Those addressed to a stream belong to another transport and are skipped.
func (s *Sender) Send(batch *link.Batch) {
	s.socket.mu.RLock()
	defer s.socket.mu.RUnlock()
	for i := range batch.Len() {
		if to, datagram := batch.At(i); to.Stream == 0 {
			s.queue.add(s.socket, to, datagram)
		}
	}
	s.queue.flush(s.socket)
}
