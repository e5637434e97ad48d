package game

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/server"
	"github.com/retick/retick/server/servertest"
)

var roughLink = servertest.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}

type soldier struct {
	Body *Body
	Unit *Unit
}

// start is a match of 2,000 units with that many bots.
func start(t *testing.T, bots int, link servertest.Link) (*servertest.Server, []*servertest.Client) {
	workload.SkipUnlessFull(t, "every client simulates 2,000 units")
	s := servertest.New(t, servertest.Config{Setup: Setup})
	var clients []*servertest.Client
	for range bots {
		clients = append(clients, s.Connect(servertest.ClientConfig{Bot: Bot, Link: link, FPS: 30}))
	}
	s.Run(4 * time.Second)
	return s, clients
}

// bytesSince counts the IP and UDP headers too.
func bytesSince(c *servertest.Client, before client.Stats) uint64 {
	return c.Stats().BytesDown - before.BytesDown + 28*(c.Stats().PacketsDown-before.PacketsDown)
}

func TestAnOrderMovesOnlyTheSendersChosenUnits(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: Setup, Params: map[string]string{"units": "80"}, CheckDeterminism: true})
	c := s.Join(servertest.ClientConfig{Link: roughLink})
	to := geom.Vec2{X: 3, Y: -30}
	require.NoError(t, client.Send(c.Client, NewOrder([]uint16{9, 2, 3, 2000}, to)))
	s.Run(time.Second)
	var ordered []uint16
	for e, u := range ecs.NewView[unit](s.World()).All() {
		if u.Plan.Goal.Distance(to) < 2 {
			assert.Equal(t, c.Team(), s.Game().TeamOf(e))
			ordered = append(ordered, u.Unit.Number)
		}
	}
	assert.Equal(t, []uint16{2, 3, 9}, ordered)
}

func TestABadNumberOfUnitsIsRefused(t *testing.T) {
	for _, units := range []string{"7", "many", "16385"} {
		_, err := server.Start(server.Config{Setup: Setup, Params: map[string]string{"units": units}, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
		assert.ErrorContains(t, err, "the parameter units must be a number from 8 to 16384")
	}
}

func TestBotsKeepMostUnitsBusyOnFewBytes(t *testing.T) {
	s, clients := start(t, Armies, roughLink)
	before, units, last := clients[0].Stats(), ecs.NewView[soldier](s.World()), map[ecs.Entity]geom.Vec2{}
	const seconds = 10
	for range seconds * 20 {
		s.RunTicks(1)
		busy := 0
		for e, u := range units.All() {
			if u.Body.At != last[e] || u.Unit.Target != 0 {
				busy++
			}
			last[e] = u.Body.At
		}
		require.Greater(t, busy, 1000)
	}
	assert.Less(t, bytesSince(clients[0], before), uint64(4000*seconds))
	for _, a := range ecs.NewView[struct{ Army *Army }](clients[0].World()).All() {
		assert.Positive(t, a.Army.Kills)
	}
}

// The others' links lose nothing, so that any stall of theirs would be the doing of the one player.
func TestJoiningAndDroppingOutStallNobodyElse(t *testing.T) {
	s, others := start(t, 3, servertest.Link{RTT: roughLink.RTT, Jitter: roughLink.Jitter})
	s.Run(10 * time.Second)
	began := s.Now()
	late := s.Join(servertest.ClientConfig{Bot: Bot, Link: roughLink})
	t.Logf("joining took %v", s.Now()-began)
	assert.Less(t, s.Now()-began, 5*time.Second)
	assert.Equal(t, 2000, ecs.NewView[soldier](late.World()).Len())
	late.Outage(5 * time.Second)
	s.Run(10 * time.Second)
	assert.Equal(t, client.Playing, late.Status())
	for _, c := range others {
		assert.Zero(t, c.Stats().StalledFrames)
	}
}

func TestTheStateComesOverABadLink(t *testing.T) {
	for name, link := range map[string]servertest.Link{
		"narrow":            {RTT: roughLink.RTT, Loss: 0.05, DownRate: 64_000},
		"with a deep queue": {RTT: roughLink.RTT, DownRate: 128_000, Queue: time.Second},
		"long and lossy":    {RTT: 400 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2, Reorder: 0.1},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := start(t, 1, roughLink)
			began := s.Now()
			c := s.Join(servertest.ClientConfig{Link: link})
			t.Logf("joining took %v", s.Now()-began)
			assert.Less(t, s.Now()-began, 20*time.Second)
			s.Run(3 * time.Second)
			assert.Equal(t, client.Playing, c.Status())
		})
	}
}
