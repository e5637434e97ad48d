package server

import (
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

func TestOnePlayerSeesAnotherMove(t *testing.T) {
	r := newRig(t, Config{})
	mover, watcher := r.join("", ""), r.join("main", "")
	client.SetInput(mover, stick{DX: 1})
	view := ecs.NewView[walker](watcher.World())
	r.until("the watcher sees it", func() bool {
		w, seen := view.Get(mover.Controlled())
		return seen && w.Body.Position.X > 0.1
	})
	assert.Equal(t, map[string]int{"main": 2}, r.players())

	require.NoError(t, mover.Close())
	r.until("the player slot is free", func() bool { return r.players()["main"] == 1 })
}

func TestCloseTellsClientsAndFreesThePorts(t *testing.T) {
	r := newRig(t, Config{})
	r.join("", "")
	r.join("cup", "")
	require.NoError(t, r.Close())
	<-r.Done()
	for _, c := range r.clients {
		assert.Equal(t, client.Draining, r.closedFor(c).Reason)
	}
	again, err := Start(Config{Setup: walkers, Listen: r.UDPAddr().String(), HTTP: r.HTTPAddr().String(), Logger: r.config.Logger})
	require.NoError(t, err)
	assert.NoError(t, again.Close())
}

func TestServerSaysWhyItDied(t *testing.T) {
	checkLeaks(t)
	s, err := Start(local(Config{Logger: slog.New(slog.DiscardHandler)}))
	require.NoError(t, err)
	require.NoError(t, s.http.plain.Close())
	<-s.Done()
	assert.ErrorContains(t, s.Close(), "HTTP listener")
}

func TestPortInUseIsNamed(t *testing.T) {
	r := newRig(t, Config{})
	_, err := Start(Config{Setup: walkers, Listen: r.UDPAddr().String(), HTTP: "127.0.0.1:0"})
	assert.Regexp(t, `^UDP port \d+ is in use`, err)
	_, err = Start(Config{Setup: walkers, Listen: "127.0.0.1:0", HTTP: r.HTTPAddr().String()})
	assert.Regexp(t, `^HTTP port \d+ is in use`, err)
}

func TestBadConfigIsNamed(t *testing.T) {
	for want, config := range map[string]Config{
		"Setup is nil":   {},
		"UDP address":    {Setup: walkers, Listen: "7777"},
		"HTTP address":   {Setup: walkers, HTTP: "localhost:99999"},
		"public address": {Setup: walkers, PublicAddr: "0.0.0.0:7777"},
		"tick rate":      {Setup: walkers, TickRate: 129},
		"1 session":      {Setup: walkers, MaxSessions: -1},
		"to -1 bytes":    {Setup: walkers, RecordLimit: -1},
		"rewind cap":     {Setup: walkers, RewindCap: time.Minute},
	} {
		assert.ErrorContains(t, config.Validate(), want)
	}
}

func TestSetupFaultFailsStart(t *testing.T) {
	checkLeaks(t)
	type unbounded struct{ Name string }
	_, err := Start(local(Config{Setup: netsys.Replicate[unbounded]}))
	assert.ErrorContains(t, err, "unbounded.Name")
	assert.NotContains(t, err.Error(), "goroutine")

	_, err = Start(local(Config{Setup: func(g *netsys.Game) {
		walkers(g)
		g.OnStart(func(netsys.Tick) { panic("no map") })
	}}))
	assert.ErrorContains(t, err, "no map")
	assert.ErrorContains(t, err, "server_test.go")
}

func TestPanicEndsItsSessionAlone(t *testing.T) {
	r := newRig(t, Config{})
	bystander, culprit := r.join("", ""), r.join("cup", "panic")
	client.SetInput(culprit, stick{DX: 1})
	refusal := r.closedFor(culprit)
	assert.Equal(t, client.Failed, refusal.Reason)
	assert.NotContains(t, refusal.Detail, "walked off")
	assert.Regexp(t, `session=cup panic="walked off the map" stack=.*rig_test.go`, r.log.String())
	assert.Equal(t, map[string]int{"main": 1}, r.players())
	r.stillPlays(bystander)
}

func TestMainComesBackAfterAMistake(t *testing.T) {
	r := newRig(t, Config{})
	culprit := r.join("", "mistake")
	client.SetInput(culprit, stick{DX: 1})
	assert.Equal(t, client.Failed, r.closedFor(culprit).Reason)
	assert.Contains(t, r.log.String(), `error="a misuse of the engine"`)
	assert.NotContains(t, r.log.String(), "stack=")
	assert.Contains(t, r.players(), "main")
	r.stillPlays(r.join("", ""))
}

func TestEmptySessionClosesButMainStays(t *testing.T) {
	r := newRig(t, Config{SessionIdle: 500 * time.Millisecond})
	r.join("kept", "")
	fetch[extension.Invitation](r, http.MethodPost, "/join", `{"session":"unused"}`)
	r.until("the unused session ends", func() bool { return strings.Contains(r.log.String(), `msg="session ended" session=unused`) })
	assert.Equal(t, map[string]int{"main": 0, "kept": 1}, r.players())
}

func TestSessionsHaveSeedsOfTheirOwn(t *testing.T) {
	a, b := Config{}.session(), Config{}.session()
	assert.NotEqual(t, a.Seed, b.Seed)
	assert.NotEqual(t, a.Secret, b.Secret)
	assert.NotEqual(t, a.Seed, a.Secret)
}

func TestSessionsSpreadOverThePeriod(t *testing.T) {
	const now, period = 1234 * time.Millisecond, 40 * time.Millisecond
	var phases []int64
	for n := range uint64(8) {
		first := firstDeadline(now, period, n)
		assert.True(t, first >= now && first < now+period)
		phases = append(phases, (first % period).Milliseconds())
	}
	slices.Sort(phases)
	assert.Equal(t, []int64{0, 5, 10, 15, 20, 25, 30, 35}, phases)
}

func TestJunkIsCountedAndDisturbsNobody(t *testing.T) {
	r := newRig(t, Config{})
	player := r.join("", "")
	conn, err := net.Dial("udp", r.UDPAddr().String())
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	hello := func(size int) []byte { return append([]byte{1}, make([]byte, size-1)...) }
	for _, junk := range [][]byte{{}, {0xff}, hello(3), hello(link.DefaultDatagram + 1), make([]byte, 4000)} {
		_, err := conn.Write(junk)
		require.NoError(t, err)
	}
	r.until("all of it is counted", func() bool {
		drops := fetch[sessionDetail](r, http.MethodGet, "/sessions/main", "").ServerDrops
		return drops["malformed"] == 3 && drops["oversized"] == 2
	})
	r.stillPlays(player)
}

func TestHellosBeyondTheQueueAreShed(t *testing.T) {
	q := helloQueue{waiting: make(chan waitingHello, maxWaitingHellos)}
	allocations := testing.AllocsPerRun(maxWaitingHellos+9, func() { q.put(link.Addr{}, []byte{1}) })
	assert.Zero(t, allocations)
	assert.EqualValues(t, 10, q.shed.Load(), "AllocsPerRun makes one call more")
}

func TestSanitizedValuesAreWarnedOf(t *testing.T) {
	r := newRig(t, Config{})
	r.join("", "far")
	r.until("the warning comes", func() bool { return strings.Contains(r.log.String(), "not finite, too large") })
}

func TestAGameThatForgetsControlIsWarned(t *testing.T) {
	r := newRig(t, Config{Setup: func(g *netsys.Game) {
		walkers(g)
		g.OnJoin(func(p *netsys.Player) { p.Control(0) })
	}})
	r.join("", "Ada")
	r.until("the warning comes", func() bool { return strings.Contains(r.log.String(), "pass one to Player.Control") })
}

func TestWarningsAreRationed(t *testing.T) {
	var g growth
	assert.Zero(t, g.take(0, 0))
	assert.EqualValues(t, 2, g.take(time.Second, 2))
	assert.Zero(t, g.take(2*time.Second, 5))
	assert.EqualValues(t, 3, g.take(time.Second+warnEvery, 5))
	assert.Zero(t, g.take(time.Hour, 5))
}
