package server

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/browser"
	"github.com/retick/retick/internal/transport/link"
)

func startWithPage(t *testing.T, config Config) *Server {
	t.Helper()
	config.Setup, config.Listen, config.HTTP, config.Logger = arena.Setup, "127.0.0.1:0", "127.0.0.1:0", slog.New(slog.DiscardHandler)
	config.Web = Web{Page: arena.Page, Built: fstest.MapFS{}, ExplainShots: true}
	s, err := Start(config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func postFromPage(s *Server, url string, body any) *httptest.ResponseRecorder {
	text, _ := json.Marshal(body)
	answer := httptest.NewRecorder()
	s.routes().ServeHTTP(answer, httptest.NewRequest(http.MethodPost, url, strings.NewReader(string(text))))
	return answer
}

func TestATakenWebTransportPortLeavesTheWebSocket(t *testing.T) {
	taken, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	s := startWithPage(t, Config{WebTransport: taken.LocalAddr().String()})
	offer := postFromPage(s, s.URL()+"/retick/sockets", nil).Body.String()
	assert.Contains(t, offer, "websocket")
	assert.NotContains(t, offer, "webtransport")
}

func TestWebTransportOnLoopbackIsNotOfferedThroughAProxy(t *testing.T) {
	s := startWithPage(t, Config{})
	assert.Contains(t, postFromPage(s, "http://localhost/retick/sockets", nil).Body.String(), `"webtransport":"https://127.0.0.1:`)
	assert.NotContains(t, postFromPage(s, "https://game.example/retick/sockets", nil).Body.String(), "webtransport")
}

func TestASuppliedCertificateServesHTTPSAndNeedsNoHash(t *testing.T) {
	made, err := (&browser.SelfSigned{}).Current(time.Now())
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(made.PrivateKey)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "both.pem")
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: made.Certificate[0]}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(path, text, 0o600))
	s := startWithPage(t, Config{HTTPS: "127.0.0.1:0", CertFile: path, KeyFile: path})

	page := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	response, err := page.Post("https://"+s.http.secure.Addr().String()+"/retick/sockets", "", nil)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	assert.Equal(t, made.Certificate[0], response.TLS.PeerCertificates[0].Raw)
	var offer extension.Sockets
	require.NoError(t, json.NewDecoder(response.Body).Decode(&offer))
	assert.NotEmpty(t, offer.WebTransport)
	assert.Empty(t, offer.Hashes)
}

func TestMistakesInTheWebSettingsAreNamed(t *testing.T) {
	for words, config := range map[string]Config{
		"no Main":              {Web: Web{Page: arena.Page}},
		"go together":          {CertFile: "a.pem"},
		"HTTPS needs":          {HTTPS: ":443"},
		"the origin":           {Origins: []string{"*"}},
		"WebTransport address": {WebTransport: "no"},
	} {
		config.Setup = arena.Setup
		assert.ErrorContains(t, config.Validate(), words)
	}
}

func TestOnlyTheShooterIsToldOfAShot(t *testing.T) {
	s := startWithPage(t, Config{})
	c, err := client.Dial(t.Context(), s.URL(), client.Config{Setup: arena.Setup})
	require.NoError(t, err)
	defer func() { _ = c.Close() }()
	var account string
	require.Eventually(t, func() bool {
		client.SetInput(c, components.Input{Buttons: components.Fire})
		c.Update()
		if records, _ := s.sessions.find(mainSession).core.Shots(); len(records) > 0 {
			account = records[0].Account
		}
		return account != ""
	}, time.Minute, 10*time.Millisecond)

	ask := func(account string, spoil byte) *httptest.ResponseRecorder {
		ticket, err := link.Issue(s.guests.key, link.Claims{Account: account, Session: mainSession, Expires: time.Now()}, strings.NewReader(strings.Repeat("x", 99)))
		require.NoError(t, err)
		ticket.Secret[0] ^= spoil
		return postFromPage(s, "/retick/shots", map[string]any{"token": ticket.Token, "secret": ticket.Secret[:]})
	}
	assert.Contains(t, ask(account, 0).Body.String(), `"weapon":"rifle"`)
	assert.JSONEq(t, `{"shots": []}`, ask("another", 0).Body.String())
	assert.Equal(t, http.StatusForbidden, ask(account, 1).Code)
	assert.Equal(t, http.StatusBadRequest, postFromPage(s, "/retick/shots", "nonsense").Code)
	assert.Equal(t, http.StatusRequestEntityTooLarge, postFromPage(s, "/retick/shots", make([]byte, maxBody)).Code)
}
