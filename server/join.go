package server

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
)

const (
	maxJoinBody = 4 << 10
	// maxPlayerName is in bytes.
	maxPlayerName = 64
	// tokenLife is shorter than the life of an empty session, so a good token always finds its session.
	tokenLife = 30 * time.Second
	// sessionAlphabet is safe in a path, a URL and a metric's label.
	sessionAlphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
)

type joinRequest struct {
	Session string `json:"session"`
	Name    string `json:"name"`
	Role    string `json:"role"`
}

func (j joinRequest) role() link.Role {
	if j.Role == "spectator" {
		return link.Spectator
	}
	return link.Player
}

type joinAnswer = extension.Invitation

// directQuery marks a request that another server has redirected, and that must go no further.
const directQuery = "direct"

// serveJoin gives anyone a ticket, as a guest.
func (s *Server) serveJoin(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength > maxJoinBody {
		refuseLargeBody(w)
		return
	}
	request, err := readJoin(http.MaxBytesReader(w, r.Body, maxJoinBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		refuseLargeBody(w)
		return
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, "bad request", "%v", err)
		return
	}
	invitation, err := s.join(r, request)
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

func (s *Server) join(r *http.Request, request joinRequest) (*joinAnswer, error) {
	guest := extension.Guest{Session: request.Session, Name: request.Name, Role: request.role(), Host: requestHost(r), Origin: r.Header.Get("Origin")}
	direct := r.URL.Query().Has(directQuery)
	if s.routed(guest.Session) {
		if !s.ready.Load() {
			return nil, link.Refusal{Reason: link.Failed, Detail: "the server is starting"}
		}
		invitation, err := s.joinFleet(r.Context(), guest)
		if _, moved := errors.AsType[extension.Elsewhere](err); !errors.Is(err, extension.ErrHere) && (!moved || !direct) {
			return invitation, err
		}
	}
	m, err := s.lobby.open(r.Context(), guest.Session)
	if err != nil {
		return nil, err
	}
	return s.invite(m, guest, direct)
}

// invite issues a ticket for a match that runs here. From afar, the guest first asked another server.
func (s *Server) invite(m *match, guest extension.Guest, fromAfar bool) (*joinAnswer, error) {
	// This spares most clients a handshake. Only the handshake takes a seat, and it asks again.
	if why := m.core.Full(min(guest.Role, link.Spectator)); why != nil {
		return nil, *why
	}
	ticket, err := s.issue(guest)
	if err != nil {
		return nil, err
	}
	return &joinAnswer{
		Addr: s.addrAt(guest.Host), Token: ticket.Token, Secret: ticket.Secret[:], Session: m.name, Sockets: s.offerSockets(guest, fromAfar),
	}, nil
}

func readJoin(body io.Reader) (joinRequest, error) {
	var request joinRequest
	text, err := io.ReadAll(body)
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
	switch {
	case len(j.Session) > link.MaxSession || strings.Trim(j.Session, sessionAlphabet) != "":
		return fmt.Errorf("a session's name can have up to %d letters from a to z, digits, - and _", link.MaxSession)
	case j.Role != "" && j.Role != "player" && j.Role != "spectator":
		return errors.New(`the role must be "player" or "spectator"`)
	case len(j.Name) > maxPlayerName:
		return fmt.Errorf("the player's name is %d bytes long, and the limit is %d", len(j.Name), maxPlayerName)
	}
	return nil
}

func refuseOpen(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	why, orderly := errors.AsType[link.Refusal](err)
	if !orderly {
		status, why = http.StatusInternalServerError, gameFailed()
	}
	refuse(w, status, why.Reason.String(), "%s", why.Detail)
}

func (s *Server) issue(guest extension.Guest) (link.Ticket, error) {
	return link.Issue(s.key, link.Claims{
		Account: "guest-" + rand.Text(), Session: guest.Session, Role: guest.Role, Data: []byte(guest.Name),
		// By the gate's clock, which a change to the wall clock does not move.
		Expires: s.epoch.Add(s.now() + tokenLife),
	}, rand.Reader)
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
