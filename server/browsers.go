package server

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/web/page"
)

const webTransportOff = "off"

// browsers is the part of a server that only browsers use.
type browsers struct {
	origins     *browser.Origins
	hub         *browser.Hub
	client      *page.Client
	certificate browser.Certificate
	// Each of these may be nil.
	page         *page.Files
	https        net.Listener
	webTransport *browser.Listener
}

// prepareBrowsers opens no port.
func (s *Server) prepareBrowsers() (err error) {
	b, c := &s.browsers, &s.config
	if b.origins, err = browser.NewOrigins(c.Origins); err != nil {
		return err
	}
	b.hub, b.client, b.certificate = browser.New(b.origins, s.receiveFrom), page.NewClient(c.loadClient, c.Logger), &browser.SelfSigned{}
	if c.CertFile != "" {
		if b.certificate, err = browser.LoadFiles(c.CertFile, c.KeyFile); err != nil {
			return err
		}
	}
	if c.Web.Page != nil {
		b.page, err = page.NewFiles(c.Web.Page)
	}
	return err
}

// listenForBrowsers fails only over HTTPS. Without WebTransport, browsers still have the WebSocket.
func (s *Server) listenForBrowsers() (err error) {
	b, beside := &s.browsers, s.listener
	if s.config.HTTPS != "" {
		if b.https, err = listenHTTP(s.config.HTTPS); err != nil {
			return err
		}
		beside = b.https
		s.services.Go(s.serveHTTPS)
	}
	if !s.config.Web.enabled() || s.config.WebTransport == webTransportOff {
		return nil
	}
	// No other server can have this one's TCP port, so its number is the likeliest to be free for UDP too.
	addr := cmp.Or(s.config.WebTransport, beside.Addr().String())
	b.webTransport, err = b.hub.ListenWebTransport(addr, b.certificate)
	if host, _, _ := splitAddr(addr); err != nil && s.config.WebTransport == "" {
		b.webTransport, err = b.hub.ListenWebTransport(net.JoinHostPort(host, "0"), b.certificate)
	}
	if err != nil {
		s.config.Logger.Warn("browsers will use WebSocket only", "error", err)
	}
	return nil
}

func (s *Server) serveHTTPS() {
	listener := tls.NewListener(s.browsers.https, browser.TLSConfig(s.browsers.certificate))
	if err := s.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		s.stop(fmt.Errorf("HTTPS listener %s stopped: %w", listener.Addr(), err))
	}
}

// close comes after the sessions' goodbyes, and before HTTP's end, which would wait for requests that wait
// for the build.
func (b *browsers) close() {
	b.client.Close()
	b.hub.Close()
	if b.webTransport != nil {
		b.webTransport.Close()
	}
}

// sendTo sends one datagram by whichever way its address came.
func (s *Server) sendTo(to link.Addr, datagram []byte) {
	if to.Stream != 0 {
		s.browsers.hub.SendTo(to, datagram)
		return
	}
	s.socket.SendTo(to.AddrPort, datagram)
}

type socketsAnswer struct {
	// WebSocket is relative to the server's root.
	WebSocket    string   `json:"websocket"`
	WebTransport string   `json:"webtransport,omitempty"`
	Hashes       [][]byte `json:"hashes,omitempty"`
}

// serveSockets tells a page where to connect. It takes POST because browsers then always name the origin.
func (s *Server) serveSockets(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, s.sockets(r))
}

// sockets reads only the request's host and its Origin header.
func (s *Server) sockets(r *http.Request) socketsAnswer {
	pass := s.browsers.origins.Pass(r)
	answer := socketsAnswer{WebSocket: "retick/socket?" + pass}
	if addr, ok := s.webTransportAddr(r); ok {
		if hashes, err := s.browsers.certificate.Hashes(time.Now()); err == nil {
			answer.WebTransport, answer.Hashes = "https://"+addr+"/retick/socket?"+pass, hashes
		}
	}
	return answer
}

// webTransportAddr is where the browser that sent a request finds WebTransport, if it can.
func (s *Server) webTransportAddr(r *http.Request) (string, bool) {
	if s.browsers.webTransport == nil {
		return "", false
	}
	if public := s.plugs().Public().WebTransport; public != "" {
		return public, true
	}
	bound, host := s.browsers.webTransport.Addr(), requestHost(r)
	switch {
	case bound.Addr().IsLoopback() && isLoopbackHost(host) && s.config.CertFile == "":
		// A browser may take localhost for ::1, and over QUIC it does not try again.
		return bound.String(), true
	case bound.Addr().IsLoopback() && !isLoopbackHost(host):
		return "", false
	}
	return net.JoinHostPort(host, strconv.Itoa(int(bound.Port()))), true
}
