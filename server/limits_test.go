package server

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

// leftASign waits for the line about a limit, and checks its metric.
func (r *rig) leftASign(which limit) {
	r.t.Helper()
	r.untilLogged(fmt.Sprintf("trouble=%v ", which))
	assert.Positive(r.t, r.metric(fmt.Sprintf(`retick_limit_reached_total{limit="%v"}`, which)))
}

func TestGuestsWhoAreTurnedAwayLeaveASign(t *testing.T) {
	r := newRig(t, Config{MaxPlayers: 1, MaxSessions: 1, MaxSpectators: -1})
	r.join("", "")
	for _, body := range []string{"", `{"role":"spectator"}`, `{"session":"cup"}`, strings.Repeat(" ", maxBody+1)} {
		r.request(http.MethodPost, "/join", body)
	}
	for _, which := range []limit{limitPlayers, limitSpectators, limitSessions, limitHTTPBody} {
		r.leftASign(which)
	}
	r.clients = nil // so that it sends nothing more
	r.leftASign(limitSilence)
}

func TestTicketsAndPostsThatAreTurnedAwayLeaveASign(t *testing.T) {
	type notice struct{ Number int32 }
	p, key := newTrap(), newKey(1)
	defer p.release()
	r := newRig(t, Config{
		MaxPlayers: 1, MaxSessions: 1, TokenKeys: []ticket.Key{key}, controlPatience: time.Millisecond,
		Params: map[string]string{"hindered": "yes"}, Setup: func(g *netsys.Game) {
			hindered(p.pass)(g)
			netsys.NewMessage[notice](g)
		},
	})
	r.admitted(r.ticket(key, ticket.Claims{Account: "ada"}))
	r.refused(r.ticket(key, ticket.Claims{Account: "bob"}))
	r.refused(r.ticket(key, ticket.Claims{Account: "bob", Expires: time.Now().Add(-time.Hour)}))
	assert.Error(t, r.StartSession(t.Context(), "cup", nil))
	p.armed.Store(true)
	r.until("the session is held", p.sprung.Load)
	for r.Post("main", notice{}) == nil {
		continue
	}
	assert.Equal(t, http.StatusGatewayTimeout, r.status("DELETE /sessions/main"))
	for _, which := range []limit{limitPlayers, limitTicketLife, limitSessions, limitPosts, limitSessionWait} {
		r.leftASign(which)
	}
}

func TestHTTPLockoutLeavesASign(t *testing.T) {
	r := newRig(t, Config{})
	r.http.open.Add(maxHTTPConnections) // as if that many requests were slow
	conn, err := net.Dial("tcp", r.HTTPAddr().String())
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	r.untilLogged("trouble=http_connections")
	r.http.open.Add(-maxHTTPConnections)
	r.leftASign(limitHTTPConnections)
	assert.Positive(t, r.metric("retick_http_connections"))
}

func TestFailedTLSHandshakesAreCountedAndNotLoggedEach(t *testing.T) {
	var log logtest.Buffer
	var reached limits
	h, err := listenHTTP(&Config{HTTP: "127.0.0.1:0", Logger: log.Logger(slog.LevelInfo)}, nil, &reached)
	require.NoError(t, err)
	require.NoError(t, h.plain.Close())
	h.server.ErrorLog.Printf("http: TLS handshake error from %s: %v", "127.0.0.1:9", "EOF")
	assert.Empty(t, log.String())
	assert.EqualValues(t, 1, reached[limitTLSHandshake].Load())
	h.server.ErrorLog.Print("http: Accept error")
	assert.Contains(t, log.String(), `level=WARN msg="http: Accept error"`)
}

func TestTicksThatAreGivenUpAreCountedAndLogged(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{Setup: hindered(p.pass)})
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"hindered": "yes"}))
	r.until("the start is over", func() bool { return r.sessions.find("cup").core.Status().Tick > startTicks })
	p.armed.Store(true)
	r.until("the session is held", p.sprung.Load)
	r.ticksOfMain(60)
	p.release()
	r.until("they are counted", func() bool { return r.metric("retick_skipped_ticks_total") >= 40 })
	r.untilLogged("trouble=skipped_ticks")
	require.NoError(t, r.EndSession(t.Context(), "cup", ""))
	assert.GreaterOrEqual(t, r.metric("retick_missed_ticks_total"), 40.0)
}

func (r *rig) ticksOfMain(n int64) {
	r.t.Helper()
	main := r.sessions.find("main").core
	until := main.Status().Tick + n
	r.until("main has ticked on", func() bool { return main.Status().Tick >= until })
}

func TestSlowStartGivesNoTicksUp(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{Setup: func(g *netsys.Game) {
		walkers(g)
		g.OnStart(func(netsys.Tick) { p.pass() })
	}})
	p.armed.Store(true)
	cup, err := r.sessions.reserve("cup")
	require.NoError(t, err)
	r.until("the start is held", p.sprung.Load)
	r.ticksOfMain(30)
	p.release()
	r.until("cup has ticked on", func() bool { return cup.hasStarted() && cup.core.Status().Tick > startTicks })
	require.NoError(t, r.EndSession(t.Context(), "cup", ""))
	assert.Less(t, cup.counts()["skipped_ticks"]+10, uint64(cup.core.Skew()/(time.Second/60)))
}

func TestEachSpellOfTroubleGetsOneLine(t *testing.T) {
	var log logtest.Buffer
	trouble := troubleLog{log.Logger(slog.LevelInfo), map[string]spell{}}
	for second := range uint64(600) {
		trouble.report(time.Duration(second)*time.Second, map[string]uint64{"sessions": 1000 * second})
	}
	assert.Equal(t, 1, strings.Count(log.String(), "\n"))
	trouble.report(time.Hour, map[string]uint64{"sessions": 599_007})
	assert.Contains(t, log.String(), "trouble=sessions count=7\n")
}

func TestEveryLimitHasASymptomAndEverySymptomACount(t *testing.T) {
	r := newRig(t, Config{})
	counts := r.newWatchdog().counts()
	for _, s := range symptoms {
		assert.Contains(t, counts, s.count)
	}
	for which := range limitCount {
		assert.True(t, slices.ContainsFunc(symptoms, func(s symptom) bool { return s.count == which.String() }), which)
	}
}
