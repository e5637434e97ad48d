package browser

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

const (
	// A game opens no streams, so these need only hold HTTP/3's own: a request, and three one-way streams.
	maxStreams     = 4
	streamWindow   = 32 << 10
	maxHeaderBytes = 8 << 10
	// retryFrom is the number of connections from which a new one must first prove its address.
	retryFrom = 256
)

// A Listener takes WebTransport sessions for a transport.
type Listener struct {
	transport *Transport
	udp       *net.UDPConn
	quic      *quic.Transport
	server    *webtransport.Server
	open      atomic.Int64
	running   sync.WaitGroup
}

// ListenWebTransport opens a UDP port.
func (t *Transport) ListenWebTransport(addr string, certificate Certificate) (*Listener, error) {
	conn, err := net.ListenPacket("udp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for WebTransport on UDP %s: %w", addr, err)
	}
	l := &Listener{transport: t, udp: conn.(*net.UDPConn)}
	l.quic = &quic.Transport{
		Conn: quiet(l.udp), ConnContext: l.count,
		VerifySourceAddress: func(net.Addr) bool { return l.open.Load() >= retryFrom },
	}
	l.server = &webtransport.Server{
		H3:          &http3.Server{Handler: http.HandlerFunc(l.serveSession), MaxHeaderBytes: maxHeaderBytes, ConnContext: l.limitWait},
		CheckOrigin: t.origins.allows,
		// Safari is reported to refuse a server that does not announce all three limits.
		Config: &webtransport.Config{MaxIncomingStreams: maxStreams, MaxIncomingUniStreams: maxStreams, MaxIncomingData: streamWindow},
	}
	listener, err := l.quic.Listen(http3.ConfigureTLSConfig(TLSConfig(certificate)), &quic.Config{
		EnableDatagrams: true, EnableStreamResetPartialDelivery: true, RequireStreamCreditRelease: true,
		MaxIdleTimeout: t.idle, MaxIncomingStreams: maxStreams, MaxIncomingUniStreams: maxStreams,
		InitialStreamReceiveWindow: streamWindow, MaxStreamReceiveWindow: streamWindow,
		InitialConnectionReceiveWindow: 2 * streamWindow, MaxConnectionReceiveWindow: 2 * streamWindow,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start WebTransport: %w", err), conn.Close())
	}
	l.running.Go(func() { l.accept(listener) })
	return l, nil
}

// TLSConfig presents the certificate that is current at each handshake.
func TLSConfig(certificate Certificate) *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate.Current(time.Now()) },
	}
}

// quiet hides the descriptor of a loopback socket. With it, quic-go checks that it got buffers of 7 MiB,
// and prints a warning on most machines, which only the operator of a public host need act on.
func quiet(conn *net.UDPConn) net.PacketConn {
	type buffered interface {
		net.PacketConn
		SetReadBuffer(int) error
		SetWriteBuffer(int) error
	}
	if conn.LocalAddr().(*net.UDPAddr).IP.IsLoopback() {
		return struct{ buffered }{conn}
	}
	return conn
}

// count refuses connections beyond the limit, those still in their handshake included.
func (l *Listener) count(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
	if l.open.Add(1) > int64(l.transport.limit) {
		l.open.Add(-1)
		return nil, errors.New("too many connections")
	}
	context.AfterFunc(ctx, func() { l.open.Add(-1) })
	return ctx, nil
}

func (l *Listener) accept(listener *quic.Listener) {
	for {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			return
		}
		l.running.Go(func() { _ = l.server.ServeQUICConn(conn) }) // its errors are the client's
	}
}

type deadlineKey struct{}

// limitWait hangs up on a connection that opens no session in time, which could otherwise idle for ever.
// A session stops the timer while it lasts.
func (l *Listener) limitWait(ctx context.Context, conn *quic.Conn) context.Context {
	hangUp := func() { _ = conn.CloseWithError(0, "") }
	deadline := time.AfterFunc(l.transport.idle, hangUp)
	// This also frees a write that waits on congestion.
	stop := context.AfterFunc(l.transport.alive, hangUp)
	context.AfterFunc(conn.Context(), func() {
		deadline.Stop()
		stop()
	})
	return context.WithValue(ctx, deadlineKey{}, deadline)
}

func (l *Listener) serveSession(w http.ResponseWriter, r *http.Request) {
	// A proxy passes QUIC on unopened, so a header here is always the client's own claim.
	addr, box, ok := l.transport.admit(w, r, parseHop(r.RemoteAddr))
	if !ok {
		return
	}
	defer l.transport.leave(addr)
	session, err := l.server.Upgrade(w, r)
	if err != nil {
		http.Error(w, "this port speaks only WebTransport", http.StatusBadRequest)
		return
	}
	if deadline, ok := r.Context().Value(deadlineKey{}).(*time.Timer); ok {
		deadline.Stop()
		defer deadline.Reset(farewell)
	}
	l.transport.carry(addr, box, datagrams{session})
}

// Addr is the UDP address, with the real port.
func (l *Listener) Addr() netip.AddrPort {
	addr := l.udp.LocalAddr().(*net.UDPAddr).AddrPort()
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// Close frees the port. Close the transport first, so that its goodbyes get out.
func (l *Listener) Close() {
	_ = l.server.Close()
	_ = l.quic.Close()
	_ = l.udp.Close()
	l.running.Wait()
}

// datagrams is a WebTransport session as a carrier.
type datagrams struct{ session *webtransport.Session }

func (d datagrams) read(ctx context.Context) ([]byte, error) { return d.session.ReceiveDatagram(ctx) }

func (d datagrams) ready(ctx context.Context) error { return ctx.Err() }

// write waits while congestion control holds datagrams back, and meanwhile the outbox drops the stale.
func (d datagrams) write(_ context.Context, datagram []byte) error {
	err := d.session.SendDatagram(datagram)
	if _, tooLarge := errors.AsType[*quic.DatagramTooLargeError](err); tooLarge {
		return nil // lost, as it would be over UDP on such a path
	}
	return err
}

func (d datagrams) close() { _ = d.session.CloseWithError(0, "") }
