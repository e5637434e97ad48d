package server

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
)

func TestEmptyJoinGetsATicketForMain(t *testing.T) {
	r := newRig(t, Config{})
	answer := fetch[extension.Invitation](r, http.MethodPost, "/join", "")
	assert.Equal(t, "main", answer.Session)
	assert.Equal(t, r.UDPAddr().String(), answer.Addr)
	assert.Len(t, answer.Secret, 32)

	for path, want := range map[string]string{"/": "POST /join", "/healthz": "ok", "/sessions": `"spectators":0`} {
		status, text := r.request(http.MethodGet, path, "")
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, text, want)
	}
}

func TestTokenSoonExpires(t *testing.T) {
	r := newRig(t, Config{})
	answer := fetch[extension.Invitation](r, http.MethodPost, "/join", "")
	conn, err := link.Dial(link.Ticket{Token: answer.Token, Secret: [32]byte(answer.Secret)}, wire.Hello{}.Bytes(), rand.Reader)
	require.NoError(t, err)
	var reply []byte
	conn.Poll(0, func(hello []byte) {
		reply = r.sockets.gate.Receive(r.clock.now()+tokenLife, link.Addr{}, hello, nil).Reply
	})
	event := conn.Receive(0, reply)
	require.Equal(t, link.Refused, event.Kind)
	assert.Equal(t, link.Expired, event.Refusal.Reason)
}

func TestClientsAreToldAnAddressThatTheyCanReach(t *testing.T) {
	r := newRig(t, Config{PublicAddr: "play.example:7000"})
	assert.Equal(t, "play.example:7000", fetch[extension.Invitation](r, http.MethodPost, "/join", "{}").Addr)

	for _, c := range []struct{ listen, host, want string }{
		{"0.0.0.0:7777", "play.example:8080", "play.example:7777"},
		{"[::]:7777", "[::1]:8080", "[::1]:7777"},
		{"[::]:7777", "play.example", "play.example:7777"},
		{"127.0.0.1:7777", "play.example", "127.0.0.1:7777"},
	} {
		assert.Equal(t, c.want, reachable(netip.MustParseAddrPort(c.listen), requestHost(&http.Request{Host: c.host})))
	}
}

func TestBadJoinIsRefusedWithItsCause(t *testing.T) {
	r := newRig(t, Config{})
	for _, c := range []struct {
		body, want string
		status     int
	}{
		{`session=cup`, "JSON such as", http.StatusBadRequest},
		{`{"session":7}`, "JSON such as", http.StatusBadRequest},
		{`{"session":"a/../b"}`, "session's name", http.StatusBadRequest},
		{`{"session":"a\nb"}`, "session's name", http.StatusBadRequest},
		{`{"session":"` + strings.Repeat("a", 65) + `"}`, "session's name", http.StatusBadRequest},
		{`{"name":"` + strings.Repeat("a", 65) + `"}`, "player's name", http.StatusBadRequest},
		{strings.Repeat(" ", maxBody+1), "over the limit", http.StatusRequestEntityTooLarge},
	} {
		status, answer := r.request(http.MethodPost, "/join", c.body)
		assert.Equal(t, c.status, status)
		assert.Contains(t, answer, c.want)
	}
	assert.Len(t, r.players(), 1)
}

func TestPlayerSlotsAndSessionsAreBounded(t *testing.T) {
	r := newRig(t, Config{MaxPlayers: 1, MaxSessions: 2})
	r.join("cup", "")
	status, answer := r.request(http.MethodPost, "/join", `{"session":"cup"}`)
	assert.Equal(t, http.StatusConflict, status)
	assert.JSONEq(t, `{"reason":"full","error":"the session has its 1 player"}`, answer)

	status, answer = r.request(http.MethodPost, "/join", `{"session":"third"}`)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, answer, "limit of 2 sessions")
}

func TestConnectionsBeyondTheLimitAreHungUpOn(t *testing.T) {
	limit := capConnections(1, new(atomic.Int64), new(limits))
	admitted := func() bool {
		conn, other := net.Pipe()
		defer func() { _ = other.Close() }()
		limit(conn, http.StateNew)
		return conn.SetDeadline(time.Time{}) == nil
	}
	assert.True(t, admitted())
	assert.False(t, admitted())
	limit(nil, http.StateClosed)
	limit(nil, http.StateClosed)
	assert.True(t, admitted())
}

func TestShotsAreListedExplainedAndDrawn(t *testing.T) {
	r := newRig(t, Config{})
	list := func() []shotreport.Report {
		return fetch[map[string][]shotreport.Report](r, http.MethodGet, "/sessions/main/shots", "")["shots"]
	}
	assert.Equal(t, []shotreport.Report{}, list())
	client.SetInput(r.join("", ""), stick{Fire: true})
	r.until("a shot is recorded", func() bool { return len(list()) > 0 })

	path := fmt.Sprintf("/sessions/main/shots/%d", list()[0].ID)
	assert.Equal(t, "gun", fetch[shotreport.Report](r, http.MethodGet, path, "").Weapon)
	_, picture := r.request(http.MethodGet, path+".svg", "")
	assert.Contains(t, picture, "<svg")
	for _, missing := range []string{"/sessions/none", "/sessions/none/shots", "/sessions/main/shots/99999999", "/sessions/main/shots/x.svg"} {
		status, _ := r.request(http.MethodGet, missing, "")
		assert.Equal(t, http.StatusNotFound, status, missing)
	}
}

func TestPositionsAreServedOnlyOnThisMachine(t *testing.T) {
	routes := newRig(t, Config{}).routes()
	ask := func(path, sender, host, header string) int {
		request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.RemoteAddr, request.Host = sender, host
		request.Header.Set(header, "192.0.2.1")
		routes.ServeHTTP(answer, request)
		return answer.Code
	}
	for _, path := range []string{"/sessions/main", "/sessions/main/shots", "/sessions/main/shots/1", "/sessions/main/shots/1.svg"} {
		assert.NotEqual(t, http.StatusForbidden, ask(path, "127.0.0.1:9", "localhost:8080", "Accept"))
		assert.NotEqual(t, http.StatusForbidden, ask(path, "[::1]:9", "[::1]:8080", "Accept"))
		assert.Equal(t, http.StatusForbidden, ask(path, "192.0.2.1:9", "localhost:8080", "Accept"))
		assert.Equal(t, http.StatusForbidden, ask(path, "127.0.0.1:9", "localhost.example:8080", "Accept"))
		for _, header := range []string{"Forwarded", "X-Forwarded-For", "X-Real-IP", "Via"} {
			assert.Equal(t, http.StatusForbidden, ask(path, "127.0.0.1:9", "127.0.0.1:8080", header))
		}
	}
}

func TestForeignPageCannotJoin(t *testing.T) {
	request, answer := httptest.NewRequest(http.MethodPost, "/join", nil), httptest.NewRecorder()
	request.Header.Set("Sec-Fetch-Site", "cross-site")
	newRig(t, Config{}).routes().ServeHTTP(answer, request)
	assert.Equal(t, http.StatusForbidden, answer.Code)
}

func TestEveryStatIsServed(t *testing.T) {
	counts := slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[session.Stats]()), func(f reflect.StructField) bool { return f.Anonymous })
	assert.Len(t, nameStats(session.Stats{}), len(counts))
}
