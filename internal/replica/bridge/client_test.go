package bridge

import (
	"crypto/rand"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/browsertest/testdata/sampler"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

const idleEntities = 5000

func field(core *game.Game) {
	type thing struct{ Body *components.Transform }
	g := (*netsys.Game)(core)
	netsys.Replicate[components.Transform](g)
	things := ecs.NewView[thing](g.World())
	g.OnStart(func(netsys.Tick) {
		for range idleEntities {
			things.Spawn()
		}
	})
}

// connect returns a client, and what runs one frame of it and of its session.
func connect(t testing.TB, setup func(*game.Game), params map[string]string) (c *browser, frame func() []byte) {
	t.Helper()
	var (
		now   time.Duration
		host  *session.Session
		batch link.Batch
	)
	key, epoch := link.Key{Secret: [32]byte{1}}, time.Now()
	gate, err := link.NewGate(link.GateConfig{Keys: []link.Key{key}, Rand: rand.Reader, Epoch: epoch, Admit: func(hello link.Hello) ([]byte, uint64, *link.Refusal) {
		welcome, refusal := host.Admit(hello)
		return welcome, 0, refusal
	}})
	require.NoError(t, err)
	config := session.Config{Setup: setup}
	config.Params = params
	host, err = session.New(config, gate, 0)
	require.NoError(t, err)
	ticket, err := link.Issue(key, link.Claims{Account: "ada", Session: "main", Expires: epoch.Add(time.Hour)}, rand.Reader)
	require.NoError(t, err)
	c, err = newBrowser(replica.Config{Setup: setup, Ticket: ticket}, 0, func(datagram []byte) {
		event := gate.Receive(now, link.Addr{Stream: 1}, datagram, nil)
		if event.Reply != nil {
			c.Receive(now, event.Reply)
		}
		if event.Kind != link.Nothing {
			host.Deliver(now, &event)
		}
	})
	require.NoError(t, err)
	return c, func() []byte {
		if now += 10 * time.Millisecond; now >= host.Deadline() {
			batch.Reset()
			host.Tick(now, &batch)
			for i := range batch.Len() {
				_, datagram := batch.At(i)
				c.Receive(now, datagram)
			}
		}
		defer c.Flush(now)
		return c.Frame(now)
	}
}

func TestIdleEntitiesAreNotInAFrame(t *testing.T) {
	c, frame := connect(t, field, nil)
	for range 1500 {
		frame()
	}
	require.Equal(t, idleEntities, c.core.Game().State().World.Len())
	assert.Len(t, frame(), HeadSize)
}

func TestTheSimulatedLinkAddsItsRoundTrip(t *testing.T) {
	c, frame := connect(t, field, nil)
	assert.ErrorContains(t, c.Impair(netsim.Config{Loss: 2}), "loss")
	require.NoError(t, c.Impair(netsim.Config{RTT: 200 * time.Millisecond}))
	for range 200 {
		frame()
	}
	assert.InDelta(t, 200, c.DescribeStats()["rtt"], 15)
}

func TestStatsHasEveryFigureOfTheCore(t *testing.T) {
	c, _ := connect(t, field, nil)
	var want, names []string
	for f := range reflect.TypeFor[replica.Stats]().Fields() {
		want = append(want, strings.ToLower(f.Name))
	}
	for _, stat := range c.Stats() {
		names = append(names, strings.ToLower(stat.Name))
	}
	assert.ElementsMatch(t, want, names, "add the new one here, to retick.h, to Stats.cs and to retick.d.ts")
}

// It times the bridge's part of a frame, without the core's.
func BenchmarkReportingAThousandMovingEntities(b *testing.B) {
	c, frame := connect(b, func(g *game.Game) { sampler.Setup((*netsys.Game)(g)) }, map[string]string{"movers": "1000", "raft": "none"})
	for range 500 {
		frame()
	}
	b.ReportAllocs()
	for b.Loop() {
		c.report()
	}
	b.ReportMetric(float64(len(c.report())), "B/frame")
}
