package udp

import (
	"fmt"
	"net/netip"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/gnet/v2"

	"github.com/retick/retick/internal/transport/link"
)

// handler passes gnet's events to Config.Receive.
type handler struct {
	gnet.BuiltinEventEngine
	config Config
	socket *Socket
	// coalescer is nil where datagrams cannot be fetched in batches.
	coalescer *coalescer
	// stopHellos closes the second socket that a wildcard address has on Linux.
	stopHellos func()

	engine  gnet.Engine
	bootErr error
	started sync.Once
	running chan struct{}
	panics  atomic.Uint64
}

// OnBoot runs when the port is bound and before the loop starts.
func (h *handler) OnBoot(engine gnet.Engine) gnet.Action {
	h.engine = engine
	fd, err := engine.Dup()
	if err != nil {
		h.bootErr = fmt.Errorf("duplicate its descriptor: %w", err)
		return gnet.Shutdown
	}
	buffer := growBuffers(descriptor(fd), wantedBuffer, h.config.Logger)
	if fetch := newFetch(descriptor(fd), h.deliver); fetch != nil {
		h.coalescer = &coalescer{fetch: fetch, now: time.Now, sleep: time.Sleep, flood: max(buffer/floodCost, 1)}
	}
	h.socket.adopt(descriptor(fd))
	if stop, err := divertHellos(descriptor(fd), h.socket.addr, h.deliverFrom); err != nil {
		h.config.Logger.Warn("answers may leave from another address than the one that was asked; if this host has several, listen on one", "error", err)
	} else {
		h.stopHellos = stop
	}
	return gnet.None
}

// OnTraffic runs on the event loop, once for each datagram that gnet reads.
func (h *handler) OnTraffic(conn gnet.Conn) gnet.Action {
	if datagram, err := conn.Next(-1); err == nil {
		h.deliver(addrPortOf(conn.RemoteAddr()), datagram[:min(len(datagram), MaxReceived)])
	}
	if h.coalescer != nil {
		h.coalescer.arrived()
	}
	return gnet.None
}

func (h *handler) deliver(from netip.AddrPort, datagram []byte) {
	h.deliverFrom(link.Addr{AddrPort: from}, datagram)
}

func (h *handler) deliverFrom(from link.Addr, datagram []byte) {
	defer h.survive()
	h.config.Receive(from, datagram)
}

// OnTick runs on the ticker's goroutine. Its first call is the only sign that the loop has started, and the
// ticker has no other use.
func (h *handler) OnTick() (delay time.Duration, action gnet.Action) {
	h.started.Do(func() { close(h.running) })
	return time.Hour, gnet.None
}

// survive logs the 1st, 2nd, 4th, 8th… panic, so that one which a packet can cause cannot flood the log.
func (h *handler) survive() {
	cause := recover()
	if cause == nil {
		return
	}
	if n := h.panics.Add(1); n&(n-1) == 0 {
		h.config.Logger.Error("panic in a UDP callback", "callback", "Receive", "panic", cause, "count", n, "stack", string(debug.Stack()))
	}
}
