package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/transport/link"
)

// host is the server as a extension.Host, whose methods would otherwise be part of the API.
type host struct{ *Server }

// attach follows the first tick of main, which tells what game this is.
func (s *Server) attach(main *match) error {
	plugs := s.plugs()
	if plugs.Fleet != nil {
		// A server for guests must not relay a match that needs a backend's ticket.
		kind := fmt.Sprintf("%q %x %d.%d %t", s.config.Version, main.schemaHash, link.Version, relay.Format, s.keyed())
		if err := plugs.Fleet.Attach(host{s}, kind); err != nil {
			return err
		}
	}
	if plugs.Started != nil {
		plugs.Started(host{s})
	}
	return nil
}

// routed reports whether the fleet decides where a session is.
func (s *Server) routed(name string) bool { return s.plugs().Fleet != nil && extension.Routed(name) }

// public is the addresses that are set, as opposed to worked out.
func (s *Server) public() extension.Public {
	public := s.plugs().Public()
	public.UDP = cmp.Or(s.config.PublicAddr, public.UDP)
	return public
}

func (s *Server) addrAt(host string) string {
	return cmp.Or(s.public().UDP, reachable(s.UDPAddr(), host))
}

// urlAt is where clients of other servers find this one's HTTP. It has no slash at the end.
func (s *Server) urlAt(host string) string {
	public := s.public()
	if public.URL != "" {
		return strings.TrimSuffix(public.URL, "/")
	}
	if named, _, ok := splitAddr(public.UDP); ok {
		host = named
	}
	if s.browsers.https != nil {
		return "https://" + reachable(boundTo(s.browsers.https), host)
	}
	return "http://" + reachable(s.HTTPAddr(), host)
}

func (h host) Load(at string) extension.Load {
	sessions := h.lobby.all()
	load := extension.Load{Addr: h.addrAt(at), Open: !h.lobby.isDraining() && len(sessions) < h.config.MaxSessions}
	for _, m := range append(sessions, h.lobby.allRelays()...) {
		entry := extension.Session{Name: m.name, Relayed: m.relayed}
		if m.hasStarted() {
			status := m.core.Status()
			entry.Tick, entry.Players, entry.Spectators = status.Tick, status.Players, status.Spectators
			entry.Silence = h.now() - time.Duration(m.ticked.Load())
		}
		load.Sessions = append(load.Sessions, entry)
	}
	return load
}

func (h host) URL(at string) string { return h.urlAt(at) }

func (h host) Hosts(name string) bool { return h.lobby.named(name) != nil }

// Reserve checks again what the server that was asked has checked, since it comes through Redis.
func (h host) Reserve(name string) error {
	if h.keyed() || (joinRequest{Session: name}).validate() != nil {
		return noSession(name)
	}
	_, err := h.lobby.reserve(name)
	return err
}

func (h host) Invite(ctx context.Context, guest extension.Guest) (*extension.Invitation, error) {
	if h.keyed() || len(guest.Name) > maxPlayerName {
		return nil, noSession(guest.Session)
	}
	m, err := h.lobby.await(ctx, guest.Session)
	if err != nil {
		return nil, err
	}
	return h.invite(m, guest, true)
}

func (h host) Broadcast(ctx context.Context, name string, renew bool) (relay.Source, error) {
	m, err := h.lobby.await(ctx, name)
	switch {
	case err != nil:
		return relay.Source{}, err
	case m.outlet == nil:
		return relay.Source{}, link.Refusal{Reason: link.Full, Detail: "the session takes no spectators"}
	}
	if why := m.turnsAway(); why != nil && (!renew || m.stalled()) {
		return relay.Source{}, *why
	}
	return m.outlet.Ask(), nil
}

// named is find for a session that may still be starting.
func (l *lobby) named(name string) *match {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.byName[name]
}

// await is open for a session that must not be started.
func (l *lobby) await(ctx context.Context, name string) (*match, error) {
	m := l.named(name)
	if m == nil {
		return nil, noSession(name)
	}
	return m, m.awaitStart(ctx)
}

// joinFleet gets a player a ticket from the session's owner, and a spectator one for a relay here.
func (s *Server) joinFleet(ctx context.Context, guest extension.Guest) (*extension.Invitation, error) {
	if guest.Role == link.Player {
		return s.plugs().Fleet.Join(ctx, guest)
	}
	if s.lobby.find(guest.Session) != nil {
		return nil, extension.ErrHere
	}
	m, err := s.lobby.reserveRelay(guest.Session)
	if err == nil {
		err = m.awaitStart(ctx)
	}
	if err != nil {
		return nil, err
	}
	return s.invite(m, guest, false)
}

// takeName starts a session here, unless another server has one of that name.
func (s *Server) takeName(ctx context.Context, name string, start func() error) error {
	if !s.routed(name) {
		return start()
	}
	if err := s.plugs().Fleet.Take(ctx, name, start); !errors.Is(err, extension.ErrTaken) {
		return err
	}
	return ErrSessionExists
}

// offerSockets tells a page where to connect to this server, with a pass for its origin. If it asked another
// server, this one need not list that origin.
func (s *Server) offerSockets(guest extension.Guest, fromAfar bool) *extension.Sockets {
	if s.plugs().Fleet == nil || guest.Origin == "" || !s.config.Web.enabled() {
		return nil
	}
	asked := &http.Request{Host: bracketed(guest.Host), Header: http.Header{"Origin": {guest.Origin}}}
	base := ""
	if fromAfar || s.public().URL != "" {
		base = s.urlAt(guest.Host) + "/"
		if parsed, err := url.Parse(base); err == nil {
			asked.Host = parsed.Host
		}
	}
	offer := extension.Sockets(s.sockets(asked))
	offer.WebSocket = base + offer.WebSocket
	return &offer
}

func bracketed(host string) string {
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}
