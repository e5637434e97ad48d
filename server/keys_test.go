package server

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/ticket"
)

const testOperatorKey = "correct-horse-battery"

func newKey(id uint32) ticket.Key {
	key := ticket.Key{ID: id}
	_, _ = rand.Read(key.Secret[:])
	return key
}

func (r *rig) ticket(key ticket.Key, claims ticket.Claims) ticket.Ticket {
	r.t.Helper()
	issued, err := ticket.Issue(key, r.UDPAddr().String(), claims)
	require.NoError(r.t, err)
	return issued
}

func (r *rig) present(issued ticket.Ticket) (*client.Client, error) {
	c, err := client.DialTicket(r.t.Context(), issued, client.Config{Setup: r.config.Setup})
	if err == nil {
		r.t.Cleanup(func() { assert.NoError(r.t, c.Close()) })
		r.clients = append(r.clients, c)
	}
	return c, err
}

func (r *rig) admitted(issued ticket.Ticket) *client.Client {
	r.t.Helper()
	c, err := r.present(issued)
	require.NoError(r.t, err)
	return c
}

func (r *rig) refused(issued ticket.Ticket) client.Reason {
	r.t.Helper()
	_, err := r.present(issued)
	var refusal *client.Refusal
	require.ErrorAs(r.t, err, &refusal)
	return refusal.Reason
}

func helloFor(t *testing.T, issued ticket.Ticket) (hello []byte) {
	t.Helper()
	conn, err := link.Dial(link.Ticket{Token: issued.Token, Secret: [32]byte(issued.Secret)}, wire.Hello{}.Bytes(), rand.Reader)
	require.NoError(t, err)
	conn.Poll(0, func(datagram []byte) { hello = append(hello, datagram...) })
	return hello
}

func TestTokenKeyTurnsGuestsAway(t *testing.T) {
	r := newRig(t, Config{TokenKeys: []ticket.Key{newKey(1)}})
	_, err := client.Dial(t.Context(), r.URL(), client.Config{Setup: walkers, Session: "cup"})
	assert.ErrorContains(t, err, "takes no guests")
	assert.Equal(t, map[string]int{"main": 0}, r.players())
	assert.Contains(t, r.log.String(), "there is no operator key")
}

func TestOldAndNewKeysBothLetPlayersIn(t *testing.T) {
	old, fresh := newKey(1), newKey(2)
	r := newRig(t, Config{TokenKeys: []ticket.Key{old, fresh}})
	r.admitted(r.ticket(old, ticket.Claims{Account: "ada"}))
	r.admitted(r.ticket(fresh, ticket.Claims{Account: "bob"}))
	roster := fetch[[]rosterEntry](r, http.MethodGet, "/sessions/main/players", "")
	require.Len(t, roster, 2)
	assert.Equal(t, []string{"ada", "bob"}, []string{roster[0].Account, roster[1].Account})
}

func TestExpiredForgedAndMisdirectedTicketsLetNobodyIn(t *testing.T) {
	key := newKey(1)
	r := newRig(t, Config{TokenKeys: []ticket.Key{key}})
	require.NoError(t, r.StartSession(t.Context(), "over", nil))
	late := r.ticket(key, ticket.Claims{Account: "eve", Session: "over"})
	require.NoError(t, r.EndSession(t.Context(), "over", ""))

	assert.Equal(t, client.Expired, r.refused(r.ticket(key, ticket.Claims{Account: "eve", Expires: time.Now().Add(-time.Minute)})))
	assert.Equal(t, client.NoSession, r.refused(r.ticket(key, ticket.Claims{Account: "eve", Session: "elsewhere"})))
	assert.Equal(t, client.NoSession, r.refused(late))

	eve := ticket.Claims{Account: "eve"}
	overheard := r.ticket(key, eve)
	overheard.Secret[0]++
	forged := []ticket.Ticket{r.ticket(newKey(1), eve), r.ticket(newKey(2), eve), overheard}
	for i := range overheard.Token {
		altered := r.ticket(key, eve)
		altered.Token[i] ^= 1
		forged = append(forged, altered)
	}
	for _, issued := range forged {
		assert.Nil(t, r.sockets.gate.Receive(r.clock.now(), link.Addr{}, helloFor(t, issued), nil).Reply)
	}
	assert.EqualValues(t, len(forged)-1, r.sockets.dropped()["bad_token"])
	assert.Zero(t, r.sockets.gate.Len())
	assert.Equal(t, map[string]int{"main": 0}, r.players())
	assert.NotNil(t, r.sockets.gate.Receive(r.clock.now(), link.Addr{}, helloFor(t, r.ticket(key, eve)), nil).Reply, "a good one is answered")
}

func TestTicketsExpireByAClockThatWasCorrectedAfterTheStart(t *testing.T) {
	key := newKey(1)
	r := newRig(t, Config{TokenKeys: []ticket.Key{key}})
	answer := func(wrongBy, life time.Duration) link.ConnEvent {
		gate, err := admission{config: &r.config, sessions: r.sessions, restarting: func() bool { return false }}.newGate(link.Key{}, clock{time.Now().Add(wrongBy)})
		require.NoError(t, err)
		issued := r.ticket(key, ticket.Claims{Account: "ada", Expires: time.Now().Add(life)})
		conn, err := link.Dial(link.Ticket{Token: issued.Token, Secret: [32]byte(issued.Secret)}, wire.Hello{}.Bytes(), rand.Reader)
		require.NoError(t, err)
		var reply []byte
		conn.Poll(0, func(hello []byte) { reply = gate.Receive(0, link.Addr{}, hello, nil).Reply })
		return conn.Receive(0, reply)
	}
	assert.Equal(t, link.Welcomed, answer(time.Hour, time.Minute).Kind)
	assert.Equal(t, link.Refused, answer(-time.Hour, -time.Minute).Kind)
}

