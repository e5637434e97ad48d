//go:build unix

package udp

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/panjf2000/gnet/v2"

	"github.com/retick/retick/internal/transport/link"
)

// handler passes gnet's events to Config.Receive.
type handler struct {
	gnet.BuiltinEventEngine
	socket *Socket
	// coalescer is nil where datagrams cannot be fetched in batches.
	coalescer *coalescer
	// stopHellos closes the second socket that a wildcard address has on Linux.
	stopHellos func()

	engine  gnet.Engine
	bootErr error
	started sync.Once
	running chan struct{}
}

// start hands the port to gnet, and returns once its loop runs. The plain bind has shown that the port is free, and
// which one port 0 stands for. gnet tells neither, and forces SO_REUSEPORT, under which a second server would silently
// take half of the first one's packets.
func (s *Socket) start(bound *net.UDPConn) error {
	if err := bound.Close(); err != nil {
		return err
	}
	h := &handler{socket: s, running: make(chan struct{}), stopHellos: func() {}}
	// Stop polls every 500 ms for the end. With a cancelled context it only gives the signal, and its error says no
	// more than that.
	s.stop = func() { _ = h.engine.Stop(cancelled()) }
	go h.run()
	select {
	case <-h.running:
		return nil
	case <-s.done:
		return s.err
	}
}

func (h *handler) run() {
	addr, logger := engineAddr(h.socket.addr), &engineLogger{logger: h.socket.config.Logger}
	err := gnet.Run(h, addr, gnet.WithTicker(true), gnet.WithLogger(logger))
	h.stopHellos()
	if h.socket.open {
		// The duplicate still holds the port, so the entry under this address cannot be a successor's.
		_ = gnet.Stop(cancelled(), addr) //nolint:staticcheck // nothing else takes an engine out of gnet's global table
	}
	// When its loop fails, gnet logs the cause and returns nil.
	h.socket.finish(cmp.Or(err, h.bootErr, logger.lastError()))
}

// OnBoot runs when the port is bound and before the loop starts.
func (h *handler) OnBoot(engine gnet.Engine) gnet.Action {
	h.engine = engine
	fd, err := engine.Dup()
	if err != nil {
		h.bootErr = fmt.Errorf("duplicate its descriptor: %w", err)
		return gnet.Shutdown
	}
	buffer := growBuffers(descriptor(fd), wantedBuffer, h.socket.config.Logger)
	if fetch := newFetch(descriptor(fd), h.deliver); fetch != nil {
		h.coalescer = &coalescer{fetch: fetch, now: time.Now, sleep: time.Sleep, flood: max(buffer/floodCost, 1)}
	}
	h.socket.adopt(descriptor(fd))
	if stop, err := divertHellos(descriptor(fd), h.socket.addr, h.socket.deliver); err != nil {
		h.socket.config.Logger.Warn("answers may leave from another address than the one that was asked; if this host has several, listen on one", "error", err)
	} else {
		h.stopHellos = stop
	}
	return gnet.None
}

// OnTraffic runs on the event loop, once for each datagram that gnet reads.
func (h *handler) OnTraffic(conn gnet.Conn) gnet.Action {
	if datagram, err := conn.Next(-1); err == nil {
		h.deliver(addrPortOf(conn.RemoteAddr()), datagram)
	}
	if h.coalescer != nil {
		h.coalescer.arrived()
	}
	return gnet.None
}

func (h *handler) deliver(from netip.AddrPort, datagram []byte) {
	h.socket.deliver(link.Addr{AddrPort: from}, datagram)
}

// OnTick runs on the ticker's goroutine. Its first call is the only sign that the loop has started, and the
// ticker has no other use.
func (h *handler) OnTick() (delay time.Duration, action gnet.Action) {
	h.started.Do(func() { close(h.running) })
	return time.Hour, gnet.None
}

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
