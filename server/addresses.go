package server

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/browser"
)

// addresses works out where to tell clients to connect. Where the server listens on a wildcard and has no
// public address, that depends on the host at which a client reached HTTP.
type addresses struct {
	config  *Config
	site    *site
	sockets *sockets
	http    *httpService
	// issuer tells a page that is reloaded that its ticket has outlasted a restart.
	issuer string
}

// public is the addresses that are set, as opposed to worked out.
func (a *addresses) public() extension.Public {
	public := a.config.points().Public()
	public.UDP = cmp.Or(a.config.PublicAddr, public.UDP)
	return public
}

func (a *addresses) udpAt(host string) string {
	return cmp.Or(a.public().UDP, reachable(a.sockets.udp.Addr(), host))
}

func (a *addresses) serveUDP(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, map[string]string{"addr": a.udpAt(requestHost(r))})
}

// urlAt is where clients of other servers find this one's HTTP. It has no slash at the end.
func (a *addresses) urlAt(host string) string {
	public := a.public()
	if public.URL != "" {
		return strings.TrimSuffix(public.URL, "/")
	}
	if named, _, ok := splitAddr(public.UDP); ok {
		host = named
	}
	if a.http.secure != nil {
		return "https://" + reachable(boundTo(a.http.secure), host)
	}
	return "http://" + reachable(boundTo(a.http.plain), host)
}

type socketsAnswer struct {
	extension.Sockets
	Issuer string `json:"issuer,omitempty"`
}

// serveSockets tells a page where to connect. It takes POST because browsers then always name the origin.
func (a *addresses) serveSockets(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, socketsAnswer{a.socketsFor(r), a.issuer})
}

// socketsFor reads only the request's host and its Origin header. The WebSocket is relative to the server's root.
func (a *addresses) socketsFor(r *http.Request) extension.Sockets {
	pass := a.site.origins.Pass(r)
	answer := extension.Sockets{WebSocket: "retick/socket?" + pass}
	if addr, ok := a.webTransportAddr(r); ok {
		if hashes, err := a.site.certificate.Hashes(time.Now()); err == nil {
			answer.WebTransport, answer.Hashes = "https://"+addr+"/retick/socket?"+pass, hashes
		}
	}
	return answer
}

// webTransportAddr is where the browser that sent a request finds WebTransport, if it can.
func (a *addresses) webTransportAddr(r *http.Request) (string, bool) {
	if a.sockets.webTransport == nil {
		return "", false
	}
	if public := a.public().WebTransport; public != "" {
		return public, true
	}
	bound, host := a.sockets.webTransport.Addr(), requestHost(r)
	switch {
	case bound.Addr().IsLoopback() && browser.IsLocalhost(host) && a.config.CertFile == "":
		// A browser may take localhost for ::1, and over QUIC it does not try again.
		return bound.String(), true
	case bound.Addr().IsLoopback() && !browser.IsLocalhost(host):
		return "", false
	}
	return net.JoinHostPort(host, strconv.Itoa(int(bound.Port()))), true
}

// offerSockets tells a page where to connect to this server, with a pass for its origin. If it asked another
// server, this one need not list that origin.
func (a *addresses) offerSockets(guest extension.Guest, fromAfar bool) *extension.Sockets {
	if a.config.points().Fleet == nil || guest.Origin == "" || !a.config.Web.enabled() {
		return nil
	}
	asked := &http.Request{Host: bracketed(guest.Host), Header: http.Header{"Origin": {guest.Origin}}}
	base := ""
	if fromAfar || a.public().URL != "" {
		base = a.urlAt(guest.Host) + "/"
		if parsed, err := url.Parse(base); err == nil {
			asked.Host = parsed.Host
		}
	}
	offer := a.socketsFor(asked)
	offer.WebSocket = base + offer.WebSocket
	return &offer
}

func bracketed(host string) string {
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}

// reachable puts the host at which a client reached HTTP in the place of a wildcard.
func reachable(listen netip.AddrPort, host string) string {
	if listen.Addr().IsUnspecified() && host != "" {
		return net.JoinHostPort(host, strconv.Itoa(int(listen.Port())))
	}
	return listen.String()
}

// requestHost is the host that a request was sent to, without a port or brackets.
func requestHost(r *http.Request) string { return (&url.URL{Host: r.Host}).Hostname() }

func boundTo(listener net.Listener) netip.AddrPort {
	addr := listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}
