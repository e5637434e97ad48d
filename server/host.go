package server

import (
	"context"
	"fmt"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/transport/link"
)

// host is the server as a fleet or a platform sees it; see extension.Host.
type host struct {
	config   *Config
	sessions *sessionTable
	guests   *guests
}

// attach follows the first tick of main, which tells what game this is.
func (h host) attach(main *match) error {
	points := h.config.points()
	if points.Fleet != nil {
		// A server for guests must not relay a match that needs a backend's ticket.
		kind := fmt.Sprintf("%q %x %d.%d %t", h.config.Version, main.schemaHash, link.Version, relay.Format, h.config.keyed())
		if err := points.Fleet.Attach(h, kind); err != nil {
			return err
		}
	}
	if points.Started != nil {
		points.Started(h)
	}
	return nil
}

func (h host) Load(at string) extension.Load {
	load := h.sessions.load()
	load.Addr = h.guests.addresses.udpAt(at)
	return load
}

func (h host) URL(at string) string { return h.guests.addresses.urlAt(at) }

func (h host) Hosts(name string) bool { return h.sessions.named(name) != nil }

// Reserve checks again what the server that was asked has checked, since it comes through Redis.
func (h host) Reserve(name string) error {
	if h.config.keyed() || (joinRequest{Session: name}).validate() != nil {
		return noSession(name)
	}
	_, err := h.sessions.reserve(name)
	return err
}

func (h host) Invite(ctx context.Context, guest extension.Guest) (*extension.Invitation, error) {
	if h.config.keyed() || len(guest.Name) > maxPlayerName {
		return nil, noSession(guest.Session)
	}
	m, err := h.sessions.await(ctx, guest.Session)
	if err != nil {
		return nil, err
	}
	return h.guests.invite(m, guest, true)
}

func (h host) Broadcast(ctx context.Context, name string, renew bool) (relay.Source, error) {
	m, err := h.sessions.await(ctx, name)
	switch {
	case err != nil:
		return relay.Source{}, err
	case m.outlet == nil:
		return relay.Source{}, link.Refusal{Reason: link.Full, Detail: "the session takes no spectators"}
	}
	if why := h.sessions.turnsAway(m); why != nil && (!renew || m.stalled()) {
		return relay.Source{}, *why
	}
	return m.outlet.Ask(), nil
}
