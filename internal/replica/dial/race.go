package dial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"
)

// headStart is how long the first address is tried alone, so that a second seldom costs the server anything.
const headStart = 300 * time.Millisecond

// lookUp is a variable so that tests need no DNS.
var lookUp = net.DefaultResolver.LookupNetIP

// resolve returns a name's first IPv4 address and its first IPv6 address, if it has them. IPv4 comes first, because
// a server that listens on a wildcard always takes that, and perhaps nothing else.
func resolve(ctx context.Context, addr string) ([]netip.AddrPort, error) {
	host, digits, splitErr := net.SplitHostPort(addr)
	port, portErr := strconv.ParseUint(digits, 10, 16)
	if splitErr != nil || portErr != nil || port == 0 {
		return nil, fmt.Errorf("the server gave %q as its UDP address, which is not HOST:PORT", addr)
	}
	ips, err := lookUp(ctx, "ip", host)
	if err != nil {
		return nil, fmt.Errorf("cannot find the server's UDP address %s: %w", addr, err)
	}
	var found []netip.AddrPort
	for _, v4 := range []bool{true, false} {
		if i := slices.IndexFunc(ips, func(ip netip.Addr) bool { return ip.Unmap().Is4() == v4 }); i >= 0 {
			found = append(found, netip.AddrPortFrom(ips[i].Unmap(), uint16(port)))
		}
	}
	return found, nil
}

// A racingSocket sends to each of a server's addresses until one answers, and then keeps to that one.
type racingSocket struct {
	clock
	// mu guards sockets, since an impaired link writes from a goroutine of its own.
	mu      sync.Mutex
	sockets []socket
}

// openRace leaves out a family that this machine cannot open a socket for, unless there is no other.
func openRace(servers []netip.AddrPort, c clock, poll bool) (socket, error) {
	var sockets []socket
	var failure error
	for _, server := range servers {
		s, err := openSocket(server, c, poll)
		if failure = cmp.Or(failure, err); err == nil {
			sockets = append(sockets, s)
		}
	}
	switch len(sockets) {
	case 0:
		return nil, failure
	case 1:
		return sockets[0], nil
	}
	return &racingSocket{clock: c, sockets: sockets}, nil
}

func (r *racingSocket) take(p *packet) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	winner := slices.IndexFunc(r.sockets, func(s socket) bool { return s.take(p) })
	if winner >= 0 && len(r.sockets) > 1 {
		r.sockets[0], r.sockets[winner] = r.sockets[winner], r.sockets[0]
		_ = r.keep(1)
	}
	return winner >= 0
}

func (r *racingSocket) write(datagram []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, s := range r.sockets {
		if i == 0 || r.now() >= headStart {
			s.write(datagram)
		}
	}
}

func (r *racingSocket) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.keep(0)
}

// keep closes all but the first n sockets. It needs r.mu held.
func (r *racingSocket) keep(n int) (err error) {
	for _, s := range r.sockets[n:] {
		err = errors.Join(err, s.close())
	}
	r.sockets = r.sockets[:n]
	return err
}