func TestIncompleteTicketIsNamed(t *testing.T) {
	_, err := client.DialTicket(t.Context(), ticket.Ticket{Token: []byte{1}}, client.Config{Setup: walkers})
	assert.ErrorContains(t, err, "a ticket needs")
}

func TestBadKeysAreNamed(t *testing.T) {
	for want, config := range map[string]Config{
		"have the id 1": {TokenKeys: []ticket.Key{newKey(1), newKey(1)}},
		"all zeros":     {TokenKeys: []ticket.Key{{ID: 1}}},
		"at least 16":   {OperatorKey: "short"},
		"no spaces":     {OperatorKey: testOperatorKey + "\n"},
	} {
		assert.ErrorContains(t, local(config).Validate(), want)
	}
}

// askAsLocal returns the status of a request from this machine, with headers as names and values in turn.
func askAsLocal(routes http.Handler, route string, headers ...string) int {
	method, path, _ := strings.Cut(route, " ")
	request, answer := httptest.NewRequest(method, path, strings.NewReader("not JSON")), httptest.NewRecorder()
	request.RemoteAddr, request.Host = "127.0.0.1:9", "localhost:8080"
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	routes.ServeHTTP(answer, request)
	return answer.Code
}

func TestOperatorKeyIsNeededEvenOnThisMachine(t *testing.T) {
	routes := newRig(t, Config{OperatorKey: testOperatorKey, TokenKeys: []ticket.Key{newKey(1)}}).routes()
	basic := func(password string) string {
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("anyone:"+password))
	}
	for _, route := range []string{
		"GET /sessions", "POST /sessions", "GET /sessions/main", "DELETE /sessions/main", "GET /sessions/main/players",
		"POST /sessions/main/kick", "GET /sessions/main/shots", "GET /metrics", "GET /debug/pprof/", "GET /debug/pprof/heap",
	} {
		for _, wrong := range []string{"", "Bearer ", "Bearer " + testOperatorKey[1:], testOperatorKey, basic(""), basic(testOperatorKey + "x")} {
			assert.Equal(t, http.StatusUnauthorized, askAsLocal(routes, route, "Authorization", wrong), route)
		}
		for _, right := range []string{"Bearer " + testOperatorKey, "bearer " + testOperatorKey, basic(testOperatorKey)} {
			status := askAsLocal(routes, route, "Authorization", right, "X-Forwarded-For", "192.0.2.1")
			assert.Contains(t, []int{http.StatusOK, http.StatusBadRequest}, status, route)
		}
	}
	for _, route := range []string{"GET /healthz", "GET /readyz", "GET /address"} {
		assert.Equal(t, http.StatusOK, askAsLocal(routes, route), route)
	}
}

func TestOtherPagesCannotBorrowTheOperatorsBrowser(t *testing.T) {
	const friend = "https://games.example"
	for _, key := range []string{"", testOperatorKey} {
		t.Run("key "+key, func(t *testing.T) {
			routes := newRig(t, Config{OperatorKey: key, Origins: []string{friend}}).routes()
			ask := func(route string, headers ...string) int {
				return askAsLocal(routes, route, append(headers, "Authorization", "Bearer "+key)...)
			}
			for _, route := range []string{"GET /sessions/main", "POST /sessions"} {
				assert.Equal(t, http.StatusForbidden, ask(route, "Origin", friend))
				assert.Equal(t, http.StatusForbidden, ask(route, "Origin", "null"))
				assert.Equal(t, http.StatusForbidden, ask(route, "Origin", friend, "Sec-Fetch-Site", "cross-site"))
				assert.Equal(t, http.StatusForbidden, ask(route, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"))
			}
			assert.Equal(t, http.StatusForbidden, ask("POST /sessions", "Origin", friend, "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"))
			assert.Equal(t, http.StatusOK, ask("GET /sessions/main", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"))
			assert.Equal(t, http.StatusOK, ask("GET /sessions/main", "Origin", "http://localhost:8080"))
		})
	}
}

func TestProxyThatSpeaksOldHTTPIsNotLocal(t *testing.T) {
	request := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8080/", nil)
	request.RemoteAddr = "127.0.0.1:9"
	require.True(t, isLocal(request))
	request.ProtoMinor = 0
	assert.False(t, isLocal(request))
}

func TestLogHasNoSecretAndNoForgedLine(t *testing.T) {
	key := newKey(1)
	r := newRig(t, Config{TokenKeys: []ticket.Key{key}, OperatorKey: testOperatorKey})
	issued := r.ticket(key, ticket.Claims{Account: "eve\nlevel=ERROR msg=forged\x1b[2J"})
	eve := r.admitted(issued)
	status, _ := r.request(http.MethodPost, "/sessions/main/kick", `{"player":1,"reason":"a\r\nlevel=ERROR"}`)
	require.Equal(t, http.StatusNoContent, status)
	require.Equal(t, client.Kicked, r.closedFor(eve).Reason)
	require.NoError(t, r.Close())

	assert.Contains(t, r.log.String(), "msg=forged")
	for line := range strings.Lines(r.log.String()) {
		assert.Regexp(t, `^time=[^\r\x1b]*\n$`, line)
	}
	for _, secret := range []string{testOperatorKey, hex.EncodeToString(key.Secret[:]), base64.StdEncoding.EncodeToString(issued.Secret)} {
		assert.NotContains(t, r.log.String(), secret)
	}
}
