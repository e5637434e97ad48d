package dial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/retick/retick/internal/transport/link"
)

const (
	joinTimeout = 10 * time.Second
	// maxAnswer bounds the headers and the body of an answer, in bytes.
	maxAnswer = 16 << 10
)

// ErrBadRequest marks a fault in what the caller asked for: the URL, the session's name or the player's.
var ErrBadRequest = errors.New("cannot ask to join")

// ErrUnreachable marks an HTTP request that got no answer.
var ErrUnreachable = errors.New("cannot reach the server")

// An invitation is a server's answer to POST /join.
type invitation struct {
	addr   string
	ticket link.Ticket
}

// joinAnswer has the fields of an invitation, or else those of a refusal.
type joinAnswer struct {
	Addr   string `json:"addr"`
	Token  []byte `json:"token"`
	Secret []byte `json:"secret"`
	Reason string `json:"reason"`
	Error  string `json:"error"`

	// server and status say where the answer came from, and how.
	server string
	status int
}

func join(ctx context.Context, server string, config Config) (invitation, error) {
	request := map[string]string{"session": config.Session, "name": config.Name}
	if config.Spectate {
		request["role"] = "spectator"
	}
	body, _ := json.Marshal(request) // strings always encode
	answer, err := ask(ctx, server, http.MethodPost, "join", body)
	if err != nil {
		return invitation{}, err
	}
	if invited, ok := answer.invitation(); ok && answer.status == http.StatusOK {
		return invited, nil
	}
	if answer.Reason != "" && answer.Error != "" {
		return invitation{}, answer.refusal()
	}
	return invitation{}, answer.lacks("POST /join", "ticket")
}

// Address asks the server at an HTTP address for its UDP address.
func Address(ctx context.Context, server string) (string, error) {
	answer, err := ask(ctx, server, http.MethodGet, "address", nil)
	if err == nil && answer.Addr == "" {
		err = answer.lacks("GET /address", "address")
	}
	return printable(answer.Addr), err
}

// ask leaves the answer's fields empty if it is not JSON of that form.
func ask(ctx context.Context, server, method, path string, body []byte) (answer joinAnswer, err error) {
	base, err := parseServer(server)
	if err != nil {
		return answer, err
	}
	status, text, err := fetch(ctx, method, base.JoinPath(path), body)
	if err != nil {
		return answer, fmt.Errorf("%w at %s: %w", ErrUnreachable, base.Redacted(), err)
	}
	if json.Unmarshal(text, &answer) != nil {
		answer = joinAnswer{}
	}
	answer.server, answer.status = base.Redacted(), status
	return answer, nil
}

// parseServer takes a bare HOST:PORT too.
func parseServer(server string) (*url.URL, error) {
	if !strings.Contains(server, "://") {
		server = "http://" + server
	}
	base, err := url.Parse(server)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" {
		// It is not quoted, since it may hold a password.
		return nil, fmt.Errorf("%w: the server's address must look like http://HOST:PORT", ErrBadRequest)
	}
	return base, nil
}

func fetch(ctx context.Context, method string, to *url.URL, body []byte) (status int, answer []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, joinTimeout, fmt.Errorf("no answer in %v", joinTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	// There is one request to make, so no connection is kept.
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: maxAnswer}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return 0, nil, errors.Unwrap(err) // the *url.Error around it only repeats the address
	}
	defer func() { _ = response.Body.Close() }()
	answer, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return response.StatusCode, answer, err
}

func (a joinAnswer) invitation() (invitation, bool) {
	invited := invitation{addr: printable(a.Addr), ticket: link.Ticket{Token: a.Token}}
	copy(invited.ticket.Secret[:], a.Secret)
	return invited, invited.addr != "" && len(a.Token) > 0 && len(a.Secret) == len(invited.ticket.Secret)
}

func (a joinAnswer) lacks(request, wanted string) error {
	return fmt.Errorf("%s does not answer like a retick server: %s gave HTTP status %d and no %s", a.server, request, a.status, wanted)
}

func (a joinAnswer) refusal() error {
	detail := printable(a.Error)
	if a.Reason == "bad request" {
		return fmt.Errorf("%w: %s", ErrBadRequest, detail)
	}
	for reason := link.Outdated; reason <= link.TimedOut; reason++ {
		if a.Reason == reason.String() {
			return link.Refusal{Reason: reason, Detail: detail}
		}
	}
	return fmt.Errorf("the server refused the join: %s", detail)
}

// printable makes a server's text fit for a terminal or a log.
func printable(text string) string {
	const longest = 300
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return -1
		}
		return r
	}, text[:min(len(text), longest)])
}
