package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/retick/retick/internal/transport/browser"
)

const (
	maxHTTPConnections = 1024
	maxHeaderBytes     = 16 << 10
	writeTimeout       = 20 * time.Second
	// httpGrace is how long requests in progress get when the server stops.
	httpGrace = time.Second
	// windowsAddrInUse is WSAEADDRINUSE, which Windows returns in place of EADDRINUSE.
	windowsAddrInUse = syscall.Errno(10048)
)

// An httpService is the ports of HTTP and HTTPS, which serve the same routes.
type httpService struct {
	server *http.Server
	// secure may be nil.
	plain, secure net.Listener
	open          atomic.Int64
}

func listenHTTP(c *Config, certificate browser.Certificate, reached *limits) (h *httpService, err error) {
	h = &httpService{server: &http.Server{
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       30 * time.Second,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          log.New(httpErrors{c.Logger, reached}, "", 0),
	}}
	h.server.ConnState = capConnections(maxHTTPConnections, &h.open, reached)
	if h.plain, err = listenTCP(c.HTTP); err != nil || c.HTTPS == "" {
		return h, err
	}
	secure, err := listenTCP(c.HTTPS)
	if err != nil {
		_ = h.plain.Close()
		return nil, err
	}
	h.secure = tls.NewListener(secure, browser.TLSConfig(certificate))
	return h, nil
}

func listenTCP(addr string) (net.Listener, error) {
	listener, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddrInUse) {
		_, port, _ := splitAddr(addr)
		return nil, fmt.Errorf("HTTP port %d is in use: stop what listens there, or choose another: %w", port, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on HTTP address %q: %w", addr, err)
	}
	return listener, nil
}

// httpErrors takes the log of net/http, which has a line for every TLS handshake that a stranger leaves unfinished.
type httpErrors struct {
	log     *slog.Logger
	reached *limits
}

func (e httpErrors) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); strings.HasPrefix(text, "http: TLS handshake error") {
		e.reached.reach(limitTLSHandshake)
		e.log.Debug(text)
	} else {
		e.log.Warn(text)
	}
	return len(line), nil
}

// capConnections hangs up on each connection beyond the most that may be open.
func capConnections(most int64, open *atomic.Int64, reached *limits) func(net.Conn, http.ConnState) {
	return func(conn net.Conn, state http.ConnState) {
		switch state {
		case http.StateNew:
			if open.Add(1) > most {
				reached.reach(limitHTTPConnections)
				_ = conn.Close()
			}
		case http.StateClosed, http.StateHijacked:
			open.Add(-1)
		}
	}
}

// preferred is the listener that pages come from: that of HTTPS if there is one.
func (h *httpService) preferred() net.Listener { return cmp.Or(h.secure, h.plain) }

// serve starts a goroutine for each port. One that stops before close calls fail.
func (h *httpService) serve(routes http.Handler, running *sync.WaitGroup, fail func(error)) {
	h.server.Handler = routes
	serve := func(protocol string, listener net.Listener) {
		if err := h.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			fail(fmt.Errorf("%s listener %s stopped: %w", protocol, listener.Addr(), err))
		}
	}
	running.Go(func() { serve("HTTP", h.plain) })
	if h.secure != nil {
		running.Go(func() { serve("HTTPS", h.secure) })
	}
}

func (h *httpService) close() {
	ctx, cancel := context.WithTimeout(context.Background(), httpGrace)
	defer cancel()
	if h.server.Shutdown(ctx) != nil {
		_ = h.server.Close()
	}
}
