package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
)

const (
	// maxPlayerName is in bytes.
	maxPlayerName = 64
	// tokenLife is shorter than the life of an empty session, so a good token always finds its session.
	tokenLife = 30 * time.Second
	// sessionAlphabet is safe in a path, a URL and a metric's label.
	sessionAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	// directQuery marks a request that another server has redirected, and that must go no further.
	directQuery = "direct"
)

// guests issues the tickets of a server that has no backend, with a key that only this process knows.
type guests struct {
	config    *Config
	clock     clock
	key       link.Key
	sessions  *sessionTable
	addresses *addresses
}

// serveJoin gives anyone a ticket, as a guest.
func (g *guests) serveJoin(w http.ResponseWriter, r *http.Request) {
	if g.config.keyed() {
		refuse(w, http.StatusForbidden, "forbidden", "this server has a token key and takes no guests; get a ticket from the game's backend")
		return
	}
	request, err := readJoin(w, r)
	if err != nil {
		refuseBody(w, err)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), g.config.controlPatience)
	defer cancel()
	invitation, err := g.join(r.WithContext(ctx), request)
	why, _ := errors.AsType[link.Refusal](err)
	_, serverFull := errors.AsType[noRoom](err)
	switch owner, moved := errors.AsType[extension.Elsewhere](err); {
	case err == nil:
		writeJSON(w, http.StatusOK, invitation)
	case moved:
		http.Redirect(w, r, string(owner)+"/join?"+directQuery, http.StatusTemporaryRedirect)
	case why.Reason == link.Full && !serverFull:
		refuse(w, http.StatusConflict, why.Reason.String(), "%s", why.Detail)
	default:
		refuseOpen(w, err)
	}
}

func (g *guests) join(r *http.Request, request joinRequest) (*extension.Invitation, error) {
	guest := extension.Guest{Session: request.Session, Name: request.Name, Role: roles[request.Role], Host: requestHost(r), Origin: r.Header.Get("Origin")}
	direct := r.URL.Query().Has(directQuery)
	if g.config.routed(guest.Session) {
		if !g.sessions.isReady() {
			return nil, link.Refusal{Reason: link.Failed, Detail: "the server is starting"}
		}
		invitation, err := g.joinFleet(r.Context(), guest)
		if _, moved := errors.AsType[extension.Elsewhere](err); !errors.Is(err, extension.ErrHere) && (!moved || !direct) {
			return invitation, err
		}
	}
	m, err := g.sessions.open(r.Context(), guest.Session)
	if err != nil {
		return nil, err
	}
	return g.invite(m, guest, direct)
}

// joinFleet gets a player a ticket from the session's owner, and a spectator one for a relay here.
func (g *guests) joinFleet(ctx context.Context, guest extension.Guest) (*extension.Invitation, error) {
	if guest.Role == link.Player {
		return g.config.points().Fleet.Join(ctx, guest)
	}
	if g.sessions.find(guest.Session) != nil {
		return nil, extension.ErrHere
	}
	m, err := g.sessions.reserveRelay(guest.Session)
	if err == nil {
		err = m.awaitStart(ctx)
	}
	if err != nil {
		return nil, err
	}
	return g.invite(m, guest, false)
}

// invite issues a ticket for a match that runs here. From afar, the guest first asked another server.
func (g *guests) invite(m *match, guest extension.Guest, fromAfar bool) (*extension.Invitation, error) {
	if m.stalled() {
		return nil, unresponsive()
	}
	// This spares most clients a handshake. Only the handshake takes a player slot, and it asks again.
	if why := m.core.Full(min(guest.Role, link.Spectator)); why != nil {
		g.sessions.limits.noteRefusal(guest.Role, why)
		return nil, *why
	}
	ticket, err := link.Issue(g.key, link.Claims{
		Account: "guest-" + rand.Text(), Session: guest.Session, Role: guest.Role, Data: []byte(guest.Name),
		// By the gate's clock, which a change to the wall clock does not move.
		Expires: g.clock.epoch.Add(g.clock.now() + tokenLife),
	}, rand.Reader)
	if err != nil {
		return nil, err
	}
	return &extension.Invitation{
		Addr: g.addresses.udpAt(guest.Host), Token: ticket.Token, Secret: ticket.Secret[:], Session: m.name,
		Sockets: g.addresses.offerSockets(guest, fromAfar),
	}, nil
}

type joinRequest struct {
	Session string `json:"session"`
	Name    string `json:"name"`
	Role    string `json:"role"`
}

var roles = map[string]link.Role{"": link.Player, "player": link.Player, "spectator": link.Spectator}

func readJoin(w http.ResponseWriter, r *http.Request) (joinRequest, error) {
	var request joinRequest
	text, err := readBody(w, r)
	if err != nil {
		return request, fmt.Errorf("reading the body: %w", err)
	}
	if len(bytes.TrimSpace(text)) > 0 && json.Unmarshal(text, &request) != nil {
		return request, errors.New(`the body must be empty, or JSON such as {"session": "main", "name": "Ada"}`)
	}
	request.Session = cmp.Or(request.Session, mainSession)
	return request, request.validate()
}

func (j joinRequest) validate() error {
	switch _, known := roles[j.Role]; {
	case len(j.Session) > link.MaxSession || strings.Trim(j.Session, sessionAlphabet) != "":
		return fmt.Errorf("a session's name can have up to %d letters from a to z, digits, - and _", link.MaxSession)
	case !known:
		return errors.New(`the role must be "player" or "spectator"`)
	case len(j.Name) > maxPlayerName:
		return fmt.Errorf("the player's name is %d bytes long, and the limit is %d", len(j.Name), maxPlayerName)
	}
	return nil
}
