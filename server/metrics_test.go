package server

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

func (r *rig) scrape() string {
	r.t.Helper()
	status, text := r.request(http.MethodGet, "/metrics", "")
	require.Equal(r.t, http.StatusOK, status, text)
	return text
}

func (r *rig) metric(series string) float64 {
	r.t.Helper()
	_, rest, found := strings.Cut(r.scrape(), "\n"+series+" ")
	require.True(r.t, found, "there is no series %s", series)
	digits, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(digits, 64)
	require.NoError(r.t, err)
	return value
}

func TestMetricsFollowPlayAndOutliveTheSession(t *testing.T) {
	r := newRig(t, Config{})
	client.SetInput(r.join("private-name", ""), stick{Fire: true})
	for _, series := range []string{
		"tick_seconds_sum", `system_seconds_count{system="faults"}`, "sent_bytes_total", "received_bytes_total",
		"rtt_seconds_sum", "loss_ratio_count", "shots_total", "players",
	} {
		r.until(series+" rises", func() bool { return r.metric("retick_"+series) > 0 })
	}
	for line := range strings.Lines(r.scrape()) {
		assert.Regexp(t, `^(# \w+ )?(retick|go|process)_`, line)
		assert.NotContains(t, line, "private-name")
	}
	shots := r.metric("retick_shots_total")
	require.NoError(t, r.EndSession(t.Context(), "private-name", ""))
	assert.GreaterOrEqual(t, r.metric("retick_shots_total"), shots)
	assert.Equal(t, 1.0, r.metric("retick_sessions"))
	assert.Equal(t, 1.0, r.metric(`retick_sessions_ended_total{reason="ended"}`))
}

func TestRuntimeMetricsHaveTheStandardNamesToo(t *testing.T) {
	r := newRig(t, Config{})
	for _, name := range []string{"go_goroutines", "process_start_time_seconds"} {
		assert.Positive(t, r.metric(name))
		assert.Positive(t, r.metric("retick_"+name))
	}
}

func TestGoodbyesCountAsSentBytes(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{Setup: hindered(func() {
		if p.pass(); p.sprung.Load() {
			panic("so that the tick sends nothing else")
		}
	})})
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"hindered": "yes"}))
	cup, key := r.sessions.find("cup"), r.guests.key
	// This client sends one packet and no pings, so the server has nothing to answer.
	issued, err := link.Issue(key, link.Claims{Account: "ada", Session: "cup", Expires: time.Now().Add(time.Hour)}, rand.Reader)
	require.NoError(t, err)
	conn, err := link.Dial(issued, wire.Hello{}.Bytes(), rand.Reader)
	require.NoError(t, err)
	p.armed.Store(true)
	r.until("the session is held", p.sprung.Load)
	from := link.Addr{Stream: 1}
	var welcome []byte
	conn.Poll(0, func(hello []byte) { welcome = r.sockets.gate.Receive(r.clock.now(), from, hello, nil).Reply })
	require.Equal(t, link.Welcomed, conn.Receive(0, welcome).Kind)
	r.sockets.receive(from, conn.Seal(nil, nil), nil)
	require.Zero(t, r.metric("retick_sent_bytes_total"))

	p.release()
	<-cup.ended
	assert.Positive(t, r.metric("retick_sent_bytes_total"))
}

func TestRulesAndDocsNameRealMetrics(t *testing.T) {
	text := newRig(t, Config{}).scrape()
	for _, path := range []string{"../deploy/alerts.yml", "../docs/running/operating.md"} {
		file, err := os.ReadFile(path)
		require.NoError(t, err)
		names := regexp.MustCompile(`\bretick_[a-z_]*[a-z]\b`).FindAllString(string(file), -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			// These exist only with Redis, and package fleet checks them.
			if !strings.HasPrefix(name, "retick_redis_") && !strings.HasPrefix(name, "retick_leaderboard_") {
				assert.Contains(t, text, name, path)
			}
		}
	}
}

func TestSystemLabelsAreBounded(t *testing.T) {
	r := newRig(t, Config{Setup: func(g *netsys.Game) {
		for i := range 2 * maxSystemLabels {
			g.AddSystem(netsys.Gameplay, fmt.Sprint("system ", i), func(netsys.Tick) {})
		}
	}})
	assert.Equal(t, maxSystemLabels+1, strings.Count(r.scrape(), "\nretick_system_seconds_count"))
	assert.Positive(t, r.metric(`retick_system_seconds_count{system="other"}`))
}

func TestMeasuringATickAllocatesNothing(t *testing.T) {
	r := newRig(t, Config{})
	r.stillPlays(r.join("", ""))
	m := r.sessions.find("main")
	// No other goroutine may allocate, or tick.
	require.NoError(t, r.Close())
	require.NoError(t, r.clients[0].Close())
	require.NotEmpty(t, m.core.Laps())
	var sent link.Batch
	sent.Add(link.Addr{}, []byte("update"))
	meter := meter{metrics: r.metrics}
	measure := func() {
		meter.linksSampled = -time.Second
		meter.measure(m.core, &sent, 0, r.clock.now())
	}
	assert.Zero(t, testing.AllocsPerRun(100, measure))
}
